//! Takes the answers to a benchmark's problem from its reference, and with them each input's tolerance and time.
//!
//! The benchmark's authors vouch for the reference, so it runs once and natively.

use std::time::Duration;

use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{BenchmarkTask, SourceFile};
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Budget, MAX_MEMORY_BYTES, Runtime};

use super::mmap_vec::MmapVecWriter;
use super::trusted::AUTHORS_LIMITS;
use super::{Battery, brief};
use crate::benchmark::ANSWER_BYTES;
use crate::judge::{BenchmarkOracle, DEFAULT_ATOL, needs_a_tolerance};

/// What the reference showed of one input, beside its answer.
#[derive(Clone, Copy)]
pub struct ReferenceCall {
    pub time: Duration,
    atol: f64,
}

impl Battery<'_> {
    pub(super) fn take_benchmark_answers(
        &mut self,
        task: &BenchmarkTask,
        source: &SourceFile,
        runtime: &Runtime,
    ) -> Result<()> {
        let advice = "check the benchmark's file, and give --python an interpreter with any packages that it needs";
        let refuse = |fault: String| {
            Error::input(&source.text.origin, format!("the reference of {} {fault}", self.problem.name), advice)
        };
        let prepared = runtime.prepare_measured(Language::PYTHON, &source.text.content, &self.problem.signature)?;
        let reference = prepared.map_err(|rejection| refuse(format!("doesn't load: {rejection}")))?;
        let budget = Budget { interpreter_memory_bytes: MAX_MEMORY_BYTES, ..AUTHORS_LIMITS.budget() };
        self.limits.answer_bytes = ANSWER_BYTES;

        let mut answers = MmapVecWriter::new()?;
        let mut calls = Vec::new();
        for input_set in task.input_sets() {
            // In EvalPlus the first float turns the tolerance on for the rest of the set.
            let mut atol = task.atol;
            let batch = reference.measured.run(&self.inputs(input_set.clone()), &budget)?;
            for (index, (outcome, time)) in input_set.zip(batch.outcomes.into_iter().zip(batch.costs)) {
                let answer = outcome.map_err(|failure| {
                    refuse(format!("fails on the input {} ({failure})", brief(&self.input(index))))
                })?;
                if atol == 0.0 && self.problem.read_answer(&answer).as_ref().is_some_and(needs_a_tolerance) {
                    atol = DEFAULT_ATOL;
                }
                answers.extend(&[answer.into()])?;
                calls.push(ReferenceCall { time, atol });
            }
        }
        self.answers = answers.finish()?;
        self.reference_calls = calls;
        Ok(())
    }

    /// Whether an answer to this input, in the wire encoding, is right. The battery must have a reference.
    pub fn accepts(&self, index: usize, answer: &[u8]) -> bool {
        let recorded = self.recorded_answer(index).expect("the reference has answered");
        let Some(task) = &self.problem.benchmark else {
            return self.problem.agree(answer, recorded);
        };
        if answer == recorded {
            return true;
        }
        let (Some(answer), Some(expected)) = (self.problem.read_answer(answer), self.expected(index)) else {
            return false;
        };
        let special = task.special_oracle.map(|oracle| (oracle, self.input(index)));
        BenchmarkOracle { expected, atol: self.reference_calls[index].atol, special }.accepts(&answer)
    }
}
