//! The proof that a pass leaves.
//!
//! It shows that nothing has changed since a pass. Anyone can write one, so only a rerun shows that there was a pass.

mod faults;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{create_folder, sha256, write_whole};
use nxlab_core::problem::corpus;
use nxlab_core::text::Text;
use nxlab_exec::language::{Language, ModuleReader, ProjectOptions};
use nxlab_exec::substrate::Releases;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub use faults::{FileChange, ProofFault};

use crate::evidence::GateRun;
use crate::gate::{CandidateResult, CheckResults, Selection};
use crate::{GateSettings, GateTarget, Mode, Risk, state};

const FORMAT: u32 = 2;
/// Format 2 adds `roots` and `python`. A proof with neither keeps this format, which earlier releases read too.
const FORMAT_WITHOUT_A_PROJECT: u32 = 1;
/// The key that holds the format, and tells a proof from any other file.
const FORMAT_KEY: &str = "nxlab_proof";
const PASS: &str = "pass";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    nxlab_proof: u32,
    verdict: String,
    pub inputs: usize,
    pub mode: Mode,
    pub risk: Risk,
    /// The number and the time together find the run in the evidence store.
    run: usize,
    at: String,
    /// The lab is relative to the proof's folder. Every other path is relative to the lab.
    lab: PathBuf,
    target: Bound,
    /// The hash of the corpus, if the target has one.
    corpus: Option<String>,
    /// The hash of `gate.toml`, if the lab has one.
    settings: Option<String>,
    pub function: Option<String>,
    /// These are the values of `--root` and `--python`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    roots: Vec<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    python: Option<PathBuf>,
    candidates: Vec<Survivor>,
    /// How many inputs were shown on which the survivors differ.
    pub disagreements: usize,
    languages: Vec<String>,
    toolchain: Releases,
    /// Outside git there is no commit.
    commit: Option<String>,
    /// The hash of all the other fields.
    digest: String,
}

/// The target that the proof is bound to.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Bound {
    /// For a built-in this is its name.
    path: PathBuf,
    is_built_in: bool,
    /// The hash of each file but the corpus, by the file's name.
    files: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Survivor {
    file: PathBuf,
    sha256: String,
    checks: CheckResults,
}

/// What a gate run was made with, besides its target and candidates.
pub struct ProofContext<'a> {
    pub run: &'a GateRun,
    pub settings: &'a GateSettings,
    pub function: Option<&'a str>,
    pub project: ProjectOptions,
    pub languages: &'a BTreeSet<Language>,
    pub toolchains: &'a Releases,
    /// The commit that was checked out when the run began.
    pub commit: Option<String>,
}

impl Proof {
    pub fn default_path(target: &GateTarget) -> Result<PathBuf> {
        Ok(state::folder(&target.lab)?.join(format!("proofs/{}.json", target.problem.name)))
    }

    /// Only an empty file or a proof is ever replaced, be it one that a merge has left in conflict.
    pub fn check_replaceable(path: &Path) -> Result<()> {
        let Some(text) = Text::read(path)? else {
            return Ok(());
        };
        if text.content.trim().is_empty() || looks_like_a_proof(&text.content) {
            return Ok(());
        }
        Err(Error::input(path.display(), "this file is no proof", "give --proof another: nothing else is overwritten"))
    }

    pub fn write(path: &Path, target: &GateTarget, selection: &Selection, context: &ProofContext) -> Result<()> {
        create_folder(parent_of(path))?;
        let lab = relative(&target.lab, parent_of(path))?;
        let target_path = match &target.folder {
            Some(folder) => relative(folder, &target.lab)?,
            None => PathBuf::from(&target.problem.name),
        };
        let mut files = target.hashes.clone();
        let corpus = files.remove(corpus::FILE);
        let survivors = selection.survivors().map(|result| Survivor::new(result, &target.lab));
        let ProjectOptions { roots, python } = &context.project;
        // A name on PATH stays a name, and a program keeps the link by which its environment is known.
        let from_the_lab = |python: &PathBuf| {
            if python.exists() { with_its_own_name(python, &target.lab) } else { Ok(python.clone()) }
        };
        let mut proof = Self {
            nxlab_proof: if roots.is_empty() && python.is_none() { FORMAT_WITHOUT_A_PROJECT } else { FORMAT },
            roots: roots.iter().map(|root| relative(root, &target.lab)).collect::<Result<_>>()?,
            python: python.as_ref().map(from_the_lab).transpose()?,
            verdict: PASS.to_owned(),
            inputs: selection.inputs,
            mode: context.run.mode,
            risk: context.run.risk,
            run: context.run.id,
            at: context.run.at.to_string(),
            lab,
            target: Bound { path: target_path, is_built_in: target.folder.is_none(), files },
            corpus,
            settings: context.settings.sha256.clone(),
            function: context.function.map(str::to_owned),
            candidates: survivors.collect::<Result<_>>()?,
            disagreements: selection.disagreements.len(),
            languages: context.languages.iter().map(|language| language.name.to_owned()).collect(),
            toolchain: context.toolchains.clone(),
            commit: context.commit.clone(),
            digest: String::new(),
        };
        proof.digest = proof.content_digest();
        Self::check_replaceable(path)?;
        write_whole(path, serde_json::to_string_pretty(&proof).doing("encode the proof")? + "\n")
    }

