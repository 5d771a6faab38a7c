//! Puts the same inputs to several versions, and has the judge compare their answers.

use std::collections::HashMap;
use std::slice;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::problem::Problem;
use nxlab_core::value::{Value, wire};
use nxlab_exec::language::{Module, Rejection};
use nxlab_exec::substrate::{Call, Failure, Limits, Program, Runtime};
use rayon::prelude::*;

use super::VersionSource;
use crate::battery::Checks;
use crate::judge::{CheckedAnswers, Judge, Observation, PeerVerdict};

/// A reduced budget is this many times less than the full one.
const BUDGET_DIVISOR: u64 = 50;

pub struct BuiltVersion<'a> {
    pub source: VersionSource,
    pub program: Program<'a>,
    /// Its project doesn't load, for this reason, and so its file runs alone.
    pub why_alone: Option<String>,
    /// These inputs have used up the full budget alone. Waiting for one again would cost seconds.
    hangs: Mutex<HashMap<Vec<u8>, Call>>,
}

pub struct Comparator<'a> {
    pub judge: Judge<'a>,
    pub checks: &'a Checks<'a>,
    pub versions: Vec<&'a BuiltVersion<'a>>,
    /// These make the full budget.
    pub limits: Limits,
}

/// How much one call may use.
#[derive(Clone, Copy, PartialEq)]
pub enum CallBudget {
    /// Inputs that hang cost little, but a time-out may be only a slow call.
    Reduced,
    Full,
}

/// One input, and what each version did on it.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub input: Value,
    /// These are in the order of the comparator's versions.
    pub observations: Vec<Observation>,
    pub verdict: PeerVerdict,
}

/// The inputs on which a comparator asks the target's checks.
#[derive(Clone, Copy, PartialEq)]
enum CheckedInputs {
    All,
    /// Where the answers differ there is a finding already.
    WhereAnswersAgree,
}

impl<'a> BuiltVersion<'a> {
    /// Source that doesn't build is an error of the user's, unless it lacks what the sandbox doesn't give.
    pub fn build(source: VersionSource, problem: &Problem, runtime: &'a Runtime) -> Result<Self> {
        Self::try_to_build(&source, problem, runtime, false)?.map_err(|rejection| source.error_for(&rejection, problem))
    }

    /// Builds it for every substrate, unless it `is_only_measured`.
    pub fn try_to_build(
        source: &VersionSource,
        problem: &Problem,
        runtime: &'a Runtime,
        is_only_measured: bool,
    ) -> Result<Result<Self, Rejection>> {
        let signature = source.signature(problem);
        let prepared = match &source.module {
            Some(module) => runtime.prepare_module(module, &source.source, &signature, is_only_measured)?,
            None if is_only_measured => runtime.prepare_measured(source.language, &source.source, &signature)?,
            None => runtime.prepare(source.language, &source.source, &signature)?,
        };
        let rejection = match prepared {
            Ok(program) => return Ok(Ok(Self::new(source.clone(), program))),
            Err(rejection) => rejection,
        };
        // The rest of its project may need what the file doesn't.
        let may_stand_alone = |module: &&Arc<Module>| module.project.as_ref().is_some_and(|it| !it.needs_its_project);
        if let Some(module) = source.module.as_ref().filter(may_stand_alone)
            && let Some(hindrance) = source.language.hindrance(&source.source, &rejection)
        {
            let alone = VersionSource { module: Some(Arc::new(module.alone())), ..source.clone() };
            if let Ok(built) = Self::try_to_build(&alone, problem, runtime, is_only_measured)? {
                return Ok(Ok(Self { why_alone: Some(hindrance), ..built }));
            }
        }
        Ok(Err(rejection))
    }

    /// Returns `None` if the problem has no reference.
    pub fn reference(problem: &Problem, runtime: &'a Runtime) -> Result<Option<Self>> {
        let Some(source) = problem.reference() else {
            return Ok(None);
        };
        Ok(Some(Self::build(VersionSource::reference(source, problem), problem, runtime)?))
    }

    pub fn new(source: VersionSource, program: Program<'a>) -> Self {
        Self { source, program, why_alone: None, hangs: Mutex::default() }
    }

    pub fn name(&self) -> &str {
        &self.source.name
    }

    fn limits(&self, full: &Limits, budget: CallBudget) -> Limits {
        match budget {
            CallBudget::Reduced => self.program.reduced(full, BUDGET_DIVISOR),
            CallBudget::Full => *full,
        }
    }

    /// `full` must be the same on every call, since hangs are remembered.
    fn run(&self, inputs: &[&[u8]], full: &Limits, budget: CallBudget) -> Result<Vec<Call>> {
        match (inputs, budget) {
            ([input], CallBudget::Full) => self.run_alone(input, full),
            _ => self.program.run(inputs, &self.limits(full, budget)),
        }
    }

