//! What the unit tests of several crates share.

use proptest::test_runner::{Config, RngSeed};

/// Makes a property test draw the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
