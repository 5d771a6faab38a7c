//! What practices expose together, against what they would if each caught a model's faults independently.
//!
//! Given a version, each practice's own random choices are independent, so their chances multiply.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::{Problem, Split, percentiles};
use crate::Practice;
use crate::{Estimate, generator, mean};

/// Shares of the defective versions on which all of the practices can be used.
pub struct Together {
    pub practices: Vec<Practice>,
    pub defective: usize,
    pub exposed: Option<f64>,
    pub if_independent: Option<f64>,
    pub difference: Option<Estimate>,
}

/// Each pair, and then all.
pub(super) fn all(problems: &[&Problem], split: &Split) -> Vec<Together> {
    let sets = Practice::ALL.into_iter().combinations(2).chain([Practice::ALL.to_vec()]).collect_vec();
    let together = |practices: Vec<Practice>| {
        let resampled = (0..split.resamples).filter_map(|draw| {
            let mut generator = generator(split.seed, &draw);
            let drawn = problems.iter().flat_map(|_| problems.choose(&mut generator).copied()).collect_vec();
            shares(&drawn, &practices).map(|(_, exposed, if_independent)| exposed - if_independent)
        });
        let own = shares(problems, &practices);
        Together {
            defective: own.map_or(0, |(defective, ..)| defective),
            exposed: own.map(|(_, exposed, _)| exposed),
            if_independent: own.map(|(.., if_independent)| if_independent),
            difference: own.and_then(|(_, exposed, if_independent)| percentiles(exposed - if_independent, resampled)),
            practices,
        }
    };
    sets.into_par_iter().map(together).collect()
}

fn shares(problems: &[&Problem], practices: &[Practice]) -> Option<(usize, f64, f64)> {
    let mut escapes: BTreeMap<&str, Vec<Vec<f64>>> = BTreeMap::new();
    for (model, versions) in problems.iter().flat_map(|problem| &problem.versions) {
        let defective = versions.iter().filter(|version| version.is_defective);
        let own = defective
            .filter_map(|it| practices.iter().map(|&practice| Some(1.0 - it.chances[practice as usize]?)).collect());
        escapes.entry(model).or_default().extend(own);
    }
    let exposed = mean(escapes.values().flatten().map(|own| 1.0 - own.iter().product::<f64>()))?;
    let if_independent = escapes.values().flat_map(|versions| {
        let escaping: f64 = (0..practices.len()).filter_map(|at| mean(versions.iter().map(|own| own[at]))).product();
        std::iter::repeat_n(1.0 - escaping, versions.len())
    });
    // What is left of rounding is no dependence.
    let level = |share: f64| (share * 1e12).round() / 1e12;
    Some((escapes.values().map(Vec::len).sum(), level(exposed), level(mean(if_independent)?)))
}
