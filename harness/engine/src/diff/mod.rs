//! The workflow of `nxlab diff` and `nxlab fuzz`: from a user's own files to the inputs on which they disagree.

mod answers;
mod notes;
mod results;
mod tests_of_findings;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::problem::{Problem, Raises};
use nxlab_core::value::ExceptionMatch;
use nxlab_core::workers::on_workers;
use nxlab_exec::language::{Language, Module, Platform, ProjectOptions};
use nxlab_exec::machine::Machine;
use nxlab_exec::sandbox::Sandbox;
use nxlab_exec::substrate::{DEFAULT_FUEL, Limits, Runtime, Setup};
use rayon::prelude::*;

use crate::battery::Checks;
use crate::experiment::{DEFAULT_SEED, ExperimentSettings};
use crate::judge::{Judge, Policy};
use crate::search::{
    BuiltVersion, Caveat, Comparator, Effort, FindingCollector, FuzzCorpus, Guide, Inference, InputCounts,
    SearchFinding, Variety, VersionSource, Versions, check_files, fuzz, read_modules_with_functions, read_versions,
    search_inputs,
};
pub use answers::{ShownAnswer, ShownKind};
pub use notes::{DiffNote, UncomparedNote, on_a_pass};
pub use results::{BrokenCheck, DiffFinding, DiffResults, DiffVerdict, FindingKind, VariedCall, VersionAnswer};
pub use tests_of_findings::{FindingTests, TestFileRequest, WrittenTests};

pub const DEFAULT_DIFF_INPUTS: u32 = 10_000;
pub const DEFAULT_SEARCH_SECONDS: u64 = 60;
pub const MAX_SEARCH_SECONDS: u64 = 30 * 24 * 3600;
const MAX_ANSWER_BYTES: usize = 1 << 20;
/// Floats never equal exact fractions, so an exact search has this tolerance unless it is given one.
const EXACT_TOLERANCE: f64 = 1e-9;

/// What to compare, and how hard to search. The caller keeps each number within the range of its flag.
#[derive(Clone, Debug)]
pub struct DiffRequest {
    /// Each file is one version, and may be `REV:path`. One alone is compared across substrates.
    pub files: Vec<PathBuf>,
    pub project: ProjectOptions,
    /// This names the function, the `Class.method` or the class to compare, where the files define several.
    pub function: Option<String>,
    /// This folder or built-in gives the types, bounds, edge cases and checks.
    pub target: Option<PathBuf>,
    /// This is a head in Python's syntax, which gives the types where there is no target.
    pub signature: Option<String>,
    pub exceptions: ExceptionMatch,
    /// Whether only results are compared, and not the arguments after the call.
    pub ignores_effects: bool,
    /// Whether the target's reference is compared too.
    pub reference: bool,
    /// This replaces the target's tolerance for floats.
    pub tolerance: Option<f64>,
    /// Whether each file is set against itself on exact fractions, in a search of its own.
    pub exact: bool,
    pub search: SearchKind,
    pub seed: u64,
    pub seconds: u64,
    pub stop_at_first: bool,
    pub fuel: u64,
    /// Without these, both are used, and a script's answer on Wasm is a finding only if it is the one file.
    pub platforms: Option<Vec<Platform>>,
    pub machine: Machine,
}

/// Where the inputs come from.
#[derive(Clone, Debug)]
pub enum SearchKind {
    /// The target's own cases come first, and then so many more: half at random, and half from the guide.
    Random { inputs: usize },
    /// It goes on until the time is up. Inputs worth keeping are saved in this folder, or else in the cache.
    Fuzz { corpus: Option<PathBuf> },
    /// Only this input runs, and it is not shrunk. It is the text of a JSON array of the arguments.
    OneInput(String),
}

