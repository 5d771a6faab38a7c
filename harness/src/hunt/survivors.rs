//! `run --fuzz`: fuzzes the versions that passed the battery, with the reference as the judge.
//!
//! The search yields only a pool of inputs. The tables come from replaying that pool, which is all that `verify` does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::slice;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::arena::{Arena, Contender, Judging, Pace, Round};
use super::finding::smallest;
use super::search::{random_batches, seeds};
use super::simpler::size;
use super::steering::Steering;
use super::{Answer, Entrant};
use crate::battery::{BATCH, Checks};
use crate::campaign::Campaign;
use crate::error::{Error, Result};
use crate::event::{Event, Listener};
use crate::experiment::Experiment;
use crate::language::Language;
use crate::problem::Problem;
use crate::record::{FALLS, FailureKind, Fall, FuzzFacts};
use crate::substrate::{Bench, Limits, Setup};
use crate::table::Sheet;
use crate::text::excerpt;
use crate::value::Value;

/// Of one version's failures, so many are tried alone before they are put down to the order of calls.
const MOST_SUSPECTS: usize = 8;

/// Where the pool of inputs comes from.
#[derive(Clone, Copy)]
pub enum Pool<'a> {
    Fuzzing {
        seconds: u64,
    },
    /// The folder of a finished run.
    Saved(&'a Path),
}

/// One problem's search, and a line of the journal.
#[derive(Serialize, Deserialize)]
struct Searched {
    fuzzed_problem: String,
    facts: FuzzFacts,
    pool: Vec<Json>,
    warning: Option<String>,
}

/// The reference and the survivors of one problem.
struct Field<'a> {
    problem: &'a Problem,
    checks: Checks<'a>,
    /// No checks, for the arenas: the reference is the only judge.
    unchecked: Checks<'a>,
    limits: Limits,
    reference: Contender<'a>,
    /// Each distinct source, with the positions in the record of the versions that have it.
    survivors: Vec<(Contender<'a>, Vec<usize>)>,
}

/// Adds the falls to the campaign's record. To be called [`crate::campaign::on_workers`].
pub fn fuzz_survivors(
    campaign: &mut Campaign,
    experiment: &Experiment,
    setup: &Setup,
    pool: Pool,
    listener: Listener,
) -> Result<()> {
    let bench = experiment.bench(setup, listener)?;
    let name = if matches!(pool, Pool::Saved(_)) { "replaying the fuzzer's finds" } else { "fuzzing the survivors" };
    listener(Event::Stage { name, steps: experiment.problems.len() });
    let (mut falls, mut facts) = (Vec::new(), BTreeMap::new());
    for problem in &experiment.problems {
        if problem.reference().is_none() {
            campaign.warnings.push(format!("{} has no reference to judge by, so it was not fuzzed.", problem.name));
        }
        if let Some(field) = Field::new(problem, campaign, &bench)? {
            let inputs = match pool {
                Pool::Saved(folder) => saved_inputs(folder, problem)?,
                Pool::Fuzzing { seconds } => {
                    let searched = field.search_or_recall(campaign, &bench, seconds)?;
                    facts.insert(problem.name.clone(), searched.facts);
                    campaign.warnings.extend(searched.warning);
                    searched.pool.iter().map(|json| problem.read_input("the journal", json)).try_collect()?
                }
            };
            falls.extend(field.replay(inputs, campaign)?);
        }
        listener(Event::Step);
    }
    (campaign.record.falls, campaign.folder.manifest.fuzz) = (Some(falls), Some(facts));
    Ok(())
}

fn saved_inputs(folder: &Path, problem: &Problem) -> Result<Vec<Value>> {
    let Some(sheet) = Sheet::read(folder, FALLS, "arguments")? else {
        return Ok(Vec::new());
    };
    let rows = (0..sheet.table.rows()).filter(|&row| sheet.table.field("problem", row) == problem.name);
    let read = |row: usize| {
        let json = serde_json::from_str(sheet.table.field("arguments", row));
        let json = json.map_err(|error| Error::input(sheet.place(row), error, "restore the file"))?;
        problem.read_input(&sheet.place(row), &json)
    };
    rows.map(read).collect()
}

/// How the version fails in a round against the reference, if it does.
fn failure(round: &Round, problem: &Problem) -> Option<FailureKind> {
    let [reference, version] = &round.said[..] else { return None };
    let expected = reference.measured.as_ref().ok().filter(|_| !reference.diverges)?;
    kind_of_failure(&version.measured, expected, problem)
}

fn kind_of_failure(answer: &Answer, expected: &Value, problem: &Problem) -> Option<FailureKind> {
    match answer {
        Ok(value) => (!problem.equality.equal(value, expected)).then_some(FailureKind::Wrong),
        Err(failure) => Some(FailureKind::of(failure)),
    }
}

impl<'a> Field<'a> {
    /// `None` without a reference or a survivor.
    fn new(problem: &'a Problem, campaign: &Campaign, bench: &'a Bench) -> Result<Option<Self>> {
        let versions = campaign.record.versions.iter().zip(&campaign.trials).enumerate();
        let passed =
            versions.filter(|(_, (it, _))| it.problem == problem.name && it.is_live() && it.failures.is_empty());
        let mut by_source: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (position, (version, trial)) in passed {
            by_source.entry((&version.language, &trial.code)).or_default().push(position);
        }
        let Some(reference) = problem.reference().filter(|_| !by_source.is_empty()) else {
            return Ok(None);
        };
        let survivors = by_source.into_par_iter().map(|((language, code), positions)| {
            let (name, function) = (campaign.trials[positions[0]].version.clone(), problem.signature.function.clone());
            let (language, source) = (Language::named(language, &name)?, code.clone().unwrap_or_default());
            Ok((Contender::new(Entrant { name, language, source, function }, problem, bench)?, positions))
        });
        let plan = &campaign.folder.manifest.plan;
        let battery = &plan.batteries[&problem.name];
        Ok(Some(Self {
            problem,
            checks: Checks::new(problem, bench)?,
            unchecked: Checks::none(problem),
            limits: Limits {
                fuel: battery.fuel.unwrap_or(plan.settings.fuel),
                answer_bytes: battery.answer_bytes,
                ..Limits::LEAST
            },
            reference: Contender::new(Entrant::reference(reference, problem), problem, bench)?,
            survivors: survivors.collect::<Result<_>>()?,
        }))
    }

