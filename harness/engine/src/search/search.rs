//! Where the inputs of a sweep come from: the seed alone, or the fuzzer too.

use std::time::{Duration, Instant};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;
use nxlab_exec::substrate::Runtime;
use serde::Serialize;

use super::corpus::Corpus;
use super::steering::CoverageFuzzer;
use super::sweep::{BATCH, FindingCollector};
use crate::battery::{blocks, check_drawable, draw};

/// So many random inputs start the fuzzer off.
const SEEDS: usize = 256;
const HARVEST_EVERY: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct Effort {
    pub seed: u64,
    pub seconds: u64,
    pub stops_at_first: bool,
}

#[derive(Serialize)]
pub struct Fuzzing {
    /// Distinct Rust sources. With none, the search was at random.
    pub steered_by: usize,
    /// Inputs tried on those, with repeats.
    pub executions: u64,
    pub corpus: String,
    pub corpus_inputs: usize,
}

impl Effort {
    fn deadline(&self) -> Instant {
        Instant::now() + Duration::from_secs(self.seconds)
    }

    fn has_found_enough(&self, sweep: &FindingCollector) -> bool {
        self.stops_at_first && sweep.ways() > 0
    }

    /// The slow inputs get what is left of the time, or a quarter more.
    fn finish(&self, sweep: &mut FindingCollector, deadline: Instant) -> Result<()> {
        let extra = if self.has_found_enough(sweep) { Duration::ZERO } else { Duration::from_secs(self.seconds) / 4 };
        let now = Instant::now();
        sweep.run_the_slow_inputs(if extra.is_zero() { now } else { deadline.max(now + extra) })
    }
}

/// The inputs of an experiment with this seed, before `normalize`. The first batches are short, so that slow code
/// overruns no deadline by much.
pub fn random_batches(problem: &Problem, seed: u64, count: usize) -> impl Iterator<Item = Result<Vec<Value>>> {
    let inputs = blocks(problem, seed, count).flatten_ok();
    let mut size = BATCH / 32;
    inputs.peekable().batching(move |inputs| {
        size = BATCH.min(2 * size);
        inputs.peek().is_some().then(|| inputs.take(size).collect())
    })
}

fn written_inputs(problem: &Problem) -> Vec<Value> {
    problem.cases.iter().map(|case| case.input.clone()).collect()
}

/// What starts the fuzzer off, besides a corpus.
pub fn seeds(problem: &Problem, seed: u64) -> Result<Vec<Value>> {
    check_drawable(problem)?;
    Ok([written_inputs(problem), draw(problem, seed, 0, SEEDS)?].concat())
}

/// The target's own cases, and then `count` random inputs. Says whether the time allowed all of them.
pub fn search_at_random(
    sweep: &mut FindingCollector,
    count: usize,
    effort: Effort,
    listener: Listener,
) -> Result<bool> {
    let (comparator, deadline) = (sweep.comparator, effort.deadline());
    (count > 0).then(|| check_drawable(comparator.problem)).transpose()?;
    listener(Event::Stage { name: "comparing", steps: count });
    sweep.add(&written_inputs(comparator.problem))?;
    let mut batches = random_batches(comparator.problem, effort.seed, count).peekable();
    while let Some(batch) = batches.next_if(|_| Instant::now() < deadline && !effort.has_found_enough(sweep)) {
        let batch = comparator.checks.normalized(batch?)?;
        sweep.add(&batch)?;
        batch.iter().for_each(|_| listener(Event::Step));
    }
    let had_time = batches.peek().is_none() || effort.has_found_enough(sweep);
    effort.finish(sweep, deadline).map(|()| had_time)
}

/// Runs the fuzzer's finds as they come, and random inputs in between.
pub fn fuzz(
    sweep: &mut FindingCollector,
    runtime: &Runtime,
    corpus: &mut Corpus,
    effort: Effort,
    listener: Listener,
) -> Result<Fuzzing> {
    let (comparator, problem) = (sweep.comparator, sweep.comparator.problem);
    let entrants = comparator.contenders.iter().map(|contender| &contender.entrant).collect_vec();
    let mut steering = CoverageFuzzer::new(&entrants, problem, comparator.checks, runtime, effort.seed)?;
    let saved = corpus.inputs.iter().cloned().collect_vec();
    let seeds = [seeds(problem, effort.seed)?, saved.clone()].concat();
    match &mut steering {
        Some(steering) => steering.sow(&seeds)?,
        None => listener(Event::Notice("Only Rust can steer the fuzzer, and no file is in Rust: searching at random.")),
    }
    let (start, deadline) = (Instant::now(), effort.deadline());
    listener(Event::Stage { name: "fuzzing, in seconds", steps: effort.seconds as usize });
    sweep.add(&written_inputs(problem))?;
    sweep.add(&comparator.checks.normalized(saved)?)?;
    // A later run has a larger corpus, and so draws other inputs.
    let mut random = random_batches(problem, effort.seed.wrapping_add(corpus.inputs.len() as u64), usize::MAX);
    let (mut seconds_shown, mut at_random) = (0, Duration::ZERO);
    while Instant::now() < deadline && !effort.has_found_enough(sweep) {
        let mut run = |inputs: &[Value], corpus: &mut Corpus| {
            let firsts = sweep.add(&comparator.checks.normalized(inputs.to_vec())?)?;
            corpus.add(firsts.into_iter().map(|position| &inputs[position]))
        };
        if let Some(harvest) = steering.as_mut().map(|steering| steering.harvest(HARVEST_EVERY)).transpose()? {
            corpus.add(&harvest.advances)?;
            run(&[harvest.advances, harvest.others].concat(), corpus)?;
        }
        // Where the fuzzer runs, it and its finds get most of the time.
        if steering.is_none() || at_random <= start.elapsed() / 4 {
            let began = Instant::now();
            run(&random.next().transpose()?.unwrap_or_default(), corpus)?;
            at_random += began.elapsed();
        }
        let seconds = start.elapsed().as_secs().min(effort.seconds);
        (std::mem::replace(&mut seconds_shown, seconds)..seconds).for_each(|_| listener(Event::Step));
    }
    let (steered_by, executions) = steering.map_or((0, 0), |steering| (steering.libraries(), steering.executions));
    effort.finish(sweep, deadline)?;
    Ok(Fuzzing {
        steered_by,
        executions,
        corpus: corpus.path.display().to_string(),
        corpus_inputs: corpus.inputs.len(),
    })
}
