//! Whether coverages measured on some problems predict the benefit on others. experiments/revival has the method.

mod independence;
mod prediction;

use indexmap::IndexMap;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

pub use independence::Together;
pub use prediction::{Benefit, Prediction};

use super::cohort::Cohort;
use super::interval::{Estimate, percentiles};
use super::practices::exposures;
use super::stand_in::spearman;
use super::{generator, mean};
use crate::{Matrix, Practice, Version};

const PRACTICES: usize = Practice::ALL.len();

/// One live version.
struct Outcome {
    is_defective: bool,
    /// That each of [`Practice::ALL`] exposes it, where that can be used.
    chances: [Option<f64>; PRACTICES],
}

struct Problem<'a> {
    name: &'a str,
    tier: &'a str,
    /// By model, with languages pooled.
    versions: IndexMap<&'a str, Vec<Outcome>>,
}

pub struct Split<'a> {
    pub calibrate_on: &'a [String],
    pub test_on: &'a [String],
    pub resamples: usize,
    pub seed: u64,
}

pub struct Validation<'a> {
    pub predictions: Vec<Prediction<'a>>,
    pub statistics: Vec<Statistic>,
    pub together: Vec<Together>,
}

pub struct Statistic {
    pub benefit: Benefit,
    pub name: &'static str,
    pub estimate: Option<Estimate>,
    /// The cells, or within them the pairs of model and problem.
    pub sample: usize,
}

type Each<T> = [T; STATISTICS.len()];

const STATISTICS: [&str; 7] = [
    "rho",
    "rho_exposure_only",
    "gain_over_exposure",
    "rho_within",
    "rho_noise",
    "gain_without_substrate",
    "rho_within_without_substrate",
];

impl<'a> Validation<'a> {
    /// `cells` are the attempts by problem, model and language. Each problem of the split is among them.
    pub fn new(matrix: &'a Matrix, cells: &[Vec<&'a Version>], n: usize, split: &Split) -> Self {
        let problems = problems(matrix, cells, n);
        let [known, held_out] = [split.calibrate_on, split.test_on]
            .map(|names| names.iter().map(|it| &problems[it.as_str()]).collect_vec());
        let tiers = known.iter().copied().into_group_map_by(|problem| problem.tier);
        let (mut predictions, mut statistics) = (Vec::new(), Vec::new());
        for benefit in [Benefit::Alone, Benefit::AfterExampleTests] {
            let resampled = |draw: usize| {
                let mut generator = generator(split.seed, &draw);
                let known = known.iter().flat_map(|it| tiers[it.tier].choose(&mut generator).copied()).collect_vec();
                let held_out = held_out.iter().flat_map(|_| held_out.choose(&mut generator).copied()).collect_vec();
                let noise: [f64; PRACTICES] = std::array::from_fn(|_| generator.random());
                (correlations(&prediction::all(&known, &held_out, benefit), &noise).0, noise)
            };
            let (draws, noises): (Vec<_>, Vec<_>) = (0..split.resamples).into_par_iter().map(resampled).unzip();
            let own = prediction::all(&known, &held_out, benefit);
            let (values, samples) = correlations(&own, &noises[0]);
            let mean_by_noise = mean(noises.iter().filter_map(|noise| by_noise(&own, noise)));
            statistics.extend(STATISTICS.iter().enumerate().map(|(at, &name)| {
                let value = if name == "rho_noise" { mean_by_noise } else { values[at] };
                let estimate = value.and_then(|value| percentiles(value, draws.iter().filter_map(|draw| draw[at])));
                Statistic { benefit, name, estimate, sample: samples[at] }
            }));
            predictions.extend(own);
        }
        Self { predictions, statistics, together: independence::all(&[known, held_out].concat(), split) }
    }

    pub fn statistic(&self, name: &str) -> Option<Estimate> {
        self.statistics.iter().find(|it| it.benefit == Benefit::Alone && it.name == name)?.estimate
    }
}

fn problems<'a>(matrix: &'a Matrix, cells: &[Vec<&'a Version>], n: usize) -> IndexMap<&'a str, Problem<'a>> {
    let mut problems = IndexMap::new();
    for attempts in cells {
        let (first, cohort) = (attempts[0], Cohort::new(attempts.clone()));
        let chances = Practice::ALL.map(|practice| exposures(&cohort, practice, n));
        let outcomes =
            cohort.live.iter().enumerate().filter(|(_, entry)| entry.has_reference).map(|(member, entry)| {
                let chances = chances.each_ref().map(|own| Some(own.as_ref()?[member]));
                Outcome { is_defective: !entry.misses.is_empty(), chances }
            });
        let (name, tier) = (first.problem.as_str(), matrix.label("tier", first));
        let problem = problems.entry(name).or_insert(Problem { name, tier, versions: IndexMap::new() });
        problem.versions.entry(matrix.label("model", first)).or_default().extend(outcomes);
    }
    problems
}

/// Each of [`STATISTICS`], and the size of its sample. `noise` is a coverage for each practice.
fn correlations(cells: &[Prediction], noise: &[f64; PRACTICES]) -> (Each<Option<f64>>, Each<usize>) {
    let whole = |cells: &[Prediction]| rho(cells, &|cell| cell.predicted);
    let by_exposure = |cells: &[Prediction]| rho(cells, &|cell| cell.exposure);
    let gain = |cells: &[Prediction]| Some(whole(cells)? - by_exposure(cells)?);
    let within = |cells: &[Prediction]| {
        let groups = cells.chunk_by(|a, b| (a.draw, a.model) == (b.draw, b.model));
        let each = groups.filter_map(whole).collect_vec();
        (mean(each.iter().copied()), each.len())
    };
    // It catches next to nothing, which is easy to predict.
    let others = cells.iter().filter(|cell| cell.practice != Practice::SecondSubstrate).copied().collect_vec();
    let ((among_all, groups), (among_others, other_groups)) = (within(cells), within(&others));
    let all = cells.len();
    (
        [whole(cells), by_exposure(cells), gain(cells), among_all, by_noise(cells, noise), gain(&others), among_others],
        [all, all, all, groups, all, others.len(), other_groups],
    )
}

fn by_noise(cells: &[Prediction], noise: &[f64; PRACTICES]) -> Option<f64> {
    rho(cells, &|cell| cell.exposure * noise[cell.practice as usize])
}

fn rho(cells: &[Prediction], predictor: &dyn Fn(&Prediction) -> f64) -> Option<f64> {
    // Sums that are equal must tie, whatever their order of adding.
    let level = |share: f64| (share * 1e9).round();
    spearman(&cells.iter().map(|cell| (level(predictor(cell)), level(cell.measured))).collect_vec())
}
