//! Counts the time that a version's slow calls take, and says when it can't finish a batch within its allowance.

use std::time::Duration;

/// The allowance is split into this many intervals, and the pace is measured at the end of each.
const INTERVALS: u32 = 10;
/// A version is stopped early only if its pace would take it this far past the allowance.
const MARGIN: f64 = 1.25;

pub struct SlowTime {
    allowance: Duration,
    /// A call that costs no more than this is not slow.
    threshold: Duration,
    spent: Duration,
    /// What the slow calls of the current interval have cost.
    interval_cost: Duration,
    /// The number of calls in the current interval, slow or not.
    interval_calls: u32,
    is_first_interval: bool,
    /// The time for one call in the latest interval. The first doesn't count, since it holds the edge cases.
    pace: Duration,
}

impl SlowTime {
    pub fn new(allowance: Duration, threshold: Duration) -> Self {
        Self {
            allowance,
            threshold,
            spent: Duration::ZERO,
            interval_cost: Duration::ZERO,
            interval_calls: 0,
            is_first_interval: true,
            pace: Duration::ZERO,
        }
    }

    /// How long calls may go on before the pace is to be looked at.
    pub fn interval(&self) -> Duration {
        self.allowance / INTERVALS
    }

    /// Counts one call.
    pub fn add(&mut self, cost: Duration) {
        self.interval_calls += 1;
        if cost <= self.threshold {
            return;
        }
        self.spent += cost;
        self.interval_cost += cost;
        if self.interval_cost >= self.interval() {
            self.end_interval();
        }
    }

    /// Whether the allowance is used up, or this many more calls would overrun it at the latest pace.
    pub fn rules_out(&self, further_calls: usize) -> bool {
        let expected = self.spent + self.pace.mul_f64(further_calls as f64);
        self.spent > self.allowance || expected > self.allowance.mul_f64(MARGIN)
    }

    fn end_interval(&mut self) {
        if !self.is_first_interval {
            self.pace = self.interval_cost / self.interval_calls;
        }
        self.is_first_interval = false;
        self.interval_cost = Duration::ZERO;
        self.interval_calls = 0;
    }
}
