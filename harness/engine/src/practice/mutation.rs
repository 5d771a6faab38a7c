//! Grows a suite of tests until it kills the mutants of a cell's first version. The reference has no part in that.

use bytes::Bytes;
use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::files::seed_from;
use nxlab_exec::substrate::{Limits, Program};
use nxlab_stats::Use;

use super::cell::Cell;
use crate::record::VersionRecord;

const MAX_MUTANTS: usize = 20;
/// So many random inputs of the battery are candidates for a test.
const CANDIDATES: usize = 256;
/// Most mutants die of the first few.
const FIRST_TRY: usize = 16;
/// Mutants often hang, and get this much less than a version's budget.
const HASTE: u64 = 10;

#[derive(Default)]
pub struct Suite {
    /// Inputs of the battery.
    tests: Vec<usize>,
    /// Those that build.
    mutants: usize,
    survivors: usize,
}

impl Suite {
    /// A person supplies each test's expected value, for whom the reference stands in.
    pub fn used_on(&self, version: &VersionRecord) -> Use {
        let exposes = self.tests.iter().any(|&test| version.failures.early.contains(test));
        Use { tests: self.tests.len(), mutants: self.mutants, survivors: self.survivors, ..Use::certain(exposes) }
    }
}

pub fn grow_tests(cell: &Cell) -> Result<Suite> {
    let (battery, source) = (cell.battery, cell.members[0].source);
    let prepare = |source: &str| cell.runtime.prepare_once(cell.language, source, &battery.problem.signature);
    let limits_for = |program: &Program| program.reduced(&battery.limits, HASTE);
    let written = battery.problem.cases.len();
    let candidates =
        if written < battery.len() { written..battery.len() } else { 0..written }.take(CANDIDATES).collect_vec();
    let outcomes = match prepare(source)? {
        Ok(original) => original.outcomes(&battery.inputs(candidates.iter().copied()), &limits_for(&original))?,
        Err(_) => Vec::new(),
    };
    // Only where the version answers can a mutant be seen to differ. Tests move to the front as they are chosen.
    let mut answered = candidates.iter().zip(outcomes).filter_map(|(&input, it)| Some((input, it.ok()?))).collect_vec();
    let mut suite =
        Suite { tests: vec![answered.first().map_or(candidates[0], |(input, _)| *input)], ..Suite::default() };
    let killer = |mutant: &Program, cases: &[(usize, Bytes)]| -> Result<Option<usize>> {
        let inputs = battery.inputs(cases.iter().map(|(input, _)| *input));
        let outcomes = mutant.outcomes(&inputs, &Limits { stop_at_failure: true, ..limits_for(mutant) })?;
        let mut pairs = outcomes.iter().zip(cases);
        Ok(pairs
            .position(|(outcome, (_, answer))| !outcome.as_ref().is_ok_and(|own| battery.problem.agree(own, answer))))
    };
    let mutants = cell.language.mutants(source).into_iter().filter(|_| !answered.is_empty());
    for mutant in mutants.sorted_by_cached_key(|mutant| seed_from(&[&cell.seed, mutant])).take(MAX_MUTANTS) {
        let Ok(mutant) = prepare(&mutant)? else { continue };
        suite.mutants += 1;
        let quick = &answered[..answered.len().min(suite.tests.len() + FIRST_TRY)];
        match killer(&mutant, quick)?.map_or_else(|| killer(&mutant, &answered), |found| Ok(Some(found)))? {
            None => suite.survivors += 1,
            Some(found) if found >= suite.tests.len() => {
                suite.tests.push(answered[found].0);
                answered[suite.tests.len() - 1..=found].rotate_right(1);
            }
            Some(_) => {}
        }
    }
    Ok(suite)
}
