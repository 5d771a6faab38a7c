//! Checks that shards make up one run, and takes their trials into it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};

use super::trial::{VersionResult, VersionResults};
use super::work::Work;
use crate::record::{Journal, Manifest, Plan, RunFolder, Shard};

/// The folder of a `run --shard` that has finished.
pub struct Finished {
    pub path: PathBuf,
    pub manifest: Manifest,
    pub shard: Shard,
}

impl Finished {
    pub fn read(path: &Path) -> Result<Self> {
        let advice = "give the folders that `nxlab run --shard` wrote";
        let manifest = path.is_dir().then(|| Manifest::read(path)).transpose()?.flatten();
        let manifest = manifest.ok_or_else(|| Error::input(path.display(), "this is no shard's folder", advice))?;
        let shard =
            manifest.shard.ok_or_else(|| Error::input(path.display(), "this is a whole run, and no shard", advice))?;
        let found = Self { path: path.to_owned(), manifest, shard };
        if found.manifest.finished { Ok(found) } else { Err(found.lacking("has not finished")) }
    }

    /// Each shard of one run once, in order.
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut shards: BTreeMap<usize, Self> = BTreeMap::new();
        for path in paths {
            let found = Self::read(path)?;
            shards.values().next().map(|other| found.check_against(other)).transpose()?;
            if let Some(other) = shards.insert(found.shard.number, found) {
                let fault = format!("shard {} is repeated: {} is that too", other.shard, other.path.display());
                return Err(Error::input(path.display(), fault, "give each shard once"));
            }
        }
        let of = shards.values().next().map_or(1, |first| first.shard.of);
        let missing = (1..=of).filter(|number| !shards.contains_key(number)).collect_vec();
        if missing.is_empty() {
            return Ok(shards.into_values().collect());
        }
        let advice = format!("give its folder too, or make it with `nxlab run EXPERIMENT --shard {}/{of}`", missing[0]);
        Err(Error::input("the shards", format!("of the {of}, these are missing: {}", listed(&missing)), advice))
    }

    fn check_against(&self, other: &Self) -> Result<()> {
        let mut changes = self.manifest.plan.changes_in_common(&other.manifest.plan);
        changes.extend((self.shard.of != other.shard.of).then(|| "the number of shards".to_owned()));
        self.refuse(&changes, &other.path.display().to_string())
    }

    /// Refuses it unless it was run to the plan of the whole.
    pub fn check(&self, plan: &Plan) -> Result<()> {
        self.refuse(&self.manifest.plan.changes_in_common(plan), "the experiment as it is here")
    }

    fn refuse(&self, changes: &[String], other: &str) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let fault = format!("shard {} doesn't match {other}, since these differ: {}", self.shard, changes.join(", "));
        Err(Error::input(self.path.display(), fault, "undo the changes, or remove this folder and run its shard again"))
    }

    /// Copies the trials that `trials` lacks into it, and into the folder's journal.
    pub fn copy_into(&self, folder: &mut RunFolder, trials: &mut VersionResults, work: &Work) -> Result<()> {
        let journal = Journal::for_reading(&self.path).map_err(|_| self.lacking("has lost its journal"))?;
        let mut own = VersionResult::all_in(&journal)?;
        folder.note_confinement(self.manifest.provenance.sandboxed)?;
        for name in work.names_in(self.shard).filter(|name| !trials.contains_key(name)).collect_vec() {
            let mut trial = own.remove(&name).ok_or_else(|| self.lacking(&format!("is damaged, and lacks {name}")))?;
            trial.facts.copy(&journal.bulk, &folder.journal.bulk)?;
            folder.journal.remember(&trial)?;
            trials.insert(name, trial);
        }
        Ok(())
    }

    fn lacking(&self, fault: &str) -> Error {
        let (path, shard) = (self.path.display(), self.shard);
        let advice = format!("complete it with `nxlab run EXPERIMENT --shard {shard} --out {path}`");
        Error::input(path, format!("shard {shard} {fault}"), advice)
    }
}

/// Ascending numbers as Slurm takes them, such as `1-3,7`.
pub fn listed(numbers: &[usize]) -> String {
    let span = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|number, next| number + 1 == *next).map(span).join(",")
}
