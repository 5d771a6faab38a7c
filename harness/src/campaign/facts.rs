//! What a version did on the battery. All that grows with the battery goes to the journal, a batch at a time.

use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::battery::Battery;
use crate::error::{Doing, Result};
use crate::problem::Problem;
use crate::record::{Divergence, output_text};
use crate::spool::{Extent, Spool};
use crate::substrate::{Call, Failure, Likeness, Outcome, Program, read_outcome};

#[derive(Default, Serialize, Deserialize)]
pub struct Facts {
    /// The first input of each batch that has [`Findings`], and where those lie. In order.
    pub batches: Vec<(usize, Extent)>,
    pub limits: Option<usize>,
    pub unstable: usize,
    pub obstacle: Option<String>,
}

/// Of one batch. The journal holds it as postcard, so the order of fields and of [`Failure`]'s variants is its format.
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
    pub answer: Outcome,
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
    pub fn gather(program: &Program, battery: &Battery, spool: &Spool) -> Result<(Self, Unanswered)> {
        let limits = program.twin.as_ref().map(|_| 0);
        let (mut facts, mut unanswered) =
            (Self { limits, obstacle: program.obstacle.clone(), ..Self::default() }, Unanswered::default());
        let add = |(own, more): (Self, Unanswered)| {
            facts.batches.extend(own.batches);
            facts.limits = facts.limits.zip(own.limits).map(|(so_far, own)| so_far + own);
            facts.unstable += own.unstable;
            unanswered.inputs += more.inputs;
            unanswered.time_outs += more.time_outs;
            Ok(())
        };
        battery.each_batch(|range| Self::of_batch(range, program, battery, spool), add)?;
        Ok((facts, unanswered))
    }

    fn of_batch(
        range: Range<usize>,
        program: &Program,
        battery: &Battery,
        spool: &Spool,
    ) -> Result<(Self, Unanswered)> {
        let (problem, start) = (battery.problem, range.start);
        let calls = program.run(&battery.inputs(range.clone()), &battery.limits)?;
        let unstable = if start == 0 { count_unstable(program, battery, &calls)? } else { 0 };
        let (mut findings, mut limits) = (Findings::default(), 0);
        for (input, call) in range.zip(calls) {
            match (call.likeness(|native, wasm| problem.agree(native, wasm)), &call.on_wasm) {
                (Likeness::Limit, _) => limits += 1,
                (Likeness::Divergent, Some(wasm)) => {
                    let [native, wasm] = [&call.measured, wasm].map(|outcome| text(outcome, problem));
                    findings.divergences.push(Divergence { input, native, wasm });
                }
                _ => {}
            }
            // A right answer keeps every check, as the reference's does.
            if !call.measured.as_ref().is_ok_and(|answer| battery.is_right(input, answer)) {
                let answer = read_outcome(&call.measured, problem).and(call.measured);
                findings.suspects.push(Suspect { input, answer, broken: Vec::new() });
            }
        }
        findings.check(program, battery)?;
        let time_outs = findings.failures().filter(|failure| failure.is_timeout()).count();
        let unanswered = Unanswered { inputs: findings.failures().count(), time_outs };
        let batches = Vec::from_iter(findings.put_away(spool)?.map(|extent| (start, extent)));
        Ok((Self { batches, limits: Some(limits), unstable, obstacle: None }, unanswered))
    }

    /// Of the batch that starts with this input.
    pub fn findings(&self, start: usize, spool: &Spool) -> Result<Findings> {
        let Ok(found) = self.batches.binary_search_by_key(&start, |(start, _)| *start) else {
            return Ok(Findings::default());
        };
        postcard::from_bytes(&spool.read(&self.batches[found].1)?).doing("read the journal")
    }

    pub fn are_whole_in(&self, spool: &Spool) -> bool {
        self.batches.iter().all(|(_, extent)| spool.read(extent).is_ok())
    }

    pub fn copy(&mut self, from: &Spool, to: &Spool) -> Result<()> {
        self.batches.iter_mut().try_for_each(|(_, extent)| to.append(&from.read(extent)?).map(|copy| *extent = copy))
    }
}

impl Findings {
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.suspects.iter().filter_map(|suspect| suspect.answer.as_ref().err())
    }

    /// `None` where there are none.
    pub fn put_away(&self, spool: &Spool) -> Result<Option<Extent>> {
        let are_any = !(self.suspects.is_empty() && self.divergences.is_empty());
        are_any.then(|| spool.append(&postcard::to_stdvec(self).doing("encode a result")?)).transpose()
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
    let again = program.measured.run(&battery.inputs(order.iter().copied()), &battery.limits)?.outcomes;
    let has_changed = |(index, again): &(usize, Outcome)| match (&first[*index].measured, again) {
        (Ok(first), Ok(again)) => !battery.problem.agree(first, again),
        (first, again) => first.is_ok() != again.is_ok(),
    };
    Ok(order.into_iter().zip(again).filter(has_changed).count())
}
