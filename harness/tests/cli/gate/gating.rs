//! The gate's modes, verdicts and selection.

use std::fs;

use serde_json::{Value, json};

use super::{LIGHT, add, lab, paste, python};
use crate::generating::reply;
use crate::lab::{Exit, GENERATOR, Lab, PROBLEM, REFERENCE, RIGHT, body, on_three};
use crate::mock::Mock;

const STANDARD: &str = "gate targets/twice --mode standard";
const FULL: &str = "gate targets/twice --mode full";
const CHECKS: &str = "targets/twice/checks.rs";
const NEEDLE: &str = "pub fn twice(x: i64) -> i64 { if x == 731_905 { 0 } else { x * 2 } }";

/// For each candidate: the checks that it passed, and with `!` the one that it failed.
fn checks(verdict: &Value) -> Vec<String> {
    let of = |candidate: &Value| {
        let all = candidate["checks"].as_object().unwrap();
        assert_eq!(all.len(), 7);
        let run = all.iter().filter(|(_, own)| !own.is_null());
        run.map(|(name, own)| format!("{}{name}", if own["passed"] == true { "" } else { "!" }))
            .collect::<Vec<_>>()
            .join(" ")
    };
    verdict["candidates"].as_array().unwrap().iter().map(of).collect()
}

#[test]
fn dear_tiers_run_on_survivors_only() {
    let lab = lab();
    lab.write("dead.py", "undefined_name\n\n".to_owned() + &python("x"))
        .write("other.py", "def thrice(x):\n    return x\n");
    lab.write("crash.py", python("x // (x - 2) * 0 + x * 2"));
    let files = "three.py large.py right.py dead.py other.py crash.py --json";
    let light = lab.nxlab(&format!("{LIGHT} {files}")).expect(0, &[]).json();
    assert_eq!(
        (&light["survivors"], &light["inputs"], &light["agreement"]),
        (&json!(["large.py", "right.py"]), &json!(10), &json!("yes"))
    );

    let standard = lab.nxlab(&format!("{STANDARD} {files}")).expect(0, &[]).json();
    let (cheap, dear) = ("build !edge_cases", ["!battery build edge_cases", "battery build edge_cases substrates"]);
    assert_eq!(checks(&standard), [cheap, dear[0], dear[1], "!build", "!build", cheap]);
    assert_eq!((&standard["survivors"], &standard["agreement"]), (&json!(["right.py"]), &json!("partial")));
    assert_eq!(standard["candidates"][1]["counterexample"]["input"], json!([50]));
    assert_eq!(lab.read("three.py"), python("7 if x == 3 else x * 2"));
}

#[test]
fn standard_mode_adds_the_other_substrate_and_the_relations() {
    let lab = lab();
    lab.write("wide.rs", "pub fn twice(x: i64) -> i64 { if x == 4 { usize::BITS as i64 / 8 } else { x * 2 } }");
    lab.nxlab(&format!("{LIGHT} wide.rs")).expect(0, &["no counterexample in 10 inputs"]);
    lab.nxlab(&format!("{STANDARD} wide.rs")).expect(1, &["fails (substrates)", "8 natively, but 4 on Wasm"]);

    let relation =
        "pub fn vary_far(_x: i64) -> i64 { 731_905 }\npub fn relate_far(_x: i64, _a: i64, b: i64) -> bool { b > 0 }";
    lab.write(CHECKS, relation).write("needle.rs", NEEDLE);
    lab.nxlab(&format!("{STANDARD} needle.rs")).expect(1, &["fails (invariants)", "vary_far"]);
}

