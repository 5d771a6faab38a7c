//! `nxlab health`

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_gate::evidence::MarkKind;
use nxlab_gate::health::{self, HealthRequest, MarkRequest};
use nxlab_gate::text::health as text;
use nxlab_generate::Spending;

use super::exit::Exit;
use super::progress::with_progress;
use super::spending::amount;
use super::{print, reason};

/// Measure the gate itself, from the runs in .nxlab/evidence.db
#[derive(clap::Args)]
pub struct Health {
    #[command(subcommand)]
    action: Option<HealthAction>,
    /// The lab's folder [default: the nearest that has a .nxlab, from the current one up]
    #[arg(long, value_name = "DIR", global = true)]
    lab: Option<PathBuf>,
    /// Also get this model's cold second opinion on the same rows. May be repeated
    #[arg(long, value_name = "GENERATOR")]
    ask: Vec<String>,
    /// Stop before the calls could cost more, in the currency of the generators' `prices`
    #[arg(long, value_name = "AMOUNT", requires = "ask", value_parser = amount)]
    max_cost: Option<f64>,
    /// Print the report as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum HealthAction {
    /// Record what a person later learned of a run
    Mark {
        /// The run's number, as the gate printed it
        run: usize,
        #[arg(value_parser = super::words::mark())]
        mark: MarkKind,
        /// The reason
        #[arg(long, value_name = "TEXT", value_parser = reason)]
        why: String,
    },
}

impl Health {
    pub fn execute(self) -> Result<Exit> {
        match &self.action {
            Some(HealthAction::Mark { run, mark, why }) => self.mark(*run, *mark, why),
            None => self.review(),
        }
    }

    fn review(&self) -> Result<Exit> {
        let spending = Spending::at_most(self.max_cost);
        let request = HealthRequest { lab: self.lab.clone(), generators: self.ask.clone(), spending };
        let report = with_progress(|listener| health::review(&request, listener))?;
        if self.json {
            print(text::report_json(&report))?;
        } else {
            print(text::report_text(&report))?;
        }
        Ok(if report.lacks_an_opinion() { Exit::CouldNotFindOut } else { Exit::Done })
    }

    fn mark(&self, run: usize, kind: MarkKind, why: &str) -> Result<Exit> {
        let request = MarkRequest { lab: self.lab.clone(), run, kind, why: why.to_owned() };
        let report = health::mark_run(&request)?;
        if self.json {
            print(text::mark_json(&report))?;
        } else {
            print(text::mark_text(&report))?;
        }
        Ok(Exit::Done)
    }
}
