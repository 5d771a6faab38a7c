//! Whether coverages measured on some problems predict the benefit on others. experiments/revival has the method.
//!
//! The intervals come from a bootstrap that resamples whole problems.

mod correlations;
mod independence;
mod prediction;

use indexmap::IndexMap;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use correlations::{Correlation, RHO_NOISE, correlations, rho_with_coverages};
pub use independence::JointCoverage;
pub use prediction::{Benefit, Prediction};

use super::cohort::{Cohort, is_defective};
use super::interval::{Estimate, percentile_interval};
use super::over_problems::resample;
use super::practices::exposure_chances;
use super::{generator, mean};
use crate::{Practice, Version};

/// One value for each of [`Practice::ALL`].
type ByPractice<T> = [T; Practice::ALL.len()];

pub struct Split<'a> {
    pub calibrate_on: &'a [String],
    pub test_on: &'a [String],
    pub resamples: usize,
    pub seed: u64,
}

pub struct Validation<'a> {
    pub predictions: Vec<Prediction<'a>>,
    pub statistics: Vec<Statistic>,
    pub together: Vec<JointCoverage>,
}

pub struct Statistic {
    pub benefit: Benefit,
    pub name: &'static str,
    pub estimate: Option<Estimate>,
    /// The number of cells. For a correlation within pairs of model and problem, it is the number of those pairs.
    pub sample: usize,
}

impl<'a> Validation<'a> {
    /// `cells` are the attempts by problem, model and language. Each problem of the split must be among them.
    pub fn new(cells: &[Vec<&'a Version>], n: usize, split: &Split) -> Self {
        let problems = exposures_by_problem(cells, n);
        let named = |names: &[String]| names.iter().map(|name| &problems[name.as_str()]).collect_vec();
        let calibration = named(split.calibrate_on);
        let held_out = named(split.test_on);
        let mut predictions = Vec::new();
        let mut statistics = Vec::new();
        for benefit in [Benefit::Alone, Benefit::AfterExampleTests] {
            let observed = prediction::all(&calibration, &held_out, benefit);
            let replicates = bootstrap(&calibration, &held_out, benefit, split);
            statistics.extend(with_intervals(&observed, &replicates, benefit));
            predictions.extend(observed);
        }
        let together = independence::all(&[calibration, held_out].concat(), split);
        Self { predictions, statistics, together }
    }

    /// The statistic of this name, for the benefit of each practice alone.
    pub fn statistic(&self, name: &str) -> Option<Estimate> {
        self.statistic_of(Benefit::Alone, name)
    }

    pub fn statistic_of(&self, benefit: Benefit, name: &str) -> Option<Estimate> {
        let is_meant = |statistic: &&Statistic| statistic.benefit == benefit && statistic.name == name;
        self.statistics.iter().find(is_meant)?.estimate
    }
}

/// What the practices do on one live version.
struct VersionExposure {
    is_defective: bool,
    chances: ByPractice<Option<f64>>,
}

impl VersionExposure {
    /// The chance that the practice exposes this version. Returns `None` where it can't be used.
    fn chance(&self, practice: Practice) -> Option<f64> {
        self.chances[practice as usize]
    }
}

struct ProblemExposures<'a> {
    name: &'a str,
    tier: &'a str,
    /// A model's languages are pooled.
    by_model: IndexMap<&'a str, Vec<VersionExposure>>,
}

fn exposures_by_problem<'a>(cells: &[Vec<&'a Version>], n: usize) -> IndexMap<&'a str, ProblemExposures<'a>> {
    let mut problems = IndexMap::new();
    for attempts in cells {
        let first = attempts[0];
        let name = first.problem.as_str();
        let tier = first.tier.as_str();
        let model = first.model.as_str();
        let problem = problems.entry(name).or_insert(ProblemExposures { name, tier, by_model: IndexMap::new() });
        problem.by_model.entry(model).or_default().extend(version_exposures(&Cohort::new(attempts.clone()), n));
    }
    problems
}

fn version_exposures(cohort: &Cohort, n: usize) -> Vec<VersionExposure> {
    let by_practice = Practice::ALL.map(|practice| exposure_chances(cohort, practice, n));
    let mut exposures = Vec::new();
    for (member, version) in cohort.live.iter().enumerate() {
        if version.has_reference {
            let chances = by_practice.each_ref().map(|chances| Some(chances.as_ref()?[member]));
            exposures.push(VersionExposure { is_defective: is_defective(version), chances });
        }
    }
    exposures
}

/// The statistics of one resample of the problems.
struct BootstrapReplicate {
    correlations: Vec<Correlation>,
    /// Coverages drawn at random, which show how well one predicts without measuring any.
    random_coverages: ByPractice<f64>,
}

/// Resamples the calibration problems within their tiers, and the held-out problems as one pool.
fn bootstrap(
    calibration: &[&ProblemExposures],
    held_out: &[&ProblemExposures],
    benefit: Benefit,
    split: &Split,
) -> Vec<BootstrapReplicate> {
    let by_tier = calibration.iter().copied().into_group_map_by(|problem| problem.tier);
    let replicate = |replicate: usize| {
        let mut generator = generator(split.seed, &replicate);
        let same_tier = |problem: &&ProblemExposures| by_tier[problem.tier].choose(&mut generator).copied();
        let calibration = calibration.iter().filter_map(same_tier).collect_vec();
        let held_out = resample(held_out, &mut generator);
        let random_coverages = std::array::from_fn(|_| generator.random());
        let predictions = prediction::all(&calibration, &held_out, benefit);
        BootstrapReplicate { correlations: correlations(&predictions, &random_coverages), random_coverages }
    };
    (0..split.resamples).into_par_iter().map(replicate).collect()
}

fn with_intervals(observed: &[Prediction], replicates: &[BootstrapReplicate], benefit: Benefit) -> Vec<Statistic> {
    let mut statistics = Vec::new();
    for (position, correlation) in correlations(observed, &replicates[0].random_coverages).into_iter().enumerate() {
        let value = if correlation.name == RHO_NOISE {
            // One draw of the coverages says little, so this is the mean over all of them.
            mean(replicates.iter().filter_map(|replicate| rho_with_coverages(observed, &replicate.random_coverages)))
        } else {
            correlation.value
        };
        let resampled = replicates.iter().filter_map(|replicate| replicate.correlations[position].value);
        let estimate = value.and_then(|value| percentile_interval(value, resampled));
        statistics.push(Statistic { benefit, name: correlation.name, estimate, sample: correlation.sample });
    }
    statistics
}
