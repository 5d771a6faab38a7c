//! The practices that a run can try, and what one did on one version. docs/practices.md defines each.

use nxlab_core::text::word;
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

    pub fn name(self) -> String {
        word(self)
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

/// A user draws `drawn` of the `pool`, such as examples or peers, at random.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Use {
    pub pool: usize,
    pub drawn: usize,
    /// Those of the pool that expose the version as defective.
    pub exposing: usize,
    /// Those that leave a person to rule on who is right.
    pub splitting: usize,
    pub tests: usize,
    pub checks: usize,
    pub mutants: usize,
    pub survivors: usize,
}

impl Use {
    pub const MAX_DRAWN: usize = 1000;

    /// Where there is nothing to draw.
    pub fn certain(exposes: bool) -> Self {
        Self { pool: 1, drawn: 1, exposing: usize::from(exposes), ..Self::default() }
    }
}
