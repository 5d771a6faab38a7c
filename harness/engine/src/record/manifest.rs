//! `manifest.json`: what a run was made from, and whether it finished.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::write_whole;
use nxlab_core::git;
use nxlab_core::text::Text;
use nxlab_exec::language::{Language, Platform};
use nxlab_stats::{Choices, Constants};
use serde::{Deserialize, Serialize};

use super::Shard;
use crate::experiment::{Settings, UNIT_SIZES};

const FILE: &str = "manifest.json";
const FORMAT: u32 = 5;
/// The first format whose runs follow the rules that `Corrections` names.
const CORRECTED_FORMAT: u32 = 5;

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub finished: bool,
    /// Only in a shard, which has the batteries of its own problems alone, and no tables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    #[serde(flatten)]
    pub provenance: Provenance,
    #[serde(flatten)]
    pub plan: Plan,
    /// Format 1 had no table that needs them.
    #[serde(default)]
    pub constants: Constants,
    /// By problem. `None` without `--fuzz`.
    #[serde(default)]
    pub fuzz: Option<BTreeMap<String, FuzzFacts>>,
    /// Whether further practices were tried.
    #[serde(default)]
    pub practices: bool,
    /// The files that `verify` compares. Empty until the run has finished.
    pub tables: Vec<String>,
    pub warnings: Vec<String>,
}

/// Where a run came from. None of it changes a table.
#[derive(Debug, Serialize, Deserialize)]
pub struct Provenance {
    /// Relative to the run folder.
    pub experiment_path: PathBuf,
    /// The lab's commit, if it is in git.
    pub commit: Option<String>,
    /// Whether the lab's input files differed from that commit.
    pub dirty: Option<bool>,
    pub sandboxed: bool,
}

/// Everything that decides the tables. A run resumes only under the same plan.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub experiment: String,
    pub settings: Settings,
    pub substrates: Vec<Platform>,
    /// Of nxlab, the guest compilers and interpreters, and the Wasm engines.
    pub toolchains: BTreeMap<String, String>,
    /// SHA-256 of every input file's text.
    pub hashes: BTreeMap<String, String>,
    pub batteries: BTreeMap<String, BatteryFacts>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct BatteryFacts {
    pub inputs: usize,
    /// How many of the first inputs are edge cases or corpus.
    pub written_inputs: usize,
    pub batch: usize,
    /// For one call. Null without Wasm.
    pub fuel: Option<u64>,
    pub answer_bytes: usize,
    pub hash: String,
}

/// How hard the fuzzer looked. It varies from run to run, and changes no table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FuzzFacts {
    pub seconds: u64,
    /// Distinct Rust sources, the reference's included. With none, the search was at random.
    pub steered_by: usize,
    /// Inputs tried on those.
    pub executions: u64,
    /// Inputs then run on every version that had passed the battery.
    pub replayed: usize,
}

impl Manifest {
    pub fn new(provenance: Provenance, plan: Plan, shard: Option<Shard>) -> Self {
        let (constants, fuzz, practices, tables, warnings) = Default::default();
        Self { format: FORMAT, finished: false, shard, provenance, plan, constants, fuzz, practices, tables, warnings }
    }

    /// `None` where the folder has none.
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
                "resume it with `nxlab run EXPERIMENT --out` this folder",
            )),
            finished => Ok(finished),
        }
    }

    /// Other programs have a `manifest.json` too.
    pub fn is_in(folder: &Path) -> bool {
        Text::read(&folder.join(FILE)).ok().flatten().is_some_and(|text| text.content.contains("\"experiment_path\""))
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
        let absolute = |path: &Path| path.canonicalize().on_file("open", path);
        let (experiment, run_folder) = (absolute(experiment)?, absolute(run_folder)?);
        Ok(Self {
            experiment_path: pathdiff::diff_paths(&experiment, run_folder).unwrap_or(experiment),
            commit: git::head(lab),
            dirty: git::text(lab, ["status", "--porcelain", "--", "targets", "generators", "experiments"])
                .map(|changes| !changes.is_empty()),
            sandboxed,
        })
    }
}

impl Plan {
    /// Each way in which `other` differs, for people.
    pub fn changes_in(&self, other: &Self) -> Vec<String> {
        self.changes_but_for(other, |_| false)
    }

    /// The same for shards, each of which has only some of the batteries.
    pub fn changes_in_common(&self, other: &Self) -> Vec<String> {
        self.changes_but_for(other, |problem| [self, other].iter().any(|plan| !plan.batteries.contains_key(problem)))
    }

    fn changes_but_for(&self, other: &Self, is_excused: impl Fn(&String) -> bool) -> Vec<String> {
        let mut changes = differing(&self.hashes, &other.hashes);
        changes
            .extend(differing(&self.toolchains, &other.toolchains).iter().map(|tool| format!("the version of {tool}")));
        let problems = differing(&self.batteries, &other.batteries).into_iter().filter(|it| !is_excused(it));
        changes.extend(problems.map(|problem| format!("the battery of {problem}")));
        changes.extend((self.substrates != other.substrates).then(|| "the substrates".to_owned()));
        changes.extend((self.settings != other.settings).then(|| "the settings".to_owned()));
        changes.extend((self.experiment != other.experiment).then(|| "the experiment's name".to_owned()));
        changes
    }

    /// The ways in which `other` set its models another task, or judged them otherwise.
    pub fn other_task_in(&self, other: &Self) -> Vec<String> {
        // References, checks and corpora count only through the battery that they give.
        let sets_the_task = |file: &String| {
            let is_code = Language::all().any(|language| file.ends_with(&format!(".{}", language.extension)));
            !(file.starts_with("replies/") || is_code || file.ends_with(".jsonl"))
                && (!file.ends_with(".toml") || file.ends_with("/problem.toml"))
        };
        let mut changes: Vec<String> =
            differing(&self.hashes, &other.hashes).into_iter().filter(sets_the_task).collect();
        let batteries = differing(&self.batteries, &other.batteries);
        changes.extend(batteries.iter().map(|problem| format!("the battery of {problem}")));
        changes.extend((self.substrates != other.substrates).then(|| "the substrates".to_owned()));
        let compilers = differing(&self.toolchains, &other.toolchains).into_iter();
        let compilers = compilers.filter(|tool| !["nxlab", "wasmtime"].contains(&tool.as_str()));
        changes.extend(compilers.map(|tool| format!("the version of {tool}")));
        changes
    }
}

/// The keys that one of the two lacks, or gives another value.
pub fn differing<T: PartialEq>(a: &BTreeMap<String, T>, b: &BTreeMap<String, T>) -> Vec<String> {
    let keys = a.keys().chain(b.keys().filter(|key| !a.contains_key(*key)));
    keys.filter(|key| a.get(*key) != b.get(*key)).cloned().collect()
}
