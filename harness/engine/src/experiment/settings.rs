//! An experiment's numbers, their defaults and the ranges that they may take.

use std::ops::{Not, RangeInclusive};

use nxlab_exec::substrate::{DEFAULT_FUEL, DEFAULT_SLOW_SECONDS, Limits};
use serde::{Deserialize, Serialize};

use crate::battery::{BATCH, Strategy};

pub const DEFAULT_SEED: u64 = 1;
pub const DEFAULT_UNIT_SIZE: usize = 3;
pub const UNIT_SIZES: RangeInclusive<usize> = 2..=64;
pub const FUEL: RangeInclusive<u64> = DEFAULT_FUEL..=1_000_000_000_000;
pub const SLOW_SECONDS: RangeInclusive<u64> = 1..=1_000_000;

/// The experiment's numbers, with the defaults filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExperimentSettings {
    pub seed: u64,
    #[serde(default, skip_serializing_if = "Strategy::is_the_first")]
    pub strategy: Strategy,
    /// This many versions vote as one unit.
    pub n: usize,
    pub samples: u32,
    pub inputs: usize,
    pub compile_seconds: u64,
    /// One call gets at least this much fuel.
    pub fuel: u64,
    /// Each process or instance gets this many inputs.
    #[serde(default = "default_batch")]
    pub batch: usize,
    /// One version's slow calls may take this long together, for each 4,096 inputs.
    #[serde(default = "default_slow_seconds")]
    pub slow_seconds: u64,
    /// Whether every sample of an evaluation goes through extraction, as a reply does.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub extract: bool,
    /// Whether a benchmark's sample gets the whole time for a call even after it has failed.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub exhaustive: bool,
}

fn default_slow_seconds() -> u64 {
    DEFAULT_SLOW_SECONDS
}

fn default_batch() -> usize {
    BATCH
}

impl ExperimentSettings {
    pub const DEFAULT: Self = Self {
        seed: DEFAULT_SEED,
        strategy: Strategy::Independent,
        n: DEFAULT_UNIT_SIZE,
        samples: 6,
        inputs: 2000,
        compile_seconds: 30,
        fuel: DEFAULT_FUEL,
        batch: BATCH,
        slow_seconds: DEFAULT_SLOW_SECONDS,
        extract: false,
        exhaustive: false,
    };

    /// A benchmark has its own inputs. EvalPlus gives a sample's top level only a few seconds.
    pub const FOR_A_BENCHMARK: Self = Self { inputs: 0, compile_seconds: 5, ..Self::DEFAULT };

    /// Returns the lowest limits that a version gets. A costly reference raises them.
    pub fn limits(&self) -> Limits {
        Limits::new(self.fuel, self.slow_seconds)
    }
}
