//! Counts what all C(live, n) units of one problem would decide, in closed form and exact integers.

use std::collections::{BTreeMap, HashMap};

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use crate::record::Version;

/// How the live versions answered one input. Whoever is in no group crashed or timed out.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Split {
    right: usize,
    /// The sizes of the groups of equal wrong answers.
    wrong: Vec<usize>,
}

pub struct Votes<'a> {
    live: &'a [&'a Version],
    /// The number of inputs with each split.
    splits: BTreeMap<Split, usize>,
    /// The versions that gave each wrong output on each input.
    groups: HashMap<(usize, &'a str), Vec<usize>>,
}

/// Shares of (unit, input), except for `caught`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UnitShares {
    pub flagged: f64,
    pub no_majority: f64,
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

fn choose(from: usize, take: usize) -> BigUint {
    if take > from { BigUint::ZERO } else { num_integer::binomial(BigUint::from(from), BigUint::from(take)) }
}

fn share(part: BigUint, whole: &BigUint) -> f64 {
    let float = |count: &BigUint| {
        count.to_f64().filter(|count| count.is_finite()).expect("the limits on n and samples keep counts in range")
    };
    float(&part) / float(whole)
}

impl<'a> Votes<'a> {
    /// `live` are versions of one problem, and there is at least one.
    pub fn new(live: &'a [&'a Version]) -> Self {
        let mut failing: BTreeMap<usize, (usize, Vec<usize>)> = BTreeMap::new();
        let mut groups: HashMap<_, Vec<usize>> = HashMap::new();
        for (member, version) in live.iter().enumerate() {
            for failure in &version.failures {
                failing.entry(failure.input).or_default().0 += 1;
                if let Some(output) = &failure.output {
                    groups.entry((failure.input, output.as_str())).or_default().push(member);
                }
            }
        }
        for ((input, _), members) in &groups {
            failing.entry(*input).or_default().1.push(members.len());
        }
        let mut splits =
            BTreeMap::from([(Split { right: live.len(), wrong: Vec::new() }, live[0].inputs - failing.len())]);
        for (failed, mut wrong) in failing.into_values() {
            wrong.sort_unstable();
            *splits.entry(Split { right: live.len() - failed, wrong }).or_default() += 1;
        }
        Self { live, splits, groups }
    }

    /// Sums `count` over the inputs.
    fn total(&self, count: impl Fn(&Split) -> BigUint) -> BigUint {
        self.splits.iter().map(|(split, &inputs)| count(split) * inputs).sum()
    }

    /// The most versions that fail any one input.
    pub fn most_failing_together(&self) -> usize {
        self.splits.keys().map(|split| self.live.len() - split.right).max().unwrap_or(0)
    }

    /// `None` with fewer than `n` live versions. `n` is at least 2.
    pub fn units(&self, n: usize) -> Option<UnitShares> {
        let live = self.live.len();
        let all = Some(choose(live, n) * self.live[0].inputs).filter(|all| !all.is_zero())?;
        let sizes = self.splits.keys().flat_map(|split| split.wrong.iter().chain([&split.right]));
        let sizes: std::collections::BTreeSet<usize> = sizes.copied().collect();
        let won_by =
            |size: usize| (n / 2 + 1..=n).map(|votes| choose(size, votes) * choose(live - size, n - votes)).sum();
        let won: HashMap<usize, BigUint> = sizes.into_iter().map(|size| (size, won_by(size))).collect();

        let all_right = self.total(|split| choose(split.right, n));
        let silent = self.total(|split| split.wrong.iter().map(|&size| choose(size, n)).sum());
        let right_wins = self.total(|split| won[&split.right].clone());
        let wrong_wins = self.total(|split| split.wrong.iter().map(|size| &won[size]).sum());
        // Each failing version sits in C(live − 1, n − 1) units.
        let failed_seats = self.total(|split| choose(live - 1, n - 1) * (live - split.right));
        Some(UnitShares {
            flagged: share(&all - &all_right - &silent, &all),
            no_majority: share(&all - &right_wins - wrong_wins, &all),
            majority_wrong: share(&all - &right_wins, &all),
            flagged_and_lost: share(&all - &right_wins - &silent, &all),
            flagged_but_right: share(right_wins - all_right, &all),
            exposed: share(failed_seats - &silent * n, &(&all * n)),
            silent: share(silent, &all),
            caught: self.caught(n),
        })
    }

    /// A faulty member escapes only where all the others repeat every one of its wrong answers.
    fn caught(&self, n: usize) -> f64 {
        let seats = choose(self.live.len() - 1, n - 1);
        let faulty = self.live.iter().filter(|version| !version.failures.is_empty());
        let caught = faulty.map(|version| &seats - choose(self.accomplices(version), n - 1)).sum();
        share(caught, &(seats * self.live.len()))
    }

    /// How many other versions give this one's answer on every input that it fails.
    fn accomplices(&self, version: &Version) -> usize {
        let mut agreeing: Vec<usize> = (0..self.live.len()).collect();
        for failure in &version.failures {
            let Some(output) = &failure.output else {
                return 0;
            };
            let group = &self.groups[&(failure.input, output.as_str())];
            agreeing.retain(|member| group.binary_search(member).is_ok());
        }
        agreeing.len() - 1
    }
}
