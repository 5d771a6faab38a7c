//! `--python`: another interpreter and its packages, still in the sandbox.

use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use super::{RIGHT, doubling, doubling_after};
use crate::lab::{Exit, Lab};

/// Returns the Python that nxlab pins, which it installs if need be.
pub fn pinned_python() -> PathBuf {
    let lab = Lab::of_benchmark(&doubling("T/0"), &[RIGHT]);
    lab.evaluate("");
    let doctor = lab.nxlab("doctor --json").json();
    let python = doctor["toolchains"].as_array().unwrap().iter().find(|tool| tool["name"] == "python");
    python.unwrap()["path"].as_str().unwrap().into()
}

/// Makes `.venv`, with one package, and returns that package's file.
pub fn add_environment(lab: &Lab) -> String {
    Exit::of(Command::new(pinned_python()).args(["-m", "venv", "--without-pip"]).arg(lab.path(".venv"))).expect(0, &[]);
    let release = lab.path(".venv/lib").read_dir().unwrap().next().unwrap().unwrap().file_name();
    let packages = format!(".venv/lib/{}/site-packages", release.display());
    lab.write(&format!("{packages}/doubler-1.5.dist-info/METADATA"), "Name: doubler\nVersion: 1.5\n");
    lab.write(&format!("{packages}/doubler.py"), RIGHT);
    format!("{packages}/doubler.py")
}

#[test]
fn samples_import_the_packages_of_the_interpreter_and_the_manifest_names_them() {
    let lab = Lab::of_benchmark(&doubling("T/0"), &["from doubler import f"]);
    let package = add_environment(&lab);
    let without = lab.evaluate("--details");
    assert_eq!(without.verdicts(), ["missing_dependency"]);
    without.exit.expect(0, &["`--python` gives"]);

    let run = lab.evaluate("--python .venv/bin/python --out out");
    assert_eq!(run.verdicts(), ["right"]);
    assert_eq!(run.manifest()["python_packages"], json!({"doubler": "1.5"}));
    assert_eq!(run.manifest()["python"], "../.venv/bin/python");
    lab.nxlab("verify out").expect(2, &["--python"]);
    lab.nxlab("verify out --python .venv").expect(0, &["reproduces"]);

    lab.edit(&package, "x * 2", "x * 3").edit(&package.replace(".py", "-1.5.dist-info/METADATA"), "1.5", "2");
    lab.nxlab("verify out --python .venv").expect(3, &["Python's packages"]);
}

#[test]
fn a_sample_reads_the_packages_and_can_do_no_more() {
    let lab = Lab::of_benchmark(&doubling("T/0"), &[RIGHT]);
    let package = lab.path(&add_environment(&lab));
    let probes = [
        format!("open({package:?}).read()"),
        format!("open({package:?}, 'a').write('#')"),
        format!("open({:?}).read()", lab.path("bench.jsonl")),
        "import os; os.fork() or os._exit(0)".to_owned(),
    ];
    let lines = probes.each_ref().map(|probe| json!({"task_id": "T/0", "solution": doubling_after(probe)}));
    lab.write("model.jsonl", super::json_lines(&lines));
    assert_eq!(lab.evaluate("--python .venv").statuses(), ["pass pass", "fail fail", "fail fail", "fail fail"]);
    assert_eq!(std::fs::read_to_string(&package).unwrap(), RIGHT);

    // Each probe works outside the sandbox.
    for probe in probes {
        Exit::of(Command::new(lab.path(".venv/bin/python")).args(["-c", &probe])).expect(0, &[]);
    }
}

#[test]
fn a_program_that_is_no_python_is_refused() {
    let lab = Lab::of_benchmark(&doubling("T/0"), &[RIGHT]);
    lab.nxlab("evaluate bench.jsonl model.jsonl --python absent/python").expect(2, &["no such program"]);
    lab.nxlab("evaluate bench.jsonl model.jsonl --python true").expect(2, &["not CPython 3.10"]);
}
