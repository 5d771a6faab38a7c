//! `nxlab verify`

use std::path::PathBuf;

use nxlab_api::VerifyVerdict;
use nxlab_api::workflow::stored::Moved;
use nxlab_api::workflow::verify::{Rerun, VerifyRequest};
use nxlab_core::error::Result;
use serde_json::json;

use super::exit::Exit;
use super::machine::MachineFlags;
use super::print;
use super::progress::with_progress;
use super::running::PythonFlag;

/// Run a published result's experiment again, and compare every table
#[derive(clap::Args)]
pub struct Verify {
    /// The finished run's folder, such as results/nx
    results: PathBuf,
    /// The experiment's folder, if it has moved. For `evaluate`, the folder that holds its files
    #[arg(long, value_name = "DIR")]
    experiment: Option<PathBuf>,
    #[command(flatten)]
    python: PythonFlag,
    /// Of a study that runs the gate, run only the first part again. The study of public samples always runs only its slice
    #[arg(long)]
    quick: bool,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Verify {
    pub fn execute(self) -> Result<Exit> {
        let request = VerifyRequest {
            results: self.results.clone(),
            moved: Moved { experiment: self.experiment.clone(), python: self.python.python.clone() },
            machine: self.machine.options(),
            quick: self.quick,
        };
        let rerun = with_progress(|listener| nxlab_studies::rerun(&request, listener))?;
        let comparison = rerun.compare_with(&self.results)?;

        let (exit, verdict) = match comparison.verdict {
            VerifyVerdict::Reproduced if rerun.is_partial => (Exit::Done, "reproduced_in_part"),
            VerifyVerdict::Reproduced => (Exit::Done, "reproduced"),
            VerifyVerdict::Differs => (Exit::CheckFailed, "differs"),
            _ => (Exit::CouldNotFindOut, "inconclusive"),
        };
        if self.json {
            print(json!({
                "verdict": verdict,
                "differences": comparison.differences,
                "changed": rerun.changes,
                "rules": comparison.corrections.json(),
            }))?;
            return Ok(exit);
        }

        print(format_args!("{} {}", self.results.display(), headline(comparison.verdict, &rerun)))?;
        for difference in &comparison.differences {
            print(format_args!("  {difference}"))?;
        }
        for line in comparison.corrections.lines() {
            print(line)?;
        }
        if !rerun.changes.is_empty() {
            print(format_args!("Changed since it was published: {}.", rerun.changes.join(", ")))?;
        }
        Ok(exit)
    }
}

/// The rest of a sentence that starts with the result's folder.
fn headline(verdict: VerifyVerdict, rerun: &Rerun) -> String {
    match (verdict, &rerun.tables[..]) {
        (VerifyVerdict::Reproduced, [table, others @ ..]) if rerun.is_partial => {
            let whole: String = others.iter().map(|other| format!(", and so is {}", other.name)).collect();
            let rows = table.rows();
            format!(
                "reproduces in part: the first {rows} rows of {} are the same{whole}. The rest was not run.",
                table.name
            )
        }
        (VerifyVerdict::Reproduced, [table]) => format!("reproduces: {} is the same.", table.name),
        (VerifyVerdict::Reproduced, tables) => format!("reproduces: all {} tables are the same.", tables.len()),
        (VerifyVerdict::Differs, _) => "does not reproduce. The first difference in each table:".to_owned(),
        _ => "could not be checked: its toolchain can't be had, and with another these differ:".to_owned(),
    }
}
