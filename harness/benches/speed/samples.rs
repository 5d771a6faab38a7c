//! Many small versions: the fixed cost of one, and the public samples beside EvalPlus.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::evalplus::{evalplus_verdicts, python_with_evalplus, read_gzipped};
use crate::usage::Usage;
use crate::{Runs, header, median, row, verdict};

const VERSIONS: usize = 2000;
/// The file of each benchmark's problems, and the folder of its samples.
const BENCHMARKS: [(&str, &str); 2] = [("HumanEvalPlus.jsonl.gz", "humaneval"), ("MbppPlus.jsonl.gz", "mbpp")];

/// CPU seconds for the samples alone, without the references.
#[derive(Default)]
struct SampleTimes {
    samples: usize,
    evalplus: f64,
    native: f64,
    both: f64,
}

impl Runs {
    fn evaluate(&self, problems: &Path, samples: &[PathBuf], python: Option<&Path>, flags: &str) -> Usage {
        let mut command = self.lab.command(&format!("evaluate --out out {flags}"));
        command.arg(problems).args(samples);
        if let Some(python) = python {
            command.arg("--python").arg(python);
        }
        let usage = Usage::of(&mut command);
        fs::remove_dir_all(self.lab.path("out")).unwrap();
        usage
    }

    fn write_samples(&self, samples: impl Iterator<Item = Value>) -> [PathBuf; 1] {
        self.lab.write("model.jsonl", samples.map(|sample| format!("{sample}\n")).join(""));
        [self.lab.path("model.jsonl")]
    }
}

/// What each further version adds, where it has next to nothing to do.
pub fn fixed_cost(runs: &Runs) {
    let problems = (0..VERSIONS / 10).map(|number| {
        json!({
            "task_id": format!("T/{number}"), "prompt": "", "entry_point": "f", "atol": 0,
            "canonical_solution": "def f(x): return x", "base_input": [[0]], "plus_input": [[1]],
        })
    });
    runs.lab.write("bench.jsonl", problems.map(|problem| format!("{problem}\n")).join(""));
    let cpu_seconds = |count: usize| {
        let solution = |number| format!("from typing import List\ndef f(x):\n    return x + 0 * {number}\n");
        let sample =
            |number| json!({"task_id": format!("T/{}", number % (VERSIONS / 10)), "solution": solution(number)});
        let samples = runs.write_samples((0..count).map(sample));
        runs.evaluate(&runs.lab.path("bench.jsonl"), &samples, None, "").cpu_seconds
    };
    cpu_seconds(1);
    let milliseconds = median(|| 1000.0 * (cpu_seconds(2 * VERSIONS) - cpu_seconds(VERSIONS)) / VERSIONS as f64);
    header(&["a Python version", "CPU ms", "target"]);
    row(&[&"its fixed cost", &format!("{milliseconds:.1}"), &verdict("5", milliseconds <= 5.0)]);
}

/// One public sample of each problem, with the models taking turns.
pub fn samples(runs: &Runs) {
    let python = python_with_evalplus(&runs.tool("python"));
    let mut times = SampleTimes::default();
    for (file, folder) in BENCHMARKS {
        let problems = published().join("evalplus").join(file);
        let models = models_in(folder).iter().map(|path| first_samples(path)).collect_vec();
        let slice = (0..models[0].len()).map(|problem| models[problem % models.len()][problem].clone()).collect_vec();

        let empty = slice.iter().map(|sample| json!({"task_id": sample["task_id"], "reply": ""}));
        let references = runs.evaluate(&problems, &runs.write_samples(empty), Some(&python), "").cpu_seconds;
        times.samples += slice.len();
        let samples = runs.write_samples(slice.into_iter());
        let cpu_seconds = |flags| runs.evaluate(&problems, &samples, Some(&python), flags).cpu_seconds - references;
        times.native += cpu_seconds("");
        times.both += cpu_seconds("--substrates native,wasm");
        let verdicts = evalplus_verdicts(&python, &problems, &samples[0], &["--every-input"]);
        times.evalplus += verdicts.iter().map(|verdict| verdict["cpu_seconds"].as_f64().unwrap()).sum::<f64>();
    }
    header(&[&format!("{} public samples", times.samples), "CPU seconds", "against EvalPlus", "target"]);
    row(&[&"EvalPlus, on every input", &times.evalplus.round(), &"", &""]);
    for (name, seconds, least) in [("nxlab, native", times.native, 3.0), ("nxlab, both substrates", times.both, 1.0)] {
        let speed = times.evalplus / seconds;
        row(&[
            &name,
            &seconds.round(),
            &format!("{speed:.1} × its speed"),
            &verdict(&least.to_string(), speed >= least),
        ]);
    }
}

/// All the public samples, with their tables and pages.
pub fn all_samples(runs: &Runs) {
    let python = python_with_evalplus(&runs.tool("python"));
    header(&["all the public samples", "seconds", "CPU seconds", "MiB"]);
    for (file, folder) in BENCHMARKS {
        let usage = runs.evaluate(&published().join("evalplus").join(file), &models_in(folder), Some(&python), "");
        row(&[&file, &usage.seconds.round(), &usage.cpu_seconds.round(), &usage.mib.round()]);
    }
}

fn published() -> PathBuf {
    let folder = std::env::var_os("NXLAB_PUBLISHED").expect("NXLAB_PUBLISHED names the data; see docs/measurements.md");
    fs::canonicalize(folder).unwrap()
}

fn models_in(folder: &str) -> Vec<PathBuf> {
    let entries = published().join("incoherence").join(folder).read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).sorted().collect()
}

/// A model's first sample of each problem.
fn first_samples(path: &Path) -> Vec<Value> {
    let samples = read_gzipped(path).lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect_vec();
    samples.into_iter().unique_by(|sample| sample["task_id"].to_string()).collect()
}
