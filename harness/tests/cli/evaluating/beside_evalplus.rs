//! EvalPlus 0.3.1 and nxlab judge the same samples. docs/measurements.md says where the public ones come from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use serde_json::Value;

use super::sources::Mirror;
use super::verdicts::lab_of_every_rule;
use crate::evalplus::{evalplus_verdicts, python_with_evalplus, read_gzipped};
use crate::lab::{Exit, Lab, Run};

/// The slice has the samples of the weakest model for every so-manyth problem.
const PROBLEM_STEP: usize = 6;
const MODEL: &str = "llama_3_1_8b_instruct.jsonl.gz";

fn published(path: &str) -> PathBuf {
    let folder = std::env::var_os("NXLAB_PUBLISHED").expect("NXLAB_PUBLISHED names the studies' folder");
    Path::new(&folder).join(path).canonicalize().expect("the file is in NXLAB_PUBLISHED")
}

/// Returns how many verdicts there are, and those that differ.
fn differences(lab: &Lab, problems: &Path, run: &Run) -> (usize, Vec<String>) {
    let python = python_with_evalplus(&super::own_python::pinned_python());
    let ours: HashMap<String, String> = run.column("versions.csv", "version").into_iter().zip(run.statuses()).collect();
    let theirs = evalplus_verdicts(&python, problems, &lab.path("model.jsonl"), &[]);
    assert_eq!(theirs.len(), ours.len());
    let mut differing = Vec::new();
    for verdict in &theirs {
        let text = |key: &str| verdict[key].as_str().unwrap();
        let version = format!("{}/model/python/{}", text("task_id"), verdict["sample"]);
        let statuses = format!("{} {}", text("base_status"), text("plus_status"));
        if ours[&version] != statuses {
            differing.push(format!("{version}: {} here, {statuses} in EvalPlus", ours[&version]));
        }
    }
    (theirs.len(), differing)
}

#[test]
#[ignore = "installs EvalPlus; .ci/run runs it"]
fn evalplus_gives_the_verdicts_that_the_tests_expect() {
    let lab = lab_of_every_rule();
    let (_, differing) = differences(&lab, &lab.path("bench.jsonl"), &lab.evaluate(""));
    assert_eq!(differing, [""; 0]);
}

#[test]
#[ignore = "needs the public samples, and installs EvalPlus; .ci/run runs it"]
fn a_slice_of_the_public_samples_gets_evalplus_s_verdicts() {
    let python = python_with_evalplus(&super::own_python::pinned_python());
    let mut verdicts = 0;
    let mut differing = Vec::new();
    for (name, file, folder) in
        [("humaneval+", "HumanEvalPlus.jsonl.gz", "humaneval"), ("mbpp+", "MbppPlus.jsonl.gz", "mbpp")]
    {
        let lab = Lab::new();
        let samples = read_gzipped(&published(&format!("incoherence/{folder}/{MODEL}")));
        let by_problem =
            samples.lines().chunk_by(|line| serde_json::from_str::<Value>(line).unwrap()["task_id"].take());
        lab.write("model.jsonl", by_problem.into_iter().step_by(PROBLEM_STEP).flat_map(|(_, lines)| lines).join("\n"));

        // This also holds the pinned hashes to the publishers' files.
        let problems = published(&format!("evalplus/{file}"));
        let mirror = Mirror::serving(file, std::fs::read(&problems).unwrap());
        let mut command: Command = lab.command(&format!("evaluate {name} model.jsonl --out out --python"));
        let run = lab.finish(command.arg(&python).env("NXLAB_BENCHMARK_MIRROR", mirror.url()));
        Exit::of(lab.command("verify out --no-install --python").arg(&python)).expect(0, &["reproduces"]);

        let (count, more) = differences(&lab, &problems, &run);
        verdicts += count;
        differing.extend(more);
    }
    assert!(verdicts > 800);
    // One sample near its time limit may go either way.
    assert!(differing.len() <= 1, "{differing:#?}");
}
