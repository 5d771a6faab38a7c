//! How far the practices cover the same risk, with each failure mode weighted by the root of its hours.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use serde::Serialize;

use super::model::Model;

const MASS: f64 = 0.9;
/// As a share of all the mass.
const ROUNDING: f64 = 1e-12;

#[derive(Serialize)]
pub struct Overlap {
    /// The largest first.
    pub eigenvalues: Vec<f64>,
    /// How many eigenvalues hold 90% of the mass. `None` where no practice covers any risk.
    pub effective_rank: Option<usize>,
    /// That many practices, each the furthest from the span of those before it.
    pub spanning: Vec<String>,
    /// The share of the mass that lies in their span.
    pub spanned_share: Option<f64>,
    /// By practice and practice. `None` for one that covers no risk.
    pub cosines: Vec<Vec<Option<f64>>>,
}

impl Overlap {
    pub fn new(model: &Model, ids: &[&str]) -> Self {
        let weighted = |mode: usize, at: usize| model.practices[at].coverage[mode] * model.weights[mode].sqrt();
        let mut columns = DMatrix::from_fn(model.weights.len(), ids.len(), weighted);
        let gram = columns.transpose() * &columns;
        let mass = gram.trace();
        let eigenvalues = gram.symmetric_eigenvalues();
        let eigenvalues = eigenvalues.iter().map(|&value| if value > ROUNDING * mass { value } else { 0.0 });
        let eigenvalues = eigenvalues.sorted_by(|a, b| b.total_cmp(a)).collect_vec();
        let holds_enough = |&count: &usize| eigenvalues[..count].iter().sum::<f64>() >= (MASS - ROUNDING) * mass;
        let effective_rank = (1..=ids.len()).find(holds_enough).filter(|_| mass > 0.0);
        let furthest = |_| {
            let at = DVector::from_fn(ids.len(), |at, _| columns.column(at).norm()).imax();
            let direction = columns.column(at).normalize();
            columns -= &direction * (direction.transpose() * &columns);
            ids[at].to_owned()
        };
        let spanning = (0..effective_rank.unwrap_or(0)).map(furthest).collect();
        let cosine = |a: usize, b: usize| {
            let lengths = Some(gram[(a, a)].sqrt() * gram[(b, b)].sqrt()).filter(|&lengths| lengths > 0.0)?;
            Some((gram[(a, b)] / lengths).min(1.0))
        };
        Self {
            eigenvalues,
            effective_rank,
            spanning,
            spanned_share: effective_rank.map(|_| 1.0 - columns.norm_squared() / mass),
            cosines: (0..ids.len()).map(|a| (0..ids.len()).map(|b| cosine(a, b)).collect()).collect(),
        }
    }
}
