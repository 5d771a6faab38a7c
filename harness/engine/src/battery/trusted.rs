//! Runs the code of a target's author, a reference or a check, which must answer every input.

use std::time::Duration;

use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Domain, Signature, SourceFile};
use nxlab_core::text::Text;
use nxlab_core::value::wire;
use nxlab_exec::language::{Language, Rejection};
use nxlab_exec::substrate::{Failure, Limits, LoadedVersion, Program, Runtime, fuel_of, typed};

use super::brief;

/// One hang stops the run, so every call can have plenty at its first try.
pub const AUTHORS_LIMITS: Limits = Limits {
    fuel: 50_000_000_000,
    call_time: Duration::from_secs(60),
    slow_time: None,
    answer_bytes: 16 << 20,
    stop_at_failure: true,
};
/// This is `true` in the wire encoding.
const TRUE: &[u8] = &[1];

/// One function of a target's author, built.
pub struct TrustedFunction<'a> {
    pub file: &'a Text,
    pub signature: Signature,
    pub program: Program<'a>,
}

/// What a trusted function gave for a batch of inputs.
pub struct TrustedAnswers {
    /// These are in the wire encoding, and of the declared type.
    pub answers: Vec<Vec<u8>>,
    /// This is the most fuel that compiled code would have needed for one of them.
    pub max_fuel: u64,
}

impl<'a> TrustedFunction<'a> {
    /// Builds a reference, for every substrate. It is called as it is declared.
    pub fn reference(source: &'a SourceFile, mut signature: Signature, runtime: &'a Runtime) -> Result<Self> {
        signature.rules.is_own_code = true;
        let language = Language::of(source);
        let prepared = runtime.prepare(language, &(language.adopt)(&source.text.content), &signature)?;
        Self::new(source, signature, prepared)
    }

    /// Builds a function of the checks file, for one substrate.
    pub fn check(source: &'a SourceFile, signature: Signature, runtime: &'a Runtime) -> Result<Self> {
        let language = Language::of(source);
        let prepared = runtime.prepare_once(language, &(language.adopt)(&source.text.content), &signature)?;
        Self::new(source, signature, prepared)
    }

    fn new(source: &'a SourceFile, signature: Signature, prepared: Result<Program<'a>, Rejection>) -> Result<Self> {
        let file = &source.text;
        let declaration = (Language::of(source).declaration)(&signature);
        let head = declaration.lines().last().unwrap_or_default();
        let advice = format!("define `{head}` with the standard library alone");
        let program = prepared.map_err(|rejection| rejection.in_file(&file.origin, &advice))?;
        match &program.obstacle {
            Some(obstacle) => Err(Error::input(&file.origin, obstacle, advice)),
            None => Ok(Self { file, signature, program }),
        }
    }

    pub fn name(&self) -> &str {
        &self.signature.function
    }

    /// Calls a function that makes one input from another, which must be within `domain`.
    pub fn rewrite(&self, inputs: &[&[u8]], domain: &Domain) -> Result<Vec<Vec<u8>>> {
        let input_type = self.signature.input_type();
        let rewritten = self.apply(inputs)?;
        for bytes in &rewritten {
            // A lone argument is encoded like a tuple of one.
            let input = wire::decode(bytes, &input_type).expect("its answers are of its type");
            if let Err(excess) = domain.check(&input) {
                let cause = format!("`{}` gave {}, in which {excess}", self.name(), brief(&input));
                let advice = "keep its results within the bounds in problem.toml";
                return Err(Error::input(&self.file.origin, cause, advice));
            }
        }
        Ok(rewritten)
    }

    /// The answers on the measured substrate.
    pub fn apply(&self, inputs: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
        Ok(self.run_on(&*self.program.measured, inputs)?.answers)
    }

    /// Calls an invariant or a relation. It says no with `false`, or with a panic, so that it may use `assert`.
    pub fn holds(&self, inputs: &[Vec<u8>]) -> Result<Vec<bool>> {
        let inputs: Vec<&[u8]> = inputs.iter().map(Vec::as_slice).collect();
        let outcomes = self.program.outcomes(&inputs, &Limits { stop_at_failure: false, ..AUTHORS_LIMITS })?;
        let mut verdicts = Vec::with_capacity(inputs.len());
        for (outcome, input) in outcomes.into_iter().zip(inputs) {
            match outcome {
                Ok(answer) => verdicts.push(answer == TRUE),
                Err(Failure::Panic(_)) => verdicts.push(false),
                Err(failure) => {
                    return Err(self.error(input, &failure, "make it return true or false, whatever the result"));
                }
            }
        }
        Ok(verdicts)
    }

    /// `loaded` is this function on one of its substrates.
    pub fn run_on(&self, loaded: &dyn LoadedVersion, inputs: &[&[u8]]) -> Result<TrustedAnswers> {
        let batch = loaded.run(inputs, &AUTHORS_LIMITS.budget())?;
        let max_fuel = fuel_of(batch.costs.into_iter().max().unwrap_or_default()) / self.program.slowdown();
        let mut answers = Vec::with_capacity(inputs.len());
        for (outcome, input) in batch.outcomes.into_iter().zip(inputs) {
            match typed(outcome, &self.signature) {
                Ok(answer) => answers.push(Vec::from(answer)),
                Err(failure) => {
                    let advice = "correct it, or narrow the bounds in problem.toml to what the spec promises";
                    let may_be_meant = self.signature.rules.is_own_code && failure.message().is_some();
                    let advice = &if may_be_meant {
                        format!("{advice}; if it raises on purpose, list that in `raises`")
                    } else {
                        advice.to_owned()
                    };
                    return Err(self.error(input, &failure, advice));
                }
            }
        }
        Ok(TrustedAnswers { answers, max_fuel })
    }

    fn error(&self, input: &[u8], failure: &Failure, advice: &str) -> Error {
        let input = wire::decode(input, &self.signature.input_type()).expect("inputs are checked before they are run");
        let cause = format!("`{}` fails on the input {} ({failure})", self.name(), brief(&input));
        Error::input(&self.file.origin, cause, advice)
    }
}
