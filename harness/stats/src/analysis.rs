//! Groups a matrix in each way that a table needs, and measures the groups: the one result that every format reads.

use itertools::Itertools;
use nxlab_core::error::Result;
use rayon::prelude::*;

use crate::{
    Band, Checked, Cost, Estimate, Figures, FixedUnit, Group, Independence, MixedUnits, Practised, StandIn, Voting,
};
use crate::{Choices, Matrix, Practice, Version};

const DEFAULT_CELLS: [&str; 4] = ["problem", "tier", "model", "language"];
pub const CALIBRATION: [&str; 3] = ["model", "tier", "language"];
const UNIT_SIZES: std::ops::RangeInclusive<usize> = 2..=7;

pub struct Analysis<'a> {
    pub matrix: &'a Matrix,
    pub choices: &'a Choices,
    pub by: Vec<&'a str>,
    pub cells: Vec<Cell<'a>>,
    /// In order of rank, and then those without one.
    pub models: Vec<Cell<'a>>,
    /// `by`, with the problem.
    pub within_problem: Vec<&'a str>,
    pub independence: Vec<(&'a Version, Independence)>,
    pub stand_in: StandIn,
    pub units: Vec<(&'a Version, FixedUnit)>,
    /// By [`CALIBRATION`], in the order of `models` and then of tier.
    pub calibration: Vec<(Cell<'a>, Cost)>,
    /// By practice, and then like `calibration`.
    pub practised: Vec<(Practice, &'a Version, Practised)>,
    /// By tier and language.
    pub bands: Vec<(&'a Version, Band)>,
    pub mixed: Vec<MixedUnits>,
    /// For each of `cells`, at each size of unit.
    pub unit_sizes: Vec<UnitSize<'a>>,
    /// By problem and model.
    pub heat: Vec<Cell<'a>>,
    pub deaths: Vec<Deaths<'a>>,
    /// By `within_problem`, where checks judged a live version. Each comes with its `silent`.
    pub checked: Vec<(&'a Version, Checked, Option<f64>)>,
    /// By model and language. Empty without `--fuzz`.
    pub fuzzed: Vec<Fuzzed<'a>>,
}

pub struct Cell<'a> {
    pub group: Group<'a>,
    pub figures: Figures,
}

pub struct UnitSize<'a> {
    pub first: &'a Version,
    /// On every problem where units of this size form.
    pub voting: Voting,
    /// On the problems where the largest units form, or a change of problems could pass for an effect of size.
    pub common: Voting,
}

/// How many of a model's attempts died of one cause.
pub struct Deaths<'a> {
    pub model: &'a Version,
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
    pub fn new(matrix: &'a Matrix, choices: &'a Choices) -> Result<Self> {
        let Choices { n, seed, ref constants, .. } = *choices;
        let by = choices.by.as_ref().map_or(DEFAULT_CELLS.to_vec(), |by| by.iter().map(String::as_str).collect());
        let within_problem = ["problem"].into_iter().filter(|name| !by.contains(name)).chain(by.clone()).collect_vec();
        let measure = |by: &[&str]| -> Result<Vec<Cell<'a>>> {
            let groups = matrix.groups(by)?.into_par_iter().map(|attempts| Group::new(&attempts));
            Ok(groups.map(|group| Cell { figures: Figures::new(&group, n), group }).collect())
        };
        let cells = measure(&by)?;
        let divided = (within_problem != by).then(|| measure(&within_problem)).transpose()?;
        let of_one_problem = divided.as_ref().unwrap_or(&cells);

        let mut models = measure(&["model"])?;
        let rank = |cell: &Cell| matrix.rank(cell.group.first).unwrap_or(f64::INFINITY);
        models.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        let model_order = models.iter().map(|cell| matrix.label("model", cell.group.first)).collect_vec();
        let mut calibrated = measure(&CALIBRATION)?;
        calibrated.sort_by(|a, b| tier_order(matrix, a.group.first, b.group.first));
        calibrated.sort_by_cached_key(|cell| {
            model_order.iter().position(|model| *model == matrix.label("model", cell.group.first))
        });
        let costs: Vec<Cost> =
            calibrated.par_iter().map(|cell| Cost::new(&cell.group, &cell.figures, constants, seed)).collect();
        let calibration = calibrated.into_iter().zip(costs).collect_vec();
        let practices = &Practice::ALL[..if matrix.has_practices { Practice::ALL.len() } else { 1 }];
        let practised = practices.iter().cartesian_product(&calibration).map(|(&practice, (cell, cost))| {
            (practice, cell.group.first, Practised::new(practice, &cell.group, &cell.figures, cost, constants))
        });

        let fixed_units = matrix.groups(&["problem", "unit"])?.into_iter();
        let fixed_units = fixed_units.filter(|members| !matrix.label("unit", members[0]).is_empty());
        Ok(Self {
            independence: of_one_problem
                .par_iter()
                .map(|cell| (cell.group.first, Independence::new(&cell.group, n, seed)))
                .collect(),
            stand_in: StandIn::new(&of_one_problem.iter().map(|cell| (&cell.group, &cell.figures)).collect_vec(), n),
            units: fixed_units.map(|members| (members[0], FixedUnit::new(&Group::new(&members)))).collect(),
            practised: practised.collect(),
            bands: bands(matrix, &calibration, constants.fault_hours),
            mixed: MixedUnits::all(matrix, n, seed)?,
            unit_sizes: cells.par_iter().flat_map(|cell| unit_sizes(&cell.group)).collect(),
            heat: measure(&["problem", "model"])?,
            deaths: deaths(matrix, &models),
            checked: of_one_problem.iter().filter_map(|cell| checked(matrix, cell, n)).collect(),
            fuzzed: fuzzed(matrix)?,
            matrix,
            choices,
            by,
            cells,
            models,
            within_problem,
            calibration,
        })
    }

    pub fn label(&self, column: &str, cell: &Cell) -> &'a str {
        self.matrix.label(column, cell.group.first)
    }
}

