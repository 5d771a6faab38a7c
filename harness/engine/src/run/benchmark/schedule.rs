//! Decides how long each call of a sample may take.
//!
//! Until a sample fails an input of a set, it has EvalPlus's limits. After that its verdict is settled, and the other
//! inputs only say how often it fails. They share a small allowance, and those that don't fit in it are cut short.

use std::time::Duration;

use nxlab_core::error::Result;
use nxlab_exec::substrate::{Budget, Failure, LoadedVersion, MAX_MEMORY_BYTES, Outcome, Stop};

use crate::record::{SampleVerdict, SetVerdict};

/// A call may take this long, or this many times as long as the reference's if that is more.
const MIN_CALL_TIME: Duration = Duration::from_secs(1);
const REFERENCE_FACTOR: u32 = 4;
/// All the calls of a set may take this long together.
const SET_TIME: Duration = Duration::from_secs(62);
/// Once the verdict is settled, a call gets this long and the rest of the set this long, beyond the reference's time.
const SETTLED_CALL_TIME: Duration = Duration::from_millis(20);
const SETTLED_SET_TIME: Duration = Duration::from_millis(500);
/// A replay allows for a machine that is this many times faster or slower.
const REPLAY_MARGIN: u32 = 4;

/// What decides the time-outs.
#[derive(Clone, Copy)]
pub enum Timing<'a> {
    Bounded,
    /// A call gets its whole time even after a failure.
    Exhaustive,
    /// No clock gives the same time-outs twice, so those of an earlier run are taken over. One that decided a verdict
    /// is tried again. `None` is a sample that had none.
    Replayed(Option<&'a SampleVerdict>),
}

/// The base inputs, or the plus inputs.
pub struct InputSet<'a> {
    /// This is the index of its first input in the battery.
    pub start: usize,
    pub inputs: Vec<&'a [u8]>,
    pub reference_times: Vec<Duration>,
    /// Says whether an answer to the input at this index of the battery is right.
    pub accepts: &'a dyn Fn(usize, &[u8]) -> bool,
}

/// Runs one sample on one set. A position counts from the set's first input.
pub struct Schedule<'a> {
    version: &'a dyn LoadedVersion,
    set: &'a InputSet<'a>,
    budget: Budget,
    /// The memory of a sample whose verdict is settled.
    settled_memory_bytes: u64,
    timing: Timing<'a>,
    outcomes: Vec<Outcome>,
    verdict: SetVerdict,
    spent: Duration,
}

impl<'a> Schedule<'a> {
    /// `budget` gives the length of an answer, and the memory once the verdict is settled.
    pub fn new(version: &'a dyn LoadedVersion, set: &'a InputSet<'a>, budget: Budget, timing: Timing<'a>) -> Self {
        let settled_memory_bytes = budget.interpreter_memory_bytes;
        let budget = Budget { stop: Stop::AtExhaustion, interpreter_memory_bytes: MAX_MEMORY_BYTES, ..budget };
        let outcomes = Vec::with_capacity(set.inputs.len());
        Self {
            version,
            set,
            budget,
            settled_memory_bytes,
            timing,
            outcomes,
            verdict: SetVerdict::PASS,
            spent: Duration::ZERO,
        }
    }

    /// Gives one outcome for each input.
    pub fn run(mut self) -> Result<(Vec<Outcome>, SetVerdict)> {
        match self.timing {
            Timing::Bounded => {
                self.run_with_the_whole_time(|schedule| schedule.verdict.first_failure.is_none())?;
                self.run_within_the_allowance()?;
            }
            Timing::Exhaustive => self.run_with_the_whole_time(|_| true)?,
            Timing::Replayed(earlier) => self.replay(earlier)?,
        }
        while !self.is_done() {
            self.record(Err(Failure::CutShort));
        }
        Ok((self.outcomes, self.verdict))
    }

    fn run_with_the_whole_time(&mut self, goes_on: fn(&Self) -> bool) -> Result<()> {
        while !self.is_done() && self.spent < SET_TIME && goes_on(self) {
            let time = time_limit(self.slowest_remaining_reference_call());
            for (outcome, cost) in self.call(self.set.inputs.len(), time, SET_TIME - self.spent)? {
                // The process had the longest limit of any of its inputs.
                let is_late = cost > time_limit(self.set.reference_times[self.outcomes.len()]);
                let is_stopped = outcome.as_ref().is_err_and(Failure::is_timeout);
                self.record(if is_late && !is_stopped { Err(Failure::CpuBackstop) } else { outcome });
            }
        }
        Ok(())
    }

