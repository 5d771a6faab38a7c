//! Searches for inputs that a survivor fails, and shrinks them.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::problem::Problem;
use nxlab_core::text::excerpt;
use nxlab_core::value::Value;
use nxlab_exec::substrate::Runtime;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::field::{Field, kind_of_failure};
use crate::battery::BATCH;
use crate::record::{FailureKind, FuzzFacts};
use crate::run::RunResults;
use crate::search::BuiltVersion;
use crate::search::comparator::{Comparison, Pace};
use crate::search::finding::smallest;
use crate::search::search::{random_batches, seeds};
use crate::search::simpler::size;
use crate::search::steering::CoverageFuzzer;

/// Of one version's failures, so many are tried alone before they are put down to the order of calls.
const MAX_SUSPECTS: usize = 8;

/// One problem's search, and a line of the journal.
#[derive(Serialize, Deserialize)]
pub struct Searched {
    fuzzed_problem: String,
    pub facts: FuzzFacts,
    pub pool: Vec<Json>,
    pub warning: Option<String>,
}

impl Field<'_> {
    pub fn search_or_recall(&self, campaign: &RunResults, runtime: &Runtime, seconds: u64) -> Result<Searched> {
        let is_this =
            |earlier: &Searched| earlier.fuzzed_problem == self.problem.name && earlier.facts.seconds == seconds;
        if let Some(earlier) = campaign.folder.journal.recall()?.into_iter().find(is_this) {
            return Ok(earlier);
        }
        let searched = self.search(runtime, campaign.folder.manifest.plan.settings.seed, seconds)?;
        campaign.folder.journal.remember(&searched).map(|()| searched)
    }

    fn search(&self, runtime: &Runtime, seed: u64, seconds: u64) -> Result<Searched> {
        let (problem, duration) = (self.problem, Duration::from_secs(seconds));
        let contenders = [&self.reference].into_iter().chain(self.survivors.iter().map(|(survivor, _)| survivor));
        let entrants = contenders.map(|contender| &contender.entrant).collect_vec();
        let mut facts = FuzzFacts { seconds, steered_by: 0, executions: 0, replayed: 0 };
        let batches: Box<dyn Iterator<Item = Result<Vec<Value>>>> =
            match CoverageFuzzer::new(&entrants, problem, &self.checks, runtime, seed)? {
                Some(mut steering) => {
                    steering.sow(&seeds(problem, seed)?)?;
                    let harvest = steering.harvest(duration)?;
                    (facts.steered_by, facts.executions) = (steering.libraries(), steering.executions);
                    let finds = [harvest.advances, harvest.others].concat();
                    Box::new(finds.chunks(BATCH).map(|batch| Ok(batch.to_vec())).collect_vec().into_iter())
                }
                None => {
                    let deadline = Instant::now() + duration;
                    Box::new(
                        random_batches(problem, seed.wrapping_add(1), usize::MAX)
                            .take_while(move |_| Instant::now() < deadline),
                    )
                }
            };
        let (mut suspects, mut unjudged, mut seen) =
            (vec![Vec::new(); self.survivors.len()], Vec::new(), BTreeSet::new());
        for batch in batches {
            let mut inputs = self.checks.normalized(batch?)?;
            inputs.retain(|input| seen.insert(input.clone()));
            let (judged, others): (Vec<_>, Vec<_>) =
                self.expected(&inputs)?.into_iter().zip(inputs).partition(|(it, _)| it.is_some());
            unjudged.extend(others.into_iter().map(|(_, input)| input));
            let (expected, inputs): (Vec<_>, Vec<_>) =
                judged.into_iter().filter_map(|(it, input)| Some((it?, input))).unzip();
            facts.replayed += inputs.len();
            let fields = self.survivors.par_iter().zip(&mut suspects);
            fields.try_for_each(|((survivor, _), own)| {
                self.failed_by(survivor, &inputs, &expected).map(|failed| own.extend(failed))
            })?;
        }
        let pool =
            self.survivors.par_iter().zip(suspects).map(|((survivor, _), own)| self.smallest_failure(survivor, own));
        let pool: Vec<Value> = pool.filter_map(Result::transpose).collect::<Result<_>>()?;
        let warning = unjudged.iter().min_by_key(|input| size(input)).map(|input| {
            format!(
                "check the reference of {}: it fails, diverges or is very slow on {} of the fuzzer's inputs, such as {}. They were left out.",
                problem.name,
                unjudged.len(),
                excerpt(&input.to_string(), 300)
            )
        });
        Ok(Searched {
            fuzzed_problem: problem.name.clone(),
            facts,
            pool: pool.iter().map(Value::to_json).collect(),
            warning,
        })
    }

    fn failed_by(
        &self,
        survivor: &BuiltVersion,
        inputs: &[Value],
        expected: &[Value],
    ) -> Result<Vec<(Value, FailureKind)>> {
        let rounds =
            self.comparator(&self.unchecked, &[survivor]).play(inputs, Pace::Patient)?.into_iter().zip(expected);
        let failed = rounds.filter_map(|(round, expected)| {
            Some((round.input, kind_of_failure(&round.said[0].measured, expected, self.problem)?))
        });
        Ok(failed.collect())
    }

    fn smallest_failure(&self, survivor: &BuiltVersion, suspects: Vec<(Value, FailureKind)>) -> Result<Option<Value>> {
        let comparator = self.comparator(&self.checks, &[&self.reference, survivor]);
        // Only the first time-out of a batch is sure to have had the whole budget.
        let (slow, others): (Vec<_>, Vec<_>) =
            suspects.into_iter().partition(|(_, kind)| *kind == FailureKind::Timeout);
        let others = others.into_iter().sorted_by_cached_key(|(input, _)| size(input)).take(MAX_SUSPECTS);
        for (input, kind) in others.chain(slow.into_iter().take(1)) {
            if let Some((round, _)) =
                smallest(&comparator, &input, &|round| failure(round, self.problem) == Some(kind))?
            {
                return Ok(Some(round.input));
            }
        }
        Ok(None)
    }
}

/// How the version fails in a round against the reference, if it does.
fn failure(round: &Comparison, problem: &Problem) -> Option<FailureKind> {
    let [reference, version] = &round.said[..] else { return None };
    let expected = reference.measured.as_ref().ok().filter(|_| !reference.diverges)?;
    kind_of_failure(&version.measured, expected, problem)
}
