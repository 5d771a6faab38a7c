//! What a problem from HumanEval+ or MBPP+ has beyond a target. docs/evaluate.md gives the rules.

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub struct BenchmarkTask {
    /// The first so many cases are the base inputs, and the rest are the plus inputs.
    pub base_inputs: usize,
    /// Each case's JSON, as the benchmark's file has it.
    pub input_texts: Vec<String>,
    /// These Python statements assert what an input must be like. No verdict rests on them.
    pub contract: String,
    /// The absolute tolerance that the benchmark states. It is 0 for most problems.
    pub atol: f64,
    pub special_oracle: Option<SpecialOracle>,
}

/// What the driver makes of a result before the lab sees it. Only Python can do this to any object.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    AsItIs,
    AsASet,
    /// A bool stays, and anything else becomes whether it is not `None`.
    AsPresence,
}

/// A rule that accepts answers other than the reference's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpecialOracle {
    /// Any root of the polynomial is right, and nothing else is.
    Root,
    /// A pyramid's height may be read as that of its apex, as well as that of a face.
    PyramidByItsApex,
    /// The shorter of two numbers may be padded with zeros before their digits are paired.
    PaddedDigits,
    /// 0 is right too.
    OrZero,
    Anything,
}

impl BenchmarkTask {
    /// The base inputs and the plus inputs, each of which gets a process and a verdict of its own.
    pub fn input_sets(&self) -> [Range<usize>; 2] {
        [0..self.base_inputs, self.base_inputs..self.input_texts.len()]
    }
}
