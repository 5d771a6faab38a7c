//! The loop of every search, and the three sources of its inputs: given, drawn from a seed, or steered by coverage.

use std::iter;
use std::time::{Duration, Instant};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;
use nxlab_exec::substrate::Runtime;

use super::VersionSource;
use super::sequences::with_related_calls;
use super::steering::CoverageFuzzer;
use crate::battery::{Checks, blocks, check_drawable, draw};

/// Each batch of at most this many inputs starts from a fresh process or instance.
pub(super) const SEARCH_BATCH: usize = 1024;
/// The first random batch is short, so that slow code overruns no deadline by much.
const FIRST_RANDOM_BATCH: usize = SEARCH_BATCH / 16;
/// Before a deadline, no more than this many are tried until it is known how long they take.
const MIN_TIMED_BATCH: usize = 16;
/// So many random inputs start the fuzzer off.
const FUZZER_SEEDS: usize = 256;

/// The part of a search that runs inputs, asks the judge, and keeps what its command is after.
pub trait Collector {
    /// Takes one batch of valid inputs. Returns the positions of those that a later search should start from.
    fn add(&mut self, inputs: Vec<Value>) -> Result<Vec<usize>>;

    /// Whether the search may stop early.
    fn has_enough(&self) -> bool;
}

/// Feeds a collector from one source after another.
pub struct InputSearch<'a> {
    problem: &'a Problem,
    /// Their `normalize` makes drawn and steered inputs valid.
    checks: &'a Checks<'a>,
    collector: &'a mut dyn Collector,
    /// It hears of a step for each input that is tried.
    listener: Listener<'a>,
    /// This is how long an input of the last batch took.
    time_for_one: Option<Duration>,
}

/// What the fuzzer did.
#[derive(Clone, Copy, Default)]
pub struct Steering {
    /// The number of distinct Rust sources that steered it.
    pub sources: usize,
    /// The number of inputs that it tried on those, with repeats.
    pub executions: u64,
}

/// Inputs from one source that run together.
enum InputBatch {
    Valid(Vec<Value>),
    /// These are within the bounds, and still to be normalized.
    Raw(Vec<Value>),
}

impl InputBatch {
    fn len(&self) -> usize {
        let (Self::Valid(inputs) | Self::Raw(inputs)) = self;
        inputs.len()
    }

    /// Takes up to so many inputs off the front, unless none is left.
    fn split_off(&mut self, count: usize) -> Option<Self> {
        let taken = ..count.min(self.len());
        let front = match self {
            Self::Valid(inputs) => Self::Valid(inputs.drain(taken).collect()),
            Self::Raw(inputs) => Self::Raw(inputs.drain(taken).collect()),
        };
        (front.len() > 0).then_some(front)
    }
}

impl<'a> InputSearch<'a> {
    pub fn new(problem: &'a Problem, checks: &'a Checks<'a>, collector: &'a mut dyn Collector) -> Self {
        Self { problem, checks, collector, listener: &|_| (), time_for_one: None }
    }

    pub(super) fn reporting_to(self, listener: Listener<'a>) -> Self {
        Self { listener, ..self }
    }

    pub(crate) fn has_enough(&self) -> bool {
        self.collector.has_enough()
    }

    /// Tries inputs that are valid as they are.
    pub fn given(&mut self, inputs: impl Iterator<Item = Value>, batch_size: usize) -> Result<()> {
        let chunks = inputs.chunks(batch_size);
        self.run(chunks.into_iter().map(|chunk| Ok(InputBatch::Valid(chunk.collect()))), None)?;
        Ok(())
    }

    /// Tries inputs that are still to be normalized. Returns whether the deadline left some untried.
    pub(super) fn raw(&mut self, inputs: &[Value], deadline: Instant) -> Result<bool> {
        self.run(inputs.chunks(SEARCH_BATCH).map(|chunk| Ok(InputBatch::Raw(chunk.to_vec()))), Some(deadline))
    }

    /// Tries the inputs that an experiment with this seed draws. Returns whether the deadline left some untried.
    pub fn random(&mut self, seed: u64, count: usize, deadline: Option<Instant>) -> Result<bool> {
        self.run(random_batches(self.problem, seed, count).map_ok(InputBatch::Raw), deadline)
    }

