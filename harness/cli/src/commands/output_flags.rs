//! The flags that `run` and `merge` share, for what follows the battery.

use nxlab_api::workflow::Written;
use nxlab_api::workflow::run::Outputs;
use nxlab_core::error::Result;
use nxlab_engine::diff::MAX_SEARCH_SECONDS;
use nxlab_report::Report;
use nxlab_stats::Constants;

use super::exit::Exit;
use super::reporting::Reporting;
use super::view::View;

#[derive(clap::Args)]
pub struct OutputFlags {
    /// Then fuzz the versions that passed the battery, for this long on each problem. No λ changes
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=MAX_SEARCH_SECONDS))]
    fuzz: Option<u64>,
    /// Then try example tests, invariants, a second substrate, peer fuzzing and mutation testing, for c_res.csv
    #[arg(long)]
    practices: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

impl OutputFlags {
    pub fn without_follow_ups(json: bool, reporting: Reporting) -> Self {
        Self { fuzz: None, practices: false, json, reporting }
    }

    pub fn outputs(&self) -> Outputs {
        Outputs {
            fuzz_seconds: self.fuzz,
            practices: self.practices,
            constants: self.reporting.constants(Constants::default()),
            formats: self.reporting.formats(),
        }
    }

    pub fn view(&self) -> impl FnOnce(&Report) -> View {
        |report| View::of(report, self.json, self.reporting.details)
    }

    pub fn print(&self, written: Written<View>) -> Result<Exit> {
        View::print(written, "The run is in")?;
        Ok(Exit::Done)
    }
}
