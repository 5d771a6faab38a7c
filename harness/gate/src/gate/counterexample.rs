//! An input on which a candidate is shown to be wrong.

use nxlab_core::problem::Problem;
use nxlab_core::text::{excerpt, visible};
use nxlab_core::value::Value;
use nxlab_engine::battery::CORPUS;
use nxlab_engine::search::{Answer, Comparison, Observation};
use nxlab_exec::substrate::{Failure, read_outcome};
use serde::Serialize;

const MAX_CHARS: usize = 300;

#[derive(Clone)]
pub struct Counterexample {
    pub input: Value,
    pub kind: Kind,
    pub said: Observation,
    /// `None` where nothing gives the answer.
    pub expected: Option<Value>,
    /// Where the input is written, if it is.
    pub place: Option<String>,
    /// It showed after other calls, and doesn't alone.
    pub depends_on_order: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Wrong,
    Crash,
    Timeout,
    /// Of an invariant or a relation.
    BrokenCheck,
    /// Between the substrates.
    Divergence,
}

pub fn shown(answer: &Answer) -> String {
    match answer {
        Ok(value) => excerpt(&visible(&value.to_json()), MAX_CHARS),
        Err(Failure::WrongType) => "a value of another type".to_owned(),
        Err(failure) => format!("no answer ({failure})"),
    }
}

impl Counterexample {
    /// `None` where nothing is wrong with what was said.
    pub fn of(input: &Value, said: &Observation, expected: Option<&Value>, problem: &Problem) -> Option<Self> {
        let kind = match &said.measured {
            Err(Failure::TooSlow) => return None,
            Err(failure) if failure.is_timeout() => Kind::Timeout,
            Err(_) => Kind::Crash,
            Ok(value) if expected.is_some_and(|expected| !problem.equality.equal(value, expected)) => Kind::Wrong,
            Ok(_) if said.breaches.iter().any(|breach| breach.check == CORPUS) => Kind::Wrong,
            Ok(_) if !said.breaches.is_empty() => Kind::BrokenCheck,
            Ok(_) if said.diverges => Kind::Divergence,
            Ok(_) => return None,
        };
        let written = || problem.cases.iter().filter(|case| case.input == *input);
        Some(Self {
            input: input.clone(),
            kind,
            said: said.clone(),
            expected: expected.or_else(|| written().find_map(|case| case.expect.as_ref())).cloned(),
            place: written().next().map(|case| case.place.clone()),
            depends_on_order: false,
        })
    }

    /// In a round whose last seat is the reference's, if the problem has one. `None` too where that gives no answer.
    pub fn in_round(round: &Comparison, seat: usize, problem: &Problem) -> Option<Self> {
        let expected = match problem.reference().and(round.said.last()) {
            Some(reference) => Some(reference.measured.as_ref().ok().filter(|_| !reference.diverges)?),
            None => None,
        };
        Self::of(&round.input, &round.said[seat], expected, problem)
    }

    /// Such as "gives 7, not 6".
    pub fn how(&self, problem: &Problem) -> String {
        let answer = shown(&self.said.measured);
        match (self.kind, &self.said.on_wasm, self.said.breaches.first(), &self.expected) {
            (Kind::Divergence, Some(wasm), ..) => format!("gives {answer} natively, but {} on Wasm", shown(wasm)),
            (Kind::BrokenCheck, _, Some(breach), _) => {
                let varied = breach.varied.as_ref().map(|(input, outcome)| {
                    format!(", as {} gives {}", shown(&Ok(input.clone())), shown(&read_outcome(outcome, problem)))
                });
                format!("gives {answer}, which breaks {}{}", breach.check, varied.unwrap_or_default())
            }
            (.., Some(expected)) => format!("gives {answer}, not {}", shown(&Ok(expected.clone()))),
            _ => format!("gives {answer}"),
        }
    }
}