    fn arena<'b>(&'b self, checks: &'b Checks, contenders: &[&'b Contender]) -> Arena<'b> {
        Arena {
            problem: self.problem,
            checks,
            contenders: contenders.into(),
            limits: self.limits,
            judging: Judging::AnyInput,
        }
    }

    /// `None` where the reference is no judge: it fails, diverges, or needs so much that versions lose their margin.
    fn expected(&self, inputs: &[Value]) -> Result<Vec<Option<Value>>> {
        let rounds = self.arena(&self.unchecked, &[&self.reference]).play(inputs, Pace::Hasty)?;
        Ok(rounds
            .into_iter()
            .flat_map(|round| round.said)
            .map(|said| said.measured.ok().filter(|_| !said.diverges))
            .collect())
    }

    fn search_or_recall(&self, campaign: &Campaign, bench: &Bench, seconds: u64) -> Result<Searched> {
        let is_this =
            |earlier: &Searched| earlier.fuzzed_problem == self.problem.name && earlier.facts.seconds == seconds;
        if let Some(earlier) = campaign.folder.recall()?.into_iter().find(is_this) {
            return Ok(earlier);
        }
        let searched = self.search(bench, campaign.folder.manifest.plan.settings.seed, seconds)?;
        campaign.folder.remember(&searched).map(|()| searched)
    }

    fn search(&self, bench: &Bench, seed: u64, seconds: u64) -> Result<Searched> {
        let (problem, duration) = (self.problem, Duration::from_secs(seconds));
        let contenders = [&self.reference].into_iter().chain(self.survivors.iter().map(|(survivor, _)| survivor));
        let entrants = contenders.map(|contender| &contender.entrant).collect_vec();
        let mut facts = FuzzFacts { seconds, steered_by: 0, executions: 0, replayed: 0 };
        let batches: Box<dyn Iterator<Item = Result<Vec<Value>>>> =
            match Steering::new(&entrants, problem, &self.checks, bench, seed)? {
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
        survivor: &Contender,
        inputs: &[Value],
        expected: &[Value],
    ) -> Result<Vec<(Value, FailureKind)>> {
        let rounds = self.arena(&self.unchecked, &[survivor]).play(inputs, Pace::Patient)?.into_iter().zip(expected);
        let failed = rounds.filter_map(|(round, expected)| {
            Some((round.input, kind_of_failure(&round.said[0].measured, expected, self.problem)?))
        });
        Ok(failed.collect())
    }

    fn smallest_failure(&self, survivor: &Contender, suspects: Vec<(Value, FailureKind)>) -> Result<Option<Value>> {
        let arena = self.arena(&self.checks, &[&self.reference, survivor]);
        // A substrate cuts the budget after a time-out, so of those only the first is sure.
        let (slow, others): (Vec<_>, Vec<_>) =
            suspects.into_iter().partition(|(_, kind)| *kind == FailureKind::Timeout);
        let others = others.into_iter().sorted_by_cached_key(|(input, _)| size(input)).take(MOST_SUSPECTS);
        for (input, kind) in others.chain(slow.into_iter().take(1)) {
            if let Some((round, _)) = smallest(&arena, &input, &|round| failure(round, self.problem) == Some(kind))? {
                return Ok(Some(round.input));
            }
        }
        Ok(None)
    }

    /// Each survivor falls to the smallest input of the pool that it fails alone.
    fn replay(&self, pool: Vec<Value>, campaign: &mut Campaign) -> Result<Vec<Fall>> {
        let mut judged = Vec::new();
        for input in pool.into_iter().sorted_by_cached_key(|input| (size(input), input.clone())).dedup() {
            judged.extend(self.expected(slice::from_ref(&input))?.remove(0).map(|expected| (input, expected)));
        }
        let first_failure = |survivor: &Contender| -> Result<Option<(&(Value, Value), Answer)>> {
            for case @ (input, expected) in &judged {
                let answer = self.arena(&self.unchecked, &[survivor]).play_alone(input)?.said.remove(0).measured;
                if kind_of_failure(&answer, expected, self.problem).is_some() {
                    return Ok(Some((case, answer)));
                }
            }
            Ok(None)
        };
        let failures =
            self.survivors.par_iter().map(|(survivor, _)| first_failure(survivor)).collect::<Result<Vec<_>>>()?;
        let by_version = self
            .survivors
            .iter()
            .zip(&failures)
            .flat_map(|((_, positions), own)| positions.iter().map(move |&at| (at, own)));
        let mut falls = Vec::new();
        for (position, failure) in by_version.sorted_by_key(|(position, _)| *position) {
            let version = &mut campaign.record.versions[position];
            version.fell_to_the_fuzzer = Some(failure.is_some());
            falls.extend(failure.iter().map(|((input, expected), answer)| Fall {
                version: version.name.clone(),
                problem: version.problem.clone(),
                input: input.clone(),
                expected: expected.clone(),
                answer: answer.clone(),
            }));
        }
        Ok(falls)
    }
}
