//! `lambda.csv` and `c_res.csv`, with every practice but `invariants`, for which a benchmark has no checks.

use std::collections::HashMap;

use itertools::Itertools;
use nxlab_report::Table;
use nxlab_report::tables::calibration::{c_res, lambda};
use nxlab_stats::analysis::Analysis;
use nxlab_stats::{Choices, Matrix, Practice, Use};

use super::evaluation::{Evaluated, passes};
use super::picks::ProblemPicks;
use super::substrates::diverges;
use super::{POOLED, Scope};

/// Gives each live version what the practices did on it.
pub fn add_practices(evaluated: &mut Evaluated, picks: &[ProblemPicks]) {
    let problems = evaluated.experiment.problems.iter();
    let base_inputs: HashMap<&str, usize> =
        problems.filter_map(|problem| Some((&*problem.name, problem.benchmark.as_ref()?.base_inputs))).collect();
    let peer_uses: HashMap<&str, Use> =
        picks.iter().flat_map(|problem| &problem.peer_uses).map(|(version, used)| (&**version, *used)).collect();

    for version in evaluated.matrix.versions.iter_mut().filter(|version| version.is_live) {
        let pool = base_inputs[&*version.problem];
        if pool > 0 {
            let exposing = version.misses.iter().take_while(|miss| miss.input < pool).count();
            version.uses.insert(Practice::ExampleTests, Use::of_example_tests(pool, exposing));
        }
        version.uses.insert(Practice::SecondSubstrate, Use::of_a_second_substrate(diverges(version), !passes(version)));
        if let Some(&used) = peer_uses.get(&*version.name) {
            version.uses.insert(Practice::PeerFuzzing, used);
        }
    }
}

/// Each benchmark's are in a folder of its own, so that `portfolio --calibration` can be given any of them.
pub fn tables(scopes: &[Scope], choices: &Choices) -> Vec<Table> {
    let mut tables = Vec::new();
    for scope in scopes {
        let matrix = matrix_of(scope);
        let mut analysis = Analysis::new(&matrix, choices).expect("no column was chosen");
        analysis.practised.retain(|row| row.practice != Practice::Invariants);
        for mut table in [lambda(&analysis), c_res(&analysis)] {
            if scope.name != POOLED {
                table.name = format!("{}/{}", scope.name, table.name);
            }
            tables.push(table);
        }
    }
    tables
}

fn matrix_of(scope: &Scope) -> Matrix {
    let mut versions = scope.versions().cloned().collect_vec();
    for (row, version) in versions.iter_mut().enumerate() {
        version.row = row;
        let used = scope.benchmarks.iter().find_map(|benchmark| benchmark.mutation_uses.get(&version.name));
        version.uses.extend(used.map(|&used| (Practice::MutationTesting, used)));
    }
    let columns = scope.benchmarks[0].main.matrix.columns.clone();
    Matrix { versions, columns, extra_names: Vec::new(), has_practices: true }
}
