//! A group of attempts, divided by problem, since units form only within one.

use std::sync::Arc;

use itertools::Itertools;

use super::answers::Answers;
use super::interval::{Estimate, max_version_weight};
use crate::{Version, grouped};

/// The attempts that one row of a table is about.
#[derive(Clone)]
pub struct Group<'a> {
    /// The first attempt stands for the columns that all of them share.
    pub first: &'a Version,
    pub(super) cohorts: Arc<[Cohort<'a>]>,
}

/// A group's attempts at one problem, in order of name, so that the order of a file's rows changes no draw.
pub struct Cohort<'a> {
    pub attempts: Vec<&'a Version>,
    pub live: Vec<&'a Version>,
    pub answers: Answers,
}

impl<'a> Group<'a> {
    /// There must be at least one attempt.
    pub fn new(attempts: &[&'a Version]) -> Self {
        let by_problem = grouped(attempts.iter().copied(), |version| &version.problem);
        Self { first: attempts[0], cohorts: by_problem.into_iter().map(Cohort::new).collect() }
    }

    pub fn attempts(&self) -> impl Iterator<Item = &'a Version> {
        self.cohorts.iter().flat_map(|cohort| cohort.attempts.iter().copied())
    }

    /// The largest number of live versions that any one problem has.
    pub fn max_live(&self) -> usize {
        self.cohorts.iter().map(|cohort| cohort.live.len()).max().unwrap_or(0)
    }

    /// The cohorts with at least `min_live` live versions.
    pub(super) fn with_live(&self, min_live: usize) -> Vec<&Cohort<'a>> {
        self.cohorts.iter().filter(|cohort| cohort.live.len() >= min_live).collect()
    }

    /// The cohorts with a reference, and at least `min_live` live versions.
    pub(super) fn judged(&self, min_live: usize) -> Vec<&Cohort<'a>> {
        self.with_live(min_live).into_iter().filter(|cohort| cohort.has_reference()).collect()
    }
}

impl<'a> Cohort<'a> {
    pub fn new(mut attempts: Vec<&'a Version>) -> Self {
        attempts.sort_by_key(|version| &version.name);
        let live = attempts.iter().copied().filter(|version| version.is_live).collect_vec();
        Self { answers: Answers::new(&live), attempts, live }
    }

    /// Whether every wrong answer was recorded, so that it is known who agrees with whom.
    pub fn has_outputs(&self) -> bool {
        self.attempts[0].has_outputs
    }

    /// Without a reference, only who agrees with whom means anything, and no failure does.
    pub fn has_reference(&self) -> bool {
        self.attempts[0].has_reference
    }

    /// The share of the inputs that each live version fails.
    pub fn failure_shares(&self) -> Vec<f64> {
        self.live.iter().map(|version| version.failure_share()).collect()
    }

    /// How many live versions fail any input.
    pub fn defective(&self) -> usize {
        self.live.iter().filter(|version| is_defective(version)).count()
    }

    /// The indicator of each live version: 1 if it is defective, and otherwise 0.
    fn defect_indicators(&self) -> Vec<f64> {
        self.live.iter().map(|version| f64::from(is_defective(version))).collect()
    }
}

/// Whether a live version fails any input.
pub fn is_defective(version: &Version) -> bool {
    !version.misses.is_empty()
}

/// The share of live versions that are defective, with equal weight for each cohort. Returns `None` without cohorts.
pub fn defective_share(cohorts: &[&Cohort]) -> Option<Estimate> {
    let strata = cohorts.iter().map(|cohort| cohort.defect_indicators()).collect_vec();
    Estimate::of_strata(&strata)
}

pub fn all_have_outputs(cohorts: &[&Cohort]) -> bool {
    cohorts.iter().all(|cohort| cohort.has_outputs())
}

/// The largest weight that one live version has in a figure that is pooled over these cohorts.
pub fn live_version_weight(cohorts: &[&Cohort]) -> f64 {
    max_version_weight(cohorts.iter().map(|cohort| cohort.live.len()))
}
