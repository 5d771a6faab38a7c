//! What a substrate is allowed for a batch of calls, and what it gives back.

use std::time::Duration;

use super::{Failure, Outcome};

/// About what one core gets through. It turns fuel into a time that is the same on every machine.
const FUEL_PER_NANOSECOND: u64 = 5;
/// Code that counts for ever crashes in the end, so a crash is believed only within this fraction of a call's time.
const CRASH_FRACTION: u32 = 4;

/// Every call of a batch gets the same, so none is judged by what went before it.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// For one call on Wasm.
    pub fuel: u64,
    /// For one call natively: CPU time, or time asleep.
    pub time: Duration,
    pub answer_bytes: usize,
    pub stop: Stop,
    /// The batch ends early once its calls have cost this much together.
    pub pause_after: Duration,
}

/// The kind of outcome that ends a batch early. A native process may have answered more inputs by then.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Never,
    AtFailure,
    /// At a call that runs out of time or memory, or crashes late.
    AtExhaustion,
}

#[derive(Default)]
pub struct Batch {
    /// One for each input, unless the budget ended the batch early. Even then there is at least one.
    pub outcomes: Vec<Outcome>,
    /// One for each outcome: its fuel as a time on Wasm, and its CPU time to within a few milliseconds natively.
    pub costs: Vec<Duration>,
    pub total_cost: Duration,
    has_a_failure: bool,
    has_an_exhaustion: bool,
    latest_crash: Duration,
}

pub fn time_of(fuel: u64) -> Duration {
    Duration::from_nanos(fuel / FUEL_PER_NANOSECOND)
}

pub fn fuel_of(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX).saturating_mul(FUEL_PER_NANOSECOND)
}

/// A crash after longer than this may be the end of a hang.
pub fn late_for_a_crash(call_time: Duration) -> Duration {
    call_time / CRASH_FRACTION
}

impl Budget {
    /// The same, but with this long for a call on either substrate.
    pub fn allowing(self, time: Duration) -> Self {
        Self { fuel: fuel_of(time), time, ..self }
    }
}

impl Batch {
    pub fn for_inputs(inputs: &[&[u8]]) -> Self {
        Self { outcomes: Vec::with_capacity(inputs.len()), costs: Vec::with_capacity(inputs.len()), ..Self::default() }
    }

    pub fn push(&mut self, outcome: Outcome, cost: Duration) {
        self.has_a_failure |= outcome.is_err();
        self.has_an_exhaustion |= outcome.as_ref().is_err_and(Failure::is_exhaustion);
        if outcome.is_err() {
            self.latest_crash = self.latest_crash.max(cost);
        }
        self.total_cost += cost;
        self.outcomes.push(outcome);
        self.costs.push(cost);
    }

    /// The inputs that are still to run. `None` once the batch is over.
    pub fn rest<'a, 'b>(&self, inputs: &'a [&'b [u8]], budget: &Budget) -> Option<&'a [&'b [u8]]> {
        let has_stopped = match budget.stop {
            Stop::Never => false,
            Stop::AtFailure => self.has_a_failure,
            Stop::AtExhaustion => self.has_an_exhaustion || self.latest_crash > late_for_a_crash(budget.time),
        };
        let rest = &inputs[self.outcomes.len()..];
        let is_over = rest.is_empty() || has_stopped || self.total_cost > budget.pause_after;
        (!is_over).then_some(rest)
    }

    /// How much more its calls may cost before it pauses.
    pub fn until_pause(&self, budget: &Budget) -> Duration {
        budget.pause_after.saturating_sub(self.total_cost)
    }
}
