//! `nxlab compare`

use std::path::PathBuf;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::excerpt;
use nxlab_report::RunComparison;
use nxlab_stats::Matrix;
use serde_json::json;

use super::{print, read_matrix};
use crate::commands::exit::Exit;

/// Test whether a model's λ or dead rate is worse than in a baseline, beyond sampling noise
#[derive(clap::Args)]
#[command(after_help = "Exits 1 if a model is worse, and 3 if the runs aren't comparable or are too small to tell.")]
pub struct Compare {
    /// A run folder, or any folder with a versions.csv and a failures.csv
    baseline: PathBuf,
    /// The same, for the run that is under test
    run: PathBuf,
    /// Test only these models [default: all of the baseline's]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    model: Vec<String>,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn execute(self) -> Result<Exit> {
        let ((baseline, old), (run, new)) = (read_matrix(&self.baseline)?, read_matrix(&self.run)?);
        self.check_models(&baseline.matrix)?;
        baseline.warnings.iter().chain(&run.warnings).for_each(super::warn);
        if let (Some(old), Some(new)) = (&old, &new)
            && old.predates_the_corrections() != new.predates_the_corrections()
        {
            super::warn(
                "one run was judged by rules that have been corrected since, which may be what differs. `nxlab verify` \
                 on it says whether they change its tables",
            );
        }
        let changes = old.zip(new).map(|(old, new)| old.plan.other_task_in(&new.plan));
        if changes.is_none() {
            super::warn("without two manifests, equal numbers of inputs are taken to be the same inputs");
        }
        let outcome = match changes.filter(|changes| !changes.is_empty()) {
            Some(changes) => Err(vec![format!("these differ: {}", changes.join(", "))]),
            None => RunComparison::new(&baseline.matrix, &run.matrix, &self.model)?,
        };
        let comparison = match outcome {
            Ok(comparison) => comparison,
            Err(reasons) => {
                let text = format!("The runs are not comparable:\n  {}", reasons.join("\n  "));
                let verdict = json!({"verdict": "not comparable", "reasons": reasons, "tests": []});
                return if self.json { print(verdict) } else { print(text) }.map(|()| Exit::CouldNotFindOut);
            }
        };
        let (worse, untested) = (comparison.worse(), comparison.untested());
        let (exit, verdict, headline) = if !worse.is_empty() {
            (Exit::CheckFailed, "worse", format!("Worse beyond sampling noise: {}.", worse.join(", ")))
        } else if comparison.is_blind() {
            (Exit::CouldNotFindOut, "inconclusive", "Inconclusive: no change could have been detected.".to_owned())
        } else if !untested.is_empty() {
            let headline = format!(
                "Inconclusive: no change could have been detected in {}. No other model is worse (--model chooses \
                 which to test).",
                untested.join(", ")
            );
            (Exit::CouldNotFindOut, "inconclusive", headline)
        } else {
            (Exit::Done, "not worse", "No model is worse beyond sampling noise.".to_owned())
        };
        if self.json {
            let (tests, threshold, new_models) = (comparison.json(), comparison.threshold, &comparison.new_models);
            print(json!({"verdict": verdict, "tests": tests, "threshold": threshold, "new_models": new_models}))?;
        } else {
            print(format_args!("{}\n\n{headline}", comparison.text()))?;
        }
        Ok(exit)
    }

    fn check_models(&self, baseline: &Matrix) -> Result<()> {
        let models = baseline.versions.iter().map(|entry| baseline.label("model", entry)).unique().collect_vec();
        self.model.iter().find(|name| !models.contains(&name.as_str())).map_or(Ok(()), |unknown| {
            let fault = format!("the baseline has no model `{}`", excerpt(unknown, 100));
            Err(Error::input("--model", fault, format!("choose among {}", excerpt(&models.join(", "), 1000))))
        })
    }
}
