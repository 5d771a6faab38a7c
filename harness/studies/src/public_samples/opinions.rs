//! How much more does a second opinion from another model catch than one from the same? Which n is enough?

use std::ops::RangeInclusive;

use itertools::Itertools;
use nxlab_report::TableBuilder;
use nxlab_report::prose::with_interval;
use nxlab_report::tables::Estimates;
use nxlab_stats::capability::{
    CellOutcomes, CellPool, IntervalOver, MemberOutcome, PerFunction, PolicyHours, ShippingPolicy,
    discard_hours_per_version,
};
use nxlab_stats::{
    Choices, Estimate, Group, PeerChances, PeerSource, ProblemTerm, SecondOpinions, Version, grouped,
    mean_over_problems,
};
use rayon::prelude::*;

use super::evaluation::by_model;
use super::{Answer, Scope};

const UNIT_SIZES: RangeInclusive<usize> = 2..=7;

/// What the peers of each source make of one cell's versions, in units of one size.
struct CellOpinions<'a> {
    problem: &'a str,
    n: usize,
    same: PeerChances,
    other: PeerChances,
}

struct OpinionRow<'a> {
    scope: &'a str,
    n: usize,
    cells: Vec<&'a CellOpinions<'a>>,
}

struct SizeRow<'a> {
    scope: &'a str,
    n: usize,
    cells: usize,
    outcomes: [Option<Estimate>; 4],
    hours: Option<Estimate>,
    /// The hours with one more version, less these. The largest size has none.
    change_with_one_more: Option<Estimate>,
}

pub fn answer(scopes: &[Scope], choices: &Choices) -> Answer {
    let opinions = scopes.iter().map(cell_opinions).collect_vec();
    let mut opinion_rows = Vec::new();
    let mut size_rows = Vec::new();
    let mut sentences = Vec::new();
    for (scope, opinions) in scopes.iter().zip(&opinions) {
        let row_of =
            |n| OpinionRow { scope: scope.name, n, cells: opinions.iter().filter(|cell| cell.n == n).collect() };
        let sizes = unit_sizes(scope, choices);
        sentences.push(sentence(&row_of(2), &sizes));
        opinion_rows.extend(UNIT_SIZES.map(row_of));
        size_rows.extend(sizes);
    }

    let opinions = TableBuilder::new("second_opinions.csv", &opinion_rows)
        .column("benchmark", |row| row.scope)
        .column("n", |row| row.n)
        .column("cells", |row| row.cells.len())
        .estimate("exposed_by_same", |row| row.of_defective(|cell| cell.same.exposed))
        .estimate("exposed_by_others", |row| row.of_defective(|cell| cell.other.exposed))
        .estimate("more_by_others", OpinionRow::more_by_others)
        .estimate("rescued_by_same", |row| row.of_defective(|cell| cell.same.rescued))
        .estimate("rescued_by_others", |row| row.of_defective(|cell| cell.other.rescued))
        .estimate("right_flagged_by_same", |row| row.of_fault_free(|cell| cell.same.needlessly_flagged))
        .estimate("right_flagged_by_others", |row| row.of_fault_free(|cell| cell.other.needlessly_flagged));
    let mut sizes = TableBuilder::new("unit_sizes.csv", &size_rows)
        .column("benchmark", |row| row.scope)
        .column("n", |row| row.n)
        .column("cells", |row| row.cells);
    for outcome in MemberOutcome::ALL {
        sizes = sizes.estimate(outcome.name(), |row| row.outcomes[outcome as usize]);
    }
    let sizes =
        sizes.estimate("hours", |row| row.hours).estimate("change_with_one_more", |row| row.change_with_one_more);
    Answer { tables: vec![opinions.finish(), sizes.finish()], sentences }
}

/// Only cells that fill the largest unit count, so that a change of cells can't pass for an effect of size.
fn large_cells<'a>(versions: impl IntoIterator<Item = &'a Version>) -> Vec<Vec<&'a Version>> {
    let mut cells = grouped(versions, |version| (&version.problem, &version.model));
    cells.retain(|attempts| attempts.iter().filter(|version| version.is_live).count() >= *UNIT_SIZES.end());
    cells
}

