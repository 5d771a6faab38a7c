//! nxlab beside bare loops and its peers, and at scale. docs/performance.md has the method and the figures.
//!
//! `cargo bench --bench speed` runs every part. Name some after `--` to run only those: rates, scale, again.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/cli/lab.rs"]
mod lab;
mod peers;
mod rates;
mod scale;
mod usage;
mod versions;

use std::fmt::Display;
use std::fs;

use serde_json::json;

use lab::{EXPERIMENT, Lab, REPLIES};
use usage::Usage;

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

    fn measure_right(&self, flags: &str) -> Usage {
        let (usage, lambda) = self.measure(flags);
        assert_eq!(lambda, 0.0);
        usage
    }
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

fn main() {
    let parts = [("rates", rates::rates as fn(&Runs)), ("scale", scale::scale), ("again", scale::again)];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    assert!(
        wanted.iter().all(|name| parts.iter().any(|(part, _)| part == name)),
        "the parts are rates, scale and again"
    );
    let runs = Runs { lab: Lab::new() };
    for (_, part) in parts.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)) {
        part(&runs);
    }
}
