//! Finds what an earlier run was made from, for `verify` and `merge`.

use std::path::{Path, PathBuf};

use nxlab_core::error::{Error, Result};
use nxlab_engine::experiment::Experiment;
use nxlab_engine::record::{Manifest, Provenance};
use nxlab_exec::substrate::Releases;

#[derive(clap::Args)]
pub struct Source {
    /// The experiment's folder, if it has moved
    #[arg(long, value_name = "DIR")]
    experiment: Option<PathBuf>,
}

impl Source {
    /// Where the result says, or for one that has been copied, in the lab that we stand in.
    pub fn folder(&self, run: &Path, provenance: &Provenance, name: &str) -> Result<PathBuf> {
        let recorded = run.join(&provenance.experiment_path);
        let usual = [recorded.clone(), Path::new("experiments").join(name)];
        let found = self.experiment.clone().or_else(|| usual.into_iter().find(|folder| folder.is_dir()));
        found.ok_or_else(|| {
            Error::input(recorded.display(), "the run's experiment is not here", "say where it is with --experiment")
        })
    }

    /// With the corpora of that time, and the releases to run it on.
    pub fn load(&self, run: &Path, published: &Manifest) -> Result<(Experiment, Releases)> {
        let folder = self.folder(run, &published.provenance, &published.plan.experiment)?;
        let experiment = Experiment::load_as_of(&folder, Some(published.plan.hashes.clone()))?;
        let damaged = |fault: &str| Error::input(run.join("manifest.json").display(), fault, "restore the file");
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
        Ok((experiment, releases))
    }
}
