//! Suggests inputs from the code under test: from its constants, its examples, and what earlier inputs reached in it.
//!
//! It runs copies of the versions that have probes. They only suggest, and every verdict comes from the versions.

mod operands;
mod pool;
mod slow;

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use itertools::{Itertools, izip};
use nxlab_core::error::Result;
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;
use nxlab_exec::substrate::{Runtime, Trace, TracedProgram};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::coverage::{Coverage, CoverageMeter};
use super::mutation::Mutator;
use super::size::size;
use super::{Steering, VersionSource};
use crate::battery::{Battery, Constants, InputSpace};
use operands::towards_the_other_operand;
use pool::{InputPool, PooledInput};
use slow::SlowSizes;

/// Some functions have few inputs, so it gives up after this many tries for each that is wanted.
const TRIES_PER_INPUT: usize = 10;
/// Tracing a batch may take this many times as long as comparing it did, and at least the minimum.
const TRACING_FACTOR: u32 = 8;
const MIN_TRACING_TIME: Duration = Duration::from_millis(500);
/// A call that takes this long with its probes is nothing to build on.
const SLOW_TRACED_CALL: Duration = Duration::from_millis(20);

pub struct Guide<'a> {
    meter: CoverageMeter<'a>,
    /// For each traced version and each of its probes, this says whether another version lacks the probe's line.
    is_telling: Vec<Vec<bool>>,
    mutator: Mutator,
    pool: InputPool,
    examples: Vec<Value>,
    slow_sizes: SlowSizes,
    /// Only hashes are kept, since a long search has many millions of inputs.
    tried: HashSet<u64>,
    hasher: RandomState,
}

impl<'a> Guide<'a> {
    pub fn new(versions: &[&VersionSource], problem: &'a Problem, runtime: &'a Runtime, seed: u64) -> Result<Self> {
        let meter = CoverageMeter::new(versions, problem, runtime)?;
        let constants_of = |it: &&VersionSource| it.language.constants(&it.source, &it.function, it.module.as_deref());
        let constants = Constants::of_versions(&versions.iter().map(constants_of).collect_vec());
        Ok(Self {
            is_telling: telling_probes(&meter),
            meter,
            mutator: Mutator::new(InputSpace::of(problem), constants, nxlab_stats::generator(seed, &"guide")),
            pool: InputPool::default(),
            examples: problem.cases.iter().map(|case| case.input.clone()).collect(),
            slow_sizes: SlowSizes::default(),
            tried: HashSet::new(),
            hasher: RandomState::new(),
        })
    }

    /// Returns up to `count` inputs that are within the bounds, and have not been tried. They are not yet normalized.
    pub fn suggest(&mut self, count: usize) -> Vec<Value> {
        let mut inputs = Vec::with_capacity(count);
        for _ in 0..count * TRIES_PER_INPUT {
            if let Some(input) = self.candidate().filter(|input| self.is_worth_a_try(input)) {
                inputs.push(input);
            }
            if inputs.len() == count {
                break;
            }
        }
        inputs
    }

    /// Says no to an input that it has been asked about before, and to most that are likely to be slow.
    pub fn is_worth_a_try(&mut self, input: &Value) -> bool {
        self.slow_sizes.allows(input) && self.tried.insert(self.hasher.hash_one(input))
    }

    /// Traces a batch that has been compared in this much time. Returns the inputs that reached something new.
    pub fn learn(&mut self, inputs: Vec<Value>, timed_out: &[Value], comparing_time: Duration) -> Result<Vec<Value>> {
        let timed_out: HashSet<&Value> = timed_out.iter().collect();
        timed_out.iter().for_each(|input| self.slow_sizes.add(input, true));
        let quick = inputs.into_iter().filter(|input| !timed_out.contains(input)).collect();
        self.trace(quick, MIN_TRACING_TIME.max(comparing_time * TRACING_FACTOR))
    }

    /// Learns from a battery that the versions have passed.
    pub fn start_from(&mut self, battery: &Battery, allowance: Duration) -> Result<()> {
        let inputs = self.meter.take_from(battery);
        self.trace(inputs, allowance)?;
        Ok(())
    }

