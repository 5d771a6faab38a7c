//! What a target's checks expose, above all in the units that a vote lets through.

use std::collections::BTreeMap;

use itertools::Itertools;
use num_bigint::BigUint;

use super::cohort::Group;
use super::counting::{choose, share};
use super::interval::Estimate;
use crate::{Miss, Version};

/// Of the live versions of one problem.
pub struct Checked {
    pub live: usize,
    /// The share that break a check.
    pub breaking: Estimate,
    /// The same among the defective ones.
    pub exposed: Option<Estimate>,
    /// The share of (unit, input) that are unanimous, and in which a member breaks a check.
    pub unanimous_broken: Option<f64>,
}

impl Checked {
    /// `group` has one problem, and a live version.
    pub fn new(group: &Group, n: usize) -> Self {
        let cohort = &group.cohorts[0];
        let (live, defective) = (cohort.live.len(), cohort.defective());
        let breaking = cohort.live.iter().filter(|entry| entry.misses.iter().any(|miss| miss.breaks_a_check)).count();
        let all = choose(live, n) * cohort.answers.inputs;
        Self {
            live,
            breaking: Estimate::of_count(breaking, live),
            exposed: (cohort.has_reference() && defective > 0).then(|| Estimate::of_count(breaking, defective)),
            unanimous_broken: (live >= n && cohort.has_outputs())
                .then(|| share(unanimous_broken(&cohort.live, n), &all)),
        }
    }
}

/// Members with one answer can differ on a relation, which depends on a second answer too.
fn unanimous_broken(live: &[&Version], n: usize) -> BigUint {
    let mut groups: BTreeMap<_, (usize, usize)> = BTreeMap::new();
    for &Miss { input, inputs, answer, breaks_a_check } in live.iter().flat_map(|entry| &entry.misses) {
        if let Some(answer) = answer {
            let (size, clean) = groups.entry((input, inputs, answer)).or_default();
            (*size, *clean) = (*size + 1, *clean + usize::from(!breaks_a_check));
        }
    }
    let sizes = groups.into_iter().map(|((_, inputs, _), sizes)| (sizes, inputs as usize)).into_grouping_map().sum();
    sizes.into_iter().map(|((size, clean), groups)| (choose(size, n) - choose(clean, n)) * groups).sum()
}
