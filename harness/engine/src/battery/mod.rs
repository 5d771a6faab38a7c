//! A problem's inputs, and the reference's answers to them.

mod benchmark;
mod big_ints;
mod checks;
mod draw;
mod mmap_vec;
mod reference;
mod shaped;
mod strategy;
#[cfg(test)]
pub(crate) mod tests;
mod trusted;

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use itertools::{Itertools, izip};
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::seed_from;
use nxlab_core::problem::Problem;
use nxlab_core::text::excerpt;
use nxlab_core::value::{Value, wire};
use nxlab_core::workers::in_order;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Limits, Runtime};
use sha2::{Digest, Sha256};

use benchmark::ReferenceCall;
pub(crate) use big_ints::wrapped_into;
pub use checks::{Breach, CORPUS, Checks};
use draw::block_sizes;
pub use draw::{Strategy, blocks, check_drawable, draw};
use mmap_vec::{MmapVec, MmapVecWriter};
pub use shaped::{Constants, InputSpace, ShapedDrawer};

/// Each range of this many inputs gets a fresh process or instance, since state leaks between calls. An experiment may
/// give its versions longer ones.
pub const BATCH: usize = 4096;

/// What an experiment decides about its batteries.
#[derive(Clone, Copy)]
pub struct BatterySettings {
    pub seed: u64,
    pub strategy: Strategy,
    pub random_inputs: usize,
    /// A costly reference raises these limits.
    pub min_limits: Limits,
}

/// The inputs that every version of one problem is run on.
pub struct Battery<'a> {
    pub problem: &'a Problem,
    /// These are in the wire encoding. The edge cases come first, then the corpus, then the random inputs.
    inputs: MmapVec,
    pub checks: Checks<'a>,
    /// These are in the wire encoding, as the reference gave them. Without a reference there are none.
    answers: MmapVec,
    pub limits: Limits,
    /// A benchmark's problem has one for each input, and any other has none.
    pub(crate) reference_calls: Vec<ReferenceCall>,
    /// These languages have passed [`Self::check_ints`].
    checked_languages: Mutex<Vec<Language>>,
}

impl<'a> Battery<'a> {
    /// Draws the inputs, and runs the reference on them if there is one.
    pub fn new(
        problem: &'a Problem,
        recipe: BatterySettings,
        runtime: &'a Runtime,
        listener: Listener,
    ) -> Result<Self> {
        // A benchmark's names and types are Python's own.
        if problem.benchmark.is_none() {
            problem.sources_run().try_for_each(|source| Language::of(source).check_problem(problem))?;
        }
        let checks = Checks::new(problem, runtime)?;
        let inputs = make_inputs(problem, recipe, &checks, listener)?;
        let mut battery = Self {
            problem,
            inputs,
            checks,
            answers: MmapVecWriter::new()?.finish()?,
            limits: recipe.min_limits,
            reference_calls: Vec::new(),
            checked_languages: Mutex::default(),
        };
        match (problem.reference(), &problem.benchmark) {
            (Some(source), Some(task)) => battery.take_benchmark_answers(task, source, runtime)?,
            (Some(source), None) => battery.take_answers_from(source, runtime)?,
            (None, _) => {}
        }
        for source in problem.sources_run() {
            battery.check_ints(Language::of(source))?;
        }
        Ok(battery)
    }

    /// Refuses a language that would round one of the inputs or answers.
    pub fn check_ints(&self, language: Language) -> Result<()> {
        let holds_every_int = language.exact_ints == (i64::MIN..=i64::MAX);
        if holds_every_int || self.lock_checked_languages().contains(&language) {
            return Ok(());
        }
        let signature = &self.problem.signature;
        let input_type = signature.input_type();
        let input_ints = self.indices().flat_map(|index| self.input(index).ints_in(&input_type));
        language.check_ints(self.problem, "an input holds", input_ints)?;
        let answers = self.indices().filter_map(|index| self.expected(index));
        let answer_ints = answers.flat_map(|answer| answer.result().ints_in(&signature.returns));
        language.check_ints(self.problem, "an answer holds", answer_ints)?;
        self.lock_checked_languages().push(language);
        Ok(())
    }

