//! What a version did on the battery. All that grows with the battery goes to the journal, a part at a time.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use itertools::Itertools;
use nxlab_core::error::{Doing, Result};
use nxlab_core::problem::Problem;
use nxlab_core::spill::{Extent, SpillFile};
use nxlab_exec::substrate::{Call, Failure, Likeness, Outcome, Program, read_outcome, typed};
use serde::{Deserialize, Serialize};

use crate::battery::{BATCH, Battery};
use crate::record::{Divergence, output_text};

/// So many of the slow calls are repeated in another order. All of them would double the time that they take.
const SLOW_REPEATS: usize = 8;

/// What a version is put to, and where its findings go.
#[derive(Clone, Copy)]
pub struct Exam<'a> {
    pub battery: &'a Battery<'a>,
    /// Inputs for each process or instance.
    pub batch: usize,
    pub spill: &'a SpillFile,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Facts {
    /// The first input of each part that has [`Findings`], and where those lie. In order.
    pub parts: Vec<(usize, Extent)>,
    pub limits: Option<usize>,
    pub unstable: usize,
    pub obstacle: Option<String>,
}

/// Of a part of [`BATCH`] inputs. The journal holds it as postcard, so the order of fields and of [`Failure`]'s
/// variants is its format.
#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    /// Each input that it failed, or with no reference every input.
    pub suspects: Vec<Suspect>,
    pub divergences: Vec<Divergence>,
}

#[derive(Serialize, Deserialize)]
pub struct Suspect {
    pub input: usize,
    /// A value is of the declared type.
    pub answer: Result<Vec<u8>, Failure>,
    /// The checks that it breaks.
    pub broken: Vec<String>,
}

/// The inputs on which a version returned no value.
#[derive(Default)]
pub struct Unanswered {
    pub inputs: usize,
    pub time_outs: usize,
}

impl Facts {
    /// `None` for a version that is too slow to finish the battery.
    pub fn gather(program: &Program, exam: Exam) -> Result<Option<(Self, Unanswered)>> {
        let limits = program.twin.as_ref().map(|_| 0);
        let (mut facts, mut unanswered) =
            (Self { limits, obstacle: program.obstacle.clone(), ..Self::default() }, Unanswered::default());
        let is_too_slow = AtomicBool::new(false);
        let run = |range| {
            if is_too_slow.load(Relaxed) {
                return Ok(None);
            }
            let found = Self::of_batch(range, program, exam)?;
            is_too_slow.fetch_or(found.is_none(), Relaxed);
            Ok(found)
        };
        let add = |found: Option<(Self, Unanswered)>| {
            let Some((own, more)) = found else { return Ok(()) };
            facts.parts.extend(own.parts);
            facts.limits = facts.limits.zip(own.limits).map(|(so_far, own)| so_far + own);
            facts.unstable += own.unstable;
            unanswered.inputs += more.inputs;
            unanswered.time_outs += more.time_outs;
            Ok(())
        };
        exam.battery.each_batch(exam.batch, run, add)?;
        Ok(if is_too_slow.into_inner() { None } else { Some((facts, unanswered)) })
    }

    fn of_batch(range: Range<usize>, program: &Program, exam: Exam) -> Result<Option<(Self, Unanswered)>> {
        let Exam { battery, spill, .. } = exam;
        let inputs = battery.inputs(range.clone());
        let mut calls = program.run(&inputs, &battery.limits)?;
        if calls.iter().any(|call| call.measured == Err(Failure::TooSlow)) {
            return Ok(None);
        }
        let unstable = if range.start == 0 { count_unstable(program, battery, &calls)? } else { 0 };
        program.compare_slow_calls(&inputs, &mut calls, &battery.limits)?;
        let (mut parts, mut limits, mut unanswered) = (Vec::new(), 0, Unanswered::default());
        for (start, calls) in range.step_by(BATCH).zip(calls.chunks(BATCH)) {
            let mut findings = Findings::default();
            for (input, call) in (start..).zip(calls) {
                limits += usize::from(findings.note(input, call, battery) == Likeness::Limit);
            }
            findings.check(program, battery)?;
            unanswered.inputs += findings.failures().count();
            unanswered.time_outs += findings.failures().filter(|failure| failure.is_timeout()).count();
            parts.extend(findings.put_away(spill)?.map(|extent| (start, extent)));
        }
        Ok(Some((Self { parts, limits: Some(limits), unstable, obstacle: None }, unanswered)))
    }

