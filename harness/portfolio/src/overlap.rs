//! How far the practices cover the same risk, with each failure mode weighted by the root of its hours.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use serde::Serialize;

use crate::model::Model;

/// The effective rank is the number of eigenvalues that hold this share of the trace.
const SHARE_OF_TRACE: f64 = 0.9;
/// Anything below this share of the trace is rounding.
const ROUNDING: f64 = 1e-12;

#[derive(Serialize)]
pub struct Overlap {
    /// The eigenvalues of the Gram matrix, the largest first.
    pub eigenvalues: Vec<f64>,
    /// How many eigenvalues hold 90% of the trace. There is none where no practice covers any risk.
    pub effective_rank: Option<usize>,
    /// That many practices, each the furthest from the span of those before it.
    pub spanning: Vec<String>,
    /// The share of the trace that lies in their span.
    pub spanned_share: Option<f64>,
    /// The cosine of each pair of practices. A practice that covers no risk has none.
    pub cosines: Vec<Vec<Option<f64>>>,
}

impl Overlap {
    /// `ids` names the model's practices.
    pub fn new(model: &Model, ids: &[&str]) -> Self {
        let practices = ids.len();
        let coverage = DMatrix::from_fn(model.weights.len(), practices, |mode, practice| {
            model.practices[practice].coverage[mode] * model.weights[mode].sqrt()
        });
        let gram = coverage.transpose() * &coverage;
        let trace = gram.trace();
        let eigenvalues = gram
            .symmetric_eigenvalues()
            .iter()
            .map(|&value| if value > ROUNDING * trace { value } else { 0.0 })
            .sorted_by(|a, b| b.total_cmp(a))
            .collect_vec();
        let effective_rank = effective_rank(&eigenvalues, trace);

        // This is the Gram-Schmidt process, with column pivoting.
        let mut residuals = coverage;
        let mut spanning = Vec::new();
        for _ in 0..effective_rank.unwrap_or(0) {
            let pivot = DVector::from_fn(practices, |practice, _| residuals.column(practice).norm()).imax();
            let direction = residuals.column(pivot).normalize();
            residuals -= &direction * (direction.transpose() * &residuals);
            spanning.push(ids[pivot].to_owned());
        }
        Self {
            eigenvalues,
            effective_rank,
            spanning,
            spanned_share: effective_rank.is_some().then(|| 1.0 - residuals.norm_squared() / trace),
            cosines: (0..practices).map(|a| (0..practices).map(|b| cosine(&gram, a, b)).collect()).collect(),
        }
    }
}

fn effective_rank(eigenvalues: &[f64], trace: f64) -> Option<usize> {
    if trace <= 0.0 {
        return None;
    }
    let enough = (SHARE_OF_TRACE - ROUNDING) * trace;
    (1..=eigenvalues.len()).find(|&count| eigenvalues[..count].iter().sum::<f64>() >= enough)
}

fn cosine(gram: &DMatrix<f64>, a: usize, b: usize) -> Option<f64> {
    let norms = gram[(a, a)].sqrt() * gram[(b, b)].sqrt();
    (norms > 0.0).then(|| (gram[(a, b)] / norms).min(1.0))
}
