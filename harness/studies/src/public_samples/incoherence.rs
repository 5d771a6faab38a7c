//! How many of the tasks that have an error does disagreement flag, on our inputs and on the paper's kind?

use std::collections::HashSet;

use itertools::{Itertools, iproduct};
use nxlab_core::text::word;
use nxlab_report::TableBuilder;
use nxlab_report::prose::with_interval;
use nxlab_report::tables::Estimates;
use nxlab_stats::{Estimate, bootstrap_over_problems, mean, spearman};
use serde::Serialize;

use super::evaluation::passes;
use super::flags::{CellFlags, InputSource};
use super::{Answer, Measured};

/// What makes a task count as having an error.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum ErrorsOn {
    /// This is the paper's definition.
    TheSameInputs,
    ThoseWithinTheContract,
    TheBenchmarksInputs,
}

/// One model on one problem.
struct Task<'a> {
    flags: &'a CellFlags,
    has_an_error: bool,
    is_flagged: bool,
}

struct IncoherenceRow<'a> {
    benchmark: &'a str,
    source: InputSource,
    errors_on: ErrorsOn,
    /// Each problem has a task for each model.
    problems: Vec<Vec<Task<'a>>>,
    seed: u64,
    resamples: usize,
}

pub fn answer(benchmarks: &[Measured], seed: u64, resamples: usize) -> Answer {
    let kinds = [ErrorsOn::TheSameInputs, ErrorsOn::ThoseWithinTheContract, ErrorsOn::TheBenchmarksInputs];
    let mut rows = Vec::new();
    for (benchmark, errors_on, source) in iproduct!(benchmarks, kinds, InputSource::ALL) {
        let problems = tasks(benchmark, source, errors_on);
        rows.push(IncoherenceRow { benchmark: &benchmark.main.name, source, errors_on, problems, seed, resamples });
    }
    let table = TableBuilder::new("incoherence.csv", &rows)
        .column("benchmark", |row| row.benchmark)
        .column("inputs", |row| word(row.source))
        .column("errors_on", |row| word(row.errors_on))
        .column("tasks", |row| row.count(|_| true))
        .column("with_an_error", |row| row.count(|task| task.has_an_error))
        .column("flagged", |row| row.count(|task| task.is_flagged))
        .column("flagged_only_outside_the_contract", |row| {
            row.count(|task| task.is_flagged && !task.flags.disagrees_within_the_contract)
        })
        .estimate("detection", IncoherenceRow::detection)
        .estimate("detection_with_examples", |row| {
            row.share(|task| task.has_an_error.then_some(task.is_flagged || task.flags.fails_an_example))
        })
        .estimate("false_alarm", |row| row.share(|task| (!task.has_an_error).then_some(task.is_flagged)))
        .estimate("rho", IncoherenceRow::rho);
    let by_the_papers_rule = rows.iter().filter(|row| row.errors_on == ErrorsOn::TheSameInputs);
    Answer { tables: vec![table.finish()], sentences: by_the_papers_rule.map(sentence).collect() }
}

fn tasks(benchmark: &Measured, source: InputSource, errors_on: ErrorsOn) -> Vec<Vec<Task<'_>>> {
    let failing = benchmark.main.matrix.versions.iter().filter(|version| !passes(version));
    let failing: HashSet<(&str, &str)> = failing.map(|version| (&*version.problem, &*version.model)).collect();
    let mut problems = Vec::new();
    for problem in &benchmark.flags {
        let mut tasks = Vec::new();
        for flags in problem.cells.iter().filter(|flags| flags.source == source) {
            let disagrees = flags.incoherence > Some(0.0);
            let (has_an_error, is_flagged) = match errors_on {
                ErrorsOn::TheSameInputs => (flags.error > Some(0.0), disagrees),
                ErrorsOn::ThoseWithinTheContract => {
                    (flags.errs_within_the_contract, flags.disagrees_within_the_contract)
                }
                ErrorsOn::TheBenchmarksInputs => (failing.contains(&(&*problem.problem, &*flags.model)), disagrees),
            };
            tasks.push(Task { flags, has_an_error, is_flagged });
        }
        problems.push(tasks);
    }
    problems
}

impl IncoherenceRow<'_> {
    fn count(&self, holds: fn(&Task) -> bool) -> usize {
        self.problems.iter().flatten().filter(|task| holds(task)).count()
    }

    fn detection(&self) -> Option<Estimate> {
        self.share(|task| task.has_an_error.then_some(task.is_flagged))
    }

    /// As in the paper, it is each model's share of its tasks that count, averaged over the models.
    fn share(&self, holds: fn(&Task) -> Option<bool>) -> Option<Estimate> {
        let of_a_model = |tasks: &Vec<&Task>| mean(tasks.iter().filter_map(|task| holds(task)).map(f64::from));
        self.over_the_models(|models| mean(models.iter().filter_map(of_a_model)))
    }

    /// This says how alike the models rank by their mean incoherence, and by their mean error on the same inputs.
    fn rho(&self) -> Option<Estimate> {
        if self.errors_on != ErrorsOn::TheSameInputs {
            return None;
        }
        let means = |tasks: &Vec<&Task>| {
            let of = |figure: fn(&CellFlags) -> Option<f64>| mean(tasks.iter().filter_map(|task| figure(task.flags)));
            of(|flags| flags.incoherence).zip(of(|flags| flags.error))
        };
        self.over_the_models(|models| spearman(&models.iter().filter_map(means).collect_vec()))
    }

    /// `figure` gets each model's tasks.
    fn over_the_models(&self, figure: impl Fn(&[Vec<&Task>]) -> Option<f64> + Sync) -> Option<Estimate> {
        let of_a_resample = |sets: &[Vec<&Vec<Task>>]| {
            let by_model = sets[0].iter().copied().flatten().into_group_map_by(|task| &task.flags.model);
            figure(&by_model.into_iter().sorted_by_key(|&(model, _)| model).map(|(_, tasks)| tasks).collect_vec())
        };
        bootstrap_over_problems(&[&self.problems], self.resamples, self.seed, of_a_resample)
    }
}

fn sentence(row: &IncoherenceRow) -> String {
    let inputs = if row.source == InputSource::Ours { "our inputs" } else { "inputs of the paper's kind" };
    format!(
        "{}: On {inputs}, the samples disagree on {} of the tasks that have an error, and that ranks the models as \
         their errors do with ρ = {}.",
        row.benchmark,
        with_interval(row.detection()),
        with_interval(row.rho())
    )
}
