//! The proof that a pass leaves, and whether it still holds.
//!
//! It shows that nothing has changed since a pass. Anyone can write one, so only a rerun shows that there was a pass.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::gate::{Checks, Selection};
use super::settings::{self, Mode, Risk, Settings};
use super::{Target, in_own_folder, now};
use crate::error::{Doing, Error, Result};
use crate::files::{create_folder, sha256, write_whole};
use crate::git;
use crate::language::Language;
use crate::problem::corpus;
use crate::substrate::Releases;
use crate::text::{Text, excerpt};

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
    risk: Risk,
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
    pub mode: Mode,
    pub risk: Risk,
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

fn folder_of(proof: &Path) -> &Path {
    proof.parent().unwrap_or(Path::new(""))
}

fn with_nxlab(releases: &Releases) -> Releases {
    releases.clone().into_iter().chain([("nxlab".to_owned(), env!("CARGO_PKG_VERSION").to_owned())]).collect()
}

impl Proof {
    pub fn usual_path(target: &Target) -> PathBuf {
        in_own_folder(&target.lab, &format!("proofs/{}.json", target.problem.name))
    }

    /// Only a proof or an empty file is ever replaced.
    pub fn check_room(path: &Path) -> Result<()> {
        let is_a_proof = |text: &str| serde_json::from_str::<Json>(text).is_ok_and(|json| json[STAMP].is_u64());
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
        create_folder(folder_of(path))?;
        let (mut files, lab) = (target.hashes.clone(), &target.lab);
        let survivors = selection.survivors().map(|fate| {
            let file = relative(Path::new(&fate.candidate.name), lab)?;
            Ok(Survivor { file, sha256: fate.candidate.sha256.clone(), checks: fate.checks.clone() })
        });
        let mut proof = Self {
            nxlab_proof: FORMAT,
            verdict: "pass".to_owned(),
            inputs: selection.inputs,
            mode: grounds.mode,
            risk: grounds.risk,
            at: now()?.to_string(),
            lab: relative(lab, folder_of(path))?,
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
            toolchain: with_nxlab(grounds.releases),
            commit: grounds.commit.clone(),
            digest: String::new(),
        };
        proof.digest = proof.content_digest();
        Self::check_room(path)?;
        write_whole(path, serde_json::to_string_pretty(&proof).doing("encode the proof")? + "\n")
    }

    /// Removes the proof at `path` if it vouches for a candidate that has now failed. Says whether it did.
    pub fn withdraw(path: &Path, target: &Target, selection: &Selection) -> Result<bool> {
        let Ok(Ok(proof)) = Self::read(path) else {
            return Ok(false);
        };
        let fallen = selection.fates.iter().filter(|fate| fate.failed_check().is_some()).collect_vec();
        let is_refuted = proof.target.files.get("problem.toml") == target.hashes.get("problem.toml")
            && proof.candidates.iter().any(|own| fallen.iter().any(|fate| fate.candidate.sha256 == own.sha256));
        if is_refuted { std::fs::remove_file(path).on_file("remove", path).map(|()| true) } else { Ok(false) }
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

    /// Where the proof at `path` says, as a path from the current folder. For one that has been moved, that folder.
    fn lab(&self, path: &Path) -> PathBuf {
        let recorded = relative(&folder_of(path).join(&self.lab), Path::new("")).ok();
        let holds_it = |lab: &PathBuf| self.target.is_built_in || lab.join(&self.target.path).is_dir();
        recorded.filter(holds_it).filter(|lab| lab != Path::new(".")).unwrap_or_default()
    }

    pub fn target(&self, path: &Path) -> PathBuf {
        if self.target.is_built_in { self.target.path.clone() } else { self.lab(path).join(&self.target.path) }
    }

    pub fn files(&self, path: &Path) -> Vec<PathBuf> {
        self.candidates.iter().map(|survivor| self.lab(path).join(&survivor.file)).collect()
    }

    pub fn languages(&self, path: &Path) -> Result<BTreeSet<Language>> {
        self.languages.iter().map(|name| Language::named(name, &path.display().to_string())).collect()
    }

    /// Each file that is no longer what it was, for people.
    pub fn changed_files(&self, path: &Path) -> Vec<String> {
        let hash = |file: &Path| Text::read(file).ok().flatten().map(|text| sha256(text.content));
        let candidates = self.files(path).into_iter().zip(&self.candidates);
        let mut changes =
            candidates.filter_map(|(file, own)| change(&file, Some(&own.sha256), hash(&file).as_ref())).collect_vec();
        let (settings, folder) = (self.lab(path).join(settings::FILE), self.target(path));
        changes.extend(change(&settings, self.settings.as_ref(), hash(&settings).as_ref()));
        match Target::open(&folder) {
            Ok(target) => {
                let mut then = self.target.files.clone();
                then.extend(self.corpus.clone().map(|hash| (corpus::FILE.to_owned(), hash)));
                let names = then.keys().chain(target.hashes.keys()).unique();
                changes.extend(
                    names.filter_map(|name| change(&folder.join(name), then.get(name), target.hashes.get(name))),
                );
                changes.extend(target.lapses.into_iter().map(|lapse| lapse.fault));
            }
            Err(error) => changes.push(format!("the target no longer loads: {error}")),
        }
        changes
    }

    /// A proof can't name the commit that holds it, so that one counts too, if it follows the one named directly.
    pub fn changed_commit(&self, path: &Path) -> Option<String> {
        let lab = self.lab(path);
        let head = git::head(&lab);
        let holds_the_proof = || {
            let commit = git::text(&lab, ["cat-file", "commit", "HEAD"])?;
            let header = commit.lines().take_while(|line| !line.is_empty());
            let parent = header.filter_map(|line| line.strip_prefix("parent ")).next();
            let name = format!("HEAD:./{}", path.file_name()?.to_str()?);
            let committed: Json =
                serde_json::from_str(&git::text(folder_of(path), ["cat-file", "blob", &name])?).ok()?;
            Some(parent == self.commit.as_deref() && committed["digest"] == self.digest)
        };
        let short =
            |commit: &Option<String>| commit.as_deref().map_or("none".to_owned(), |it| it.chars().take(12).collect());
        (head != self.commit && holds_the_proof() != Some(true))
            .then(|| format!("the commit was {}, and is {}", excerpt(&short(&self.commit), 12), short(&head)))
    }

    pub fn changed_tools(&self, releases: &Releases) -> Vec<String> {
        let (then, present) = (&self.toolchain, with_nxlab(releases));
        let release = |all: &Releases, tool: &String| all.get(tool).map_or("absent".to_owned(), |it| excerpt(it, 40));
        let changed = then.keys().chain(present.keys()).unique().filter(|tool| then.get(*tool) != present.get(*tool));
        changed
            .map(|tool| {
                format!("{} was {}, and is {}", excerpt(tool, 40), release(then, tool), release(&present, tool))
            })
            .collect()
    }
}

fn change(file: &Path, then: Option<&String>, now: Option<&String>) -> Option<String> {
    let what = match (then, now) {
        _ if then == now => return None,
        (None, _) => "is new",
        (_, None) => "is gone",
        _ => "has changed",
    };
    Some(format!("{} {what}", excerpt(&file.display().to_string(), 300)))
}
