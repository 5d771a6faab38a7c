//! One finding, on the smallest input that shows it.

use nxlab_core::error::Result;

use super::comparator::{Comparator, Comparison};
use super::shrink::smallest;
use crate::judge::{FindingSignature, PeerVerdict};

/// An input is run this many more times in order to see whether its answers vary.
const REPEATS: usize = 5;

pub struct SearchFinding {
    pub signature: FindingSignature,
    pub comparison: Comparison,
    /// How many of the inputs tried showed it.
    pub inputs: usize,
    /// Whether it showed after other calls, and doesn't alone.
    pub depends_on_order: bool,
    /// Whether no simpler input that was tried shows it, and none was left untried.
    pub is_minimal: bool,
}

impl SearchFinding {
    /// Shrinks the first of the `examples` that shows the finding alone. There must be at least one.
    pub(super) fn shrunk(
        comparator: &Comparator,
        signature: &FindingSignature,
        inputs: usize,
        examples: &[Comparison],
    ) -> Result<Self> {
        let verdict = PeerVerdict::Finding(signature.clone());
        let signature = signature.clone();
        for example in examples {
            if let Some(shrunk) = smallest(comparator, &example.input, &|comparison| comparison.verdict == verdict)? {
                return Ok(Self {
                    signature,
                    comparison: shrunk.comparison,
                    inputs,
                    depends_on_order: false,
                    is_minimal: shrunk.is_minimal,
                });
            }
        }
        Ok(Self { signature, comparison: examples[0].clone(), inputs, depends_on_order: true, is_minimal: false })
    }

    /// Whether every version gives its input different answers in different processes, so that the finding is chance.
    pub(crate) fn is_chance(&self, comparator: &Comparator) -> Result<bool> {
        if self.comparison.has_a_time_out() {
            return Ok(false);
        }
        let first = comparator.run_alone(&self.comparison.input)?.observations;
        let mut has_varied = vec![false; first.len()];
        for _ in 0..REPEATS {
            let again = comparator.run_alone(&self.comparison.input)?.observations;
            for (has_varied, (first, again)) in has_varied.iter_mut().zip(first.iter().zip(&again)) {
                *has_varied |= matches!((&first.measured, &again.measured), (Ok(_), Ok(_)))
                    && !comparator.judge.agree(first, again);
            }
        }
        Ok(!has_varied.contains(&false))
    }

    /// The finding on an input that is to stay as it is, if there is one.
    pub(crate) fn unshrunk(comparison: Comparison) -> Option<Self> {
        let PeerVerdict::Finding(signature) = comparison.verdict.clone() else {
            return None;
        };
        Some(Self { signature, comparison, inputs: 1, depends_on_order: false, is_minimal: false })
    }
}
