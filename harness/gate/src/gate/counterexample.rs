//! An input on which a candidate is shown to be wrong.

use nxlab_core::problem::Problem;
use nxlab_core::text::{escaped, excerpt};
use nxlab_core::value::Value;
use nxlab_engine::battery::Breach;
use nxlab_engine::judge::{Answer, Fault, Judge, Observation, Oracle};
use nxlab_engine::search::Comparison;
use nxlab_exec::substrate::{Failure, read_outcome};

const MAX_CHARS: usize = 300;

#[derive(Clone)]
pub struct Counterexample {
    pub input: Value,
    pub fault: Fault,
    pub observation: Observation,
    /// This is `None` where nothing gives the answer.
    pub expected: Option<Value>,
    /// This is where the input is written, if it is.
    pub place: Option<String>,
    /// Whether it showed after other calls, and doesn't alone.
    pub depends_on_order: bool,
}

impl Counterexample {
    /// Without an `expected` answer, it takes the one that the corpus has for this input, if any.
    pub(super) fn new(
        problem: &Problem,
        input: &Value,
        fault: Fault,
        observation: &Observation,
        expected: Option<&Value>,
    ) -> Self {
        let written = || problem.cases.iter().filter(|case| case.input == *input);
        let expected = expected.or_else(|| written().find_map(|case| case.expect.as_ref()));
        Self {
            input: input.clone(),
            fault,
            observation: observation.clone(),
            expected: expected.cloned(),
            place: written().next().map(|case| case.place.clone()),
            depends_on_order: false,
        }
    }

    /// Returns `None` if the judge finds no fault.
    pub(super) fn find(judge: Judge, input: &Value, observation: &Observation, oracle: Oracle) -> Option<Self> {
        let fault = judge.fault(observation, oracle)?;
        Some(Self::new(judge.problem, input, fault, observation, judge.expected(oracle)))
    }

    /// Judges the candidate at this position. If the problem has a reference, that must have been compared last.
    pub(super) fn in_comparison(judge: Judge, comparison: &Comparison, position: usize) -> Option<Self> {
        let oracle = match judge.problem.reference() {
            Some(_) => Oracle::Reference(comparison.observations.last()?),
            None => Oracle::ChecksAlone,
        };
        Self::find(judge, &comparison.input, &comparison.observations[position], oracle)
    }

    /// Says what the candidate does, such as "gives 7, not 6".
    pub fn how(&self, problem: &Problem) -> String {
        let measured = &self.observation.measured;
        let does = what_it_does(measured);
        if self.fault == Fault::Divergence
            && let Some(on_wasm) = &self.observation.on_wasm
        {
            return format!("{does} natively, but {} on Wasm", what_it_does(on_wasm).trim_start_matches("gives "));
        }
        if self.fault == Fault::BrokenCheck
            && let Some(breach) = self.observation.breaches.first()
        {
            return format!("{does}, which breaks {}", breach_text(breach, problem));
        }
        let Some(expected) = &self.expected else { return does };
        let right = value_text(expected);
        let expected = Ok(expected.clone());
        let is_plain = |answer: &Answer| {
            !matches!(answer, Ok(Value::Raised(_) | Value::WithEffects(_)) | Err(Failure::Mistyped(_)))
        };
        if !is_plain(measured) || !is_plain(&expected) {
            let changes =
                if self.changes_an_argument() && is_plain(&expected) { ", and changes no argument" } else { "" };
            return format!("{does}. Right code {}{changes}", what_it_does(&expected));
        }
        format!("{does}, not {right}")
    }

    pub fn changes_an_argument(&self) -> bool {
        matches!(self.observation.measured, Ok(Value::WithEffects(_)))
    }

    /// Whether the result is right, so that only the changes to the arguments are at fault.
    pub fn is_only_about_effects(&self, problem: &Problem) -> bool {
        let answers = self.observation.measured.as_ref().ok().zip(self.expected.as_ref());
        self.fault == Fault::Wrong && answers.is_some_and(|(answer, expected)| problem.meets(expected.result(), answer))
    }
}

pub(crate) fn value_text(value: &Value) -> String {
    excerpt(&escaped(&value.to_string()), MAX_CHARS)
}

/// Such as "gives 7", or "raises ValueError".
pub(crate) fn what_it_does(answer: &Answer) -> String {
    match answer {
        Ok(raised) if raised.exception().is_some() => value_text(raised),
        Ok(value) => format!("gives {}", value_text(value)),
        Err(Failure::WrongType) => "gives a value of another type".to_owned(),
        Err(Failure::PrintedWrongType(result)) => format!("gives a value of another type: {}", escaped(result)),
        Err(Failure::Mistyped(mismatch)) => format!("gives {mismatch}"),
        Err(failure) => format!("gives no answer ({failure})"),
    }
}

fn breach_text(breach: &Breach, problem: &Problem) -> String {
    let Some((input, outcome)) = &breach.varied else {
        return breach.check.clone();
    };
    format!("{}, as {} {}", breach.check, value_text(input), what_it_does(&read_outcome(outcome, problem)))
}