/// Builds the files, searches for inputs on which they disagree, and shrinks those.
pub fn diff(request: &DiffRequest, listener: Listener) -> Result<DiffResults> {
    let versions = request.versions(&request.modules()?, request.function.as_deref())?;
    let Versions { sources, problem, .. } = &versions;
    let sandbox = request.machine.sandbox(listener)?;
    let is_for_wasm = |source: &VersionSource| source.module.as_ref().is_none_or(|it| it.why_not_on_wasm().is_none());
    let mut setup = request.setup(&sandbox, sources.iter().filter_map(|source| source.module.as_deref()));
    if request.platforms.is_none() && sources.iter().any(is_for_wasm) {
        setup.platforms.push(Platform::Wasm);
    }
    let mut languages: BTreeSet<Language> = sources.iter().map(|source| source.language).collect();
    languages.extend(problem.checks.iter().map(Language::of));

    on_workers(request.machine.jobs, || {
        let runtime = Runtime::new(&languages, &setup, ExperimentSettings::DEFAULT.compile_seconds, listener)?;
        let built = build_all(sources.clone(), problem, &runtime)?;
        request.compare(&versions, &built, &runtime, listener)
    })
}

impl DiffRequest {
    /// A request with the defaults of `nxlab diff`.
    pub fn new(files: Vec<PathBuf>) -> Self {
        Self {
            files,
            project: ProjectOptions::default(),
            function: None,
            target: None,
            signature: None,
            exceptions: ExceptionMatch::Class,
            ignores_effects: false,
            reference: false,
            tolerance: None,
            exact: false,
            search: SearchKind::Random { inputs: DEFAULT_DIFF_INPUTS as usize },
            seed: DEFAULT_SEED,
            seconds: DEFAULT_SEARCH_SECONDS,
            stop_at_first: false,
            fuel: DEFAULT_FUEL,
            platforms: None,
            machine: Machine::default(),
        }
    }

    fn policy(&self) -> Policy {
        if self.exact {
            return Policy::DIFF_EXACT;
        }
        let policy = if self.target.is_some() { Policy::DIFF_WITH_TARGET } else { Policy::DIFF };
        Policy { excuses_scripts_on_wasm: self.platforms.is_none() && self.files.len() > 1, ..policy }
    }

