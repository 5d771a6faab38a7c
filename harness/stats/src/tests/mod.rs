//! A version is written with one character for each input: `.` is right, `x` a crash, `t` a time-out, and any other
//! a wrong value. One that starts with `D` is dead.

mod capability;
mod coverage;
mod enumeration;
mod worked;

use itertools::Itertools;

use super::{Estimate, Figures, Group};
use crate::{Miss, Version};

fn versions_of(problem: &str, written: &[impl AsRef<str>]) -> Vec<Version> {
    written.iter().enumerate().map(|(row, answers)| version(problem, row, answers.as_ref())).collect()
}

fn version(problem: &str, row: usize, answers: &str) -> Version {
    let is_live = !is_dead(answers);
    let misses = if is_live { misses(answers) } else { Vec::new() };
    Version {
        row,
        name: format!("{problem}/{row:05}"),
        problem: problem.to_owned(),
        is_live,
        inputs: Some(answers.len()),
        has_outputs: true,
        has_reference: true,
        failures: misses.len(),
        misses,
        ..Version::default()
    }
}

fn misses(answers: &str) -> Vec<Miss> {
    let mut misses = Vec::new();
    for (input, answer) in answers.bytes().enumerate() {
        if answer != b'.' {
            let answer = is_value(answer).then_some(answer.into());
            misses.push(Miss { input, inputs: 1, answer, breaks_a_check: false });
        }
    }
    misses
}

fn is_dead(answers: &str) -> bool {
    answers.starts_with('D')
}

/// A crash or a time-out is no value, and agrees with nothing.
fn is_value(answer: u8) -> bool {
    !b"xt".contains(&answer)
}

fn with_group<T>(problems: &[&[&str]], measure: impl Fn(&Group) -> T) -> T {
    let mut versions = Vec::new();
    for (problem, written) in problems.iter().enumerate() {
        versions.extend(versions_of(&problem.to_string(), written));
    }
    measure(&Group::new(&versions.iter().collect_vec()))
}

fn pooled(problems: &[&[&str]], n: usize) -> Figures {
    with_group(problems, |group| Figures::new(group, n))
}

fn estimates(figures: &Figures) -> [(&'static str, Option<Estimate>); 13] {
    let voting = &figures.voting;
    [
        ("dead_rate", Some(figures.dead_rate)),
        ("lambda", figures.lambda),
        ("lambda_all", figures.lambda_all),
        ("defective_share", figures.defective_share),
        ("variance", figures.variance),
        ("disagreement", figures.disagreement),
        ("flagged", voting.flagged),
        ("majority_wrong", voting.majority_wrong),
        ("silent", voting.silent),
        ("catch_rate", voting.catch_rate),
        ("false_alarm", voting.false_alarm),
        ("coverage", voting.coverage),
        ("caught", voting.caught),
    ]
}
