//! What a version did on the battery. All that grows with the battery goes to the journal, a part at a time.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use nxlab_core::error::{Doing, Result};
use nxlab_core::problem::Problem;
use nxlab_core::spill::{SpillExtent, SpillFile};
use nxlab_exec::substrate::{Call, Failure, Outcome, Program, SubstrateAgreement, read_outcome};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::benchmark::Timing;
use crate::battery::{BATCH, Battery};
use crate::judge::{Judge, Policy, is_untried};
use crate::record::{Divergence, output_text};

/// So many of the slow calls are repeated in another order. All of them would double the time that they take.
const SLOW_REPEATS: usize = 8;
/// Batches that share a process have at most this many inputs together.
const MAX_GROUP_INPUTS: usize = 32 * BATCH;

/// The battery that a version runs, and where its findings go.
#[derive(Clone, Copy)]
pub struct BatteryRun<'a> {
    pub battery: &'a Battery<'a>,
    /// Each process or instance gets this many inputs.
    pub batch: usize,
    /// Only a benchmark's problem goes by this.
    pub timing: Timing<'a>,
    pub spill: &'a SpillFile,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Facts {
    /// Each part that has [`PartFindings`] is here in order, as its first input and the place of those findings.
    pub parts: Vec<(usize, SpillExtent)>,
    /// This counts the inputs on which one substrate answered and the other hit a limit. It is `None` with one substrate.
    pub limits: Option<usize>,
    /// This counts the inputs whose answer changed when they were run in another order.
    pub unstable: usize,
    pub obstacle: Option<String>,
}

/// What was found in a part of [`BATCH`] inputs. The journal holds it as postcard, so the order of fields and of
/// [`Failure`]'s variants is its format.
#[derive(Default, Serialize, Deserialize)]
pub struct PartFindings {
    /// These are the inputs that the version failed, or every input where there is no reference.
    pub suspects: Vec<Suspect>,
    pub divergences: Vec<Divergence>,
}

/// An answer that is not known to be right.
#[derive(Serialize, Deserialize)]
pub struct Suspect {
    pub input: usize,
    /// A value here is of the declared type.
    pub answer: Result<Vec<u8>, Failure>,
    /// These are the names of the checks that the value breaks.
    pub broken: Vec<String>,
}

/// The inputs on which a version returned no value.
#[derive(Default)]
pub struct Unanswered {
    pub inputs: usize,
    pub time_outs: usize,
}

/// The facts of the inputs that one process or instance ran.
#[derive(Default)]
struct BatchFacts {
    parts: Vec<(usize, SpillExtent)>,
    limits: usize,
    unstable: usize,
    unanswered: Unanswered,
}

/// The judge's view of one part.
struct JudgedPart {
    findings: PartFindings,
    limits: usize,
}

impl Facts {
    /// Returns `None` for a version that is too slow to finish the battery.
    pub fn gather(program: &Program, battery_run: BatteryRun) -> Result<Option<(Self, Unanswered)>> {
        let is_too_slow = AtomicBool::new(false);
        let run_batch = |range| {
            if is_too_slow.load(Relaxed) {
                return Ok(None);
            }
            let batch = BatchFacts::gather(range, program, battery_run)?;
            is_too_slow.fetch_or(batch.is_none(), Relaxed);
            Ok(batch)
        };
        let run_group = |group: Range<usize>| {
            if !is_too_slow.load(Relaxed)
                && let Some(facts) = BatchFacts::in_one_process(group.clone(), program, battery_run)?
            {
                return Ok(vec![Some(facts)]);
            }
            let starts = group.clone().into_par_iter().step_by(battery_run.batch);
            starts.map(|start| run_batch(start..group.end.min(start + battery_run.batch))).collect()
        };
        let shares_processes = program.on_wasm.is_none() && program.measured.starts_slowly();
        let batches_per_group = if shares_processes { (MAX_GROUP_INPUTS / battery_run.batch).max(1) } else { 1 };
        let mut total = BatchFacts::default();
        battery_run.battery.each_batch(batches_per_group * battery_run.batch, run_group, |batches| {
            for batch in batches.into_iter().flatten() {
                total.add(batch);
            }
            Ok(())
        })?;
        if is_too_slow.into_inner() {
            return Ok(None);
        }
        Ok(Some(total.finish(program)))
    }

