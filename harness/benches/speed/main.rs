//! nxlab beside bare loops and its peers, and at scale. docs/measurements.md has the method and the figures.
//!
//! `cargo bench --bench speed` runs the parts rates, fixed-cost, scale and again. Name some after `--` to run only
//! those. The parts samples and all-samples need the public data, and run only if they are named.

#[path = "../../tests/cli/evalplus.rs"]
mod evalplus;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/cli/lab.rs"]
mod lab;
mod peers;
mod rates;
mod samples;
mod scale;
mod usage;
mod versions;

use std::fmt::Display;
use std::fs;
use std::path::PathBuf;

use serde_json::json;

use lab::{EXPERIMENT, Lab, REPLIES};
use usage::Usage;

const REPEATS: usize = 3;

/// A lab whose one experiment is on merge-intervals.
struct Runs {
    lab: Lab,
}

impl Runs {
    fn experiment(&self, language: &str, versions: &[String], inputs: usize) -> &Lab {
        let line = |(sample, code)| {
            let reply = format!("```{language}\n{code}\n```");
            format!(
                "{}\n",
                json!({"problem": "merge-intervals", "language": language, "sample": sample, "reply": reply})
            )
        };
        self.lab.write(REPLIES, versions.iter().enumerate().map(line).collect::<String>());
        self.lab.write(EXPERIMENT, "targets = ['merge-intervals']\ngenerators = ['model']\n");
        self.lab.set("languages", json!([language])).set("samples", versions.len()).set("inputs", inputs)
    }

    /// Runs the experiment. Also gives the share of answers that failed. Every version must have run.
    fn measure(&self, flags: &str) -> (Usage, f64) {
        let usage = Usage::of(&mut self.lab.command(&format!("run experiments/e --out out {flags}")));
        let rows = csv::Reader::from_path(self.lab.path("out/models.csv")).unwrap().into_deserialize().next();
        let model: lab::Row = rows.unwrap().unwrap();
        assert_eq!(model["live"], model["attempts"]);
        fs::remove_dir_all(self.lab.path("out")).unwrap();
        (usage, model["lambda"].parse().unwrap())
    }

    /// The compiler or interpreter that nxlab uses.
    fn tool(&self, name: &str) -> PathBuf {
        let doctor = self.lab.nxlab("doctor --json").json();
        let found = doctor["toolchains"].as_array().unwrap().iter().find(|tool| tool["name"] == name);
        found.unwrap()["path"].as_str().unwrap().into()
    }

    fn measure_right(&self, flags: &str) -> Usage {
        let (usage, lambda) = self.measure(flags);
        assert_eq!(lambda, 0.0);
        usage
    }
}

fn median(measure: impl Fn() -> f64) -> f64 {
    let mut values = [(); REPEATS].map(|()| measure());
    values.sort_by(f64::total_cmp);
    values[REPEATS / 2]
}

/// Prints a row of a Markdown table.
fn row(cells: &[&dyn Display]) {
    println!("| {} |", itertools::join(cells, " | "));
}

fn header(names: &[&str]) {
    println!("\n| {} |\n{}|", names.join(" | "), "|---".repeat(names.len()));
}

fn verdict(target: &str, is_met: bool) -> String {
    format!("{target}: {}", if is_met { "met" } else { "**missed**" })
}

/// A part's name, and what runs it.
type Part = (&'static str, fn(&Runs));

const DEFAULT_PARTS: [Part; 4] =
    [("rates", rates::rates), ("fixed-cost", samples::fixed_cost), ("scale", scale::scale), ("again", scale::again)];
const OTHER_PARTS: [Part; 2] = [("samples", samples::samples), ("all-samples", samples::all_samples)];

fn main() {
    let all = [DEFAULT_PARTS.as_slice(), &OTHER_PARTS].concat();
    let names = itertools::join(all.iter().map(|(name, _)| name), ", ");
    let named = |name: String| match all.iter().find(|(known, _)| *known == name) {
        Some(part) => *part,
        None => panic!("the parts are {names}"),
    };
    let wanted: Vec<Part> = std::env::args().skip(1).filter(|argument| argument != "--bench").map(named).collect();
    let runs = Runs { lab: Lab::new() };
    for (_, part) in if wanted.is_empty() { DEFAULT_PARTS.to_vec() } else { wanted } {
        part(&runs);
    }
}
