//! Rank correlations between the predicted and the measured benefits.

use itertools::Itertools;

use super::{ByPractice, Prediction};
use crate::correlation::spearman;
use crate::{Practice, mean};

pub const RHO_NOISE: &str = "rho_noise";

/// One statistic of a set of predictions, without an interval.
pub struct Correlation {
    pub name: &'static str,
    pub value: Option<f64>,
    pub sample: usize,
}

/// Every statistic, always in the same order.
pub fn correlations(cells: &[Prediction], random_coverages: &ByPractice<f64>) -> Vec<Correlation> {
    // A second substrate catches next to nothing, which is easy to predict.
    let without_substrate =
        cells.iter().filter(|cell| cell.practice != Practice::SecondSubstrate).copied().collect_vec();
    let over_cells = |name, value| Correlation { name, value, sample: cells.len() };
    vec![
        over_cells("rho", rho(cells)),
        over_cells("rho_exposure_only", rho_exposure_only(cells)),
        gain_over_exposure("gain_over_exposure", cells),
        rho_within("rho_within", cells),
        over_cells(RHO_NOISE, rho_with_coverages(cells, random_coverages)),
        gain_over_exposure("gain_without_substrate", &without_substrate),
        rho_within("rho_within_without_substrate", &without_substrate),
    ]
}

/// The correlation if these `coverages` stood in place of the calibrated ones.
pub fn rho_with_coverages(cells: &[Prediction], coverages: &ByPractice<f64>) -> Option<f64> {
    rank_correlation(cells, |cell| cell.exposure * coverages[cell.practice as usize])
}

fn rho(cells: &[Prediction]) -> Option<f64> {
    rank_correlation(cells, |cell| cell.predicted)
}

fn rho_exposure_only(cells: &[Prediction]) -> Option<f64> {
    rank_correlation(cells, |cell| cell.exposure)
}

/// How much the coverages add to the correlation that the exposure has alone.
fn gain_over_exposure(name: &'static str, cells: &[Prediction]) -> Correlation {
    let value = match (rho(cells), rho_exposure_only(cells)) {
        (Some(rho), Some(exposure_only)) => Some(rho - exposure_only),
        _ => None,
    };
    Correlation { name, value, sample: cells.len() }
}

/// The mean correlation over the practices, within each pair of model and problem.
fn rho_within(name: &'static str, cells: &[Prediction]) -> Correlation {
    let pairs = cells.chunk_by(|a, b| a.draw == b.draw && a.model == b.model);
    let rhos = pairs.filter_map(rho).collect_vec();
    Correlation { name, sample: rhos.len(), value: mean(rhos) }
}

/// Spearman's correlation between `predictor` and the measured benefit.
fn rank_correlation(cells: &[Prediction], predictor: impl Fn(&Prediction) -> f64) -> Option<f64> {
    // Sums that are equal must tie, whatever their order of adding.
    let rounded = |share: f64| (share * 1e9).round();
    let pairs = cells.iter().map(|cell| (rounded(predictor(cell)), rounded(cell.measured))).collect_vec();
    spearman(&pairs)
}
