//! Tells slow calls from hangs on the substrate that is measured, without waiting for every hang.
//!
//! Every call gets the whole time until one uses it up, so a version that never does has no time-out. After that only
//! a sample of the timed-out inputs gets a second try, and the others only if some of the sample return. Filling the
//! memory takes as long as a hang, and is sampled in the same way.

use std::time::Duration;

use itertools::Itertools;
use nxlab_core::error::Result;

use super::batch::{late_crash_threshold, time_of};
use super::limits::allowance_for;
use super::slow_time::SlowTime;
use super::{Budget, Failure, Limits, LoadedVersion, Outcome};

/// This many second tries may time out, and as many more for each that ends.
const SAMPLE_SIZE: usize = 12;
/// A version earns this many times its slowest answer for its other calls.
const HEADROOM: u32 = 4;
/// Each time-out in the sample divides the next one's time by this.
const DECAY: u32 = 3;
/// The timed-out inputs share this many calls' time, so that each of only a few gets plenty.
const SHARED_CALLS: u32 = 4;
/// A try in the sample gets at least this fraction of a call's time.
const MIN_FRACTION: u32 = 16;

/// Runs one version on one list of inputs. An index is a position in that list.
pub struct Scheduler<'a> {
    version: &'a dyn LoadedVersion,
    inputs: &'a [&'a [u8]],
    limits: &'a Limits,
    /// The outcome of each input so far. Until an input has been tried, that is `TooSlow`.
    outcomes: Vec<Outcome>,
    /// For each input, the time that it is known not to end within.
    longest_try: Vec<Duration>,
    slowest_answer: Duration,
    slow_time: SlowTime,
    is_too_slow: bool,
    /// Whether the version ran out of memory before it ever ran out of time.
    fills_memory: bool,
    /// Whether the version crashed late before it ever ran out of either.
    crashes_late: bool,
    second_try_crashes: Vec<SecondTryCrash>,
}

/// One call that was made.
struct TimedCall {
    index: usize,
    outcome: Outcome,
    cost: Duration,
}

/// An input whose second try crashed.
struct SecondTryCrash {
    index: usize,
    /// The outcome that the crash replaced.
    time_out: Outcome,
}

/// How the second tries of some inputs went.
#[derive(Default)]
struct SecondTryCounts {
    ended: usize,
    timed_out: usize,
}

