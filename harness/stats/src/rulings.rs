//! How often a person must rule on a unit: once for each distinct way in which its members split.

use super::cohort::{Cohort, live_version_weight};
use super::counting::{bell_number, power};
use super::interval::{Estimate, MAX_VARIANCE, jackknife_variance, max_unseen_share, variance_floor, variance_of_mean};
use super::joint::Units;
use super::mean;

pub struct Rulings {
    /// The mean over units, with equal weight for each problem.
    pub per_unit: Estimate,
    /// There is a note if any problem's units were sampled.
    pub sampling_note: Option<String>,
}

impl Rulings {
    /// There must be at least one cohort, and each must fill a unit.
    pub fn new(cohorts: &[&Cohort], n: usize, seed: u64) -> Self {
        let mut problems = Vec::new();
        let mut sampling_note = None;
        for cohort in cohorts {
            let units = Units::new(&cohort.answers, n, seed);
            problems.push(ProblemRulings::new(&units, cohort.live.len()));
            sampling_note = sampling_note.or(units.sampling_note("rulings", seed));
        }
        let value = mean(problems.iter().map(|problem| problem.mean)).expect("there is a cohort");
        let version_weight = live_version_weight(cohorts);

        // The interval is that of a share of this ceiling.
        let ceiling = with_every_partition_split(value, n);
        let variance = variance_of_mean(problems.iter().map(|problem| problem.variance_as_share_of(ceiling, n)));
        let ends = Estimate::of_share(value / ceiling, variance, version_weight, n).map(|share| share * ceiling);

        let with_unseen = rulings_with_unseen(value, max_unseen_share(version_weight), n);
        let per_unit = Estimate { value, ..ends }.including(with_unseen).at_most(bell_number(n) - 1.0);
        Self { per_unit, sampling_note }
    }
}

/// A member with a fault that no other has can split each of a unit's partitions, unanimity too, in two.
fn with_every_partition_split(mean: f64, n: usize) -> f64 {
    mean + n as f64 * (mean + 1.0)
}

/// The most rulings that a unit is taken to need, where the units seen need `mean`.
pub fn max_rulings(mean: f64, n: usize) -> f64 {
    with_every_partition_split(mean, n).min(bell_number(n) - 1.0)
}

/// The mean if the share `unseen` of all versions had faults that no other has.
pub fn rulings_with_unseen(mean: f64, unseen: f64, n: usize) -> f64 {
    (mean + 1.0) * power(1.0 + unseen, n) - 1.0
}

pub struct ProblemRulings {
    pub live: usize,
    pub mean: f64,
    /// The mean without each version in turn. A single unit has none.
    pub jackknife_replicates: Vec<f64>,
}

impl ProblemRulings {
    pub fn new(units: &Units, live: usize) -> Self {
        let rulings = units.rulings();
        let total: usize = rulings.iter().sum();
        let mean = total as f64 / rulings.len() as f64;
        if rulings.len() < 2 {
            return Self { live, mean, jackknife_replicates: Vec::new() };
        }
        let mut rulings_with = vec![0; live];
        let mut units_with = vec![0; live];
        for (unit, unit_rulings) in units.members.iter().zip(&rulings) {
            for &member in unit {
                rulings_with[member] += unit_rulings;
                units_with[member] += 1;
            }
        }
        let mean_without =
            |member: usize| (total - rulings_with[member]) as f64 / (rulings.len() - units_with[member]) as f64;
        Self { live, mean, jackknife_replicates: (0..live).map(mean_without).collect() }
    }

    /// The variance of `mean` / `ceiling`.
    fn variance_as_share_of(&self, ceiling: f64, n: usize) -> f64 {
        if self.jackknife_replicates.is_empty() {
            return MAX_VARIANCE;
        }
        let variance = jackknife_variance(&self.jackknife_replicates);
        variance_floor(self.mean / ceiling, n, self.live).max(variance / ceiling.powi(2))
    }
}
