//! Shrinks an input as a value, so it makes no difference where the input came from.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::value::Value;

use super::comparator::Comparator;
use super::simpler::{simpler, size};

/// Starting a process costs as much as hundreds of calls, so candidates are tried together.
const BATCH: usize = 256;
const PATIENCE: Duration = Duration::from_secs(20);

/// Takes simpler valid inputs for as long as `first_that_shows` finds one among at most `together` candidates. Also says
/// whether it went on until there was none.
pub fn shrink(
    comparator: &Comparator,
    input: &Value,
    together: usize,
    first_that_shows: impl Fn(&[Value]) -> Result<Option<usize>>,
) -> Result<(Value, bool)> {
    let (start, mut best, mut tried) = (Instant::now(), input.clone(), BTreeSet::new());
    let input_type = comparator.problem.signature.input_type();
    'shrinking: loop {
        let (current, bound) = (best.clone(), size(&best));
        let within_bounds = simpler(&current)
            .filter(|candidate| candidate.is_of(&input_type) && comparator.problem.domain.check(candidate).is_ok());
        for batch in &within_bounds.chunks(BATCH) {
            // `normalize` may undo a step, or take a larger one.
            let valid = comparator.checks.normalized(batch.collect())?.into_iter();
            let untried = valid.filter(|candidate| size(candidate) < bound && tried.insert(candidate.clone()));
            for candidates in untried.sorted_by_cached_key(size).collect_vec().chunks(together) {
                if start.elapsed() > PATIENCE {
                    return Ok((best, false));
                } else if let Some(found) = first_that_shows(candidates)? {
                    best = candidates[found].clone();
                    continue 'shrinking;
                }
            }
        }
        return Ok((best, true));
    }
}
