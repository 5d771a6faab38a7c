//! `nxlab verify`

use std::path::{Path, PathBuf};

use serde_json::json;

use super::machine::Machine;
use super::print;
use super::progress::Progress;
use crate::campaign::{self, Options, Sequel};
use crate::error::{Doing, Error, Exit, Result};
use crate::experiment::Experiment;
use crate::hunt::{Pool, fuzz_survivors};
use crate::practice::try_practices;
use crate::record::{Manifest, Matrix, Provenance};
use crate::report::{Formats, Report};
use crate::study::{Extent, Listing, Study};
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
    /// Of a study that runs the gate, run only the first part again. Anything else is verified whole
    #[arg(long)]
    quick: bool,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Machine,
}

struct Rerun {
    tables: Vec<Table>,
    /// Since it was published.
    changes: Vec<String>,
    same_tools: bool,
    /// The tables are only the first rows of the first one.
    is_partial: bool,
}

impl Verify {
    pub fn execute(self) -> Result<Exit> {
        let shown = self.results.display();
        let Rerun { tables, changes, same_tools, is_partial } = match Listing::read(&self.results)? {
            Some(listing) => self.study_again(&listing)?,
            None => self.experiment_again()?,
        };
        let differences =
            tables.iter().filter_map(|table| table.first_difference(&self.results, is_partial).transpose());
        let differences = differences.collect::<Result<Vec<_>>>()?;
        let (exit, verdict, headline) = match (differences.is_empty(), same_tools) {
            (true, _) if is_partial => {
                let (rows, name) = (tables[0].rows(), &tables[0].name);
                let headline = format!(
                    "{shown} reproduces in part: the first {rows} rows of {name} are the same. The rest was not run."
                );
                (Exit::Done, "reproduced_in_part", headline)
            }
            (true, _) if tables.len() == 1 => {
                (Exit::Done, "reproduced", format!("{shown} reproduces: {} is the same.", tables[0].name))
            }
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

    fn study_again(&self, listing: &Listing) -> Result<Rerun> {
        let folder = self.experiment_folder(&listing.provenance, &listing.experiment)?;
        let missing =
            || Error::input(folder.display(), "this is no study's folder", "say where it is with --experiment");
        let study = Study::at(&folder)?.ok_or_else(missing)?;
        let is_partial = self.quick && study.runs_the_gate();
        let extent = if is_partial { Extent::FirstPart } else { Extent::Whole };
        let mut tables = self.machine.run_study(&study, extent, &Formats::default())?.tables;
        tables.truncate(if is_partial { 1 } else { usize::MAX });
        Ok(Rerun { tables, changes: Vec::new(), same_tools: true, is_partial })
    }

    fn experiment_again(&self) -> Result<Rerun> {
        let manifest = Manifest::of_finished_run(&self.results)?.ok_or_else(|| {
            Error::input(
                self.results.display(),
                "there is no manifest.json here",
                "give a run folder, such as results/nx",
            )
        })?;
        let folder = self.experiment_folder(&manifest.provenance, &manifest.plan.experiment)?;
        let experiment = Experiment::load_as_of(&folder, Some(manifest.plan.hashes.clone()))?;
        let (tables, rerun) = self.run_again(&experiment, &manifest)?;
        // Another nxlab must reproduce its predecessors, so its own version excuses nothing.
        let is_the_same = |(tool, version)| tool == "nxlab" || rerun.plan.toolchains.get(tool) == Some(version);
        let same_tools =
            manifest.plan.toolchains.iter().map(|(tool, version)| (tool.as_str(), version)).all(is_the_same);
        Ok(Rerun { tables, changes: manifest.plan.changes_in(&rerun.plan), same_tools, is_partial: false })
    }

    /// Where the result says, or for one that has been copied, in the lab that we stand in.
    fn experiment_folder(&self, provenance: &Provenance, name: &str) -> Result<PathBuf> {
        let recorded = self.results.join(&provenance.experiment_path);
        let usual = [recorded.clone(), Path::new("experiments").join(name)];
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
        let sequel: Sequel = &|campaign, bench, batteries| {
            if published.fuzz.is_some() {
                fuzz_survivors(campaign, experiment, bench, Pool::Saved(&self.results), listener)?;
            }
            let practices =
                published.practices.then(|| try_practices(campaign, bench, batteries, Some(&self.results), listener));
            practices.unwrap_or(Ok(()))
        };
        let campaign = campaign::run(experiment, &options, sequel, listener)?;
        let (matrix, mut rerun) = (Matrix::of(&campaign.record)?, campaign.folder.manifest);
        rerun.constants = published.constants.clone();
        let tables = Report::new(&matrix, &rerun.choices())?.tables_of_format(published.format);
        Ok((tables, rerun))
    }
}
