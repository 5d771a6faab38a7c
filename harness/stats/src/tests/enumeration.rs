//! The closed forms against plain enumeration.

use itertools::Itertools;
use proptest::prelude::*;

use super::{is_dead, is_value, pooled, versions_of, with_group};
use crate::answers::Answers;
use crate::joint::Units;
use crate::left_out::{leave_one_out, with_unseen};
use crate::mixed::{Contrast, Loss, Sources};
use crate::votes::{UnitShares, Votes};
use crate::{Figures, pass_at};

fn share(cases: impl Iterator<Item = bool>) -> Option<f64> {
    let cases = cases.collect_vec();
    (!cases.is_empty()).then(|| cases.iter().filter(|&&holds| holds).count() as f64 / cases.len() as f64)
}

/// The answers of one unit to one input.
type Ballot = Vec<u8>;

/// Every ballot of every unit of `n`, in order of unit and then of input.
fn ballots(live: &[&str], inputs: usize, n: usize) -> Vec<Ballot> {
    let mut ballots = Vec::new();
    for unit in live.iter().combinations(n) {
        for input in 0..inputs {
            ballots.push(unit.iter().map(|answers| answers.as_bytes()[input]).collect());
        }
    }
    ballots
}

fn votes_for(answer: u8, ballot: &Ballot) -> usize {
    ballot.iter().filter(|&&other| agree(answer, other)).count()
}

fn is_flagged(ballot: &Ballot) -> bool {
    votes_for(ballot[0], ballot) < ballot.len()
}

fn is_lost(ballot: &Ballot) -> bool {
    2 * votes_for(b'.', ballot) <= ballot.len()
}

fn is_silent(ballot: &Ballot) -> bool {
    !is_flagged(ballot) && ballot[0] != b'.'
}

fn has_no_majority(ballot: &Ballot) -> bool {
    ballot.iter().all(|&answer| 2 * votes_for(answer, ballot) <= ballot.len())
}

/// Whether the version fails each input. A dead version fails them all.
fn failures(answers: &str) -> Vec<bool> {
    answers.bytes().map(|answer| is_dead(answers) || answer != b'.').collect()
}

fn sample_variance(values: &[f64]) -> Option<f64> {
    if values.len() < 2 {
        return None;
    }
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some(squares / (values.len() - 1) as f64)
}

