//! The loop of every search, and the sources of its inputs: given, drawn from a seed, or steered by coverage.

use std::iter;
use std::time::{Duration, Instant};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;
use nxlab_exec::substrate::Runtime;

use super::VersionSource;
use super::guide::Guide;
use super::sequences::with_related_calls;
use super::steering::CoverageFuzzer;
use crate::battery::{BATCH, Checks, blocks, check_drawable, draw};

/// A batch of random inputs has at most this many. Each batch starts from a fresh process or instance.
pub(super) const SEARCH_BATCH: usize = 1024;
/// The first random batch is short, so that slow code overruns no deadline by much.
const FIRST_RANDOM_BATCH: usize = SEARCH_BATCH / 16;
/// Before a deadline, no more than this many are tried until it is known how long they take.
const MIN_TIMED_BATCH: usize = 16;
/// A guide learns only between batches, so they stay short until this many times their size has been tried.
const TRIED_PER_GUIDED_BATCH: usize = 4;
const SHORT_GUIDED_BATCH: usize = SEARCH_BATCH / 2;
/// The first batches grow by this factor, since each starts every version anew.
const GUIDED_GROWTH: usize = 8;
/// After a batch with more time-outs than this, the next is as short as the first.
const MAX_TIME_OUTS_IN_A_BATCH: usize = 2;
/// In a search until the time is up, this share of each batch is drawn at random, and the guide suggests the rest.
pub(super) const RANDOM_SHARE: f64 = 0.1;
/// So many random inputs start the fuzzer off.
const FUZZER_SEEDS: usize = 256;

/// The part of a search that runs inputs, asks the judge, and keeps what its command is after.
pub trait Collector {
    /// Takes one batch of valid inputs. Returns the positions of those that a later search should start from.
    fn add(&mut self, inputs: Vec<Value>) -> Result<Vec<usize>>;

    /// Whether the search may stop early.
    fn has_enough(&self) -> bool;

    /// The inputs that have timed out and been put aside, in the order in which they came.
    fn slow_inputs(&self) -> &[Value] {
        &[]
    }
}

/// Feeds a collector from one source after another.
pub struct InputSearch<'a, 'g> {
    problem: &'a Problem,
    /// Their `normalize` makes drawn and steered inputs valid.
    checks: &'a Checks<'a>,
    collector: &'a mut dyn Collector,
    /// It sees every input that is tried, whatever its source.
    guide: Option<&'a mut Guide<'g>>,
    /// This many inputs have been tried since a batch had more than a few time-outs.
    tried_quickly: usize,
    /// This is how long an input of the last batch took.
    time_for_one: Option<Duration>,
}

/// How much coverage steered a search.
#[derive(Clone, Copy, Default)]
pub struct Steering {
    /// The number of versions that steered it.
    pub sources: usize,
    /// The number of inputs that it tried on those, with repeats.
    pub executions: u64,
}

impl Steering {
    /// A Rust version steers both the guide and libFuzzer, and counts once.
    pub(super) fn with(self, other: Self) -> Self {
        Self { sources: self.sources.max(other.sources), executions: self.executions + other.executions }
    }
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

impl<'a, 'g> InputSearch<'a, 'g> {
    pub fn new(problem: &'a Problem, checks: &'a Checks<'a>, collector: &'a mut dyn Collector) -> Self {
        Self { problem, checks, collector, guide: None, tried_quickly: 0, time_for_one: None }
    }

