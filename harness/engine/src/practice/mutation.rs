//! Grows a suite of tests until it kills the mutants of a cell's first version. The reference has no part in that.

use bytes::Bytes;
use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::files::seed_from;
use nxlab_exec::substrate::{Limits, Program};
use nxlab_stats::Use;

use super::cell::PracticeCell;
use crate::battery::Battery;
use crate::record::VersionRecord;

const MAX_MUTANTS: usize = 20;
/// So many random inputs of the battery may become a test.
const MAX_TEST_INPUTS: usize = 256;
/// Most mutants die of the first few inputs, so these run first, together with the tests chosen so far.
const FIRST_TRY: usize = 16;
/// Mutants often hang, and get this many times less than a version's budget.
const BUDGET_DIVISOR: u64 = 10;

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
    /// A person supplies each test's expected value, for whom the reference stands in.
    pub fn used_on(&self, version: &VersionRecord) -> Use {
        let exposes = self.tests.iter().any(|&test| version.failures.early.contains(test));
        Use { tests: self.tests.len(), mutants: self.mutants, survivors: self.survivors, ..Use::certain(exposes) }
    }
}

pub fn grow_suite(cell: &PracticeCell) -> Result<MutationSuite> {
    let source = cell.versions[0].source;
    let inputs = test_inputs(cell.battery);
    // Only where the version answers can a mutant be seen to differ. Tests move to the front as they are chosen.
    let mut recorded = record_calls(cell, source, &inputs)?;
    let Some(first) = recorded.first() else {
        return Ok(MutationSuite { tests: vec![inputs[0]], mutants: 0, survivors: 0 });
    };
    let mut suite = MutationSuite { tests: vec![first.input], mutants: 0, survivors: 0 };

    let mutants = cell.language.mutants(source).into_iter();
    for mutant in mutants.sorted_by_cached_key(|mutant| seed_from(&[&cell.seed, mutant])).take(MAX_MUTANTS) {
        let Some(mutant) = build(cell, &mutant)? else {
            continue;
        };
        suite.mutants += 1;
        let chosen = suite.tests.len();
        let mut killer = first_killer(cell, &mutant, &recorded[..recorded.len().min(chosen + FIRST_TRY)])?;
        if killer.is_none() {
            killer = first_killer(cell, &mutant, &recorded)?;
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

fn build<'a>(cell: &PracticeCell<'a>, source: &str) -> Result<Option<Program<'a>>> {
    Ok(cell.runtime.prepare_once(cell.language, source, &cell.battery.problem.signature)?.ok())
}

/// Leaves out the inputs that the source doesn't answer.
fn record_calls(cell: &PracticeCell, source: &str, inputs: &[usize]) -> Result<Vec<RecordedCall>> {
    let Some(program) = build(cell, source)? else {
        return Ok(Vec::new());
    };
    let limits = program.reduced(&cell.battery.limits, BUDGET_DIVISOR);
    let outcomes = program.outcomes(&cell.battery.inputs(inputs.iter().copied()), &limits)?;
    let mut recorded = Vec::new();
    for (&input, outcome) in inputs.iter().zip(outcomes) {
        if let Ok(answer) = outcome {
            recorded.push(RecordedCall { input, answer });
        }
    }
    Ok(recorded)
}

/// The position of the first recorded call on which the mutant is at fault.
fn first_killer(cell: &PracticeCell, mutant: &Program, recorded: &[RecordedCall]) -> Result<Option<usize>> {
    let inputs = cell.battery.inputs(recorded.iter().map(|call| call.input));
    let limits = Limits { stop_at_failure: true, ..mutant.reduced(&cell.battery.limits, BUDGET_DIVISOR) };
    let calls = mutant.run(&inputs, &limits)?;
    let judge = cell.judge();
    let mut pairs = calls.iter().zip(recorded);
    Ok(pairs.position(|(call, recorded)| judge.screen(call, Some(&recorded.answer)).fault.is_some()))
}
