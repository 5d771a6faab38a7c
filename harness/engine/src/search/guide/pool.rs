//! The inputs that a search builds on: for each thing that a probe has seen, the smallest input and the latest.

use std::sync::Arc;

use indexmap::IndexMap;
use nxlab_core::value::Value;
use nxlab_exec::substrate::Feature;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use crate::search::size::{InputSize, size};

/// The position of a version, and of one of its probes.
type ProbeKey = (usize, usize);

pub struct PooledInput {
    pub input: Value,
    /// These are the operands of the comparisons that it led to.
    pub comparisons: Vec<(Value, Value)>,
    size: InputSize,
}

#[derive(Default)]
pub struct InputPool {
    /// Each probe has an entry for each detail that it has reported.
    by_probe: IndexMap<ProbeKey, IndexMap<u8, FeatureInputs>>,
    /// These are the positions in `by_probe` of the probes on lines that another version lacks.
    telling_probes: Vec<usize>,
}

struct FeatureInputs {
    smallest: Arc<PooledInput>,
    latest: Arc<PooledInput>,
}

impl PooledInput {
    pub fn new(input: Value, comparisons: Vec<(Value, Value)>) -> Arc<Self> {
        Arc::new(Self { size: size(&input), input, comparisons })
    }
}

impl InputPool {
    /// Returns whether the feature is new.
    pub fn add(&mut self, version: usize, feature: Feature, is_telling: bool, input: &Arc<PooledInput>) -> bool {
        let entry = self.by_probe.entry((version, feature.probe));
        let position = entry.index();
        let details = entry.or_default();
        if is_telling && details.is_empty() {
            self.telling_probes.push(position);
        }
        let Some(known) = details.get_mut(&feature.detail) else {
            details.insert(feature.detail, FeatureInputs { smallest: input.clone(), latest: input.clone() });
            return true;
        };
        if input.size < known.smallest.size {
            known.smallest = input.clone();
        }
        known.latest = input.clone();
        false
    }

    /// Every probe is as likely as another, however seldom it runs. Those that were reached last get more turns.
    pub fn choose(&self, generator: &mut ChaCha8Rng) -> Option<Arc<PooledInput>> {
        let count = self.by_probe.len();
        let position = match generator.random_range(0..3) {
            _ if count == 0 => return None,
            0 if !self.telling_probes.is_empty() => *self.telling_probes.choose(generator)?,
            1 => generator.random_range(count - count.div_ceil(4)..count),
            _ => generator.random_range(..count),
        };
        let details = &self.by_probe[position];
        let first = if generator.random() { 0 } else { details.len() / 2 };
        let inputs = &details[generator.random_range(first..details.len())];
        Some(if generator.random() { &inputs.smallest } else { &inputs.latest }.clone())
    }
}
