//! `manifest.json`: what a run was made from, and whether it finished.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::write_whole;
use nxlab_core::git;
use nxlab_core::text::Text;
use nxlab_exec::language::{Language, Platform};
use nxlab_exec::substrate::Setup;
use nxlab_stats::{Choices, Constants};
use serde::{Deserialize, Serialize};

use super::Shard;
use crate::experiment::{EvaluationFiles, Experiment, ExperimentSettings, UNIT_SIZES};

const FILE: &str = "manifest.json";
const FORMAT: u32 = 7;
/// The first format whose runs follow the rules that `Corrections` names.
const CORRECTED_FORMAT: u32 = 5;

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub finished: bool,
    /// It is set only in a shard, which has the batteries of its own problems alone, and no tables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    #[serde(flatten)]
    pub provenance: Provenance,
    #[serde(flatten)]
    pub plan: Plan,
    /// Format 1 had no table that needs them.
    #[serde(default)]
    pub constants: Constants,
    /// How hard each problem was fuzzed. It is `None` without `--fuzz`.
    #[serde(default)]
    pub fuzz: Option<BTreeMap<String, FuzzFacts>>,
    /// Whether further practices were tried.
    #[serde(default)]
    pub practices: bool,
    /// The files that `verify` compares. There are none until the run has finished.
    pub tables: Vec<String>,
    pub warnings: Vec<String>,
}

/// Where a run came from. Of this, only the processor can change a table.
#[derive(Debug, Serialize, Deserialize)]
pub struct Provenance {
    /// The path is relative to the run folder.
    pub experiment_path: PathBuf,
    /// The lab's commit, if it is in git.
    pub commit: Option<String>,
    /// Whether the lab's input files differed from that commit.
    pub dirty: Option<bool>,
    pub sandboxed: bool,
    /// The kind of processor, as far as it decides the last bit of a native `sin` or `pow`. Early runs lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub processor: Option<String>,
    /// The files that `evaluate` was given. Their paths start at `experiment_path`, the folder in which it ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evaluation: Option<EvaluationFiles>,
    /// The interpreter that `--python` named. The path is relative to the run folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python: Option<PathBuf>,
}

/// Everything that decides the tables. A run resumes only under the same plan.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub experiment: String,
    pub settings: ExperimentSettings,
    pub substrates: Vec<Platform>,
    /// The versions of nxlab, the guest compilers and interpreters, and the Wasm engines.
    pub toolchains: BTreeMap<String, String>,
    /// With `--python`, the release of each package that versions could import.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python_packages: Option<BTreeMap<String, String>>,
    /// The SHA-256 of every input file's text.
    pub hashes: BTreeMap<String, String>,
    pub batteries: BTreeMap<String, BatteryFacts>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct BatteryFacts {
    pub inputs: usize,
    /// How many of the first inputs are edge cases or corpus.
    pub written_inputs: usize,
    pub batch: usize,
    /// The fuel for one call. It is null without Wasm.
    pub fuel: Option<u64>,
    pub answer_bytes: usize,
    pub hash: String,
}

/// How hard the fuzzer looked. It varies from run to run, and changes no table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FuzzFacts {
    pub seconds: u64,
    /// How many distinct Rust sources steered it, the reference's included. With none, the search was at random.
    pub steered_by: usize,
    /// How many inputs were tried on those.
    pub executions: u64,
    /// How many inputs were then run on every version that had passed the battery.
    pub replayed: usize,
}

impl Manifest {
    pub fn new(provenance: Provenance, plan: Plan, shard: Option<Shard>) -> Self {
        Self {
            format: FORMAT,
            finished: false,
            shard,
            provenance,
            plan,
            constants: Constants::default(),
            fuzz: None,
            practices: false,
            tables: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Returns `None` where the folder has no manifest.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Stamp {
            format: u32,
        }
        let Some(text) = Text::read(&folder.join(FILE))? else {
            return Ok(None);
        };
        let damaged = |error: &dyn std::fmt::Display| {
            Error::input(
                &text.origin,
                format!("this is not a run's manifest: {error}"),
                "restore the file, or use another folder",
            )
        };
        let Stamp { format } = serde_json::from_str(&text.content).map_err(|error| damaged(&error))?;
        if !(1..=FORMAT).contains(&format) {
            return Err(Error::input(
                &text.origin,
                format!("the run has format {format}, and this nxlab reads up to format {FORMAT}"),
                "use a newer nxlab",
            ));
        }
        let manifest: Self = serde_json::from_str(&text.content).map_err(|error| damaged(&error))?;
        if !UNIT_SIZES.contains(&manifest.plan.settings.n) || !manifest.constants.are_valid() {
            return Err(damaged(&"`n` or one of the `constants` is out of range"));
        }
        Ok(Some(manifest))
    }

    /// Like [`Self::read`], and refuses a run that is still to finish.
    pub fn of_finished_run(folder: &Path) -> Result<Option<Self>> {
        match Self::read(folder)? {
            Some(Self { shard: Some(shard), .. }) => Err(Error::input(
                folder.display(),
                format!("this is only shard {shard} of a run"),
                "join it to the others with `nxlab merge`",
            )),
            Some(manifest) if !manifest.finished => Err(Error::input(
                folder.display(),
                "this run has not finished",
                format!("resume it with `{} --out` this folder", manifest.command()),
            )),
            finished => Ok(finished),
        }
    }

    /// Whether the folder has a run's manifest. Other programs have a `manifest.json` too.
    pub fn is_in(folder: &Path) -> bool {
        match Text::read(&folder.join(FILE)) {
            Ok(Some(text)) => text.content.contains("\"experiment_path\""),
            _ => false,
        }
    }

    /// The start of the command that made this folder, for advice.
    pub fn command(&self) -> &'static str {
        if self.provenance.evaluation.is_some() { "nxlab evaluate PROBLEMS SAMPLES" } else { "nxlab run EXPERIMENT" }
    }

