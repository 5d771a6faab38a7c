//! Finds the reasons why a proof no longer holds. Each `path` here is that of the proof's file.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::files::sha256;
use nxlab_core::git;
use nxlab_core::problem::corpus;
use nxlab_core::text::Text;
use nxlab_engine::record::differing;
use nxlab_engine::search::read_modules;
use nxlab_exec::substrate::Releases;
use serde_json::Value as Json;

use super::{Proof, parent_of};
use crate::corpus::AlteredLine;
use crate::evidence::{Evidence, GateRun, MarkKind};
use crate::{GateTarget, Mode, settings};

/// One reason why a proof doesn't hold.
pub enum ProofFault {
    Missing,
    /// The file can't be read as a proof, for this reason.
    Malformed(String),
    Edited,
    FileChanged {
        file: PathBuf,
        change: FileChange,
    },
    CorpusAltered(AlteredLine),
    TargetUnreadable(Error),
    /// Outside git there is no commit.
    CommitChanged {
        then: Option<String>,
        now: Option<String>,
    },
    /// A tool that is absent has no release.
    ToolchainChanged {
        tool: String,
        then: Option<String>,
        now: Option<String>,
    },
    /// A later run found a counterexample to a survivor.
    FailedSince {
        file: PathBuf,
        run: usize,
    },
    /// A person marked the proof's run as having passed wrong code.
    FalseNegative {
        run: usize,
    },
    ModeTooLight {
        mode: Mode,
        min_mode: Mode,
    },
}

#[derive(Clone, Copy)]
pub enum FileChange {
    Added,
    Removed,
    Edited,
}

impl Proof {
    /// Compares the survivors, the settings and the target's files with their hashes in the proof.
    pub fn changed_files(&self, path: &Path) -> Vec<ProofFault> {
        let lab = self.lab(path);
        let mut faults = Vec::new();
        for (survivor, file) in self.candidates.iter().zip(self.files(path)) {
            // A proof from before files had projects holds the hash of the file alone, which is all that ran.
            let alone = hash_of(&file).filter(|hash| *hash == survivor.sha256);
            let now = alone
                .or_else(|| Some(read_modules(std::slice::from_ref(&file), &self.project(path)).ok()?[0].digest()));
            faults.extend(compare_hashes(&file, Some(&survivor.sha256), now.as_ref()));
        }
        let settings = lab.join(settings::FILE);
        faults.extend(compare_hashes(&settings, self.settings.as_ref(), hash_of(&settings).as_ref()));
        faults.extend(self.changed_target(&self.target(path)));
        faults
    }

    fn changed_target(&self, folder: &Path) -> Vec<ProofFault> {
        let target = match GateTarget::open(folder) {
            Ok(target) => target,
            Err(error) => return vec![ProofFault::TargetUnreadable(error)],
        };
        let mut recorded = self.target.files.clone();
        if let Some(hash) = &self.corpus {
            recorded.insert(corpus::FILE.to_owned(), hash.clone());
        }
        let mut faults = Vec::new();
        for name in recorded.keys().chain(target.hashes.keys()).unique() {
            faults.extend(compare_hashes(&folder.join(name), recorded.get(name), target.hashes.get(name)));
        }
        faults.extend(target.lapses.into_iter().map(ProofFault::CorpusAltered));
        faults
    }

    /// A proof can't name the commit that holds it, so that one counts too, if it directly follows the one named.
    pub fn changed_commit(&self, path: &Path) -> Option<ProofFault> {
        let lab = self.lab(path);
        let head = git::head(&lab);
        if head == self.commit || self.is_in_the_next_commit(&lab, path) {
            return None;
        }
        Some(ProofFault::CommitChanged { then: self.commit.clone(), now: head })
    }

    /// Tells whether HEAD holds this proof, and its first parent is the commit that the proof names.
    fn is_in_the_next_commit(&self, lab: &Path, path: &Path) -> bool {
        let Some(head) = git::text(lab, ["cat-file", "commit", "HEAD"]) else {
            return false;
        };
        let Some(committed) = committed_json(path) else {
            return false;
        };
        let mut header = head.lines().take_while(|line| !line.is_empty());
        let parent = header.find_map(|line| line.strip_prefix("parent "));
        parent == self.commit.as_deref() && committed["digest"] == self.digest
    }

    /// Returns what this lab has learned since the pass that speaks against it.
    pub fn refutations(&self, path: &Path) -> Result<Vec<ProofFault>> {
        let mut faults = Vec::new();
        for evidence in Evidence::all_existing(&self.lab(path))? {
            faults.extend(self.refutations_among(&evidence.runs()?, path));
        }
        Ok(faults)
    }

    fn refutations_among(&self, runs: &[GateRun], path: &Path) -> Vec<ProofFault> {
        // Another checkout's store numbers its runs anew, so the time must match too.
        let passing_run = runs.iter().find(|run| run.id == self.run && run.at.to_string() == self.at);
        let target = self.target(path).canonicalize().unwrap_or_else(|_| self.target.path.clone());
        let mut faults = Vec::new();
        for run in runs {
            let is_later = match passing_run {
                Some(passing_run) => run.id > passing_run.id,
                // Times in this form sort as text.
                None => run.at.to_string() > self.at,
            };
            if !is_later || !target.ends_with(&run.target) || run.is_marked(MarkKind::FalsePositive) {
                continue;
            }
            for survivor in &self.candidates {
                if run.refuted.contains(&survivor.sha256) {
                    faults.push(ProofFault::FailedSince { file: survivor.file.clone(), run: run.id });
                }
            }
        }
        if let Some(run) = passing_run
            && run.is_marked(MarkKind::FalseNegative)
        {
            faults.push(ProofFault::FalseNegative { run: run.id });
        }
        faults
    }

    pub fn changed_toolchains(&self, present: &Releases) -> Vec<ProofFault> {
        let mut faults = Vec::new();
        for tool in differing(&self.toolchain, present) {
            let then = self.toolchain.get(&tool).cloned();
            let now = present.get(&tool).cloned();
            faults.push(ProofFault::ToolchainChanged { tool, then, now });
        }
        faults
    }
}

/// A file that is missing or can't be read has no hash.
fn hash_of(file: &Path) -> Option<String> {
    let text = Text::read(file).ok().flatten()?;
    Some(sha256(text.content))
}

fn compare_hashes(file: &Path, then: Option<&String>, now: Option<&String>) -> Option<ProofFault> {
    if then == now {
        return None;
    }
    let change = match (then, now) {
        (None, _) => FileChange::Added,
        (_, None) => FileChange::Removed,
        _ => FileChange::Edited,
    };
    Some(ProofFault::FileChanged { file: file.to_owned(), change })
}

/// Reads the file as HEAD holds it.
fn committed_json(path: &Path) -> Option<Json> {
    let object = format!("HEAD:./{}", path.file_name()?.to_str()?);
    let text = git::text(parent_of(path), ["cat-file", "blob", &object])?;
    serde_json::from_str(&text).ok()
}
