//! Values of every type survive each of their encodings.

use nxlab_core::problem::{Bounds, Domain, Problem};
use nxlab_core::value::{Conformance, Equality, Type, Value, described, wire};

use super::Strategy;
use crate::fake;

const TYPES: [&str; 12] = [
    "any",
    "list<bigint>",
    "set<tuple<bytes, bool>>",
    "set<any>",
    "map<any>",
    "map<float, complex>",
    "map<enum Side<Left, Right>, tuple<int, ...>>",
    "option<record Point<x: float, label?: option<string>>>",
    "list<union<int, float, string, none, bytes>>",
    "union<list<int>, tuple<int, ...>, set<int>, map<int>>",
    "union<record A<x: int>, record B<x: int>, enum C<x>, literal<\"x\", 0, true>>",
    "iterable<map<option<int>, set<set<string>>>>",
];

pub fn problems_of_every_type() -> impl Iterator<Item = Problem> {
    TYPES.into_iter().map(|spelling| {
        let of: Type = spelling.parse().unwrap();
        assert_eq!(of.to_string(), spelling);
        fake::problem(Domain::new(&of, &Bounds::default()).unwrap(), Type::Int)
    })
}

/// Calls `test` on drawn inputs of each type, with their domain.
pub fn for_drawn_inputs(test: impl Fn(&Value, &Domain)) {
    for problem in problems_of_every_type() {
        let of = problem.domain.type_of();
        for input in Strategy::Shaped.draw(&problem, 1, 0, 400).unwrap() {
            assert!(input.is_of(&of), "{input} is not of type {of}");
            test(&input, &problem.domain);
        }
    }
}

#[test]
fn json_loses_nothing() {
    for_drawn_inputs(|input, domain| {
        let of = domain.type_of();
        let text = input.to_json(&of).to_string();
        assert_eq!(Value::from_json(&serde_json::from_str(&text).unwrap(), &of).as_ref(), Ok(input), "{text}");
    });
}

#[test]
fn the_wire_loses_nothing() {
    for_drawn_inputs(|input, domain| {
        let of = domain.type_of();
        assert_eq!(wire::decode(&wire::encode(input, &of), &of).as_ref(), Some(input));
    });
}

#[test]
fn a_value_that_a_driver_sends_back_is_read_as_itself() {
    for_drawn_inputs(|input, domain| {
        let mut bytes = Vec::new();
        described::put(input, &mut bytes);
        let sent = described::decode(&bytes).unwrap();
        for translates in [false, true] {
            let read = Conformance { translates, ignores_case: translates, is_unbounded: false }
                .read(&sent, &domain.type_of())
                .unwrap();
            assert_eq!(Equality::EXACT.canonical(read), Equality::EXACT.canonical(input.clone()));
        }
    });
}
