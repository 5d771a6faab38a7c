//! Runs many inputs, and keeps count of how they went, with the smallest examples of each way of splitting.
//!
//! Inputs run in haste. Those that time out so are put aside, and run again with the whole budget if there is time.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use indexmap::IndexMap;
use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::value::Value;
use rayon::prelude::*;
use serde::Serialize;

use super::comparator::{Comparator, Comparison, Pace};
use super::finding::Finding;
use super::simpler::size;
use super::way::{FindingSignature, Verdict};

/// Each starts from a fresh process or instance.
pub const BATCH: usize = 1024;
/// Kept of each way, in case the smallest depends on what ran before it.
const EXAMPLES: usize = 4;
/// After this many calls have used their whole budget, the slow inputs that are left are not tried.
const MAX_TIME_OUTS: usize = 4;
/// Fewer are waited for once there is something to report.
const MAX_TIME_OUTS_AFTER_A_FINDING: usize = 2;
const MAX_FINDINGS: usize = 20;

pub struct FindingCollector<'a> {
    pub comparator: &'a Comparator<'a>,
    pub tally: Tally,
    /// Hashes, since a long search has many millions.
    seen: HashSet<u64>,
    hasher: RandomState,
    slow: Vec<Value>,
    /// How many inputs went each way, and the smallest of them.
    ways: IndexMap<FindingSignature, (usize, Vec<Comparison>)>,
}

/// Each distinct input counts once.
#[derive(Default, Serialize)]
pub struct Tally {
    /// Those that agreed, and those behind a finding.
    #[serde(rename = "inputs")]
    pub compared: usize,
    pub nobody_answers: usize,
    pub unopposed: usize,
    pub too_slow: usize,
    pub inconclusive: usize,
    /// The smallest that nobody answers.
    #[serde(skip)]
    pub unanswered: Option<Comparison>,
    /// The first reason.
    pub why_inconclusive: Option<String>,
}

impl Tally {
    pub fn and(self, other: Self) -> Self {
        Self {
            compared: self.compared + other.compared,
            nobody_answers: self.nobody_answers + other.nobody_answers,
            unopposed: self.unopposed + other.unopposed,
            too_slow: self.too_slow + other.too_slow,
            inconclusive: self.inconclusive + other.inconclusive,
            unanswered: self.unanswered.or(other.unanswered),
            why_inconclusive: self.why_inconclusive.or(other.why_inconclusive),
        }
    }
}

impl<'a> FindingCollector<'a> {
    pub fn new(comparator: &'a Comparator<'a>) -> Self {
        let (tally, seen, hasher, slow, ways) = Default::default();
        Self { comparator, tally, seen, hasher, slow, ways }
    }

    pub fn ways(&self) -> usize {
        self.ways.len()
    }

    /// How many of the inputs compared went one of those ways.
    pub fn behind_findings(&self) -> usize {
        self.ways.values().map(|(count, _)| count).sum()
    }

    /// Neither runs nor counts these from now on.
    pub fn skip(&mut self, inputs: impl Iterator<Item = Value>) {
        self.seen.extend(inputs.map(|input| self.hasher.hash_one(&input)));
    }

    /// Skips the inputs that it has had. Returns the position of each one that was the first of its way.
    pub fn add(&mut self, inputs: &[Value]) -> Result<Vec<usize>> {
        let mut is_fresh = |input: &Value| self.seen.insert(self.hasher.hash_one(input));
        let fresh = inputs.iter().enumerate().filter(|(_, input)| is_fresh(input)).collect_vec();
        let mut firsts = Vec::new();
        for batch in fresh.chunks(BATCH) {
            let inputs = batch.iter().map(|(_, input)| (*input).clone()).collect_vec();
            for (round, (position, _)) in self.comparator.play(&inputs, Pace::Hasty)?.into_iter().zip(batch) {
                let ways = self.ways();
                if round.has_a_time_out() {
                    self.slow.push(round.input)
                } else {
                    self.note(round)
                }
                firsts.extend((self.ways() > ways).then_some(*position));
            }
        }
        Ok(firsts)
    }

    /// With the whole budget, and only this input.
    pub fn add_alone(&mut self, input: &Value) -> Result<Comparison> {
        let round = self.comparator.play_alone(input)?;
        self.note(round.clone());
        Ok(round)
    }

    /// The largest input goes first, as the likeliest never to finish. It and the smallest run even past `deadline`.
    pub fn run_the_slow_inputs(&mut self, deadline: Instant) -> Result<()> {
        let mut waiting: VecDeque<Value> = self.slow.drain(..).sorted_by_cached_key(size).collect();
        waiting.rotate_right(waiting.len().min(1));
        let (mut tried, mut time_outs, mut stride) = (0, 0, 1);
        while !waiting.is_empty() && time_outs < self.most_time_outs() && (tried < 2 || Instant::now() < deadline) {
            let inputs = waiting.iter().take(stride).cloned().collect_vec();
            // Only the first time-out of a batch is sure to have had the whole budget.
            let rounds = self
                .comparator
                .play(&inputs, Pace::Patient)?
                .into_iter()
                .take_while_inclusive(|round| !round.has_a_time_out());
            for round in rounds {
                waiting.pop_front();
                (tried, time_outs) = (tried + 1, time_outs + usize::from(round.has_a_time_out()));
                stride = if round.has_a_time_out() || tried < 2 { 1 } else { (stride + 1).min(BATCH / 16) };
                self.note(round);
            }
        }
        self.tally.too_slow += waiting.len();
        Ok(())
    }

    fn most_time_outs(&self) -> usize {
        if self.ways.is_empty() { MAX_TIME_OUTS } else { MAX_TIME_OUTS_AFTER_A_FINDING }
    }

    fn note(&mut self, round: Comparison) {
        let tally = &mut self.tally;
        match round.verdict.clone() {
            Verdict::Agreed => tally.compared += 1,
            Verdict::Unopposed => tally.unopposed += 1,
            Verdict::TooSlow => tally.too_slow += 1,
            Verdict::NobodyAnswers => {
                tally.nobody_answers += 1;
                tally.unanswered = tally.unanswered.take().into_iter().chain([round]).min_by_key(|it| size(&it.input));
            }
            Verdict::Inconclusive(reason) => {
                tally.inconclusive += 1;
                tally.why_inconclusive.get_or_insert(reason);
            }
            Verdict::Finding(way) => {
                tally.compared += 1;
                let (count, examples) = self.ways.entry(way).or_default();
                *count += 1;
                examples.push(round);
                examples.sort_by_cached_key(|example| size(&example.input));
                examples.truncate(EXAMPLES);
            }
        }
    }

    /// One for each way, up to a limit, the smallest first.
    pub fn findings(&self) -> Result<Vec<Finding>> {
        let ways = self.ways.iter().sorted_by_cached_key(|(_, (_, examples))| size(&examples[0].input));
        let ways = ways.take(MAX_FINDINGS).collect_vec();
        let findings =
            ways.into_par_iter().map(|(way, (count, examples))| Finding::new(self.comparator, way, *count, examples));
        let findings: Vec<Finding> = findings.collect::<Result<_>>()?;
        Ok(findings.into_iter().sorted_by_cached_key(|finding| size(&finding.round.input)).collect())
    }
}
