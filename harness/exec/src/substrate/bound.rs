//! A version behind its binding, so that it takes the problem's inputs and gives the problem's answers.

use std::sync::Arc;

use itertools::{Itertools, izip};
use nxlab_core::error::Result;

use super::{Batch, Budget, Failure, LoadedVersion};
use crate::language::Binding;

/// A driver may spell an answer this many times longer than the lab does.
const SPELLING_MARGIN: usize = 3;

pub struct BoundVersion<'a> {
    pub version: Box<dyn LoadedVersion + 'a>,
    pub binding: Arc<Binding>,
}

impl LoadedVersion for BoundVersion<'_> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let max_answer_bytes = budget.answer_bytes;
        let budget = &Budget { answer_bytes: self.bytes_for_the_driver(inputs, max_answer_bytes), ..*budget };
        let given = run_as_bound(&*self.version, &self.binding, inputs, budget)?;
        let mut batch = Batch::for_inputs(inputs);
        for (input, outcome, cost) in izip!(inputs, given.outcomes, given.costs) {
            let outcome = self.binding.outcome(input, outcome);
            let is_too_long = outcome.as_ref().is_ok_and(|answer| answer.len() > max_answer_bytes);
            batch.push(if is_too_long { Err(Failure::Output) } else { outcome }, cost);
        }
        Ok(batch)
    }
}

/// Gives the inputs to the driver in the form that its binding needs, and returns the driver's own answers.
pub fn run_as_bound(
    version: &dyn LoadedVersion,
    binding: &Binding,
    inputs: &[&[u8]],
    budget: &Budget,
) -> Result<Batch> {
    if !binding.rewrites_inputs() {
        return version.run(inputs, budget);
    }
    let rewritten = inputs.iter().map(|input| binding.input_for_the_driver(input)).collect_vec();
    version.run(&rewritten.iter().map(Vec::as_slice).collect_vec(), budget)
}

impl BoundVersion<'_> {
    /// The limit holds for the lab's spelling, so that equal answers meet it alike in every language. A driver may also
    /// send back an argument that it has not changed.
    fn bytes_for_the_driver(&self, inputs: &[&[u8]], max_answer_bytes: usize) -> usize {
        if self.binding.is_typed {
            return max_answer_bytes;
        }
        let longest_input = inputs.iter().map(|input| input.len()).max().unwrap_or(0);
        SPELLING_MARGIN * (max_answer_bytes + longest_input)
    }
}
