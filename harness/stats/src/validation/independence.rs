//! What practices expose together, against what they would if each caught a model's faults independently.
//!
//! Given a version, the practices make their random choices independently, so their chances multiply.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::{ProblemExposures, Split, VersionExposure, resample};
use crate::interval::percentile_interval;
use crate::{Estimate, Practice, generator, mean};

/// The shares are of the defective versions on which all of the practices can be used.
pub struct JointCoverage {
    pub practices: Vec<Practice>,
    pub defective: usize,
    pub exposed: Option<f64>,
    pub if_independent: Option<f64>,
    pub difference: Option<Estimate>,
}

/// Compares each pair of practices, and then all of them.
pub(super) fn all(problems: &[&ProblemExposures], split: &Split) -> Vec<JointCoverage> {
    let mut sets = Practice::ALL.into_iter().combinations(2).collect_vec();
    sets.push(Practice::ALL.to_vec());
    sets.into_par_iter().map(|practices| JointCoverage::new(problems, practices, split)).collect()
}

impl JointCoverage {
    fn new(problems: &[&ProblemExposures], practices: Vec<Practice>, split: &Split) -> Self {
        let Some(observed) = JointExposure::new(problems, &practices) else {
            return Self { practices, defective: 0, exposed: None, if_independent: None, difference: None };
        };
        let replicates = (0..split.resamples).filter_map(|replicate| {
            let problems = resample(problems, &mut generator(split.seed, &replicate));
            Some(JointExposure::new(&problems, &practices)?.difference())
        });
        Self {
            defective: observed.defective,
            exposed: Some(observed.exposed),
            if_independent: Some(observed.if_independent),
            difference: percentile_interval(observed.difference(), replicates),
            practices,
        }
    }
}

struct JointExposure {
    defective: usize,
    exposed: f64,
    if_independent: f64,
}

impl JointExposure {
    /// Returns `None` where there is no defective version on which all of the practices can be used.
    fn new(problems: &[&ProblemExposures], practices: &[Practice]) -> Option<Self> {
        // By model, defective version and practice, the chance that the version escapes the practice.
        let mut escapes: BTreeMap<&str, Vec<Vec<f64>>> = BTreeMap::new();
        for (model, versions) in problems.iter().flat_map(|problem| &problem.by_model) {
            let defective = versions.iter().filter(|version| version.is_defective);
            let chances = defective.filter_map(|version| escape_chances(version, practices));
            escapes.entry(model).or_default().extend(chances);
        }
        let mut exposed = Vec::new();
        let mut if_independent = Vec::new();
        for versions in escapes.values() {
            let marginal_escape = |practice: usize| mean(versions.iter().map(|chances| chances[practice]));
            let independent_escape: f64 = (0..practices.len()).filter_map(marginal_escape).product();
            for chances in versions {
                exposed.push(1.0 - chances.iter().product::<f64>());
                if_independent.push(1.0 - independent_escape);
            }
        }
        Some(Self {
            defective: exposed.len(),
            exposed: without_rounding_error(mean(exposed)?),
            if_independent: without_rounding_error(mean(if_independent)?),
        })
    }

    fn difference(&self) -> f64 {
        self.exposed - self.if_independent
    }
}

/// Returns `None` if any of the practices can't be used on the version.
fn escape_chances(version: &VersionExposure, practices: &[Practice]) -> Option<Vec<f64>> {
    practices.iter().map(|&practice| Some(1.0 - version.chance(practice)?)).collect()
}

/// A rounding error must not pass for a dependence.
fn without_rounding_error(share: f64) -> f64 {
    (share * 1e12).round() / 1e12
}