    /// Of the part that starts with this input.
    pub fn findings(&self, start: usize, spill: &SpillFile) -> Result<Findings> {
        let Ok(found) = self.parts.binary_search_by_key(&start, |(start, _)| *start) else {
            return Ok(Findings::default());
        };
        postcard::from_bytes(&spill.read(&self.parts[found].1)?).doing("read the journal")
    }

    pub fn are_whole_in(&self, spill: &SpillFile) -> bool {
        self.parts.iter().all(|(_, extent)| spill.read(extent).is_ok())
    }

    pub fn copy(&mut self, from: &SpillFile, to: &SpillFile) -> Result<()> {
        self.parts.iter_mut().try_for_each(|(_, extent)| to.append(&from.read(extent)?).map(|copy| *extent = copy))
    }
}

impl Findings {
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.suspects.iter().filter_map(|suspect| suspect.answer.as_ref().err())
    }

    /// `None` where there are none.
    pub fn put_away(&self, spill: &SpillFile) -> Result<Option<Extent>> {
        let are_any = !(self.suspects.is_empty() && self.divergences.is_empty());
        are_any.then(|| spill.append(&postcard::to_stdvec(self).doing("encode a result")?)).transpose()
    }

    fn note(&mut self, input: usize, call: &Call, battery: &Battery) -> Likeness {
        let problem = battery.problem;
        let likeness = call.likeness(|native, wasm| problem.agree(native, wasm));
        if let (Likeness::Divergent, Some(wasm)) = (likeness, &call.on_wasm) {
            let [native, wasm] = [&call.measured, wasm].map(|outcome| text(outcome, problem));
            self.divergences.push(Divergence { input, native, wasm });
        }
        // A right answer keeps every check, as the reference's does.
        if !call.measured.as_ref().is_ok_and(|answer| battery.is_right(input, answer)) {
            let answer = typed(call.measured.clone(), &problem.signature.returns).map(Vec::from);
            self.suspects.push(Suspect { input, answer, broken: Vec::new() });
        }
        likeness
    }

    fn check(&mut self, program: &Program, battery: &Battery) -> Result<()> {
        let values =
            self.suspects.iter().filter_map(|it| Some((battery.encoded(it.input), it.answer.as_deref().ok()?)));
        let breaches = battery.checks.breaches(&values.collect_vec(), program, &battery.limits)?;
        for (suspect, own) in self.suspects.iter_mut().filter(|suspect| suspect.answer.is_ok()).zip(breaches) {
            suspect.broken = own.into_iter().map(|breach| breach.check).collect();
        }
        Ok(())
    }
}

fn text(outcome: &Outcome, problem: &Problem) -> String {
    read_outcome(outcome, problem).map_or_else(|failure| failure.to_string(), |value| output_text(&value))
}

/// Runs the first batch again in another order, without the inputs that hit a limit, and counts changed answers.
fn count_unstable(program: &Program, battery: &Battery, first: &[Call]) -> Result<usize> {
    let mut order = battery.another_order();
    order.retain(|&index| !first[index].measured.as_ref().is_err_and(Failure::is_limit));
    let mut slow_calls = 0;
    order.retain(|&index| {
        slow_calls += usize::from(first[index].is_slow());
        !first[index].is_slow() || slow_calls <= SLOW_REPEATS
    });
    let again = program.measure(&battery.inputs(order.iter().copied()), &battery.limits, |_| false)?;
    let has_changed = |(index, again): &(usize, Outcome)| match (&first[*index].measured, again) {
        (Ok(first), Ok(again)) => !battery.problem.agree(first, again),
        (_, Err(Failure::TooSlow)) => false,
        (first, again) => first.is_ok() != again.is_ok(),
    };
    Ok(order.into_iter().zip(again).filter(has_changed).count())
}
