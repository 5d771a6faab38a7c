//! A problem's inputs, and the reference's answers to them.
//!
//! References are wrong too. One that fails, breaks a check, differs between substrates or depends on the order of
//! its calls stops the run.

mod checks;
mod draw;
mod strategy;
mod trusted;

use std::ops::Range;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::event::{Event, Listener};
use crate::files::seed_from;
use crate::language::Language;
use crate::problem::{Problem, Source};
use crate::substrate::{Bench, Limits};
use crate::text::excerpt;
use crate::value::{Type, Value, wire};
pub use checks::{Breach, CORPUS, Checks};
pub use draw::{blocks, check_drawable, draw};
use trusted::{AUTHORS_LIMITS, Trusted};

/// Each range of this many inputs gets a fresh process or instance, since state leaks between calls.
pub const BATCH: usize = 4096;
/// A version may take this many times the reference's dearest call, and write this many times its longest answer.
const FUEL_MARGIN: u64 = 50;
const ANSWER_MARGIN: usize = 4;

/// What an experiment decides about its batteries.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub seed: u64,
    pub random_inputs: usize,
    pub least_fuel: u64,
}

pub struct Battery<'a> {
    pub problem: &'a Problem,
    /// In the wire encoding: the edge cases, the corpus, then the random inputs.
    inputs: Vec<Vec<u8>>,
    pub checks: Checks<'a>,
    /// In the wire encoding, as the reference gave them. Empty without one.
    answers: Vec<Vec<u8>>,
    pub limits: Limits,
}

impl<'a> Battery<'a> {
    pub fn new(problem: &'a Problem, recipe: Recipe, bench: &'a Bench, listener: Listener) -> Result<Self> {
        problem.sources_run().map(Language::of).try_for_each(|language| language.check_problem(problem))?;
        let checks = Checks::new(problem, bench)?;
        let inputs = inputs(problem, recipe, &checks, listener)?;
        let limits = Limits { fuel: recipe.least_fuel, ..Limits::LEAST };
        let mut battery = Self { problem, inputs, checks, answers: Vec::new(), limits };
        if let Some(source) = problem.reference() {
            battery.take_answers_from(&Trusted::reference(source, problem.signature.clone(), bench)?)?;
        }
        problem.sources_run().map(Language::of).try_for_each(|language| battery.check_ints(language))?;
        Ok(battery)
    }

    fn take_answers_from(&mut self, reference: &Trusted) -> Result<()> {
        let problem = self.problem;
        for range in self.batches() {
            self.ask_the_reference(reference, range)?;
        }
        let order = self.another_order();
        let (again, _) = reference.run(&*reference.program.measured, &self.inputs(order.iter().copied()))?;
        for (&index, answer) in order.iter().zip(&again) {
            self.insist_on(index, answer, "when called in another order", "make it depend on its arguments alone")?;
        }
        for (index, case) in problem.cases.iter().enumerate() {
            let both = case.expect.clone().map(|value| problem.equality.canonical(value)).zip(self.expected(index));
            if let Some((expected, given)) = both.filter(|(expected, given)| !problem.equality.equal(expected, given)) {
                let fault = format!("{} is expected to give {expected}, but the reference gives {given}", case.input);
                return Err(Error::input(&case.place, fault, "correct whichever is wrong"));
            }
        }
        self.batches().try_for_each(|range| self.hold_to_the_checks(reference, range))
    }

    fn hold_to_the_checks(&self, reference: &Trusted, range: Range<usize>) -> Result<()> {
        let answered: Vec<_> = range.clone().map(|index| (&*self.inputs[index], &*self.answers[index])).collect();
        let limits = Limits { stop_at_failure: false, ..AUTHORS_LIMITS };
        let breaches = self.checks.breaches(&answered, &reference.program, &limits)?;
        let Some((index, breach)) = range.zip(&breaches).find_map(|(index, own)| Some((index, own.first()?))) else {
            return Ok(());
        };
        let varied = breach.varied.as_ref().map(|(input, outcome)| {
            let answer = outcome.as_ref().map_or_else(ToString::to_string, |bytes| self.shown(bytes));
            format!(", and on {} it gives {answer}", brief(input))
        });
        let fault = format!(
            "the reference breaks `{}`: on the input {} it gives {}{}",
            breach.check,
            brief(&self.input(index)),
            self.shown(&self.answers[index]),
            varied.unwrap_or_default()
        );
        Err(Error::input(&reference.file.origin, fault, "correct the reference, or the check"))
    }

