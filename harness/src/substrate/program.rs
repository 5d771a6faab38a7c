//! Code that is ready to run, on one substrate or both.

use super::{Failure, Limits, Loaded, Outcome};
use crate::error::Result;
use crate::language::Platform;

pub struct Program<'a> {
    /// On the substrate whose answers are measured, which is `platform`.
    pub measured: Box<dyn Loaded + 'a>,
    pub platform: Platform,
    /// On Wasm, where a run has both substrates.
    pub twin: Option<Box<dyn Loaded + 'a>>,
    /// Why one of them can answer nothing, if so.
    pub obstacle: Option<String>,
}

/// How one input went.
pub struct Call {
    pub measured: Outcome,
    /// Where both substrates ran it.
    pub on_wasm: Option<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likeness {
    /// Or it fails on both, or ran on one.
    Alike,
    /// One substrate answers, and the other lacks the room or the facility to.
    Limit,
    Divergent,
}

impl Program<'_> {
    /// Wasm runs first, and an input that runs out of fuel there isn't run natively.
    pub fn run(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Vec<Call>> {
        let alone = |measured| Call { measured, on_wasm: None };
        let first = self.twin.as_ref().unwrap_or(&self.measured);
        let outcomes = first.run(inputs, limits)?.outcomes;
        if self.twin.is_none() {
            return Ok(outcomes.into_iter().map(alone).collect());
        }
        let is_fuelled = |outcome: &Outcome| !matches!(outcome, Err(Failure::Fuel));
        let fuelled = inputs.iter().zip(&outcomes).filter(|(_, it)| is_fuelled(it)).map(|(input, _)| *input);
        let mut natively = self.measured.run(&fuelled.collect::<Vec<_>>(), limits)?.outcomes.into_iter();
        let call = |on_wasm| match is_fuelled(&on_wasm).then(|| natively.next()).flatten() {
            Some(measured) => Call { measured, on_wasm: Some(on_wasm) },
            None => alone(on_wasm),
        };
        Ok(outcomes.into_iter().map(call).collect())
    }

    /// The measured outcomes alone.
    pub fn outcomes(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Vec<Outcome>> {
        Ok(self.run(inputs, limits)?.into_iter().map(|call| call.measured).collect())
    }
}

impl Call {
    pub fn likeness(&self, agree: impl Fn(&[u8], &[u8]) -> bool) -> Likeness {
        match (&self.measured, &self.on_wasm) {
            (_, None) | (Err(_), Some(Err(_))) => Likeness::Alike,
            (Ok(native), Some(Ok(wasm))) if agree(native, wasm) => Likeness::Alike,
            (Err(failure), _) | (_, Some(Err(failure))) if failure.is_limit() => Likeness::Limit,
            _ => Likeness::Divergent,
        }
    }
}
