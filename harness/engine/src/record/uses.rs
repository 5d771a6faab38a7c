//! `practices.csv`: what each practice did on each live version. docs/practices.md describes it.

use itertools::Itertools;
use nxlab_core::value::Value;
use nxlab_stats::{Practice, Use};
use nxlab_table::{Builder, Table};

pub const USES: &str = "practices.csv";
pub const WITNESSES: &str = "practice_inputs.csv";

/// The practices of one problem, model and language.
pub struct PracticeResults {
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

pub fn uses_table(practice_results: &[PracticeResults]) -> Table {
    let uses = practice_results.iter().flat_map(|results| &results.uses).collect_vec();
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

pub fn witnesses_table(practice_results: &[PracticeResults]) -> Table {
    let rows = practice_results.iter().flat_map(|it| it.witnesses.iter().map(move |input| (it, input))).collect_vec();
    Builder::new(WITNESSES, &rows)
        .column("problem", |(results, _)| &results.problem)
        .column("model", |(results, _)| &results.model)
        .column("language", |(results, _)| &results.language)
        .column("arguments", |(_, input)| input.to_string())
        .finish()
}
