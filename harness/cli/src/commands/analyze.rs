//! `nxlab analyze`

use std::path::PathBuf;

use itertools::Itertools;
use nxlab_api::workflow::analyze::{AnalyzeRequest, analyze};
use nxlab_api::workflow::stored::StoredRun;
use nxlab_core::error::Result;
use nxlab_stats::Choices;

use super::exit::Exit;
use super::reporting::{Reporting, unit_size};
use super::view::View;
use super::warn;

/// Make tables, plots and a report page from a versions.csv and a failures.csv, ours or anyone's
#[derive(clap::Args)]
#[command(after_help = "On a run folder, the defaults are that run's own.")]
pub struct Analyze {
    /// The folder that holds the two files
    dir: PathBuf,
    /// The columns of versions.csv to group by [default: problem,tier,model,language]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    by: Option<Vec<String>>,
    /// Versions in a unit [default: 3]
    #[arg(long, value_parser = unit_size)]
    n: Option<usize>,
    /// Where to write: an earlier analysis there is replaced [default: results/scratch/NAME-analysis-NUMBER]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// For sampled units and permutation tests [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// Print the derived tables as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reporting: Reporting,
}

impl Analyze {
    pub fn execute(self) -> Result<Exit> {
        let stored = StoredRun::read_whole(&self.dir)?;
        let request = AnalyzeRequest {
            choices: self.choices(stored.choices()),
            formats: self.reporting.formats(),
            out: self.out.clone(),
        };
        let written = analyze(&stored, &request, |report| View::of(report, self.json, self.reporting.details))?;
        written.warnings.iter().for_each(warn);
        View::print(written, "The analysis is in")?;
        Ok(Exit::Done)
    }

    /// Each flag that was given replaces its default.
    fn choices(&self, defaults: Choices) -> Choices {
        let tidy = |columns: &Vec<String>| columns.iter().map(|column| column.trim().to_lowercase()).unique().collect();
        Choices {
            by: self.by.as_ref().map(tidy),
            n: self.n.unwrap_or(defaults.n),
            seed: self.seed.unwrap_or(defaults.seed),
            constants: self.reporting.constants(defaults.constants),
        }
    }
}
