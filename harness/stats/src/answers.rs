//! Who agrees with whom among the live versions of one problem, with equal inputs folded together.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::Version;

/// The label of the right answer.
pub const RIGHT: u32 = 0;

pub struct Answers {
    pub live: usize,
    pub inputs: usize,
    /// Their `inputs` add up to the battery.
    pub patterns: Vec<Pattern>,
}

/// One way in which the versions split.
pub struct Pattern {
    /// How many inputs split them so.
    pub inputs: usize,
    /// For each version: [`RIGHT`], or one more than the first version with its answer.
    pub labels: Vec<u32>,
    /// How many versions have each label.
    sizes: Vec<u32>,
}

impl Pattern {
    fn new(labels: Vec<u32>, inputs: usize) -> Self {
        let mut sizes = vec![0; labels.len() + 1];
        labels.iter().for_each(|&label| sizes[label as usize] += 1);
        Self { inputs, labels, sizes }
    }

    pub fn size(&self, label: u32) -> usize {
        self.sizes[label as usize] as usize
    }

    pub fn failing(&self) -> usize {
        self.labels.len() - self.size(RIGHT)
    }

    /// The wrong answers that two or more versions give.
    pub fn shared_labels(&self) -> impl Iterator<Item = u32> {
        (1..).zip(&self.sizes[1..]).filter(|(_, size)| **size > 1).map(|(label, _)| label)
    }
}

impl Answers {
    pub fn new(live: &[&Version]) -> Self {
        let inputs = live.first().and_then(|entry| entry.inputs).unwrap_or(0);
        let mut counts = IndexMap::from([(vec![RIGHT; live.len()], inputs)]);
        let misses = (0_u32..).zip(live).map(|(member, entry)| entry.misses.iter().map(move |miss| (member, miss)));
        let misses = misses.kmerge_by(|(a, of_a), (b, of_b)| (of_a.input, a) < (of_b.input, b));
        for (_, misses) in &misses.chunk_by(|(_, miss)| miss.input) {
            let (mut labels, mut given, mut inputs) = (vec![RIGHT; live.len()], HashMap::new(), 0);
            for (member, miss) in misses {
                labels[member as usize] =
                    miss.answer.map_or(member + 1, |answer| *given.entry(answer).or_insert(member + 1));
                inputs = miss.inputs as usize;
            }
            *counts.entry(labels).or_default() += inputs;
            counts[0] -= inputs;
        }
        let patterns = counts.into_iter().filter(|(_, inputs)| *inputs > 0);
        Self {
            live: live.len(),
            inputs,
            patterns: patterns.map(|(labels, inputs)| Pattern::new(labels, inputs)).collect(),
        }
    }

    /// The most versions that fail any one input.
    pub fn most_failing_together(&self) -> usize {
        self.patterns.iter().map(Pattern::failing).max().unwrap_or(0)
    }

    /// The others that give this version's answer on every input that it fails. `None` where it fails none.
    pub fn accomplices(&self, member: usize) -> Option<Vec<usize>> {
        let mut failed = self.patterns.iter().filter(|pattern| pattern.labels[member] != RIGHT).peekable();
        failed.peek()?;
        let mut others: Vec<usize> = (0..self.live).filter(|&other| other != member).collect();
        failed.for_each(|pattern| others.retain(|&other| pattern.labels[other] == pattern.labels[member]));
        Some(others)
    }
}
