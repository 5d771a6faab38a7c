//! Searches for inputs that a survivor fails, and shrinks them.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use nxlab_core::error::Result;
use nxlab_core::text::excerpt;
use nxlab_core::value::Value;
use nxlab_exec::substrate::Runtime;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::replay::Survivors;
use crate::battery::BATCH;
use crate::judge::{Fault, Oracle};
use crate::record::{FuzzFacts, RunFolder};
use crate::search::size::size;
use crate::search::{BuiltVersion, CallBudget, Collector, Comparison, Guide, InputSearch, smallest};

/// So many of one version's failures are tried alone before they are put down to the order of calls.
const MAX_FAILURES_TRIED: usize = 8;

/// The result of one problem's search. It is a line of the journal.
#[derive(Serialize, Deserialize)]
pub struct SurvivorSearch {
    fuzzed_problem: String,
    pub facts: FuzzFacts,
    pub pool: Vec<Json>,
    pub warning: Option<String>,
}

/// Keeps the inputs on which each survivor is at fault.
struct FailureCollector<'a> {
    survivors: &'a Survivors<'a>,
    seen: BTreeSet<Value>,
    /// How many inputs the reference has judged.
    judged: usize,
    unjudged: Vec<Value>,
    /// There is one list for each distinct survivor.
    failures: Vec<Vec<FailedInput>>,
}

struct FailedInput {
    input: Value,
    fault: Fault,
}

/// A run that resumes takes the result from its journal.
pub fn search_or_recall(
    survivors: &Survivors,
    folder: &RunFolder,
    runtime: &Runtime,
    seconds: u64,
) -> Result<SurvivorSearch> {
    for earlier in folder.journal.recall::<SurvivorSearch>()? {
        if earlier.fuzzed_problem == survivors.judge.problem.name && earlier.facts.seconds == seconds {
            return Ok(earlier);
        }
    }
    let result = search(survivors, runtime, folder.manifest.plan.settings.seed, seconds)?;
    folder.journal.remember(&result)?;
    Ok(result)
}

fn search(survivors: &Survivors, runtime: &Runtime, seed: u64, seconds: u64) -> Result<SurvivorSearch> {
    let problem = survivors.judge.problem;
    let duration = Duration::from_secs(seconds);
    let mut sources = vec![&survivors.reference.source];
    sources.extend(survivors.distinct.iter().map(|survivor| &survivor.version.source));

    let mut collector = FailureCollector::new(survivors);
    let mut guide = Guide::new(&sources, problem, runtime, seed)?;
    let start = Instant::now();
    let mut search = InputSearch::new(problem, &survivors.checks, &mut collector);
    // libFuzzer gets half of the time, if a version is in Rust.
    let of_libfuzzer = search.steered(&sources, runtime, seed, duration / 2, BATCH)?;
    let deadline = if of_libfuzzer.is_some() { Instant::now() + duration / 2 } else { start + duration };
    search.guided_by(&mut guide).guided(seed.wrapping_add(1), deadline)?;

    let steering = guide.steering().with(of_libfuzzer.unwrap_or_default());
    Ok(SurvivorSearch {
        fuzzed_problem: problem.name.clone(),
        facts: FuzzFacts {
            seconds,
            steered_by: steering.sources,
            executions: steering.executions,
            replayed: collector.judged,
        },
        warning: collector.warning(),
        pool: collector.into_pool()?.iter().map(|input| problem.signature.input_json(input)).collect(),
    })
}

impl Collector for FailureCollector<'_> {
    fn add(&mut self, mut inputs: Vec<Value>) -> Result<Vec<usize>> {
        let survivors = self.survivors;
        inputs.retain(|input| self.seen.insert(input.clone()));
        let answers = survivors.expected(&inputs)?;
        let mut judged = Vec::new();
        let mut expected = Vec::new();
        for (input, answer) in inputs.into_iter().zip(answers) {
            match answer {
                Some(answer) => {
                    judged.push(input);
                    expected.push(answer);
                }
                None => self.unjudged.push(input),
            }
        }
        self.judged += judged.len();
        survivors.distinct.par_iter().zip(&mut self.failures).try_for_each(|(survivor, failures)| -> Result<()> {
            failures.extend(failed_inputs(survivors, &survivor.version, &judged, &expected)?);
            Ok(())
        })?;
        Ok(Vec::new())
    }

    fn has_enough(&self) -> bool {
        false
    }
}

impl<'a> FailureCollector<'a> {
    fn new(survivors: &'a Survivors<'a>) -> Self {
        let failures = survivors.distinct.iter().map(|_| Vec::new()).collect();
        Self { survivors, seen: BTreeSet::new(), judged: 0, unjudged: Vec::new(), failures }
    }

    fn warning(&self) -> Option<String> {
        let example = self.unjudged.iter().min_by_key(|input| size(input))?;
        Some(format!(
            "check the reference of {}: it fails, diverges or is very slow on {} of the fuzzer's inputs, such as {}. \
             They were left out.",
            self.survivors.judge.problem.name,
            self.unjudged.len(),
            excerpt(&example.to_string(), 300)
        ))
    }

    /// One shrunk input for each survivor that fails an input alone.
    fn into_pool(self) -> Result<Vec<Value>> {
        let survivors = self.survivors;
        let each = survivors.distinct.par_iter().zip(self.failures);
        let inputs = each.map(|(survivor, failures)| smallest_failure(survivors, &survivor.version, failures));
        let inputs: Vec<Option<Value>> = inputs.collect::<Result<_>>()?;
        Ok(inputs.into_iter().flatten().collect())
    }
}

fn failed_inputs(
    survivors: &Survivors,
    version: &BuiltVersion,
    inputs: &[Value],
    expected: &[Value],
) -> Result<Vec<FailedInput>> {
    let mut failures = Vec::new();
    for (comparison, expected) in survivors.alone(version).run(inputs, CallBudget::Full)?.into_iter().zip(expected) {
        if let Some(fault) = survivors.judge.fault(&comparison.observations[0], Oracle::Recorded(expected)) {
            failures.push(FailedInput { input: comparison.input, fault });
        }
    }
    Ok(failures)
}

fn smallest_failure(
    survivors: &Survivors,
    version: &BuiltVersion,
    failures: Vec<FailedInput>,
) -> Result<Option<Value>> {
    let (time_outs, mut to_try): (Vec<_>, Vec<_>) =
        failures.into_iter().partition(|failure| failure.fault == Fault::Timeout);
    to_try.sort_by_cached_key(|failure| size(&failure.input));
    to_try.truncate(MAX_FAILURES_TRIED);
    // Only the first time-out of a batch is sure to have had the full budget.
    to_try.extend(time_outs.into_iter().next());

    let judge = survivors.judge;
    let comparator = survivors.beside_the_reference(version);
    for FailedInput { input, fault } in to_try {
        let fails_alike = |comparison: &Comparison| match &comparison.observations[..] {
            [reference, version] => judge.fault(version, Oracle::Reference(reference)) == Some(fault),
            _ => false,
        };
        if let Some(shrunk) = smallest(&comparator, &input, &fails_alike)? {
            return Ok(Some(shrunk.comparison.input));
        }
    }
    Ok(None)
}
