//! References are wrong too.

use crate::lab::{Lab, PROBLEM, REFERENCE, RIGHT, body, on_three};

fn with_reference(code: &str) -> Lab {
    let lab = Lab::with(&[RIGHT]);
    lab.write(REFERENCE, format!("pub fn twice(x: i64) -> i64 {{\n{code}\n}}"));
    lab
}

#[test]
fn a_reference_that_fails_stops_the_run_with_the_input() {
    with_reference("assert!(x != 3); x * 2").is_refused(&[REFERENCE, "input [3]", "panic"]);
    with_reference("while x == 4 {} x * 2").is_refused(&[REFERENCE, "input [4]", "fuel"]);
    with_reference("x * two").is_refused(&["reference.rs:2", "doesn't compile"]);
}

#[test]
fn a_reference_that_depends_on_the_substrate_or_on_order_stops_the_run() {
    with_reference("if x == 5 { usize::BITS.into() } else { x * 2 }").is_refused(&["input [5]", "64, but 32 on Wasm"]);
    with_reference("static mut N: i64 = 0; unsafe { N += 2; N - 2 }").is_refused(&[REFERENCE, "in another order"]);
}

#[test]
fn a_reference_must_give_what_the_corpus_expects() {
    let lab = Lab::with(&[body("if x == 77 { 0 } else { x * 2 }")]);
    lab.write("targets/twice/corpus.jsonl", "{\"input\": [50]}\n{\"input\": [77], \"expect\": 154}\n");
    assert_eq!(lab.run().verdicts(), ["11 wrong 0"]);
    lab.edit("targets/twice/corpus.jsonl", "154", "155").is_refused(&["corpus.jsonl:2", "[77]", "155", "154"]);
}

#[test]
fn a_majority_against_the_reference_is_pointed_out() {
    let lab = Lab::with(&[on_three("return 7;"), on_three("return 3 + 4;"), RIGHT.to_owned()]);
    lab.run().exit.expect(0, &["check the reference and spec of twice", "On [3], 2 of 3 give 7 and it gives 6"]);
    lab.replies(&[on_three("return 7;"), on_three("return 8;"), RIGHT.to_owned()]);
    assert!(!lab.run().exit.stderr.contains("check the reference"));
}

#[test]
fn a_float_that_differs_between_substrates_asks_for_a_tolerance() {
    let rounds = "pub fn twice(x: i64) -> f64 { 1.0 + f64::from(usize::BITS) * f64::EPSILON }";
    let lab = Lab::with(&[rounds]);
    lab.write(REFERENCE, rounds).edit(PROBLEM, "\"int\"", "'float'").is_refused(&["on Wasm", "`tolerance`"]);
    assert_eq!(lab.edit(PROBLEM, "tier = 0", "tolerance = 1e-9").run().verdicts(), ["right"]);
}
