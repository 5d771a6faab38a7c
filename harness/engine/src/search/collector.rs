//! Keeps count of how the inputs of a search went, with the smallest examples of each finding.
//!
//! Inputs run with a reduced budget. Those that time out so are put aside, and run again with the full budget if there
//! is time.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use indexmap::IndexMap;
use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::value::Value;
use nxlab_exec::substrate::Failure;
use rayon::prelude::*;
use serde::Serialize;

use super::comparator::{CallBudget, Comparator, Comparison};
use super::finding::SearchFinding;
use super::size::size;
use super::sources::{Collector, SEARCH_BATCH};
use super::uncompared::{Obstacle, Uncompared, Variety, only_overflows};
use crate::battery::BATCH;
use crate::judge::{FindingSignature, PeerVerdict};

/// So many examples of each finding are kept, in case the smallest depends on what ran before it.
const MAX_EXAMPLES: usize = 4;
/// After this many calls have used their full budget, the slow inputs that are left are not tried.
const MAX_TIME_OUTS: usize = 4;
/// Fewer are waited for once there is something to report.
const MAX_TIME_OUTS_AFTER_A_FINDING: usize = 2;
/// So many slow inputs are tried, each alone, even past the deadline.
const MIN_SLOW_INPUTS: usize = 2;
const MAX_SLOW_BATCH: usize = SEARCH_BATCH / 16;
const MAX_FINDINGS: usize = 20;

pub struct FindingCollector<'a> {
    pub comparator: &'a Comparator<'a>,
    pub tally: InputTally,
    pub uncompared: Uncompared,
    /// This has seen the inputs that were compared.
    pub variety: Variety,
    /// On these inputs every version raised alike.
    pub raising: NotedInputs,
    /// On so many inputs the versions agreed as far as an iterator was followed.
    pub cut_short: usize,
    /// For each version, these are the inputs on which the policy excuses its answer on Wasm.
    pub differing_on_wasm: Vec<NotedInputs>,
    /// In some sequence that was compared, these methods and attributes gave a result.
    pub members_that_returned: HashSet<String>,
    stops_at_first: bool,
    /// Only hashes are kept, since a long search has many millions of inputs.
    seen: HashSet<u64>,
    hasher: RandomState,
    slow_inputs: Vec<Value>,
    by_signature: IndexMap<FindingSignature, FindingExamples>,
}

/// Inputs that have something in common which is no finding.
#[derive(Clone, Default)]
pub struct NotedInputs {
    pub count: usize,
    pub smallest: Option<Comparison>,
}

impl NotedInputs {
    fn add(&mut self, comparison: &Comparison) {
        self.count += 1;
        if self.smallest.as_ref().is_none_or(|known| size(&comparison.input) < size(&known.input)) {
            self.smallest = Some(comparison.clone());
        }
    }
}

/// The inputs that have shown one finding.
#[derive(Default)]
struct FindingExamples {
    count: usize,
    /// The smallest comes first.
    smallest: Vec<Comparison>,
}

/// How the inputs of a search went. Each distinct input counts once.
#[derive(Clone, Debug, Default, Serialize)]
pub struct InputTally {
    /// This counts the inputs on which the versions agreed, and those behind a finding.
    #[serde(rename = "inputs")]
    pub compared: usize,
    /// On so many of those, every version raised.
    pub raised: usize,
    pub nobody_answers: usize,
    pub unopposed: usize,
    pub too_slow: usize,
    pub inconclusive: usize,
    /// This is the reason for the first inconclusive input.
    pub why_inconclusive: Option<String>,
}

impl InputTally {
    pub(crate) fn add(&mut self, other: Self) {
        self.compared += other.compared;
        self.raised += other.raised;
        self.nobody_answers += other.nobody_answers;
        self.unopposed += other.unopposed;
        self.too_slow += other.too_slow;
        self.inconclusive += other.inconclusive;
        if self.why_inconclusive.is_none() {
            self.why_inconclusive = other.why_inconclusive;
        }
    }
}

