//! The closed forms against plain enumeration, and pooling against figures worked out by hand.

use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::language::Cause;
use crate::record::{Failure, FailureKind};

/// One character for each input: `.` is right, `x` a crash, `t` a time-out, and any other a wrong value.
/// A version that starts with `D` is dead.
fn version(problem: &str, answers: &str) -> Version {
    let dead = answers.starts_with('D');
    let failure = |(input, answer): (usize, char)| {
        let (kind, output) = match answer {
            '.' => return None,
            'x' => (FailureKind::Crash, None),
            't' => (FailureKind::Timeout, None),
            value => (FailureKind::Wrong, Some(value.to_string())),
        };
        Some(Failure { input, kind, output, detail: None })
    };
    Version {
        problem: problem.to_owned(),
        cause: dead.then_some(Cause::CompileError),
        inputs: answers.len(),
        failures: answers.chars().enumerate().filter(|_| !dead).filter_map(failure).collect(),
        ..Version::default()
    }
}

fn pooled(problems: &[&[&str]], n: usize) -> Figures {
    let versions = problems
        .iter()
        .enumerate()
        .flat_map(|(problem, versions)| versions.iter().map(move |answers| version(&problem.to_string(), answers)));
    cells(&versions.collect_vec(), n, |_| ()).remove(0).figures
}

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

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn closed_forms_equal_enumeration(attempts in matrices(), n in 2..=6usize) {
        let attempts = attempts.iter().map(String::as_str).collect_vec();
        let figures = serde_json::json!(pooled(&[&attempts], n));
        for (name, expected) in enumerated(&attempts, n) {
            let found = figures.get(name).unwrap().as_f64();
            prop_assert_eq!(found.is_some(), expected.is_some(), "{} is {:?}", name, found);
            prop_assert!((found.unwrap_or(0.0) - expected.unwrap_or(0.0)).abs() < 1e-12, "{name}: {found:?}, not {expected:?}");
        }
    }
}

#[test]
fn problems_have_equal_weight_and_the_dead_rate_pools_attempts() {
    let figures = pooled(&[&["a.", "DD"], &["........", "........", "a.......", "a......."], &["D", "D"]], 3);
    assert_eq!((figures.problems, figures.problems_measured), (3, 2));
    assert_eq!(figures.dead_rate, 3.0 / 8.0);
    assert_eq!(figures.lambda, Some((0.5 + 0.0625) / 2.0));
    assert_eq!(figures.lambda_all, (0.75 + 0.0625 + 1.0) / 3.0);
    assert_eq!(
        figures.notes[..2],
        ["lambda is among live versions, on 2 of 3 problems", "units form on 1 of 3 problems"]
    );
}

#[test]
fn a_ratio_pools_its_top_and_bottom_over_the_problems_that_have_a_unit() {
    let figures = pooled(&[&["a...", "a...", "a..."], &["ab", "bx", ".."], &["a"]], 3);
    assert_eq!((figures.silent, figures.majority_wrong), (Some(0.125), Some(0.625)));
    assert_eq!(figures.catch_rate, Some(0.8));
    assert!((figures.coverage.unwrap() - (1.0 - 0.25 / (0.25 + 4.0 / 6.0))).abs() < 1e-12);
}

#[test]
fn notes_say_what_holds_by_construction() {
    let figures = pooled(&[&["a.", "a.", ".."]], 3);
    assert_eq!(figures.catch_rate, Some(1.0));
    assert!(figures.notes.concat().contains("catch_rate and coverage are 1 by construction"));
    assert_eq!(pooled(&[&["a.", "b.", "x."]], 3).notes, Vec::<String>::new());
    assert!(pooled(&[&["a.", "a.", ".."]], 2).notes.concat().contains("false_alarm is 0 by construction"));
}

#[test]
fn billions_of_units_are_counted_and_not_enumerated() {
    let versions = [["a."; 100], [".."; 100]].concat();
    let all_five_wrong = (96..=100).product::<u64>() as f64 / (196..=200).product::<u64>() as f64;
    let figures = pooled(&[&versions], 5);
    assert!((figures.silent.unwrap() - all_five_wrong / 2.0).abs() < 1e-15);
    assert_eq!(figures.majority_wrong, Some(0.25));
}
