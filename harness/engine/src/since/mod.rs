//! The workflow of `nxlab diff --since`: every function that a change may reach, against what it was at a revision.

mod accepted;
mod callers;
mod changes;
mod comparison;
mod plan;
mod unreached;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::workers::on_workers;
use nxlab_exec::language::{ModuleReader, Platform, Snapshot};
use nxlab_exec::substrate::Runtime;

pub use accepted::ACCEPTED_FILE;
use accepted::AcceptedChanges;
use changes::Trees;
use comparison::{ModulePair, PairReader};
use plan::Planned;

use crate::diff::{DiffRequest, DiffResults, DiffVerdict};
use crate::experiment::ExperimentSettings;
use crate::search::UnreachedLines;

/// Each function gets this long, unless the user says otherwise.
pub const DEFAULT_SECONDS_PER_FUNCTION: u64 = 3;

pub struct SinceResults {
    pub functions: Vec<FunctionResult>,
    /// These lines have changed, and no comparison ran them.
    pub unreached_changes: Vec<UnreachedLines>,
    pub ran_on_wasm: bool,
}

pub struct FunctionResult {
    /// This is `path::name`, with the path from the top of the repository. For a whole file it is the path alone.
    pub id: String,
    pub file: PathBuf,
    pub name: String,
    /// This changes with any edit of the changed code that the function reaches.
    pub change_id: String,
    /// These are the changed items that it uses. There are none if it changed itself.
    pub through: Vec<String>,
    pub outcome: Outcome,
    /// This is the reason that the repository gives for accepting the outcome.
    pub accepted: Option<String>,
}

pub enum Outcome {
    /// `files` are the old and the new one, as `nxlab diff` takes them in the current folder.
    Compared {
        results: Box<DiffResults>,
        files: [String; 2],
    },
    /// It ran at the revision, and now doesn't build, load or take its calls, for this reason.
    Broken(String),
    Skipped {
        reason: String,
        remedy: String,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Same,
    Differs,
    Accepted,
    Skipped,
}

/// The request's files are the paths to keep to. Its search is made for each function.
pub fn since(revision: &str, request: &DiffRequest, listener: Listener) -> Result<SinceResults> {
    let mut reader = ModuleReader::new(&request.project, &[])?;
    let snapshot = reader.snapshot(revision)?;
    let accepted = AcceptedChanges::read(&snapshot.working_tree)?;
    let here = std::env::current_dir().and_then(|folder| folder.canonicalize()).doing("find the current folder")?;
    let paths: Vec<PathBuf> = request.files.iter().map(|path| from_the_top(path, &here, &snapshot)).try_collect()?;
    let mut planned = plan::plan(&mut Trees::new(snapshot.clone(), &mut reader)?, &paths);
    if let Some(name) = &request.function {
        planned.retain(|function| function.place.name == name.replace("::", "."));
        if planned.is_empty() {
            let cause = format!("no change since {revision} reaches a function `{name}`");
            return Err(Error::input("--function", cause, "leave it out, to list those that one does"));
        }
    }

    let mut pair_reader = PairReader::new(&mut reader, &snapshot, revision, &here);
    let pairs = planned.iter().map(|function| pair_reader.read(function)).collect_vec();
    let outcomes = compare_all(pairs, request, listener)?;
    let mut functions =
        planned.into_iter().zip(outcomes).map(|(planned, outcome)| FunctionResult::new(planned, outcome)).collect_vec();
    for function in functions.iter_mut().filter(|function| function.status() != Status::Same) {
        function.accepted = accepted.reason(&function.id, &function.change_id).map(str::to_owned);
    }
    let is_a_choice = request.function.is_some() || !paths.is_empty();
    Ok(SinceResults {
        unreached_changes: unreached::unreached_changes(&functions, &snapshot, is_a_choice),
        functions,
        ran_on_wasm: request.platforms.as_ref().is_some_and(|it| it.contains(&Platform::Wasm)),
    })
}

/// A path that is in neither tree is refused, since a misspelt one would pass for unchanged.
fn from_the_top(path: &Path, here: &Path, snapshot: &Snapshot) -> Result<PathBuf> {
    let absolute = path.canonicalize().unwrap_or(here.join(path).components().collect());
    let relative = absolute.strip_prefix(&snapshot.working_tree).ok();
    match relative.filter(|relative| absolute.exists() || snapshot.root.join(relative).exists()) {
        Some(relative) => Ok(relative.to_owned()),
        None => Err(Error::input(path.display(), "the repository has no such file or folder", "check the path")),
    }
}

/// An item that is an error has its outcome already.
fn compare_all(
    pairs: Vec<Result<ModulePair, Outcome>>,
    request: &DiffRequest,
    listener: Listener,
) -> Result<Vec<Outcome>> {
    let modules = || pairs.iter().flatten().map(|pair| &*pair.new);
    let languages: BTreeSet<_> = modules().map(|module| module.language).collect();
    if languages.is_empty() {
        return Ok(pairs.into_iter().filter_map(Result::err).collect());
    }
    let sandbox = request.machine.sandbox(listener)?;
    let setup = request.setup(&sandbox, modules());
    on_workers(request.machine.jobs, || {
        let runtime = Runtime::new(&languages, &setup, ExperimentSettings::DEFAULT.compile_seconds, listener)?;
        listener(Event::Stage { name: "comparing functions", steps: pairs.len() });
        // They go one by one, since each has its own time and its two versions run side by side.
        let compare = |pair: Result<ModulePair, Outcome>| {
            let outcome = pair.map_or_else(Ok, |pair| pair.compare(request, &runtime));
            listener(Event::Step);
            outcome
        };
        pairs.into_iter().map(compare).collect()
    })
}

impl SinceResults {
    pub fn verdict(&self) -> DiffVerdict {
        if self.count(Status::Differs) > 0 {
            DiffVerdict::Disagreement
        } else if self.count(Status::Skipped) > 0 && !self.functions.iter().any(FunctionResult::was_compared) {
            DiffVerdict::Inconclusive
        } else {
            DiffVerdict::Agreement
        }
    }

    pub fn count(&self, status: Status) -> usize {
        self.functions.iter().filter(|function| function.status() == status).count()
    }
}

impl FunctionResult {
    fn new(Planned { place, change_id, through, .. }: Planned, outcome: Outcome) -> Self {
        let path = place.file.display();
        let id = if place.name.is_empty() { path.to_string() } else { format!("{path}::{}", place.name) };
        Self { id, file: place.file, name: place.name, change_id, through, outcome, accepted: None }
    }

    pub fn status(&self) -> Status {
        match &self.outcome {
            _ if self.accepted.is_some() => Status::Accepted,
            Outcome::Compared { results, .. } => match results.verdict() {
                DiffVerdict::Agreement => Status::Same,
                DiffVerdict::Disagreement => Status::Differs,
                DiffVerdict::Inconclusive => Status::Skipped,
            },
            Outcome::Broken(_) => Status::Differs,
            Outcome::Skipped { .. } => Status::Skipped,
        }
    }

    fn was_compared(&self) -> bool {
        matches!(&self.outcome, Outcome::Compared { results, .. } if results.verdict() != DiffVerdict::Inconclusive)
    }
}
