//! `specs.jsonl`: what each problem asked for, so that a run's folder can show it without the experiment.

use std::collections::BTreeMap;
use std::path::Path;

use nxlab_core::error::Result;
use nxlab_core::files::write_whole;
use nxlab_core::problem::Problem;
use nxlab_core::text::{Text, json_line};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::line_format::check_line_format;
use super::tidy::tidy_name;

const SPECS: &str = "specs.jsonl";
const FORMAT: u32 = 1;

/// Each problem's spec, by its name in `versions.csv`.
#[derive(Default)]
pub struct Specs(BTreeMap<String, String>);

#[derive(Serialize, Deserialize)]
struct SpecLine {
    format: u32,
    problem: String,
    spec: String,
}

impl Specs {
    pub fn new(problems: &[Problem]) -> Self {
        let with_a_spec = problems.iter().filter(|problem| !problem.spec.is_empty());
        Self(with_a_spec.map(|problem| (tidy_name(&problem.name), problem.spec.clone())).collect())
    }

    /// A run from before the file was added has none.
    pub fn read(run: &Path) -> Result<Self> {
        let mut specs = Self::default();
        let Some(text) = Text::read(&run.join(SPECS))? else {
            return Ok(specs);
        };
        for (place, line) in text.filled_lines() {
            let line: SpecLine = json_line(&place, line, "docs/files.md")?;
            check_line_format(&place, line.format, FORMAT)?;
            specs.0.insert(line.problem, line.spec);
        }
        Ok(specs)
    }

    pub fn save(&self, run: &Path) -> Result<()> {
        let mut lines = String::new();
        for (problem, spec) in self.0.clone() {
            lines += &format!("{}\n", json!(SpecLine { format: FORMAT, problem, spec }));
        }
        write_whole(&run.join(SPECS), lines)
    }

    pub(super) fn of(&self, problem: &str) -> Option<&str> {
        self.0.get(problem).map(String::as_str)
    }
}
