//! The proof that a pass leaves.
//!
//! It shows that nothing has changed since a pass. Anyone can write one, so only a rerun shows that there was a pass.

mod checking;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{create_folder, sha256, write_whole};
use nxlab_core::problem::corpus;
use nxlab_core::text::{Text, excerpt};
use nxlab_exec::language::Language;
use nxlab_exec::substrate::Releases;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::evidence::Run;
use super::gate::{Checks, Selection};
use super::settings::{Mode, Risk, Settings};
use super::{Target, state};

const FORMAT: u32 = 1;
/// The key that holds the format, and tells a proof from any other file.
const STAMP: &str = "nxlab_proof";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    nxlab_proof: u32,
    verdict: String,
    pub inputs: usize,
    pub mode: Mode,
    pub risk: Risk,
    /// With `at`, its row in the evidence store.
    run: usize,
    at: String,
    /// Relative to the proof's folder. Every other path is relative to this.
    lab: PathBuf,
    target: Bound,
    /// `None` where the target has no such file.
    corpus: Option<String>,
    settings: Option<String>,
    pub function: Option<String>,
    /// The survivors.
    candidates: Vec<Survivor>,
    /// How many inputs were shown on which they differ.
    pub disagreements: usize,
    languages: Vec<String>,
    toolchain: Releases,
    /// `None` outside git.
    commit: Option<String>,
    /// Of all the rest.
    digest: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Bound {
    path: PathBuf,
    is_built_in: bool,
    files: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Survivor {
    file: PathBuf,
    sha256: String,
    checks: Checks,
}

/// What a gate run was made with, besides its target and candidates.
pub struct Grounds<'a> {
    pub run: &'a Run,
    pub settings: &'a Settings,
    pub function: Option<&'a str>,
    pub languages: &'a BTreeSet<Language>,
    pub releases: &'a Releases,
    /// As it was when the run began.
    pub commit: Option<String>,
}

fn absolute(path: &Path) -> Result<PathBuf> {
    Path::new(".").join(path).canonicalize().on_file("open", path)
}

fn relative(path: &Path, base: &Path) -> Result<PathBuf> {
    let path = absolute(path)?;
    let between = pathdiff::diff_paths(&path, absolute(base)?).unwrap_or(path);
    Ok(if between.as_os_str().is_empty() { ".".into() } else { between })
}

fn parent_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

impl Proof {
    pub fn usual_path(target: &Target) -> Result<PathBuf> {
        Ok(state::folder(&target.lab)?.join(format!("proofs/{}.json", target.problem.name)))
    }

    /// Only an empty file or a proof is ever replaced, be it one that a merge has left in conflict.
    pub fn check_room(path: &Path) -> Result<()> {
        let is_a_proof = |text: &str| {
            let unspaced: String = text.split_whitespace().collect();
            unspaced.starts_with('{') && unspaced.ends_with('}') && unspaced.contains(&format!("\"{STAMP}\":"))
        };
        match Text::read(path)? {
            Some(Text { content, .. }) if !content.trim().is_empty() && !is_a_proof(&content) => Err(Error::input(
                path.display(),
                "this file is no proof",
                "give --proof another: nothing else is overwritten",
            )),
            _ => Ok(()),
        }
    }

    pub fn write(path: &Path, target: &Target, selection: &Selection, grounds: &Grounds) -> Result<()> {
        create_folder(parent_of(path))?;
        let (mut files, lab) = (target.hashes.clone(), &target.lab);
        let survivors = selection.survivors().map(|fate| {
            // A link keeps its own name, so that pointing it elsewhere is a change.
            let given = Path::new(&fate.candidate.name);
            let folder = relative(parent_of(given), lab)?;
            let file = folder.strip_prefix(".").unwrap_or(&folder).join(given.file_name().unwrap_or_default());
            Ok(Survivor { file, sha256: fate.candidate.sha256.clone(), checks: fate.checks.clone() })
        });
        let mut proof = Self {
            nxlab_proof: FORMAT,
            verdict: "pass".to_owned(),
            inputs: selection.inputs,
            mode: grounds.run.mode,
            risk: grounds.run.risk,
            run: grounds.run.id,
            at: grounds.run.at.to_string(),
            lab: relative(lab, parent_of(path))?,
            corpus: files.remove(corpus::FILE),
            target: Bound {
                path: target
                    .folder
                    .as_ref()
                    .map_or(Ok(target.problem.name.clone().into()), |folder| relative(folder, lab))?,
                is_built_in: target.folder.is_none(),
                files,
            },
            settings: grounds.settings.sha256.clone(),
            function: grounds.function.map(str::to_owned),
            candidates: survivors.collect::<Result<_>>()?,
            disagreements: selection.disagreements.len(),
            languages: grounds.languages.iter().map(|language| language.name.to_owned()).collect(),
            toolchain: grounds.releases.clone(),
            commit: grounds.commit.clone(),
            digest: String::new(),
        };
        proof.digest = proof.content_digest();
        Self::check_room(path)?;
        write_whole(path, serde_json::to_string_pretty(&proof).doing("encode the proof")? + "\n")
    }

    fn content_digest(&self) -> String {
        let mut json = serde_json::json!(self);
        json["digest"].take();
        sha256(json.to_string())
    }

    /// Or why the file is no proof.
    pub fn read(path: &Path) -> Result<Result<Self, String>> {
        let Some(text) = Text::read(path)? else {
            return Ok(Err("there is no such file".to_owned()));
        };
        let format = serde_json::from_str::<Json>(&text.content).ok().and_then(|json| json[STAMP].as_u64());
        if let Some(format) = format.filter(|&format| format > FORMAT.into()) {
            let fault = format!("the proof has format {format}, and this nxlab reads up to {FORMAT}");
            return Err(Error::input(&text.origin, fault, "use a newer nxlab"));
        }
        Ok(match serde_json::from_str::<Self>(&text.content) {
            Err(error) => Err(format!("the file is no proof: {}", excerpt(&error.to_string(), 200))),
            Ok(proof)
                if proof.digest != proof.content_digest() || proof.verdict != "pass" || proof.candidates.is_empty() =>
            {
                Err("the proof was edited".to_owned())
            }
            Ok(proof) => Ok(proof),
        })
    }
}
