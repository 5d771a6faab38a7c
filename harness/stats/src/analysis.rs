//! Groups a matrix in each way that a table needs, and measures the groups: the one result that every format reads.

use std::cmp::{Ordering, Reverse};
use std::ops::RangeInclusive;

use itertools::Itertools;
use rayon::prelude::*;

use crate::capability::{Capability, IntervalOver};
use crate::{
    Band, CheckFigures, Cost, Estimate, Figures, FixedUnit, Group, Independence, MixedUnits, PracticeFigures, StandIn,
    Voting,
};
use crate::{Choices, Column, Constants, FuzzResult, Matrix, Practice, Version};

const DEFAULT_CELLS: [Column; 4] = [Column::Problem, Column::Tier, Column::Model, Column::Language];
/// The columns by which costs are calibrated.
pub const CALIBRATION: [Column; 3] = [Column::Model, Column::Tier, Column::Language];
const UNIT_SIZES: RangeInclusive<usize> = 2..=7;

/// Every figure of a matrix. In each row, `first` is the first version of a group, and stands for the group's labels.
pub struct Analysis<'a> {
    pub matrix: &'a Matrix,
    pub choices: &'a Choices,
    /// The columns that define `cells`.
    pub by: Vec<Column>,
    pub cells: Vec<Cell<'a>>,
    /// The models are in order of rank, and those without one come last.
    pub models: Vec<Cell<'a>>,
    /// The columns of `by`, with the problem among them.
    pub within_problem: Vec<Column>,
    /// There is a row for each group by `within_problem`.
    pub independence: Vec<IndependenceRow<'a>>,
    pub stand_in: StandIn,
    pub units: Vec<UnitRow<'a>>,
    /// There is a row for each group by [`CALIBRATION`], in the order of `models` and then of tier.
    pub calibration: Vec<Calibrated<'a>>,
    /// Each practice has a row for each of `calibration`. N-version programming comes first.
    pub practised: Vec<PractisedRow<'a>>,
    /// There is a row for each tier and language.
    pub bands: Vec<BandRow<'a>>,
    pub capability: Capability<'a>,
    pub mixed: Vec<MixedUnits>,
    /// Each of `cells` has a row for each size of unit.
    pub unit_sizes: Vec<UnitSize<'a>>,
    /// There is a cell for each problem and model.
    pub heat: Vec<Cell<'a>>,
    pub deaths: Vec<Deaths<'a>>,
    /// There is a row for each group by `within_problem` in which checks judged a live version.
    pub checked: Vec<CheckedRow<'a>>,
    /// There is a row for each model and language, and none without `--fuzz`.
    pub fuzzed: Vec<Fuzzed<'a>>,
}

/// A name in [`Choices::by`] that is no column of the matrix.
#[derive(Debug)]
pub struct UnknownColumn(pub String);

#[derive(Clone)]
pub struct Cell<'a> {
    pub group: Group<'a>,
    pub figures: Figures,
}

pub struct Calibrated<'a> {
    pub cell: Cell<'a>,
    pub cost: Cost,
}

pub struct IndependenceRow<'a> {
    pub first: &'a Version,
    pub test: Independence,
}

pub struct UnitRow<'a> {
    pub first: &'a Version,
    pub unit: FixedUnit,
}

pub struct PractisedRow<'a> {
    pub first: &'a Version,
    pub practice: Practice,
    pub figures: PracticeFigures,
}

pub struct BandRow<'a> {
    pub first: &'a Version,
    pub band: Band,
}

pub struct CheckedRow<'a> {
    pub first: &'a Version,
    pub figures: CheckFigures,
    /// The share of the group's votes that are unanimous and wrong.
    pub silent: Option<f64>,
}

pub struct UnitSize<'a> {
    pub first: &'a Version,
    /// The votes on every problem where units of this size form.
    pub voting: Voting,
    /// The votes on the problems where the largest units form, so that a change of problems can't pass for an effect
    /// of size.
    pub common: Voting,
}

/// How many of a model's attempts died of one cause.
pub struct Deaths<'a> {
    pub first: &'a Version,
    pub cause: &'a str,
    pub attempts: usize,
    pub dead: usize,
    pub share: Estimate,
}

/// How many versions passed the battery and were fuzzed, and how many of those fell.
pub struct Fuzzed<'a> {
    pub first: &'a Version,
    pub passed: usize,
    pub fell: usize,
}

