//! Tells slow calls from hangs on the substrate that is measured, without waiting for every hang.
//!
//! Every call gets the whole time until one uses it up, so a version that never does has no time-out. After that only
//! a sample of the doubtful inputs is tried, and the others only if some of the sample return. Filling the memory
//! takes as long as a hang, and is sampled in the same way.

use std::time::Duration;

use itertools::Itertools;
use nxlab_core::error::Result;

use super::batch::{late_for_a_crash, time_of};
use super::limits::allowance_for;
use super::slow_time::SlowTime;
use super::{Budget, Failure, Limits, Loaded, Outcome};

/// So many second tries may time out, and as many more for each that returns.
const SAMPLE: usize = 12;
/// A version earns this many times its slowest answer for its other calls.
const HEADROOM: u32 = 4;
/// Each time-out in the sample divides the next one's time by this.
const DECAY: u32 = 3;
/// The doubtful inputs share this many calls' time, so that each of only a few gets plenty.
const SHARED_CALLS: u32 = 4;
/// A try in the sample gets at least this fraction of a call's time.
const MIN_FRACTION: u32 = 16;

pub struct Schedule<'a> {
    loaded: &'a dyn Loaded,
    inputs: &'a [&'a [u8]],
    limits: &'a Limits,
    /// For each input. Until it has been tried, that is `TooSlow`.
    outcomes: Vec<Outcome>,
    /// For each input, the time that it is known not to end within.
    survived: Vec<Duration>,
    slowest_answer: Duration,
    slow_time: SlowTime,
    is_too_slow: bool,
    /// Whether it ran out of memory before it ever ran out of time.
    fills_memory: bool,
    /// Whether it crashed late before it ever ran out of either.
    crashes_late: bool,
    /// The inputs whose second try crashed, each with the time-out that it had before.
    crashed_on_a_second_try: Vec<(usize, Outcome)>,
}

/// How the second tries of some inputs went.
#[derive(Default)]
struct Tries {
    ended: usize,
    timed_out: usize,
}

