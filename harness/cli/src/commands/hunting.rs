//! The flags that `diff` and `fuzz` share, and the setting up of their arena.

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::Problem;
use nxlab_core::workers::on_workers;
use nxlab_engine::battery::Checks;
use nxlab_engine::experiment::{DEFAULT_SEED, FUEL, Settings};
use nxlab_engine::search::{
    BuiltVersion, Comparator, Effort, FindingCollector, Judging, VersionSource, check_files, entrants,
};
use nxlab_exec::language::{Language, Platform};
use nxlab_exec::substrate::{DEFAULT_FUEL, Limits, Runtime};
use nxlab_gate::Target;
use nxlab_report::findings::{DiffVerdict, Findings};
use rayon::prelude::*;

use super::machine::Machine;
use super::print;
use super::progress::Progress;
use crate::commands::exit::Exit;

pub const MAX_SECONDS: u64 = 30 * 24 * 3600;
const ANSWER_BYTES: usize = 1 << 20;
const EXACT_TOLERANCE: f64 = 1e-9;

#[derive(clap::Args)]
pub struct Hunting {
    /// The implementations: .rs, .py or .js files. One alone is compared across substrates
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The function to compare, where the files define several
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Take the types, bounds, edge cases and checks from this target: a folder, or a built-in's name
    #[arg(long, value_name = "DIR")]
    target: Option<PathBuf>,
    /// Compare the target's reference too
    #[arg(long, requires = "target")]
    reference: bool,
    /// Floats within this share of each other, or of 1, agree [default: the target's, or else none]
    #[arg(long, value_name = "SHARE", value_parser = tolerance, allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Stop searching after this long
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=MAX_SECONDS))]
    pub seconds: u64,
    /// Stop at the first finding
    #[arg(long)]
    stop_at_first: bool,
    /// Another seed gives other inputs
    #[arg(long, default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Raises the time for one call, which is 2 s or else 20 ns for each unit of this
    #[arg(long, default_value_t = DEFAULT_FUEL, value_parser = clap::value_parser!(u64).range(FUEL))]
    fuel: u64,
    /// Where the files run
    #[arg(long, value_delimiter = ',', default_value = "native,wasm", value_parser = super::words::platform())]
    substrates: Vec<Platform>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Machine,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..1.0).contains(share)).ok_or("give a number from 0 to below 1, such as 1e-9")
}

impl Hunting {
    pub fn effort(&self) -> Effort {
        Effort { seed: self.seed, seconds: self.seconds, stops_at_first: self.stop_at_first }
    }

    /// With `exact`, each file is set against itself on fractions, in a search of its own.
    pub fn execute(
        &self,
        exact: bool,
        search: impl Fn(FindingCollector, &Runtime, Listener) -> Result<Findings> + Sync,
    ) -> Result<Exit> {
        let (entrants, problem) = self.load(exact)?;
        let progress = Progress::new();
        let listener = &|event: Event| progress.show(event);
        let sandbox = self.machine.sandbox(listener)?;
        let setup = self.machine.setup(&sandbox, self.substrates.clone());
        let languages: BTreeSet<Language> =
            entrants.iter().map(|entrant| entrant.language).chain(problem.checks.iter().map(Language::of)).collect();
        let mut findings = on_workers(self.machine.jobs, || {
            let runtime = Runtime::new(&languages, &setup, Settings::DEFAULT.compile_seconds, listener)?;
            let checks = Checks::new(&problem, &runtime)?;
            let contenders: Vec<_> =
                entrants.into_par_iter().map(|entrant| BuiltVersion::new(entrant, &problem, &runtime)).collect();
            let contenders: Vec<BuiltVersion> = contenders.into_iter().try_collect()?;
            let judging = match (exact, &self.target) {
                (true, _) => Judging::Exact,
                (_, Some(_)) => Judging::ValidInputs,
                _ => Judging::AnyInput,
            };
            let limits = Limits { answer_bytes: ANSWER_BYTES, ..Limits::DEFAULT.with_fuel(self.fuel) };
            let searches = contenders.chunks(if exact { 2 } else { contenders.len() }).map(|contenders| {
                let comparator = Comparator {
                    problem: &problem,
                    checks: &checks,
                    contenders: contenders.iter().collect(),
                    limits,
                    judging,
                };
                search(FindingCollector::new(&comparator), &runtime, listener)
            });
            searches.reduce(|all, next| Ok(all?.and(next?))).expect("there is at least one file")
        })?;
        drop(progress);
        if let Some(folder) = self.target.as_deref().and_then(Target::folder_at).filter(|_| !exact) {
            let files = self.files.iter().filter_map(|path| path.to_str()).collect_vec();
            let command = if findings.fuzzing.is_some() { "fuzz" } else { "diff" };
            findings.offer_promotion(&folder, &problem, &files, self.function.as_deref(), command);
        }
        print(if self.json { findings.json().to_string() } else { findings.text(&self.replay_command(exact)) })?;
        Ok(match findings.verdict() {
            DiffVerdict::Agreement => Exit::Done,
            DiffVerdict::Disagreement => Exit::CheckFailed,
            DiffVerdict::Inconclusive => Exit::CouldNotFindOut,
        })
    }

    fn load(&self, exact: bool) -> Result<(Vec<VersionSource>, Problem)> {
        check_files(&self.files)?;
        let target = self.target.as_deref().map(|path| Problem::at(path, &Language::extensions())).transpose()?;
        let (mut entrants, mut problem) = entrants(&self.files, self.function.as_deref(), target)?;
        if self.reference {
            let missing = || Error::input(&problem.origin, "the target has no reference", "leave out --reference");
            entrants.push(VersionSource::reference(problem.reference().ok_or_else(missing)?, &problem));
        }
        if self.target.is_some() {
            entrants.iter().try_for_each(|entrant| entrant.language.check_problem(&problem))?;
        }
        if exact {
            entrants = entrants.into_iter().map(VersionSource::with_its_exact_twin).flatten_ok().try_collect()?;
        }
        problem.equality.tolerance = self.tolerance.or(problem.equality.tolerance).or(exact.then_some(EXACT_TOLERANCE));
        Ok((entrants, problem))
    }

    /// With every flag that bears on one input's verdict.
    fn replay_command(&self, exact: bool) -> String {
        let shown = |path: &PathBuf| path.to_string_lossy().into_owned();
        let valued = [
            ("--function", self.function.clone()),
            ("--target", self.target.as_ref().map(shown)),
            ("--tolerance", self.tolerance.map(|share| format!("{share:e}"))),
            ("--fuel", (self.fuel != DEFAULT_FUEL).then(|| self.fuel.to_string())),
            (
                "--substrates",
                self.substrates.iter().unique_by(|it| it.name()).exactly_one().ok().map(|only| only.name().to_owned()),
            ),
        ];
        let valued = valued.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        let switches = [self.reference.then_some("--reference"), exact.then_some("--exact")].into_iter().flatten();
        let words = self.files.iter().map(shown).chain(valued).chain(switches.map(str::to_owned)).collect_vec();
        format!("nxlab diff {}", shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())
    }
}
