//! How far disagreement, which needs no reference, can stand in for λ.

use itertools::Itertools;
use statrs::statistics::{Data, OrderStatistics, RankTieBreaker, Statistics};

use super::cohort::{Cohort, Group};
use super::counting::all_from;
use super::figures::Figures;
use super::interval::{Estimate, MAX_VARIANCE, NORMAL_REACH};
use super::mean;

/// A figure, and how many cells or versions it rests on.
#[derive(Clone, Copy)]
pub struct Finding {
    pub estimate: Option<Estimate>,
    pub sample: usize,
}

/// Over the cells that have both figures.
pub struct StandIn {
    /// Spearman's, between disagreement and λ.
    pub rank_correlation: Finding,
    /// The same where λ > 0, since cells at 0 on both would flatter it.
    pub rank_correlation_if_faulty: Finding,
    /// Of the cells with λ > 0, the share with no disagreement at all.
    pub blind_cells: Finding,
    /// Of the defective versions, the share that one other version contradicts on an input that they fail.
    pub exposed_by_pair: Finding,
    /// The same with `n` − 1 others.
    pub exposed_by_unit: Finding,
    /// The same with all the others.
    pub exposed_by_cell: Finding,
}

impl StandIn {
    /// Each cell has one problem.
    pub fn new(cells: &[(&Group, &Figures)], n: usize) -> Self {
        let cells = cells.iter().filter_map(|(group, figures)| {
            Some((&group.cohorts[0], (figures.disagreement?.value, figures.lambda?.value)))
        });
        let (cohorts, all): (Vec<&Cohort>, Vec<(f64, f64)>) = cells.unzip();
        let faulty = all.iter().copied().filter(|(_, lambda)| *lambda > 0.0).collect_vec();
        let blind = faulty.iter().map(|(disagreement, _)| f64::from(*disagreement == 0.0));
        let defective = cohorts.iter().flat_map(|cohort| {
            let others = cohort.live.len() - 1;
            (0..=others).filter_map(move |member| Some((cohort.answers.accomplices(member)?.len(), others)))
        });
        let defective = defective.collect_vec();
        let exposed_by = |witnesses: usize| {
            let able = defective.iter().filter(|(_, others)| *others >= witnesses);
            Finding::mean(able.map(|&(accomplices, others)| 1.0 - all_from(accomplices, others, witnesses)))
        };
        Self {
            rank_correlation: Finding::spearman(&all),
            rank_correlation_if_faulty: Finding::spearman(&faulty),
            blind_cells: Finding::mean(blind),
            exposed_by_pair: exposed_by(1),
            exposed_by_unit: exposed_by(n - 1),
            exposed_by_cell: Finding::mean(
                defective.iter().map(|(accomplices, others)| f64::from(accomplices < others)),
            ),
        }
    }
}

impl Finding {
    /// Versions of one cell rise and fall together, so this takes the most variance that a share can have.
    fn mean(values: impl Iterator<Item = f64>) -> Self {
        let values = values.collect_vec();
        let sample = values.len();
        Self {
            sample,
            estimate: mean(values).map(|share| Estimate::of_share(share, MAX_VARIANCE, 1.0 / sample as f64, 1)),
        }
    }

    fn spearman(pairs: &[(f64, f64)]) -> Self {
        Self { estimate: spearman(pairs).map(|rho| correlation(rho, pairs.len() as f64)), sample: pairs.len() }
    }
}

/// Undefined below three pairs, or where either side is constant.
pub fn spearman(pairs: &[(f64, f64)]) -> Option<f64> {
    let (left, right): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    let varies = pairs.len() > 2 && !left.iter().all_equal() && !right.iter().all_equal();
    varies.then(|| {
        let [left, right] = [left, right].map(|side| Data::new(side).ranks(RankTieBreaker::Average));
        let spread = (left.iter().variance() * right.iter().variance()).sqrt();
        (left.iter().covariance(right.iter()) / spread).clamp(-1.0, 1.0)
    })
}

/// Fisher's transformation with Bonett and Wright's variance.
fn correlation(value: f64, pairs: f64) -> Estimate {
    if pairs <= 3.0 {
        return Estimate { value, lo: -1.0, hi: 1.0 };
    }
    // A perfect ranking would have no width, so it is taken as one with a pair of neighbours swapped.
    let nearly_perfect = 1.0 - 12.0 / (pairs * (pairs * pairs - 1.0));
    let centre = value.clamp(-nearly_perfect, nearly_perfect);
    let reach = NORMAL_REACH * ((1.0 + centre * centre / 2.0) / (pairs - 3.0)).sqrt();
    Estimate { value, lo: (centre.atanh() - reach).tanh(), hi: (centre.atanh() + reach).tanh() }.including(value)
}
