//! `nxlab diff`

use nxlab_core::error::Result;
use nxlab_engine::search::{Finding, FindingCollector, search_at_random};
use nxlab_report::Findings;

use super::hunting::Hunting;
use super::json_flag;
use crate::commands::exit::Exit;

/// Find and shrink disagreements among your own implementations of one function
#[derive(clap::Args)]
pub struct Diff {
    #[command(flatten)]
    hunting: Hunting,
    /// How many random inputs to draw
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(..=100_000_000))]
    inputs: u32,
    /// Run this input alone, as a JSON array of the arguments
    #[arg(long, value_name = "JSON", conflicts_with = "inputs")]
    input: Option<String>,
    /// Set each Python file against itself on exact fractions. That finds rounding errors, never a wrong formula
    #[arg(long, conflicts_with = "reference")]
    exact: bool,
}

impl Diff {
    pub fn execute(self) -> Result<Exit> {
        self.hunting.execute(self.exact, |mut sweep, _, listener| {
            if let Some(written) = &self.input {
                return replay(sweep, written);
            }
            let had_time = search_at_random(&mut sweep, self.inputs as usize, self.hunting.effort(), listener)?;
            let found = sweep.findings()?;
            let mut findings = Findings::new(sweep, &found);
            let seconds = self.hunting.seconds;
            findings.notes.extend(
                (!had_time).then(|| format!("The search stopped early, after {seconds} s. --seconds allows more.")),
            );
            Ok(findings)
        })
    }
}

fn replay(mut sweep: FindingCollector, written: &str) -> Result<Findings> {
    let problem = sweep.comparator.problem;
    let json = json_flag("--input", written, &problem.input_advice())?;
    let round = sweep.add_alone(&problem.read_input("--input", &json)?)?;
    Ok(Findings::new(sweep, Finding::of(round).as_slice()))
}
