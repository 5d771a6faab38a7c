//! An input on which a candidate is shown to be wrong.

use nxlab_core::problem::Problem;
use nxlab_core::text::{excerpt, visible};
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
        let answer = answer_text(&self.observation.measured);
        if self.fault == Fault::Divergence
            && let Some(on_wasm) = &self.observation.on_wasm
        {
            return format!("gives {answer} natively, but {} on Wasm", answer_text(on_wasm));
        }
        if self.fault == Fault::BrokenCheck
            && let Some(breach) = self.observation.breaches.first()
        {
            return format!("gives {answer}, which breaks {}", breach_text(breach, problem));
        }
        match &self.expected {
            Some(expected) => format!("gives {answer}, not {}", value_text(expected)),
            None => format!("gives {answer}"),
        }
    }
}

pub(crate) fn value_text(value: &Value) -> String {
    excerpt(&visible(&value.to_json()), MAX_CHARS)
}

pub(crate) fn answer_text(answer: &Answer) -> String {
    match answer {
        Ok(value) => value_text(value),
        Err(Failure::WrongType) => "a value of another type".to_owned(),
        Err(failure) => format!("no answer ({failure})"),
    }
}

fn breach_text(breach: &Breach, problem: &Problem) -> String {
    let Some((input, outcome)) = &breach.varied else {
        return breach.check.clone();
    };
    format!("{}, as {} gives {}", breach.check, value_text(input), answer_text(&read_outcome(outcome, problem)))
}
