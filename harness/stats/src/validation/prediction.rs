//! Each practice's benefit on held-out problems, as predicted and as measured. Each problem has equal weight.

use itertools::Itertools;
use serde::Serialize;

use super::{Outcome, Problem};
use crate::Practice;
use crate::mean;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Benefit {
    Alone,
    AfterExampleTests,
}

/// Its figures are shares of the live versions.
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

/// By problem, model and practice.
pub(super) fn all<'a>(known: &[&Problem], held_out: &[&Problem<'a>], benefit: Benefit) -> Vec<Prediction<'a>> {
    let earlier = (benefit == Benefit::AfterExampleTests).then_some(Practice::ExampleTests);
    let mut cells = Vec::new();
    for (draw, problem) in held_out.iter().enumerate() {
        for (&model, versions) in &problem.versions {
            let in_all_tiers = known.iter().filter_map(|it| Some((it.tier, &it.versions.get(model)?[..])));
            let in_the_tier = in_all_tiers.clone().filter(|(tier, _)| *tier == problem.tier);
            let sources = [in_the_tier.map(|(_, own)| own).collect_vec(), in_all_tiers.map(|(_, own)| own).collect()];
            let Some(exposure) =
                sources.iter().find_map(|problems| pooled(problems, |it| Some(it.is_defective.into())))
            else {
                continue;
            };
            let escaping = |practice: Practice| {
                let coverage = sources.iter().find_map(|problems| coverage(problems, practice));
                coverage.or((exposure == 0.0).then_some(0.0)).map(|coverage| 1.0 - coverage)
            };
            let cell = |practice: Practice| {
                let predicted = exposure * (1.0 - escaping(practice)?) * earlier.map_or(Some(1.0), escaping)?;
                let gain = |version: &Outcome| {
                    let before = earlier.map_or(Some(0.0), |earlier| version.chances[earlier as usize])?;
                    Some(version.chances[practice as usize]? * (1.0 - before))
                };
                let (live, measured) =
                    (versions.iter().filter_map(gain).count(), mean(versions.iter().filter_map(gain))?);
                let (problem, tier) = (problem.name, problem.tier);
                Some(Prediction { benefit, practice, model, problem, tier, draw, live, exposure, predicted, measured })
            };
            cells.extend(Practice::ALL.into_iter().filter(|&practice| Some(practice) != earlier).filter_map(cell));
        }
    }
    cells
}

fn pooled(problems: &[&[Outcome]], of: impl Fn(&Outcome) -> Option<f64>) -> Option<f64> {
    mean(problems.iter().filter_map(|versions| mean(versions.iter().filter_map(&of))))
}

/// Top and bottom pool over the versions on which the practice can be used.
fn coverage(problems: &[&[Outcome]], practice: Practice) -> Option<f64> {
    let defective = pooled(problems, |version| version.chances[practice as usize].map(|_| version.is_defective.into()));
    Some(pooled(problems, |version| version.chances[practice as usize])? / defective.filter(|&share| share > 0.0)?)
}