fn cell_opinions<'a>(scope: &Scope<'a>) -> Vec<CellOpinions<'a>> {
    let of_problem = |attempts: &Vec<&'a Version>| {
        let opinions = SecondOpinions::new(attempts);
        let mut cells = Vec::new();
        for cell in large_cells(attempts.iter().copied()) {
            let chances = |source, n: usize| opinions.chances(&cell[0].model, source, n - 1);
            let of_size = |n| {
                let (same, other) = (chances(PeerSource::SameModel, n)?, chances(PeerSource::OtherModels, n)?);
                Some(CellOpinions { problem: &cell[0].problem, n, same, other })
            };
            cells.extend(UNIT_SIZES.map(of_size).collect::<Option<Vec<_>>>().unwrap_or_default());
        }
        cells
    };
    grouped(scope.versions(), |version| &version.problem).par_iter().flat_map_iter(of_problem).collect()
}

impl OpinionRow<'_> {
    fn of_defective(&self, chance: fn(&CellOpinions) -> Option<f64>) -> Option<Estimate> {
        self.mean(chance, |defective_share| defective_share, 0.0..=1.0)
    }

    fn of_fault_free(&self, chance: fn(&CellOpinions) -> Option<f64>) -> Option<Estimate> {
        self.mean(chance, |defective_share| 1.0 - defective_share, 0.0..=1.0)
    }

    fn more_by_others(&self) -> Option<Estimate> {
        self.mean(|cell| Some(cell.other.exposed? - cell.same.exposed?), |defective_share| defective_share, -1.0..=1.0)
    }

    /// `weight` says how much of a cell the figure is about, given its defective share.
    fn mean(
        &self,
        figure: fn(&CellOpinions) -> Option<f64>,
        weight: fn(f64) -> f64,
        range: RangeInclusive<f64>,
    ) -> Option<Estimate> {
        let terms = self.cells.iter().filter_map(|cell| {
            Some(ProblemTerm { problem: cell.problem, value: figure(cell)?, weight: weight(cell.same.defective_share) })
        });
        mean_over_problems(terms, range)
    }
}

fn unit_sizes<'a>(scope: &Scope<'a>, choices: &Choices) -> Vec<SizeRow<'a>> {
    let constants = &choices.constants;
    let models = by_model(large_cells(scope.versions()).concat());
    let cells_of = |n: usize| -> Vec<CellOutcomes> {
        models.par_iter().flat_map_iter(|model: &Group| CellOutcomes::all(model, n, choices.seed)).collect()
    };
    let by_size = UNIT_SIZES.map(cells_of).collect_vec();
    let weights = ShippingPolicy::NVersion.hours_per_function(constants);
    let hours_of = |cell: &CellOutcomes| Some(cell.means?.weighted_by(weights));

    let mut rows = Vec::new();
    for (index, (n, cells)) in UNIT_SIZES.zip(&by_size).enumerate() {
        let pool = CellPool::new(cells.iter().collect(), n, IntervalOver::Problems);
        let change = |larger: &Vec<CellOutcomes>| {
            let pairs = cells.iter().zip(larger);
            let terms = pairs
                .filter_map(|(cell, larger)| Some(ProblemTerm::new(cell.problem, hours_of(larger)? - hours_of(cell)?)));
            // One more version can at best prevent a fault. Its further rulings widen this range as they are seen.
            let of_outcomes = mean_over_problems(terms, -constants.fault_hours..=0.0)?;
            Some(of_outcomes.plus(discard_hours_per_version(pool.dead_rate()?, constants)))
        };
        rows.push(SizeRow {
            scope: scope.name,
            n,
            cells: cells.len(),
            outcomes: MemberOutcome::ALL.map(|outcome| pool.weighted_sum(PerFunction::only(outcome))),
            hours: PolicyHours::new(&pool, constants).hours(ShippingPolicy::NVersion),
            change_with_one_more: by_size.get(index + 1).and_then(change),
        });
    }
    rows
}

fn sentence(pairs: &OpinionRow, sizes: &[SizeRow]) -> String {
    let enough = sizes.iter().find(|row| row.change_with_one_more.is_some_and(|change| change.hi >= 0.0));
    let enough = match enough {
        Some(row) => format!("Past n = {}, one more version is not shown to save hours.", row.n),
        None => "No n is shown to be enough.".to_owned(),
    };
    format!(
        "{}: One peer from the same model exposes {} of the defective versions, and one from another {}. {enough}",
        pairs.scope,
        with_interval(pairs.of_defective(|cell| cell.same.exposed)),
        with_interval(pairs.of_defective(|cell| cell.other.exposed)),
    )
}
