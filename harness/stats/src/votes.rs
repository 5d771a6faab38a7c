//! Counts what all C(live, n) units of one problem would decide, in closed form and exact integers.

use std::collections::BTreeMap;

use itertools::Itertools;
use num_bigint::BigUint;

use super::answers::{Answers, RIGHT};
use super::counting::{choose, share};

pub struct Votes {
    pub shares: UnitShares,
    pub no_majority: f64,
    /// The share of (unit, input) with 0, 1, … n right answers.
    pub right_answers: Vec<f64>,
}

/// These are shares of (unit, input), except for `caught`.
#[derive(Clone, Copy, Debug)]
pub struct UnitShares {
    pub flagged: f64,
    pub majority_wrong: f64,
    pub silent: f64,
    /// The unit is flagged, though the right answer won.
    pub flagged_but_right: f64,
    /// The unit is flagged, and the vote is lost.
    pub flagged_and_lost: f64,
    /// The failures of a lone member that its unit would flag: λ − `silent`.
    pub exposed: f64,
    /// The share of (unit, member) in which the unit flags an input that the member fails.
    pub caught: f64,
}

/// How many inputs have a group of equal answers of each size. Nothing else decides a share of (unit, input).
type InputsByGroupSize = BTreeMap<usize, usize>;

impl Votes {
    /// `n` must be at least 2, and at most the number of live versions.
    pub fn count(answers: &Answers, n: usize) -> Self {
        let live = answers.live;
        let mut right_groups = InputsByGroupSize::new();
        let mut wrong_groups = InputsByGroupSize::new();
        for pattern in &answers.patterns {
            *right_groups.entry(pattern.group_size(RIGHT)).or_default() += pattern.inputs;
            for label in pattern.shared_labels() {
                *wrong_groups.entry(pattern.group_size(label)).or_default() += pattern.inputs;
            }
        }
        // Counts the (unit, input) in which one of the groups has exactly this many votes.
        let with_votes = |groups: &InputsByGroupSize, votes: usize| -> BigUint {
            groups.iter().map(|(&size, &inputs)| choose(size, votes) * choose(live - size, n - votes) * inputs).sum()
        };
        let majority = n / 2 + 1;
        let all = choose(live, n) * answers.inputs;
        let right_answers = (0..=n).map(|votes| with_votes(&right_groups, votes)).collect_vec();
        let all_right = &right_answers[n];
        let silent = with_votes(&wrong_groups, n);
        let right_wins: BigUint = right_answers[majority..].iter().sum();
        let wrong_wins: BigUint = (majority..=n).map(|votes| with_votes(&wrong_groups, votes)).sum();
        let wrong_votes: BigUint = right_answers.iter().enumerate().map(|(right, count)| count * (n - right)).sum();
        let shares = UnitShares {
            flagged: share(&all - all_right - &silent, &all),
            majority_wrong: share(&all - &right_wins, &all),
            flagged_and_lost: share(&all - &right_wins - &silent, &all),
            flagged_but_right: share(&right_wins - all_right, &all),
            exposed: share(wrong_votes - &silent * n, &(&all * n)),
            silent: share(silent, &all),
            caught: caught(answers, n),
        };
        Self {
            shares,
            no_majority: share(&all - right_wins - wrong_wins, &all),
            right_answers: right_answers.into_iter().map(|count| share(count, &all)).collect(),
        }
    }
}

/// A defective member escapes only where all the others repeat every one of its wrong answers.
fn caught(answers: &Answers, n: usize) -> f64 {
    let units_per_member = choose(answers.live - 1, n - 1);
    let mut caught = BigUint::ZERO;
    for member in 0..answers.live {
        if let Some(masking) = answers.masking_members(member) {
            caught += &units_per_member - choose(masking.len(), n - 1);
        }
    }
    share(caught, &(units_per_member * answers.live))
}