    /// Traces inputs that have been judged, within the `allowance`. Returns those that reached something new.
    fn trace(&mut self, mut inputs: Vec<Value>, allowance: Duration) -> Result<Vec<Value>> {
        // A process reports a feature only for the first input that has it, which is then the smallest.
        inputs.sort_by_cached_key(size);
        let traces = self.meter.trace(&inputs, allowance)?;
        let mut advances = Vec::new();
        for (input, traces) in izip!(inputs, traces) {
            let is_slow = traces.iter().any(|trace| trace.cost >= SLOW_TRACED_CALL);
            self.slow_sizes.add(&input, is_slow);
            if !is_slow && self.add_to_the_pool(&input, &traces) {
                advances.push(input);
            }
        }
        Ok(advances)
    }

    /// Takes note of inputs that were judged, and are too slow to trace.
    pub fn count_as_untraced(&mut self, inputs: usize) {
        self.meter.count_as_untraced(inputs);
    }

    pub fn has_avoided_slow_sizes(&self) -> bool {
        self.slow_sizes.refused > 0
    }

    pub fn coverage(&self) -> Vec<Coverage> {
        self.meter.coverage()
    }

    pub fn steering(&self) -> Steering {
        Steering { sources: self.meter.programs().count(), executions: self.meter.traced_inputs() as u64 }
    }

    fn add_to_the_pool(&mut self, input: &Value, traces: &[Trace]) -> bool {
        if traces.iter().all(|trace| trace.features.is_empty()) {
            return false;
        }
        let comparisons = traces.iter().flat_map(|trace| &trace.comparisons);
        let comparisons = comparisons.filter(|(left, right)| *left != Value::Null && *right != Value::Null);
        let pooled = PooledInput::new(input.clone(), comparisons.unique().cloned().collect());
        let mut is_an_advance = false;
        for (version, trace) in traces.iter().enumerate() {
            for &feature in trace.features.iter().filter(|feature| !feature.is_from_loading()) {
                is_an_advance |= self.pool.add(version, feature, self.is_telling[version][feature.probe], &pooled);
            }
        }
        // A table that the code works out as it loads shows only here.
        let tables = pooled.comparisons.iter().filter(|(_, right)| is_an_advance && !right.parts().is_empty());
        tables.for_each(|(_, table)| self.mutator.drawer.constants.add(table));
        is_an_advance
    }

    fn candidate(&mut self) -> Option<Value> {
        let generator = &mut self.mutator.drawer.generator;
        let parent = self.pool.choose(generator);
        let donor = self.pool.choose(generator);
        let example = self.examples.choose(generator);
        let donor = donor.as_ref().map(|donor| &donor.input).or(example).unwrap_or(&Value::Null);
        let comparison = parent.as_ref().and_then(|parent| parent.comparisons.choose(generator));
        match (generator.random_range(0..100), &parent, example, comparison) {
            (..15, _, Some(example), _) | (..50, None, Some(example), _) => self.mutator.mutated(example, donor),
            (15..30, Some(parent), _, Some(operands)) => {
                let changed = towards_the_other_operand(&parent.input, operands, &mut self.mutator.drawer)?;
                self.mutator.admit(changed)
            }
            (..72, Some(parent), ..) => self.mutator.mutated(&parent.input, donor),
            _ => self.mutator.fresh(),
        }
    }
}

/// Two versions that share most of their lines can only differ through the others.
fn telling_probes(meter: &CoverageMeter) -> Vec<Vec<bool>> {
    let lines_of = |text| str::lines(text).map(str::trim).collect_vec();
    let files = meter.programs().map(|it| it.files.iter().map(|file| lines_of(&file.text)).collect_vec()).collect_vec();
    let line_sets = files.iter().map(|files| files.iter().flatten().collect::<HashSet<_>>()).collect_vec();
    let is_telling = |line: &&str| line_sets.iter().any(|lines| !lines.contains(line));
    let of_a_version = |(program, files): (&TracedProgram, &Vec<Vec<&str>>)| {
        let lines = program.probes.iter().map(|probe| files[probe.file].get(probe.spans.first()?.first_line - 1));
        lines.map(|line| line.is_some_and(is_telling)).collect()
    };
    izip!(meter.programs(), &files).map(of_a_version).collect()
}