    /// Lets these versions steer the fuzzer for a time, and then tries its finds. Returns `None` if none is in Rust.
    pub fn steered(
        &mut self,
        versions: &[&VersionSource],
        runtime: &Runtime,
        seed: u64,
        duration: Duration,
        batch_size: usize,
    ) -> Result<Option<Steering>> {
        let Some(mut fuzzer) = CoverageFuzzer::new(versions, self.problem, self.checks, runtime, seed)? else {
            return Ok(None);
        };
        fuzzer.add_seeds(&fuzzer_seeds(self.problem, seed)?)?;
        let finds = fuzzer.finds_after(duration)?.into_inputs();
        let steering = fuzzer.stop();
        self.run(finds.chunks(batch_size).map(|chunk| Ok(InputBatch::Raw(chunk.to_vec()))), None)?;
        Ok(Some(steering))
    }

    /// Tries one batch that is still to be normalized. Returns the positions of the inputs worth keeping.
    pub(super) fn try_raw(&mut self, inputs: Vec<Value>) -> Result<Vec<usize>> {
        self.try_batch(InputBatch::Raw(inputs))
    }

    /// Returns whether the deadline is what ended it.
    fn run(&mut self, batches: impl Iterator<Item = Result<InputBatch>>, deadline: Option<Instant>) -> Result<bool> {
        for batch in batches {
            let mut rest = batch?;
            while let Some(batch) = rest.split_off(self.affordable_inputs(deadline)) {
                if self.has_enough() {
                    return Ok(false);
                }
                if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    return Ok(true);
                }
                let (start, count) = (Instant::now(), batch.len());
                self.try_batch(batch)?;
                self.time_for_one = Some(start.elapsed() / count as u32);
            }
        }
        Ok(false)
    }

    /// Where calls often hang, a whole batch would overrun the deadline by minutes.
    fn affordable_inputs(&self, deadline: Option<Instant>) -> usize {
        let Some(deadline) = deadline else { return usize::MAX };
        let time_left = deadline.saturating_duration_since(Instant::now());
        let affordable = self.time_for_one.map_or(0.0, |time| time_left.div_duration_f64(time));
        MIN_TIMED_BATCH.max(affordable as usize)
    }

    fn try_batch(&mut self, batch: InputBatch) -> Result<Vec<usize>> {
        let inputs = match batch {
            InputBatch::Valid(inputs) => inputs,
            InputBatch::Raw(inputs) => self.checks.normalized(inputs)?,
        };
        let steps = inputs.len();
        let worth_keeping = self.collector.add(inputs)?;
        for _ in 0..steps {
            (self.listener)(Event::Step);
        }
        Ok(worth_keeping)
    }
}

/// The inputs of an experiment with this seed, before `normalize`, in batches that double up to the full size.
pub(super) fn random_batches(problem: &Problem, seed: u64, count: usize) -> impl Iterator<Item = Result<Vec<Value>>> {
    let mut generator = nxlab_stats::generator(seed, &"sequences");
    let is_a_sequence = problem.signature.sequence().is_some();
    let relate = move |input| if is_a_sequence { with_related_calls(input, problem, &mut generator) } else { input };
    let mut inputs = blocks(problem, seed, count).flatten_ok().map_ok(relate).peekable();
    let mut size = FIRST_RANDOM_BATCH;
    iter::from_fn(move || {
        inputs.peek()?;
        let batch = inputs.by_ref().take(size).collect();
        size = SEARCH_BATCH.min(2 * size);
        Some(batch)
    })
}

/// The target's edge cases and corpus, or else the function's examples.
pub(super) fn written_inputs(problem: &Problem) -> Vec<Value> {
    problem.cases.iter().map(|case| case.input.clone()).collect()
}

/// What starts the fuzzer off, besides the inputs that an earlier search saved.
pub(super) fn fuzzer_seeds(problem: &Problem, seed: u64) -> Result<Vec<Value>> {
    check_drawable(problem)?;
    let mut seeds = written_inputs(problem);
    seeds.extend(draw(problem, seed, 0, FUZZER_SEEDS)?);
    Ok(seeds)
}
