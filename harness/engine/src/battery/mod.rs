//! A problem's inputs, and the reference's answers to them.

mod checks;
mod draw;
mod reference;
mod shelf;
mod strategy;
mod trusted;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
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

pub use checks::{Breach, CORPUS, Checks};
use draw::block_sizes;
pub use draw::{blocks, check_drawable, draw};
use shelf::{MmapVec, MmapVecWriter};

/// Each range of this many inputs gets a fresh process or instance, since state leaks between calls. An experiment may
/// give its versions longer ones.
pub const BATCH: usize = 4096;

/// What an experiment decides about its batteries.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub seed: u64,
    pub random_inputs: usize,
    /// A costly reference raises them.
    pub least_limits: Limits,
}

pub struct Battery<'a> {
    pub problem: &'a Problem,
    /// In the wire encoding: the edge cases, the corpus, then the random inputs.
    inputs: MmapVec,
    pub checks: Checks<'a>,
    /// In the wire encoding, as the reference gave them. Empty without one.
    answers: MmapVec,
    pub limits: Limits,
    /// Those that [`Self::check_ints`] has passed.
    admitted: Mutex<Vec<Language>>,
}

impl<'a> Battery<'a> {
    pub fn new(problem: &'a Problem, recipe: Recipe, runtime: &'a Runtime, listener: Listener) -> Result<Self> {
        problem.sources_run().map(Language::of).try_for_each(|language| language.check_problem(problem))?;
        let checks = Checks::new(problem, runtime)?;
        let inputs = inputs(problem, recipe, &checks, listener)?;
        let limits = recipe.least_limits;
        let (answers, admitted) = (MmapVecWriter::new()?.finish()?, Mutex::default());
        let mut battery = Self { problem, inputs, checks, answers, limits, admitted };
        if let Some(source) = problem.reference() {
            battery.take_answers_from(source, runtime)?;
        }
        problem.sources_run().map(Language::of).try_for_each(|language| battery.check_ints(language))?;
        Ok(battery)
    }

    /// Refuses a language that would round one of the inputs or answers.
    pub fn check_ints(&self, language: Language) -> Result<()> {
        let admitted = || self.admitted.lock().unwrap_or_else(PoisonError::into_inner);
        if language.exact_ints == (i64::MIN..=i64::MAX) || admitted().contains(&language) {
            return Ok(());
        }
        language.check_ints(self.problem, "an input holds", self.sweep().flat_map(|index| self.input(index).ints()))?;
        let answers = self.sweep().filter_map(|index| self.expected(index));
        language.check_ints(self.problem, "an answer holds", answers.flat_map(|answer| answer.ints()))?;
        admitted().push(language);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.inputs.len()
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
        in_order(self.batches(size), |batch| work(batch.clone()).inspect(|_| self.put_back(&batch)), take)
    }

    /// Every index, for one pass that holds a batch at a time.
    fn sweep(&self) -> impl Iterator<Item = usize> {
        self.batches(BATCH).inspect(|batch| self.put_back(&(batch.start.saturating_sub(BATCH)..batch.start))).flatten()
    }

    fn put_back(&self, batch: &Range<usize>) {
        [&self.inputs, &self.answers].into_iter().for_each(|shelf| shelf.put_back(batch));
    }

    /// The first batch in a fixed shuffle, which shows up state that is kept between calls.
    pub fn another_order(&self) -> Vec<usize> {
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

    /// The array of arguments.
    pub fn input(&self, index: usize) -> Value {
        wire::decode(self.encoded(index), &self.problem.signature.input_type()).expect("inputs were checked when drawn")
    }

    /// The reference's answer, in canonical form.
    pub fn expected(&self, index: usize) -> Option<Value> {
        self.problem.read_answer(self.answers.get(index)?)
    }

    /// Without a reference, no answer is known to be.
    pub fn is_right(&self, index: usize, answer: &[u8]) -> bool {
        self.answers.get(index).is_some_and(|expected| self.problem.agree(answer, expected))
    }

    /// Of the inputs and the answers.
    pub fn hash(&self) -> String {
        let parts = self.sweep().flat_map(|index| [self.inputs.get(index), self.answers.get(index)]).flatten();
        hex::encode(parts.fold(Sha256::new(), Sha256::chain_update).finalize())
    }
}

fn brief(value: &Value) -> String {
    excerpt(&value.to_string(), 1000)
}

fn inputs(problem: &Problem, recipe: Recipe, checks: &Checks, listener: Listener) -> Result<MmapVec> {
    let input_type = problem.signature.input_type();
    let encode = |input: &Value| wire::encode(input, &input_type);
    let written: Vec<Vec<u8>> = problem.cases.iter().map(|case| encode(&case.input)).collect();
    if let Some(normalize) = &checks.normalize {
        let normalized = normalize.apply(&written.iter().map(Vec::as_slice).collect_vec())?;
        for (case, _) in
            problem.cases.iter().zip(written.iter().zip(&normalized)).filter(|(_, (before, after))| before != after)
        {
            listener(Event::Warning(&format!(
                "{}: `normalize` would change the input {}, so it may break the spec's promises. It is run as written.",
                case.place,
                brief(&case.input)
            )));
        }
    }
    let count = recipe.random_inputs;
    if count > 0 {
        check_drawable(problem)?;
    }
    let mut inputs = MmapVecWriter::new()?;
    inputs.extend(&written)?;
    let block = |(block, count)| checks.normalized_bytes(draw(problem, recipe.seed, block, count)?.iter().map(encode));
    in_order(block_sizes(count), block, |drawn| inputs.extend(&drawn))?;
    inputs.finish()
}
