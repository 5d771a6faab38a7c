//! How much a version may use. docs/running.md explains the numbers.

use std::time::Duration;

use super::MEMORY_BYTES;
use super::batch::{Budget, Stop};

/// What a call gets on Wasm, which is about 10 ms of work.
pub const DEFAULT_FUEL: u64 = 50_000_000;
pub const DEFAULT_SLOW_SECONDS: u64 = 300;
/// This is twice the second that is promised, since a busy core does less in the same CPU time.
pub const MIN_CALL_TIME: Duration = Duration::from_secs(2);
const GENEROUS_NANOSECONDS_PER_FUEL: u64 = 20;
/// An allowance for a whole batch is for this many inputs, and grows with more.
const INPUTS_PER_ALLOWANCE: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// What every call gets on Wasm, however many have hung before it.
    pub fuel: u64,
    /// What a call may take natively.
    pub call_time: Duration,
    /// What the slow calls of a batch may take together. With `None`, no call gets a second try.
    pub slow_time: Option<Duration>,
    /// The length of the longest answer that is allowed.
    pub answer_bytes: usize,
    /// Whether the inputs after the first failure may be left out.
    pub stop_at_failure: bool,
}

impl Limits {
    /// What every version gets, however little its reference needs.
    pub const DEFAULT: Self = Self {
        fuel: DEFAULT_FUEL,
        call_time: MIN_CALL_TIME,
        slow_time: Some(Duration::from_secs(DEFAULT_SLOW_SECONDS)),
        answer_bytes: 64 << 10,
        stop_at_failure: false,
    };

    pub fn new(fuel: u64, slow_seconds: u64) -> Self {
        Self { slow_time: Some(Duration::from_secs(slow_seconds)), ..Self::DEFAULT }.with_fuel(fuel)
    }

    /// The time for a call grows with the fuel.
    pub fn with_fuel(self, fuel: u64) -> Self {
        Self { fuel, call_time: MIN_CALL_TIME.max(generous_time_for(fuel)), ..self }
    }

    /// The budget for one try of each input.
    pub fn budget(&self) -> Budget {
        Budget {
            fuel: self.fuel,
            time: self.call_time,
            answer_bytes: self.answer_bytes,
            interpreter_memory_bytes: MEMORY_BYTES as u64,
            stop: if self.stop_at_failure { Stop::AtFailure } else { Stop::Never },
            pause_after: Duration::MAX,
            batch: None,
        }
    }

    /// The budget for calls that may take this long. The batch ends at the first that uses it up.
    pub(super) fn budget_until_exhaustion(&self, time: Duration) -> Budget {
        let stop = if self.stop_at_failure { Stop::AtFailure } else { Stop::AtExhaustion };
        Budget { stop, ..self.budget().allowing(time) }
    }
}

/// Gives far more time than a call that has stayed within this fuel takes natively.
pub fn generous_time_for(fuel: u64) -> Duration {
    Duration::from_nanos(fuel * GENEROUS_NANOSECONDS_PER_FUEL)
}

/// Scales an allowance for a whole batch to the number of its inputs.
pub fn allowance_for(inputs: &[&[u8]], allowance: Duration) -> Duration {
    allowance * inputs.len().div_ceil(INPUTS_PER_ALLOWANCE).max(1) as u32
}