impl<'a> Scheduler<'a> {
    pub fn new(
        version: &'a dyn LoadedVersion,
        inputs: &'a [&'a [u8]],
        limits: &'a Limits,
        slow_time: Duration,
    ) -> Self {
        Self {
            version,
            inputs,
            limits,
            outcomes: vec![Err(Failure::TooSlow); inputs.len()],
            longest_try: vec![Duration::ZERO; inputs.len()],
            slowest_answer: Duration::ZERO,
            slow_time: SlowTime::new(allowance_for(inputs, slow_time), time_of(limits.fuel)),
            is_too_slow: false,
            fills_memory: false,
            crashes_late: false,
            second_try_crashes: Vec::new(),
        }
    }

    /// Gives one outcome for each input, or with `stop_at_failure` at least up to the first failure. The first
    /// time-out among them has had the whole time.
    ///
    /// An input that `is_out_of_fuel` has had its first try already, on Wasm.
    pub fn run(mut self, is_out_of_fuel: impl Fn(usize) -> bool) -> Result<Vec<Outcome>> {
        let (out_of_fuel, untried): (Vec<usize>, Vec<usize>) =
            (0..self.inputs.len()).partition(|&index| is_out_of_fuel(index));
        self.try_first(&untried)?;
        if self.limits.stop_at_failure
            && let Some(&first_failure) = untried.iter().find(|&&index| self.outcomes[index].is_err())
        {
            self.outcomes.truncate(first_failure + 1);
            return Ok(self.outcomes);
        }

        for &index in &out_of_fuel {
            self.outcomes[index] = Err(Failure::Fuel);
        }
        // After a late crash, none of the calls that were stopped early has had the whole time yet.
        let owed_the_whole_time = if self.crashes_late { self.timed_out_inputs() } else { out_of_fuel };
        self.try_again_in_order(&owed_the_whole_time)?;
        self.try_a_sample_again()?;

        if !self.timed_out_inputs().is_empty() {
            self.restore_the_time_outs_of_crashes();
        }
        if self.fills_memory {
            self.attribute_time_outs_to_memory();
        }
        Ok(self.outcomes)
    }

    /// Gives each input the whole time until one runs out of time or memory or crashes late, and after that a brief
    /// time.
    fn try_first(&mut self, mut indices: &[usize]) -> Result<()> {
        let mut budget = self.limits.budget_until_exhaustion(self.limits.call_time);
        let mut first_exhaustion = None;
        while self.admit(indices) {
            let mut has_a_failure = false;
            let calls = self.call(indices, budget)?;
            indices = &indices[calls.len()..];
            for call in calls {
                has_a_failure |= call.outcome.is_err();
                if first_exhaustion.is_none() {
                    match &call.outcome {
                        Err(failure) if failure.is_exhaustion() => first_exhaustion = Some(failure.clone()),
                        Err(_) if call.cost > self.max_crash_time() => self.crashes_late = true,
                        _ => {}
                    }
                }
                if is_a_time_out(&call.outcome) {
                    self.longest_try[call.index] = budget.time;
                    self.outcomes[call.index] = call.outcome;
                } else {
                    self.record_ended_call(call);
                }
            }
            if has_a_failure && self.limits.stop_at_failure {
                break;
            }
            if first_exhaustion.is_some() || self.crashes_late {
                budget = Budget { time: self.brief_time(), ..self.limits.budget() };
            }
        }
        self.fills_memory = first_exhaustion == Some(Failure::Memory);
        Ok(())
    }

    /// Gives each input the whole time, until one uses it up.
    fn try_again_in_order(&mut self, mut indices: &[usize]) -> Result<()> {
        let mut batch_size = 1;
        while self.admit(indices) {
            let time = self.limits.call_time.max(self.earned_time());
            let batch = &indices[..batch_size.min(indices.len())];
            let counts = self.try_again(batch, time, Self::max_crash_time)?;
            if counts.timed_out > 0 {
                break;
            }
            indices = &indices[counts.ended..];
            batch_size = (2 * batch_size).min(indices.len());
        }
        Ok(())
    }

    /// Tries the timed-out inputs in a scattered order, until too many of them time out again. It goes round again
    /// whenever a slower answer has earned the rest much more time.
    fn try_a_sample_again(&mut self) -> Result<()> {
        let mut candidates = self.timed_out_inputs();
        candidates.sort_by_key(|&index| scatter(index));
        let mut total = SecondTryCounts::default();
        loop {
            let time = self.time_for_a_sampled_try(candidates.len(), total.timed_out);
            let queue = candidates.iter().copied().filter(|&index| self.is_worth_a_try(index, time)).collect_vec();
            if queue.is_empty() {
                return Ok(());
            }
            let mut indices = queue.as_slice();
            let mut batch_size = 1;
            while !indices.is_empty() {
                let sample_is_used_up = total.timed_out >= SAMPLE_SIZE * (1 + total.ended);
                if sample_is_used_up || !self.admit(indices) {
                    return Ok(());
                }
                let time = self.time_for_a_sampled_try(candidates.len(), total.timed_out);
                let batch = &indices[..batch_size.min(indices.len())];
                // Here a slow crash earns no more tries, since its input fails either way.
                let counts = self.try_again(batch, time, Self::earned_time)?;
                total.ended += counts.ended;
                total.timed_out += counts.timed_out;
                indices = &indices[counts.ended + counts.timed_out..];
                batch_size = if counts.timed_out > 0 { 1 } else { (2 * batch_size).min(indices.len()) };
            }
        }
    }

    /// A timed-out input is tried again only with at least twice the time that it has had.
    fn is_worth_a_try(&self, index: usize, time: Duration) -> bool {
        is_a_time_out(&self.outcomes[index]) && 2 * self.longest_try[index] <= time
    }

    /// The time for the next try among this many `candidates`, after the sample has had this many `time_outs`.
    fn time_for_a_sampled_try(&self, candidates: usize, time_outs: usize) -> Duration {
        let whole = self.limits.call_time;
        let earned = self.earned_time().max(2 * self.brief_time());
        if time_outs >= SAMPLE_SIZE {
            return earned;
        }
        let decayed = whole / DECAY.pow(time_outs as u32 + 1);
        let share = whole * SHARED_CALLS / candidates.max(1) as u32;
        decayed.max(share).clamp(whole / MIN_FRACTION, whole).max(earned)
    }

    /// A crash that takes longer than `max_crash_time` may be the end of a hang, and counts as one. That limit is a
    /// function, since each answer in the batch can raise it.
    fn try_again(
        &mut self,
        indices: &[usize],
        time: Duration,
        max_crash_time: fn(&Self) -> Duration,
    ) -> Result<SecondTryCounts> {
        let mut counts = SecondTryCounts::default();
        for call in self.call(indices, self.limits.budget_until_exhaustion(time))? {
            let has_ended = match &call.outcome {
                Ok(_) => true,
                Err(failure) if failure.is_exhaustion() => false,
                Err(_) => call.cost <= max_crash_time(self),
            };
            if !has_ended {
                counts.timed_out += 1;
                self.record_timed_out_second_try(call, time);
                continue;
            }
            counts.ended += 1;
            if call.outcome.is_err() {
                let time_out = self.outcomes[call.index].clone();
                self.second_try_crashes.push(SecondTryCrash { index: call.index, time_out });
            }
            self.record_ended_call(call);
        }
        Ok(counts)
    }

    fn record_ended_call(&mut self, call: TimedCall) {
        if call.outcome.is_ok() {
            self.slowest_answer = self.slowest_answer.max(call.cost);
        }
        self.slow_time.add(call.cost);
        self.outcomes[call.index] = call.outcome;
    }

    /// `time` is what the call was allowed.
    fn record_timed_out_second_try(&mut self, call: TimedCall, time: Duration) {
        let TimedCall { index, outcome, cost } = call;
        // In any other case the input keeps its time-out, so that no race between two limits shows in a table.
        let memory_takes_precedence = self.fills_memory || self.outcomes[index] != Err(Failure::Fuel);
        if outcome == Err(Failure::Memory) && time >= self.limits.call_time && memory_takes_precedence {
            self.outcomes[index] = outcome;
        }
        self.longest_try[index] = self.longest_try[index].max(time);
        // A version that only hangs is not too slow, so only time that its answers have earned it counts.
        if time <= self.earned_time() {
            self.slow_time.add(cost);
        }
    }

    /// Where some time-outs remain, the clock chose which crashes were reached, and that must not show in a table.
    fn restore_the_time_outs_of_crashes(&mut self) {
        for crash in self.second_try_crashes.drain(..) {
            self.outcomes[crash.index] = crash.time_out;
        }
    }

    /// The calls that were stopped early are taken to go the way of the one that was followed to its end.
    fn attribute_time_outs_to_memory(&mut self) {
        for (outcome, longest_try) in self.outcomes.iter_mut().zip(&self.longest_try) {
            if is_a_time_out(outcome) && *longest_try < self.limits.call_time {
                *outcome = Err(Failure::Memory);
            }
        }
    }

    /// Runs the inputs in order. The budget, or a pause to look at the pace, may leave some at the end uncalled.
    fn call(&self, indices: &[usize], budget: Budget) -> Result<Vec<TimedCall>> {
        let inputs = indices.iter().map(|&index| self.inputs[index]).collect_vec();
        let batch = self.version.run(&inputs, &Budget { pause_after: self.slow_time.interval(), ..budget })?;
        let calls = itertools::izip!(indices, batch.outcomes, batch.costs);
        Ok(calls.map(|(&index, outcome, cost)| TimedCall { index, outcome, cost }).collect())
    }

    /// Whether there are inputs to run, and slow time left for them. If there is none, they become `TooSlow`.
    fn admit(&mut self, indices: &[usize]) -> bool {
        if indices.is_empty() {
            return false;
        }
        self.is_too_slow |= self.slow_time.rules_out(indices.len());
        if self.is_too_slow {
            for &index in indices {
                self.outcomes[index] = Err(Failure::TooSlow);
            }
        }
        !self.is_too_slow
    }

    /// The inputs that stand as time-outs so far.
    fn timed_out_inputs(&self) -> Vec<usize> {
        self.outcomes.iter().positions(is_a_time_out).collect()
    }

    /// A crash that takes longer than this is late.
    fn max_crash_time(&self) -> Duration {
        self.earned_time().max(late_crash_threshold(self.limits.call_time))
    }

    /// The time that the version's slowest answer has earned for each of its other calls.
    fn earned_time(&self) -> Duration {
        HEADROOM * self.slowest_answer
    }

    /// What every call gets natively: somewhat more than its fuel is worth, since a clock is less exact.
    fn brief_time(&self) -> Duration {
        time_of(self.limits.fuel) * 3 / 2
    }
}

fn is_a_time_out(outcome: &Outcome) -> bool {
    outcome.as_ref().is_err_and(Failure::is_timeout)
}

/// A sort key that puts far-apart indices next to each other, so that a sample meets every kind of input.
fn scatter(index: usize) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    (index as u64).wrapping_mul(GOLDEN_RATIO)
}

#[cfg(test)]
#[path = "schedule_tests.rs"]
mod tests;
