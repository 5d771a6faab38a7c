//! The built-in references of tier 3 against npm's and Cargo's semver, and against exact fractions in Python.

use std::process::Command;

use itertools::Itertools;
use semver::Version;
use serde_json::{Value, json};

use crate::lab::{Exit, Lab, REPLIES};
use crate::oracles::battery;

const ORACLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/harness/tests/oracles");

/// Runs the oracle as a version.
fn agrees_with_python(target: &str) {
    let oracle = std::fs::read_to_string(format!("{ORACLES}/{}.py", target.replace('-', "_"))).unwrap();
    let lab = Lab::speaking("python");
    lab.set("targets", json!([target])).set("inputs", 2000);
    lab.write(REPLIES, json!({"problem": target, "language": "python", "sample": 0, "reply": oracle}).to_string());
    let run = lab.run_with("--substrates native");
    assert!(!run.exit.stderr.contains("would change the input"));
    assert_eq!(run.verdicts(), ["right"]);
}

#[test]
fn invoice_tax() {
    agrees_with_python("invoice-tax");
}

#[test]
fn track_geometry() {
    agrees_with_python("track-geometry");
}

/// The one that nxlab runs, which comes with npm.
fn node(lab: &Lab) -> Command {
    lab.replies(&["const twice = (x) => x * 2;"]).run_with("--substrates native");
    let found: Value = serde_json::from_str(&lab.nxlab("doctor --json").stdout).unwrap();
    let node = found["toolchains"].as_array().unwrap().iter().find(|part| part["name"] == "node").unwrap();
    Command::new(node["path"].as_str().unwrap())
}

#[test]
fn version_range() {
    let never_right = "fn version_range(_: String, _: Vec<String>) -> Vec<String> { vec![String::new()] }";
    let battery = battery::<(String, Vec<String>), Vec<String>>("version-range", never_right);
    let valid =
        |versions: &[String]| versions.iter().filter(|version| Version::parse(version).is_ok()).cloned().collect_vec();
    let questions = battery.iter().map(|((constraint, versions), _)| (constraint, valid(versions))).collect_vec();
    let lab = Lab::speaking("javascript");
    let questions =
        std::fs::File::open(lab.write("questions", json!(questions).to_string()).path("questions")).unwrap();
    let npm = Exit::of(node(&lab).arg(format!("{ORACLES}/version_range.js")).stdin(questions)).expect(0, &[]);
    let accepted: Vec<Vec<String>> = serde_json::from_str(&npm.stdout).unwrap();
    for ((input, answer), mut accepted) in battery.iter().zip_eq(accepted) {
        accepted.sort_by(|a, b| Version::parse(a).unwrap().cmp_precedence(&Version::parse(b).unwrap()));
        assert_eq!(&accepted, answer, "{input:?}");
    }
    let with_a_prerelease = battery
        .iter()
        .filter(|(_, answer)| answer.iter().any(|version| !Version::parse(version).unwrap().pre.is_empty()));
    assert!(with_a_prerelease.count() > 50);
}