    /// Refuses a language that would round one of the inputs or answers.
    pub fn check_ints(&self, language: Language) -> Result<()> {
        if language.exact_ints == (i64::MIN..=i64::MAX) {
            return Ok(());
        }
        language.check_ints(
            self.problem,
            "an input holds",
            (0..self.len()).flat_map(|index| self.input(index).ints()),
        )?;
        language.check_ints(
            self.problem,
            "an answer holds",
            (0..self.len()).filter_map(|index| self.expected(index)).flat_map(|answer| answer.ints()),
        )
    }

    /// Insists that a further reference gives the same answers, on every substrate.
    pub fn check_against(&self, other: &Source, bench: &Bench) -> Result<()> {
        self.check_ints(Language::of(other))?;
        let trusted = Trusted::reference(other, self.problem.signature.clone(), bench)?;
        let circumstance = format!("comes from {}", other.text.origin);
        for loaded in [&trusted.program.measured].into_iter().chain(&trusted.program.twin) {
            for range in self.batches() {
                let (answers, _) = trusted.run(&**loaded, &self.inputs(range.clone()))?;
                range.zip(&answers).try_for_each(|(index, answer)| {
                    self.insist_on(index, answer, &circumstance, "correct whichever is wrong")
                })?;
            }
        }
        Ok(())
    }

    /// Records the reference's answers, and raises the limits where it needs much.
    fn ask_the_reference(&mut self, reference: &Trusted, range: Range<usize>) -> Result<()> {
        let inputs = self.inputs(range.clone());
        let on_wasm = reference.program.twin.as_ref().map(|twin| reference.run(&**twin, &inputs)).transpose()?;
        let (answers, work) = reference.run(&*reference.program.measured, &inputs)?;
        let (wasm_answers, work) = on_wasm.unwrap_or((Vec::new(), work));
        let longest = answers.iter().map(Vec::len).max().unwrap_or(0);
        self.limits.answer_bytes = self.limits.answer_bytes.max(ANSWER_MARGIN * longest);
        // In steps, so that a small change to the driver doesn't move the budget.
        while self.limits.fuel < FUEL_MARGIN * work.min(AUTHORS_LIMITS.fuel) {
            self.limits.fuel *= 2;
        }
        self.answers.extend(answers);
        let has_floats = self.problem.signature.returns.holds(&|inner| *inner == Type::Float);
        let advice = if has_floats {
            "set or raise `tolerance` in problem.toml: functions such as `powf` round differently on each substrate"
        } else {
            "make it independent of the platform: on Wasm `usize` has 32 bits, sets have another order, and text no locale"
        };
        range.zip(&wasm_answers).try_for_each(|(index, answer)| self.insist_on(index, answer, "on Wasm", advice))
    }

    fn insist_on(&self, index: usize, answer: &[u8], circumstance: &str, advice: &str) -> Result<()> {
        let Some(reference) = self.problem.reference().filter(|_| !self.is_right(index, answer)) else {
            return Ok(());
        };
        let fault = format!(
            "on the input {} the reference gives {}, but {} {circumstance}",
            brief(&self.input(index)),
            self.shown(&self.answers[index]),
            self.shown(answer)
        );
        Err(Error::input(&reference.text.origin, fault, advice))
    }

    fn shown(&self, answer: &[u8]) -> String {
        brief(&self.problem.read_answer(answer).unwrap_or(Value::Null))
    }

    pub fn len(&self) -> usize {
        self.inputs.len()
    }

    pub fn batches(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let length = self.len();
        (0..length).step_by(BATCH).map(move |start| start..length.min(start + BATCH))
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
        indices.into_iter().map(|index| self.inputs[index].as_slice()).collect()
    }

    /// The array of arguments.
    pub fn input(&self, index: usize) -> Value {
        wire::decode(&self.inputs[index], &self.problem.signature.input_type()).expect("inputs were checked when drawn")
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
        let parts = self.inputs.iter().interleave(&self.answers);
        hex::encode(parts.fold(Sha256::new(), Sha256::chain_update).finalize())
    }
}

fn brief(value: &Value) -> String {
    excerpt(&value.to_string(), 1000)
}

fn inputs(problem: &Problem, recipe: Recipe, checks: &Checks, listener: Listener) -> Result<Vec<Vec<u8>>> {
    let input_type = problem.signature.input_type();
    let encode = |input: &Value| wire::encode(input, &input_type);
    let mut inputs: Vec<Vec<u8>> = problem.cases.iter().map(|case| encode(&case.input)).collect();
    if let Some(normalize) = &checks.normalize {
        let normalized = normalize.apply(&inputs.iter().map(Vec::as_slice).collect_vec())?;
        for (case, _) in
            problem.cases.iter().zip(inputs.iter().zip(&normalized)).filter(|(_, (before, after))| before != after)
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
    for drawn in blocks(problem, recipe.seed, count) {
        inputs.extend(checks.normalized(drawn?)?.iter().map(encode));
    }
    Ok(inputs)
}
