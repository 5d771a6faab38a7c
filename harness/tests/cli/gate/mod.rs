//! The corpus, the gate and its health, on `twice` with candidates in Python.

mod corpus;
mod formats;
mod gating;
mod health;
mod proofs;
mod state;
mod studies;

use std::process::Command;

use crate::lab::{Exit, Lab};

const CORPUS: &str = "targets/twice/corpus.jsonl";
const SEAL: &str = "targets/twice/corpus.seal";
const LIGHT: &str = "gate targets/twice --mode light";

fn python(expression: &str) -> String {
    format!("def twice(x):\n    return {expression}\n")
}

/// `three.py` fails an edge case, and `large.py` only inputs from 50 up.
fn lab() -> Lab {
    let lab = Lab::new();
    lab.write("right.py", python("x * 2")).write("three.py", python("7 if x == 3 else x * 2"));
    lab.write("large.py", python("x * 2 if x < 50 else 0")).write("gate.toml", "inputs = 40\nfuzz_seconds = 1\n");
    lab
}

fn add(lab: &Lab, flags: &str) -> Exit {
    lab.nxlab(&format!("corpus add targets/twice --why regression {flags}"))
}

/// Runs the command that follows `lead` in what nxlab printed, with the `answer` filled in.
fn paste(lab: &Lab, printed: &str, lead: &str, answer: &str) -> Exit {
    let line = printed.split_once(lead).expect(printed).1.lines().next().unwrap();
    Exit::of(lab.command("").args(&shlex::split(&line.replace("RIGHT_ANSWER", answer)).unwrap()[1..]))
}

pub fn git(lab: &Lab, arguments: &str) {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]).args(arguments.split_whitespace());
    Exit::of(command.current_dir(lab.path("")).env("GIT_CONFIG_GLOBAL", "/dev/null")).expect(0, &[]);
}

pub fn commit(lab: &Lab) {
    git(lab, "add --all");
    git(lab, "commit --allow-empty --message change");
}
