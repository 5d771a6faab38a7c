//! Learns which sizes of argument make calls slow, since a few hundred time-outs would use up a whole search.

use std::collections::HashMap;

use itertools::{Itertools, izip};
use nxlab_core::value::{Float, Value};

/// A size counts as slow once this many of its inputs were, and they are at least a share of one in so many.
const MIN_SLOW_INPUTS: usize = 2;
const SLOW_ONE_IN: usize = 20;
/// Of the inputs that are expected to be slow, one in so many is tried even so.
const TRIED_ONE_IN: usize = 500;

/// For each argument, this has the class of its largest number, of its lowest negative one, and of its length.
/// It also says whether the argument is 0, since a loop that steps by that never ends.
type SizeClasses = Vec<u8>;

#[derive(Default)]
pub struct SlowSizes {
    counts: HashMap<SizeClasses, SizeCounts>,
    slow_sizes: Vec<SizeClasses>,
    /// So many inputs were expected to be slow. All but a few of them were left out.
    pub refused: usize,
}

#[derive(Default)]
struct SizeCounts {
    tried: usize,
    slow: usize,
}

impl SlowSizes {
    pub fn add(&mut self, input: &Value, is_slow: bool) {
        let classes = size_classes(input);
        // If the smallest inputs are slow too, size says nothing.
        let is_the_smallest = classes.iter().all(|&class| class == 0);
        let counts = self.counts.entry(classes.clone()).or_default();
        counts.tried += 1;
        counts.slow += usize::from(is_slow);
        let counts_as_slow = counts.slow >= MIN_SLOW_INPUTS && counts.slow * SLOW_ONE_IN >= counts.tried;
        if is_slow && counts_as_slow && !is_the_smallest && !self.slow_sizes.contains(&classes) {
            self.slow_sizes.push(classes);
        }
    }

    /// An input is expected to be slow if it is in every way as large as a size that was.
    pub fn allows(&mut self, input: &Value) -> bool {
        if self.slow_sizes.is_empty() {
            return true;
        }
        let classes = size_classes(input);
        if !self.slow_sizes.iter().any(|slow| izip!(&classes, slow).all(|(own, slow)| own >= slow)) {
            return true;
        }
        self.refused += 1;
        self.refused.is_multiple_of(TRIED_ONE_IN)
    }
}

fn size_classes(input: &Value) -> SizeClasses {
    let class_among = |size: f64, limits: &[f64]| limits.iter().filter(|&&limit| size > limit).count() as u8;
    let of_an_argument = |argument: &Value| {
        let mut sizes = ArgumentSizes::default();
        sizes.add(argument);
        [
            class_among(sizes.highest, &[20.0, 2e3, 1e5, 1e7]),
            class_among(-sizes.lowest, &[0.0, 2e3, 1e7]),
            u8::from(*argument == Value::Int(0)),
            class_among(sizes.parts as f64, &[12.0, 24.0, 150.0]),
        ]
    };
    input.parts().into_iter().flat_map(of_an_argument).collect_vec()
}

#[derive(Default)]
struct ArgumentSizes {
    highest: f64,
    lowest: f64,
    parts: usize,
}

impl ArgumentSizes {
    fn add(&mut self, value: &Value) {
        self.parts += 1;
        let number = match value {
            Value::Int(number) => *number as f64,
            Value::Float(Float(number)) => *number,
            Value::BigInt(_) => f64::MAX,
            Value::String(text) => return self.parts += text.len(),
            Value::Bytes(bytes) => return self.parts += bytes.len(),
            other => return other.parts().into_iter().for_each(|part| self.add(part)),
        };
        self.highest = self.highest.max(number);
        self.lowest = self.lowest.min(number);
    }
}
