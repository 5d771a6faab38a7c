//! A substrate for unit tests, on which a version is a Rust closure. It needs no toolchain and takes no time.

use std::time::Duration;

use nxlab_core::error::Result;
use nxlab_core::problem::{Argument, Domain, Problem, Signature};
use nxlab_core::value::{Type, Value, wire};
use nxlab_exec::language::{Language, Platform};
use nxlab_exec::substrate::{Batch, Budget, Limits, LoadedVersion, Program};

use crate::battery::Checks;
use crate::judge::{Answer, Judge, Policy};
use crate::search::{BuiltVersion, Comparator, VersionSource};

/// What the closure of a fake version is given.
pub struct FakeCall<'a> {
    pub argument: &'a Value,
    /// The number of calls that this process has answered before, which stands for state that leaks.
    pub earlier_calls: usize,
    pub has_full_budget: bool,
}

struct FakeProgram<F> {
    signature: Signature,
    function: F,
}

impl FakeCall<'_> {
    /// The argument, which must be an integer.
    pub fn int(&self) -> i64 {
        self.argument.ints()[0]
    }
}

impl<F: Fn(FakeCall) -> Answer + Send + Sync> LoadedVersion for FakeProgram<F> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let argument_type = &self.signature.arguments[0].of;
        let mut batch = Batch::for_inputs(inputs);
        while let Some(rest) = batch.rest(inputs, budget) {
            let argument = wire::decode(rest[0], argument_type).expect("the input is of its type");
            let answer = (self.function)(FakeCall {
                argument: &argument,
                earlier_calls: batch.outcomes.len(),
                has_full_budget: budget.fuel >= Limits::DEFAULT.fuel,
            });
            batch.push(answer.map(|value| self.signature.encode_answer(&value).into()), Duration::ZERO);
        }
        Ok(batch)
    }
}

/// A problem with one argument, and no reference or checks.
pub fn problem(argument: Domain, returns: Type) -> Problem {
    let signature = Signature::new("f", vec![Argument::positional("x", argument.type_of())], returns);
    Problem::bare("a test".to_owned(), signature, Domain::Tuple(vec![argument]))
}

/// The input whose one argument is this value.
pub fn input(argument: Value) -> Value {
    Value::List(vec![argument])
}

pub fn version(
    problem: &Problem,
    function: impl Fn(FakeCall) -> Answer + Send + Sync + 'static,
) -> BuiltVersion<'static> {
    let source = VersionSource {
        module: None,
        name: "fake".to_owned(),
        language: Language::RUST,
        source: String::new(),
        function: problem.signature.function.clone(),
    };
    let program = Program {
        measured: Box::new(FakeProgram { signature: problem.signature.clone(), function }),
        platform: Platform::Native,
        on_wasm: None,
        obstacle: None,
        is_script: false,
        untried: Vec::new(),
    };
    BuiltVersion::new(source, program)
}

/// Compares a version that always returns 0 with this one, as `diff` would.
pub fn against_zero<T>(
    problem: &Problem,
    function: impl Fn(FakeCall) -> Answer + Send + Sync + 'static,
    test: impl FnOnce(&Comparator) -> T,
) -> T {
    let zero = version(problem, |_| Ok(Value::Int(0)));
    let other = version(problem, function);
    test(&Comparator {
        judge: Judge::new(problem, Policy::DIFF),
        checks: &Checks::none(problem),
        versions: vec![&zero, &other],
        limits: Limits::DEFAULT,
    })
}

/// The answer that disagrees with zero exactly if the condition holds.
pub fn wrong_if(condition: bool) -> Answer {
    Ok(Value::Int(i64::from(condition)))
}
