//! The closed forms against plain enumeration.

use itertools::Itertools;
use proptest::prelude::*;

use super::{entries, pooled, with_group};
use crate::answers::Answers;
use crate::joint::Units;
use crate::left_out::{with_unseen, without_each};
use crate::mixed::{Contrast, Loss, Sources};
use crate::votes::{UnitShares, Votes};
use crate::{Figures, pass_at};

fn share(cases: impl Iterator<Item = bool>) -> Option<f64> {
    let cases = cases.collect_vec();
    (!cases.is_empty()).then(|| cases.iter().filter(|&&holds| holds).count() as f64 / cases.len() as f64)
}

/// The definitions of docs/metrics.md, one unit and one input at a time.
fn enumerated(attempts: &[&str], n: usize) -> [(&'static str, Option<f64>); 14] {
    let live = attempts.iter().filter(|answers| !answers.starts_with('D')).map(|text| text.as_bytes()).collect_vec();
    let inputs = attempts[0].len();
    let ballots = |n: usize| {
        let units = live.iter().combinations(n).cartesian_product(0..inputs);
        units.map(|(unit, input)| unit.iter().map(|answers| answers[input]).collect_vec()).collect_vec()
    };
    let votes_for =
        |answer: u8, ballot: &[u8]| ballot.iter().filter(|&&other| other == answer && !b"xt".contains(&answer)).count();
    let flagged = |ballot: &[u8]| votes_for(ballot[0], ballot) < ballot.len();
    let lost = |ballot: &[u8]| 2 * votes_for(b'.', ballot) <= ballot.len();
    let all = ballots(n);
    let over_ballots = |test: &dyn Fn(&[u8]) -> bool| share(all.iter().map(|ballot| test(ballot)));
    let silent = over_ballots(&|ballot| !flagged(ballot) && ballot[0] != b'.');
    let lambda = share(live.iter().flat_map(|answers| answers.iter()).map(|&answer| answer != b'.'));
    let shares = live.iter().filter_map(|answers| share(answers.iter().map(|&answer| answer != b'.')));
    let squares: f64 = shares.map(|share| (share - lambda.unwrap()).powi(2)).sum();
    let caught = all
        .chunks(inputs)
        .flat_map(|unit| (0..n).map(move |member| unit.iter().any(|ballot| ballot[member] != b'.' && flagged(ballot))));
    let fails_all =
        |answers: &&str| answers.chars().map(|answer| answers.starts_with('D') || answer != '.').collect_vec();
    [
        ("dead_rate", share(attempts.iter().map(|answers| answers.starts_with('D')))),
        ("lambda", lambda),
        ("lambda_all", share(attempts.iter().flat_map(fails_all))),
        ("defective_share", share(live.iter().map(|answers| answers.iter().any(|&answer| answer != b'.')))),
        ("variance", (live.len() > 1).then(|| squares / (live.len() - 1) as f64)),
        ("disagreement", share(ballots(2).iter().map(|pair| flagged(pair)))),
        ("flagged", over_ballots(&flagged)),
        ("no_majority", over_ballots(&|ballot| ballot.iter().all(|&answer| 2 * votes_for(answer, ballot) <= n))),
        ("majority_wrong", over_ballots(&lost)),
        ("silent", silent),
        ("catch_rate", share(all.iter().filter(|ballot| lost(ballot)).map(|ballot| flagged(ballot)))),
        ("false_alarm", share(all.iter().filter(|ballot| flagged(ballot)).map(|ballot| !lost(ballot)))),
        ("coverage", silent.zip(lambda.filter(|&lambda| lambda > 0.0)).map(|(silent, lambda)| 1.0 - silent / lambda)),
        ("caught", share(caught)),
    ]
}

/// Mostly right, mostly wrong in one way, or anything, so that every kind of vote turns up.
fn matrices() -> impl Strategy<Value = Vec<String>> {
    (prop::sample::select(vec!["[.]{N}|[.a]{N}", "[.a]{N}|a{N}", "[.abxt]{N}"]), 1..=4usize).prop_flat_map(
        |(shape, inputs)| {
            let live = prop::string::string_regex(&shape.replace('N', &inputs.to_string())).unwrap();
            prop::collection::vec(prop_oneof![6 => live, 1 => Just("D".repeat(inputs))], 1..=8)
        },
    )
}

fn found(figures: &Figures, name: &str) -> Option<f64> {
    let mut estimates = super::estimates(figures).into_iter();
    let estimate = estimates.find(|(own, _)| *own == name).map(|(_, estimate)| estimate.map(|it| it.value));
    estimate.unwrap_or(figures.voting.no_majority)
}

fn live(attempts: &[String]) -> Vec<&str> {
    attempts.iter().map(String::as_str).filter(|answers| !answers.starts_with('D')).collect()
}

fn answers(live: &[&str]) -> Answers {
    Answers::new(&entries("p", live).iter().collect_vec())
}

fn agree(a: u8, b: u8) -> bool {
    a == b && !b"xt".contains(&a)
}

/// The distinct ways in which a unit splits, each as who agrees with whom.
fn partitions(unit: &[&str]) -> usize {
    let at = |input: usize| {
        let pairs = unit.iter().tuple_combinations();
        pairs.map(|(a, b)| agree(a.as_bytes()[input], b.as_bytes()[input])).collect_vec()
    };
    (0..unit[0].len()).map(at).filter(|agreements| agreements.contains(&false)).unique().count()
}

fn distance(a: UnitShares, b: UnitShares) -> f64 {
    let [a, b] = [a, b].map(|it| {
        [it.flagged, it.majority_wrong, it.silent, it.flagged_but_right, it.flagged_and_lost, it.exposed, it.caught]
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
            let is_sound = estimate.is_none_or(|it| [0.0, it.lo, it.value, it.hi, 1.0].is_sorted() && it.lo < it.hi);
            prop_assert!(is_sound, "{name}: {estimate:?}");
        }
    }

    #[test]
    fn leaving_one_out_equals_counting_again(attempts in matrices(), n in 2..=5usize) {
        let live = live(&attempts);
        for (member, quick) in (live.len() > n).then(|| without_each(&answers(&live), n).unwrap()).iter().flatten().enumerate() {
            let others = [&live[..member], &live[member + 1..]].concat();
            let exact = Votes::count(&answers(&others), n).shares;
            prop_assert!(distance(*quick, exact) < 1e-12, "{quick:?} {exact:?}");
        }
    }

    #[test]
    fn joint_figures_equal_their_definitions(live in prop::collection::vec("[.abx]{12}|[.]{11}[.a]", 9), n in 2..=9usize) {
        let live = live.iter().map(String::as_str).collect_vec();
        let (units, all) = (Units::new(&answers(&live), n, 1), live.iter().copied().combinations(n).collect_vec());
        prop_assert_eq!(units.rulings(), all.iter().map(|unit| partitions(unit)).collect_vec());
        let wins = |unit: &[&str], input| 2 * unit.iter().filter(|answers| answers.as_bytes()[input] == b'.').count() > n;
        prop_assert_eq!(Some(units.share_without_failure()), share(all.iter().map(|unit| (0..12).all(|input| wins(unit, input)))));
    }

    #[test]
    fn pass_at_k_is_the_share_of_draws_that_hold_a_pass(attempts in matrices(), k in 1..=9usize) {
        let attempts = attempts.iter().map(String::as_str).collect_vec();
        let draws = attempts.iter().combinations(k);
        let expected = share(draws.map(|draw| draw.iter().any(|answers| answers.bytes().all(|answer| answer == b'.'))));
        let found = with_group(&[&attempts], |group| pass_at(group, k)).map(|it| it.value);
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
        let versions = sources.iter().enumerate().map(|(at, source)| entries(&at.to_string(), source)).collect_vec();
        let by_source = Sources(versions.iter().map(|source| source.iter().collect()).collect());
        let found = Contrast::new(&[&by_source.for_units_of(n).unwrap().mix(n, Loss::Silent, 1).unwrap()]).unwrap();
        let single = sources.iter().map(|source| silent_share(source.iter().copied().combinations(n))).collect_vec();
        let mixed = sources.iter().cloned().combinations(n).map(|chosen| silent_share(chosen.into_iter().multi_cartesian_product()));
        prop_assert!((found.single - crate::mean(single.clone()).unwrap()).abs() < 1e-12);
        prop_assert!((found.mixed - crate::mean(mixed).unwrap()).abs() < 1e-12);
        prop_assert!((found.best_single - single.into_iter().fold(1.0, f64::min)).abs() < 1e-12);
    }
}
