//! The fast path of a Python version with basic types: values cross in `marshal`'s format, and the lab checks their types.
//!
//! An answer that doesn't plainly fit, such as a subclass or a wrong type, sends the version to the typed driver from
//! the start of the batch. So that driver alone decides what such an answer means.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytes::Bytes;
use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::problem::Signature;
use nxlab_core::value::{Type, marshal};

use super::{Batch, Budget, Failure, LoadedVersion};

pub struct MarshalledVersion<V> {
    marshalled: V,
    typed: V,
    input_type: Type,
    returns: Type,
    /// Once it has given an answer that doesn't fit, later batches would most likely be run twice too.
    has_misfitted: AtomicBool,
}

impl<V: LoadedVersion> MarshalledVersion<V> {
    pub fn new(marshalled: V, typed: V, signature: &Signature) -> Self {
        let input_type = signature.input_type();
        let returns = signature.returns.clone();
        Self { marshalled, typed, input_type, returns, has_misfitted: AtomicBool::new(false) }
    }

    fn run_marshalled(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let mut bytes = Vec::new();
        let mut ranges: Vec<Range<usize>> = Vec::with_capacity(inputs.len());
        for input in inputs {
            let start = bytes.len();
            marshal::from_wire(input, &self.input_type, &mut bytes);
            ranges.push(start..bytes.len());
        }
        self.marshalled.run(&ranges.into_iter().map(|range| &bytes[range]).collect_vec(), budget)
    }

    /// Rewrites the answers in the wire encoding. Returns `None` if one doesn't fit.
    fn with_typed_answers(&self, mut batch: Batch, budget: &Budget) -> Option<Batch> {
        let mut answers = Vec::new();
        let mut lengths = Vec::with_capacity(batch.outcomes.len());
        for outcome in &batch.outcomes {
            let start = answers.len();
            match outcome {
                Ok(answer) => marshal::to_wire(answer, &self.returns, &mut answers)?,
                Err(Failure::WrongType | Failure::Output) => return None,
                Err(_) => continue,
            }
            lengths.push(answers.len() - start);
        }
        if lengths.iter().any(|&length| length > budget.answer_bytes) {
            return None;
        }
        let mut answers = Bytes::from(answers);
        for (answer, length) in batch.outcomes.iter_mut().flatten().zip(lengths) {
            *answer = answers.split_to(length);
        }
        Some(batch)
    }
}

impl<V: LoadedVersion> LoadedVersion for MarshalledVersion<V> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        if !self.has_misfitted.load(Relaxed) {
            let batch = self.run_marshalled(inputs, budget)?;
            if let Some(batch) = self.with_typed_answers(batch, budget) {
                return Ok(batch);
            }
            self.has_misfitted.store(true, Relaxed);
        }
        self.typed.run(inputs, budget)
    }
}