impl<'a> Analysis<'a> {
    pub fn new(matrix: &'a Matrix, choices: &'a Choices) -> Result<Self, UnknownColumn> {
        let Choices { n, seed, ref constants, .. } = *choices;
        let by = chosen_columns(matrix, choices)?;
        let cells = measure(matrix, &by, n);

        let mut within_problem = by.clone();
        let mut divided_cells = None;
        if !by.contains(&Column::Problem) {
            within_problem.insert(0, Column::Problem);
            divided_cells = Some(measure(matrix, &within_problem, n));
        }
        let problem_cells = divided_cells.as_ref().unwrap_or(&cells);

        let models = models(matrix, n);
        let calibration = calibration(matrix, &models, choices);
        let model_groups = models.iter().map(|model| &model.group).collect_vec();
        Ok(Self {
            capability: Capability::new(&model_groups, choices, IntervalOver::Versions),
            independence: independence(problem_cells, n, seed),
            stand_in: stand_in(problem_cells, n),
            units: fixed_units(matrix),
            practised: practised(matrix, &calibration, constants),
            bands: bands(&calibration, constants.fault_hours),
            mixed: MixedUnits::all(matrix, n, seed),
            unit_sizes: cells.par_iter().flat_map_iter(unit_sizes).collect(),
            heat: heat(matrix, &by, &cells, n),
            deaths: deaths(matrix, &models),
            checked: problem_cells.iter().filter_map(|cell| checked(cell, n)).collect(),
            fuzzed: fuzzed(matrix),
            matrix,
            choices,
            by,
            cells,
            models,
            within_problem,
            calibration,
        })
    }
}

impl<'a> Cell<'a> {
    /// The version that stands for the labels which the cell's versions share.
    pub fn first(&self) -> &'a Version {
        self.group.first
    }
}

impl CheckedRow<'_> {
    /// The share of the silent votes at which a check is broken.
    pub fn silent_exposed(&self) -> Option<f64> {
        let silent = self.silent?;
        let broken = self.figures.unanimous_broken?;
        (silent > 0.0).then(|| broken / silent)
    }
}

impl Fuzzed<'_> {
    pub fn fell_share(&self) -> Estimate {
        Estimate::of_count(self.fell, self.passed)
    }
}

/// Puts numbered tiers first, by value, and then those with other names.
pub fn tier_order(a: &Version, b: &Version) -> Ordering {
    let number = |version: &Version| version.tier.parse().unwrap_or(f64::INFINITY);
    number(a).total_cmp(&number(b)).then(a.tier.cmp(&b.tier))
}

fn chosen_columns(matrix: &Matrix, choices: &Choices) -> Result<Vec<Column>, UnknownColumn> {
    let Some(names) = &choices.by else {
        return Ok(DEFAULT_CELLS.to_vec());
    };
    names.iter().map(|name| matrix.column_named(name).ok_or_else(|| UnknownColumn(name.clone()))).collect()
}

fn measure<'a>(matrix: &'a Matrix, by: &[Column], n: usize) -> Vec<Cell<'a>> {
    let cell = |versions: Vec<&'a Version>| {
        let group = Group::new(&versions);
        let figures = Figures::new(&group, n);
        Cell { group, figures }
    };
    matrix.groups(by).into_par_iter().map(cell).collect()
}

/// In a study of one language, the `cells` are already those of each problem and model.
fn heat<'a>(matrix: &'a Matrix, by: &[Column], cells: &[Cell<'a>], n: usize) -> Vec<Cell<'a>> {
    let columns = [Column::Problem, Column::Model];
    let divides_them = columns.iter().all(|column| by.contains(column));
    if divides_them && matrix.groups(&columns).len() == cells.len() {
        return cells.to_vec();
    }
    measure(matrix, &columns, n)
}

fn models(matrix: &Matrix, n: usize) -> Vec<Cell<'_>> {
    let rank = |cell: &Cell| cell.first().rank.unwrap_or(f64::INFINITY);
    let mut models = measure(matrix, &[Column::Model], n);
    models.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    models
}

fn model_index(models: &[Cell], version: &Version) -> Option<usize> {
    models.iter().position(|model| model.first().model == version.model)
}

fn calibration<'a>(matrix: &'a Matrix, models: &[Cell], choices: &Choices) -> Vec<Calibrated<'a>> {
    let mut cells = measure(matrix, &CALIBRATION, choices.n);
    cells.sort_by(|a, b| tier_order(a.first(), b.first()));
    cells.sort_by_cached_key(|cell| model_index(models, cell.first()));
    let calibrate = |cell: Cell<'a>| {
        let cost = Cost::new(&cell.group, &cell.figures, &choices.constants, choices.seed);
        Calibrated { cell, cost }
    };
    cells.into_par_iter().map(calibrate).collect()
}

