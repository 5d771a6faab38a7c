//! A group of attempts, divided by problem, since units form only within one.

use indexmap::IndexMap;
use itertools::Itertools;

use super::answers::Answers;
use crate::Version;

pub struct Group<'a> {
    /// Stands for the columns that the attempts share.
    pub first: &'a Version,
    pub(super) cohorts: Vec<Cohort<'a>>,
}

/// A group's attempts at one problem, in order of name, so that the order of a file's rows changes no draw.
pub struct Cohort<'a> {
    pub attempts: Vec<&'a Version>,
    pub live: Vec<&'a Version>,
    pub answers: Answers,
}

impl<'a> Group<'a> {
    /// There is at least one attempt.
    pub fn new(attempts: &[&'a Version]) -> Self {
        let mut problems: IndexMap<&str, Vec<&Version>> = IndexMap::new();
        attempts.iter().for_each(|entry| problems.entry(&entry.problem).or_default().push(entry));
        Self { first: attempts[0], cohorts: problems.into_values().map(Cohort::new).collect() }
    }

    pub fn attempts(&self) -> impl Iterator<Item = &'a Version> {
        self.cohorts.iter().flat_map(|cohort| cohort.attempts.iter().copied())
    }

    /// The most live versions of any one problem.
    pub fn most_live(&self) -> usize {
        self.cohorts.iter().map(|cohort| cohort.live.len()).max().unwrap_or(0)
    }

    pub(super) fn with_live(&self, least: usize) -> Vec<&Cohort<'a>> {
        self.cohorts.iter().filter(|cohort| cohort.live.len() >= least).collect()
    }

    /// Those of [`Self::with_live`] that have a reference.
    pub(super) fn judged(&self, least: usize) -> Vec<&Cohort<'a>> {
        self.with_live(least).into_iter().filter(|cohort| cohort.has_reference()).collect()
    }
}

impl<'a> Cohort<'a> {
    pub fn new(mut attempts: Vec<&'a Version>) -> Self {
        attempts.sort_by_key(|entry| &entry.name);
        let live = attempts.iter().copied().filter(|entry| entry.is_live).collect_vec();
        Self { answers: Answers::new(&live), attempts, live }
    }

    pub fn has_outputs(&self) -> bool {
        self.attempts[0].has_outputs
    }

    /// Without one, only who agrees with whom means anything, and no failure does.
    pub fn has_reference(&self) -> bool {
        self.attempts[0].has_reference
    }

    /// Of the live versions.
    pub fn failure_shares(&self) -> Vec<f64> {
        self.live.iter().map(|entry| entry.failure_share()).collect()
    }

    /// 1 for each live version that fails any input, and 0 for the others.
    pub fn defects(&self) -> Vec<f64> {
        self.live.iter().map(|entry| f64::from(!entry.misses.is_empty())).collect()
    }

    pub fn defective(&self) -> usize {
        self.live.iter().filter(|entry| !entry.misses.is_empty()).count()
    }
}
