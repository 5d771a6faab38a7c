//! The figures of units, and the notes that say which are undefined or hold by construction.

use itertools::Itertools;

use super::cohort::{Cohort, Group, all_have_outputs, defective_share};
use super::interval::Estimate;
use super::pooled_votes::PooledVotes;
use super::{NO_OUTPUTS, NO_REFERENCE};

#[derive(Clone, Debug, Default)]
pub struct Voting {
    pub n: usize,
    /// How many problems have enough live versions for a unit.
    pub problems: usize,
    pub flagged: Option<Estimate>,
    pub no_majority: Option<f64>,
    pub majority_wrong: Option<Estimate>,
    pub silent: Option<Estimate>,
    pub catch_rate: Option<Estimate>,
    pub false_alarm: Option<Estimate>,
    pub coverage: Option<Estimate>,
    pub caught: Option<Estimate>,
    /// No input is failed by `n` versions, so no unit could have been silent.
    pub never_silent_by_construction: bool,
    /// Why figures are undefined, or hold by construction.
    pub notes: Vec<String>,
}

impl Voting {
    pub fn new(group: &Group, n: usize) -> Self {
        Self::among(&group.with_live(n), group, n)
    }

    /// The figures on the problems with `min_live` versions, so that units of different sizes can share their problems.
    pub fn where_live(&self, group: &Group, min_live: usize) -> Self {
        let cohorts = group.with_live(min_live.max(self.n));
        if cohorts.len() == self.problems { self.clone() } else { Self::among(&cohorts, group, self.n) }
    }

    /// Disagreement is `flagged` among pairs.
    pub(super) fn disagreement(group: &Group) -> Option<Estimate> {
        let cohorts = group.with_live(2);
        if !all_have_outputs(&cohorts) {
            return None;
        }
        Some(PooledVotes::new(&cohorts, 2)?.share(|pair| pair.flagged))
    }

    /// Each of the `cohorts` must fill a unit.
    fn among(cohorts: &[&Cohort], group: &Group, n: usize) -> Self {
        let Some(votes) = PooledVotes::new(cohorts, n) else {
            return Self { n, notes: vec![format!("a unit needs {n} live versions of a problem")], ..Self::default() };
        };
        if !cohorts.iter().all(|cohort| cohort.has_reference()) {
            return Self::lacking_references(cohorts, &votes, group, n);
        }
        let mut voting = Self {
            n,
            problems: cohorts.len(),
            majority_wrong: Some(votes.share(|unit| unit.majority_wrong)),
            notes: Vec::from_iter(scope_note(cohorts, group)),
            ..Self::default()
        };
        if !all_have_outputs(cohorts) {
            voting.notes.push(NO_OUTPUTS.to_owned());
            return voting;
        }
        voting.flagged = Some(votes.share(|unit| unit.flagged));
        voting.no_majority = Some(votes.no_majority());
        voting.silent = Some(votes.share(|unit| unit.silent));
        voting.catch_rate = votes.ratio(|unit| unit.flagged_and_lost, |unit| unit.majority_wrong);
        voting.false_alarm = votes.ratio(|unit| unit.flagged_but_right, |unit| unit.flagged);
        voting.coverage = votes.ratio(|unit| unit.exposed, |unit| unit.exposed + unit.silent);
        if let Some(defective) = defective_share(cohorts) {
            voting.caught = Some(votes.share(|unit| unit.caught).at_most(defective.hi));
        }
        voting.never_silent_by_construction = cohorts.iter().all(|cohort| cohort.answers.max_coincident_failures() < n);
        voting.notes.extend(voting.caveats());
        voting
    }

    /// `flagged` and `no_majority` need no reference, so they cover all the `cohorts`. The other figures cover those
    /// that have one.
    fn lacking_references(cohorts: &[&Cohort], votes: &PooledVotes, group: &Group, n: usize) -> Self {
        let problems = cohorts.len();
        let judged = cohorts.iter().copied().filter(|cohort| cohort.has_reference()).collect_vec();
        let mut voting = Self { problems, flagged: None, no_majority: None, ..Self::among(&judged, group, n) };
        if all_have_outputs(cohorts) {
            voting.flagged = Some(votes.share(|unit| unit.flagged));
            voting.no_majority = Some(votes.no_majority());
        }
        if judged.is_empty() {
            voting.notes = Vec::from_iter(scope_note(cohorts, group));
            voting.notes.push(NO_REFERENCE.to_owned());
        } else {
            let note = format!("flagged and no_majority are for {problems} problems, with or without a reference");
            voting.notes.push(note);
        }
        voting
    }

    fn caveats(&self) -> Vec<String> {
        let n = self.n;
        let mut notes = Vec::new();
        if self.coverage.is_none() {
            notes.push("no member of a unit fails, so there is nothing to catch".to_owned());
        } else {
            if self.catch_rate.is_none() {
                notes.push("no vote is lost, so there is no catch_rate".to_owned());
            }
            if self.false_alarm.is_none() {
                notes.push("nothing is flagged, so there is no false_alarm".to_owned());
            }
            if self.never_silent_by_construction {
                let ones = if self.catch_rate.is_some() { "catch_rate and coverage are" } else { "coverage is" };
                notes.push(format!(
                    "no input is failed by {n} or more versions, so silent is 0 and {ones} 1 by construction"
                ));
            }
        }
        if n == 2 && self.false_alarm.is_some() {
            notes.push("with two voters every flag is a lost vote, so false_alarm is 0 by construction".to_owned());
        }
        notes
    }
}

/// Says so if the `cohorts` are only some of the group's.
fn scope_note(cohorts: &[&Cohort], group: &Group) -> Option<String> {
    let problems = cohorts.len();
    let all_problems = group.cohorts.len();
    (problems < all_problems).then(|| format!("units form on {problems} of {all_problems} problems"))
}
