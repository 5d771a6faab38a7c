//! The two searches for findings that a user gives a time to: one of so many inputs, and one until the time is up.

use std::time::{Duration, Instant};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_exec::substrate::Runtime;
use serde::Serialize;

use super::collector::FindingCollector;
use super::corpus::FuzzCorpus;
use super::guide::Guide;
use super::sources::{Collector, InputSearch, RANDOM_SHARE, fuzzer_seeds, random_inputs};
use super::steering::CoverageFuzzer;
use crate::battery::check_drawable;

/// libFuzzer runs this long between two looks at its finds.
const FUZZER_TURN: Duration = Duration::from_millis(200);
const NOTHING_STEERS: &str = "No file could be traced, so coverage doesn't steer this search.";

#[derive(Clone, Copy)]
pub struct Effort {
    pub seed: u64,
    pub seconds: u64,
}

/// How many inputs a search makes in each way.
#[derive(Clone, Copy)]
pub struct InputCounts {
    pub random: usize,
    pub suggested: usize,
}

/// What a search until the time is up did.
#[derive(Clone, Debug, Serialize)]
pub struct FuzzSummary {
    /// The number of versions whose coverage steered.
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
    fn run_slow_inputs(&self, collector: &mut FindingCollector, guide: &mut Guide, deadline: Instant) -> Result<()> {
        let now = Instant::now();
        let has_time = !collector.has_enough() && self.seconds > 0;
        let compared_before = collector.tally.compared;
        collector.run_slow_inputs(if has_time { deadline.max(now + self.duration() / 4) } else { now })?;
        guide.count_as_untraced(collector.tally.compared - compared_before);
        Ok(())
    }
}

/// Tries the problem's own cases, and then random and suggested inputs by turns. Returns whether the time ran out first.
pub fn search_inputs(
    collector: &mut FindingCollector,
    guide: &mut Guide,
    counts: InputCounts,
    effort: Effort,
    listener: Listener,
) -> Result<bool> {
    let comparator = collector.comparator;
    let problem = comparator.problem();
    let total = counts.random + counts.suggested;
    if total > 0 {
        check_drawable(problem)?;
    }
    listener(Event::Stage { name: "comparing", steps: total });
    let deadline = Instant::now() + effort.duration();
    let cases = collector.unseen_cases();
    let mut search = InputSearch::new(problem, comparator.checks, collector).guided_by(guide);
    search.try_valid(cases)?;

    let mut random = random_inputs(problem, effort.seed, counts.random);
    let random_share = counts.random as f64 / total as f64;
    let mut made = 0;
    while made < total && Instant::now() < deadline && !search.has_enough() {
        let size = search.next_batch_size(deadline).min(total - made);
        search.guided_batch(size, random_share, &mut random)?;
        (0..size).for_each(|_| listener(Event::Step));
        made += size;
    }
    let ran_out_of_time = made < total && !search.has_enough();
    effort.run_slow_inputs(collector, guide, deadline)?;
    Ok(ran_out_of_time)
}

/// Tries the target's own cases and the corpus, and then the guide's suggestions and libFuzzer's finds by turns.
pub fn fuzz(
    collector: &mut FindingCollector,
    guide: &mut Guide,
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
        None if guide.steering().sources == 0 => listener(Event::Notice(NOTHING_STEERS)),
        None => {}
    }

    let start = Instant::now();
    let deadline = start + effort.duration();
    listener(Event::Stage { name: "fuzzing, in seconds", steps: effort.seconds as usize });
    let cases = collector.unseen_cases();
    let mut search = InputSearch::new(problem, comparator.checks, collector).guided_by(guide);
    search.try_valid(cases)?;
    search.try_raw(saved)?;

    // A later run has a larger corpus, and so draws other inputs.
    let mut random = random_inputs(problem, effort.seed.wrapping_add(corpus.size() as u64), usize::MAX);
    let mut guided_time = Duration::ZERO;
    let mut seconds_shown = 0;
    while Instant::now() < deadline && !search.has_enough() {
        // Where libFuzzer runs, it and its finds get half of the time.
        if let Some(fuzzer) = fuzzer.as_mut().filter(|_| guided_time >= start.elapsed() / 2) {
            let finds = fuzzer.finds_after(FUZZER_TURN)?;
            corpus.add(&finds.advances)?;
            corpus.add(&search.try_raw(finds.into_inputs())?)?;
        } else {
            let began = Instant::now();
            corpus.add(&search.guided_batch(search.next_batch_size(deadline), RANDOM_SHARE, &mut random)?)?;
            guided_time += began.elapsed();
        }
        while seconds_shown < start.elapsed().as_secs().min(effort.seconds) {
            listener(Event::Step);
            seconds_shown += 1;
        }
    }
    let steering = guide.steering().with(fuzzer.map(CoverageFuzzer::stop).unwrap_or_default());
    effort.run_slow_inputs(collector, guide, deadline)?;
    Ok(FuzzSummary {
        steered_by: steering.sources,
        executions: steering.executions,
        corpus: corpus.path().display().to_string(),
        corpus_inputs: corpus.size(),
    })
}
