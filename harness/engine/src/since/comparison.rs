//! Compares one function with what it was, or says why that can't be done.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nxlab_core::error::{Error, ErrorKind, Result};
use nxlab_exec::language::{Language, Module, ModuleReader, Snapshot};
use nxlab_exec::substrate::Runtime;

use super::Outcome;
use super::plan::{Planned, Presence};
use crate::diff::DiffRequest;
use crate::search::BuiltVersion;

const TEST_IT: &str = "cover it with a test of your own";
const CALLERS_COVER_IT: &str = "see the lines of the functions that call it";

/// The file that had a function, and the one that has it now.
pub struct ModulePair {
    old: Arc<Module>,
    pub new: Arc<Module>,
    name: String,
}

/// Reads each file once.
pub struct PairReader<'a> {
    reader: &'a mut ModuleReader,
    snapshot: &'a Snapshot,
    revision: &'a str,
    /// The files are named as they are reached from this folder.
    here: &'a Path,
    modules: HashMap<PathBuf, Result<Arc<Module>>>,
}

fn skipped(reason: impl Into<String>, remedy: impl Into<String>) -> Outcome {
    Outcome::Skipped { reason: reason.into(), remedy: remedy.into() }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        // The flags that the rest of the advice names are for one function.
        let remedy = error.advice.as_deref().and_then(|advice| advice.split(". Or ").next()).unwrap_or(TEST_IT);
        skipped(error.cause.trim_start_matches("inconclusive: "), remedy)
    }
}

impl<'a> PairReader<'a> {
    pub fn new(reader: &'a mut ModuleReader, snapshot: &'a Snapshot, revision: &'a str, here: &'a Path) -> Self {
        Self { reader, snapshot, revision, here, modules: HashMap::new() }
    }

    /// The error is the outcome of a function that can't be compared.
    pub fn read(&mut self, function: &Planned) -> Result<ModulePair, Outcome> {
        let old_file = match &function.presence {
            Presence::Both(old_file) => old_file,
            Presence::New => return Err(skipped("it is new, so there is nothing to compare it with", TEST_IT)),
            Presence::Removed => {
                return Err(skipped("it was removed", "check that nothing outside the repository uses it"));
            }
            Presence::OtherLanguage => return Err(skipped("nxlab can't run its language", TEST_IT)),
            Presence::NoFunction(names) if names.is_empty() => {
                return Err(skipped("it changed, but has no function that nxlab can read", TEST_IT));
            }
            Presence::NoFunction(names) => {
                return Err(skipped(
                    format!("no function uses what changed in it (`{}`)", names.join("`, `")),
                    TEST_IT,
                ));
            }
        };
        let snapshot = self.snapshot;
        Ok(ModulePair {
            old: self.module(&snapshot.root, old_file, &format!("{}:", self.revision))?,
            new: self.module(&snapshot.working_tree, &function.place.file, "")?,
            name: function.place.name.clone(),
        })
    }

    fn module(&mut self, top: &Path, file: &Path, prefix: &str) -> Result<Arc<Module>> {
        let from_here = pathdiff::diff_paths(self.snapshot.working_tree.join(file), self.here).unwrap_or_default();
        let read = |path: &PathBuf| self.reader.read_as(format!("{prefix}{}", from_here.display()), path);
        self.modules.entry(top.join(file)).or_insert_with_key(read).clone()
    }
}

impl ModulePair {
    /// The error is a fault of the lab.
    pub fn compare(&self, request: &DiffRequest, runtime: &Runtime) -> Result<Outcome> {
        if self.is_private() && self.has_other_parameters() {
            return Ok(skipped("it is private, and its parameters changed", CALLERS_COVER_IT));
        }
        let versions = match request.versions(&[self.old.clone(), self.new.clone()], Some(&self.name)) {
            Ok(versions) => versions,
            Err(error) => return Ok(self.without_versions(error)),
        };
        let build = |position: usize| {
            BuiltVersion::try_to_build(&versions.sources[position], &versions.problem, runtime, false)
        };
        let built = match rayon::join(|| build(0), || build(1)) {
            (Err(error), _) | (_, Err(error)) if error.kind == ErrorKind::Input => return Ok(error.into()),
            (old, new) => (old?, new?),
        };
        let error_for = |position: usize, rejection| versions.sources[position].error_for(rejection, &versions.problem);
        match built {
            (Ok(old), Ok(new)) => {
                let results = Box::new(request.compare(&versions, &[old, new], runtime, &|_| ())?);
                Ok(Outcome::Compared {
                    results,
                    files: [&self.old, &self.new].map(|module| module.text.origin.clone()),
                })
            }
            _ if self.new.hides(&self.name) && self.old.hides(&self.name) => Ok(hidden()),
            (Err(rejection), _) => Ok(match error_for(0, &rejection) {
                error if error.kind == ErrorKind::Lab => error.into(),
                _ => skipped(format!("it doesn't run at the revision ({rejection})"), TEST_IT),
            }),
            (_, Err(rejection)) => Ok(match error_for(1, &rejection) {
                error if error.kind == ErrorKind::Lab => error.into(),
                error => Outcome::Broken(error.cause),
            }),
        }
    }

    /// Says why the two files make no problem.
    fn without_versions(&self, error: Error) -> Outcome {
        let is_a_hidden_method = self.name.contains('.') && self.old.outline.function(&self.name).is_none();
        if self.new.hides(&self.name) || (self.new.language == Language::RUST && is_a_hidden_method) {
            return hidden();
        }
        error.into()
    }

    fn is_private(&self) -> bool {
        let own_name = self.name.rsplit('.').next().unwrap_or_default();
        (own_name.starts_with('_') && !own_name.ends_with("__")) || self.new.hides(&self.name)
    }

    fn has_other_parameters(&self) -> bool {
        let [old, new] = [&self.old, &self.new].map(|module| {
            let head = module.outline.function(&self.name)?.head.as_ref().ok()?;
            let required = head.parameters.iter().filter(|parameter| !parameter.is_optional());
            Some(required.map(|parameter| &parameter.name).collect::<Vec<_>>())
        });
        old.is_some() && new.is_some() && old != new
    }
}

fn hidden() -> Outcome {
    skipped("it can't be called from outside its crate", CALLERS_COVER_IT)
}
