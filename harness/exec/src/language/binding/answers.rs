//! Turns what a driver gives into an answer to the problem.

use std::collections::BTreeMap;

use bytes::Bytes;
use nxlab_core::problem::Raises;
use nxlab_core::problem::answer::{DESCRIBED, PLAIN};
use nxlab_core::value::{Conformance, Effects, Equality, Exception, MAX_DEPTH, Type, Value, described, marshal, wire};

use super::fit::reorders_a_tuple;
use super::{Binding, tells_of_the_sandbox};
use crate::language::Language;
use crate::substrate::{Failure, Outcome};

impl Binding {
    /// `input` is the problem's, in the wire encoding, and `given` is how the driver's call on it ended.
    pub fn outcome(&self, input: &[u8], given: Outcome) -> Outcome {
        let bytes = given.map_err(|failure| self.failure(failure))?;
        if self.is_typed {
            return Ok(bytes);
        }
        if self.is_marshalled {
            return benchmark_answer(bytes);
        }
        match bytes.split_first() {
            Some((&PLAIN, _)) if self.signature.has_plain_answers() => Ok(bytes.slice(1..)),
            Some((&PLAIN, _)) => Ok(bytes),
            Some((&DESCRIBED, rest)) => {
                let Some(Value::WithEffects(effects)) = described::decode(rest) else {
                    return Err(Failure::Incomparable(format!("is nested more than {MAX_DEPTH} deep")));
                };
                let input = || wire::decode(input, &self.signature.input_type()).expect("inputs are checked first");
                let answer = match (&self.object, &self.signature.rules.object) {
                    (Some(object), Some(calls)) => object.answer(calls, &input(), *effects)?,
                    _ => self.answer(|| input().parts().into_iter().cloned().collect(), *effects)?,
                };
                Ok(Bytes::from(self.signature.encode_answer(&answer)))
            }
            _ => Err(Failure::WrongType),
        }
    }

    /// A model was told what it may use, so only a user's own code is excused for meeting the sandbox.
    fn failure(&self, failure: Failure) -> Failure {
        match failure {
            Failure::Panic(message) if self.signature.rules.is_own_code && tells_of_the_sandbox(&message) => {
                Failure::Hindered(message)
            }
            other => other,
        }
    }

    /// `given` returns the arguments as they were before the call.
    pub(super) fn answer(&self, given: impl FnOnce() -> Vec<Value>, effects: Effects) -> Result<Value, Failure> {
        let Effects { result, arguments } = effects;
        let result = match result {
            Value::Raised(exception) => self.raised(exception)?,
            returned => self.returned(returned)?,
        };
        Ok(result.with_effects(self.changed(given, arguments)))
    }

    /// The driver of a script has already turned every exception that is no answer into a failure.
    fn raised(&self, exception: Box<Exception>) -> Result<Value, Failure> {
        match self.failure(Failure::panic(exception.to_string().as_bytes())) {
            Failure::Panic(_) if self.signature.rules.raises != Raises::Nothing => Ok(Value::Raised(exception)),
            failure => Err(failure),
        }
    }

    fn returned(&self, result: Value) -> Result<Value, Failure> {
        let rules = &self.signature.rules;
        let returns = &self.signature.returns;
        match self.read(result, self.declared_result.as_ref(), returns, rules.returns_anything) {
            Ok(result) => Ok(result),
            Err(result) if rules.returns_anything => Ok(result),
            Err(result) => Err(Failure::Mistyped(result.mismatch_with(returns))),
        }
    }

    /// Returns the arguments that really differ from the input's. A driver may send others too.
    fn changed(
        &self,
        given: impl FnOnce() -> Vec<Value>,
        mut arguments: BTreeMap<String, Value>,
    ) -> BTreeMap<String, Value> {
        let mut changed = BTreeMap::new();
        if arguments.is_empty() || !self.signature.rules.has_effects {
            return changed;
        }
        for ((before, argument), route) in given().into_iter().zip(&self.signature.arguments).zip(&self.routes) {
            let Some(after) = arguments.remove(&argument.name) else { continue };
            let (Ok(after) | Err(after)) = self.read(after, Some(&route.of), &argument.of, true);
            if Equality::EXACT.canonical(after.clone()) != Equality::EXACT.canonical(before) {
                changed.insert(argument.name.clone(), after);
            }
        }
        // What is left are the attributes of a method's object, which the driver sends only if they changed.
        changed.extend(arguments.into_iter().filter(|(name, _)| name.starts_with("self.")));
        changed
    }

    /// Reads a value as the function `declared` it, and then as the problem `wants` it. The error is the value that
    /// doesn't fit.
    fn read(&self, value: Value, declared: Option<&Type>, wants: &Type, is_unbounded: bool) -> Result<Value, Value> {
        // Only Python has all the kinds of value, so the others must spell some as others.
        let translates = self.language != Language::PYTHON;
        let as_given = Conformance { translates, ignores_case: self.ignores_case(), is_unbounded };
        let Some((declared, as_declared)) = declared.and_then(|of| Some((of, as_given.read(&value, of)?))) else {
            return as_given.read(&value, wants).ok_or(value);
        };
        if declared == wants {
            return Ok(as_declared);
        }
        if self.is_in_the_signatures_language() && reorders_a_tuple(declared, wants) {
            return Err(value);
        }
        let translates =
            !self.is_in_the_signatures_language() || declared.holds(&|part| matches!(part, Type::Record(_)));
        // Under `any` a value says what it is, and the declared type would make a tuple a list.
        let source = if *wants == Type::Any { &value } else { &as_declared };
        let as_wanted = Conformance { translates, ..as_given };
        as_wanted.read(source, wants).or_else(|| as_given.read(&value, wants)).ok_or_else(|| source.clone())
    }
}

/// A benchmark's answers are of type `any`, whose wire encoding is the described one.
fn benchmark_answer(given: Bytes) -> Outcome {
    if given.first() == Some(&DESCRIBED) {
        return Ok(given.slice(1..));
    }
    let mut answer = Vec::with_capacity(2 * given.len());
    match marshal::to_wire(&given, &Type::Any, &mut answer) {
        Some(()) => Ok(answer.into()),
        None => Err(Failure::Incomparable(format!("is no plain data, or is nested more than {MAX_DEPTH} deep"))),
    }
}
