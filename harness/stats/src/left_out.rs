//! What the units would have decided on another sample: with one version fewer, or with some that were never seen.

use itertools::Itertools;

use super::answers::{Answers, RIGHT};
use super::counting::{binomial_cdf, chance_all_from, hypergeometric_pmf, power};
use super::votes::{UnitShares, Votes};

/// The shares from which all of [`UnitShares`] follow.
#[derive(Clone, Copy, Default)]
struct BaseShares {
    /// The share of (unit, input) in which any member is wrong.
    any_wrong: f64,
    majority_wrong: f64,
    silent: f64,
    lambda: f64,
    caught: f64,
}

impl BaseShares {
    fn unit_shares(self) -> UnitShares {
        UnitShares {
            flagged: self.any_wrong - self.silent,
            majority_wrong: self.majority_wrong,
            silent: self.silent,
            flagged_but_right: self.any_wrong - self.majority_wrong,
            flagged_and_lost: self.majority_wrong - self.silent,
            exposed: self.lambda - self.silent,
            caught: self.caught,
        }
    }
}

/// The jackknife's replicates: the shares without each version in turn. Returns `None` where that leaves no unit.
pub fn leave_one_out(answers: &Answers, n: usize) -> Option<Vec<UnitShares>> {
    let remaining = answers.live - 1;
    if remaining < n {
        return None;
    }
    // By the size of a group, the chance that a unit lies within it.
    let chance_unanimous = (0..=remaining).map(|size| chance_all_from(size, remaining, n)).collect_vec();
    // By the number of right versions, the chance that a unit loses the vote.
    let chance_lost = (0..=remaining).map(|right| chance_of_lost_vote(right, remaining, n)).collect_vec();

    let mut replicates = vec![BaseShares::default(); answers.live];
    for pattern in &answers.patterns {
        let weight = pattern.inputs as f64 / answers.inputs as f64;
        // A group of all the versions has no entry. It needs none, since it always loses the one that is left out.
        let within_group = |label: u32| chance_unanimous.get(pattern.group_size(label)).copied().unwrap_or(0.0);
        let silent: f64 = pattern.shared_labels().map(within_group).sum();
        for (replicate, &left_out_label) in replicates.iter_mut().zip(&pattern.labels) {
            let mut right = pattern.group_size(RIGHT);
            let mut less_silent = 0.0;
            if left_out_label == RIGHT {
                right -= 1;
            } else {
                less_silent = within_group(left_out_label) - chance_unanimous[pattern.group_size(left_out_label) - 1];
            }
            replicate.any_wrong += weight * (1.0 - chance_unanimous[right]);
            replicate.majority_wrong += weight * chance_lost[right];
            replicate.silent += weight * (silent - less_silent);
            replicate.lambda += weight * (remaining - right) as f64 / remaining as f64;
        }
    }
    for (replicate, caught) in replicates.iter_mut().zip(caught_without_each(answers, n)) {
        replicate.caught = caught;
    }
    Some(replicates.into_iter().map(BaseShares::unit_shares).collect())
}

/// The chance that at most half of a unit of `n` are right, where `right` of all the `versions` are.
fn chance_of_lost_vote(right: usize, versions: usize, n: usize) -> f64 {
    (0..=n / 2).map(|votes| hypergeometric_pmf(right, versions, n, votes)).sum()
}

fn caught_without_each(answers: &Answers, n: usize) -> Vec<f64> {
    let remaining = answers.live - 1;
    // What one defective member adds to `caught`, where this many others mask it.
    let contribution = |masking: usize| (1.0 - chance_all_from(masking, remaining - 1, n - 1)) / remaining as f64;
    let mut replicates = vec![0.0; answers.live];
    for defective in 0..answers.live {
        let Some(masking) = answers.masking_members(defective) else { continue };
        let with_all_masking = contribution(masking.len());
        let with_one_fewer = contribution(masking.len().saturating_sub(1));
        for (left_out, caught) in replicates.iter_mut().enumerate() {
            if left_out != defective {
                *caught += if masking.binary_search(&left_out).is_ok() { with_one_fewer } else { with_all_masking };
            }
        }
    }
    replicates
}

/// The shares if the share `unseen` of the model's versions were flawless, and if they failed every input and agreed
/// with nothing.
///
/// Each member of a unit that was seen is replaced by an unseen version with the chance `unseen`.
pub fn with_unseen(votes: &Votes, defective_share: f64, unseen: f64) -> [UnitShares; 2] {
    let n = votes.right_answers.len() - 1;
    let seen = 1.0 - unseen;
    let observed = votes.shares;
    let silent = power(seen, n) * observed.silent;
    let lambda = seen * (observed.exposed + observed.silent);
    let caught = seen * (defective_share - power(seen, n - 1) * (defective_share - observed.caught));

    // A lost vote stays lost unless enough of its wrong members are replaced.
    let chance_still_lost = |right: usize| match (n / 2).checked_sub(right) {
        Some(max_replaced) => binomial_cdf(max_replaced, n - right, unseen),
        None => 0.0,
    };
    let flawless = BaseShares {
        any_wrong: expectation(votes, |right| 1.0 - power(unseen, n - right)),
        majority_wrong: expectation(votes, chance_still_lost),
        silent,
        lambda,
        caught,
    };
    let broken = BaseShares {
        any_wrong: 1.0 - power(seen, n) * votes.right_answers[n],
        majority_wrong: expectation(votes, |right| binomial_cdf(n / 2, right, seen)),
        silent,
        lambda: unseen + lambda,
        caught: unseen + caught,
    };
    [flawless.unit_shares(), broken.unit_shares()]
}

/// The mean over (unit, input) of a function of the number of right answers.
fn expectation(votes: &Votes, of_right_answers: impl Fn(usize) -> f64) -> f64 {
    votes.right_answers.iter().enumerate().map(|(right, share)| share * of_right_answers(right)).sum()
}