    /// Judges the calls on a whole battery, which have been made already.
    pub fn of_calls(calls: &[Call], program: &Program, battery_run: BatteryRun) -> Result<(Self, Unanswered)> {
        Ok(BatchFacts::of_calls(0, calls, program, battery_run)?.finish(program))
    }

    /// Reads the findings of the part that starts with this input.
    pub fn findings(&self, start: usize, spill: &SpillFile) -> Result<PartFindings> {
        let Ok(position) = self.parts.binary_search_by_key(&start, |(start, _)| *start) else {
            return Ok(PartFindings::default());
        };
        let (_, extent) = &self.parts[position];
        postcard::from_bytes(&spill.read(extent)?).doing("read the journal")
    }

    pub fn are_whole_in(&self, spill: &SpillFile) -> bool {
        self.parts.iter().all(|(_, extent)| spill.read(extent).is_ok())
    }

    /// Copies the findings to another file, and refers to them there from now on.
    pub fn copy(&mut self, from: &SpillFile, to: &SpillFile) -> Result<()> {
        for (_, extent) in &mut self.parts {
            *extent = to.append(&from.read(extent)?)?;
        }
        Ok(())
    }
}

impl BatchFacts {
    /// Returns `None` if the version had no time left for some input.
    fn gather(range: Range<usize>, program: &Program, battery_run: BatteryRun) -> Result<Option<Self>> {
        let battery = battery_run.battery;
        let inputs = battery.inputs(range.clone());
        let mut calls = program.run(&inputs, &battery.limits)?;
        if calls.iter().any(|call| is_untried(&call.measured)) {
            return Ok(None);
        }
        let unstable = if range.start == 0 { count_unstable(program, battery, &calls)? } else { 0 };
        program.compare_slow_calls(&inputs, &mut calls, &battery.limits)?;
        Ok(Some(Self { unstable, ..Self::of_calls(range.start, &calls, program, battery_run)? }))
    }

    /// Tries a group of batches in one process, where that saves time. Returns `None` if each must be run by itself.
    fn in_one_process(group: Range<usize>, program: &Program, battery_run: BatteryRun) -> Result<Option<Self>> {
        let BatteryRun { battery, batch, .. } = battery_run;
        if group.len() <= batch {
            return Ok(None);
        }
        let inputs = battery.inputs(group.clone());
        let Some(answers) = program.measured.run_batches(&inputs, batch, &battery.limits.budget())? else {
            return Ok(None);
        };
        let calls: Vec<Call> = answers.into_iter().map(|answer| Call { measured: Ok(answer), on_wasm: None }).collect();
        let unstable = if group.start == 0 { count_unstable(program, battery, &calls)? } else { 0 };
        Ok(Some(Self { unstable, ..Self::of_calls(group.start, &calls, program, battery_run)? }))
    }

    /// `calls` answer the battery from the input `first` on.
    fn of_calls(first: usize, calls: &[Call], program: &Program, battery_run: BatteryRun) -> Result<Self> {
        let mut facts = Self::default();
        for (start, calls) in (first..).step_by(BATCH).zip(calls.chunks(BATCH)) {
            let JudgedPart { findings, limits } = judge_part(start, calls, program, battery_run.battery)?;
            facts.limits += limits;
            facts.unanswered.inputs += findings.failures().count();
            facts.unanswered.time_outs += findings.failures().filter(|failure| failure.is_timeout()).count();
            if let Some(extent) = findings.put_away(battery_run.spill)? {
                facts.parts.push((start, extent));
            }
        }
        Ok(facts)
    }

    /// These must be the facts of the whole battery.
    fn finish(self, program: &Program) -> (Facts, Unanswered) {
        let facts = Facts {
            parts: self.parts,
            limits: if program.on_wasm.is_some() { Some(self.limits) } else { None },
            unstable: self.unstable,
            obstacle: program.obstacle.clone(),
        };
        (facts, self.unanswered)
    }

