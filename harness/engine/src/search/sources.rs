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
use super::steering::CoverageFuzzer;
use crate::battery::{Checks, blocks, check_drawable, draw};

/// Each batch of at most this many inputs starts from a fresh process or instance.
pub(super) const SEARCH_BATCH: usize = 1024;
/// The first random batch is short, so that slow code overruns no deadline by much.
const FIRST_RANDOM_BATCH: usize = SEARCH_BATCH / 16;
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

impl<'a> InputSearch<'a> {
    pub fn new(problem: &'a Problem, checks: &'a Checks<'a>, collector: &'a mut dyn Collector) -> Self {
        Self { problem, checks, collector, listener: &|_| () }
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
            if self.has_enough() {
                break;
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(true);
            }
            self.try_batch(batch?)?;
        }
        Ok(false)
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
    let mut inputs = blocks(problem, seed, count).flatten_ok().peekable();
    let mut size = FIRST_RANDOM_BATCH;
    iter::from_fn(move || {
        inputs.peek()?;
        let batch = inputs.by_ref().take(size).collect();
        size = SEARCH_BATCH.min(2 * size);
        Some(batch)
    })
}

/// The target's edge cases and corpus.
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
