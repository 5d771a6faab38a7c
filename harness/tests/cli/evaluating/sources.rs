//! Benchmarks that are fetched by name, and those that an experiment names.

use std::sync::Arc;

use serde_json::json;
use tiny_http::{Response, Server};

use super::bad_files::gzipped;
use super::{RIGHT, doubling, doubling_after, json_lines};
use crate::lab::{EXPERIMENT, Exit, GENERATOR, Lab};

/// A server on loopback that has one file.
pub struct Mirror(Arc<Server>);

impl Mirror {
    pub fn serving(name: &'static str, bytes: Vec<u8>) -> Self {
        let mirror = Self(Server::http("127.0.0.1:0").unwrap().into());
        let server = mirror.0.clone();
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let status = if request.url() == format!("/{name}") { 200 } else { 404 };
                let _ = request.respond(Response::from_data(bytes.clone()).with_status_code(status));
            }
        });
        mirror
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.0.server_addr())
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

#[test]
fn a_fetched_file_must_have_the_pinned_hash() {
    let lab = Lab::of_benchmark(&doubling("HumanEval/0"), &[RIGHT]);
    let mirror = Mirror::serving("HumanEvalPlus.jsonl.gz", gzipped(&lab.read("bench.jsonl")));
    let evaluate = |arguments: &str| {
        let mut command = lab.command(&format!("evaluate {arguments}"));
        Exit::of(command.env("NXLAB_BENCHMARK_MIRROR", mirror.url()).env("NXLAB_CACHE", lab.path("cache")))
    };
    evaluate("humaneval+ model.jsonl").expect(3, &["is not the file that nxlab pins"]);
    evaluate("mbpp+ model.jsonl").expect(3, &["404", "MbppPlus.jsonl.gz yourself"]);
    evaluate("humaneval+ model.jsonl --no-install").expect(3, &["--no-install forbids"]);
    assert!(!lab.path("cache/benchmarks").exists());
}

fn experiment_on_a_benchmark() -> Lab {
    let lab = Lab::new();
    lab.write("experiments/e/bench.jsonl", json_lines(&["T/0", "T/1"].map(doubling)));
    lab.write(EXPERIMENT, "benchmark = 'bench.jsonl'\ngenerators = ['model']\nsamples = 1\n");
    lab
}

#[test]
fn an_experiment_generates_its_replies_to_a_benchmark() {
    let lab = experiment_on_a_benchmark();
    lab.write("reply.md", format!("```python\n{}```", doubling_after("if x == 3: return 7")));
    lab.write(GENERATOR, format!("provider = 'command'\ncommand = {}\n", json!(["cat", lab.path("reply.md")])));
    lab.nxlab("check experiments/e").expect(0, &["T/1"]);
    let run = lab.run_with("--generate --out out");
    assert_eq!(run.verdicts(), ["3 wrong 7"; 2]);
    assert_eq!(run.column("pass_at_k.csv", "pass_base")[0], "1");
    assert!(run.read("evalplus/model_eval_results.json").contains("T/1"));
    lab.nxlab("verify out").expect(0, &["reproduces"]);
    lab.nxlab("run experiments/e --fuzz 1").expect(2, &["no types to draw"]);
}

#[test]
fn prompts_for_a_benchmark_go_out_and_come_back_as_files() {
    let lab = experiment_on_a_benchmark();
    lab.nxlab("prompts experiments/e --generator model --out box").expect(0, &[]);
    assert!(lab.read("box/T@1.python.0.prompt.md").contains("```python\ndef f(x):\n"));
    lab.write("box/T@0.python.0.reply.md", RIGHT).write("box/T@1.python.0.reply.md", "No.");
    lab.nxlab("import experiments/e box --generator model").expect(0, &[]);
    assert_eq!(lab.run().verdicts(), ["right", "no_code"]);
}

#[test]
fn keys_that_a_benchmark_would_ignore_are_refused() {
    experiment_on_a_benchmark().set("targets", "['twice']").is_refused(&["experiment.toml:4", "`targets` can't go"]);
    experiment_on_a_benchmark().set("inputs", 5).is_refused(&["`inputs` can't go with `benchmark`"]);
    experiment_on_a_benchmark().set("languages", "['rust']").is_refused(&["Python alone"]);
    Lab::with(&["No."]).set("exhaustive", true).is_refused(&["`exhaustive` needs a `benchmark`"]);
}
