//! `practices.csv`: what each practice did on each live version. docs/practices.md describes it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::table::{Builder, Table, word};
use crate::value::Value;

pub const USES: &str = "practices.csv";
pub const WITNESSES: &str = "practice_inputs.csv";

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
    pub const MOST_DRAWN: usize = 1000;

    /// Where there is nothing to draw.
    pub fn certain(exposes: bool) -> Self {
        Self { pool: 1, drawn: 1, exposing: usize::from(exposes), ..Self::default() }
    }
}

/// The practices of one problem, model and language.
pub struct Workshop {
    pub problem: String,
    pub model: String,
    pub language: String,
    /// Each with its version's name.
    pub uses: Vec<(String, Practice, Use)>,
    /// The inputs on which fuzzing split two peers.
    pub witnesses: Vec<Value>,
    /// For one function.
    pub seconds: Vec<(Practice, f64)>,
}

pub fn uses_table(workshops: &[Workshop]) -> Table {
    let uses = workshops.iter().flat_map(|workshop| &workshop.uses).collect_vec();
    Builder::new(USES, &uses)
        .column("version", |(version, ..)| version)
        .column("practice", |(_, practice, _)| practice.name())
        .column("pool", |(.., used)| used.pool)
        .column("drawn", |(.., used)| used.drawn)
        .column("exposing", |(.., used)| used.exposing)
        .column("splitting", |(.., used)| used.splitting)
        .column("tests", |(.., used)| used.tests)
        .column("checks", |(.., used)| used.checks)
        .column("mutants", |(.., used)| used.mutants)
        .column("survivors", |(.., used)| used.survivors)
        .finish()
}

pub fn witnesses_table(workshops: &[Workshop]) -> Table {
    let rows = workshops.iter().flat_map(|it| it.witnesses.iter().map(move |input| (it, input))).collect_vec();
    Builder::new(WITNESSES, &rows)
        .column("problem", |(workshop, _)| &workshop.problem)
        .column("model", |(workshop, _)| &workshop.model)
        .column("language", |(workshop, _)| &workshop.language)
        .column("arguments", |(_, input)| input.to_string())
        .finish()
}
