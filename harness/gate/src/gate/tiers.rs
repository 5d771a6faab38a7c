//! Takes the candidates through the tiers: the written inputs, the whole battery, and then the search.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::Problem;
use nxlab_engine::judge::Fault;
use nxlab_engine::search::BuiltVersion;
use nxlab_exec::substrate::Runtime;
use rayon::prelude::*;

use super::disagreements::disagreements;
use super::search::{SearchOutcome, SearchRecord, coverage_of_the_battery, search_survivors};
use super::{
    Candidate, CandidateResult, CandidateTester, Counterexample, GateCheck, GatePlan, NotBuilt, Selection, Status,
    TierSchedule,
};
use crate::Mode;

const NO_INPUTS: &str = "the target has no edge cases and no corpus\n  help: add some, or use --mode standard";
const NO_ORACLE: &str =
    "nothing can judge its answers: give the target a reference, invariants, or checks with --expect";
const TOO_SLOW: &str = "it is too slow to finish the inputs in the time that `slow_seconds` in gate.toml allows";
const ONLY_RAISES: &str =
    "it raised on every input: give the target edge cases, bounds or a `normalize` with which it returns";

/// A candidate on its way through the tiers.
struct CandidateState<'a> {
    result: CandidateResult,
    /// This is the build for the last tier that it entered.
    built: Option<BuiltVersion<'a>>,
    /// It was given so many inputs in that tier.
    calls_in_tier: usize,
    /// On so many of those it raised.
    raised_in_tier: usize,
}

pub(super) fn run(
    problem: &Problem,
    candidates: &[Candidate],
    plan: GatePlan,
    runtime: &Runtime,
    listener: Listener,
) -> Result<Selection> {
    let tester = CandidateTester::new(problem, plan, runtime, listener)?;
    if tester.battery.is_empty() {
        return Ok(Selection::hindered(NO_INPUTS));
    }
    let mut states = candidates.iter().map(CandidateState::new).collect_vec();
    if plan.schedule == TierSchedule::Tiered || plan.mode == Mode::Light {
        run_tier(Mode::Light, &mut states, &tester, listener)?;
    }
    if plan.mode > Mode::Light {
        run_tier(Mode::Standard, &mut states, &tester, listener)?;
    }

    let mut selection = Selection { inputs: tester.distinct_inputs(), ..Selection::default() };
    let has_an_oracle = problem.reference().is_some() || tester.battery.checks.can_judge();
    let mut undecided_inputs = Vec::new();
    if has_an_oracle && plan.is_guided && plan.mode == Mode::Light {
        selection.coverage = coverage_of_the_battery(&tester, &survivors(&states))?;
    } else if has_an_oracle && plan.is_guided {
        let SearchOutcome { failures, last_search } = search_survivors(&tester, &survivors(&states), listener)?;
        for (state, failure) in states.iter_mut().filter(|state| state.survivor().is_some()).zip(failures) {
            state.record_the_search(failure, last_search.as_ref(), plan.mode);
        }
        if let Some(search) = last_search {
            selection.inputs += search.suggested_inputs + search.fuzzed_inputs;
            selection.notes.extend(search.notes(plan.mode));
            selection.coverage = search.coverage;
            undecided_inputs = search.undecided;
        }
    }
    if problem.reference().is_none() {
        selection.disagreements = disagreements(&tester, survivors(&states), undecided_inputs)?;
        if has_an_oracle {
            selection.notes.push(note_on_the_missing_reference(&tester));
        }
    }
    let survivors = survivors(&states);
    for survivor in survivors.iter().filter(|_| plan.mode > Mode::Light) {
        if let Some(obstacle) = survivor.program.obstacle.as_ref().filter(|_| survivor.source.is_in_a_project()) {
            selection.notes.push(format!("{} ran natively, on one substrate only, since {obstacle}.", survivor.name()));
        }
    }
    if has_an_oracle && !survivors.is_empty() {
        selection.notes.extend(tester.notes_on_a_pass(&survivors));
    }

    for CandidateState { mut result, calls_in_tier, raised_in_tier, .. } in states {
        if result.survives() && !has_an_oracle {
            result.leave_unjudged(NO_ORACLE);
        }
        if result.survives() && raised_in_tier == calls_in_tier {
            result.leave_unjudged(ONLY_RAISES);
        }
        if result.survives() && raised_in_tier > 0 {
            let name = &result.candidate.name;
            selection.notes.push(format!("{name} raised on {raised_in_tier} of {calls_in_tier} calls, as it may."));
        }
        if !result.survives() {
            selection.coverage.retain(|coverage| coverage.version != result.candidate.name);
        }
        selection.candidates.push(result);
    }
    Ok(selection)
}

/// Runs the light or the standard tier on the candidates that are left.
fn run_tier<'a>(
    tier: Mode,
    states: &mut [CandidateState<'a>],
    tester: &CandidateTester<'a>,
    listener: Listener,
) -> Result<()> {
    let left = states.iter_mut().filter(|state| state.result.survives()).collect_vec();
    if left.is_empty() {
        return Ok(());
    }
    let name = if tier == Mode::Light { "edge cases and corpus" } else { "the battery" };
    listener(Event::Stage { name, steps: left.len() });
    left.into_par_iter().try_for_each(|state| {
        state.enter(tier, tester)?;
        listener(Event::Step);
        Ok(())
    })
}

fn survivors<'s, 'a>(states: &'s [CandidateState<'a>]) -> Vec<&'s BuiltVersion<'a>> {
    states.iter().filter_map(CandidateState::survivor).collect()
}

