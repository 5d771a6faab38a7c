//! A whole search on a fake substrate.

use std::time::Instant;

use nxlab_core::problem::Domain;
use nxlab_core::value::{Type, Value};
use nxlab_exec::substrate::Failure;

use super::*;
use crate::fake::{self, FakeCall, wrong_if};
use crate::judge::Answer;

/// Runs `feed` on a search that compares the function with one that returns 0.
fn search(
    function: fn(FakeCall) -> Answer,
    stops_at_first: bool,
    feed: impl FnOnce(&mut InputSearch),
) -> (InputTally, Vec<SearchFinding>) {
    let problem = fake::problem(Domain::Int(Some(0..=1_000_000)), Type::Int);
    fake::against_zero(&problem, function, |comparator| {
        let mut collector = FindingCollector::new(comparator, stops_at_first);
        feed(&mut InputSearch::new(&problem, comparator.checks, &mut collector));
        collector.run_slow_inputs(Instant::now()).unwrap();
        (collector.tally.clone(), collector.findings().unwrap())
    })
}

fn give(search: &mut InputSearch, numbers: impl IntoIterator<Item = i64>) {
    search.given(numbers.into_iter().map(|number| fake::input(Value::Int(number))), 10).unwrap();
}

#[test]
fn a_random_search_shrinks_each_distinct_finding_and_lists_the_smallest_first() {
    let function = |call: FakeCall| if call.int() >= 5000 { Err(Failure::Abort) } else { wrong_if(call.int() >= 7) };
    let (_, findings) = search(function, false, |search| assert!(!search.random(1, 300, None).unwrap()));
    let inputs: Vec<String> = findings.iter().map(|finding| finding.comparison.input.to_string()).collect();
    assert_eq!(inputs, ["[7]", "[5000]"]);
}

#[test]
fn an_input_counts_once() {
    let (tally, findings) = search(|call| wrong_if(call.int() == 2), false, |search| give(search, [1, 2, 2, 3, 1]));
    assert_eq!(tally.compared, 3);
    assert_eq!(findings[0].inputs, 1);
}

#[test]
fn a_search_that_stops_at_its_first_finding_ends_with_that_batch() {
    for (stops_at_first, compared) in [(true, 20), (false, 100)] {
        let (tally, _) = search(|call| wrong_if(call.int() == 15), stops_at_first, |search| give(search, 0..100));
        assert_eq!(tally.compared, compared);
    }
}

#[test]
fn a_deadline_that_leaves_inputs_untried_is_reported() {
    let feed = |search: &mut InputSearch| assert!(search.random(1, 300, Some(Instant::now())).unwrap());
    let (tally, _) = search(|_| wrong_if(false), false, feed);
    assert_eq!(tally.compared, 0);
}

#[test]
fn slow_inputs_are_no_finding_and_those_left_untried_are_counted() {
    let function = |call: FakeCall| if call.has_full_budget { wrong_if(false) } else { Err(Failure::Fuel) };
    let (tally, findings) = search(function, false, |search| give(search, 0..5));
    assert!(findings.is_empty());
    assert_eq!(tally.compared, 2);
    assert_eq!(tally.too_slow, 3);
}

#[test]
fn a_finding_that_needs_earlier_calls_is_marked_so() {
    let (_, findings) = search(|call| wrong_if(call.earlier_calls > 0), false, |search| give(search, 0..5));
    assert!(findings[0].depends_on_order);
}
