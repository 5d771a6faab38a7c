//! No proof, no close.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{CORPUS, LIGHT, commit, git, lab, python};
use crate::lab::{Exit, Lab, PROBLEM, REFERENCE};

const CHECK: &str = "gate --check proofs/p.json";

fn prove(lab: &Lab, files: &str) {
    lab.nxlab(&format!("{LIGHT} {files} --proof proofs/p.json")).expect(0, &["proofs/p.json"]);
}

/// As someone who knows the format would.
fn forge(lab: &Lab, change: impl FnOnce(&mut Value)) {
    let mut proof: Value = serde_json::from_str(&lab.read("proofs/p.json")).unwrap();
    change(&mut proof);
    proof["digest"].take();
    proof["digest"] = json!(hex::encode(Sha256::digest(proof.to_string())));
    lab.write("proofs/p.json", proof.to_string());
}

#[test]
fn a_proof_holds_until_anything_that_it_names_changes() {
    let lab = lab();
    lab.nxlab(CHECK).expect(1, &["no such file"]);
    lab.nxlab(&format!("{LIGHT} three.py --proof proofs/p.json")).expect(1, &[]);
    assert!(!lab.path("proofs/p.json").exists());
    prove(&lab, "three.py right.py");
    let proof: Value = serde_json::from_str(&lab.read("proofs/p.json")).unwrap();
    let (ran, unrun) = (|inputs| json!({"passed": true, "inputs": inputs}), Value::Null);
    let checks = json!({
        "build": ran(None), "edge_cases": ran(Some(10)), "corpus": unrun, "battery": unrun,
        "invariants": unrun, "substrates": unrun, "fuzzing": unrun,
    });
    assert_eq!((&proof["candidates"][0]["checks"], proof["candidates"].as_array().unwrap().len()), (&checks, 1));

    for file in ["right.py", PROBLEM, REFERENCE, "targets/twice/spec.md", "gate.toml"] {
        let before = lab.read(file);
        lab.write(file, format!("{before}\n")).nxlab(CHECK).expect(1, &[&format!("{file} has changed")]);
        lab.write(file, before.replace('\n', "\r\n"));
    }
    for file in [CORPUS, "targets/twice/checks.rs"] {
        lab.write(file, "\n").nxlab(CHECK).expect(1, &[&format!("{file} is new")]);
        fs::remove_file(lab.path(file)).unwrap();
    }
    lab.nxlab(CHECK).expect(0, &["holds"]);
    Exit::of(lab.command("gate --check p.json").current_dir(lab.path("proofs"))).expect(0, &["../right.py"]);
    lab.nxlab(&format!("{CHECK} --mode standard")).expect(1, &["of light mode"]);
    forge(&lab, |proof| proof["toolchain"]["rust"] = json!("1.0.0"));
    lab.nxlab(CHECK).expect(1, &["rust was 1.0.0"]);
    lab.edit("proofs/p.json", "light", "full").nxlab(CHECK).expect(1, &["edited"]);
    lab.write("proofs/p.json", "{\"nxlab_proof\": 3}").nxlab(CHECK).expect(2, &["format 3"]);
    lab.write("proofs/p.json", "{").nxlab(CHECK).expect(1, &["no proof"]);
}

#[test]
fn a_proof_holds_in_its_own_commit_and_in_the_one_that_records_it() {
    let lab = lab();
    git(&lab, "init");
    commit(&lab);
    prove(&lab, "right.py");
    lab.nxlab(CHECK).expect(0, &[]);
    git(&lab, "commit --allow-empty --message other");
    lab.nxlab(CHECK).expect(1, &["the commit was"]);
    prove(&lab, "right.py");
    commit(&lab);
    git(&lab, &format!("clone --depth 1 file://{} clone", lab.path("").display()));
    Exit::of(lab.command(CHECK).current_dir(lab.path("clone"))).expect(0, &[]);
    assert!(!lab.path("clone/.nxlab").exists());
    git(&lab, "commit --allow-empty --message later");
    lab.nxlab(CHECK).expect(1, &["the commit was"]);
    lab.nxlab(&format!("{CHECK} --any-commit")).expect(0, &[]);
}

#[test]
fn a_rerun_trusts_neither_the_verdict_nor_the_mode() {
    let lab = lab();
    lab.write("other.py", python("x + x"));
    prove(&lab, "right.py other.py");
    lab.nxlab(&format!("{CHECK} --rerun")).expect(0, &["bears it out"]);
    let wrong = lab.read("three.py");
    forge(lab.write("other.py", &wrong), |proof| {
        proof["candidates"][1]["sha256"] = json!(hex::encode(Sha256::digest(&wrong)))
    });
    lab.nxlab(CHECK).expect(0, &[]);
    lab.nxlab(&format!("{CHECK} --rerun")).expect(1, &["twice(3) gives 7"]);

    prove(lab.edit(PROBLEM, "tier = 0", "tier = 1"), "large.py");
    lab.nxlab(&format!("{CHECK} --rerun")).expect(1, &["twice(50)", "standard mode"]);
}

#[test]
fn a_proof_is_void_once_the_lab_knows_better() {
    let lab = lab();
    prove(&lab, "large.py");
    lab.nxlab(&format!("{LIGHT} large.py --function other")).expect(1, &[]);
    lab.nxlab(CHECK).expect(0, &[]);
    lab.nxlab("gate targets/twice large.py --mode standard").expect(1, &[]);
    lab.nxlab(CHECK).expect(1, &["large.py has since failed, in run 3"]);
    lab.nxlab("health mark 3 false-positive --why x").expect(0, &[]);
    lab.nxlab(CHECK).expect(0, &[]);
    lab.nxlab("health mark 1 false-negative --why x").expect(0, &[]);
    lab.nxlab(CHECK).expect(1, &["marked false-negative"]);
}

#[test]
fn a_link_is_bound_by_its_own_name_and_a_proof_in_conflict_is_replaced() {
    let lab = lab();
    let link = |to: &str| std::os::unix::fs::symlink(to, lab.path("current.py")).unwrap();
    link("right.py");
    prove(&lab, "current.py");
    lab.edit("proofs/p.json", "  \"at\"", "<<<<<<< HEAD\n  \"at\"").nxlab(CHECK).expect(1, &["no proof"]);
    prove(&lab, "current.py");
    fs::remove_file(lab.path("current.py")).unwrap();
    link("three.py");
    lab.nxlab(CHECK).expect(1, &["current.py has changed"]);
}
