//! The two searches for findings that a user gives a time to: one at random, and one that mixes in the fuzzer.

use std::time::{Duration, Instant};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::value::Value;
use nxlab_exec::substrate::Runtime;
use serde::Serialize;

use super::collector::FindingCollector;
use super::corpus::FuzzCorpus;
use super::sources::{Collector, InputSearch, fuzzer_seeds, random_batches, written_inputs};
use super::steering::CoverageFuzzer;
use super::variations::variations;
use crate::battery::check_drawable;

/// The fuzzer runs this long between two looks at its finds.
const FUZZER_TURN: Duration = Duration::from_millis(200);
const NOTHING_STEERS: &str = "Only Rust can steer the fuzzer, and no file is in Rust: searching at random.";

#[derive(Clone, Copy)]
pub struct Effort {
    pub seed: u64,
    pub seconds: u64,
}

/// What a search with the fuzzer did.
#[derive(Clone, Debug, Serialize)]
pub struct FuzzSummary {
    /// The number of distinct Rust sources that steered. With none, the search was at random.
    pub steered_by: usize,
    /// The number of inputs tried on those, with repeats.
    pub executions: u64,
    /// The file that holds the inputs worth keeping.
    pub corpus: String,
    pub corpus_inputs: usize,
}

impl Effort {
    fn duration(&self) -> Duration {
        Duration::from_secs(self.seconds)
    }

    /// The slow inputs get what is left of the time, or a quarter more, unless enough has been found.
    fn deadline_for_slow_inputs(&self, collector: &FindingCollector, deadline: Instant) -> Instant {
        let now = Instant::now();
        if collector.has_enough() || self.seconds == 0 { now } else { deadline.max(now + self.duration() / 4) }
    }
}

/// Tries the problem's own cases, then so many variations of them, and then `count` random inputs. Returns whether the
/// time ran out first.
pub fn search_at_random(
    collector: &mut FindingCollector,
    variation_count: usize,
    count: usize,
    effort: Effort,
    listener: Listener,
) -> Result<bool> {
    let comparator = collector.comparator;
    let problem = comparator.problem();
    if count > 0 {
        check_drawable(problem)?;
    }
    let varied = variations(problem, effort.seed, variation_count)?;
    listener(Event::Stage { name: "comparing", steps: varied.len() + count });
    // On a busy machine, the drawing above could use up a short search before it has tried anything.
    let deadline = Instant::now() + effort.duration();
    collector.add(written_inputs(problem))?;
    let mut search = InputSearch::new(problem, comparator.checks, collector).reporting_to(listener);
    let ran_out_of_time = search.raw(&varied, deadline)? || search.random(effort.seed, count, Some(deadline))?;
    collector.run_slow_inputs(effort.deadline_for_slow_inputs(collector, deadline))?;
    Ok(ran_out_of_time)
}

/// Tries the target's own cases and the corpus, and then the fuzzer's finds as they come, with random inputs between.
pub fn fuzz(
    collector: &mut FindingCollector,
    runtime: &Runtime,
    mut corpus: FuzzCorpus,
    effort: Effort,
    listener: Listener,
) -> Result<FuzzSummary> {
    let comparator = collector.comparator;
    let problem = comparator.problem();
    let sources = comparator.versions.iter().map(|version| &version.source).collect_vec();
    let mut fuzzer = CoverageFuzzer::new(&sources, problem, comparator.checks, runtime, effort.seed)?;
    let saved = corpus.inputs().cloned().collect_vec();
    let mut seeds = fuzzer_seeds(problem, effort.seed)?;
    seeds.extend_from_slice(&saved);
    match &mut fuzzer {
        Some(fuzzer) => fuzzer.add_seeds(&seeds)?,
        None => listener(Event::Notice(NOTHING_STEERS)),
    }

    let start = Instant::now();
    let deadline = start + effort.duration();
    listener(Event::Stage { name: "fuzzing, in seconds", steps: effort.seconds as usize });
    collector.add(written_inputs(problem))?;
    let mut search = InputSearch::new(problem, comparator.checks, collector);
    search.try_raw(saved)?;

    // A later run has a larger corpus, and so draws other inputs.
    let mut random = random_batches(problem, effort.seed.wrapping_add(corpus.size() as u64), usize::MAX);
    let mut time_at_random = Duration::ZERO;
    let mut seconds_shown = 0;
    while Instant::now() < deadline && !search.has_enough() {
        if let Some(fuzzer) = &mut fuzzer {
            let finds = fuzzer.finds_after(FUZZER_TURN)?;
            corpus.add(&finds.advances)?;
            corpus.add(&worth_keeping(&mut search, finds.into_inputs())?)?;
        }
        // Where the fuzzer runs, it and its finds get most of the time.
        if fuzzer.is_none() || time_at_random <= start.elapsed() / 4 {
            let began = Instant::now();
            let inputs = random.next().unwrap_or(Ok(Vec::new()))?;
            corpus.add(&worth_keeping(&mut search, inputs)?)?;
            time_at_random += began.elapsed();
        }
        while seconds_shown < start.elapsed().as_secs().min(effort.seconds) {
            listener(Event::Step);
            seconds_shown += 1;
        }
    }
    let steering = fuzzer.map(CoverageFuzzer::stop).unwrap_or_default();
    collector.run_slow_inputs(effort.deadline_for_slow_inputs(collector, deadline))?;
    Ok(FuzzSummary {
        steered_by: steering.sources,
        executions: steering.executions,
        corpus: corpus.path().display().to_string(),
        corpus_inputs: corpus.size(),
    })
}

/// Tries the inputs, and returns those worth keeping as they were before `normalize`.
fn worth_keeping(search: &mut InputSearch, inputs: Vec<Value>) -> Result<Vec<Value>> {
    let positions = search.try_raw(inputs.clone())?;
    Ok(positions.into_iter().map(|position| inputs[position].clone()).collect())
}
