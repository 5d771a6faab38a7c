//! What a substrate is allowed for a batch of calls, and what it gives back.

use std::time::Duration;

use super::Outcome;

/// This is about what one core gets through. It turns fuel into a time that is the same on every machine.
const FUEL_PER_NANOSECOND: u64 = 5;
/// Code that counts for ever crashes in the end, so a crash is believed only within this fraction of a call's time.
const CRASH_FRACTION: u32 = 4;

/// What a batch may use. Every call gets the same, so none is judged by what went before it.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The fuel for one call on Wasm.
    pub fuel: u64,
    /// The time for one call natively: CPU time, or time asleep.
    pub time: Duration,
    /// The length of the longest answer that is allowed.
    pub answer_bytes: usize,
    /// The memory of a script that runs natively. Every other version has a fixed amount.
    pub interpreter_memory_bytes: u64,
    pub stop: Stop,
    /// The batch ends early once its calls have cost this much together.
    pub pause_after: Duration,
    /// Only [`LoadedVersion::run_batches`](super::LoadedVersion::run_batches) sets this.
    pub batch: Option<usize>,
}

/// The kind of outcome that ends a batch early. A native process may have answered more inputs by then.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Never,
    AtFailure,
    /// The batch ends at a call that runs out of time or memory, or crashes late.
    AtExhaustion,
}

/// The results of calling one version on a list of inputs.
#[derive(Default)]
pub struct Batch {
    /// There is one for each input, unless the budget ended the batch early. Even then there is at least one.
    pub outcomes: Vec<Outcome>,
    /// What each call cost: its fuel as a time on Wasm, and its CPU time to within a few milliseconds natively.
    pub costs: Vec<Duration>,
    pub total_cost: Duration,
    has_a_failure: bool,
    has_an_exhaustion: bool,
    slowest_failure: Duration,
}

/// The time that this much fuel stands for.
pub fn time_of(fuel: u64) -> Duration {
    Duration::from_nanos(fuel / FUEL_PER_NANOSECOND)
}

/// The fuel that this much time stands for.
pub fn fuel_of(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX).saturating_mul(FUEL_PER_NANOSECOND)
}

/// A crash after longer than this may be the end of a hang.
pub fn late_crash_threshold(call_time: Duration) -> Duration {
    call_time / CRASH_FRACTION
}

impl Budget {
    /// The same budget, but with this long for a call on either substrate.
    pub fn allowing(self, time: Duration) -> Self {
        Self { fuel: fuel_of(time), time, ..self }
    }
}

impl Batch {
    pub fn for_inputs(inputs: &[&[u8]]) -> Self {
        Self { outcomes: Vec::with_capacity(inputs.len()), costs: Vec::with_capacity(inputs.len()), ..Self::default() }
    }

    pub fn push(&mut self, outcome: Outcome, cost: Duration) {
        if let Err(failure) = &outcome {
            self.has_a_failure = true;
            self.has_an_exhaustion |= failure.is_exhaustion();
            self.slowest_failure = self.slowest_failure.max(cost);
        }
        self.total_cost += cost;
        self.outcomes.push(outcome);
        self.costs.push(cost);
    }

    /// The inputs that are still to run, or `None` once the batch is over.
    pub fn rest<'a, 'b>(&self, inputs: &'a [&'b [u8]], budget: &Budget) -> Option<&'a [&'b [u8]]> {
        let has_stopped = match budget.stop {
            Stop::Never => false,
            Stop::AtFailure => self.has_a_failure,
            Stop::AtExhaustion => self.has_an_exhaustion || self.slowest_failure > late_crash_threshold(budget.time),
        };
        let rest = &inputs[self.outcomes.len()..];
        let is_over = rest.is_empty() || has_stopped || self.total_cost > budget.pause_after;
        if is_over { None } else { Some(rest) }
    }

    /// How much more its calls may cost before it pauses.
    pub fn until_pause(&self, budget: &Budget) -> Duration {
        budget.pause_after.saturating_sub(self.total_cost)
    }
}
