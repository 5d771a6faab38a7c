//! The reference of a built-in target, against a second method and the target's own checks.
#![no_main]

use libfuzzer_sys::fuzz_target;

#[path = "../../targets/merge-intervals/checks.rs"]
mod checks;
#[path = "../../targets/merge-intervals/reference.rs"]
mod reference;

/// An end counts only where no interval goes on past it.
fn by_uncovered_ends(intervals: &[(i64, i64)]) -> Vec<(i64, i64)> {
    let is_joined_to_the_next = |point: i64| intervals.iter().any(|&(start, end)| start <= point && point < end);
    let starts = intervals.iter().map(|interval| interval.0).filter(|&start| !is_joined_to_the_next(start - 1));
    let ends = intervals.iter().map(|interval| interval.1).filter(|&end| !is_joined_to_the_next(end));
    let (starts, ends) = (std::collections::BTreeSet::from_iter(starts), std::collections::BTreeSet::from_iter(ends));
    starts.into_iter().zip(ends).collect()
}

fuzz_target!(|drawn: Vec<(i16, i16)>| {
    let within_bounds = drawn.into_iter().take(8).map(|(a, b)| (i64::from(a % 1001), i64::from(b % 1001)));
    let intervals = checks::normalize(within_bounds.collect());
    let merged = reference::merge_intervals(intervals.clone());
    assert_eq!(merged, by_uncovered_ends(&intervals));
    assert_eq!(merged, reference::merge_intervals(checks::vary_order(intervals.clone())));
    assert!(checks::invariant_sorted_and_apart(intervals.clone(), merged.clone()));
    assert!(checks::invariant_covers_the_input(intervals, merged));
});