    fn add(&mut self, next: Self) {
        self.parts.extend(next.parts);
        self.limits += next.limits;
        self.unstable += next.unstable;
        self.unanswered.inputs += next.unanswered.inputs;
        self.unanswered.time_outs += next.unanswered.time_outs;
    }
}

impl PartFindings {
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.suspects.iter().filter_map(|suspect| suspect.answer.as_ref().err())
    }

    /// Appends the findings to the file, and returns their place. Returns `None` if there are none.
    pub fn put_away(&self, spill: &SpillFile) -> Result<Option<SpillExtent>> {
        if self.suspects.is_empty() && self.divergences.is_empty() {
            return Ok(None);
        }
        let bytes = postcard::to_stdvec(self).doing("encode a result")?;
        Ok(Some(spill.append(&bytes)?))
    }
}

/// `calls` answer the battery from `start` on. A right answer is neither decoded nor kept.
fn judge_part(start: usize, calls: &[Call], program: &Program, battery: &Battery) -> Result<JudgedPart> {
    let judge = Judge::new(battery.problem, Policy::RUN);
    let mut findings = PartFindings::default();
    let mut limits = 0;
    let mut answers_to_check = Vec::new();
    let mut suspects_to_check = Vec::new();
    for (input, call) in (start..).zip(calls) {
        let accepts = |answer: &[u8]| battery.accepts(input, answer);
        let screening = judge.screen_by(call, battery.problem.reference().and(Some(accepts)));
        match screening.substrate_agreement {
            SubstrateAgreement::Alike => {}
            SubstrateAgreement::Limit => limits += 1,
            SubstrateAgreement::Divergent => findings.divergences.extend(divergence(input, call, battery.problem)),
        }
        if screening.fault.is_none() && !screening.needs_checks {
            continue;
        }
        if let Ok(answer) = screening.answer
            && screening.needs_checks
        {
            answers_to_check.push((battery.encoded(input), answer));
            suspects_to_check.push(findings.suspects.len());
        }
        let answer = screening.answer.map(<[u8]>::to_vec).map_err(Failure::clone);
        findings.suspects.push(Suspect { input, answer, broken: Vec::new() });
    }
    let breaches = battery.checks.breaches(&answers_to_check, program, &battery.limits)?;
    for (suspect, breaches) in suspects_to_check.into_iter().zip(breaches) {
        findings.suspects[suspect].broken = breaches.into_iter().map(|breach| breach.check).collect();
    }
    Ok(JudgedPart { findings, limits })
}

fn divergence(input: usize, call: &Call, problem: &Problem) -> Option<Divergence> {
    let on_wasm = call.on_wasm.as_ref()?;
    Some(Divergence { input, native: outcome_text(&call.measured, problem), wasm: outcome_text(on_wasm, problem) })
}

fn outcome_text(outcome: &Outcome, problem: &Problem) -> String {
    match read_outcome(outcome, problem) {
        Ok(value) => output_text(&value, &problem.signature),
        Err(failure) => failure.to_string(),
    }
}

/// Runs the first batch again in another order, without the inputs that hit a limit, and counts changed answers.
fn count_unstable(program: &Program, battery: &Battery, first: &[Call]) -> Result<usize> {
    let mut order = Vec::new();
    let mut slow_calls = 0;
    for index in battery.shuffled_first_batch() {
        if first[index].measured.as_ref().is_err_and(Failure::is_limit) {
            continue;
        }
        if first[index].is_slow() {
            slow_calls += 1;
            if slow_calls > SLOW_REPEATS {
                continue;
            }
        }
        order.push(index);
    }
    let again = program.measure(&battery.inputs(order.iter().copied()), &battery.limits, |_| false)?;
    let judge = Judge::new(battery.problem, Policy::RUN);
    let pairs = order.into_iter().zip(again);
    Ok(pairs.filter(|(index, again)| judge.is_unstable(&first[*index].measured, again)).count())
}
