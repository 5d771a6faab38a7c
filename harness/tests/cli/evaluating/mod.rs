//! `nxlab evaluate`, on benchmarks of a few problems that are made here.

mod bad_files;
mod beside_evalplus;
mod folder;
mod limits;
pub mod own_python;
mod sources;
mod verdicts;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::lab::{Lab, Run};
pub use own_python::pinned_python;

pub const RIGHT: &str = "def f(x):\n    return x * 2\n";

/// A problem whose function is `f`. The first input is the base one, and the others are plus inputs.
fn task(task_id: &str, body: &str, inputs: Value) -> Value {
    let (base, plus) = inputs.as_array().unwrap().split_at(1);
    json!({
        "task_id": task_id,
        "prompt": "def f(x):\n",
        "entry_point": "f",
        "canonical_solution": format!("    {body}\n"),
        "base_input": base,
        "plus_input": plus,
        "atol": 0,
    })
}

/// Its base input is 0, and its plus inputs are 1 to 9.
pub fn doubling(task_id: &str) -> Value {
    task(task_id, "return 2 * x", (0..10).map(|x| json!([x])).collect())
}

/// A solution to [`doubling`] that first runs this statement.
pub fn doubling_after(statement: &str) -> String {
    format!("def f(x):\n    {statement}\n    return x * 2\n")
}

pub fn json_lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).join("")
}

impl Lab {
    /// Writes `bench.jsonl` with one problem, and `model.jsonl` with these solutions to it.
    pub fn of_benchmark(problem: &Value, solutions: &[impl AsRef<str>]) -> Self {
        let line = |solution: &str| json!({"task_id": problem["task_id"], "solution": solution});
        let lab = Self::new();
        lab.write("bench.jsonl", format!("{problem}\n"));
        lab.write("model.jsonl", json_lines(&solutions.iter().map(|code| line(code.as_ref())).collect_vec()));
        lab
    }

    pub fn evaluate(&self, flags: &str) -> Run {
        self.finish(&mut self.command(&format!("evaluate bench.jsonl model.jsonl {flags}")))
    }
}

impl Run {
    /// For each version, its two verdicts, such as `pass fail`.
    fn statuses(&self) -> Vec<String> {
        let versions = self.table("versions.csv");
        versions.iter().map(|row| format!("{} {}", row["base_status"], row["plus_status"])).collect()
    }
}
