//! Compares what two generators expect, one on each side.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::value::Value;
use nxlab_generate::Generator;

use super::examples::{Examples, Expectation};
use super::{ContestSetup, ContestSide};

pub struct Pairing {
    /// The name of the generator that confirms.
    pub confirming: String,
    /// The name of the generator that breaks.
    pub breaking: String,
    /// How many inputs both sides answered.
    pub compared: usize,
    /// How many inputs one side gave, and the other didn't answer.
    pub unanswered: usize,
    pub unusable_examples: usize,
    pub disputes: Vec<Dispute>,
}

/// An input of which the two sides expect different things.
pub struct Dispute {
    pub input: Value,
    pub confirming: Expectation,
    pub breaking: Expectation,
}

/// All that one side of a pairing has said.
struct SideReplies {
    examples: Examples,
    predictions: Examples,
}

impl SideReplies {
    fn read(setup: &ContestSetup, generator: &Generator, side: ContestSide, opponent: &Generator) -> Result<Self> {
        let predictions = setup.predictions(generator, side, opponent)?.unwrap_or_default();
        let examples = setup.examples(generator, side)?.unwrap_or_default();
        Ok(Self { examples, predictions })
    }

    /// A side's example counts before its prediction for the same input.
    fn expectation(&self, input: &Value) -> Option<&Expectation> {
        self.examples.by_input.get(input).or_else(|| self.predictions.by_input.get(input))
    }
}

impl Pairing {
    /// Call this once every prompt has its reply.
    pub(super) fn compare(setup: &ContestSetup, confirming: &Generator, breaking: &Generator) -> Result<Self> {
        let confirm_side = SideReplies::read(setup, confirming, ContestSide::Confirm, breaking)?;
        let break_side = SideReplies::read(setup, breaking, ContestSide::Break, confirming)?;
        let mut pairing = Self {
            confirming: confirming.name.clone(),
            breaking: breaking.name.clone(),
            compared: 0,
            unanswered: 0,
            unusable_examples: confirm_side.examples.unusable + break_side.examples.unusable,
            disputes: Vec::new(),
        };
        let inputs = confirm_side.examples.by_input.keys().chain(break_side.examples.by_input.keys());
        for input in inputs.unique() {
            let (Some(confirming), Some(breaking)) = (confirm_side.expectation(input), break_side.expectation(input))
            else {
                pairing.unanswered += 1;
                continue;
            };
            pairing.compared += 1;
            if !confirming.agrees_with(breaking, &setup.problem) {
                let dispute =
                    Dispute { input: input.clone(), confirming: confirming.clone(), breaking: breaking.clone() };
                pairing.disputes.push(dispute);
            }
        }
        Ok(pairing)
    }

    pub fn is_same_model(&self) -> bool {
        self.confirming == self.breaking
    }
}
