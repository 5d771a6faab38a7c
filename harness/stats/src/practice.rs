//! The practices that a run can try, and what one did on one version. docs/metrics.md defines each.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Practice {
    NVersion,
    ExampleTests,
    Invariants,
    SecondSubstrate,
    PeerFuzzing,
    MutationTesting,
}

impl Practice {
    pub const ALL: [Self; 6] = [
        Self::NVersion,
        Self::ExampleTests,
        Self::Invariants,
        Self::SecondSubstrate,
        Self::PeerFuzzing,
        Self::MutationTesting,
    ];

    /// Its name in the tables.
    pub fn name(self) -> String {
        let name = match self {
            Self::NVersion => "n-version",
            Self::ExampleTests => "example-tests",
            Self::Invariants => "invariants",
            Self::SecondSubstrate => "second-substrate",
            Self::PeerFuzzing => "peer-fuzzing",
            Self::MutationTesting => "mutation-testing",
        };
        name.to_owned()
    }

    /// How many live versions it needs, with units of `n`.
    pub fn versions(self, n: usize) -> usize {
        match self {
            Self::NVersion => n,
            Self::PeerFuzzing => 2,
            _ => 1,
        }
    }
}

/// What a practice did on one version. A user draws `drawn` of the `pool`, such as examples or peers, at random.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Use {
    pub pool: usize,
    pub drawn: usize,
    /// How many of the pool expose the version as defective.
    pub exposing: usize,
    /// How many of the pool leave a person to rule on who is right.
    pub splitting: usize,
    pub tests: usize,
    pub checks: usize,
    pub mutants: usize,
    pub survivors: usize,
}

impl Use {
    pub const MAX_DRAWN: usize = 1000;

    /// A person is taken to write this many example tests.
    pub const EXAMPLE_TESTS: usize = 5;

    /// The tests are drawn from `pool` inputs, of which the version fails `exposing`.
    pub fn of_example_tests(pool: usize, exposing: usize) -> Self {
        let drawn = pool.min(Self::EXAMPLE_TESTS);
        Self { pool, drawn, exposing, tests: drawn, ..Self::default() }
    }

    pub fn of_a_second_substrate(diverges: bool, is_defective: bool) -> Self {
        Self { splitting: usize::from(diverges), ..Self::certain(diverges && is_defective) }
    }

    /// A use in which there is nothing to draw.
    pub fn certain(exposes: bool) -> Self {
        Self { pool: 1, drawn: 1, exposing: usize::from(exposes), ..Self::default() }
    }
}
