//! Selects among candidates by running them: the cheap tier on all, and each dearer one on those that are left.
//!
//! Whatever keeps a check from running makes the run inconclusive, and is never held against a candidate.

mod candidate;
mod counterexample;
mod fate;
mod generation;
mod judge;
mod search;

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use candidate::Candidate;
pub use counterexample::{Counterexample, Kind, shown};
pub use fate::{CandidateResult, Check, Checks, Disagreement, Selection, Status};
pub use generation::CandidateOrder;
pub use judge::Judge;

use super::{Mode, Settings, Target};
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::Problem;
use nxlab_engine::experiment;
use nxlab_engine::search::BuiltVersion;
use nxlab_exec::language::{Language, Platform};
use nxlab_exec::substrate::{DEFAULT_SLOW_SECONDS, Runtime, Setup};

const NO_JUDGE: &str =
    "nothing can judge its answers: give the target a reference, invariants, or checks with --expect";
const TOO_SLOW: &str = "it is too slow to finish the inputs in the time that `slow_seconds` in gate.toml allows";

#[derive(Clone, Copy)]
pub struct Plan {
    pub mode: Mode,
    pub seed: u64,
    /// Random ones, from standard mode on.
    pub inputs: usize,
    pub fuzz_seconds: u64,
    pub slow_seconds: u64,
    pub schedule: Schedule,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Schedule {
    Tiered,
    /// Every candidate answers every input. It is there to measure what tiers save.
    Flat,
}

/// A candidate in the running, built for the last tier that it entered.
struct Runner<'a> {
    fate: CandidateResult,
    contender: Option<BuiltVersion<'a>>,
}

impl Plan {
    pub const LIGHT: Self = Self {
        mode: Mode::Light,
        seed: 0,
        inputs: 0,
        fuzz_seconds: 0,
        slow_seconds: DEFAULT_SLOW_SECONDS,
        schedule: Schedule::Tiered,
    };

    pub fn new(mode: Mode, settings: &Settings) -> Self {
        let Settings { seed, inputs, fuzz_seconds, slow_seconds, .. } = *settings;
        Self { mode, seed, inputs, fuzz_seconds, slow_seconds, schedule: Schedule::Tiered }
    }
}

pub fn platforms(mode: Mode) -> Vec<Platform> {
    if mode == Mode::Light { vec![Platform::Native] } else { vec![Platform::Native, Platform::Wasm] }
}

/// Those of the candidates, and of the target's reference and checks.
pub fn languages(problem: &Problem, candidates: &[Candidate]) -> BTreeSet<Language> {
    let own = candidates.iter().flat_map(|candidate| &candidate.entrant).map(|entrant| entrant.language);
    own.chain(problem.sources_run().map(Language::of)).collect()
}

pub fn runtime<'a>(languages: &BTreeSet<Language>, setup: &Setup<'a>, listener: Listener<'a>) -> Result<Runtime<'a>> {
    Runtime::new(languages, setup, experiment::Settings::DEFAULT.compile_seconds, listener)
}

/// An error means that the run is inconclusive.
pub fn insist_on_a_whole_corpus(target: &Target) -> Result<(), String> {
    if target.lapses.is_empty() {
        return Ok(());
    }
    let faults = target.lapses.iter().take(10).map(|lapse| &lapse.fault).join("\n");
    Err(format!(
        "{faults}\n  help: restore the file, or retire the check with `nxlab corpus release TARGET ID --why TEXT`"
    ))
}

/// `bench` has the mode's platforms. To be called on workers.
pub fn select(
    target: &Target,
    candidates: &[Candidate],
    plan: Plan,
    runtime: &Runtime,
    listener: Listener,
) -> Selection {
    let tiers = || run_tiers(&target.problem, candidates, plan, runtime, listener).map_err(|error| error.to_string());
    insist_on_a_whole_corpus(target).and_then(|()| tiers()).unwrap_or_else(Selection::hindered)
}

