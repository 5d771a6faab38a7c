//! Checks that shards make up one run, and copies their versions' results into it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};

use super::slurm::slurm_ranges;
use super::version_result::{VersionResult, VersionResults};
use super::work::Work;
use crate::record::{Journal, Manifest, Plan, RunFolder, Shard};

/// The folder of a `run --shard` that has finished.
pub struct FinishedShard {
    pub path: PathBuf,
    pub manifest: Manifest,
    pub shard: Shard,
}

impl FinishedShard {
    pub fn read(path: &Path) -> Result<Self> {
        let advice = "give the folders that `nxlab run --shard` wrote";
        let manifest = if path.is_dir() { Manifest::read(path)? } else { None };
        let Some(manifest) = manifest else {
            return Err(Error::input(path.display(), "this is no shard's folder", advice));
        };
        let Some(shard) = manifest.shard else {
            return Err(Error::input(path.display(), "this is a whole run, and no shard", advice));
        };
        let found = Self { path: path.to_owned(), manifest, shard };
        if !found.manifest.finished {
            return Err(found.incomplete("has not finished"));
        }
        Ok(found)
    }

    /// Reads the shards of one run, and returns them in order. Each must be there exactly once.
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut shards: BTreeMap<usize, Self> = BTreeMap::new();
        for path in paths {
            let found = Self::read(path)?;
            if let Some(other) = shards.values().next() {
                found.check_against(other)?;
            }
            if let Some(other) = shards.insert(found.shard.number, found) {
                let fault = format!("shard {} is repeated: {} is that too", other.shard, other.path.display());
                return Err(Error::input(path.display(), fault, "give each shard once"));
            }
        }
        let count = shards.values().next().map_or(1, |first| first.shard.of);
        let missing = (1..=count).filter(|number| !shards.contains_key(number)).collect_vec();
        if let Some(first) = missing.first() {
            let command = shards.values().next().map_or("nxlab run EXPERIMENT", |shard| shard.manifest.command());
            return Err(Error::input(
                "the shards",
                format!("of the {count}, these are missing: {}", slurm_ranges(&missing)),
                format!("give its folder too, or make it with `{command} --shard {first}/{count}`"),
            ));
        }
        Ok(shards.into_values().collect())
    }

    fn check_against(&self, other: &Self) -> Result<()> {
        let mut changes = self.manifest.plan.changes_in_common(&other.manifest.plan);
        if self.shard.of != other.shard.of {
            changes.push("the number of shards".to_owned());
        }
        self.check_unchanged(&changes, &other.path.display().to_string())
    }

    /// Refuses the shard unless it was run to the plan of the whole.
    pub fn check(&self, plan: &Plan) -> Result<()> {
        let changes = self.manifest.plan.changes_in_common(plan);
        self.check_unchanged(&changes, "the experiment as it is here")
    }

    /// `other` names what the shard was compared with.
    fn check_unchanged(&self, changes: &[String], other: &str) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let fault = format!("shard {} doesn't match {other}, since these differ: {}", self.shard, changes.join(", "));
        Err(Error::input(self.path.display(), fault, "undo the changes, or remove this folder and run its shard again"))
    }

    /// Copies the shard's versions that `results` lacks into it, and into the folder's journal.
    pub fn copy_into(&self, folder: &mut RunFolder, results: &mut VersionResults, work: &Work) -> Result<()> {
        let journal = Journal::for_reading(&self.path).map_err(|_| self.incomplete("has lost its journal"))?;
        let mut shard_results = VersionResult::all_in(&journal)?;
        folder.note_confinement(self.manifest.provenance.sandboxed)?;
        for name in work.names_in(self.shard) {
            if results.contains_key(&name) {
                continue;
            }
            let Some(mut result) = shard_results.remove(&name) else {
                return Err(self.incomplete(&format!("is damaged, and lacks {name}")));
            };
            result.facts.copy(&journal.bulk, &folder.journal.bulk)?;
            folder.journal.remember(&result)?;
            results.insert(name, result);
        }
        Ok(())
    }

    fn incomplete(&self, fault: &str) -> Error {
        let path = self.path.display();
        let shard = self.shard;
        let advice = format!("complete it with `{} --shard {shard} --out {path}`", self.manifest.command());
        Error::input(path, format!("shard {shard} {fault}"), advice)
    }
}
