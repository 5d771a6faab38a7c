//! A version is written with one character for each input: `.` is right, `x` a crash, `t` a time-out, and any other
//! a wrong value. One that starts with `D` is dead.

mod coverage;
mod enumeration;
mod worked;

use itertools::Itertools;

use super::{Estimate, Figures, Group};
use crate::{Miss, Version};

fn entries(problem: &str, versions: &[impl AsRef<str>]) -> Vec<Version> {
    let entry = |(row, answers): (usize, &str)| {
        let is_live = !answers.starts_with('D');
        let wrong = answers.bytes().enumerate().filter(|&(_, answer)| is_live && answer != b'.');
        let miss = |(input, answer): (usize, u8)| Miss {
            input,
            inputs: 1,
            answer: (!b"xt".contains(&answer)).then_some(answer.into()),
            breaks_a_check: false,
        };
        Version {
            row,
            name: format!("{problem}/{row:05}"),
            problem: problem.to_owned(),
            is_live,
            inputs: Some(answers.len()),
            has_outputs: true,
            has_reference: true,
            failures: wrong.clone().count(),
            misses: wrong.map(miss).collect(),
            ..Version::default()
        }
    };
    versions.iter().map(AsRef::as_ref).enumerate().map(entry).collect()
}

fn with_group<T>(problems: &[&[&str]], measure: impl Fn(&Group) -> T) -> T {
    let all = problems.iter().enumerate().flat_map(|(problem, versions)| entries(&problem.to_string(), versions));
    measure(&Group::new(&all.collect_vec().iter().collect_vec()))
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
