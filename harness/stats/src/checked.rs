//! What a target's checks expose, above all in the units that a vote lets through.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use super::cohort::Group;
use super::counting::{choose, share};
use super::interval::Estimate;
use crate::Version;

/// The checks' figures for the live versions of one problem.
pub struct CheckFigures {
    pub live: usize,
    /// The share of the live versions that break a check.
    pub breaking: Estimate,
    /// The share of the defective versions that break a check.
    pub exposed: Option<Estimate>,
    /// The share of (unit, input) that are unanimous, and in which a member breaks a check.
    pub unanimous_broken: Option<f64>,
}

impl CheckFigures {
    /// `group` must have one problem, and a live version.
    pub fn new(group: &Group, n: usize) -> Self {
        let cohort = &group.cohorts[0];
        let live = cohort.live.len();
        let defective = cohort.defective();
        let breaking = cohort.live.iter().filter(|version| breaks_a_check(version)).count();
        let mut checked =
            Self { live, breaking: Estimate::of_count(breaking, live), exposed: None, unanimous_broken: None };
        if cohort.has_reference() && defective > 0 {
            checked.exposed = Some(Estimate::of_count(breaking, defective));
        }
        if live >= n && cohort.has_outputs() {
            let all_votes = choose(live, n) * cohort.answers.inputs;
            checked.unanimous_broken = Some(share(count_unanimous_broken(&cohort.live, n), &all_votes));
        }
        checked
    }
}

fn breaks_a_check(version: &Version) -> bool {
    version.misses.iter().any(|miss| miss.breaks_a_check)
}

/// The versions that give one answer to one input. They can differ on a relation, which depends on a second answer too.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct AnswerGroup {
    size: usize,
    /// How many of them break no check there.
    passing: usize,
}

/// Counts the (unit, input) that are unanimous, and in which a member breaks a check.
fn count_unanimous_broken(live: &[&Version], n: usize) -> BigUint {
    let mut groups: BTreeMap<_, AnswerGroup> = BTreeMap::new();
    for miss in live.iter().flat_map(|version| &version.misses) {
        if let Some(answer) = miss.answer {
            let group = groups.entry((miss.input, miss.inputs, answer)).or_default();
            group.size += 1;
            group.passing += usize::from(!miss.breaks_a_check);
        }
    }
    // Equal groups are folded, so that each binomial coefficient is computed once.
    let mut inputs_by_group: BTreeMap<AnswerGroup, usize> = BTreeMap::new();
    for ((_, inputs, _), group) in groups {
        *inputs_by_group.entry(group).or_default() += inputs as usize;
    }
    inputs_by_group.into_iter().map(|(group, inputs)| (choose(group.size, n) - choose(group.passing, n)) * inputs).sum()
}
