//! The corpus only grows: criterion first, promotion, releases, lapses, and the pin in a run's manifest.

use std::fs;

use serde_json::Value;

use super::{CORPUS, LIGHT, SEAL, add, commit, git, lab, paste};
use crate::lab::{Lab, PROBLEM, REFERENCE, RIGHT, on_three};

fn listed(lab: &Lab) -> Vec<Value> {
    serde_json::from_value(lab.nxlab("corpus list targets/twice --json").json()["checks"].take()).unwrap()
}

fn id_of(lab: &Lab, position: usize) -> String {
    listed(lab)[position]["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_check_is_refused_unless_it_is_seen_to_fail() {
    let lab = lab();
    add(&lab, "--input [50] --fails-on right.py").expect(1, &["never seen to fail"]);
    add(&lab, "--input [49] --fails-on large.py").expect(1, &[]);
    add(&lab, "--input [50] --expect 7 --fails-on right.py").expect(2, &["the reference gives 100"]);
    add(lab.write("broken.py", "def twice(x):\n    return x *\n"), "--input [50] --fails-on broken.py")
        .expect(2, &["proves none"]);
    add(lab.write("copy.rs", RIGHT), "--input [50] --expect 7 --fails-on copy.rs").expect(2, &["reference gives 100"]);
    add(&lab, "--input [-1] --fails-on large.py").expect(2, &["--input"]);
    add(&lab, "--input [50] --expect true --fails-on large.py").expect(2, &["--expect"]);
    assert!(!lab.path(CORPUS).exists());

    lab.nxlab(&format!("{LIGHT} large.py")).expect(0, &[]);
    add(&lab, "--input [50] --fails-on right.py large.py").expect(0, &["In large.py, twice(50) gives 0, not 100"]);
    add(&lab, "--input [50] --fails-on large.py").expect(0, &["already"]);
    assert_eq!(listed(&lab).len(), 1);
    lab.nxlab(&format!("{LIGHT} large.py")).expect(1, &["fails (corpus)", "corpus.jsonl:1"]);
}

#[test]
fn a_fault_in_the_reference_gets_its_check_first() {
    let lab = lab();
    lab.write(REFERENCE, "pub fn twice(x: i64) -> i64 { if x == 77 { 0 } else { x * 2 } }");
    add(&lab, &format!("--input [77] --expect 154 --fails-on {REFERENCE}")).expect(0, &["mended"]);
    lab.nxlab(&format!("{LIGHT} right.py")).expect(3, &["the reference gives 0"]);
    lab.write(REFERENCE, RIGHT).nxlab(&format!("{LIGHT} right.py")).expect(0, &["11 inputs"]);
}

#[test]
fn a_finding_of_diff_fuzz_or_gate_is_promoted_with_the_command_that_it_prints() {
    let with_reference = "large.py --target targets/twice --reference --substrates native --stop-at-first";
    for finder in [
        format!("diff {with_reference}"),
        format!("fuzz {with_reference}"),
        "gate targets/twice large.py --mode standard".into(),
    ] {
        let lab = lab();
        paste(&lab, &lab.nxlab(&finder).expect(1, &[]).stdout, "To keep it: ", "").expect(0, &["Added"]);
        assert_eq!(listed(&lab)[0]["input"], serde_json::json!([50]), "{finder}");
        lab.nxlab(&format!("{LIGHT} large.py")).expect(1, &[]);
    }
}

#[test]
fn with_no_reference_a_person_gives_the_answer() {
    let lab = lab();
    fs::remove_file(lab.path(REFERENCE)).unwrap();
    add(&lab, "--input [50] --fails-on large.py").expect(1, &["--expect"]);
    let found =
        lab.nxlab("diff large.py right.py --target targets/twice --substrates native --inputs 50").expect(1, &[]);
    paste(&lab, &found.stdout, "To keep it: ", "100").expect(0, &["In large.py"]);
    add(&lab, "--input [50] --expect 0 --fails-on right.py").expect(2, &["release it first"]);
    lab.nxlab(&format!("{LIGHT} large.py right.py")).expect(0, &["Survivor: right.py", "known for 1 of the inputs"]);
}

#[test]
fn a_release_is_appended_and_lets_the_fault_back_in() {
    let lab = lab();
    add(&lab, "--input [50] --fails-on large.py").expect(0, &[]);
    let (id, before) = (id_of(&lab, 0), lab.read(CORPUS));
    lab.nxlab(&format!("corpus release targets/twice {id}")).expect(2, &["--why"]);
    lab.nxlab("corpus release targets/twice 0123456 --why x").expect(2, &["no check"]);
    // The check no longer fits the target, and can still be released.
    lab.edit(PROBLEM, "1000000", "20").nxlab(&format!("{LIGHT} large.py")).expect(2, &["corpus.jsonl:1"]);
    lab.nxlab(&format!("corpus release targets/twice {} --why large-inputs", &id[..5])).expect(0, &[&id]);
    lab.nxlab(&format!("corpus release targets/twice {id} --why again")).expect(2, &["already"]);
    assert!(lab.read(CORPUS).starts_with(&before));
    assert_eq!(listed(&lab)[0]["released"]["why"], "large-inputs");
    lab.edit(PROBLEM, "20]", "1000000]").nxlab(&format!("{LIGHT} large.py")).expect(0, &["10 inputs"]);
    add(&lab, "--input [50] --fails-on large.py").expect(0, &["Added"]);
    lab.nxlab(&format!("{LIGHT} large.py")).expect(1, &[]);
}

#[test]
fn an_edited_or_deleted_check_is_noticed_from_the_target_alone() {
    let lab = lab();
    ["[50]", "[60]"]
        .iter()
        .for_each(|input| drop(add(&lab, &format!("--input {input} --fails-on large.py")).expect(0, &[])));
    let (whole, last) = (lab.read(CORPUS), id_of(&lab, 1));
    let [first, second] = [0, 1].map(|at| whole.lines().nth(at).unwrap());
    for damaged in [
        first,
        second,
        "",
        &whole.replace("[60]", "[6]"),
        &whole.replace(&format!("\"id\":\"{last}\","), "").replace("[60]", "[6]"),
    ] {
        lab.write(CORPUS, damaged).nxlab(&format!("{LIGHT} right.py")).expect(3, &["inconclusive", "edited"]);
        lab.nxlab("corpus list targets/twice").expect(1, &[]);
    }
    // As a merge and an editor may leave it.
    let resaved = format!("\u{feff}{}\r\n\r\n{first}", second.replace("\":", "\": "));
    lab.write(CORPUS, resaved).nxlab(&format!("{LIGHT} right.py")).expect(0, &["12 inputs"]);
    lab.write(CORPUS, first).nxlab(&format!("corpus release targets/twice {last} --why lost")).expect(0, &[]);
    lab.nxlab("corpus list targets/twice").expect(0, &[&last, "released: lost", "1 check in force, and 1 released"]);
    lab.nxlab(&format!("{LIGHT} right.py")).expect(0, &["11 inputs"]);
}

#[test]
fn a_line_written_by_hand_is_missed_too_in_git_or_not() {
    for in_git in [false, true] {
        let lab = lab();
        lab.write(CORPUS, "{\"input\": [50], \"expect\": 100, \"why\": \"format 1\"}");
        if in_git {
            git(&lab, "init");
            commit(&lab);
        }
        lab.nxlab(&format!("{LIGHT} large.py")).expect(1, &[]);
        fs::remove_file(lab.path(CORPUS)).unwrap();
        in_git.then(|| commit(&lab));
        assert!(!lab.path(SEAL).exists());
        lab.nxlab(&format!("{LIGHT} large.py"))
            .expect(3, &[if in_git { "git's history" } else { "an earlier gate run" }]);
    }
}

#[test]
fn a_newer_format_or_a_release_without_a_reason_is_refused() {
    let lab = lab();
    lab.write(CORPUS, "{\"release\": \"ab12\"}").nxlab("corpus list targets/twice").expect(2, &["no `why`"]);
    lab.write(CORPUS, "{\"format\": 4, \"novel\": 1}\n")
        .nxlab("corpus list targets/twice")
        .expect(2, &["format 4", "up to 3"]);
}

#[test]
fn published_results_verify_after_the_corpus_grows() {
    let lab = lab();
    lab.replies(&[on_three("return 7;")]);
    let publish = |name: &str| {
        lab.run_with(&format!("--substrates native --out results/{name}")).column("versions.csv", "inputs")
    };
    assert_eq!(publish("none"), ["10"]);
    lab.write(CORPUS, "{\"input\": [40]}");
    assert_eq!(publish("one"), ["11"]);
    add(&lab, "--input [50] --fails-on large.py").expect(0, &[]);
    lab.nxlab(&format!("corpus release targets/twice {} --why x", id_of(&lab, 0))).expect(0, &[]);
    add(&lab, "--input [60] --fails-on large.py").expect(0, &[]);
    assert_eq!(publish("two"), ["12"]);
    for name in ["none", "one", "two"] {
        assert!(!lab.nxlab(&format!("verify results/{name}")).expect(0, &[]).stdout.contains("Changed"));
    }
    lab.edit(CORPUS, "[40]", "[41]").nxlab("verify results/one").expect(1, &["corpus.jsonl"]);
}

#[test]
fn a_check_records_its_answer_so_that_a_changed_reference_cannot_excuse_the_fault() {
    let lab = lab();
    add(&lab, "--input [50] --fails-on large.py").expect(0, &[]);
    assert_eq!(listed(&lab)[0]["expect"], 100);
    lab.write(REFERENCE, "pub fn twice(x: i64) -> i64 { if x < 50 { x * 2 } else { 0 } }");
    lab.nxlab(&format!("{LIGHT} large.py")).expect(3, &["is expected to give 100, but the reference gives 0"]);
}

#[test]
fn a_check_with_no_answer_still_knows_the_file_that_it_failed() {
    let lab = lab();
    add(&lab, "--input [50] --fails-on large.py").expect(0, &[]);
    let line = serde_json::json!({"input": [50], "failed_on": listed(&lab)[0]["failed_on"]});
    lab.write(CORPUS, format!("{line}\n")).write("targets/twice/reference.py", lab.read("large.py"));
    [SEAL, REFERENCE].into_iter().for_each(|file| fs::remove_file(lab.path(file)).unwrap());
    lab.nxlab(&format!("{LIGHT} large.py")).expect(3, &["reference.py", "was seen to fail"]);
}

#[test]
fn a_command_that_was_interrupted_before_the_seal_seals_when_it_is_repeated() {
    let lab = lab();
    add(&lab, "--input [50] --fails-on large.py").expect(0, &[]);
    let sealed = lab.read(SEAL);
    fs::remove_file(lab.path(SEAL)).unwrap();
    add(&lab, "--input [50] --fails-on large.py").expect(0, &["already"]);
    assert_eq!(lab.read(SEAL), sealed);

    let release = format!("corpus release targets/twice {} --why obsolete", id_of(&lab, 0));
    lab.nxlab(&release).expect(0, &[]);
    let with_the_release = lab.read(SEAL);
    lab.write(SEAL, sealed).nxlab(&release).expect(2, &["released already"]);
    assert_eq!(lab.read(SEAL), with_the_release);
}
