//! The flags that `diff` and `fuzz` share, and the setting up of their arena.

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;
use rayon::prelude::*;

use super::machine::Machine;
use super::print;
use super::progress::Progress;
use crate::battery::Checks;
use crate::error::{Error, Exit, Result};
use crate::event::{Event, Listener};
use crate::experiment::{FUEL, Settings, USUAL_SEED};
use crate::hunt::{Arena, Contender, Effort, Entrant, Judging, Sweep, check_files, entrants};
use crate::language::{Language, Platform};
use crate::problem::Problem;
use crate::ratchet::Target;
use crate::report::Findings;
use crate::substrate::{Bench, DEFAULT_FUEL, Limits};
use crate::workers::on_workers;

pub const MOST_SECONDS: u64 = 30 * 24 * 3600;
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
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=MOST_SECONDS))]
    pub seconds: u64,
    /// Stop at the first finding
    #[arg(long)]
    stop_at_first: bool,
    /// Another seed gives other inputs
    #[arg(long, default_value_t = USUAL_SEED)]
    seed: u64,
    /// Raises the time for one call, which is 2 s or else 20 ns for each unit of this
    #[arg(long, default_value_t = DEFAULT_FUEL, value_parser = clap::value_parser!(u64).range(FUEL))]
    fuel: u64,
    /// Where the files run
    #[arg(long, value_delimiter = ',', default_value = "native,wasm")]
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
        search: impl Fn(Sweep, &Bench, Listener) -> Result<Findings> + Sync,
    ) -> Result<Exit> {
        let (entrants, problem) = self.load(exact)?;
        let progress = Progress::new();
        let listener = &|event: Event| progress.show(event);
        let sandbox = self.machine.sandbox(listener)?;
        let setup = self.machine.setup(&sandbox, self.substrates.clone());
        let languages: BTreeSet<Language> =
            entrants.iter().map(|entrant| entrant.language).chain(problem.checks.iter().map(Language::of)).collect();
        let mut findings = on_workers(self.machine.jobs, || {
            let bench = Bench::new(&languages, &setup, Settings::USUAL.compile_seconds, listener)?;
            let checks = Checks::new(&problem, &bench)?;
            let contenders: Vec<_> =
                entrants.into_par_iter().map(|entrant| Contender::new(entrant, &problem, &bench)).collect();
            let contenders: Vec<Contender> = contenders.into_iter().try_collect()?;
            let judging = match (exact, &self.target) {
                (true, _) => Judging::Exact,
                (_, Some(_)) => Judging::ValidInputs,
                _ => Judging::AnyInput,
            };
            let limits = Limits { answer_bytes: ANSWER_BYTES, ..Limits::DEFAULT.with_fuel(self.fuel) };
            let searches = contenders.chunks(if exact { 2 } else { contenders.len() }).map(|contenders| {
                let arena = Arena {
                    problem: &problem,
                    checks: &checks,
                    contenders: contenders.iter().collect(),
                    limits,
                    judging,
                };
                search(Sweep::new(&arena), &bench, listener)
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
        Ok(findings.exit())
    }

    fn load(&self, exact: bool) -> Result<(Vec<Entrant>, Problem)> {
        check_files(&self.files)?;
        let target = self.target.as_deref().map(|path| Problem::at(path, &Language::extensions())).transpose()?;
        let (mut entrants, mut problem) = entrants(&self.files, self.function.as_deref(), target)?;
        if self.reference {
            let missing = || Error::input(&problem.origin, "the target has no reference", "leave out --reference");
            entrants.push(Entrant::reference(problem.reference().ok_or_else(missing)?, &problem));
        }
        if self.target.is_some() {
            entrants.iter().try_for_each(|entrant| entrant.language.check_problem(&problem))?;
        }
        if exact {
            entrants = entrants.into_iter().map(Entrant::with_its_exact_twin).flatten_ok().try_collect()?;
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