/// Numbers first, by value, and then any other names.
pub fn tier_order(matrix: &Matrix, a: &Version, b: &Version) -> std::cmp::Ordering {
    let [a, b] = [a, b].map(|entry| matrix.label("tier", entry));
    let number = |tier: &str| tier.parse().unwrap_or(f64::INFINITY);
    number(a).total_cmp(&number(b)).then(a.cmp(b))
}

fn bands<'a>(matrix: &'a Matrix, calibration: &[(Cell<'a>, Cost)], fault_hours: f64) -> Vec<(&'a Version, Band)> {
    let key = |entry: &Version| ["tier", "language"].map(|column| matrix.label(column, entry));
    let band = |first: &'a Version| {
        let own = calibration.iter().filter(|(cell, _)| key(cell.group.first) == key(first));
        let ranked = own.filter_map(|(cell, cost)| Some((matrix.rank(cell.group.first)?, cost)));
        (first, Band::new(&ranked.collect_vec(), fault_hours))
    };
    let firsts = calibration.iter().map(|(cell, _)| cell.group.first).unique_by(|entry| key(entry));
    firsts.sorted_by(|a, b| tier_order(matrix, a, b)).map(band).collect()
}

fn unit_sizes<'a>(group: &Group<'a>) -> Vec<UnitSize<'a>> {
    let largest = group.most_live().min(*UNIT_SIZES.end());
    let measure = |n| {
        let voting = Voting::new(group, n);
        let common = voting.where_live(group, largest);
        UnitSize { first: group.first, voting, common }
    };
    UNIT_SIZES.map(measure).collect()
}

/// Each model with each cause that any model died of, the commonest first.
fn deaths<'a>(matrix: &'a Matrix, models: &[Cell<'a>]) -> Vec<Deaths<'a>> {
    let cause = |entry: &Version| (!entry.is_live).then(|| matrix.label("cause", entry));
    let causes = matrix.versions.iter().filter_map(cause).counts().into_iter();
    let causes = causes.sorted_by_key(|&(cause, dead)| (std::cmp::Reverse(dead), cause)).map(|(cause, _)| cause);
    let deaths = |(model, of): (&Cell<'a>, &'a str)| {
        let attempts = model.figures.attempts;
        let dead = model.group.attempts().filter(|entry| cause(entry) == Some(of)).count();
        Deaths { model: model.group.first, cause: of, attempts, dead, share: Estimate::of_count(dead, attempts) }
    };
    models.iter().cartesian_product(causes).map(deaths).collect()
}

fn checked<'a>(
    matrix: &Matrix,
    Cell { group, figures }: &Cell<'a>,
    n: usize,
) -> Option<(&'a Version, Checked, Option<f64>)> {
    group.attempts().find(|entry| entry.is_live && matrix.count("checks_broken", entry).is_some())?;
    Some((group.first, Checked::new(group, n), figures.voting.silent.map(|silent| silent.value)))
}

fn fuzzed(matrix: &Matrix) -> Result<Vec<Fuzzed<'_>>> {
    let groups = matrix.groups(&["model", "language"])?.into_iter().map(|attempts| {
        let count = |fate: &str| attempts.iter().filter(|entry| matrix.label("fuzzed", entry) == fate).count();
        Fuzzed { first: attempts[0], passed: count("held") + count("fell"), fell: count("fell") }
    });
    Ok(groups.filter(|group| group.passed > 0).collect())
}
