//! Takes a battery's answers from its reference.
//!
//! References are wrong too. One that fails, breaks a check, differs between substrates or depends on the order of
//! its calls stops the run.

use std::iter;
use std::ops::Range;

use nxlab_core::error::{Error, Result};
use nxlab_core::problem::SourceFile;
use nxlab_core::value::Value;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Limits, Runtime};

use super::mmap_vec::MmapVecWriter;
use super::trusted::{AUTHORS_LIMITS, TrustedAnswers, TrustedFunction};
use super::{BATCH, Battery, Breach, brief};

/// A version may take this many times the fuel of the reference's dearest call.
const FUEL_MARGIN: u64 = 50;
/// A version may write this many times the reference's longest answer.
const ANSWER_MARGIN: usize = 4;
/// A dearer call than this raises the limits no further.
const MAX_COUNTED_FUEL: u64 = 1_000_000_000;
const CORRECT_EITHER: &str = "correct whichever is wrong";

impl Battery<'_> {
    /// The reference's answer in the wire encoding, if there is a reference.
    pub fn recorded_answer(&self, index: usize) -> Option<&[u8]> {
        self.answers.get(index)
    }

    /// Records the reference's answers, raises the limits where it needs much, and vets it.
    pub(super) fn take_answers_from(&mut self, source: &SourceFile, runtime: &Runtime) -> Result<()> {
        let reference = &TrustedFunction::reference(source, self.problem.signature.clone(), runtime)?;
        let mut answers = MmapVecWriter::new()?;
        let mut limits = self.limits;
        let record = |batch: TrustedAnswers| {
            limits = with_a_margin_over(&batch, limits);
            answers.extend(&batch.answers)
        };
        self.each_batch(BATCH, |range| self.ask_on_every_substrate(reference, range), record)?;
        self.answers = answers.finish()?;
        self.limits = limits;

        self.hold_to_another_order(reference)?;
        self.hold_to_the_expected_answers()?;
        self.each_batch(BATCH, |range| self.hold_to_the_checks(reference, range), Ok)
    }

    /// Insists that a further reference gives the same answers, on every substrate.
    pub fn check_against(&self, other: &SourceFile, runtime: &Runtime) -> Result<()> {
        self.check_ints(Language::of(other))?;
        let further = TrustedFunction::reference(other, self.problem.signature.clone(), runtime)?;
        let circumstance = format!("comes from {}", other.text.origin);
        for loaded in iter::once(&further.program.measured).chain(&further.program.on_wasm) {
            let check = |range: Range<usize>| {
                let batch = further.run_on(&**loaded, &self.inputs(range.clone()))?;
                for (index, answer) in range.zip(&batch.answers) {
                    self.insist_on_agreement(index, self.answer(index), answer, &circumstance, CORRECT_EITHER)?;
                }
                Ok(())
            };
            self.each_batch(BATCH, check, Ok)?;
        }
        Ok(())
    }

    /// The answers are the measured substrate's, and the fuel is Wasm's where there are two.
    fn ask_on_every_substrate(&self, reference: &TrustedFunction, range: Range<usize>) -> Result<TrustedAnswers> {
        let inputs = self.inputs(range.clone());
        let Some(twin) = &reference.program.on_wasm else {
            return reference.run_on(&*reference.program.measured, &inputs);
        };
        let on_wasm = reference.run_on(&**twin, &inputs)?;
        let answers = reference.apply(&inputs)?;
        let advice = if self.problem.signature.returns.holds_floats() {
            "set or raise `tolerance` in problem.toml: functions such as `powf` round differently on each substrate"
        } else {
            "make it independent of the platform: on Wasm `usize` has 32 bits, sets have another order, and text no locale"
        };
        for (index, (answer, wasm_answer)) in range.zip(answers.iter().zip(&on_wasm.answers)) {
            self.insist_on_agreement(index, answer, wasm_answer, "on Wasm", advice)?;
        }
        Ok(TrustedAnswers { answers, max_fuel: on_wasm.max_fuel })
    }

    fn hold_to_another_order(&self, reference: &TrustedFunction) -> Result<()> {
        let order = self.shuffled_first_batch();
        let again = reference.apply(&self.inputs(order.iter().copied()))?;
        for (&index, answer) in order.iter().zip(&again) {
            let advice = "make it depend on its arguments alone";
            self.insist_on_agreement(index, self.answer(index), answer, "when called in another order", advice)?;
        }
        Ok(())
    }

    fn hold_to_the_expected_answers(&self) -> Result<()> {
        for (index, case) in self.problem.cases.iter().enumerate() {
            let (Some(expected), Some(given)) = (&case.expect, self.expected(index)) else {
                continue;
            };
            if !self.problem.meets(expected, &given) {
                let cause = format!("{} is expected to give {expected}, but the reference gives {given}", case.input);
                return Err(Error::input(&case.place, cause, CORRECT_EITHER));
            }
        }
        Ok(())
    }

    fn hold_to_the_checks(&self, reference: &TrustedFunction, range: Range<usize>) -> Result<()> {
        let answered: Vec<_> = range.clone().map(|index| (self.encoded(index), self.answer(index))).collect();
        let limits = Limits { stop_at_failure: false, ..AUTHORS_LIMITS };
        for (index, breaches) in range.zip(self.checks.breaches(&answered, &reference.program, &limits)?) {
            if let Some(breach) = breaches.first() {
                let cause = self.breach_text(index, breach);
                return Err(Error::input(&reference.file.origin, cause, "correct the reference, or the check"));
            }
        }
        Ok(())
    }

    fn breach_text(&self, index: usize, breach: &Breach) -> String {
        let input = brief(&self.input(index));
        let answer = self.answer_text(self.answer(index));
        let text = format!("the reference breaks `{}`: on the input {input} it gives {answer}", breach.check);
        let Some((varied_input, outcome)) = &breach.varied else {
            return text;
        };
        let varied_answer = match outcome {
            Ok(bytes) => self.answer_text(bytes),
            Err(failure) => failure.to_string(),
        };
        format!("{text}, and on {} it gives {varied_answer}", brief(varied_input))
    }

    /// `circumstance` says how the `other` answer came about.
    fn insist_on_agreement(
        &self,
        index: usize,
        answer: &[u8],
        other: &[u8],
        circumstance: &str,
        advice: &str,
    ) -> Result<()> {
        let Some(reference) = self.problem.reference() else {
            return Ok(());
        };
        if self.problem.agree(other, answer) {
            return Ok(());
        }
        let input = brief(&self.input(index));
        let answer = self.answer_text(answer);
        let other = self.answer_text(other);
        let cause = format!("on the input {input} the reference gives {answer}, but {other} {circumstance}");
        Err(Error::input(&reference.text.origin, cause, advice))
    }

    fn answer(&self, index: usize) -> &[u8] {
        self.recorded_answer(index).expect("the reference has answered")
    }

    fn answer_text(&self, answer: &[u8]) -> String {
        brief(&self.problem.read_answer(answer).unwrap_or(Value::Null))
    }
}

/// Raises the limits until they leave a version its margin over what the reference needed.
fn with_a_margin_over(reference: &TrustedAnswers, mut limits: Limits) -> Limits {
    let longest = reference.answers.iter().map(Vec::len).max().unwrap_or(0);
    limits.answer_bytes = limits.answer_bytes.max(ANSWER_MARGIN * longest);
    // The fuel rises in steps, so that a small change to the driver doesn't move the budget.
    while limits.fuel < FUEL_MARGIN * reference.max_fuel.min(MAX_COUNTED_FUEL) {
        limits = limits.with_fuel(2 * limits.fuel);
    }
    limits
}