/// Applies the definitions of docs/metrics.md, one unit and one input at a time.
fn enumerated(attempts: &[&str], n: usize) -> [(&'static str, Option<f64>); 14] {
    let live = attempts.iter().copied().filter(|answers| !is_dead(answers)).collect_vec();
    let inputs = attempts[0].len();
    let all = ballots(&live, inputs, n);
    let silent = share(all.iter().map(is_silent));
    let lambda = share(live.iter().copied().flat_map(failures));
    let failure_shares = live.iter().filter_map(|answers| share(failures(answers).into_iter())).collect_vec();
    let coverage = match (silent, lambda) {
        (Some(silent), Some(lambda)) if lambda > 0.0 => Some(1.0 - silent / lambda),
        _ => None,
    };
    let mut is_caught = Vec::new();
    for unit in all.chunks(inputs) {
        for member in 0..n {
            is_caught.push(unit.iter().any(|ballot| ballot[member] != b'.' && is_flagged(ballot)));
        }
    }
    [
        ("dead_rate", share(attempts.iter().copied().map(is_dead))),
        ("lambda", lambda),
        ("lambda_all", share(attempts.iter().copied().flat_map(failures))),
        ("defective_share", share(live.iter().map(|answers| failures(answers).contains(&true)))),
        ("variance", sample_variance(&failure_shares)),
        ("disagreement", share(ballots(&live, inputs, 2).iter().map(is_flagged))),
        ("flagged", share(all.iter().map(is_flagged))),
        ("no_majority", share(all.iter().map(has_no_majority))),
        ("majority_wrong", share(all.iter().map(is_lost))),
        ("silent", silent),
        ("catch_rate", share(all.iter().filter(|ballot| is_lost(ballot)).map(is_flagged))),
        ("false_alarm", share(all.iter().filter(|ballot| is_flagged(ballot)).map(|ballot| !is_lost(ballot)))),
        ("coverage", coverage),
        ("caught", share(is_caught.into_iter())),
    ]
}

/// Versions are mostly right, mostly wrong in one way, or anything, so that every kind of vote turns up.
pub fn matrices() -> impl Strategy<Value = Vec<String>> {
    (prop::sample::select(vec!["[.]{N}|[.a]{N}", "[.a]{N}|a{N}", "[.abxt]{N}"]), 1..=4usize).prop_flat_map(
        |(shape, inputs)| {
            let live = prop::string::string_regex(&shape.replace('N', &inputs.to_string())).unwrap();
            prop::collection::vec(prop_oneof![6 => live, 1 => Just("D".repeat(inputs))], 1..=8)
        },
    )
}

fn found(figures: &Figures, name: &str) -> Option<f64> {
    if name == "no_majority" {
        return figures.voting.no_majority;
    }
    let (_, estimate) = super::estimates(figures).into_iter().find(|(figure, _)| *figure == name).unwrap();
    Some(estimate?.value)
}

fn live(attempts: &[String]) -> Vec<&str> {
    attempts.iter().map(String::as_str).filter(|answers| !is_dead(answers)).collect()
}

fn answers(live: &[&str]) -> Answers {
    Answers::new(&versions_of("p", live).iter().collect_vec())
}

pub fn agree(a: u8, b: u8) -> bool {
    a == b && is_value(a)
}

/// Counts the distinct ways in which a unit splits, by who agrees with whom.
fn partitions(unit: &[&str]) -> usize {
    let agreements = |input: usize| {
        let pairs = unit.iter().tuple_combinations();
        pairs.map(|(a, b)| agree(a.as_bytes()[input], b.as_bytes()[input])).collect_vec()
    };
    (0..unit[0].len()).map(agreements).filter(|agreements| agreements.contains(&false)).unique().count()
}

fn distance(a: UnitShares, b: UnitShares) -> f64 {
    let [a, b] = [a, b].map(|shares| {
        let UnitShares { flagged, majority_wrong, silent, flagged_but_right, flagged_and_lost, exposed, caught } =
            shares;
        [flagged, majority_wrong, silent, flagged_but_right, flagged_and_lost, exposed, caught]
    });
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum()
}

#[test]
fn unseen_versions_act_like_versions_added_to_a_large_sample() {
    let seen = ["a.b.", "a...", "ax..", "...."].repeat(300);
    let predicted = with_unseen(&Votes::count(&answers(&seen), 3), 0.75, 0.25);
    for (predicted, unseen) in predicted.into_iter().zip(["....", "xxxx"]) {
        let counted = Votes::count(&answers(&[seen.clone(), vec![unseen; 400]].concat()), 3).shares;
        assert!(distance(predicted, counted) < 0.001, "{predicted:?} {counted:?}");
    }
}

fn silent_share<'a>(units: impl Iterator<Item = Vec<&'a str>>) -> f64 {
    let is_silent = |unit: &[&str], input: usize| {
        let first = unit[0].as_bytes()[input];
        first != b'.' && unit.iter().all(|answers| agree(answers.as_bytes()[input], first))
    };
    share(units.flat_map(|unit| (0..unit[0].len()).map(move |input| is_silent(&unit, input)))).unwrap()
}