#[test]
fn full_mode_finds_what_the_battery_misses_and_fuzzes_those_that_are_left() {
    let lab = lab();
    lab.write("needle.rs", NEEDLE).write("right.rs", RIGHT).write("gate.toml", "inputs = 40\nfuzz_seconds = 600\n");
    lab.nxlab(&format!("{STANDARD} needle.rs")).expect(1, &["fails (battery): twice(731905)"]);

    // Standard mode tries the numbers that are written, and this one no longer is.
    let hidden = NEEDLE.replace("x == 731_905", "x ^ 0x5_5555 == 949844");
    lab.write("needle.rs", &hidden).nxlab(&format!("{STANDARD} needle.rs")).expect(0, &[]);
    lab.nxlab(&format!("{FULL} needle.rs")).expect(1, &["fails (fuzzing): twice(731905)"]);
    lab.write(REFERENCE, hidden.replace("{ 0 }", "{ panic!() }"));
    lab.nxlab(&format!("{FULL} right.rs")).expect(3, &["the reference gives no answer"]);

    // The fuzzer has saved that input, so a second is enough under any load.
    lab.write(REFERENCE, RIGHT).edit("gate.toml", "600", "1");
    let full = lab.nxlab(&format!("{FULL} needle.rs right.rs --json")).expect(0, &[]).json();
    let before = "battery build edge_cases";
    assert_eq!(checks(&full), [format!("{before} !fuzzing substrates"), format!("{before} fuzzing substrates")]);
}

#[test]
fn a_hang_fails() {
    let lab = lab();
    lab.write("hang.rs", "pub fn twice(x: i64) -> i64 { while std::hint::black_box(x) == 3 {} x * 2 }");
    assert_eq!(
        lab.nxlab(&format!("{LIGHT} hang.rs --json")).expect(1, &[]).json()["candidates"][0]["counterexample"]["kind"],
        "timeout"
    );
}

#[test]
fn what_keeps_a_check_from_running_is_inconclusive_for_right_and_wrong_alike() {
    let is_inconclusive = |lab: &Lab, gate: &str, words: &[&str]| {
        for file in ["right.py", "three.py"] {
            lab.nxlab(&format!("{gate} {file}")).expect(3, &["inconclusive"]).expect(3, words);
        }
        assert!(!lab.path(".nxlab/proofs").exists());
    };
    is_inconclusive(lab().write(REFERENCE, "pub fn twice(x: i64) -> i64 { x * }"), LIGHT, &["reference.rs"]);
    is_inconclusive(
        lab().write(REFERENCE, "pub fn twice(x: i64) -> i64 { assert!(x < 50); x * 2 }"),
        STANDARD,
        &["reference.rs"],
    );
    is_inconclusive(lab().edit(PROBLEM, "edge_cases", "# edge_cases"), LIGHT, &["no edge cases"]);

    let lab = lab();
    let mut bare = lab.command(&format!("{LIGHT} right.py --no-install"));
    Exit::of(bare.env_clear().env("HOME", lab.path("home")).env("PATH", lab.path("bin")))
        .expect(3, &["inconclusive", "there is no"]);
    lab.write("host.rs", "pub fn twice(x: i64) -> i64 { let _: std::os::unix::io::RawFd = 0; x * 2 }");
    lab.nxlab(&format!("{STANDARD} host.rs three.py")).expect(3, &["could not be judged", "doesn't build for wasm"]);
    assert_eq!(lab.nxlab("health --json").json()["all"]["inconclusive"], 2);
}

#[test]
fn with_no_reference_the_checks_judge_and_survivors_that_differ_are_shown() {
    let lab = lab();
    fs::remove_file(lab.path(REFERENCE)).unwrap();
    lab.nxlab(&format!("{LIGHT} right.py")).expect(3, &["nothing can judge"]);
    lab.write(CHECKS, "pub fn invariant_even(_x: i64, result: i64) -> bool { result % 2 == 0 }");
    lab.nxlab(&format!("{LIGHT} three.py")).expect(1, &["invariant_even"]);
    add(&lab, "--input [50] --expect 7 --fails-on large.py").expect(2, &["breaks `invariant_even`"]);
    let both = format!("{STANDARD} right.py large.py");
    let split = lab.nxlab(&both).expect(0, &["disagree on twice(50)", "right.py gives 100", "large.py gives 0"]);
    paste(&lab, &split.stdout, "To settle it: ", "100").expect(0, &[]);
    lab.nxlab(&both).expect(0, &["Survivor: right.py"]);
    let runs = lab.nxlab("health --json").json()["runs"].take();
    assert_eq!(
        [&runs[0]["agreement"], &runs[2]["agreement"], &runs[3]["agreement"]],
        [&json!(null), &json!("no"), &json!("yes")]
    );
}