fn run_tiers(
    problem: &Problem,
    candidates: &[Candidate],
    plan: Plan,
    runtime: &Runtime,
    listener: Listener,
) -> Result<Selection> {
    let judge = Judge::new(problem, plan, runtime, listener)?;
    if judge.battery.len() == 0 {
        return Ok(Selection::hindered(
            "the target has no edge cases and no corpus\n  help: add some, or use --mode standard",
        ));
    }
    let mut runners =
        candidates.iter().map(|it| Runner { fate: CandidateResult::new(it), contender: None }).collect_vec();
    let cheap = (plan.schedule == Schedule::Tiered || plan.mode == Mode::Light)
        .then_some(("edge cases and corpus", Mode::Light));
    for (name, tier) in cheap.into_iter().chain((plan.mode > Mode::Light).then_some(("the battery", Mode::Standard))) {
        let left = runners.iter_mut().filter(|runner| runner.fate.survives()).collect_vec();
        (!left.is_empty()).then(|| listener(Event::Stage { name, steps: left.len() }));
        left.into_par_iter().try_for_each(|runner| runner.enter(tier, &judge).map(|()| listener(Event::Step)))?;
    }
    let mut selection = Selection { inputs: judge.distinct_inputs(), ..Selection::default() };
    let has_a_judge = problem.reference().is_some() || judge.battery.checks.can_judge();
    let fuzzed = match plan.mode {
        Mode::Full if has_a_judge => search::fuzz_survivors(&judge, &mut runners, &mut selection, listener)?,
        _ => Vec::new(),
    };
    if problem.reference().is_none() {
        selection.disagreements = search::disagreements(&judge, &runners, fuzzed)?;
        selection.notes.extend(has_a_judge.then(|| without_a_reference(&judge)));
    }
    selection.fates = runners.into_iter().map(|runner| runner.fate).collect();
    for fate in selection.fates.iter_mut().filter(|fate| fate.survives() && !has_a_judge) {
        fate.standing = Status::Unjudged(NO_JUDGE.to_owned());
    }
    Ok(selection)
}

fn without_a_reference(judge: &Judge) -> String {
    let known = judge.battery.problem.cases.iter().filter(|case| case.expect.is_some()).count();
    let rest = if judge.battery.checks.names().next().is_some() { "keep the invariants" } else { "return a value" };
    format!(
        "The target has no reference. The answer is known for {known} of the inputs, and on the rest a \
         candidate need only {rest}."
    )
}

impl<'a> Runner<'a> {
    fn enter(&mut self, tier: Mode, judge: &Judge<'a>) -> Result<()> {
        let (fate, problem) = (&mut self.fate, judge.battery.problem);
        if let Ok(Err(error)) = fate.candidate.entrant.as_ref().map(|entrant| judge.admit(entrant.language)) {
            fate.standing = Status::Unjudged(error.to_string());
            return Ok(());
        }
        match fate.candidate.build(problem, judge.runtime, tier)? {
            Err(reason) => fate.fails(Check::Build, Status::Dead(reason)),
            Ok(contender) => {
                fate.passes(Check::Build, None);
                let run = if tier == Mode::Light { written_inputs } else { whole_battery };
                run(fate, self.contender.insert(contender), judge)?;
            }
        }
        Ok(())
    }
}

fn written_inputs(fate: &mut CandidateResult, contender: &BuiltVersion, judge: &Judge) -> Result<()> {
    let problem = judge.battery.problem;
    let (edge_cases, written) = (problem.edge_cases(), problem.cases.len());
    for (check, range) in [(Check::EdgeCases, 0..edge_cases), (Check::Corpus, edge_cases..written)] {
        let scan = judge.scan(&contender.program, range, Mode::Light)?;
        fate.calls += scan.calls;
        match scan.first_fault.filter(|_| fate.survives()) {
            Some(found) => fate.fails(check, Status::Fails(Mode::Light, found.into())),
            None if fate.survives() && scan.is_too_slow => fate.standing = Status::Unjudged(TOO_SLOW.to_owned()),
            None if fate.survives() => fate.passes(check, Some(scan.calls)),
            None => {}
        }
        if !fate.survives() && judge.plan.schedule == Schedule::Tiered {
            return Ok(());
        }
    }
    if judge.asks_the_checks(Mode::Light) && fate.survives() && judge.battery.checks.names().next().is_some() {
        fate.passes(Check::Invariants, Some(written));
    }
    Ok(())
}

fn whole_battery(fate: &mut CandidateResult, contender: &BuiltVersion, judge: &Judge) -> Result<()> {
    let scan = judge.scan(&contender.program, 0..judge.battery.len(), Mode::Standard)?;
    fate.calls += scan.calls;
    if let Some(found) = scan.first_fault {
        let check = match found.kind {
            Kind::BrokenCheck => Check::Invariants,
            Kind::Divergence => Check::Substrates,
            Kind::Wrong | Kind::Crash | Kind::Timeout => Check::Battery,
        };
        fate.fails(check, Status::Fails(Mode::Standard, judge.shrunk(contender, found)?.into()));
        return Ok(());
    }
    if scan.is_too_slow {
        fate.standing = Status::Unjudged(TOO_SLOW.to_owned());
        return Ok(());
    }
    fate.passes(Check::Battery, Some(scan.calls));
    fate.passes(Check::Invariants, Some(judge.battery.checks.names().next().map_or(0, |_| scan.calls)));
    fate.passes(Check::Substrates, Some(scan.compared));
    if scan.compared == 0 {
        let obstacle = contender.program.obstacle.as_deref().unwrap_or("it hits a limit on Wasm on every input");
        fate.standing = Status::Unjudged(format!("the substrates can't be compared, since {obstacle}"));
    }
    Ok(())
}