    pub fn predates_the_corrections(&self) -> bool {
        self.format < CORRECTED_FORMAT
    }

    pub fn choices(&self) -> Choices {
        let settings = &self.plan.settings;
        Choices { by: None, n: settings.n, seed: settings.seed, constants: self.constants.clone() }
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        write_whole(&folder.join(FILE), serde_json::to_string_pretty(self).doing("encode the manifest")? + "\n")
    }
}

impl Provenance {
    pub fn new(experiment: &Path, lab: &Path, run_folder: &Path, sandboxed: bool) -> Result<Self> {
        Ok(Self {
            experiment_path: relative_to(run_folder, experiment.canonicalize().on_file("open", experiment)?)?,
            commit: git::head(lab),
            dirty: git::text(lab, ["status", "--porcelain", "--", "targets", "generators", "experiments"])
                .map(|changes| !changes.is_empty()),
            sandboxed,
            processor: Some(processor()),
            evaluation: None,
            python: None,
        })
    }

    pub fn of_run(experiment: &Experiment, setup: &Setup, run_folder: &Path) -> Result<Self> {
        let is_sandboxed = setup.sandbox.lacks().is_none();
        let mut provenance = Self::new(&experiment.folder, &experiment.lab_root, run_folder, is_sandboxed)?;
        if let Some(evaluation) = &experiment.evaluation {
            provenance.evaluation = Some(evaluation.files.relative_to(&experiment.folder)?);
        }
        if let Some(python) = &setup.python {
            provenance.python = Some(relative_to(run_folder, python.path.clone())?);
        }
        Ok(provenance)
    }
}

/// glibc has one maths library for processors with FMA and AVX2, and another for the rest.
fn processor() -> String {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("fma") && is_x86_feature_detected!("avx2") {
        return "x86_64 with FMA".to_owned();
    }
    std::env::consts::ARCH.to_owned()
}

fn relative_to(folder: &Path, absolute: PathBuf) -> Result<PathBuf> {
    let folder = folder.canonicalize().on_file("open", folder)?;
    Ok(pathdiff::diff_paths(&absolute, folder).unwrap_or(absolute))
}

impl Plan {
    /// Each way in which `other` differs, for people.
    pub fn changes_in(&self, other: &Self) -> Vec<String> {
        self.changes_with(other, differing(&self.batteries, &other.batteries))
    }

    /// Like [`Self::changes_in`], for shards, each of which has only some of the batteries.
    pub fn changes_in_common(&self, other: &Self) -> Vec<String> {
        let mut problems = differing(&self.batteries, &other.batteries);
        problems.retain(|problem| self.batteries.contains_key(problem) && other.batteries.contains_key(problem));
        self.changes_with(other, problems)
    }

    /// The batteries of `changed_problems` count as changed.
    fn changes_with(&self, other: &Self, changed_problems: Vec<String>) -> Vec<String> {
        let mut changes = differing(&self.hashes, &other.hashes);
        for tool in differing(&self.toolchains, &other.toolchains) {
            changes.push(format!("the version of {tool}"));
        }
        if self.python_packages != other.python_packages {
            changes.push("Python's packages".to_owned());
        }
        for problem in changed_problems {
            changes.push(format!("the battery of {problem}"));
        }
        if self.substrates != other.substrates {
            changes.push("the substrates".to_owned());
        }
        if self.settings != other.settings {
            changes.push("the settings".to_owned());
        }
        if self.experiment != other.experiment {
            changes.push("the experiment's name".to_owned());
        }
        changes
    }

    /// The ways in which `other` set its models another task, or judged them otherwise.
    pub fn other_task_in(&self, other: &Self) -> Vec<String> {
        let mut changes = differing(&self.hashes, &other.hashes);
        changes.retain(|file| sets_the_task(file));
        for problem in differing(&self.batteries, &other.batteries) {
            changes.push(format!("the battery of {problem}"));
        }
        if self.substrates != other.substrates {
            changes.push("the substrates".to_owned());
        }
        if self.python_packages != other.python_packages {
            changes.push("Python's packages".to_owned());
        }
        for tool in differing(&self.toolchains, &other.toolchains) {
            if tool != "nxlab" && tool != "wasmtime" {
                changes.push(format!("the version of {tool}"));
            }
        }
        changes
    }
}

/// References, checks and corpora don't, since they count only through the battery that they give.
fn sets_the_task(file: &str) -> bool {
    let is_code = Language::all().any(|language| file.ends_with(&format!(".{}", language.extension)));
    if is_code || file.starts_with("replies/") || file.ends_with(".jsonl") {
        return false;
    }
    !file.ends_with(".toml") || file.ends_with("/problem.toml")
}

/// The keys that one of the two lacks, or gives another value.
pub fn differing<T: PartialEq>(a: &BTreeMap<String, T>, b: &BTreeMap<String, T>) -> Vec<String> {
    let keys = a.keys().chain(b.keys().filter(|key| !a.contains_key(*key)));
    keys.filter(|key| a.get(*key) != b.get(*key)).cloned().collect()
}