fn independence<'a>(cells: &[Cell<'a>], n: usize, seed: u64) -> Vec<IndependenceRow<'a>> {
    let test = |cell: &Cell<'a>| IndependenceRow { first: cell.first(), test: Independence::new(&cell.group, n, seed) };
    cells.par_iter().map(test).collect()
}

fn stand_in(cells: &[Cell], n: usize) -> StandIn {
    let measured = cells.iter().map(|cell| (&cell.group, &cell.figures)).collect_vec();
    StandIn::new(&measured, n)
}

fn fixed_units(matrix: &Matrix) -> Vec<UnitRow<'_>> {
    let mut rows = Vec::new();
    for members in matrix.groups(&[Column::Problem, Column::Unit]) {
        let first = members[0];
        if !first.unit.is_empty() {
            rows.push(UnitRow { first, unit: FixedUnit::new(&Group::new(&members)) });
        }
    }
    rows
}

fn practised<'a>(matrix: &Matrix, calibration: &[Calibrated<'a>], constants: &Constants) -> Vec<PractisedRow<'a>> {
    let practices: &[Practice] = if matrix.has_practices { &Practice::ALL } else { &[Practice::NVersion] };
    let mut rows = Vec::new();
    for &practice in practices {
        for Calibrated { cell, cost } in calibration {
            let figures = PracticeFigures::new(practice, &cell.group, &cell.figures, cost, constants);
            rows.push(PractisedRow { first: cell.first(), practice, figures });
        }
    }
    rows
}

fn bands<'a>(calibration: &[Calibrated<'a>], fault_hours: f64) -> Vec<BandRow<'a>> {
    let tier_and_language = |version: &'a Version| (&version.tier, &version.language);
    let firsts = calibration.iter().map(|row| row.cell.first()).unique_by(|first| tier_and_language(first));
    let mut rows = Vec::new();
    for first in firsts.sorted_by(|a, b| tier_order(a, b)) {
        let alike = calibration.iter().filter(|row| tier_and_language(row.cell.first()) == tier_and_language(first));
        let ranked_costs = alike.filter_map(|row| Some((row.cell.first().rank?, &row.cost))).collect_vec();
        rows.push(BandRow { first, band: Band::new(&ranked_costs, fault_hours) });
    }
    rows
}

fn unit_sizes<'a>(cell: &Cell<'a>) -> Vec<UnitSize<'a>> {
    let Cell { group, figures } = cell;
    let largest = group.max_live().min(*UNIT_SIZES.end());
    let measure = |n| {
        let voting = if n == figures.voting.n { figures.voting.clone() } else { Voting::new(group, n) };
        let common = voting.where_live(group, largest);
        UnitSize { first: group.first, voting, common }
    };
    UNIT_SIZES.map(measure).collect()
}

/// Pairs each model with each cause that any model died of, the commonest first.
fn deaths<'a>(matrix: &'a Matrix, models: &[Cell<'a>]) -> Vec<Deaths<'a>> {
    let dead_versions = matrix.versions.iter().filter(|version| !version.is_live);
    let mut causes = Vec::from_iter(dead_versions.counts_by(|version| version.cause.as_str()));
    causes.sort_by_key(|&(cause, dead)| (Reverse(dead), cause));
    let mut rows = Vec::new();
    for model in models {
        let attempts = model.figures.attempts;
        for &(cause, _) in &causes {
            let dead = model.group.attempts().filter(|version| !version.is_live && version.cause == cause).count();
            let share = Estimate::of_count(dead, attempts);
            rows.push(Deaths { first: model.first(), cause, attempts, dead, share });
        }
    }
    rows
}

fn checked<'a>(cell: &Cell<'a>, n: usize) -> Option<CheckedRow<'a>> {
    let is_checked = cell.group.attempts().any(|version| version.is_live && version.checks_broken.is_some());
    if !is_checked {
        return None;
    }
    let silent = cell.figures.voting.silent.map(|silent| silent.value);
    Some(CheckedRow { first: cell.first(), figures: CheckFigures::new(&cell.group, n), silent })
}

fn fuzzed(matrix: &Matrix) -> Vec<Fuzzed<'_>> {
    let mut rows = Vec::new();
    for versions in matrix.groups(&[Column::Model, Column::Language]) {
        let count = |result: FuzzResult| versions.iter().filter(|version| version.fuzzed == result).count();
        let fell = count(FuzzResult::Fell);
        let passed = count(FuzzResult::Held) + fell;
        if passed > 0 {
            rows.push(Fuzzed { first: versions[0], passed, fell });
        }
    }
    rows
}
