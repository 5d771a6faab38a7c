//! Runs the code of a target's author, a reference or a check, which must answer every input.

use std::time::Duration;

use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Domain, Signature, Source};
use nxlab_core::text::Text;
use nxlab_core::value::wire;
use nxlab_exec::language::{Language, Rejection};
use nxlab_exec::substrate::{Failure, Limits, Loaded, Outcome, Program, Runtime, fuel_of, typed};

use super::brief;

/// One hang stops the run, so every call can have plenty at its first try.
pub const AUTHORS_LIMITS: Limits = Limits {
    fuel: 50_000_000_000,
    call_time: Duration::from_secs(60),
    slow_time: None,
    answer_bytes: 16 << 20,
    stop_at_failure: true,
};

pub struct Trusted<'a> {
    pub file: &'a Text,
    pub signature: Signature,
    pub program: Program<'a>,
}

impl<'a> Trusted<'a> {
    /// On every substrate.
    pub fn reference(source: &'a Source, signature: Signature, runtime: &'a Runtime) -> Result<Self> {
        let language = Language::of(source);
        let prepared = runtime.prepare(language, &(language.adopt)(&source.text.content), &signature)?;
        Self::new(source, signature, prepared)
    }

    /// On one substrate.
    pub fn check(source: &'a Source, signature: Signature, runtime: &'a Runtime) -> Result<Self> {
        let language = Language::of(source);
        let prepared = runtime.prepare_once(language, &(language.adopt)(&source.text.content), &signature)?;
        Self::new(source, signature, prepared)
    }

    fn new(source: &'a Source, signature: Signature, prepared: Result<Program<'a>, Rejection>) -> Result<Self> {
        let (declaration, file) = ((Language::of(source).declaration)(&signature), &source.text);
        let head = declaration.lines().last().unwrap_or_default();
        let advice = format!("define `{head}` with the standard library alone");
        let program = prepared.map_err(|rejection| rejection.in_file(&file.origin, &advice))?;
        match &program.obstacle {
            Some(obstacle) => Err(Error::input(&file.origin, obstacle, advice)),
            None => Ok(Self { file, signature, program }),
        }
    }

    /// For a function that makes one input from another, which must be within `domain`.
    pub fn rewrite(&self, inputs: &[&[u8]], domain: &Domain) -> Result<Vec<Vec<u8>>> {
        let (rewritten, of) = (self.apply(inputs)?, self.signature.input_type());
        for bytes in &rewritten {
            // A lone argument is encoded like a tuple of one.
            let input = wire::decode(bytes, &of).expect("its answers are of its type");
            domain.check(&input).map_err(|fault| {
                Error::input(
                    &self.file.origin,
                    format!("`{}` gave {}, in which {fault}", self.signature.function, brief(&input)),
                    "keep its results within the bounds in problem.toml",
                )
            })?;
        }
        Ok(rewritten)
    }

    pub fn apply(&self, inputs: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
        Ok(self.run(&*self.program.measured, inputs)?.0)
    }

    /// For a function that judges results. It says no with `false`, or with a panic, so that it may use `assert`.
    pub fn judge(&self, inputs: &[Vec<u8>]) -> Result<Vec<bool>> {
        let inputs: Vec<&[u8]> = inputs.iter().map(Vec::as_slice).collect();
        let outcomes = self.program.outcomes(&inputs, &Limits { stop_at_failure: false, ..AUTHORS_LIMITS })?;
        let verdict = |(outcome, input): (Outcome, &[u8])| match outcome {
            Ok(verdict) => Ok(*verdict == [1]),
            Err(Failure::Panic(_)) => Ok(false),
            Err(failure) => Err(self.failed(input, &failure, "make it return true or false, whatever the result")),
        };
        outcomes.into_iter().zip(inputs).map(verdict).collect()
    }

    fn failed(&self, input: &[u8], failure: &Failure, advice: &str) -> Error {
        let input = wire::decode(input, &self.signature.input_type()).expect("inputs are checked before they are run");
        let (function, input) = (&self.signature.function, brief(&input));
        Error::input(&self.file.origin, format!("`{function}` fails on the input {input} ({failure})"), advice)
    }

    /// The answers, and the most fuel that compiled code would have needed for one.
    pub fn run(&self, loaded: &dyn Loaded, inputs: &[&[u8]]) -> Result<(Vec<Vec<u8>>, u64)> {
        let batch = loaded.run(inputs, &AUTHORS_LIMITS.budget())?;
        let most_fuel = fuel_of(batch.costs.into_iter().max().unwrap_or_default()) / self.program.slowdown();
        let answers = batch.outcomes.into_iter().zip(inputs).map(|(outcome, input)| {
            typed(outcome, &self.signature.returns).map(Vec::from).map_err(|failure| {
                self.failed(
                    input,
                    &failure,
                    "correct it, or narrow the bounds in problem.toml to what the spec promises",
                )
            })
        });
        Ok((answers.collect::<Result<_>>()?, most_fuel))
    }
}