    fn lock_checked_languages(&self) -> MutexGuard<'_, Vec<Language>> {
        self.checked_languages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn len(&self) -> usize {
        self.inputs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn batches(&self, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let length = self.len();
        (0..length).step_by(size).map(move |start| start..length.min(start + size))
    }

    /// Works on the batches of this size in parallel, and takes the results in order.
    pub fn each_batch<T: Send>(
        &self,
        size: usize,
        work: impl Fn(Range<usize>) -> Result<T> + Sync,
        take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let work_and_release = |batch: Range<usize>| {
            let result = work(batch.clone())?;
            self.release(&batch);
            Ok(result)
        };
        in_order(self.batches(size), work_and_release, take)
    }

    /// Returns every index. Each batch is released as the next begins, so that one pass holds a batch at a time.
    fn indices(&self) -> impl Iterator<Item = usize> {
        self.batches(BATCH).flat_map(|batch| {
            let previous = batch.start.saturating_sub(BATCH)..batch.start;
            self.release(&previous);
            batch
        })
    }

    fn release(&self, batch: &Range<usize>) {
        self.inputs.release(batch);
        self.answers.release(batch);
    }

    /// Returns the first batch in a fixed shuffle, which shows up state that is kept between calls.
    pub fn shuffled_first_batch(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.len().min(BATCH)).collect();
        order.sort_by_cached_key(|index| seed_from(&[index]));
        if order.is_sorted() {
            order.reverse();
        }
        order
    }

    pub fn inputs(&self, indices: impl IntoIterator<Item = usize>) -> Vec<&[u8]> {
        indices.into_iter().map(|index| self.encoded(index)).collect()
    }

    pub fn encoded(&self, index: usize) -> &[u8] {
        self.inputs.get(index).expect("the battery has this input")
    }

    /// Decodes an input to the list of its arguments.
    pub fn input(&self, index: usize) -> Value {
        let input_type = self.problem.signature.input_type();
        wire::decode(self.encoded(index), &input_type).expect("inputs were checked when drawn")
    }

    /// Returns the reference's answer, in canonical form.
    pub fn expected(&self, index: usize) -> Option<Value> {
        self.problem.read_answer(self.answers.get(index)?)
    }

    /// Hashes the inputs and the answers.
    pub fn hash(&self) -> String {
        let mut hasher = Sha256::new();
        for index in self.indices() {
            hasher.update(self.encoded(index));
            if let Some(answer) = self.answers.get(index) {
                hasher.update(answer);
            }
        }
        hex::encode(hasher.finalize())
    }
}

/// Shortens a value for a message.
fn brief(value: &Value) -> String {
    excerpt(&value.to_string(), 1000)
}

/// Stores the cases as they were written, then the random inputs as `normalize` leaves them.
fn make_inputs(problem: &Problem, recipe: BatterySettings, checks: &Checks, listener: Listener) -> Result<MmapVec> {
    let input_type = problem.signature.input_type();
    let encode = |input: &Value| wire::encode(input, &input_type);
    let written: Vec<Vec<u8>> = problem.cases.iter().map(|case| encode(&case.input)).collect();
    warn_of_unnormalized_cases(problem, &written, checks, listener)?;
    if recipe.random_inputs > 0 {
        check_drawable(problem)?;
    }
    let mut inputs = MmapVecWriter::new()?;
    inputs.extend(&written)?;
    let draw_block = |(block, count)| {
        let drawn = recipe.strategy.draw(problem, recipe.seed, block, count)?;
        checks.normalized_bytes(drawn.iter().map(encode))
    };
    in_order(block_sizes(recipe.random_inputs).enumerate(), draw_block, |drawn| inputs.extend(&drawn))?;
    inputs.finish()
}

/// `written` holds the input of each of the problem's cases, in the wire encoding.
fn warn_of_unnormalized_cases(
    problem: &Problem,
    written: &[Vec<u8>],
    checks: &Checks,
    listener: Listener,
) -> Result<()> {
    let Some(normalize) = &checks.normalize else { return Ok(()) };
    let normalized = normalize.apply(&written.iter().map(Vec::as_slice).collect_vec())?;
    for (case, before, after) in izip!(&problem.cases, written, &normalized) {
        if before != after {
            listener(Event::Warning(&format!(
                "{}: `normalize` would change the input {}, so it may break the spec's promises. It is run as written.",
                case.place,
                brief(&case.input)
            )));
        }
    }
    Ok(())
}
