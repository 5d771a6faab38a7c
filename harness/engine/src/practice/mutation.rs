//! Grows a suite of tests until it kills the mutants of a cell's first version. The reference has no part in that.

use std::time::Duration;

use bytes::Bytes;
use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::files::seed_from;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Budget, Limits, Program, Runtime};
use nxlab_stats::Use;

use crate::battery::Battery;
use crate::judge::{Judge, Policy};

const MAX_MUTANTS: usize = 20;
/// So many random inputs of the battery may become a test.
const MAX_TEST_INPUTS: usize = 256;
/// Most mutants die of the first few inputs, so these run first, together with the tests chosen so far.
const FIRST_TRY: usize = 16;
/// Mutants often hang, and get this many times less than a version's budget.
const BUDGET_DIVISOR: u64 = 10;
/// A benchmark has thousands of cells, and some slow inputs. Only the inputs that the version gets through in this
/// time can become tests, and a mutant gets this long for one call.
const BENCHMARK_TIME: Duration = Duration::from_millis(100);

/// The version whose mutants are made.
pub struct MutationSubject<'a> {
    pub battery: &'a Battery<'a>,
    pub runtime: &'a Runtime<'a>,
    pub language: Language,
    pub source: &'a str,
    pub seed: u64,
}

pub struct MutationSuite {
    /// Each test is the position of an input in the battery.
    tests: Vec<usize>,
    /// This counts only the mutants that build.
    mutants: usize,
    survivors: usize,
}

/// An input of the battery, with the answer that the unchanged version gives.
struct RecordedCall {
    input: usize,
    answer: Bytes,
}

impl MutationSuite {
    /// A person supplies each test's expected value, for whom the reference stands in. `fails` says whether a
    /// version fails an input of the battery.
    pub fn used_on(&self, fails: impl Fn(usize) -> bool) -> Use {
        let exposes = self.tests.iter().copied().any(fails);
        Use { tests: self.tests.len(), mutants: self.mutants, survivors: self.survivors, ..Use::certain(exposes) }
    }
}

pub fn grow_mutation_suite(subject: &MutationSubject) -> Result<MutationSuite> {
    let source = subject.source;
    let inputs = test_inputs(subject.battery);
    // Only where the version answers can a mutant be seen to differ. Tests move to the front as they are chosen.
    let mut recorded = record_calls(subject, source, &inputs)?;
    let Some(first) = recorded.first() else {
        return Ok(MutationSuite { tests: vec![inputs[0]], mutants: 0, survivors: 0 });
    };
    let mut suite = MutationSuite { tests: vec![first.input], mutants: 0, survivors: 0 };

    let mutants = subject.language.mutants(source).into_iter();
    for mutant in mutants.sorted_by_cached_key(|mutant| seed_from(&[&subject.seed, mutant])).take(MAX_MUTANTS) {
        let Some(mutant) = build(subject, &mutant)? else {
            continue;
        };
        suite.mutants += 1;
        let chosen = suite.tests.len();
        let mut killer = first_killer(subject, &mutant, &recorded[..recorded.len().min(chosen + FIRST_TRY)])?;
        if killer.is_none() {
            killer = first_killer(subject, &mutant, &recorded)?;
        }
        match killer {
            None => suite.survivors += 1,
            Some(position) if position >= chosen => {
                suite.tests.push(recorded[position].input);
                recorded[chosen..=position].rotate_right(1);
            }
            Some(_) => {}
        }
    }
    Ok(suite)
}

/// The first random inputs of the battery, or its written ones if it has no others.
fn test_inputs(battery: &Battery) -> Vec<usize> {
    let written = battery.problem.cases.len();
    let range = if written < battery.len() { written..battery.len() } else { 0..written };
    range.take(MAX_TEST_INPUTS).collect()
}

fn build<'a>(subject: &MutationSubject<'a>, source: &str) -> Result<Option<Program<'a>>> {
    Ok(subject.runtime.prepare_once(subject.language, source, &subject.battery.problem.signature)?.ok())
}

fn limits(subject: &MutationSubject, program: &Program) -> Limits {
    let reduced = program.reduced(&subject.battery.limits, BUDGET_DIVISOR);
    if subject.battery.problem.benchmark.is_some() { Limits { call_time: BENCHMARK_TIME, ..reduced } } else { reduced }
}

/// Leaves out the inputs that the source doesn't answer.
fn record_calls(subject: &MutationSubject, source: &str, inputs: &[usize]) -> Result<Vec<RecordedCall>> {
    let Some(program) = build(subject, source)? else {
        return Ok(Vec::new());
    };
    let pause_after = if subject.battery.problem.benchmark.is_some() { BENCHMARK_TIME } else { Duration::MAX };
    let budget = Budget { pause_after, ..limits(subject, &program).budget() };
    let outcomes = program.measured.run(&subject.battery.inputs(inputs.iter().copied()), &budget)?.outcomes;
    let mut recorded = Vec::new();
    for (&input, outcome) in inputs.iter().zip(outcomes) {
        if let Ok(answer) = outcome {
            recorded.push(RecordedCall { input, answer });
        }
    }
    Ok(recorded)
}

/// The position of the first recorded call on which the mutant is at fault.
fn first_killer(subject: &MutationSubject, mutant: &Program, recorded: &[RecordedCall]) -> Result<Option<usize>> {
    let inputs = subject.battery.inputs(recorded.iter().map(|call| call.input));
    let limits = Limits { stop_at_failure: true, ..limits(subject, mutant) };
    let calls = mutant.run(&inputs, &limits)?;
    let judge = Judge::new(subject.battery.problem, Policy::PRACTICES);
    let mut pairs = calls.iter().zip(recorded);
    Ok(pairs.position(|(call, recorded)| judge.screen(call, Some(&recorded.answer)).fault.is_some()))
}
