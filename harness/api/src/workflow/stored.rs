//! Reads what an earlier run stored, and finds the experiment that it was made from.

use std::path::{Path, PathBuf};

use nxlab_core::error::{Error, Result};
use nxlab_engine::benchmark::Fetching;
use nxlab_engine::experiment::{DEFAULT_SEED, DEFAULT_UNIT_SIZE, Experiment};
use nxlab_engine::record::{Dataset, Manifest, Provenance};
use nxlab_exec::language::UsersPython;
use nxlab_exec::machine::Machine;
use nxlab_exec::sandbox::Sandbox;
use nxlab_exec::substrate::{Releases, Setup};
use nxlab_stats::{Choices, Constants};

/// Where the user says that a run's ingredients are.
#[derive(Default)]
pub struct Moved {
    /// The experiment's folder, or the folder of an evaluation's files.
    pub experiment: Option<PathBuf>,
    pub python: Option<PathBuf>,
}

/// A folder with a `versions.csv` and a `failures.csv`, ours or anyone's.
pub struct StoredRun {
    pub folder: PathBuf,
    pub dataset: Dataset,
    /// `None` unless the folder holds one of our runs.
    pub manifest: Option<Manifest>,
}

impl StoredRun {
    /// Reads only the tables that figures are computed from.
    pub fn read(folder: &Path) -> Result<Self> {
        let manifest = if Manifest::is_in(folder) { Manifest::of_finished_run(folder)? } else { None };
        Ok(Self { folder: folder.to_owned(), dataset: Dataset::read(folder)?, manifest })
    }

    /// Also reads a run's inputs, divergences and other facts.
    pub fn read_whole(folder: &Path) -> Result<Self> {
        let mut stored = Self::read(folder)?;
        if stored.manifest.is_some() {
            stored.dataset = stored.dataset.with_further_tables(folder)?;
        }
        Ok(stored)
    }

    /// The run's own choices, or the defaults for anyone else's matrix.
    pub fn choices(&self) -> Choices {
        match &self.manifest {
            Some(manifest) => manifest.choices(),
            None => Choices { by: None, n: DEFAULT_UNIT_SIZE, seed: DEFAULT_SEED, constants: Constants::default() },
        }
    }
}

/// Finds the experiment called `name` that the result in `run` came from.
///
/// It is the `given` folder, or else where the result says. A result that has been copied falls back on the lab in
/// the current folder.
pub fn find_experiment(given: Option<&Path>, run: &Path, provenance: &Provenance, name: &str) -> Result<PathBuf> {
    if let Some(given) = given {
        return Ok(given.to_owned());
    }
    let recorded = run.join(&provenance.experiment_path);
    for folder in [recorded.clone(), Path::new("experiments").join(name)] {
        if folder.is_dir() {
            return Ok(folder);
        }
    }
    Err(Error::input(recorded.display(), "the run's experiment is not here", "say where it is with --experiment"))
}

/// Loads a run's experiment with the corpora of that time.
pub fn load_experiment(moved: &Moved, run: &Path, manifest: &Manifest, fetching: Fetching) -> Result<Experiment> {
    let plan = &manifest.plan;
    let folder = find_experiment(moved.experiment.as_deref(), run, &manifest.provenance, &plan.experiment)?;
    let experiment = match &manifest.provenance.evaluation {
        Some(files) => {
            let files = files.with_paths(|path| find_file(&folder, path))?;
            Experiment::of_samples(&folder, files, plan.settings.clone(), fetching)?
        }
        None => Experiment::load_as_of(&folder, Some(plan.hashes.clone()), fetching)?,
    };

    let damaged = |cause: &str| Error::input(run.join("manifest.json").display(), cause, "restore the file");
    if let Some(tool) = tool_without_a_release(&experiment, &plan.toolchains) {
        return Err(damaged(&format!("`toolchains` names no release of {tool}")));
    }
    if plan.substrates.is_empty() {
        return Err(damaged("`substrates` is empty"));
    }
    Ok(experiment)
}

/// One of an evaluation's files is where the run says, or else directly in the folder.
fn find_file(folder: &Path, recorded: &Path) -> Result<PathBuf> {
    let places = [recorded, Path::new(recorded.file_name().unwrap_or_default())];
    match places.into_iter().find(|path| folder.join(path).is_file()) {
        Some(path) => Ok(path.to_owned()),
        None => Err(Error::input(
            folder.join(recorded).display(),
            "the run was made from this file, which is not here",
            "give --experiment the folder that holds the benchmark's file and the samples",
        )),
    }
}

/// The substrates, the releases and the Python that a run had.
pub fn setup_as_before<'a>(
    moved: &Moved,
    run: &Path,
    manifest: &Manifest,
    machine: Machine,
    sandbox: &'a Sandbox,
) -> Result<Setup<'a>> {
    let plan = &manifest.plan;
    let setup = Setup { releases: plan.toolchains.clone(), ..machine.setup(sandbox, plan.substrates.clone()) };
    let python = match (&moved.python, &manifest.provenance.python) {
        (Some(given), _) => Some(UsersPython::examine(given)?),
        // A run folder may be a stranger's, and asking an interpreter what it has runs it outside the sandbox.
        (None, Some(recorded)) => {
            let advice = format!("give that interpreter with --python. It was {}", run.join(recorded).display());
            return Err(Error::input(run.display(), "this was run with a Python of the user's own", advice));
        }
        (None, None) => None,
    };
    Ok(Setup { python, ..setup })
}

fn tool_without_a_release(experiment: &Experiment, releases: &Releases) -> Option<&'static str> {
    let tools: Vec<&str> = experiment.languages_run().into_iter().map(|language| language.tool.name).collect();
    let names_any = tools.iter().any(|tool| releases.contains_key(*tool));
    tools.into_iter().find(|tool| match releases.get(*tool) {
        Some(release) => !is_a_release(release),
        // A language that the experiment has gained since runs on its pinned release.
        None => !names_any,
    })
}

/// The text goes to an installer and into a folder's name, so it may hold nothing but a release's number.
fn is_a_release(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '.' || c == '-';
    text.starts_with(|c: char| c.is_ascii_digit()) && text.chars().all(is_allowed)
}