fn note_on_the_missing_reference(tester: &CandidateTester) -> String {
    let known = tester.battery.problem.cases.iter().filter(|case| case.expect.is_some()).count();
    let rest = if tester.battery.checks.has_properties() { "keep the invariants" } else { "return a value" };
    format!(
        "The target has no reference. The answer is known for {known} of the inputs, and on the rest a \
         candidate need only {rest}."
    )
}

impl<'a> CandidateState<'a> {
    fn new(candidate: &Candidate) -> Self {
        Self { result: CandidateResult::new(candidate), built: None, calls_in_tier: 0, raised_in_tier: 0 }
    }

    /// Its build, unless it is out.
    fn survivor(&self) -> Option<&BuiltVersion<'a>> {
        if self.result.survives() { self.built.as_ref() } else { None }
    }

    /// To fail an input that standard mode suggests is to fail the battery.
    fn record_the_search(
        &mut self,
        failure: Option<(Mode, Counterexample)>,
        search: Option<&SearchRecord>,
        mode: Mode,
    ) {
        let result = &mut self.result;
        match (failure, search) {
            (Some((tier, found)), _) => {
                let check = if tier == Mode::Full { GateCheck::Fuzzing } else { GateCheck::Battery };
                result.fails(check, Status::Fails(tier, found.into()));
            }
            (None, Some(search)) if search.hindrances.contains_key(&result.candidate.name) => {
                result.leave_unjudged(&search.hindrances[&result.candidate.name]);
            }
            (None, _) if mode == Mode::Full => result.passes(GateCheck::Fuzzing, search.map(|it| it.fuzzed_inputs)),
            (None, _) => {}
        }
    }

    fn enter(&mut self, tier: Mode, tester: &CandidateTester<'a>) -> Result<()> {
        let candidate = &self.result.candidate;
        if let Ok(source) = &candidate.source
            && let Err(error) = tester.admit(source.language)
        {
            self.result.leave_unjudged(error);
            return Ok(());
        }
        let built = match candidate.build(tester.battery.problem, tester.runtime, tier)? {
            Ok(built) => built,
            Err(NotBuilt::Faulty(reason)) => {
                self.result.fails(GateCheck::Build, Status::Dead(reason));
                return Ok(());
            }
            Err(NotBuilt::Hindered(reason)) => {
                self.result.leave_unjudged(reason);
                return Ok(());
            }
        };
        self.result.passes(GateCheck::Build, None);
        self.calls_in_tier = 0;
        self.raised_in_tier = 0;
        if tier == Mode::Light {
            self.run_written_inputs(&built, tester)?;
        } else {
            self.run_whole_battery(&built, tester)?;
        }
        self.built = Some(built);
        Ok(())
    }

    fn run_written_inputs(&mut self, built: &BuiltVersion, tester: &CandidateTester) -> Result<()> {
        let result = &mut self.result;
        let edge_cases = tester.battery.problem.edge_cases();
        let written = tester.battery.problem.cases.len();
        for (check, range) in [(GateCheck::EdgeCases, 0..edge_cases), (GateCheck::Corpus, edge_cases..written)] {
            if !result.survives() && tester.plan.schedule == TierSchedule::Tiered {
                break;
            }
            let scan = tester.scan(&built.program, range, Mode::Light)?;
            result.calls += scan.calls;
            self.calls_in_tier += scan.calls;
            self.raised_in_tier += scan.raised;
            if !result.survives() {
                continue;
            }
            match (scan.first_fault, scan.hindrance) {
                (Some(found), _) => result.fails(check, Status::Fails(Mode::Light, found.into())),
                (None, Some(hindrance)) => result.leave_unjudged(hindrance),
                (None, None) if scan.is_too_slow => result.leave_unjudged(TOO_SLOW),
                (None, None) => result.passes(check, Some(scan.calls)),
            }
        }
        let was_checked = tester.judge(Mode::Light).checks_a_right_version() && tester.battery.checks.has_properties();
        if result.survives() && was_checked {
            result.passes(GateCheck::Invariants, Some(written));
        }
        Ok(())
    }

    fn run_whole_battery(&mut self, built: &BuiltVersion, tester: &CandidateTester) -> Result<()> {
        let result = &mut self.result;
        let scan = tester.scan(&built.program, 0..tester.battery.len(), Mode::Standard)?;
        result.calls += scan.calls;
        self.calls_in_tier += scan.calls;
        self.raised_in_tier += scan.raised;
        if let Some(found) = scan.first_fault {
            let check = match found.fault {
                Fault::BrokenCheck => GateCheck::Invariants,
                Fault::Divergence => GateCheck::Substrates,
                Fault::Wrong | Fault::Crash | Fault::Timeout => GateCheck::Battery,
            };
            result.fails(check, Status::Fails(Mode::Standard, tester.shrink(built, found)?.into()));
            return Ok(());
        }
        if scan.is_too_slow || scan.hindrance.is_some() {
            result.leave_unjudged(scan.hindrance.as_deref().unwrap_or(TOO_SLOW));
            return Ok(());
        }
        result.passes(GateCheck::Battery, Some(scan.calls));
        result.passes(GateCheck::Invariants, Some(if tester.battery.checks.has_properties() { scan.calls } else { 0 }));
        result.passes(GateCheck::Substrates, Some(scan.compared));
        // What ships is the native code, and a project may need what Wasm lacks.
        if scan.compared == 0 && !built.source.is_in_a_project() {
            let obstacle = built.program.obstacle.as_deref().unwrap_or("it hits a limit on Wasm on every input");
            result.leave_unjudged(format!("the substrates can't be compared, since {obstacle}"));
        }
        Ok(())
    }
}
