//! Who agrees with whom among the live versions of one problem, with equal inputs folded together.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::{Miss, Version};

/// The label of the right answer.
pub const RIGHT: u32 = 0;

/// The answers of one problem's live versions. A *member* is a version's position among them.
pub struct Answers {
    pub live: usize,
    /// The size of the battery.
    pub inputs: usize,
    /// The patterns' `inputs` add up to the battery.
    pub patterns: Vec<AgreementPattern>,
}

/// One way in which the versions split into groups of equal answers.
pub struct AgreementPattern {
    /// How many inputs split them in this way.
    pub inputs: usize,
    /// Each member's label is [`RIGHT`], or one more than the first member that gives the same wrong answer.
    pub labels: Vec<u32>,
    /// How many members have each label.
    group_sizes: Vec<u32>,
}

impl AgreementPattern {
    fn new(labels: Vec<u32>, inputs: usize) -> Self {
        let mut group_sizes = vec![0; labels.len() + 1];
        for &label in &labels {
            group_sizes[label as usize] += 1;
        }
        Self { inputs, labels, group_sizes }
    }

    /// How many members give the answer with this label.
    pub fn group_size(&self, label: u32) -> usize {
        self.group_sizes[label as usize] as usize
    }

    /// How many members give a wrong answer.
    pub fn failing(&self) -> usize {
        self.labels.len() - self.group_size(RIGHT)
    }

    /// The labels of the wrong answers that two or more members give.
    pub fn shared_labels(&self) -> impl Iterator<Item = u32> {
        let wrong_labels = RIGHT + 1..self.group_sizes.len() as u32;
        wrong_labels.filter(|&label| self.group_size(label) > 1)
    }
}

impl Answers {
    pub fn new(live: &[&Version]) -> Self {
        let battery = live.first().and_then(|version| version.inputs).unwrap_or(0);
        // Every input starts in the first pattern, where all are right, and leaves it if any version misses it.
        let mut inputs_by_labels = IndexMap::from([(vec![RIGHT; live.len()], battery)]);
        for (_, misses) in &misses_by_input(live).chunk_by(|(_, miss)| miss.input) {
            let mut labels = vec![RIGHT; live.len()];
            let mut label_by_answer = HashMap::new();
            let mut inputs = 0;
            for (member, miss) in misses {
                let new_label = member as u32 + 1;
                labels[member] = match miss.answer {
                    Some(answer) => *label_by_answer.entry(answer).or_insert(new_label),
                    None => new_label,
                };
                inputs = miss.inputs as usize;
            }
            *inputs_by_labels.entry(labels).or_default() += inputs;
            inputs_by_labels[0] -= inputs;
        }
        let patterns = inputs_by_labels
            .into_iter()
            .filter(|(_, inputs)| *inputs > 0)
            .map(|(labels, inputs)| AgreementPattern::new(labels, inputs))
            .collect();
        Self { live: live.len(), inputs: battery, patterns }
    }

    /// The largest number of versions that fail any one input.
    pub fn max_coincident_failures(&self) -> usize {
        self.patterns.iter().map(AgreementPattern::failing).max().unwrap_or(0)
    }

    /// The other members that mask this member's faults, in order: they give its answer on every input that it
    /// fails. Returns `None` if it fails no input.
    pub fn masking_members(&self, member: usize) -> Option<Vec<usize>> {
        let mut failed = self.patterns.iter().filter(|pattern| pattern.labels[member] != RIGHT).peekable();
        failed.peek()?;
        let mut others: Vec<usize> = (0..self.live).filter(|&other| other != member).collect();
        for pattern in failed {
            others.retain(|&other| pattern.labels[other] == pattern.labels[member]);
        }
        Some(others)
    }
}

/// Every miss with its member, in order of input and then of member.
fn misses_by_input<'a>(live: &[&'a Version]) -> impl Iterator<Item = (usize, &'a Miss)> {
    live.iter()
        .enumerate()
        .map(|(member, &version)| version.misses.iter().map(move |miss| (member, miss)))
        .kmerge_by(|(member_a, miss_a), (member_b, miss_b)| (miss_a.input, member_a) < (miss_b.input, member_b))
}