    /// Returns the proof, or why the file is none. A proof in a newer format is an error.
    pub fn read(path: &Path) -> Result<Result<Self, ProofFault>> {
        let Some(text) = Text::read(path)? else {
            return Ok(Err(ProofFault::Missing));
        };
        if let Ok(json) = serde_json::from_str::<Json>(&text.content)
            && let Some(format) = json[FORMAT_KEY].as_u64()
            && format > FORMAT.into()
        {
            let cause = format!("the proof has format {format}, and this nxlab reads up to {FORMAT}");
            return Err(Error::input(&text.origin, cause, "use a newer nxlab"));
        }
        Ok(match serde_json::from_str::<Self>(&text.content) {
            Err(error) => Err(ProofFault::Malformed(error.to_string())),
            Ok(proof) if proof.is_edited() => Err(ProofFault::Edited),
            Ok(proof) => Ok(proof),
        })
    }

    fn is_edited(&self) -> bool {
        self.digest != self.content_digest() || self.verdict != PASS || self.candidates.is_empty()
    }

    fn content_digest(&self) -> String {
        let mut json = serde_json::json!(self);
        json["digest"] = Json::Null;
        sha256(json.to_string())
    }

    /// Returns the lab of the proof at `path`, as a path from the current folder. For a proof that has been moved,
    /// the lab is the current folder.
    fn lab(&self, path: &Path) -> PathBuf {
        let current_folder = PathBuf::new();
        let Ok(lab) = relative(&parent_of(path).join(&self.lab), &current_folder) else {
            return current_folder;
        };
        let holds_the_target = self.target.is_built_in || lab.join(&self.target.path).is_dir();
        if holds_the_target && lab != Path::new(".") { lab } else { current_folder }
    }

    /// Returns the target's folder or the built-in's name, for the proof at `path`.
    pub fn target(&self, path: &Path) -> PathBuf {
        if self.target.is_built_in { self.target.path.clone() } else { self.lab(path).join(&self.target.path) }
    }

    /// Returns the survivors' files, for the proof at `path`.
    pub fn files(&self, path: &Path) -> Vec<PathBuf> {
        let lab = self.lab(path);
        self.candidates.iter().map(|survivor| survivor.file_in(&lab)).collect()
    }

    /// Returns what the run was told of its candidates' project, for the proof at `path`.
    pub fn project(&self, path: &Path) -> ProjectOptions {
        let lab = self.lab(path);
        let in_the_lab = |python: &PathBuf| Some(lab.join(python)).filter(|it| it.exists()).unwrap_or(python.clone());
        ProjectOptions {
            roots: self.roots.iter().map(|root| lab.join(root)).collect(),
            python: self.python.as_ref().map(in_the_lab),
        }
    }

    /// An unknown language is an error that names `path`.
    pub fn languages(&self, path: &Path) -> Result<BTreeSet<Language>> {
        let place = path.display().to_string();
        self.languages.iter().map(|name| Language::named(name, &place)).collect()
    }
}

impl Survivor {
    fn new(result: &CandidateResult, lab: &Path) -> Result<Self> {
        let module = result.candidate.source.as_ref().ok().and_then(|source| source.module.as_ref());
        let file = match module.and_then(|module| module.fixed_name()) {
            Some(in_a_revision) => PathBuf::from(in_a_revision),
            None => with_its_own_name(Path::new(&result.candidate.name), lab)?,
        };
        Ok(Self { file, sha256: result.candidate.sha256.clone(), checks: result.checks.clone() })
    }

    /// A file of a revision is named by its whole commit.
    fn file_in(&self, lab: &Path) -> PathBuf {
        let is_a_commit = |name: &str| name.len() >= 40 && name.chars().all(|digit| digit.is_ascii_hexdigit());
        match ModuleReader::split_revision(&self.file) {
            Some((revision, _)) if is_a_commit(revision) => self.file.clone(),
            _ => lab.join(&self.file),
        }
    }
}

/// Returns the way from the lab to a file. Only the folder is resolved, so that pointing a link elsewhere is a change.
fn with_its_own_name(file: &Path, lab: &Path) -> Result<PathBuf> {
    let folder = relative(parent_of(file), lab)?;
    Ok(folder.strip_prefix(".").unwrap_or(&folder).join(file.file_name().unwrap_or_default()))
}

fn looks_like_a_proof(text: &str) -> bool {
    let unspaced: String = text.split_whitespace().collect();
    unspaced.starts_with('{') && unspaced.ends_with('}') && unspaced.contains(&format!("\"{FORMAT_KEY}\":"))
}

fn absolute(path: &Path) -> Result<PathBuf> {
    Path::new(".").join(path).canonicalize().on_file("open", path)
}

/// Returns the way from `base` to `path`, which is `.` if they are the same. Both must exist.
fn relative(path: &Path, base: &Path) -> Result<PathBuf> {
    let path = absolute(path)?;
    let between = pathdiff::diff_paths(&path, absolute(base)?).unwrap_or(path);
    Ok(if between.as_os_str().is_empty() { ".".into() } else { between })
}

fn parent_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}
