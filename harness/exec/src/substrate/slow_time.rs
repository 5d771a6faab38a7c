//! Counts the time that a version's slow calls take, and says when it can't finish a batch within its allowance.

use std::time::Duration;

/// The pace is taken each time that one of this many parts of the allowance has gone.
const PARTS: u32 = 10;
/// A version is stopped early only if its pace would take it this far past the allowance.
const MARGIN: f64 = 1.25;

pub struct SlowTime {
    allowance: Duration,
    /// A call that costs no more than this is not slow.
    threshold: Duration,
    spent: Duration,
    /// The cost and the number of the calls since the pace was last taken.
    part: (Duration, u32),
    has_spent_a_part: bool,
    /// The time for one call in the latest part. The first part doesn't count, since it holds the edge cases.
    pace: Duration,
}

impl SlowTime {
    pub fn new(allowance: Duration, threshold: Duration) -> Self {
        let zero = Duration::ZERO;
        Self { allowance, threshold, spent: zero, part: (zero, 0), has_spent_a_part: false, pace: zero }
    }

    /// How long calls may go on before the pace is to be looked at.
    pub fn interval(&self) -> Duration {
        self.allowance / PARTS
    }

    pub fn add(&mut self, cost: Duration) {
        self.part.1 += 1;
        if cost <= self.threshold {
            return;
        }
        self.spent += cost;
        self.part.0 += cost;
        if self.part.0 >= self.interval() {
            let (cost, calls) = std::mem::take(&mut self.part);
            if self.has_spent_a_part {
                self.pace = cost / calls;
            }
            self.has_spent_a_part = true;
        }
    }

    pub fn rules_out(&self, further_calls: usize) -> bool {
        let expected = self.spent + self.pace.mul_f64(further_calls as f64);
        self.spent > self.allowance || expected > self.allowance.mul_f64(MARGIN)
    }
}
