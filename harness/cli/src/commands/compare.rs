//! `nxlab compare`

use std::path::PathBuf;

use itertools::Itertools;
use nxlab_api::workflow::stored::StoredRun;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::excerpt;
use nxlab_engine::record::Manifest;
use nxlab_report::comparison;
use nxlab_stats::{BaselineTests, Matrix};
use serde_json::json;

use super::exit::Exit;
use super::{print, warn};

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

/// What the tests come to.
struct Conclusion {
    exit: Exit,
    /// Its name in the JSON.
    verdict: &'static str,
    headline: String,
}

impl Compare {
    pub fn execute(self) -> Result<Exit> {
        let StoredRun { dataset: baseline, manifest: baseline_manifest, .. } = StoredRun::read(&self.baseline)?;
        let StoredRun { dataset: run, manifest: run_manifest, .. } = StoredRun::read(&self.run)?;
        self.check_models(&baseline.matrix)?;
        for warning in baseline.warnings.iter().chain(&run.warnings) {
            warn(warning);
        }
        let changes = compare_manifests(baseline_manifest, run_manifest);
        if !changes.is_empty() {
            return self.refuse(&[format!("these differ: {}", changes.join(", "))]);
        }
        let tests = match BaselineTests::new(&baseline.matrix, &run.matrix, &self.model) {
            Ok(tests) => tests,
            Err(mismatches) => return self.refuse(&comparison::reasons(&mismatches)),
        };
        let conclusion = Conclusion::of(&tests);
        if self.json {
            print(json!({
                "verdict": conclusion.verdict,
                "tests": comparison::json(&tests),
                "threshold": tests.threshold,
                "new_models": tests.new_models,
            }))?;
        } else {
            print(format_args!("{}\n\n{}", comparison::text(&tests), conclusion.headline))?;
        }
        Ok(conclusion.exit)
    }

    fn check_models(&self, baseline: &Matrix) -> Result<()> {
        let models = baseline.versions.iter().map(|version| version.model.as_str()).unique().collect_vec();
        for name in &self.model {
            if !models.contains(&name.as_str()) {
                let cause = format!("the baseline has no model `{}`", excerpt(name, 100));
                let advice = format!("choose among {}", excerpt(&models.join(", "), 1000));
                return Err(Error::input("--model", cause, advice));
            }
        }
        Ok(())
    }

    fn refuse(&self, reasons: &[String]) -> Result<Exit> {
        if self.json {
            print(json!({"verdict": "not comparable", "reasons": reasons, "tests": []}))?;
        } else {
            print(format_args!("The runs are not comparable:\n  {}", reasons.join("\n  ")))?;
        }
        Ok(Exit::CouldNotFindOut)
    }
}

/// The ways in which the two runs set their models other tasks. It warns of what the manifests leave in doubt.
fn compare_manifests(baseline: Option<Manifest>, run: Option<Manifest>) -> Vec<String> {
    let (Some(baseline), Some(run)) = (baseline, run) else {
        warn("without two manifests, equal numbers of inputs are taken to be the same inputs");
        return Vec::new();
    };
    if baseline.predates_the_corrections() != run.predates_the_corrections() {
        warn(
            "one run was judged by rules that have been corrected since, which may be what differs. `nxlab verify` on \
             it says whether they change its tables",
        );
    }
    baseline.plan.other_task_in(&run.plan)
}

impl Conclusion {
    fn of(tests: &BaselineTests) -> Self {
        let worse = comparison::worse(tests);
        if !worse.is_empty() {
            let headline = format!("Worse beyond sampling noise: {}.", worse.join(", "));
            return Self { exit: Exit::CheckFailed, verdict: "worse", headline };
        }
        if tests.is_blind() {
            return Self::inconclusive("Inconclusive: no change could have been detected.".to_owned());
        }
        let untested = comparison::untested(tests);
        if !untested.is_empty() {
            return Self::inconclusive(format!(
                "Inconclusive: no change could have been detected in {}. No other model is worse (--model chooses \
                 which to test).",
                untested.join(", ")
            ));
        }
        let headline = "No model is worse beyond sampling noise.".to_owned();
        Self { exit: Exit::Done, verdict: "not worse", headline }
    }

    fn inconclusive(headline: String) -> Self {
        Self { exit: Exit::CouldNotFindOut, verdict: "inconclusive", headline }
    }
}
