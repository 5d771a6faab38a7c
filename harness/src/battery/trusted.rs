//! Runs the code of a target's author, a reference or a `normalize`, which must answer every input.

use super::brief;
use crate::error::{Error, Result};
use crate::language::Language;
use crate::problem::{Signature, Source};
use crate::substrate::{Bench, Failure, Limits, Loaded, Program};
use crate::text::Text;
use crate::value::{Value, wire};

pub const AUTHORS_LIMITS: Limits = Limits { fuel: 1_000_000_000, answer_bytes: 16 << 20, stop_at_failure: true };

pub struct Trusted<'a> {
    pub file: &'a Text,
    signature: Signature,
    pub program: Program<'a>,
}

impl<'a> Trusted<'a> {
    pub fn new(source: &'a Source, signature: Signature, bench: &'a Bench) -> Result<Self> {
        let (language, file) = (Language::of(source), &source.text);
        let declaration = (language.declaration)(&signature);
        let head = declaration.lines().last().unwrap_or_default();
        let advice = format!("define `{head}` with the standard library alone");
        let program = bench.prepare(language, &(language.adopt)(&file.content), &signature)?.map_err(|rejection| {
            let place = rejection.line().map_or_else(|| file.origin.clone(), |line| format!("{}:{line}", file.origin));
            Error::input(place, format!("it doesn't compile: {rejection}"), &advice)
        })?;
        match &program.obstacle {
            Some(obstacle) => Err(Error::input(&file.origin, obstacle, advice)),
            None => Ok(Self { file, signature, program }),
        }
    }

    pub fn apply(&self, inputs: &[Vec<u8>]) -> Result<Vec<Vec<u8>>> {
        // Wasm where there is a choice, so that a hang costs fuel rather than a backstop.
        let loaded = self.program.twin.as_ref().unwrap_or(&self.program.measured);
        Ok(self.run(&**loaded, &inputs.iter().map(Vec::as_slice).collect::<Vec<_>>())?.0)
    }

    /// The answers, and the most work that one took.
    pub fn run(&self, loaded: &dyn Loaded, inputs: &[&[u8]]) -> Result<(Vec<Vec<u8>>, u64)> {
        let batch = loaded.run(inputs, &AUTHORS_LIMITS)?;
        let answers = batch.outcomes.into_iter().zip(inputs).map(|(outcome, input)| {
            let is_typed = |bytes: &Vec<u8>| wire::decode(bytes, &self.signature.returns).is_some();
            outcome.and_then(|bytes| Some(bytes).filter(is_typed).ok_or(Failure::WrongType)).map_err(|failure| {
                let input = wire::decode(input, &self.signature.input_type()).unwrap_or(Value::Null);
                let fault = format!("`{}` fails on the input {} ({failure})", self.signature.function, brief(&input));
                Error::input(
                    &self.file.origin,
                    fault,
                    "correct it, or narrow the bounds in problem.toml to what the spec promises",
                )
            })
        });
        Ok((answers.collect::<Result<_>>()?, batch.most_work))
    }
}
