//! `nxlab verify`

use std::path::{Path, PathBuf};

use serde_json::json;

use super::machine::Machine;
use super::print;
use super::progress::Progress;
use crate::campaign::{self, Options};
use crate::error::{Doing, Error, Exit, Result};
use crate::experiment::Experiment;
use crate::hunt::{Pool, fuzz_survivors};
use crate::record::{Manifest, Matrix};
use crate::report::Report;
use crate::substrate::Setup;
use crate::table::Table;

/// Run a published result's experiment again, and compare every table
#[derive(clap::Args)]
pub struct Verify {
    /// The finished run's folder, such as results/nx
    results: PathBuf,
    /// The experiment's folder, if it has moved
    #[arg(long, value_name = "DIR")]
    experiment: Option<PathBuf>,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Machine,
}

impl Verify {
    pub fn execute(self) -> Result<Exit> {
        let shown = self.results.display();
        let manifest = Manifest::of_finished_run(&self.results)?.ok_or_else(|| {
            Error::input(&shown, "there is no manifest.json here", "give a run folder, such as results/nx")
        })?;
        let experiment = Experiment::load(&self.experiment_folder(&manifest)?)?;
        let (tables, rerun) = self.run_again(&experiment, &manifest)?;
        let differences = tables.iter().filter_map(|table| table.first_difference(&self.results).transpose());
        let differences = differences.collect::<Result<Vec<_>>>()?;
        let changes = manifest.plan.changes_in(&rerun.plan);
        // Another nxlab must reproduce its predecessors, so its own version excuses nothing.
        let same_tools = manifest
            .plan
            .toolchains
            .iter()
            .all(|(tool, version)| tool == "nxlab" || rerun.plan.toolchains.get(tool) == Some(version));
        let (exit, verdict, headline) = match (differences.is_empty(), same_tools) {
            (true, _) => {
                (Exit::Done, "reproduced", format!("{shown} reproduces: all {} tables are the same.", tables.len()))
            }
            (false, true) => (
                Exit::CheckFailed,
                "differs",
                format!("{shown} does not reproduce. The first difference in each table:"),
            ),
            (false, false) => (
                Exit::CouldNotFindOut,
                "inconclusive",
                format!("{shown} could not be checked: its toolchain can't be had, and with another these differ:"),
            ),
        };
        if self.json {
            print(json!({"verdict": verdict, "differences": differences, "changed": changes}))?;
        } else {
            print(headline)?;
            differences.iter().try_for_each(|difference| print(format_args!("  {difference}")))?;
            if !changes.is_empty() {
                print(format_args!("Changed since it was published: {}.", changes.join(", ")))?;
            }
        }
        Ok(exit)
    }

    /// Where the manifest says, or for a run folder that has been copied, in the lab that we stand in.
    fn experiment_folder(&self, manifest: &Manifest) -> Result<PathBuf> {
        let recorded = self.results.join(&manifest.provenance.experiment_path);
        let usual = [recorded.clone(), Path::new("experiments").join(&manifest.plan.experiment)];
        let found = self.experiment.clone().or_else(|| usual.into_iter().find(|folder| folder.is_dir()));
        found.ok_or_else(|| {
            Error::input(recorded.display(), "the run's experiment is not here", "say where it is with --experiment")
        })
    }

    fn run_again(&self, experiment: &Experiment, published: &Manifest) -> Result<(Vec<Table>, Manifest)> {
        let damaged =
            |fault: &str| Error::input(self.results.join("manifest.json").display(), fault, "restore the file");
        // It goes to an installer, and into a folder's name.
        let is_a_release = |text: &String| {
            text.starts_with(|c: char| c.is_ascii_digit())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
        };
        let releases = published.plan.toolchains.clone();
        let tools: Vec<&str> = experiment.languages_run().into_iter().map(|language| language.tool.name).collect();
        // A language that the experiment has gained since runs on its pinned release.
        let names_none = !tools.iter().any(|tool| releases.contains_key(*tool));
        let is_unnamed = |tool: &&str| releases.get(*tool).map_or(names_none, |release| !is_a_release(release));
        if let Some(tool) = tools.iter().copied().find(is_unnamed) {
            return Err(damaged(&format!("`toolchains` names no release of {tool}")));
        }
        if published.plan.substrates.is_empty() {
            return Err(damaged("`substrates` is empty"));
        }
        let progress = Progress::new();
        let listener = &|event: crate::event::Event| progress.show(event);
        let scratch = tempfile::Builder::new().prefix("nxlab-verify-").tempdir().doing("create a temporary folder")?;
        let sandbox = self.machine.sandbox(listener)?;
        let options = Options {
            out: Some(scratch.path().to_owned()),
            jobs: self.machine.jobs,
            setup: Setup { releases, ..self.machine.setup(&sandbox, published.plan.substrates.clone()) },
        };
        let mut campaign = campaign::run(experiment, &options, listener)?;
        if let Some(pool) = published.fuzz.as_ref().map(|_| Pool::Saved(&self.results)) {
            campaign::on_workers(options.jobs, || {
                fuzz_survivors(&mut campaign, experiment, &options.setup, pool, listener)
            })?;
        }
        let (matrix, mut rerun) = (Matrix::of(&campaign.record)?, campaign.folder.manifest);
        rerun.constants = published.constants.clone();
        let tables = Report::new(&matrix, &rerun.choices())?.tables_of_format(published.format);
        Ok((tables, rerun))
    }
}
