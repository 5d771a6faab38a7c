//! Runs one candidate on a target's battery until the judge finds a fault, and shrinks the input that shows it.

use std::collections::HashSet;
use std::ops::Range;

use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::files::sha256;
use nxlab_core::problem::{Problem, Raises};
use nxlab_core::text::excerpt;
use nxlab_core::value::Value;
use nxlab_engine::battery::{BATCH, Battery, BatterySettings, Breach, Strategy};
use nxlab_engine::diff::on_a_pass;
use nxlab_engine::judge::{Judge, Observation, Oracle, Policy, is_hindered, is_untried};
use nxlab_engine::search::{BuiltVersion, Comparator, Comparison, Variety, smallest};
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Call, DEFAULT_FUEL, Failure, Limits, Program, Runtime};
use nxlab_report::findings::note_text;

use super::{Counterexample, GatePlan, TierSchedule};
use crate::Mode;

/// A target's battery, with its reference vetted, ready for candidates.
pub struct CandidateTester<'a> {
    pub battery: Battery<'a>,
    pub(super) runtime: &'a Runtime<'a>,
    pub(super) plan: GatePlan,
}

/// How a program did on a range of the battery.
#[derive(Default)]
pub(super) struct BatteryScan {
    pub calls: usize,
    /// This counts the calls that both substrates answered.
    pub compared: usize,
    /// This counts the calls whose answer was an exception.
    pub raised: usize,
    pub first_fault: Option<Counterexample>,
    /// Whether the program had no time left for some inputs.
    pub is_too_slow: bool,
    /// This says what the sandbox lacked for the first call that it hindered.
    pub hindrance: Option<String>,
}

impl<'a> CandidateTester<'a> {
    /// Vets the reference on all of the mode's battery first, since a broken one may fail nobody.
    pub fn new(problem: &'a Problem, plan: GatePlan, runtime: &'a Runtime<'a>, listener: Listener) -> Result<Self> {
        refuse_a_reference_known_to_fail(problem)?;
        let recipe = BatterySettings {
            seed: plan.seed,
            strategy: Strategy::Independent,
            random_inputs: if plan.mode == Mode::Light { 0 } else { plan.inputs },
            min_limits: Limits::new(DEFAULT_FUEL, plan.slow_seconds),
        };
        let battery = Battery::new(problem, recipe, runtime, listener)?;
        if problem.reference().is_none() {
            battery.checks.hold_expectations_to_the_invariants()?;
        }
        Ok(Self { battery, runtime, plan })
    }

    /// Refuses a language in which no candidate could be right.
    pub fn admit(&self, language: Language) -> Result<()> {
        language.check_problem(self.battery.problem)?;
        self.battery.check_ints(language)
    }

    pub(crate) fn last_case_alone(&self, program: &Program, tier: Mode) -> Result<Option<Counterexample>> {
        let last = self.battery.len() - 1;
        let scan = self.scan(program, last..last + 1, tier)?;
        match scan.hindrance {
            Some(hindrance) => Err(Error::lab_without_advice(format!("the check could not be tried: {hindrance}"))),
            None => Ok(scan.first_fault),
        }
    }

    pub(super) fn judge(&self, tier: Mode) -> Judge<'a> {
        let policy = if tier == Mode::Light { Policy::GATE_LIGHT } else { Policy::GATE };
        Judge::new(self.battery.problem, policy)
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = Value> {
        (0..self.battery.len()).map(|index| self.battery.input(index))
    }

    pub(super) fn distinct_inputs(&self) -> usize {
        let distinct: HashSet<&[u8]> = self.battery.inputs(0..self.battery.len()).into_iter().collect();
        distinct.len()
    }

    pub(super) fn scan(&self, program: &Program, range: Range<usize>, tier: Mode) -> Result<BatteryScan> {
        let stops_early = self.plan.schedule == TierSchedule::Tiered;
        let mut limits = Limits { stop_at_failure: stops_early, ..self.battery.limits };
        let mut scan = BatteryScan::default();
        while scan.calls < range.len() && !scan.is_too_slow {
            let start = range.start + scan.calls;
            let inputs = self.battery.inputs(start..range.end.min(start + BATCH));
            let mut calls = program.run(&inputs, &limits)?;
            if let Some(first_untried) = calls.iter().position(|call| is_untried(&call.measured)) {
                scan.is_too_slow = true;
                calls.truncate(first_untried);
            }
            program.compare_slow_calls(&inputs, &mut calls, &limits)?;
            if calls.len() < inputs.len() {
                // If no fault is to blame, Wasm hit a limit, and would cut every later batch short too.
                limits.stop_at_failure = false;
            }
            if scan.hindrance.is_none()
                && let Some((index, call)) = (start..).zip(&calls).find(|(_, call)| is_hindered(&call.measured))
            {
                scan.hindrance = Some(self.hindrance_text(&self.battery.input(index), &call.measured));
            }
            scan.calls += calls.len();
            scan.compared += calls.iter().filter(|call| matches!(call.on_wasm, Some(Ok(_)))).count();
            scan.raised += self.count_raised(&calls);
            let fault = self.first_fault(program, start, &calls, tier)?;
            scan.first_fault = scan.first_fault.or(fault);
            if stops_early && scan.first_fault.is_some() {
                break;
            }
        }
        Ok(scan)
    }

