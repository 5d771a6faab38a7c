//! `run`, `diff` and `gate` give the same files the same verdicts, but for the differences that a policy names.

use serde_json::Value as Json;

use crate::lab::{Lab, PROBLEM, REFERENCE, Run, fenced};

const CHECKS: &str = "targets/twice/checks.rs";
const RIGHT: &str = "";
const WRONG: &str = "if x == 3 { return 7; }";
const CRASHING: &str = "if x == 3 { panic!(); }";
const HANGING: &str = "while std::hint::black_box(x) == 3 {}";
const DIVERGING: &str = "if x == 3 && usize::BITS == 32 { return 7; }";

/// The source of a `twice` that starts with this statement.
fn twice(statement: &str) -> String {
    format!("pub fn twice(x: i64) -> i64 {{\n    {statement}\n    x * 2\n}}")
}

/// Each version is a reply, and also the file `0.rs`, `1.rs` and so on. The only inputs are the edge cases, 0 to 9.
fn lab_with(statements: &[&str]) -> Lab {
    let replies: Vec<String> = statements.iter().map(|statement| fenced(&twice(statement))).collect();
    let lab = Lab::with(&replies);
    for (number, statement) in statements.iter().enumerate() {
        lab.write(&format!("{number}.rs"), twice(statement));
    }
    lab.write("gate.toml", "inputs = 1\n");
    lab
}

/// What a run's tables say of one version: `right`, or its fault and the input.
fn by_run(run: &Run, number: usize) -> String {
    let version = &run.table("versions.csv")[number];
    assert_eq!(version["status"], "live");
    let first_row = |table| run.table(table).into_iter().find(|row| row["version"] == version["version"]);
    if version["has_reference"] == "true" {
        if let Some(row) = first_row("failures.csv") {
            return format!("{} on [{}]", row["kind"], row["input"]);
        }
    } else if let Some(row) = first_row("answers.csv")
        && !row["broken"].is_empty()
    {
        return format!("broken_check on [{}]", row["input"]);
    }
    match first_row("divergences.csv") {
        Some(row) => format!("divergence on [{}]", row["input"]),
        None => "right".to_owned(),
    }
}

/// The same from `diff`, which names no culprit, so it is read from the answers of the first file.
fn by_diff(lab: &Lab, number: usize, flags: &str) -> String {
    let printed = lab.nxlab(&format!("diff {number}.rs --target targets/twice --inputs 0 --json {flags}")).json();
    let Some(finding) = printed["findings"].get(0) else {
        assert_eq!(printed["verdict"], "no_disagreement");
        return "right".to_owned();
    };
    let answers = &finding["answers"];
    let fault = if answers[0]["kind"] != "value" {
        text(&answers[0]["kind"])
    } else if finding["kind"] == "broken_check" {
        "broken_check"
    } else if answers[0]["value"] != answers[1]["value"] {
        "divergence"
    } else {
        "wrong"
    };
    format!("{fault} on {}", finding["input"])
}

fn by_gate(lab: &Lab, number: usize, mode: &str) -> String {
    let printed = lab.nxlab(&format!("gate targets/twice {number}.rs --mode {mode} --json")).json();
    if printed["verdict"] == "pass" {
        return "right".to_owned();
    }
    let found = &printed["candidates"][0]["counterexample"];
    format!("{} on {}", text(&found["kind"]), found["input"])
}

#[track_caller]
fn text(json: &Json) -> &str {
    json.as_str().unwrap()
}

#[track_caller]
fn assert_one_verdict(lab: &Lab, diff_flags: &str, verdicts: &[&str]) {
    // This keeps the gate's random input among the edge cases.
    lab.edit(PROBLEM, "[0, 1000000]", "[0, 9]");
    let run = lab.run();
    for (number, verdict) in verdicts.iter().enumerate() {
        assert_eq!(by_run(&run, number), *verdict, "by run");
        assert_eq!(by_diff(lab, number, diff_flags), *verdict, "by diff");
        assert_eq!(by_gate(lab, number, "standard"), *verdict, "by gate");
    }
}

#[test]
fn against_a_reference_all_three_give_the_same_verdicts() {
    let lab = lab_with(&[RIGHT, WRONG, CRASHING, HANGING, DIVERGING]);
    let verdicts = ["right", "wrong on [3]", "crash on [3]", "timeout on [3]", "divergence on [3]"];
    assert_one_verdict(&lab, "--reference", &verdicts);
}

#[test]
fn against_an_invariant_all_three_give_the_same_verdicts() {
    let lab = lab_with(&[RIGHT, WRONG]);
    std::fs::remove_file(lab.path(REFERENCE)).unwrap();
    lab.write(CHECKS, "pub fn invariant_even(_x: i64, result: i64) -> bool { result % 2 == 0 }");
    assert_one_verdict(&lab, "", &["right", "broken_check on [3]"]);
}

#[test]
fn a_divergence_is_no_failure_in_a_run() {
    let lab = lab_with(&[DIVERGING]);
    let run = lab.run();
    assert_eq!(run.column("versions.csv", "failures"), ["0"]);
    assert_eq!(run.column("versions.csv", "divergences"), ["1"]);
    lab.nxlab("gate targets/twice 0.rs --mode standard").expect(1, &["6 natively, but 7 on Wasm"]);
}

#[test]
fn a_run_and_the_light_tier_trust_a_right_answer_to_keep_a_relation() {
    let lab = lab_with(&["if x == 777_777 { return 1; }"]);
    lab.write(
        CHECKS,
        "pub fn vary_far(x: i64) -> i64 { if x == 3 { 777_777 } else { x } }
        pub fn relate_far(_x: i64, _result: i64, varied: i64) -> bool { varied % 2 == 0 }",
    );
    assert_eq!(lab.run().column("versions.csv", "checks_broken"), ["0"]);
    assert_eq!(by_gate(&lab, 0, "light"), "right");
    assert_eq!(by_gate(&lab, 0, "standard"), "broken_check on [3]");
    assert_eq!(by_diff(&lab, 0, "--reference"), "broken_check on [3]");
}

#[test]
fn failing_together_is_a_finding_only_with_a_target() {
    let lab = lab_with(&[CRASHING, CRASHING]);
    lab.nxlab("diff 0.rs 1.rs --input [3]").expect(3, &["on which every file fails"]);
    lab.nxlab("diff 0.rs 1.rs --input [3] --target targets/twice").expect(1, &["no file answers this valid input"]);
}

#[test]
fn a_reference_that_diverges_stops_a_run_and_the_gate_but_is_a_finding_of_diff() {
    let lab = lab_with(&[RIGHT]);
    lab.write(REFERENCE, twice(DIVERGING));
    let complaint = "the reference gives 6, but 7 on Wasm";
    lab.is_refused(&[complaint]);
    lab.nxlab("gate targets/twice 0.rs --mode standard").expect(3, &[complaint]);
    lab.nxlab("diff 0.rs --target targets/twice --reference --inputs 0").expect(1, &["reference.rs (wasm)"]);
}

#[test]
fn fuzzing_after_a_run_skips_the_inputs_on_which_the_reference_diverges() {
    let lab = lab_with(&["if x > 9 { return 0; }"]);
    lab.write(REFERENCE, twice("if x > 9 && usize::BITS == 32 { return 7; }"));
    let run = lab.run_with("--fuzz 1");
    assert_eq!(run.column("versions.csv", "fuzzed"), ["held"]);
    run.exit.expect(0, &["check the reference of twice"]);
}