impl Collector for FindingCollector<'_> {
    /// Skips the inputs that it has had. An input is worth keeping if it is the first to show its finding.
    fn add(&mut self, inputs: Vec<Value>) -> Result<Vec<usize>> {
        let mut fresh_inputs = Vec::new();
        let mut fresh_positions = Vec::new();
        for (position, input) in inputs.into_iter().enumerate() {
            if self.seen.insert(self.hasher.hash_one(&input)) {
                fresh_inputs.push(input);
                fresh_positions.push(position);
            }
        }
        let mut firsts = Vec::new();
        for (batch, positions) in fresh_inputs.chunks(BATCH).zip(fresh_positions.chunks(BATCH)) {
            let comparisons = self.comparator.run(batch, CallBudget::Reduced)?;
            for (comparison, &position) in comparisons.into_iter().zip(positions) {
                if comparison.has_a_time_out() {
                    self.slow_inputs.push(comparison.input);
                    continue;
                }
                if only_overflows(&comparison, self.comparator.problem()) {
                    self.tally.nobody_answers += 1;
                    self.uncompared.add(Obstacle::Overflow, comparison);
                    continue;
                }
                let known = self.distinct_findings();
                self.record(comparison);
                if self.distinct_findings() > known {
                    firsts.push(position);
                }
            }
        }
        Ok(firsts)
    }

    fn has_enough(&self) -> bool {
        self.stops_at_first && self.distinct_findings() > 0
    }

    fn slow_inputs(&self) -> &[Value] {
        &self.slow_inputs
    }
}

impl<'a> FindingCollector<'a> {
    pub fn new(comparator: &'a Comparator<'a>, stops_at_first: bool) -> Self {
        Self {
            comparator,
            tally: InputTally::default(),
            uncompared: Uncompared::default(),
            variety: Variety::default(),
            raising: NotedInputs::default(),
            cut_short: 0,
            differing_on_wasm: vec![NotedInputs::default(); comparator.versions.len()],
            members_that_returned: HashSet::new(),
            stops_at_first,
            seen: HashSet::new(),
            hasher: RandomState::new(),
            slow_inputs: Vec::new(),
            by_signature: IndexMap::new(),
        }
    }

    pub fn distinct_findings(&self) -> usize {
        self.by_signature.len()
    }

    /// How many of the inputs compared showed a finding.
    pub fn inputs_behind_findings(&self) -> usize {
        self.by_signature.values().map(|examples| examples.count).sum()
    }

    /// Neither runs nor counts these inputs from now on.
    pub fn skip(&mut self, inputs: impl Iterator<Item = Value>) {
        self.seen.extend(inputs.map(|input| self.hasher.hash_one(&input)));
    }

    /// Returns the problem's own cases, less those that it has had or is to skip.
    pub(super) fn unseen_cases(&self) -> Vec<Value> {
        let inputs = self.comparator.problem().cases.iter().map(|case| &case.input);
        inputs.filter(|input| !self.seen.contains(&self.hasher.hash_one(input))).cloned().collect()
    }

    /// Runs only this input, with the full budget.
    pub(crate) fn add_alone(&mut self, input: &Value) -> Result<Comparison> {
        let comparison = self.comparator.run_alone(input)?;
        self.record(comparison.clone());
        Ok(comparison)
    }

    /// The largest input goes first, as the likeliest never to finish. It and the smallest run even past `deadline`.
    pub fn run_slow_inputs(&mut self, deadline: Instant) -> Result<()> {
        let mut waiting: VecDeque<Value> = self.slow_inputs.drain(..).sorted_by_cached_key(size).collect();
        if let Some(largest) = waiting.pop_back() {
            waiting.push_front(largest);
        }
        let mut tried = 0;
        let mut time_outs = 0;
        let mut batch_size = 1;
        while !waiting.is_empty() && time_outs < self.max_time_outs() {
            if tried >= MIN_SLOW_INPUTS && Instant::now() >= deadline {
                break;
            }
            let inputs = waiting.iter().take(batch_size).cloned().collect_vec();
            for comparison in self.comparator.run(&inputs, CallBudget::Full)? {
                let timed_out = comparison.has_a_time_out();
                self.record(comparison);
                waiting.pop_front();
                tried += 1;
                // Only the first time-out of a batch is sure to have had the full budget.
                if timed_out {
                    time_outs += 1;
                    batch_size = 1;
                    break;
                }
                if tried >= MIN_SLOW_INPUTS {
                    batch_size = MAX_SLOW_BATCH.min(batch_size + 1);
                }
            }
        }
        for input in waiting {
            self.record(Comparison { input, observations: Vec::new(), verdict: PeerVerdict::TooSlow });
        }
        Ok(())
    }

