//! A unit that a study itself defines, in which every live member votes.

use super::cohort::Group;
use super::votes::Votes;
use super::{NO_OUTPUTS, NO_REFERENCE};

pub struct FixedUnit {
    pub attempts: usize,
    pub live: usize,
    pub flagged: Option<f64>,
    pub majority_wrong: Option<f64>,
    pub notes: Vec<String>,
}

impl FixedUnit {
    /// `group` must have one problem.
    pub fn new(group: &Group) -> Self {
        let cohort = &group.cohorts[0];
        let live = cohort.live.len();
        let mut flagged = None;
        let mut majority_wrong = None;
        let mut notes = Vec::new();
        if live < 2 {
            notes.push("a vote needs 2 live members");
        } else {
            let shares = Votes::count(&cohort.answers, live).shares;
            if cohort.has_outputs() {
                flagged = Some(shares.flagged);
            } else {
                notes.push(NO_OUTPUTS);
            }
            if cohort.has_reference() {
                majority_wrong = Some(shares.majority_wrong);
            }
        }
        if !cohort.has_reference() {
            notes.push(NO_REFERENCE);
        }
        if live == 2 {
            notes.push("with two voters every flag is a lost vote, so no false alarms holds by construction");
        }
        let loses_a_vote = majority_wrong.is_some_and(|share| share > 0.0);
        if loses_a_vote && cohort.answers.max_coincident_failures() < live {
            notes.push("no input is failed by every member, so every lost vote is flagged by construction");
        }
        let notes = notes.into_iter().map(str::to_owned).collect();
        Self { attempts: cohort.attempts.len(), live, flagged, majority_wrong, notes }
    }
}
