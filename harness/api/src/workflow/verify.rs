//! Runs a published result's experiment again, and compares the tables.

use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Listener;
use nxlab_engine::benchmark::Fetching;
use nxlab_engine::record::{Corrections, Dataset, Manifest, Plan, VersionCode};
use nxlab_engine::run::{self as engine, FollowUps, Options, RunMode};
use nxlab_engine::search::Pool;
use nxlab_exec::machine::Machine;
use nxlab_report::{Report, Table};
use tempfile::TempDir;

use super::stored::{Moved, load_experiment, setup_as_before};
use crate::VerifyVerdict;

pub struct VerifyRequest {
    pub results: PathBuf,
    pub moved: Moved,
    pub machine: Machine,
    /// Whether a study that runs the gate may stop after its first part.
    pub quick: bool,
}

/// The tables that a result's experiment gives today.
pub struct Rerun {
    pub tables: Vec<Table>,
    /// Whether `tables` holds only some tables, and of the first only its first rows.
    pub is_partial: bool,
    /// What has changed since the result was published.
    pub changes: Vec<String>,
    has_same_toolchains: bool,
    /// Each version's code, where the rules have been corrected since and the experiment is unchanged.
    corrected_sources: Option<Vec<VersionCode>>,
}

/// How a [`Rerun`] compares with the published tables.
pub struct TableComparison {
    pub verdict: VerifyVerdict,
    /// The first difference in each table.
    pub differences: Vec<String>,
    /// The corrected rules that account for those.
    pub corrections: Corrections,
}

impl Rerun {
    /// Runs the experiment of a run folder again, on the toolchains that its manifest names.
    pub fn of_experiment(request: &VerifyRequest, listener: Listener) -> Result<Self> {
        let results = &request.results;
        let Some(published) = Manifest::of_finished_run(results)? else {
            let advice = "give a folder that `nxlab run` wrote";
            return Err(Error::input(results.display(), "there is no manifest.json here", advice));
        };
        let fetching = Fetching { is_allowed: request.machine.may_install, listener };
        let experiment = load_experiment(&request.moved, results, &published, fetching)?;

        let scratch = scratch_folder()?;
        let sandbox = request.machine.sandbox(listener)?;
        let setup = setup_as_before(&request.moved, results, &published, request.machine, &sandbox)?;
        let options = Options { out: Some(scratch.path().to_owned()), jobs: request.machine.jobs, setup };
        // A search doesn't repeat itself, so the inputs that it saved are replayed.
        let follow_ups = FollowUps {
            fuzz: published.fuzz.is_some().then_some(Pool::Saved(results)),
            practices: published.practices,
            replay_from: Some(results),
        };
        let mut rerun = engine::run(&experiment, &options, RunMode::Here, follow_ups, listener)?;

        let dataset = Dataset::of(&mut rerun.record)?;
        let mut manifest = rerun.folder.manifest;
        manifest.constants = published.constants.clone();
        let tables = Report::new(&dataset, &manifest.choices())?.tables_of_format(published.format);
        let is_corrected = published.predates_the_corrections() && published.plan.hashes == manifest.plan.hashes;
        let mut changes = published.plan.changes_in(&manifest.plan);
        let processor = &published.provenance.processor;
        let has_other_processor = processor.is_some() && *processor != manifest.provenance.processor;
        if has_other_processor {
            changes.push("the processor".to_owned());
        }
        Ok(Self {
            tables,
            is_partial: false,
            changes,
            has_same_toolchains: are_same_toolchains(&published.plan, &manifest.plan) && !has_other_processor,
            corrected_sources: is_corrected.then_some(rerun.sources),
        })
    }

    /// For a client that has made the tables itself, on the pinned toolchains.
    pub fn of_tables(tables: Vec<Table>, is_partial: bool) -> Self {
        Self { tables, is_partial, changes: Vec::new(), has_same_toolchains: true, corrected_sources: None }
    }

    pub fn compare_with(&self, published: &Path) -> Result<TableComparison> {
        let mut differences = Vec::new();
        for (position, table) in self.tables.iter().enumerate() {
            differences.extend(table.first_difference(published, self.is_partial && position == 0)?);
        }
        if differences.is_empty() {
            let corrections = Corrections::default();
            return Ok(TableComparison { verdict: VerifyVerdict::Reproduced, differences, corrections });
        }
        let verdict = if self.has_same_toolchains { VerifyVerdict::Differs } else { VerifyVerdict::Inconclusive };
        Ok(TableComparison { verdict, differences, corrections: self.corrections(published)? })
    }

    fn corrections(&self, published: &Path) -> Result<Corrections> {
        let Some(sources) = &self.corrected_sources else {
            return Ok(Corrections::default());
        };
        let scratch = scratch_folder()?;
        for table in &self.tables {
            table.save(scratch.path())?;
        }
        Corrections::between(published, scratch.path(), sources)
    }
}

/// Another nxlab must reproduce its predecessors, so its own version excuses nothing.
fn are_same_toolchains(published: &Plan, today: &Plan) -> bool {
    let is_the_same =
        |(tool, release): (&String, &String)| tool == "nxlab" || today.toolchains.get(tool) == Some(release);
    published.toolchains.iter().all(is_the_same) && published.python_packages == today.python_packages
}

fn scratch_folder() -> Result<TempDir> {
    tempfile::Builder::new().prefix("nxlab-verify-").tempdir().doing("create a temporary folder")
}