proptest! {
    #![proptest_config(nxlab_testing::seeded(1000))]

    #[test]
    fn closed_forms_equal_enumeration(attempts in matrices(), n in 2..=6usize) {
        let attempts = attempts.iter().map(String::as_str).collect_vec();
        let figures = pooled(&[&attempts], n);
        for (name, expected) in enumerated(&attempts, n) {
            let found = found(&figures, name);
            prop_assert_eq!(found.is_some(), expected.is_some(), "{} is {:?}", name, found);
            prop_assert!((found.unwrap_or(0.0) - expected.unwrap_or(0.0)).abs() < 1e-12, "{name}: {found:?}, not {expected:?}");
        }
        for (name, estimate) in super::estimates(&figures) {
            let is_sound = estimate.is_none_or(|estimate| [0.0, estimate.lo, estimate.value, estimate.hi, 1.0].is_sorted() && estimate.lo < estimate.hi);
            prop_assert!(is_sound, "{name}: {estimate:?}");
        }
    }

    #[test]
    fn leaving_one_out_equals_counting_again(attempts in matrices(), n in 2..=5usize) {
        let live = live(&attempts);
        let replicates = if live.len() > n { leave_one_out(&answers(&live), n).unwrap() } else { Vec::new() };
        for (member, quick) in replicates.iter().enumerate() {
            let others = [&live[..member], &live[member + 1..]].concat();
            let exact = Votes::count(&answers(&others), n).shares;
            prop_assert!(distance(*quick, exact) < 1e-12, "{quick:?} {exact:?}");
        }
    }

    #[test]
    fn joint_figures_equal_their_definitions(live in prop::collection::vec("[.abx]{12}|[.]{11}[.a]", 9), n in 2..=9usize) {
        let live = live.iter().map(String::as_str).collect_vec();
        let units = Units::new(&answers(&live), n, 1);
        let all = live.iter().copied().combinations(n).collect_vec();
        prop_assert_eq!(units.rulings(), all.iter().map(|unit| partitions(unit)).collect_vec());
        let wins = |unit: &[&str], input| 2 * unit.iter().filter(|answers| answers.as_bytes()[input] == b'.').count() > n;
        prop_assert_eq!(Some(units.share_without_failure()), share(all.iter().map(|unit| (0..12).all(|input| wins(unit, input)))));
    }

    #[test]
    fn pass_at_k_is_the_share_of_draws_that_hold_a_pass(attempts in matrices(), k in 1..=9usize) {
        let attempts = attempts.iter().map(String::as_str).collect_vec();
        let draws = attempts.iter().combinations(k);
        let expected = share(draws.map(|draw| draw.iter().any(|answers| answers.bytes().all(|answer| answer == b'.'))));
        let found = with_group(&[&attempts], |group| pass_at(group, k)).map(|estimate| estimate.value);
        prop_assert_eq!(found.is_some(), expected.is_some());
        prop_assert!((found.unwrap_or(0.0) - expected.unwrap_or(0.0)).abs() < 1e-12);
    }
}

proptest! {
    #![proptest_config(nxlab_testing::seeded(100))]

    #[test]
    fn mixed_units_equal_enumeration(
        sources in prop::collection::vec(prop::collection::vec("[.aax]{4}|[ab]{4}", 3..=4), 3..=4),
        n in 2..=3usize,
    ) {
        let sources = sources.iter().map(|source| live(source)).collect_vec();
        let versions = sources.iter().enumerate().map(|(at, source)| versions_of(&at.to_string(), source)).collect_vec();
        let by_source = Sources(versions.iter().map(|source| source.iter().collect()).collect());
        let mixings = by_source.for_units_of(n).unwrap().mix_each(&[(n, Loss::Silent)], 1);
        let found = Contrast::new(&[mixings[0].as_ref().unwrap()]).unwrap();
        let single = sources.iter().map(|source| silent_share(source.iter().copied().combinations(n))).collect_vec();
        let mixed = sources.iter().cloned().combinations(n).map(|chosen| silent_share(chosen.into_iter().multi_cartesian_product()));
        prop_assert!((found.single - crate::mean(single.clone()).unwrap()).abs() < 1e-12);
        prop_assert!((found.mixed - crate::mean(mixed).unwrap()).abs() < 1e-12);
        prop_assert!((found.best_single - single.into_iter().fold(1.0, f64::min)).abs() < 1e-12);
    }
}