    /// Shrinks an example of each finding, up to a limit. The smallest comes first.
    pub fn findings(&self) -> Result<Vec<SearchFinding>> {
        let mut chosen = self.by_signature.iter().collect_vec();
        chosen.sort_by_cached_key(|(_, examples)| size(&examples.smallest[0].input));
        chosen.truncate(MAX_FINDINGS);
        let findings = chosen.into_par_iter().map(|(signature, examples)| {
            SearchFinding::shrunk(self.comparator, signature, examples.count, &examples.smallest)
        });
        let mut findings: Vec<SearchFinding> = findings.collect::<Result<_>>()?;
        findings.sort_by_cached_key(|finding| size(&finding.comparison.input));
        Ok(findings)
    }

    fn max_time_outs(&self) -> usize {
        if self.by_signature.is_empty() { MAX_TIME_OUTS } else { MAX_TIME_OUTS_AFTER_A_FINDING }
    }

    fn record(&mut self, comparison: Comparison) {
        for (noted, observation) in self.differing_on_wasm.iter_mut().zip(&comparison.observations) {
            if observation.is_excused_on_wasm {
                noted.add(&comparison);
            }
        }
        let tally = &mut self.tally;
        let (count, obstacle) = match comparison.verdict.clone() {
            PeerVerdict::Agreed => return self.record_agreement(&comparison),
            PeerVerdict::Finding(signature) => return self.record_finding(signature, comparison),
            PeerVerdict::Unopposed => (&mut tally.unopposed, Obstacle::Unopposed),
            PeerVerdict::TooSlow => (&mut tally.too_slow, Obstacle::TooSlow),
            PeerVerdict::TooLong => (&mut tally.too_slow, Obstacle::TooLong),
            PeerVerdict::NobodyAnswers => {
                let failures = comparison.observations.iter().filter_map(|seen| seen.measured.as_ref().err());
                (&mut tally.nobody_answers, Obstacle::NobodyAnswers(failures.map(Failure::name).unique().collect()))
            }
            PeerVerdict::Inconclusive(reason) => {
                tally.why_inconclusive.get_or_insert_with(|| reason.clone());
                (&mut tally.inconclusive, Obstacle::Inconclusive(reason))
            }
        };
        *count += 1;
        self.uncompared.add(obstacle, comparison);
    }

    fn record_agreement(&mut self, comparison: &Comparison) {
        self.tally.compared += 1;
        self.variety.add(&comparison.input);
        let mut answers = comparison.observations.iter().flat_map(|observation| &observation.measured);
        if let (Some(object), Some(answer)) = (self.comparator.problem().signature.sequence(), answers.clone().next()) {
            let calls = object.calls(&comparison.input).1.into_iter().zip(answer.parts());
            let returning = calls.filter(|(_, answer)| answer.exception().is_none());
            let names = returning.map(|(call, _)| &call.member.name).collect_vec();
            if names.is_empty() {
                self.tally.raised += 1;
            }
            self.members_that_returned.extend(names.into_iter().cloned());
        } else if answers.clone().any(|answer| answer.exception().is_some()) {
            self.tally.raised += 1;
            self.raising.add(comparison);
        } else if answers.any(Value::holds_a_cut_iterator) {
            self.cut_short += 1;
        }
    }

    fn record_finding(&mut self, signature: FindingSignature, comparison: Comparison) {
        self.tally.compared += 1;
        self.variety.add(&comparison.input);
        let examples = self.by_signature.entry(signature).or_default();
        examples.count += 1;
        examples.smallest.push(comparison);
        examples.smallest.sort_by_cached_key(|example| size(&example.input));
        examples.smallest.truncate(MAX_EXAMPLES);
    }
}
