//! Has a share risen beyond sampling noise? A one-sided permutation test that deals versions only within a stratum.

use itertools::Itertools;
use num_traits::ToPrimitive;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::counting::choose;
use super::{generator, mean};

const MIN_DEALS: usize = 20_000;
/// Deals expected beyond the threshold, which sets how exactly a p-value near it is known.
const DEALS_IN_TAIL: f64 = 200.0;
const ROUNDING: f64 = 1e-9;

/// One value between 0 and 1 for each version. Neither side is empty.
#[derive(Clone, PartialEq, PartialOrd)]
pub struct Stratum {
    pub baseline: Vec<f64>,
    pub run: Vec<f64>,
}

pub struct Change {
    /// Each stratum has equal weight.
    pub baseline: f64,
    pub run: f64,
    pub p_value: f64,
    pub is_worse: bool,
    /// The smallest rise found to fail. `None` where even the worst run of this size would pass.
    pub detectable: Option<f64>,
    /// The largest rise found to pass. It can be the larger of the two, since it matters where a rise falls.
    pub missable: f64,
}

impl Change {
    /// `threshold` is the largest p-value that counts as worse. `None` without strata.
    pub fn new(strata: &[Stratum], threshold: f64) -> Option<Self> {
        // In order of value, so that neither the order of a file's rows nor a problem's name changes a draw.
        let sorted = |values: &[f64]| values.iter().copied().sorted_by(f64::total_cmp).collect();
        let strata = strata.iter().map(|it| Stratum { baseline: sorted(&it.baseline), run: sorted(&it.run) });
        let strata = strata.sorted_by(|a, b| a.partial_cmp(b).expect("a share is never NaN")).collect_vec();
        let (baseline, run) = means(&strata)?;
        let p_value = p_value(&strata, threshold);
        let is_worse = p_value <= threshold;
        let (mut passed, mut failed) = trials(&strata, threshold);
        if is_worse { &mut failed } else { &mut passed }.push(run - baseline);
        let (detectable, missable) = (failed.into_iter().reduce(f64::min), passed.into_iter().fold(0.0, f64::max));
        Some(Self { baseline, run, p_value, is_worse, detectable, missable })
    }
}

fn means(strata: &[Stratum]) -> Option<(f64, f64)> {
    let pooled = |side: fn(&Stratum) -> &Vec<f64>| mean(strata.iter().filter_map(|it| mean(side(it).iter().copied())));
    pooled(|stratum| &stratum.baseline).zip(pooled(|stratum| &stratum.run))
}

/// A stratum's versions, of which `take` are dealt to the run.
struct Deck {
    /// Scaled so that the sum of those dealt, over all strata, rises with the difference of the means.
    values: Vec<f64>,
    take: usize,
}

/// Exact where there are few ways to deal, and otherwise from seeded deals.
fn p_value(strata: &[Stratum], threshold: f64) -> f64 {
    let deck = |Stratum { baseline, run }: &Stratum| {
        let scale = 1.0 / run.len() as f64 + 1.0 / baseline.len() as f64;
        Deck { values: run.iter().chain(baseline).map(|value| value * scale).collect(), take: run.len() }
    };
    let decks = strata.iter().map(deck).filter(|deck| !deck.values.iter().all_equal()).collect_vec();
    let observed = decks.iter().flat_map(|deck| &deck.values[..deck.take]).sum::<f64>() * (1.0 - ROUNDING);
    let deals = MIN_DEALS.max((DEALS_IN_TAIL / threshold) as usize);
    let ways = decks.iter().map(|deck| choose(deck.values.len(), deck.take)).product::<num_bigint::BigUint>();
    if ways.to_usize().is_some_and(|ways| ways <= deals) {
        let sums = decks.iter().fold(vec![0.0], |sums, deck| {
            let hands = deck.values.iter().combinations(deck.take).map(|hand| hand.into_iter().sum::<f64>());
            hands.cartesian_product(sums).map(|(hand, sum)| hand + sum).collect()
        });
        return sums.iter().filter(|&&sum| sum >= observed).count() as f64 / sums.len() as f64;
    }
    let hands = |(position, mut deck): (usize, Deck)| {
        let mut generator = generator(1, &position);
        let mut deal = || deck.values.partial_shuffle(&mut generator, deck.take).0.iter().sum::<f64>();
        (0..deals).map(|_| deal()).collect_vec()
    };
    let hands: Vec<Vec<f64>> = decks.into_par_iter().enumerate().map(hands).collect();
    let as_large = (0..deals).filter(|&deal| hands.iter().map(|hands| hands[deal]).sum::<f64>() >= observed).count();
    (as_large + 1) as f64 / (deals + 1) as f64
}

/// The last rise that passes and the first that fails, as the best versions of a run like the baseline turn to the
/// worst. They turn in small strata or in large ones first, and all over or in one stratum after another.
///
/// The test's own critical value would be 0 for a flawless baseline, although one broken version passes.
fn trials(strata: &[Stratum], threshold: f64) -> (Vec<f64>, Vec<f64>) {
    let like_baseline = |Stratum { baseline, run }: &Stratum| Stratum {
        run: (0..run.len()).map(|seat| baseline[(2 * seat + 1) * baseline.len() / (2 * run.len())]).collect(),
        baseline: baseline.clone(),
    };
    let unchanged = strata.iter().map(like_baseline).collect_vec();
    let seats = unchanged
        .iter()
        .enumerate()
        .flat_map(|(at, stratum)| stratum.run.iter().positions(|&value| value < 1.0).map(move |seat| (at, seat)));
    let orders = [1, -1].into_iter().cartesian_product([true, false]).map(|(sign, all_over)| {
        let turn = |&(at, seat): &(usize, usize)| {
            (sign * unchanged[at].run.len() as isize, if all_over { (seat, at) } else { (at, seat) })
        };
        seats.clone().sorted_by_key(turn).collect_vec()
    });
    let (mut passed, mut failed) = (Vec::new(), Vec::new());
    for order in orders.unique() {
        let worsened = |count: usize| {
            let mut strata = unchanged.clone();
            order[..count].iter().for_each(|&(at, seat)| strata[at].run[seat] = 1.0);
            strata
        };
        let rise = |count| means(&worsened(count)).map(|(baseline, run)| run - baseline);
        let counts = (1..=order.len()).collect_vec();
        let most_passing = counts.partition_point(|&count| p_value(&worsened(count), threshold) > threshold);
        passed.extend(rise(most_passing));
        failed.extend(counts.get(most_passing).and_then(|&count| rise(count)));
    }
    (passed, failed)
}
