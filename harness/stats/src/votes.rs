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

/// Shares of (unit, input), except for `caught`.
#[derive(Clone, Copy, Debug)]
pub struct UnitShares {
    pub flagged: f64,
    pub majority_wrong: f64,
    pub silent: f64,
    /// Flagged, though the right answer won.
    pub flagged_but_right: f64,
    /// Lost, and flagged.
    pub flagged_and_lost: f64,
    /// A lone member's failures that its unit would flag: λ − `silent`.
    pub exposed: f64,
    /// The share of (unit, member) in which the unit flags an input that the member fails.
    pub caught: f64,
}

impl Votes {
    /// `n` is at least 2, and at most the number of live versions.
    pub fn count(answers: &Answers, n: usize) -> Self {
        let live = answers.live;
        // How many inputs have a group of each size. Nothing else decides a share of (unit, input).
        let (mut right, mut wrong) = (BTreeMap::new(), BTreeMap::new());
        for pattern in &answers.patterns {
            *right.entry(pattern.size(RIGHT)).or_default() += pattern.inputs;
            pattern.shared_labels().for_each(|label| *wrong.entry(pattern.size(label)).or_default() += pattern.inputs);
        }
        let with_votes = |groups: &BTreeMap<usize, usize>, votes: usize| -> BigUint {
            groups.iter().map(|(&size, &inputs)| choose(size, votes) * choose(live - size, n - votes) * inputs).sum()
        };
        let all = choose(live, n) * answers.inputs;
        let right_answers = (0..=n).map(|votes| with_votes(&right, votes)).collect_vec();
        let (all_right, silent) = (&right_answers[n], with_votes(&wrong, n));
        let right_wins: BigUint = right_answers[n / 2 + 1..].iter().sum();
        let wrong_wins: BigUint = (n / 2 + 1..=n).map(|votes| with_votes(&wrong, votes)).sum();
        let failed_seats: BigUint = right_answers.iter().enumerate().map(|(votes, count)| count * (n - votes)).sum();
        let shares = UnitShares {
            flagged: share(&all - all_right - &silent, &all),
            majority_wrong: share(&all - &right_wins, &all),
            flagged_and_lost: share(&all - &right_wins - &silent, &all),
            flagged_but_right: share(&right_wins - all_right, &all),
            exposed: share(failed_seats - &silent * n, &(&all * n)),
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

/// A faulty member escapes only where all the others repeat every one of its wrong answers.
fn caught(answers: &Answers, n: usize) -> f64 {
    let seats = choose(answers.live - 1, n - 1);
    let faulty = (0..answers.live).filter_map(|member| answers.accomplices(member));
    let caught = faulty.map(|accomplices| &seats - choose(accomplices.len(), n - 1)).sum();
    share(caught, &(seats * answers.live))
}
