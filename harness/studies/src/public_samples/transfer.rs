//! Does the portfolio's model carry over from one benchmark to another?

use indexmap::IndexMap;
use itertools::{Itertools, chain};
use nxlab_core::text::word;
use nxlab_report::TableBuilder;
use nxlab_report::prose::with_interval;
use nxlab_report::tables::Estimates;
use nxlab_stats::{
    Benefit, Choices, Estimate, Practice, Split, Validation, bootstrap_over_problems, grouped, mean, spearman,
};

use super::evaluation::Evaluated;
use super::{Answer, Measured};
use crate::revival::tables::claims_of_carrying_over;

/// A practice, as used on one model's versions.
type PracticeAndModel<'a> = (Practice, &'a str);
/// The benefits that were measured on one problem.
type ProblemBenefits<'a> = IndexMap<PracticeAndModel<'a>, f64>;
/// A mean benefit on the benchmark that was calibrated on, and on the one that was tested on.
type BenefitPair = (f64, f64);
type Statistic = (&'static str, fn(&[BenefitPair]) -> Option<f64>);

const STATISTICS: [Statistic; 2] = [("rho", spearman), ("measured_over_predicted", ratio)];

struct Direction<'a> {
    calibrated_on: &'a str,
    tested_on: &'a str,
    validation: Validation<'a>,
    /// There is one for each problem that was tested on.
    benefits: Vec<ProblemBenefits<'a>>,
}

struct TransferRow<'a> {
    direction: &'a Direction<'a>,
    /// It is `None` for all practices together.
    practice: Option<Practice>,
    statistic: &'static str,
    estimate: Option<Estimate>,
}

pub fn answer(benchmarks: &[Measured], choices: &Choices, resamples: usize) -> Answer {
    let pairs = benchmarks.iter().map(|benchmark| &benchmark.main).permutations(2);
    let directions = pairs.map(|pair| Direction::new(pair[0], pair[1], choices, resamples)).collect_vec();
    let mut transfer_rows = Vec::new();
    let mut sentences = Vec::new();
    for direction in &directions {
        let is_reverse = |other: &&Direction| {
            (other.tested_on, other.calibrated_on) == (direction.calibrated_on, direction.tested_on)
        };
        let reverse = directions.iter().find(is_reverse).expect("every direction is tested");
        let rows = transfer(direction, reverse, choices.seed, resamples);
        let place = format!("From {} to {}", direction.calibrated_on, direction.tested_on);
        sentences.push(format!("{place}, by problem:"));
        sentences.extend(claims_of_carrying_over(&direction.validation).iter().map(|line| format!("  {line}")));
        sentences.push(format!(
            "{place}, by model. Mean benefits agree with ρ = {}, and the measured ones are {} times the predicted.",
            with_interval(rows[0].estimate),
            with_interval(rows[1].estimate)
        ));
        transfer_rows.extend(rows);
    }

    let statistics =
        directions.iter().flat_map(|of| of.validation.statistics.iter().map(move |row| (of, row))).collect_vec();
    let validation = TableBuilder::new("validation.csv", &statistics)
        .column("calibrated_on", |(direction, _)| direction.calibrated_on)
        .column("tested_on", |(direction, _)| direction.tested_on)
        .column("benefit", |(_, row)| word(row.benefit))
        .column("statistic", |(_, row)| row.name)
        .estimate("value", |(_, row)| row.estimate)
        .column("sample", |(_, row)| row.sample);
    let transfer = TableBuilder::new("transfer.csv", &transfer_rows)
        .column("calibrated_on", |row| row.direction.calibrated_on)
        .column("tested_on", |row| row.direction.tested_on)
        .column("practice", |row| row.practice.map_or("all".to_owned(), Practice::name))
        .column("statistic", |row| row.statistic)
        .estimate("value", |row| row.estimate);
    Answer { tables: vec![validation.finish(), transfer.finish()], sentences }
}

impl<'a> Direction<'a> {
    fn new(calibration: &'a Evaluated, held_out: &'a Evaluated, choices: &Choices, resamples: usize) -> Self {
        let problems =
            |of: &Evaluated| of.matrix.versions.iter().map(|version| &version.problem).unique().cloned().collect_vec();
        let split =
            Split { calibrate_on: &problems(calibration), test_on: &problems(held_out), resamples, seed: choices.seed };
        let versions = chain!(&calibration.matrix.versions, &held_out.matrix.versions);
        let validation =
            Validation::new(&grouped(versions, |version| (&version.problem, &version.model)), choices.n, &split);

        let mut benefits: IndexMap<&str, ProblemBenefits> = IndexMap::new();
        for cell in validation.predictions.iter().filter(|cell| cell.benefit == Benefit::Alone) {
            benefits.entry(cell.problem).or_default().insert((cell.practice, cell.model), cell.measured);
        }
        Self {
            calibrated_on: &calibration.name,
            tested_on: &held_out.name,
            validation,
            benefits: benefits.into_values().collect(),
        }
    }
}

/// A model's exposure times a practice's coverage is that practice's mean benefit on the same problems. So the
/// prediction is what the `reverse` direction measured, and both benchmarks are resampled.
fn transfer<'a>(direction: &'a Direction, reverse: &Direction, seed: u64, resamples: usize) -> Vec<TransferRow<'a>> {
    let all_keys = direction.benefits.iter().flat_map(IndexMap::keys).copied().unique().collect_vec();
    let practices = chain!([None], all_keys.iter().map(|(practice, _)| Some(*practice)).unique());
    let mut rows = Vec::new();
    for (practice, (name, statistic)) in practices.cartesian_product(STATISTICS) {
        let keys = all_keys.iter().filter(|(of, _)| practice.is_none_or(|practice| practice == *of));
        let of_resample = |sets: &[Vec<&ProblemBenefits>]| {
            let mean_in = |set: &[&ProblemBenefits], key: &PracticeAndModel| {
                mean(set.iter().filter_map(|problem| problem.get(key).copied()))
            };
            statistic(
                &keys.clone().filter_map(|key| Some((mean_in(&sets[0], key)?, mean_in(&sets[1], key)?))).collect_vec(),
            )
        };
        let estimate = bootstrap_over_problems(&[&reverse.benefits, &direction.benefits], resamples, seed, of_resample);
        rows.push(TransferRow { direction, practice, statistic: name, estimate });
    }
    rows
}

fn ratio(pairs: &[BenefitPair]) -> Option<f64> {
    let predicted: f64 = pairs.iter().map(|(predicted, _)| predicted).sum();
    (predicted > 0.0).then(|| pairs.iter().map(|(_, measured)| measured).sum::<f64>() / predicted)
}
