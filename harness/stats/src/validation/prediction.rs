//! Each practice's benefit on held-out problems, as predicted and as measured. Each problem has equal weight.

use std::collections::HashMap;

use serde::Serialize;

use super::{ByPractice, ProblemExposures, VersionExposure};
use crate::{Practice, mean, mean_of_means};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Benefit {
    Alone,
    AfterExampleTests,
}

impl Benefit {
    /// The practice that is already in use, if there is one.
    fn earlier_practice(self) -> Option<Practice> {
        match self {
            Self::Alone => None,
            Self::AfterExampleTests => Some(Practice::ExampleTests),
        }
    }
}

/// One practice's benefit for one model on one problem. The figures are shares of the live versions.
#[derive(Clone, Copy)]
pub struct Prediction<'a> {
    pub benefit: Benefit,
    pub practice: Practice,
    pub model: &'a str,
    pub problem: &'a str,
    pub tier: &'a str,
    /// The problem's place among the held-out ones, which a resample may repeat.
    pub draw: usize,
    pub live: usize,
    pub exposure: f64,
    pub predicted: f64,
    pub measured: f64,
}

/// The predictions come in order of problem, model and practice.
pub(super) fn all<'a>(
    calibration: &[&ProblemExposures],
    held_out: &[&ProblemExposures<'a>],
    benefit: Benefit,
) -> Vec<Prediction<'a>> {
    let earlier = benefit.earlier_practice();
    let mut predictors = HashMap::new();
    let mut predictions = Vec::new();
    for (draw, problem) in held_out.iter().enumerate() {
        for (&model, versions) in &problem.by_model {
            let calibrate = || Predictor::new(calibration, model, problem.tier);
            let Some(predictor) = predictors.entry((model, problem.tier)).or_insert_with(calibrate) else { continue };
            for practice in Practice::ALL {
                if Some(practice) == earlier {
                    continue;
                }
                let gains = versions.iter().filter_map(|version| measured_gain(version, practice, earlier));
                let Some(predicted) = predictor.benefit(practice, earlier) else { continue };
                let Some(measured) = mean(gains.clone()) else { continue };
                predictions.push(Prediction {
                    benefit,
                    practice,
                    model,
                    problem: problem.name,
                    tier: problem.tier,
                    draw,
                    live: gains.count(),
                    exposure: predictor.exposure,
                    predicted,
                    measured,
                });
            }
        }
    }
    predictions
}

/// The chance that `practice` exposes the version, and that the `earlier` one doesn't.
fn measured_gain(version: &VersionExposure, practice: Practice, earlier: Option<Practice>) -> Option<f64> {
    let already_exposed = match earlier {
        Some(earlier) => version.chance(earlier)?,
        None => 0.0,
    };
    Some(version.chance(practice)? * (1.0 - already_exposed))
}

/// One model's figures on the calibration problems. A figure comes from the held-out problem's tier where it is
/// defined there, and otherwise from all tiers.
struct Predictor {
    /// The share of the live versions that are defective.
    exposure: f64,
    coverages: ByPractice<Option<f64>>,
}

impl Predictor {
    /// Returns `None` where the model has no live version of any calibration problem.
    fn new(calibration: &[&ProblemExposures], model: &str, tier: &str) -> Option<Self> {
        let mut same_tier = Vec::new();
        let mut all_tiers = Vec::new();
        for problem in calibration {
            let Some(versions) = problem.by_model.get(model) else { continue };
            all_tiers.push(versions.as_slice());
            if problem.tier == tier {
                same_tier.push(versions.as_slice());
            }
        }
        let exposure = defective_share(&same_tier).or_else(|| defective_share(&all_tiers))?;
        let coverage_of = |practice| coverage(&same_tier, practice).or_else(|| coverage(&all_tiers, practice));
        Some(Self { exposure, coverages: Practice::ALL.map(coverage_of) })
    }

    /// The prediction assumes that the two practices catch faults independently.
    fn benefit(&self, practice: Practice, earlier: Option<Practice>) -> Option<f64> {
        let caught = 1.0 - self.escape_share(practice)?;
        let left_by_earlier = match earlier {
            Some(earlier) => self.escape_share(earlier)?,
            None => 1.0,
        };
        Some(self.exposure * caught * left_by_earlier)
    }

    /// The share of the defective versions that the practice doesn't expose.
    fn escape_share(&self, practice: Practice) -> Option<f64> {
        match self.coverages[practice as usize] {
            Some(coverage) => Some(1.0 - coverage),
            // With nothing to catch, the benefit is 0 whatever the coverage is.
            None if self.exposure == 0.0 => Some(1.0),
            None => None,
        }
    }
}

fn defective_share(problems: &[&[VersionExposure]]) -> Option<f64> {
    pooled(problems, |version| Some(f64::from(version.is_defective)))
}

/// The numerator and the denominator both pool over the versions on which the practice can be used.
fn coverage(problems: &[&[VersionExposure]], practice: Practice) -> Option<f64> {
    let caught = pooled(problems, |version| version.chance(practice))?;
    let defective = pooled(problems, |version| {
        let is_usable = version.chance(practice).is_some();
        is_usable.then_some(f64::from(version.is_defective))
    })?;
    (defective > 0.0).then(|| caught / defective)
}

/// The mean over problems of the mean over the versions that have the figure.
fn pooled(problems: &[&[VersionExposure]], figure: impl Fn(&VersionExposure) -> Option<f64>) -> Option<f64> {
    mean_of_means(problems.iter().map(|versions| versions.iter().filter_map(&figure)))
}