    fn count_raised(&self, calls: &[Call]) -> usize {
        let signature = &self.battery.problem.signature;
        if signature.rules.raises == Raises::Nothing {
            return 0;
        }
        calls.iter().flat_map(|call| &call.measured).filter(|answer| signature.result_bytes(answer).is_none()).count()
    }

    pub(super) fn hindrance_text<T>(&self, input: &Value, answer: &Result<T, Failure>) -> String {
        let call = excerpt(&self.battery.problem.signature.call_text(input), 300);
        format!("on {call} {}", answer.as_ref().err().map(Failure::to_string).unwrap_or_default())
    }

    /// Returns the notes on what the battery leaves open about these survivors.
    pub(super) fn notes_on_a_pass(&self, survivors: &[&BuiltVersion]) -> Vec<String> {
        let mut variety = Variety::default();
        for input in self.inputs() {
            variety.add(&input);
            if variety.has_seen_all_vary() {
                break;
            }
        }
        on_a_pass(survivors, &variety, &self.battery.problem.signature).iter().map(note_text).collect()
    }

    /// `calls` answer the battery from `start` on. The checks are asked only up to the first other fault.
    fn first_fault(
        &self,
        program: &Program,
        start: usize,
        calls: &[Call],
        tier: Mode,
    ) -> Result<Option<Counterexample>> {
        let judge = self.judge(tier);
        let mut first_faulty = None;
        let mut answers_to_check = Vec::new();
        let mut inputs_to_check = Vec::new();
        for (index, call) in (start..).zip(calls) {
            let screening = judge.screen(call, self.battery.recorded_answer(index));
            if screening.fault.is_some() {
                first_faulty = Some(index);
                break;
            }
            if let Ok(answer) = screening.answer
                && screening.needs_checks
            {
                answers_to_check.push((self.battery.encoded(index), answer));
                inputs_to_check.push(index);
            }
        }
        let breaches = self.battery.checks.breaches(&answers_to_check, program, &self.battery.limits)?;
        for (index, breaches) in inputs_to_check.into_iter().zip(breaches) {
            if !breaches.is_empty() {
                return Ok(Some(self.counterexample(judge, index, &calls[index - start], breaches)));
            }
        }
        Ok(first_faulty.map(|index| self.counterexample(judge, index, &calls[index - start], Vec::new())))
    }

    fn counterexample(&self, judge: Judge, index: usize, call: &Call, breaches: Vec<Breach>) -> Counterexample {
        let observation = Observation { breaches, ..judge.observe(call) };
        let expected = self.battery.expected(index);
        let oracle = match &expected {
            Some(expected) => Oracle::Recorded(expected),
            None => Oracle::ChecksAlone,
        };
        Counterexample::find(judge, &self.battery.input(index), &observation, oracle)
            .expect("a call that is at fault on the wire is at fault when decoded")
    }

    pub(super) fn reference(&self) -> Result<Option<BuiltVersion<'a>>> {
        BuiltVersion::reference(self.battery.problem, self.runtime)
    }

    /// A comparator for the standard and full tiers.
    pub(super) fn comparator<'b>(&'b self, versions: Vec<&'b BuiltVersion<'b>>) -> Comparator<'b> {
        let Battery { checks, limits, .. } = &self.battery;
        Comparator { judge: self.judge(Mode::Standard), checks, versions, limits: *limits }
    }

    /// Shrinks to the smallest input that shows the same fault. An input that is written down stays as it is.
    pub(super) fn shrink(&self, candidate: &BuiltVersion, found: Counterexample) -> Result<Counterexample> {
        if found.place.is_some() {
            return Ok(found);
        }
        let reference = self.reference()?;
        let mut versions = vec![candidate];
        versions.extend(&reference);
        let comparator = self.comparator(versions);
        let counterexample = |comparison: &Comparison| Counterexample::in_comparison(comparator.judge, comparison, 0);
        let fails_alike =
            |comparison: &Comparison| counterexample(comparison).is_some_and(|other| other.fault == found.fault);
        let shrunk = smallest(&comparator, &found.input, &fails_alike)?;
        let shrunk = shrunk.and_then(|shrunk| counterexample(&shrunk.comparison));
        Ok(shrunk.unwrap_or(Counterexample { depends_on_order: true, ..found }))
    }
}

/// A check with no answer of its own asks the reference, which can't be the very file that the check was seen to fail.
fn refuse_a_reference_known_to_fail(problem: &Problem) -> Result<()> {
    let Some(reference) = problem.reference() else {
        return Ok(());
    };
    let hash = sha256(&reference.text.content);
    for entry in &problem.corpus {
        let asks_the_reference = entry.standing_input().is_some() && entry.line.expect.is_none();
        if asks_the_reference && entry.line.failed_on.as_ref().is_some_and(|failed| failed.sha256 == hash) {
            let cause = format!("this is the file that the check at {} was seen to fail", entry.place);
            return Err(Error::input(&reference.text.origin, cause, "correct the reference, or release the check"));
        }
    }
    Ok(())
}
