//! The shrinker on a fake substrate.

use nxlab_core::problem::Domain;
use nxlab_core::value::Type;
use nxlab_exec::substrate::Failure;

use super::*;
use crate::fake::{self, FakeCall, wrong_if};
use crate::judge::{Answer, PeerVerdict};

const INTS: Domain = Domain::Int(None);

/// Shrinks an argument for as long as the function gives the same finding against one that returns 0.
fn shrink(domain: Domain, argument: Value, function: fn(FakeCall) -> Answer) -> Option<Shrunk> {
    let input = fake::input(argument);
    fake::against_zero(&fake::problem(domain, Type::Int), function, |comparator| {
        let verdict = comparator.run_alone(&input).unwrap().verdict;
        let shows = |comparison: &Comparison| comparison.verdict == verdict && verdict != PeerVerdict::Agreed;
        smallest(comparator, &input, &shows).unwrap()
    })
}

#[track_caller]
fn assert_minimal(shrunk: Option<Shrunk>, expected: &str) {
    let shrunk = shrunk.expect("the input shows a finding");
    assert_eq!(shrunk.comparison.input.to_string(), expected);
    assert!(shrunk.is_minimal);
}

fn ints(numbers: &[i64]) -> Value {
    Value::List(numbers.iter().copied().map(Value::Int).collect())
}

#[test]
fn an_integer_shrinks_to_the_threshold_of_its_fault() {
    assert_minimal(shrink(INTS, Value::Int(987_654_321), |call| wrong_if(call.int() >= 1234)), "[1234]");
    assert_minimal(shrink(INTS, Value::Int(-987_654), |call| wrong_if(call.int() < -40)), "[-41]");
}

#[test]
fn shrinking_stays_within_the_bounds() {
    assert_minimal(shrink(Domain::Int(Some(500..=9000)), Value::Int(8000), |_| wrong_if(true)), "[500]");
}

#[test]
fn equal_items_of_a_list_shrink_together() {
    let has_a_repeat = |call: FakeCall| wrong_if(!call.argument.ints().iter().all_unique());
    let lists = Domain::List(Box::new(INTS), None);
    assert_minimal(shrink(lists, ints(&[17, 905, -3, 44, 905, 8]), has_a_repeat), "[[0,0]]");
}

#[test]
fn two_numbers_shrink_together_when_their_difference_matters() {
    let are_seven_apart = |call: FakeCall| wrong_if(call.argument.ints()[1] - call.argument.ints()[0] == 7);
    assert_minimal(shrink(Domain::Tuple(vec![INTS, INTS]), ints(&[5000, 5007]), are_seven_apart), "[[0,7]]");
}

#[test]
fn a_string_keeps_only_what_matters() {
    let has_a_dash = |call: FakeCall| wrong_if(matches!(call.argument, Value::String(text) if text.contains('-')));
    let text = Value::String("some-long text".to_owned());
    assert_minimal(shrink(Domain::String(None, None), text, has_a_dash), r#"["-"]"#);
}

#[test]
fn a_crash_does_not_shrink_into_another_fault() {
    let function = |call: FakeCall| if call.int() >= 100 { Err(Failure::Abort) } else { wrong_if(true) };
    assert_minimal(shrink(INTS, Value::Int(5000), function), "[100]");
}

#[test]
fn an_input_that_shows_nothing_alone_is_not_shrunk() {
    assert!(shrink(INTS, Value::Int(5000), |call| wrong_if(call.earlier_calls > 0)).is_none());
}

#[test]
fn state_that_leaks_between_calls_does_not_mislead_it() {
    let function = |call: FakeCall| wrong_if(call.int() >= 100 || call.earlier_calls > 0);
    assert_minimal(shrink(INTS, Value::Int(5000), function), "[100]");
}

#[test]
fn a_fault_that_needs_the_full_budget_still_shrinks() {
    let function = |call: FakeCall| if call.has_full_budget { wrong_if(call.int() >= 100) } else { Err(Failure::Fuel) };
    assert_minimal(shrink(INTS, Value::Int(5000), function), "[100]");
}

#[test]
fn a_hang_does_not_shrink_into_a_call_that_is_only_slow() {
    let function = |call: FakeCall| {
        let limit = if call.has_full_budget { 1000 } else { 10 };
        if call.int() >= limit { Err(Failure::Fuel) } else { wrong_if(false) }
    };
    let shrunk = shrink(INTS, Value::Int(5000), function).unwrap();
    assert_eq!(shrunk.comparison.input.to_string(), "[5000]");
    assert!(!shrunk.is_minimal);
}
