//! `nxlab verify`

use std::path::PathBuf;

use nxlab_core::error::{Doing, Error, Result};
use nxlab_engine::experiment::Experiment;
use nxlab_engine::record::Dataset;
use nxlab_engine::record::{self, Corrections, Manifest};
use nxlab_engine::run::{self, FollowUps, Options, Venue};
use nxlab_engine::search::Pool;
use nxlab_exec::substrate::{Releases, Setup};
use nxlab_report::Table;
use nxlab_report::{Formats, Report};
use nxlab_studies::{Extent, Listing, Study};
use serde_json::json;

use super::machine::Machine;
use super::print;
use super::progress::Progress;
use super::source::Source;
use crate::commands::exit::Exit;

/// Run a published result's experiment again, and compare every table
#[derive(clap::Args)]
pub struct Verify {
    /// The finished run's folder, such as results/nx
    results: PathBuf,
    #[command(flatten)]
    source: Source,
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
    /// Each version's code, where the rules have been corrected since and the experiment is unchanged.
    corrected_sources: Option<Vec<record::Source>>,
}

impl Verify {
    pub fn execute(self) -> Result<Exit> {
        let shown = self.results.display();
        let Rerun { tables, changes, same_tools, is_partial, corrected_sources } = match Listing::read(&self.results)? {
            Some(listing) => self.study_again(&listing)?,
            None => self.experiment_again()?,
        };
        let differences =
            tables.iter().filter_map(|table| table.first_difference(&self.results, is_partial).transpose());
        let differences = differences.collect::<Result<Vec<_>>>()?;
        let corrections = match corrected_sources {
            Some(sources) if !differences.is_empty() => self.corrections(&tables, &sources)?,
            _ => Corrections::default(),
        };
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
            let rules = corrections.json();
            print(json!({"verdict": verdict, "differences": differences, "changed": changes, "rules": rules}))?;
        } else {
            print(headline)?;
            differences.iter().try_for_each(|difference| print(format_args!("  {difference}")))?;
            corrections.lines().iter().try_for_each(print)?;
            if !changes.is_empty() {
                print(format_args!("Changed since it was published: {}.", changes.join(", ")))?;
            }
        }
        Ok(exit)
    }

    fn corrections(&self, tables: &[Table], sources: &[record::Source]) -> Result<Corrections> {
        let scratch = scratch_folder()?;
        tables.iter().try_for_each(|table| table.save(scratch.path(), false))?;
        Corrections::between(&self.results, scratch.path(), sources)
    }

    fn study_again(&self, listing: &Listing) -> Result<Rerun> {
        let folder = self.source.folder(&self.results, &listing.provenance, &listing.experiment)?;
        let missing =
            || Error::input(folder.display(), "this is no study's folder", "say where it is with --experiment");
        let study = Study::at(&folder)?.ok_or_else(missing)?;
        let is_partial = self.quick && study.runs_the_gate();
        let extent = if is_partial { Extent::FirstPart } else { Extent::Whole };
        let mut tables = self.machine.run_study(&study, extent, &Formats::default())?.tables;
        tables.truncate(if is_partial { 1 } else { usize::MAX });
        Ok(Rerun { tables, changes: Vec::new(), same_tools: true, is_partial, corrected_sources: None })
    }

    fn experiment_again(&self) -> Result<Rerun> {
        let manifest = Manifest::of_finished_run(&self.results)?.ok_or_else(|| {
            Error::input(
                self.results.display(),
                "there is no manifest.json here",
                "give a folder that `nxlab run` wrote",
            )
        })?;
        let (experiment, releases) = self.source.load(&self.results, &manifest)?;
        let (tables, rerun, sources) = self.run_again(&experiment, &manifest, releases)?;
        // Another nxlab must reproduce its predecessors, so its own version excuses nothing.
        let is_the_same = |(tool, version)| tool == "nxlab" || rerun.plan.toolchains.get(tool) == Some(version);
        let same_tools =
            manifest.plan.toolchains.iter().map(|(tool, version)| (tool.as_str(), version)).all(is_the_same);
        let is_corrected = manifest.predates_the_corrections() && manifest.plan.hashes == rerun.plan.hashes;
        Ok(Rerun {
            tables,
            changes: manifest.plan.changes_in(&rerun.plan),
            same_tools,
            is_partial: false,
            corrected_sources: is_corrected.then_some(sources),
        })
    }

    fn run_again(
        &self,
        experiment: &Experiment,
        published: &Manifest,
        releases: Releases,
    ) -> Result<(Vec<Table>, Manifest, Vec<record::Source>)> {
        let progress = Progress::new();
        let listener = &|event: nxlab_core::event::Event| progress.show(event);
        let scratch = scratch_folder()?;
        let sandbox = self.machine.sandbox(listener)?;
        let options = Options {
            out: Some(scratch.path().to_owned()),
            jobs: self.machine.jobs,
            setup: Setup { releases, ..self.machine.setup(&sandbox, published.plan.substrates.clone()) },
        };
        let follow_ups = FollowUps {
            fuzz: published.fuzz.as_ref().map(|_| Pool::Saved(&self.results)),
            practices: published.practices,
            replay_from: Some(&self.results),
        };
        let mut campaign = run::run(experiment, &options, Venue::Here, follow_ups, listener)?;
        let (dataset, mut rerun) = (Dataset::of(&mut campaign.record)?, campaign.folder.manifest);
        rerun.constants = published.constants.clone();
        let tables = Report::new(&dataset, &rerun.choices())?.tables_of_format(published.format);
        Ok((tables, rerun, campaign.sources))
    }
}

fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix("nxlab-verify-").tempdir().doing("create a temporary folder")
}
