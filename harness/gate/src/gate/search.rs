//! Sets the survivors against the fuzzer, and against each other.

use std::slice;
use std::time::{Duration, Instant};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::value::Value;
use nxlab_engine::battery::BATCH;
use nxlab_engine::search::{BuiltVersion, Corpus, Effort, Finding, FindingCollector, Pace, fuzz};

use super::{Check, Counterexample, Disagreement, Judge, Runner, Selection, Status, shown};
use crate::Mode;

const MAX_DISAGREEMENTS: usize = 5;

fn survivors<'r, 'a>(runners: &'r [Runner<'a>]) -> Vec<(usize, &'r BuiltVersion<'a>)> {
    let left = runners.iter().enumerate().filter(|(_, runner)| runner.fate.survives());
    left.filter_map(|(position, runner)| Some((position, runner.contender.as_ref()?))).collect()
}

/// Starts afresh whenever a candidate falls, so that whoever survives has had a whole search. Returns the inputs that
/// showed something and felled nobody.
pub(super) fn fuzz_survivors(
    judge: &Judge,
    runners: &mut [Runner],
    selection: &mut Selection,
    listener: Listener,
) -> Result<Vec<Value>> {
    let (problem, reference) = (judge.battery.problem, judge.reference()?);
    let mut effort = Effort { seed: judge.plan.seed, seconds: judge.plan.fuzz_seconds, stops_at_first: true };
    while let left @ [_, ..] = &survivors(runners)[..] {
        let comparator = judge.comparator(left.iter().map(|(_, contender)| *contender).chain(&reference));
        let mut sweep = FindingCollector::new(&comparator);
        sweep.skip((0..judge.battery.len()).map(|index| judge.battery.input(index)));
        fuzz(&mut sweep, judge.runtime, &mut Corpus::open(None, problem, listener)?, effort, listener)?;
        let (mut fuzz_failures, mut undecided, mut unjudged) = (Vec::new(), Vec::new(), 0);
        for finding in sweep.findings()? {
            if !reference.as_ref().map_or(Ok(true), |reference| can_rule(judge, reference, &finding))? {
                unjudged += finding.inputs;
                continue;
            }
            let own = left.iter().enumerate().filter_map(|(seat, (position, _))| {
                let found = Counterexample::in_round(&finding.round, seat, problem)?;
                Some((*position, Counterexample { depends_on_order: finding.depends_on_order, ..found }))
            });
            fuzz_failures.extend(own);
            undecided.push(finding.round.input);
        }
        let was_cut_short = effort.stops_at_first && sweep.ways() > 0;
        effort.stops_at_first = !fuzz_failures.is_empty();
        if fuzz_failures.is_empty() && !was_cut_short {
            // Where answers differ, the checks were asked only of the smallest such inputs.
            let inputs = sweep.tally.compared - sweep.behind_findings() + sweep.tally.unopposed;
            let too_slow = sweep.tally.too_slow + unjudged;
            for runner in runners.iter_mut().filter(|runner| runner.fate.survives()) {
                runner.fate.passes(Check::Fuzzing, Some(inputs));
            }
            let notes = [
                (too_slow > 0)
                    .then(|| format!("Too slow to judge, and not counted: {too_slow} of the fuzzer's inputs.")),
                (inputs == 0).then(|| "The fuzzer added no input to the battery's.".to_owned()),
            ];
            selection.inputs += inputs;
            selection.notes.extend(notes.into_iter().flatten());
            return Ok(undecided);
        }
        for (position, found) in fuzz_failures.into_iter().unique_by(|(position, _)| *position) {
            runners[position].fate.fails(Check::Fuzzing, Status::Fails(Mode::Full, found.into()));
        }
    }
    Ok(Vec::new())
}

/// A reference that fails, diverges or breaks a check is an error. One that needs so much that candidates lose their
/// margin is only no judge of this input.
fn can_rule(judge: &Judge, reference: &BuiltVersion, finding: &Finding) -> Result<bool> {
    let (problem, round) = (judge.battery.problem, &finding.round);
    let said = round.said.last().expect("the reference has the last seat");
    if said.measured.as_ref().is_err_and(|failure| failure.is_limit()) {
        return Ok(false);
    } else if let Some(fault) = Counterexample::of(&round.input, said, None, problem) {
        let fault =
            format!("on the fuzzer's input {} the reference {}", shown(&Ok(round.input.clone())), fault.how(problem));
        return Err(Error::input(&reference.entrant.name, fault, "correct it, or narrow the bounds in problem.toml"));
    }
    let in_haste = || judge.comparator([reference]).play(slice::from_ref(&round.input), Pace::Hasty);
    Ok(!round.has_a_time_out() || !in_haste()?[0].has_a_time_out())
}

/// On the battery and on `further` inputs, each shrunk.
pub(super) fn disagreements(judge: &Judge, runners: &[Runner], further: Vec<Value>) -> Result<Vec<Disagreement>> {
    let left = survivors(runners);
    if left.len() < 2 {
        return Ok(Vec::new());
    }
    let comparator = judge.comparator(left.iter().map(|(_, contender)| *contender));
    let mut sweep = FindingCollector::new(&comparator);
    let inputs = (0..judge.battery.len()).map(|index| judge.battery.input(index)).chain(further);
    inputs.chunks(BATCH).into_iter().try_for_each(|batch| sweep.add(&batch.collect_vec()).map(drop))?;
    sweep.run_the_slow_inputs(Instant::now() + Duration::from_secs(judge.plan.fuzz_seconds))?;
    let disagreement = |Finding { round, .. }| {
        let answers =
            comparator.contenders.iter().zip(round.said).map(|(it, said)| (it.entrant.name.clone(), said.measured));
        Disagreement { input: round.input, answers: answers.collect() }
    };
    Ok(sweep.findings()?.into_iter().take(MAX_DISAGREEMENTS).map(disagreement).collect())
}
