//! How far disagreement, which needs no reference, can stand in for λ.

use itertools::Itertools;

use super::cohort::{Cohort, Group};
use super::correlation::spearman_with_interval;
use super::counting::chance_all_from;
use super::figures::Figures;
use super::interval::{Estimate, MAX_VARIANCE};
use super::mean;

/// A figure, and how many cells or versions it rests on.
#[derive(Clone, Copy)]
pub struct SampleEstimate {
    pub estimate: Option<Estimate>,
    pub sample: usize,
}

/// The figures are over the cells that have both a disagreement and a λ.
pub struct StandIn {
    /// Spearman's correlation between disagreement and λ.
    pub rank_correlation: SampleEstimate,
    /// The correlation where λ > 0, since cells at 0 on both would flatter it.
    pub rank_correlation_if_faulty: SampleEstimate,
    /// The share of the cells with λ > 0 that have no disagreement at all.
    pub blind_cells: SampleEstimate,
    /// The share of the defective versions that one other version contradicts on an input that they fail.
    pub exposed_by_pair: SampleEstimate,
    /// The share that any of `n` − 1 others contradicts.
    pub exposed_by_unit: SampleEstimate,
    /// The share that any of the cell's other versions contradicts.
    pub exposed_by_cell: SampleEstimate,
}

/// The other live versions in a defective version's cell.
struct OtherVersions {
    count: usize,
    /// How many of them repeat all its wrong answers.
    masking: usize,
}

impl StandIn {
    /// Each cell must have one problem.
    pub fn new(cells: &[(&Group, &Figures)], n: usize) -> Self {
        let mut all_cells = Vec::new();
        let mut faulty_cells = Vec::new();
        let mut defective = Vec::new();
        for (group, figures) in cells {
            let (Some(disagreement), Some(lambda)) = (figures.disagreement, figures.lambda) else { continue };
            let point = (disagreement.value, lambda.value);
            all_cells.push(point);
            if lambda.value > 0.0 {
                faulty_cells.push(point);
            }
            defective.extend(others_of_each_defective(&group.cohorts[0]));
        }
        let is_blind = faulty_cells.iter().map(|&(disagreement, _)| f64::from(disagreement == 0.0));
        let is_exposed = defective.iter().map(|others| f64::from(others.masking < others.count));
        Self {
            rank_correlation: SampleEstimate::correlation(&all_cells),
            rank_correlation_if_faulty: SampleEstimate::correlation(&faulty_cells),
            blind_cells: SampleEstimate::share(is_blind),
            exposed_by_pair: exposed_by(1, &defective),
            exposed_by_unit: exposed_by(n - 1, &defective),
            exposed_by_cell: SampleEstimate::share(is_exposed),
        }
    }
}

fn others_of_each_defective(cohort: &Cohort) -> impl Iterator<Item = OtherVersions> {
    let live = cohort.live.len();
    (0..live)
        .filter_map(|member| cohort.answers.masking_members(member))
        .map(move |masking| OtherVersions { count: live - 1, masking: masking.len() })
}

/// The chance that this many `peers` expose a defective version, over the versions that have so many.
fn exposed_by(peers: usize, defective: &[OtherVersions]) -> SampleEstimate {
    let with_enough = defective.iter().filter(|others| others.count >= peers);
    SampleEstimate::share(with_enough.map(|others| 1.0 - chance_all_from(others.masking, others.count, peers)))
}

impl SampleEstimate {
    /// Versions of one cell rise and fall together, so this takes the largest variance that a share can have.
    fn share(terms: impl Iterator<Item = f64>) -> Self {
        let terms = terms.collect_vec();
        let sample = terms.len();
        let estimate = mean(terms).map(|share| Estimate::of_share(share, MAX_VARIANCE, 1.0 / sample as f64, 1));
        Self { estimate, sample }
    }

    fn correlation(pairs: &[(f64, f64)]) -> Self {
        Self { estimate: spearman_with_interval(pairs), sample: pairs.len() }
    }
}
