//! What the page holds of each problem: its spec, an account of each version, and their answers to the same inputs.

use std::collections::BTreeSet;

use itertools::Itertools;
use nxlab_core::error::{Doing, Result};
use nxlab_engine::record::{DEFAULT_EXAMPLES, Details, FailingExample, MAX_SHARED_INPUTS, shared_inputs};
use nxlab_stats::{Column, Matrix, Version};
use rayon::prelude::*;
use serde::Serialize;

use super::packed::packed;
use crate::counts::Verdict;
use crate::details::{Account, Extent, actual, shown};

/// From the most that a problem gets to the least.
const ALLOWANCES: [Allowance; 4] = [
    Allowance { max_chars: 20_000, max_examples: DEFAULT_EXAMPLES, max_shared: MAX_SHARED_INPUTS, texts: Texts::All },
    Allowance { max_chars: 4_000, max_examples: DEFAULT_EXAMPLES, max_shared: 30, texts: Texts::AllCode },
    Allowance { max_chars: 4_000, max_examples: 3, max_shared: 30, texts: Texts::SomeCode },
    Allowance { max_chars: 300, max_examples: 1, max_shared: 10, texts: Texts::SomeCode },
];
/// Versions are compared in a table, which a long value would make unreadable.
const MAX_SHARED_CHARS: usize = 300;
const MAX_SPEC_CHARS: usize = 20_000;

/// How much of one problem the page holds.
#[derive(Clone, Copy)]
struct Allowance {
    max_chars: usize,
    max_examples: usize,
    /// The number of inputs on which its versions are set side by side.
    max_shared: usize,
    texts: Texts,
}

#[derive(Clone, Copy, PartialEq)]
enum Texts {
    /// Every reply, and all the code.
    All,
    AllCode,
    /// Readers come for what went wrong. So of the right versions, only each model's first keeps its code.
    SomeCode,
}

#[derive(Serialize)]
struct Problem {
    spec: Option<String>,
    inputs: Vec<SharedInput>,
    versions: Vec<ShownVersion>,
}

#[derive(Serialize)]
struct SharedInput {
    arguments: String,
    expected: Option<String>,
}

#[derive(Serialize)]
struct ShownVersion {
    /// Its row of `versions.csv`.
    row: usize,
    word: &'static str,
    #[serde(flatten)]
    account: Account,
    /// What it did on the shared inputs that it fails, each after that input's place.
    answers: Vec<(usize, String)>,
}

/// Each problem in order of first appearance, packed. An empty text stands for one that there is no room for.
///
/// While they take more than `room`, the largest are cut down to the next allowance.
pub fn all(matrix: &Matrix, details: &dyn Details, room: usize) -> Result<Vec<String>> {
    let problems = matrix.groups(&[Column::Problem]);
    let pack = |versions: &[&Version], allowance| {
        let problem = Problem::new(versions, details, allowance)?;
        packed(&serde_json::to_vec(&problem).doing("write the report page")?)
    };
    let mut texts: Vec<String> =
        problems.par_iter().map(|versions| pack(versions, ALLOWANCES[0])).collect::<Result<_>>()?;
    let mut total: usize = texts.iter().map(String::len).sum();
    for allowance in ALLOWANCES[1..].iter().map(Some).chain([None]) {
        for index in (0..texts.len()).sorted_by_key(|&index| texts[index].len()).rev() {
            if total <= room {
                return Ok(texts);
            }
            let smaller = match allowance {
                Some(&allowance) => pack(&problems[index], allowance)?,
                None => String::new(),
            };
            total = total - texts[index].len() + smaller.len();
            texts[index] = smaller;
        }
    }
    Ok(texts)
}

impl Problem {
    fn new(versions: &[&Version], details: &dyn Details, allowance: Allowance) -> Result<Self> {
        let all_details = versions.iter().map(|version| details.of(version)).collect_vec();
        let mut shared = shared_inputs(&all_details.iter().collect_vec());
        shared.truncate(allowance.max_shared);
        let numbers: BTreeSet<usize> = shared.iter().filter_map(|example| example.input).collect();

        let is_right = |version: &Version| Verdict::of(version) == Verdict::Right;
        let right = versions.iter().filter(|version| is_right(version));
        let first_right_rows = right.unique_by(|version| &version.model).map(|version| version.row).collect_vec();

        // Like code compresses best side by side.
        let by_code = versions.iter().zip(&all_details).sorted_by_key(|(_, details)| &details.source.code);
        let mut shown_versions = Vec::new();
        for (version, its_details) in by_code {
            let mut answers = Vec::new();
            for failure in details.failures_on(version, &numbers)? {
                let place = shared.iter().position(|example| example.input == failure.input);
                answers.extend(place.zip(actual(&failure).map(|answer| shown(&answer, MAX_SHARED_CHARS))));
            }
            answers.sort();
            let extent = Extent {
                max_chars: allowance.max_chars,
                max_examples: allowance.max_examples,
                has_the_reply: allowance.texts == Texts::All,
                has_the_code: allowance.texts != Texts::SomeCode
                    || !is_right(version)
                    || first_right_rows.contains(&version.row),
            };
            let account = Account::new(version, its_details, extent);
            shown_versions.push(ShownVersion { row: version.row, word: Verdict::of(version).word(), account, answers });
        }
        Ok(Self {
            spec: details.spec(&versions[0].problem).map(cut_spec),
            inputs: shared.into_iter().map(SharedInput::new).collect(),
            versions: shown_versions,
        })
    }
}

impl SharedInput {
    fn new(example: &FailingExample) -> Self {
        let arguments = match &example.arguments {
            Some(arguments) => shown(arguments, MAX_SHARED_CHARS),
            None => format!("input {}", example.input.unwrap_or_default()),
        };
        Self { arguments, expected: example.expected.as_ref().map(|expected| shown(expected, MAX_SHARED_CHARS)) }
    }
}

fn cut_spec(spec: &str) -> String {
    match spec.char_indices().nth(MAX_SPEC_CHARS) {
        Some((end, _)) => format!("{}…", &spec[..end]),
        None => spec.to_owned(),
    }
}