impl<'a> Schedule<'a> {
    pub fn new(loaded: &'a dyn Loaded, inputs: &'a [&'a [u8]], limits: &'a Limits, slow_time: Duration) -> Self {
        Self {
            loaded,
            inputs,
            limits,
            outcomes: vec![Err(Failure::TooSlow); inputs.len()],
            survived: vec![Duration::ZERO; inputs.len()],
            slowest_answer: Duration::ZERO,
            slow_time: SlowTime::new(allowance_for(inputs, slow_time), time_of(limits.fuel)),
            is_too_slow: false,
            fills_memory: false,
            crashes_late: false,
            crashed_on_a_second_try: Vec::new(),
        }
    }

    /// One outcome for each input, or with `stop_at_failure` at least up to the first failure. The first time-out
    /// among them has had the whole time.
    pub fn run(mut self, is_out_of_fuel: impl Fn(usize) -> bool) -> Result<Vec<Outcome>> {
        let (out_of_fuel, others): (Vec<usize>, Vec<usize>) =
            (0..self.inputs.len()).partition(|&at| is_out_of_fuel(at));
        self.try_first(&others)?;
        if self.limits.stop_at_failure {
            let first_failure = others.iter().find(|&&at| self.outcomes[at].is_err());
            if let Some(&at) = first_failure {
                self.outcomes.truncate(at + 1);
                return Ok(self.outcomes);
            }
        }
        for &at in &out_of_fuel {
            self.outcomes[at] = Err(Failure::Fuel);
        }
        // After a late crash, none of the calls that were stopped early has had the whole time yet.
        let in_order = if self.crashes_late { self.doubtful() } else { out_of_fuel };
        self.try_again_in_order(&in_order)?;
        self.try_a_sample_again()?;
        if !self.doubtful().is_empty() {
            self.restore_the_time_outs_of_crashes();
        }
        if self.fills_memory {
            self.put_the_doubtful_down_to_memory();
        }
        Ok(self.outcomes)
    }

    /// With the whole time until one of them runs out of time or memory or crashes late, and after that briefly.
    fn try_first(&mut self, mut positions: &[usize]) -> Result<()> {
        let mut budget = self.limits.careful_budget(self.limits.call_time);
        let mut first_exhaustion = None;
        while self.may_go_on_to(positions) {
            let mut has_a_failure = false;
            let results = self.call(positions, budget)?;
            let (tried, rest) = positions.split_at(results.len());
            for (&at, (outcome, cost)) in tried.iter().zip(results) {
                has_a_failure |= outcome.is_err();
                if first_exhaustion.is_none() {
                    first_exhaustion = outcome.as_ref().err().filter(|failure| failure.is_exhaustion()).cloned();
                    self.crashes_late |= first_exhaustion.is_none() && outcome.is_err() && cost > self.time_to_crash();
                }
                if is_a_time_out(&outcome) {
                    self.survived[at] = budget.time;
                    self.outcomes[at] = outcome;
                } else {
                    self.note_an_ending(at, outcome, cost);
                }
            }
            if has_a_failure && self.limits.stop_at_failure {
                break;
            }
            if first_exhaustion.is_some() || self.crashes_late {
                budget = Budget { time: self.brief_time(), ..self.limits.budget() };
            }
            positions = rest;
        }
        self.fills_memory = first_exhaustion == Some(Failure::Memory);
        Ok(())
    }

    /// With the whole time, until one of them uses it up.
    fn try_again_in_order(&mut self, mut positions: &[usize]) -> Result<()> {
        let mut together = 1;
        while self.may_go_on_to(positions) {
            let time = self.limits.call_time.max(self.earned_time());
            let tries = self.try_again(&positions[..together.min(positions.len())], time, Self::time_to_crash)?;
            if tries.timed_out > 0 {
                break;
            }
            positions = &positions[tries.ended..];
            together = (2 * together).min(positions.len());
        }
        Ok(())
    }

    /// Goes round again whenever a slower answer has earned the rest much more time.
    fn try_a_sample_again(&mut self) -> Result<()> {
        let doubtful = self.doubtful().into_iter().sorted_by_key(|&at| scattered(at)).collect_vec();
        let mut so_far = Tries::default();
        loop {
            let time = self.time_for_a_try(doubtful.len(), so_far.timed_out);
            let is_worth_a_try = |at: &usize| is_a_time_out(&self.outcomes[*at]) && 2 * self.survived[*at] <= time;
            let queue = doubtful.iter().copied().filter(is_worth_a_try).collect_vec();
            if queue.is_empty() {
                return Ok(());
            }
            let mut positions = &queue[..];
            let mut together = 1;
            while !positions.is_empty() {
                if so_far.timed_out >= SAMPLE * (1 + so_far.ended) || !self.may_go_on_to(positions) {
                    return Ok(());
                }
                let time = self.time_for_a_try(doubtful.len(), so_far.timed_out);
                // Here a slow crash earns no more tries, since its input fails either way.
                let tries = self.try_again(&positions[..together.min(positions.len())], time, Self::earned_time)?;
                so_far.ended += tries.ended;
                so_far.timed_out += tries.timed_out;
                positions = &positions[tries.ended + tries.timed_out..];
                together = if tries.timed_out > 0 { 1 } else { (2 * together).min(positions.len()) };
            }
        }
    }

    fn time_for_a_try(&self, doubtful: usize, time_outs: usize) -> Duration {
        let whole = self.limits.call_time;
        let earned = self.earned_time().max(2 * self.brief_time());
        if time_outs >= SAMPLE {
            return earned;
        }
        let decayed = whole / DECAY.pow(time_outs as u32 + 1);
        let share = whole * SHARED_CALLS / doubtful.max(1) as u32;
        decayed.max(share).clamp(whole / MIN_FRACTION, whole).max(earned)
    }

    /// A crash that takes longer than `time_to_crash` may be the end of a hang, and counts as one.
    fn try_again(
        &mut self,
        positions: &[usize],
        time: Duration,
        time_to_crash: fn(&Self) -> Duration,
    ) -> Result<Tries> {
        let mut tries = Tries::default();
        let results = self.call(positions, self.limits.careful_budget(time))?;
        for (&at, (outcome, cost)) in positions.iter().zip(results) {
            let has_ended = match &outcome {
                Ok(_) => true,
                Err(failure) if failure.is_exhaustion() => false,
                Err(_) => cost <= time_to_crash(self),
            };
            if has_ended {
                tries.ended += 1;
                if outcome.is_err() {
                    self.crashed_on_a_second_try.push((at, self.outcomes[at].clone()));
                }
                self.note_an_ending(at, outcome, cost);
                continue;
            }
            tries.timed_out += 1;
            // Otherwise it keeps the time-out that it has, so that no race between two limits shows in a table.
            let has_the_last_word = self.fills_memory || self.outcomes[at] != Err(Failure::Fuel);
            if outcome == Err(Failure::Memory) && time >= self.limits.call_time && has_the_last_word {
                self.outcomes[at] = outcome;
            }
            self.survived[at] = self.survived[at].max(time);
            // A version that only hangs is not too slow, so only time that its answers have earned it counts.
            if time <= self.earned_time() {
                self.slow_time.add(cost);
            }
        }
        Ok(tries)
    }

    /// Where some time-outs remain, the clock chose which crashes were reached, and that must not show in a table.
    fn restore_the_time_outs_of_crashes(&mut self) {
        for (at, time_out) in self.crashed_on_a_second_try.drain(..) {
            self.outcomes[at] = time_out;
        }
    }

    /// Those that were stopped early are taken to go the way of the one that was followed to its end.
    fn put_the_doubtful_down_to_memory(&mut self) {
        for (outcome, survived) in self.outcomes.iter_mut().zip(&self.survived) {
            if is_a_time_out(outcome) && *survived < self.limits.call_time {
                *outcome = Err(Failure::Memory);
            }
        }
    }

    fn call(&self, positions: &[usize], budget: Budget) -> Result<Vec<(Outcome, Duration)>> {
        let inputs = positions.iter().map(|&at| self.inputs[at]).collect_vec();
        let batch = self.loaded.run(&inputs, &Budget { pause_after: self.slow_time.interval(), ..budget })?;
        Ok(batch.outcomes.into_iter().zip(batch.costs).collect())
    }

    fn note_an_ending(&mut self, at: usize, outcome: Outcome, cost: Duration) {
        if outcome.is_ok() {
            self.slowest_answer = self.slowest_answer.max(cost);
        }
        self.slow_time.add(cost);
        self.outcomes[at] = outcome;
    }

    /// If there is no time left for them, that becomes their outcome.
    fn may_go_on_to(&mut self, positions: &[usize]) -> bool {
        self.is_too_slow |= !positions.is_empty() && self.slow_time.rules_out(positions.len());
        if self.is_too_slow {
            for &at in positions {
                self.outcomes[at] = Err(Failure::TooSlow);
            }
        }
        !self.is_too_slow && !positions.is_empty()
    }

    /// The inputs that stand as time-outs so far.
    fn doubtful(&self) -> Vec<usize> {
        self.outcomes.iter().positions(is_a_time_out).collect()
    }

    /// A crash that takes longer is late.
    fn time_to_crash(&self) -> Duration {
        self.earned_time().max(late_for_a_crash(self.limits.call_time))
    }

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

/// A sort key that puts far-apart positions next to each other, so that a sample meets every kind of input.
fn scattered(position: usize) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    (position as u64).wrapping_mul(GOLDEN_RATIO)
}

#[cfg(test)]
#[path = "schedule_tests.rs"]
mod tests;
