//! One of a study's own units, in which every live member votes.

use super::cohort::Group;
use super::votes::Votes;
use super::{NO_OUTPUTS, NO_REFERENCE, applying};

pub struct FixedUnit {
    pub attempts: usize,
    pub live: usize,
    pub flagged: Option<f64>,
    pub majority_wrong: Option<f64>,
    pub notes: Vec<String>,
}

impl FixedUnit {
    /// `group` has one problem.
    pub fn new(group: &Group) -> Self {
        let cohort = &group.cohorts[0];
        let live = cohort.live.len();
        let shares = (live >= 2).then(|| Votes::count(&cohort.answers, live).shares);
        let majority_wrong = shares.filter(|_| cohort.has_reference()).map(|shares| shares.majority_wrong);
        let loses = majority_wrong.is_some_and(|share| share > 0.0);
        let notes = applying([
            (live < 2).then(|| "a vote needs 2 live members".to_owned()),
            (live >= 2 && !cohort.has_outputs()).then(|| NO_OUTPUTS.to_owned()),
            (!cohort.has_reference()).then(|| NO_REFERENCE.to_owned()),
            (live == 2).then(|| {
                "with two voters every flag is a lost vote, so no false alarms holds by construction".to_owned()
            }),
            (loses && cohort.answers.most_failing_together() < live).then(|| {
                "no input is failed by every member, so every lost vote is flagged by construction".to_owned()
            }),
        ]);
        Self {
            attempts: cohort.attempts.len(),
            live,
            flagged: shares.filter(|_| cohort.has_outputs()).map(|shares| shares.flagged),
            majority_wrong,
            notes,
        }
    }
}