    /// Returns the setup for the substrates that were named, or else the native one. Python is the projects' own.
    pub(crate) fn setup<'a, 'm>(
        &self,
        sandbox: &'a Sandbox,
        mut modules: impl Iterator<Item = &'m Module>,
    ) -> Setup<'a> {
        let platforms = self.platforms.clone().unwrap_or(vec![Platform::Native]);
        Setup { python: modules.find_map(Module::python).cloned(), ..self.machine.setup(sandbox, platforms) }
    }

    /// `built` has one version for each of the sources.
    pub(crate) fn compare(
        &self,
        Versions { problem, caveats, .. }: &Versions,
        built: &[BuiltVersion],
        runtime: &Runtime,
        listener: Listener,
    ) -> Result<DiffResults> {
        let checks = Checks::new(problem, runtime)?;
        let mut results = DiffResults::empty(problem);
        results.needs_a_result = self.target.is_none() && !matches!(self.search, SearchKind::OneInput(_));
        for versions in built.chunks(if self.exact { 2 } else { built.len() }) {
            let comparator = Comparator {
                judge: Judge::new(problem, self.policy()),
                checks: &checks,
                versions: versions.iter().collect(),
                limits: Limits { answer_bytes: MAX_ANSWER_BYTES, ..Limits::DEFAULT.with_fuel(self.fuel) },
            };
            results.add(self.search(&comparator, runtime, listener)?);
        }
        // A guessed type may be why the files differ. The other caveats only qualify a pass.
        let is_a_pass = results.findings.is_empty();
        let relevant = caveats.iter().filter(|caveat| is_a_pass || matches!(caveat, Caveat::GuessedType { .. }));
        results.notes.extend(relevant.cloned().map(DiffNote::Caveat));
        Ok(results)
    }

    fn modules(&self) -> Result<Vec<Arc<Module>>> {
        if self.files.is_empty() {
            return Err(Error::input("FILE", "there are no files", "give at least one"));
        }
        if self.platforms.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::input("--substrates", "there are no substrates", "give at least one"));
        }
        check_files(&self.files)?;
        read_modules_with_functions(&self.files, &self.project)
    }

    /// In an exact search, each version is followed by its exact twin.
    pub(crate) fn versions(&self, modules: &[Arc<Module>], function: Option<&str>) -> Result<Versions> {
        let target = match &self.target {
            Some(path) => Some(Problem::at(path, &Language::extensions())?),
            None => None,
        };
        let inference = Inference {
            signature: self.signature.as_deref(),
            has_fixed_calls: self.exact,
            ignores_effects: self.ignores_effects,
        };
        let Versions { mut sources, mut problem, caveats } = read_versions(modules, function, target, inference)?;
        problem.judge_own_code();
        problem.equality.exceptions = self.exceptions;
        if self.ignores_effects || self.exact {
            problem.signature.watch_effects(false);
        }
        if self.reference {
            let Some(reference) = problem.reference() else {
                return Err(Error::input(&problem.origin, "the target has no reference", "leave out --reference"));
            };
            sources.push(VersionSource::reference(reference, &problem));
        }
        if self.target.is_some() {
            for source in &sources {
                source.language.check_problem(&problem)?;
            }
        }
        if self.tolerance.is_some() {
            problem.equality.tolerance = self.tolerance;
        }
        if self.exact {
            let twins: Vec<VersionSource> = sources.iter().map(VersionSource::exact_twin).try_collect()?;
            sources = sources.into_iter().interleave(twins).collect();
            problem.equality.tolerance.get_or_insert(EXACT_TOLERANCE);
            // Any sum of the largest floats overflows, which is no rounding error.
            problem.whole_range = None;
            // A twin says through an exception that it has left the rationals.
            problem.signature.rules.raises = Raises::Nothing;
        }
        Ok(Versions { sources, problem, caveats })
    }

    fn search(&self, comparator: &Comparator, runtime: &Runtime, listener: Listener) -> Result<DiffResults> {
        let problem = comparator.problem();
        let effort = Effort { seed: self.seed, seconds: self.seconds };
        let mut collector = FindingCollector::new(comparator, self.stop_at_first);
        // An exact twin has no lines that the user would know.
        let traced = comparator.versions.iter().take(if self.exact { 1 } else { usize::MAX });
        let new_guide = || Guide::new(&traced.map(|it| &it.source).collect_vec(), problem, runtime, self.seed);
        let mut results = match &self.search {
            SearchKind::Random { inputs } => {
                let mut guide = new_guide()?;
                let counts = InputCounts { random: inputs.div_ceil(2), suggested: inputs / 2 };
                let ran_out_of_time = search_inputs(&mut collector, &mut guide, counts, effort, listener)?;
                let mut results = DiffResults::of_search(&collector, collector.findings()?)?;
                results.add_what_it_reached(&guide);
                if ran_out_of_time {
                    results.notes.push(DiffNote::OutOfTime { seconds: self.seconds });
                }
                results
            }
            SearchKind::Fuzz { corpus } => {
                let corpus = FuzzCorpus::open(corpus.as_deref(), problem, listener)?;
                let mut guide = new_guide()?;
                let fuzzing = Some(fuzz(&mut collector, &mut guide, runtime, corpus, effort, listener)?);
                let mut results = DiffResults::of_search(&collector, collector.findings()?)?;
                results.add_what_it_reached(&guide);
                DiffResults { fuzzing, ..results }
            }
            SearchKind::OneInput(text) => {
                let comparison = collector.add_alone(&problem.read_input_text("--input", text)?)?;
                // The user chose every argument, so it is no news that none varied.
                collector.variety = Variety::default();
                DiffResults::of_search(&collector, Vec::from_iter(SearchFinding::unshrunk(comparison)))?
            }
        };
        if results.findings.is_empty() {
            results.notes.extend(on_a_pass(&comparator.versions, &collector.variety, &problem.signature));
            if !matches!(self.search, SearchKind::OneInput(_)) {
                results.notes.extend(notes::on_the_members(&collector));
            }
        }
        Ok(results)
    }
}

fn build_all<'a>(
    sources: Vec<VersionSource>,
    problem: &Problem,
    runtime: &'a Runtime,
) -> Result<Vec<BuiltVersion<'a>>> {
    let built: Vec<_> = sources.into_par_iter().map(|source| BuiltVersion::build(source, problem, runtime)).collect();
    // Collecting in two steps makes the error the first file's at any number of jobs.
    built.into_iter().collect()
}