    fn run_within_the_allowance(&mut self) -> Result<()> {
        if self.verdict.first_failure.is_none() {
            return Ok(());
        }
        self.budget.interpreter_memory_bytes = self.settled_memory_bytes;
        let reference_time: Duration = self.set.reference_times[self.outcomes.len()..].iter().sum();
        let end = self.spent + SETTLED_SET_TIME + reference_time;
        while !self.is_done() && self.spent < end {
            let time = SETTLED_CALL_TIME + self.slowest_remaining_reference_call();
            for (outcome, _) in self.call(self.set.inputs.len(), time, end - self.spent)? {
                let needs_more = matches!(outcome, Err(Failure::CpuBackstop | Failure::Memory));
                self.record(if needs_more { Err(Failure::CutShort) } else { outcome });
            }
        }
        Ok(())
    }

    fn replay(&mut self, earlier: Option<&SampleVerdict>) -> Result<()> {
        let start = self.set.start;
        let time_out_at = |position: usize| earlier?.time_out_at(start + position);
        while !self.is_done() {
            let position = self.outcomes.len();
            if let Some(time_out) = time_out_at(position) {
                let outcome = self.confirm(time_out)?;
                self.record(outcome);
                continue;
            }
            let length = self.set.inputs.len();
            let end = (position..length).find(|&later| time_out_at(later).is_some()).unwrap_or(length);
            let time = time_limit(self.slowest_remaining_reference_call()) * REPLAY_MARGIN;
            let Some(time_left) = (SET_TIME * REPLAY_MARGIN).checked_sub(self.spent) else { break };
            for (outcome, _) in self.call(end, time, time_left)? {
                self.record(outcome);
            }
        }
        Ok(())
    }

    /// Returns the recorded time-out of the next input, unless it decides the verdict and the call plainly ends in time.
    fn confirm(&mut self, time_out: Failure) -> Result<Outcome> {
        let has_used_up_the_set = time_out == Failure::CutShort && self.spent >= SET_TIME / REPLAY_MARGIN;
        if self.verdict.first_failure.is_some() || has_used_up_the_set {
            return Ok(Err(time_out));
        }
        let position = self.outcomes.len();
        let time = time_limit(self.set.reference_times[position]) / REPLAY_MARGIN;
        let (outcome, _) = self.call(position + 1, time, Duration::MAX)?.remove(0);
        Ok(if outcome.as_ref().is_err_and(Failure::is_exhaustion) { Err(time_out) } else { outcome })
    }

    /// Runs the next inputs before the position `end` in one process, up to the first that runs out of time or memory.
    /// Returns at least one outcome, each with its cost.
    fn call(&mut self, end: usize, time: Duration, pause_after: Duration) -> Result<Vec<(Outcome, Duration)>> {
        let inputs = &self.set.inputs[self.outcomes.len()..end];
        let batch = self.version.run(inputs, &Budget { time, pause_after, ..self.budget })?;
        self.spent += batch.total_cost;
        Ok(batch.outcomes.into_iter().zip(batch.costs).collect())
    }

    fn record(&mut self, outcome: Outcome) {
        let index = self.set.start + self.outcomes.len();
        match &outcome {
            Err(failure) => self.verdict.add_failure(index, Some(failure)),
            Ok(answer) if self.verdict.first_failure.is_none() && !(self.set.accepts)(index, answer) => {
                self.verdict.add_failure(index, None);
            }
            Ok(_) => {}
        }
        self.outcomes.push(outcome);
    }

    fn is_done(&self) -> bool {
        self.outcomes.len() == self.set.inputs.len()
    }

    fn slowest_remaining_reference_call(&self) -> Duration {
        self.set.reference_times[self.outcomes.len()..].iter().copied().max().unwrap_or_default()
    }
}

fn time_limit(reference_time: Duration) -> Duration {
    MIN_CALL_TIME.max(reference_time * REFERENCE_FACTOR)
}
