//! Whether a proof still holds. Each `path` is that of the proof.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::files::sha256;
use nxlab_core::git;
use nxlab_core::problem::corpus;
use nxlab_core::text::{Text, excerpt};
use nxlab_engine::record::differing;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::Releases;
use serde_json::Value as Json;

use super::{Proof, parent_of, relative};
use crate::evidence::{Evidence, MarkKind, Run};
use crate::{Target, settings};

impl Proof {
    /// Where the proof at `path` says, as a path from the current folder. For one that has been moved, that folder.
    fn lab(&self, path: &Path) -> PathBuf {
        let recorded = relative(&parent_of(path).join(&self.lab), Path::new("")).ok();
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
                serde_json::from_str(&git::text(parent_of(path), ["cat-file", "blob", &name])?).ok()?;
            Some(parent == self.commit.as_deref() && committed["digest"] == self.digest)
        };
        let short =
            |commit: &Option<String>| commit.as_deref().map_or("none".to_owned(), |it| it.chars().take(12).collect());
        (head != self.commit && holds_the_proof() != Some(true))
            .then(|| format!("the commit was {}, and is {}", excerpt(&short(&self.commit), 12), short(&head)))
    }

    /// What this lab has learned since that speaks against it.
    pub fn refutations(&self, path: &Path) -> Result<Vec<String>> {
        let mut refutations = Vec::new();
        for evidence in Evidence::all_existing(&self.lab(path))? {
            refutations.extend(self.refutations_among(&evidence.runs()?, path));
        }
        Ok(refutations)
    }

    fn refutations_among(&self, runs: &[Run], path: &Path) -> Vec<String> {
        // Another checkout's store numbers its runs anew. Times in this form sort as text.
        let own = runs.iter().find(|run| run.id == self.run && run.at.to_string() == self.at);
        let is_later = |run: &&Run| own.map_or_else(|| run.at.to_string() > self.at, |own| run.id > own.id);
        let target = self.target(path).canonicalize().unwrap_or_else(|_| self.target.path.clone());
        let later = runs
            .iter()
            .filter(is_later)
            .filter(|run| target.ends_with(&run.target) && !run.is(MarkKind::FalsePositive));
        let failures = later.cartesian_product(&self.candidates).filter(|(run, it)| run.refuted.contains(&it.sha256));
        let failures = failures.map(|(run, it)| {
            format!("{} has since failed, in run {}", excerpt(&it.file.to_string_lossy(), 300), run.id)
        });
        let escape = own.filter(|run| run.is(MarkKind::FalseNegative));
        failures.chain(escape.map(|run| format!("its run, {}, is marked false-negative", run.id))).collect()
    }

    pub fn changed_tools(&self, present: &Releases) -> Vec<String> {
        let release = |all: &Releases, tool: &String| all.get(tool).map_or("absent".to_owned(), |it| excerpt(it, 40));
        let change = |tool: &String| {
            format!("{} was {}, and is {}", excerpt(tool, 40), release(&self.toolchain, tool), release(present, tool))
        };
        differing(&self.toolchain, present).iter().map(change).collect()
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