    fn run_alone(&self, input: &[u8], full: &Limits) -> Result<Vec<Call>> {
        if let Some(known) = self.hangs().get(input) {
            return Ok(vec![known.clone()]);
        }
        let calls = self.program.run(&[input], full)?;
        if calls[0].measured.as_ref().is_err_and(Failure::is_timeout) {
            self.hangs().insert(input.to_vec(), calls[0].clone());
        }
        Ok(calls)
    }

    fn hangs(&self) -> MutexGuard<'_, HashMap<Vec<u8>, Call>> {
        self.hangs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Comparison {
    pub fn has_a_time_out(&self) -> bool {
        self.observations.iter().any(Observation::is_a_time_out)
    }
}

impl<'a> Comparator<'a> {
    pub fn problem(&self) -> &'a Problem {
        self.judge.problem
    }

    /// Runs the inputs in order, from a fresh process or instance. The checks are asked only where the answers alone
    /// show nothing.
    pub fn run(&self, inputs: &[Value], budget: CallBudget) -> Result<Vec<Comparison>> {
        self.run_and_check(inputs, budget, CheckedInputs::WhereAnswersAgree)
    }

    /// Runs one input with the full budget and every check, and with nothing before it.
    pub fn run_alone(&self, input: &Value) -> Result<Comparison> {
        let mut comparisons = self.run_and_check(slice::from_ref(input), CallBudget::Full, CheckedInputs::All)?;
        Ok(comparisons.remove(0))
    }

    fn run_and_check(&self, inputs: &[Value], budget: CallBudget, checked: CheckedInputs) -> Result<Vec<Comparison>> {
        let input_type = self.problem().signature.input_type();
        let encoded = inputs.iter().map(|input| wire::encode(input, &input_type)).collect_vec();
        let encoded = encoded.iter().map(Vec::as_slice).collect_vec();

        let by_version = self.versions.par_iter().map(|version| self.observe(version, &encoded, budget));
        let by_version: Vec<Vec<Observation>> = by_version.collect::<Result<_>>()?;
        let mut by_version = by_version.into_iter().map(Vec::into_iter).collect_vec();

        let mut comparisons = Vec::with_capacity(inputs.len());
        for input in inputs {
            let observations = by_version.iter_mut().filter_map(Iterator::next).collect_vec();
            let verdict = self.judge.compare(&observations, false);
            comparisons.push(Comparison { input: input.clone(), observations, verdict });
        }
        if !self.checks.can_judge() || self.judge.policy.checked_answers == CheckedAnswers::None {
            return Ok(comparisons);
        }
        self.with_checks(comparisons, &encoded, budget, checked)
    }

    fn observe(&self, version: &BuiltVersion, inputs: &[&[u8]], budget: CallBudget) -> Result<Vec<Observation>> {
        let calls = version.run(inputs, &self.limits, budget)?;
        // Like a script, a crate is seldom meant for Wasm, whose `usize` alone changes many a hash.
        let is_meant_for_native = version.program.is_script || version.source.is_in_a_project();
        let observe = if is_meant_for_native { Judge::observe_script } else { Judge::observe };
        Ok(calls.iter().map(|call| observe(&self.judge, call)).collect())
    }

    /// Adds the checks that each value breaks, and judges those inputs again. `inputs` are in the wire encoding.
    fn with_checks(
        &self,
        mut comparisons: Vec<Comparison>,
        inputs: &[&[u8]],
        budget: CallBudget,
        checked: CheckedInputs,
    ) -> Result<Vec<Comparison>> {
        let is_to_check = |comparison: &Comparison| {
            checked == CheckedInputs::All || matches!(comparison.verdict, PeerVerdict::Agreed | PeerVerdict::Unopposed)
        };
        let rows = comparisons.iter().positions(is_to_check).collect_vec();
        for (column, version) in self.versions.iter().enumerate() {
            let mut answers = Vec::new();
            for &row in &rows {
                if let Ok(value) = &comparisons[row].observations[column].measured {
                    answers.push((row, self.problem().signature.encode_answer(value)));
                }
            }
            let answered = answers.iter().map(|(row, answer)| (inputs[*row], answer.as_slice())).collect_vec();
            let breaches = self.checks.breaches(&answered, &version.program, &version.limits(&self.limits, budget))?;
            for ((row, _), breaches) in answers.iter().zip(breaches) {
                comparisons[*row].observations[column].breaches = breaches;
            }
        }
        for row in rows {
            let comparison = &mut comparisons[row];
            comparison.verdict = self.judge.compare(&comparison.observations, self.checks.has_properties());
        }
        Ok(comparisons)
    }
}
