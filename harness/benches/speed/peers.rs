//! What nxlab is measured beside, on the same versions, inputs and toolchains.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::Command;

use serde_json::json;

use crate::evalplus::python_with_evalplus;
use crate::lab::Exit;
use crate::{Runs, versions};

pub struct Peers<'a> {
    runs: &'a Runs,
    inputs: usize,
}

fn succeed(command: &mut Command) -> String {
    Exit::of(command).expect(0, &[]).stdout
}

impl<'a> Peers<'a> {
    /// Takes the battery from the `inputs.csv` of a version that fails every input.
    pub fn new(runs: &'a Runs, random_inputs: usize) -> Self {
        let wrong = versions::right("rust")[0].replace("\nout\n", "\nvec![(1, 0)]\n");
        let run = runs.experiment("rust", &[wrong], random_inputs).run();
        let [mut inputs, mut answers] =
            ["inputs.jsonl", "answers.jsonl"].map(|name| BufWriter::new(File::create(runs.lab.path(name)).unwrap()));
        let rows = csv::Reader::from_path(run.folder.join("inputs.csv")).unwrap().into_records().map(Result::unwrap);
        let written = rows.map(|row| writeln!(inputs, "{}", &row[2]).and(writeln!(answers, "{}", &row[3])).unwrap());
        Self { runs, inputs: written.count() }
    }

    /// Evaluations for each CPU second.
    fn rate(&self, language: &str, command: &mut Command) -> f64 {
        let versions = versions::right(language);
        self.runs.lab.write("versions.json", json!(versions).to_string());
        let seconds: f64 = succeed(command.current_dir(self.runs.lab.path("."))).trim().parse().unwrap();
        (versions.len() * self.inputs) as f64 / seconds
    }

    /// A function that measures it once more.
    pub fn bare_rust(&self) -> impl Fn() -> f64 {
        let all = versions::right("rust");
        let modules = all.iter().enumerate().map(|(number, code)| format!("mod v{number} {{ {code} }}\n"));
        let names: String = (0..all.len()).map(|number| format!("v{number}::merge_intervals,")).collect();
        let list = format!("const VERSIONS: &[fn(Intervals) -> Intervals] = &[{names}];");
        let lab = &self.runs.lab;
        lab.write("bare.rs", [include_str!("peers/bare.rs"), &modules.collect::<String>(), &list].concat());
        let flags = ["--edition=2021", "-Copt-level=3", "-Coverflow-checks=on", "-Clinker=cc", "bare.rs"];
        succeed(Command::new(self.runs.tool("rust")).args(flags).current_dir(lab.path(".")));
        || self.rate("rust", &mut Command::new(lab.path("bare")))
    }

    /// `peer` is `bare` or `evalplus`.
    pub fn python(&self, peer: &str) -> f64 {
        let mut command = Command::new(python_with_evalplus(&self.runs.tool("python")));
        self.rate("python", command.args(["-c", include_str!("peers/peers.py"), peer]))
    }

    /// `peer` is `bare` or `json`.
    pub fn node(&self, peer: &str) -> f64 {
        self.runs.lab.write("peers.cjs", include_str!("peers/peers.js"));
        self.rate("javascript", Command::new(self.runs.tool("node")).args(["peers.cjs", peer]))
    }
}
