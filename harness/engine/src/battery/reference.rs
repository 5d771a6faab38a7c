//! Takes a battery's answers from its reference.
//!
//! References are wrong too. One that fails, breaks a check, differs between substrates or depends on the order of
//! its calls stops the run.

use std::ops::Range;

use nxlab_core::error::{Error, Result};
use nxlab_core::problem::Source;
use nxlab_core::value::{Type, Value};
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Limits, Runtime};

use super::shelf::MmapVecWriter;
use super::trusted::{AUTHORS_LIMITS, Trusted};
use super::{BATCH, Battery, brief};

/// A version may take this many times the reference's dearest call, and write this many times its longest answer.
const FUEL_MARGIN: u64 = 50;
const ANSWER_MARGIN: usize = 4;
/// A dearer call than this raises the limits no further.
const MAX_COUNTED_FUEL: u64 = 1_000_000_000;

impl Battery<'_> {
    /// Records the reference's answers, and raises the limits where it needs much.
    pub(super) fn take_answers_from(&mut self, source: &Source, runtime: &Runtime) -> Result<()> {
        let problem = self.problem;
        let reference = &Trusted::reference(source, problem.signature.clone(), runtime)?;
        let (mut answers, mut limits) = (MmapVecWriter::new()?, self.limits);
        let record = |(own, work): (Vec<Vec<u8>>, u64)| {
            let longest = own.iter().map(Vec::len).max().unwrap_or(0);
            limits.answer_bytes = limits.answer_bytes.max(ANSWER_MARGIN * longest);
            // In steps, so that a small change to the driver doesn't move the budget.
            while limits.fuel < FUEL_MARGIN * work.min(MAX_COUNTED_FUEL) {
                limits = limits.with_fuel(2 * limits.fuel);
            }
            answers.extend(&own)
        };
        self.each_batch(BATCH, |range| self.ask(reference, range), record)?;
        (self.answers, self.limits) = (answers.finish()?, limits);

        let order = self.another_order();
        let (again, _) = reference.run(&*reference.program.measured, &self.inputs(order.iter().copied()))?;
        for (&index, answer) in order.iter().zip(&again) {
            let advice = "make it depend on its arguments alone";
            self.insist_on(index, [self.answer(index), answer], "when called in another order", advice)?;
        }
        for (index, case) in problem.cases.iter().enumerate() {
            let both = case.expect.clone().map(|value| problem.equality.canonical(value)).zip(self.expected(index));
            if let Some((expected, given)) = both.filter(|(expected, given)| !problem.equality.equal(expected, given)) {
                let fault = format!("{} is expected to give {expected}, but the reference gives {given}", case.input);
                return Err(Error::input(&case.place, fault, "correct whichever is wrong"));
            }
        }
        self.each_batch(BATCH, |range| self.hold_to_the_checks(reference, range), Ok)
    }

    /// The reference's answer in the wire encoding, if there is a reference.
    pub fn recorded_answer(&self, index: usize) -> Option<&[u8]> {
        self.answers.get(index)
    }

    /// Insists that a further reference gives the same answers, on every substrate.
    pub fn check_against(&self, other: &Source, runtime: &Runtime) -> Result<()> {
        self.check_ints(Language::of(other))?;
        let trusted = Trusted::reference(other, self.problem.signature.clone(), runtime)?;
        let circumstance = format!("comes from {}", other.text.origin);
        for loaded in [&trusted.program.measured].into_iter().chain(&trusted.program.twin) {
            let check = |range: Range<usize>| {
                let (answers, _) = trusted.run(&**loaded, &self.inputs(range.clone()))?;
                range.zip(&answers).try_for_each(|(index, answer)| {
                    self.insist_on(index, [self.answer(index), answer], &circumstance, "correct whichever is wrong")
                })
            };
            self.each_batch(BATCH, check, Ok)?;
        }
        Ok(())
    }

    /// The answers, and the most work that one took.
    fn ask(&self, reference: &Trusted, range: Range<usize>) -> Result<(Vec<Vec<u8>>, u64)> {
        let inputs = self.inputs(range.clone());
        let on_wasm = reference.program.twin.as_ref().map(|twin| reference.run(&**twin, &inputs)).transpose()?;
        let (answers, work) = reference.run(&*reference.program.measured, &inputs)?;
        let (wasm_answers, work) = on_wasm.unwrap_or((Vec::new(), work));
        let has_floats = self.problem.signature.returns.holds(&|inner| *inner == Type::Float);
        let advice = if has_floats {
            "set or raise `tolerance` in problem.toml: functions such as `powf` round differently on each substrate"
        } else {
            "make it independent of the platform: on Wasm `usize` has 32 bits, sets have another order, and text no locale"
        };
        for (index, (answer, on_wasm)) in range.zip(answers.iter().zip(&wasm_answers)) {
            self.insist_on(index, [answer, on_wasm], "on Wasm", advice)?;
        }
        Ok((answers, work))
    }

    fn hold_to_the_checks(&self, reference: &Trusted, range: Range<usize>) -> Result<()> {
        let answered: Vec<_> = range.clone().map(|index| (self.encoded(index), self.answer(index))).collect();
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
            self.shown(self.answer(index)),
            varied.unwrap_or_default()
        );
        Err(Error::input(&reference.file.origin, fault, "correct the reference, or the check"))
    }

    fn insist_on(&self, index: usize, [own, other]: [&[u8]; 2], circumstance: &str, advice: &str) -> Result<()> {
        let Some(reference) = self.problem.reference().filter(|_| !self.problem.agree(other, own)) else {
            return Ok(());
        };
        let (input, own, other) = (brief(&self.input(index)), self.shown(own), self.shown(other));
        let fault = format!("on the input {input} the reference gives {own}, but {other} {circumstance}");
        Err(Error::input(&reference.text.origin, fault, advice))
    }

    fn answer(&self, index: usize) -> &[u8] {
        self.answers.get(index).expect("the reference has answered")
    }

    fn shown(&self, answer: &[u8]) -> String {
        brief(&self.problem.read_answer(answer).unwrap_or(Value::Null))
    }
}