    pub(super) fn guided_by(self, guide: &'a mut Guide<'g>) -> Self {
        Self { guide: Some(guide), ..self }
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

    /// Lets these versions steer libFuzzer for a time, and then tries its finds. Returns `None` if none is in Rust.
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

    /// Tries the guide's suggestions, with some random inputs among them, until the deadline.
    pub(super) fn guided(&mut self, seed: u64, deadline: Instant) -> Result<()> {
        let mut random = random_inputs(self.problem, seed, usize::MAX);
        while Instant::now() < deadline && !self.has_enough() {
            self.guided_batch(self.next_batch_size(deadline), RANDOM_SHARE, &mut random)?;
        }
        Ok(())
    }

    /// Tries up to `size` inputs, a share from `random` and the rest from the guide. Returns those worth keeping.
    pub(super) fn guided_batch(
        &mut self,
        size: usize,
        random_share: f64,
        random: &mut impl Iterator<Item = Result<Value>>,
    ) -> Result<Vec<Value>> {
        let start = Instant::now();
        let mut inputs: Vec<Value> = random.take((size as f64 * random_share).ceil() as usize).try_collect()?;
        if let Some(guide) = &mut self.guide {
            let wanted = size - inputs.len();
            inputs.retain(|input| guide.is_worth_a_try(input));
            inputs.extend(guide.suggest(wanted));
        }
        let slow_before = self.collector.slow_inputs().len();
        let worth_keeping = self.try_raw(inputs)?;
        let is_slow = self.collector.slow_inputs().len() - slow_before > MAX_TIME_OUTS_IN_A_BATCH;
        self.tried_quickly = if is_slow { 0 } else { self.tried_quickly + size };
        self.time_for_one = Some(start.elapsed() / size as u32);
        Ok(worth_keeping)
    }

    pub(super) fn next_batch_size(&self, deadline: Instant) -> usize {
        let growing = (GUIDED_GROWTH * self.tried_quickly).clamp(MIN_TIMED_BATCH * 2, SHORT_GUIDED_BATCH);
        let size = growing.max(self.tried_quickly / TRIED_PER_GUIDED_BATCH).min(BATCH);
        if self.time_for_one.is_some() { size.min(self.affordable_inputs(Some(deadline))) } else { size }
    }

    /// Tries one batch that is still to be normalized. Returns the inputs worth keeping.
    pub(super) fn try_raw(&mut self, inputs: Vec<Value>) -> Result<Vec<Value>> {
        self.try_valid(self.checks.normalized(inputs)?)
    }

    /// Returns the inputs worth keeping, which a search without a guide has no use for.
    pub(super) fn try_valid(&mut self, inputs: Vec<Value>) -> Result<Vec<Value>> {
        let Some(guide) = &mut self.guide else {
            self.collector.add(inputs)?;
            return Ok(Vec::new());
        };
        let (start, slow_before) = (Instant::now(), self.collector.slow_inputs().len());
        let firsts = self.collector.add(inputs.clone())?;
        let mut worth_keeping = firsts.into_iter().map(|position| inputs[position].clone()).collect_vec();
        worth_keeping.extend(guide.learn(inputs, &self.collector.slow_inputs()[slow_before..], start.elapsed())?);
        Ok(worth_keeping)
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
                match batch {
                    InputBatch::Valid(inputs) => self.try_valid(inputs)?,
                    InputBatch::Raw(inputs) => self.try_raw(inputs)?,
                };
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
}

/// The inputs that strategy 1 draws with this seed, before `normalize`.
pub(super) fn random_inputs(problem: &Problem, seed: u64, count: usize) -> impl Iterator<Item = Result<Value>> {
    let mut generator = nxlab_stats::generator(seed, &"sequences");
    let is_a_sequence = problem.signature.sequence().is_some();
    let relate = move |input| if is_a_sequence { with_related_calls(input, problem, &mut generator) } else { input };
    blocks(problem, seed, count).flatten_ok().map_ok(relate)
}

/// The same in batches, which double up to the full size.
fn random_batches(problem: &Problem, seed: u64, count: usize) -> impl Iterator<Item = Result<Vec<Value>>> {
    let mut inputs = random_inputs(problem, seed, count).peekable();
    let mut size = FIRST_RANDOM_BATCH;
    iter::from_fn(move || {
        inputs.peek()?;
        let batch = inputs.by_ref().take(size).collect();
        size = SEARCH_BATCH.min(2 * size);
        Some(batch)
    })
}

/// The target's edge cases and corpus, or else the function's examples.
fn written_inputs(problem: &Problem) -> Vec<Value> {
    problem.cases.iter().map(|case| case.input.clone()).collect()
}

/// What starts the fuzzer off, besides the inputs that an earlier search saved.
pub(super) fn fuzzer_seeds(problem: &Problem, seed: u64) -> Result<Vec<Value>> {
    check_drawable(problem)?;
    let mut seeds = written_inputs(problem);
    seeds.extend(draw(problem, seed, 0, FUZZER_SEEDS)?);
    Ok(seeds)
}