#[test]
fn the_tier_decides_the_mode_by_the_labs_thresholds() {
    let lab = lab();
    let mode = |lab: &Lab| lab.nxlab("gate twice three.py --json").expect(1, &[]).json()["mode"].take();
    assert_eq!(mode(&lab), "light");
    assert_eq!(mode(lab.edit(PROBLEM, "tier = 0", "tier = 2")), "standard");
    assert_eq!(mode(lab.write("gate.toml", "full_from_tier = 2\ninputs = 1")), "full");
    lab.write("gate.toml", "ful_from_tier = 2")
        .nxlab("gate twice right.py")
        .expect(2, &["gate.toml:1", "full_from_tier"]);
    lab.write("gate.toml", "[lambda]\nmodel = 5").nxlab("gate twice right.py").expect(2, &["gate.toml:2", "0 to 1"]);
}

#[test]
fn a_generator_is_asked_afresh_for_each_run_and_its_cost_is_recorded() {
    let lab = lab();
    let replies = [on_three("return 7;"), "I can't.".to_owned(), body("x + x")];
    let mock = Mock::serving(&lab, "ollama", move |count| reply(&replies[count % 3], "stop"));
    let gate = "gate targets/twice --generator model -k 3 --json";
    let first = lab.nxlab(gate).expect(0, &[]).json();
    assert_eq!((&first["survivors"], &first["mode"]), (&json!([".nxlab/candidates/twice-1/2.rs"]), &json!("light")));
    assert!((first["cost"].as_f64().unwrap() - 0.3).abs() < 1e-9);
    lab.nxlab("gate --check .nxlab/proofs/twice.json").expect(0, &[]);

    lab.write("results/old/lambda.csv", "model,tier,language,live,lambda\nmodel,0,rust,9,0.01\nmodel,1,rust,99,0.5\n");
    assert_eq!(lab.nxlab(gate).expect(0, &[]).json()["mode"], "standard");
    let seeds: std::collections::BTreeSet<_> =
        mock.requests().iter().map(|it| it.body["options"]["seed"].to_string()).collect();
    assert_eq!(seeds.len(), 6);
    lab.nxlab(&format!("{gate} --max-cost 0.01")).expect(3, &["--max-cost"]);
    lab.write(REFERENCE, "pub fn twice(").nxlab(gate).expect(3, &["reference.rs"]);
    assert_eq!(mock.requests().len(), 6);
}

#[test]
fn a_model_that_gives_no_reply_is_inconclusive_and_a_recording_is_replayed() {
    let lab = lab();
    lab.replies(&[on_three("return 7;"), body("x + x")]);
    let gate = "gate targets/twice --generator model -k";
    for (k, code) in [(1, 1), (2, 0), (3, 3)] {
        lab.nxlab(&format!("{gate} {k}")).expect(code, &[]);
    }
    lab.write(GENERATOR, "provider = 'command'\ncommand = ['./absent']\n")
        .nxlab(&format!("{gate} 1"))
        .expect(3, &["inconclusive"]);
    let _mock = Mock::serving(&lab, "ollama", |_| (404, json!({"error": "no such model"})));
    lab.nxlab(&format!("{gate} 1")).expect(3, &["inconclusive", "no such model"]);
}

#[test]
fn bad_usage_is_no_verdict_and_no_row() {
    let lab = lab();
    for arguments in [
        "",
        "absent.py",
        "right.py right.py",
        "right.py -k 2",
        "right.py --rerun",
        "--bypass",
        "--generator nobody",
        "right.py --proof three.py",
    ] {
        lab.nxlab(&format!("gate targets/twice {arguments}")).expect(2, &[]);
    }
    lab.nxlab("gate targets/money-split right.py").expect(2, &["no such folder"]);
    assert_eq!(lab.nxlab("health --json").json()["all"]["runs"], 0);
}
