//! Ranks samples by the prompt's examples and then by agreement, and picks the first.

use std::cmp::Reverse;

use itertools::Itertools;

use super::AnswerTable;

/// What a pick may rest on. Only a study uses less than all there is.
#[derive(Clone, Copy)]
pub struct Evidence {
    pub uses_stated_answers: bool,
    /// Agreement counts on this many of the first inputs.
    pub inputs: usize,
}

#[derive(Clone, Copy)]
pub struct Pick {
    pub sample: usize,
    pub examples_passed: usize,
    /// Whether it fails an example that counts.
    pub fails_an_example: bool,
    /// The share of the other samples that answer every input as it does. It is `None` without others, or inputs.
    pub agreement: Option<f64>,
    /// The best of the samples that answer some input differently.
    pub runner_up: Option<usize>,
}

impl Pick {
    /// `samples` are positions in the table. There must be at least one, and the earlier wins a tie.
    pub fn among(samples: &[usize], table: &AnswerTable, evidence: Evidence) -> Self {
        let ranked = ranked(samples, table, evidence);
        let sample = ranked[0];
        let others = &ranked[1..];
        let differs = |other: usize| table.splits(sample, other, evidence.inputs).next().is_some();
        // Samples that only fail alike, or were never compared, have shown no agreement.
        let shares_a_value = |other: usize| {
            (0..evidence.inputs).any(|input| table.has_a_value(sample, input) && table.has_a_value(other, input))
        };
        let agreeing = others.iter().filter(|&&other| shares_a_value(other) && !differs(other)).count();
        let is_measurable = !others.is_empty() && evidence.inputs > 0;
        let examples_passed = table.row(sample).examples_passed;
        Self {
            sample,
            examples_passed,
            fails_an_example: evidence.uses_stated_answers && examples_passed < table.inputs.examples(),
            agreement: is_measurable.then(|| agreeing as f64 / others.len() as f64),
            runner_up: others.iter().copied().find(|&other| differs(other)),
        }
    }

    /// Whether it passes every example, and has at least this agreement.
    pub fn meets(&self, min_agreement: f64) -> bool {
        !self.fails_an_example && self.agreement.is_some_and(|agreement| agreement >= min_agreement)
    }
}

/// Only the samples that pass the most examples vote. Each gives a vote to every answer that equals its own.
fn ranked(samples: &[usize], table: &AnswerTable, evidence: Evidence) -> Vec<usize> {
    let standing = |sample: usize| {
        let row = table.row(sample);
        (row.loads, if evidence.uses_stated_answers { row.examples_passed } else { 0 })
    };
    let best_standing = samples.iter().map(|&sample| standing(sample)).max();
    let voters = samples.iter().filter(|&&sample| Some(standing(sample)) == best_standing);
    let answers_of = |sample: usize| {
        let labels = table.row(sample).labels.iter().take(evidence.inputs).enumerate();
        labels.filter_map(|(input, label)| Some((input, (*label)?)))
    };
    let votes = voters.flat_map(|&voter| answers_of(voter)).counts();
    let score = |sample: usize| answers_of(sample).filter_map(|answer| votes.get(&answer)).sum::<usize>();
    samples.iter().copied().sorted_by_cached_key(|&sample| Reverse((standing(sample), score(sample)))).collect()
}
