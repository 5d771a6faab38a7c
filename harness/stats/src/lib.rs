//! Statistics: pure functions of a matrix, with no I/O. `None` is undefined. docs/metrics.md defines the figures.

pub mod analysis;
mod answers;
mod band;
mod baseline;
mod binomial;
pub mod capability;
mod checked;
mod cohort;
mod column;
mod constants;
mod correlation;
mod cost;
mod counting;
mod escapes;
mod figures;
mod fixed_unit;
mod independence;
mod interval;
mod joint;
mod left_out;
mod makeup;
mod matrix;
mod mixed;
mod origins;
mod over_problems;
mod pooled_votes;
mod practice;
mod practices;
mod regression;
mod rulings;
mod second_opinions;
mod stand_in;
#[cfg(test)]
mod tests;
mod validation;
mod votes;
mod voting;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use sha2::{Digest, Sha256};

pub use band::{Band, BandVerdict, Hours};
pub use baseline::{BaselineTests, FigureTest, Mismatch, StratumKey, TestedFigure};
pub use checked::CheckFigures;
pub use cohort::Group;
pub use column::{Column, ColumnType, Count, Field};
pub use constants::{Choices, Constants};
pub use correlation::spearman;
pub use cost::{Cost, Payoff};
pub use escapes::{Escapes, Gated};
pub use figures::{Figures, base_pass_at, lambda_cut_short, pass_at};
pub use fixed_unit::FixedUnit;
pub use independence::Independence;
pub use interval::Estimate;
pub use makeup::Makeup;
pub use matrix::{FuzzResult, Limitation, Matrix, Miss, Stated, Version, grouped};
pub use mixed::Loss;
pub use origins::MixedUnits;
pub use over_problems::{ProblemTerm, bootstrap_over_problems, mean_over_problems};
pub use practice::{Practice, Use};
pub use practices::PracticeFigures;
pub use regression::{Change, Stratum};
pub use second_opinions::{PeerChances, PeerSource, SecondOpinions};
pub use stand_in::{SampleEstimate, StandIn};
pub use validation::{Benefit, Prediction, Split, Validation};
pub use voting::Voting;

/// The chance of a false alarm that a test allows.
pub const LEVEL: f64 = 0.05;
const NO_OUTPUTS: &str = "wrong outputs were not recorded, so agreement is unknown";
const NO_REFERENCE: &str = "there is no reference, so who is wrong is unknown";

/// The arithmetic mean. Returns `None` without values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut sum = 0.0;
    let mut count = 0;
    for value in values {
        sum += value;
        count += 1;
    }
    (count > 0).then(|| sum / f64::from(count))
}

/// The stratified mean, in which each stratum has equal weight. Empty strata are left out.
fn mean_of_means(strata: impl Iterator<Item = impl Iterator<Item = f64>>) -> Option<f64> {
    mean(strata.filter_map(mean))
}

/// Gives the same draws for the same seed and purpose, on any machine.
pub fn generator(seed: u64, purpose: &dyn std::fmt::Display) -> ChaCha8Rng {
    let digest = Sha256::digest(format!("{seed}\0{purpose}\0"));
    ChaCha8Rng::from_seed(digest.into())
}
