//! Holds one program to a target's battery, and shrinks the input that it fails.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::files::sha256;
use nxlab_core::problem::Problem;
use nxlab_engine::battery::{BATCH, Battery, Recipe};
use nxlab_engine::search::{BuiltVersion, Comparator, Judging, Observation, VersionSource, smallest};
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Call, DEFAULT_FUEL, Failure, Likeness, Limits, Program, Runtime};

use super::counterexample::Counterexample;
use super::{Plan, Schedule};
use crate::Mode;

pub struct Judge<'a> {
    pub battery: Battery<'a>,
    pub runtime: &'a Runtime<'a>,
    pub plan: Plan,
}

/// How a program did on a range of the battery.
#[derive(Default)]
pub struct Scan {
    pub calls: usize,
    /// Those that both substrates answered.
    pub compared: usize,
    pub first_fault: Option<Counterexample>,
    /// It had no time left for some inputs.
    pub is_too_slow: bool,
}

impl<'a> Judge<'a> {
    /// Vets the reference on all of the mode's battery first, since a broken one may fail nobody.
    pub fn new(problem: &'a Problem, plan: Plan, runtime: &'a Runtime<'a>, listener: Listener) -> Result<Self> {
        let random_inputs = if plan.mode == Mode::Light { 0 } else { plan.inputs };
        let recipe =
            Recipe { seed: plan.seed, random_inputs, least_limits: Limits::new(DEFAULT_FUEL, plan.slow_seconds) };
        refuse_a_reference_known_to_fail(problem)?;
        let battery = Battery::new(problem, recipe, runtime, listener)?;
        problem.reference().is_none().then(|| battery.checks.hold_expectations_to_the_invariants()).transpose()?;
        Ok(Self { battery, runtime, plan })
    }

    /// Refuses a language in which no candidate could be right.
    pub fn admit(&self, language: Language) -> Result<()> {
        language.check_problem(self.battery.problem).and_then(|()| self.battery.check_ints(language))
    }

    pub fn distinct_inputs(&self) -> usize {
        self.battery.inputs(0..self.battery.len()).into_iter().collect::<HashSet<_>>().len()
    }

    pub fn last_case_alone(&self, program: &Program, tier: Mode) -> Result<Option<Counterexample>> {
        Ok(self.scan(program, self.battery.len() - 1..self.battery.len(), tier)?.first_fault)
    }

    /// Light mode asks the target's checks only for want of a reference.
    pub fn asks_the_checks(&self, tier: Mode) -> bool {
        tier > Mode::Light || self.battery.problem.reference().is_none()
    }

    pub fn scan(&self, program: &Program, range: Range<usize>, tier: Mode) -> Result<Scan> {
        let stops_early = self.plan.schedule == Schedule::Tiered;
        let mut limits = Limits { stop_at_failure: stops_early, ..self.battery.limits };
        let mut scan = Scan::default();
        while scan.calls < range.len() && !scan.is_too_slow && !(stops_early && scan.first_fault.is_some()) {
            let start = range.start + scan.calls;
            let batch = start..range.end.min(start + BATCH);
            let inputs = self.battery.inputs(batch.clone());
            let mut calls = program.run(&inputs, &limits)?;
            if let Some(first_untried) = calls.iter().position(|call| call.measured == Err(Failure::TooSlow)) {
                scan.is_too_slow = true;
                calls.truncate(first_untried);
            }
            program.compare_slow_calls(&inputs, &mut calls, &limits)?;
            // If no fault is to blame, Wasm hit a limit, and would cut every later batch short too.
            limits.stop_at_failure &= calls.len() == batch.len();
            scan.calls += calls.len();
            scan.compared += calls.iter().filter(|call| matches!(call.on_wasm, Some(Ok(_)))).count();
            let fault = self.first_fault(program, start, &calls, self.asks_the_checks(tier))?;
            scan.first_fault = scan.first_fault.or(fault);
        }
        Ok(scan)
    }

    /// `calls` answer the battery from `start` on.
    fn first_fault(
        &self,
        program: &Program,
        start: usize,
        calls: &[Call],
        checked: bool,
    ) -> Result<Option<Counterexample>> {
        let (battery, problem) = (&self.battery, self.battery.problem);
        let is_sound = |index: usize, answer: &[u8]| match problem.reference() {
            Some(_) => battery.is_right(index, answer),
            None => problem.read_answer(answer).is_some(),
        };
        let sound = (start..).zip(calls).map_while(|(index, call)| {
            let is_of_one_mind = call.likeness(|native, wasm| problem.agree(native, wasm)) != Likeness::Divergent;
            call.measured.as_deref().ok().filter(|answer| is_of_one_mind && is_sound(index, answer))
        });
        let answered = battery.inputs(start..start + calls.len()).into_iter().zip(sound).collect_vec();
        let asked = if checked { &answered[..] } else { &[] };
        let mut breaches = battery.checks.breaches(asked, program, &battery.limits)?.into_iter().enumerate();
        let (at, breaches) = breaches.find(|(_, own)| !own.is_empty()).unwrap_or((answered.len(), Vec::new()));
        Ok(calls.get(at).map(|call| {
            let said = Observation { breaches, ..Observation::of(call, problem) };
            Counterexample::of(&battery.input(start + at), &said, battery.expected(start + at).as_ref(), problem)
                .expect("a call that is unsound or breaks a check is a counterexample")
        }))
    }

    pub fn reference(&self) -> Result<Option<BuiltVersion<'a>>> {
        let problem = self.battery.problem;
        problem
            .reference()
            .map(|source| BuiltVersion::new(VersionSource::reference(source, problem), problem, self.runtime))
            .transpose()
    }

    pub fn comparator<'b>(&'b self, contenders: impl IntoIterator<Item = &'b BuiltVersion<'b>>) -> Comparator<'b> {
        let Battery { problem, checks, limits, .. } = &self.battery;
        Comparator {
            problem,
            checks,
            contenders: contenders.into_iter().collect(),
            limits: *limits,
            judging: Judging::ValidInputs,
        }
    }

    /// To the smallest input that fails in the same way. One that is written down stays as it is.
    pub fn shrunk(&self, contender: &BuiltVersion, found: Counterexample) -> Result<Counterexample> {
        if found.place.is_some() {
            return Ok(found);
        }
        let (problem, reference) = (self.battery.problem, self.reference()?);
        let alike = |round: &_| Counterexample::in_round(round, 0, problem).filter(|own| own.kind == found.kind);
        let comparator = self.comparator([contender].into_iter().chain(&reference));
        let shrunk =
            smallest(&comparator, &found.input, &|round| alike(round).is_some())?.and_then(|(round, _)| alike(&round));
        Ok(shrunk.unwrap_or(Counterexample { depends_on_order: true, ..found }))
    }
}

/// A check with no answer of its own asks the reference, which can't be the very file that the check was seen to fail.
fn refuse_a_reference_known_to_fail(problem: &Problem) -> Result<()> {
    let Some(reference) = problem.reference() else { return Ok(()) };
    let hash = sha256(&reference.text.content);
    for entry in problem.corpus.iter().filter(|entry| entry.standing_input().is_some()) {
        if entry.line.expect.is_none() && entry.line.failed_on.as_ref().is_some_and(|failed| failed.sha256 == hash) {
            let fault = format!("this is the file that the check at {} was seen to fail", entry.place);
            return Err(Error::input(&reference.text.origin, fault, "correct the reference, or release the check"));
        }
    }
    Ok(())
}
