//! What the units would have decided on another sample: with one version fewer, or with some that were never seen.

use itertools::Itertools;

use super::answers::{Answers, RIGHT};
use super::counting::{all_from, exactly_from, orders};
use super::votes::{UnitShares, Votes};

/// The sums from which every share follows.
#[derive(Clone, Copy, Default)]
struct Tally {
    any_wrong: f64,
    lost: f64,
    silent: f64,
    lambda: f64,
    caught: f64,
}

impl Tally {
    fn shares(self) -> UnitShares {
        UnitShares {
            flagged: self.any_wrong - self.silent,
            majority_wrong: self.lost,
            silent: self.silent,
            flagged_but_right: self.any_wrong - self.lost,
            flagged_and_lost: self.lost - self.silent,
            exposed: self.lambda - self.silent,
            caught: self.caught,
        }
    }
}

/// The shares without each version in turn. `None` where that leaves no unit.
pub fn without_each(answers: &Answers, n: usize) -> Option<Vec<UnitShares>> {
    let pool = Some(answers.live - 1).filter(|&pool| pool >= n)?;
    let unanimous = (0..=pool).map(|size| all_from(size, pool, n)).collect_vec();
    let lost = |right| (0..=n / 2).map(|votes| exactly_from(right, pool, n, votes)).sum::<f64>();
    let lost = (0..=pool).map(lost).collect_vec();
    let mut tallies = vec![Tally::default(); answers.live];
    for pattern in &answers.patterns {
        let weight = pattern.inputs as f64 / answers.inputs as f64;
        // A group of all the versions is in every tally, and always less the one left out.
        let whole = |label| unanimous.get(pattern.size(label)).copied().unwrap_or(0.0);
        let silent: f64 = pattern.shared_labels().map(whole).sum();
        for (tally, &label) in tallies.iter_mut().zip(&pattern.labels) {
            let right = pattern.size(RIGHT) - usize::from(label == RIGHT);
            let shrinking = if label == RIGHT { 0.0 } else { whole(label) - unanimous[pattern.size(label) - 1] };
            tally.any_wrong += weight * (1.0 - unanimous[right]);
            tally.lost += weight * lost[right];
            tally.silent += weight * (silent - shrinking);
            tally.lambda += weight * (pool - right) as f64 / pool as f64;
        }
    }
    for faulty in 0..answers.live {
        let Some(accomplices) = answers.accomplices(faulty) else { continue };
        let caught = |accomplices| (1.0 - all_from(accomplices, pool - 1, n - 1)) / pool as f64;
        let [with_all, with_one_fewer] = [0, 1].map(|fewer| caught(accomplices.len().saturating_sub(fewer)));
        for (member, tally) in tallies.iter_mut().enumerate().filter(|(member, _)| *member != faulty) {
            tally.caught += if accomplices.binary_search(&member).is_ok() { with_one_fewer } else { with_all };
        }
    }
    Some(tallies.into_iter().map(Tally::shares).collect())
}

/// The shares if `unseen` of the model's versions were flawless, and if they failed every input and agreed with nothing.
pub fn with_unseen(votes: &Votes, defective_share: f64, unseen: f64) -> [UnitShares; 2] {
    let (n, seen, shares) = (votes.right_answers.len() - 1, 1.0 - unseen, votes.shares);
    let power = |chance: f64, times: usize| chance.powi(times as i32);
    let at_most = |hits: usize, trials: usize, chance: f64| -> f64 {
        let exactly = |hits| orders(trials, hits) * power(chance, hits) * power(1.0 - chance, trials - hits);
        (0..=hits.min(trials)).map(exactly).sum()
    };
    // Each seat goes to an unseen version by chance, in a unit that had `right` right answers.
    let over_units = |chance: &dyn Fn(usize) -> f64| {
        votes.right_answers.iter().enumerate().map(|(right, share)| share * chance(right)).sum()
    };
    let flawless = Tally {
        any_wrong: over_units(&|right| 1.0 - power(unseen, n - right)),
        lost: over_units(&|right| (n / 2).checked_sub(right).map_or(0.0, |spare| at_most(spare, n - right, unseen))),
        silent: power(seen, n) * shares.silent,
        lambda: seen * (shares.exposed + shares.silent),
        caught: seen * (defective_share - power(seen, n - 1) * (defective_share - shares.caught)),
    };
    let broken = Tally {
        any_wrong: 1.0 - power(seen, n) * votes.right_answers[n],
        lost: over_units(&|right| at_most(n / 2, right, seen)),
        silent: flawless.silent,
        lambda: unseen + flawless.lambda,
        caught: unseen + flawless.caught,
    };
    [flawless, broken].map(Tally::shares)
}
