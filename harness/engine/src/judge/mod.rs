//! The one judge. Every command learns here whether a version is at fault on an input.
//!
//! The judge runs nothing. It takes an [`Observation`] of what a version did and an [`Oracle`], and names a [`Fault`].
//! Peers can show that one of them is wrong but not which, so [`Judge::compare`] gives a [`PeerVerdict`] on them all.
//! Where two commands must differ, the difference is a field of [`Policy`].
//!
//! A battery has millions of calls, nearly all of them right. [`Judge::screen`] applies the same rule to their wire
//! bytes, without decoding them.

mod evalplus;
mod peers;
mod policy;
#[cfg(test)]
mod tests;

use nxlab_core::problem::Problem;
use nxlab_core::value::Value;
use nxlab_exec::substrate::{Call, Failure, Outcome, SubstrateAgreement, read_outcome};
use serde::Serialize;

use crate::battery::{Breach, CORPUS};
pub(crate) use evalplus::{BenchmarkOracle, DEFAULT_ATOL, needs_a_tolerance};
pub use peers::{AnswerClass, FindingSignature, PeerVerdict, VersionClass};
pub use policy::{CheckedAnswers, FaultyReference, Policy};

/// A canonical value, or the reason why there is none.
pub type Answer = Result<Value, Failure>;

/// All that was seen of one version on one input.
#[derive(Clone, Debug)]
pub struct Observation {
    pub measured: Answer,
    /// This is `None` unless both substrates ran the input.
    pub on_wasm: Option<Answer>,
    pub diverges: bool,
    /// Whether the substrates disagree, and the policy makes that no more than a note.
    pub is_excused_on_wasm: bool,
    /// This is empty until the checks have been asked.
    pub breaches: Vec<Breach>,
}

/// What says which answer is right. The checks that an observation breaks count with every oracle.
#[derive(Clone, Copy)]
pub enum Oracle<'a> {
    /// The reference, as it was observed on the same input.
    Reference(&'a Observation),
    /// A canonical answer that was recorded earlier.
    Recorded(&'a Value),
    /// No answer is known, so any value that keeps the checks will do.
    ChecksAlone,
}

/// How a version is wrong on an input. Where several apply, the judge names the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Timeout,
    /// It fails in any other way, or returns something that is not of the declared type.
    Crash,
    /// Its value is not the oracle's, or not the one that the corpus expects.
    Wrong,
    /// Its value breaks an invariant or a relation.
    BrokenCheck,
    /// Its two substrates disagree.
    Divergence,
}

/// What the wire bytes of one call show, before any check is asked.
pub struct Screening<'a> {
    /// A value here is of the declared type.
    pub answer: Result<&'a [u8], &'a Failure>,
    pub substrate_agreement: SubstrateAgreement,
    pub fault: Option<Fault>,
    /// Whether there is a value that the policy holds to the checks.
    pub needs_checks: bool,
}

/// How a value stands to the oracle's.
#[derive(Clone, Copy, PartialEq)]
enum Correctness {
    Right,
    Wrong,
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub problem: &'a Problem,
    pub policy: Policy,
}

impl Fault {
    pub fn of_failure(failure: &Failure) -> Self {
        if failure.is_timeout() { Self::Timeout } else { Self::Crash }
    }
}

impl Observation {
    pub fn is_a_time_out(&self) -> bool {
        self.measured.as_ref().is_err_and(Failure::is_timeout)
    }

    /// Whether the substrate ended the call, rather than the version's own logic.
    pub fn hit_a_limit(&self) -> bool {
        self.measured.as_ref().is_err_and(Failure::is_limit)
    }
}

/// Whether the version had no time left for this call. That says nothing of its answer, so it is never a fault.
pub fn is_untried<T>(answer: &Result<T, Failure>) -> bool {
    matches!(answer, Err(Failure::TooSlow))
}

/// Whether the call asked for something that the sandbox doesn't give. That is never a fault either.
pub fn is_hindered<T>(answer: &Result<T, Failure>) -> bool {
    matches!(answer, Err(Failure::Hindered(_)))
}

impl<'a> Judge<'a> {
    pub fn new(problem: &'a Problem, policy: Policy) -> Self {
        Self { problem, policy }
    }

    /// Decodes a call. No check has been asked of the result.
    pub fn observe(&self, call: &Call) -> Observation {
        Observation {
            measured: read_outcome(&call.measured, self.problem),
            on_wasm: call.on_wasm.as_ref().map(|outcome| read_outcome(outcome, self.problem)),
            diverges: self.substrate_agreement(call) == SubstrateAgreement::Divergent,
            is_excused_on_wasm: false,
            breaches: Vec::new(),
        }
    }

    /// Does the same for a script, whose answer on Wasm the policy may excuse.
    pub fn observe_script(&self, call: &Call) -> Observation {
        let observation = self.observe(call);
        if !self.policy.excuses_scripts_on_wasm {
            return observation;
        }
        Observation { diverges: false, is_excused_on_wasm: observation.diverges, ..observation }
    }

    /// Returns `None` if nothing is shown to be wrong. A reference that can't judge the input shows nothing.
    pub fn fault(&self, observation: &Observation, oracle: Oracle) -> Option<Fault> {
        let expected = self.expected(oracle);
        if matches!(oracle, Oracle::Reference(_)) && expected.is_none() {
            return None;
        }
        let correctness = observation.measured.as_ref().map(|value| match expected {
            Some(expected) if self.problem.equality.equal(value, expected) => Correctness::Right,
            Some(_) => Correctness::Wrong,
            None => Correctness::Unknown,
        });
        self.rule(correctness, &observation.breaches, observation.diverges)
    }

    /// Judges a call against a recorded answer in the wire encoding, if there is one.
    pub fn screen<'c>(&self, call: &'c Call, expected: Option<&[u8]>) -> Screening<'c> {
        self.screen_by(call, expected.map(|expected| |answer: &[u8]| self.problem.agree(answer, expected)))
    }

    /// Does the same where more than one answer may be right. `accepts` says whether one is.
    pub fn screen_by<'c>(&self, call: &'c Call, accepts: Option<impl Fn(&[u8]) -> bool>) -> Screening<'c> {
        let mut answer = call.measured.as_deref();
        let mut correctness = Correctness::Unknown;
        if let Ok(bytes) = answer {
            if accepts.as_ref().is_some_and(|accepts| accepts(bytes)) {
                correctness = Correctness::Right;
            } else if !self.problem.signature.is_an_answer(bytes) {
                answer = Err(&Failure::WrongType);
            } else if accepts.is_some() {
                correctness = Correctness::Wrong;
            }
        }
        let substrate_agreement = self.substrate_agreement(call);
        Screening {
            answer,
            substrate_agreement,
            fault: self.rule(answer.and(Ok(correctness)), &[], substrate_agreement == SubstrateAgreement::Divergent),
            needs_checks: answer.is_ok() && self.holds_to_the_checks(correctness),
        }
    }

    /// The answer that an oracle vouches for.
    pub fn expected<'o>(&self, oracle: Oracle<'o>) -> Option<&'o Value> {
        match oracle {
            Oracle::Reference(reference) if self.trusts(reference) => reference.measured.as_ref().ok(),
            Oracle::Recorded(value) => Some(value),
            Oracle::Reference(_) | Oracle::ChecksAlone => None,
        }
    }

    /// The fault of a reference that must stop the command. One that only hits a limit is no judge of that input.
    pub fn fatal_fault_of_reference(&self, reference: &Observation) -> Option<Fault> {
        if self.policy.faulty_reference != FaultyReference::IsAnError || reference.hit_a_limit() {
            return None;
        }
        self.fault(reference, Oracle::ChecksAlone)
    }

    /// Whether a version that is right on every input has been held to the checks.
    pub fn checks_a_right_version(&self) -> bool {
        let has_reference = self.problem.reference().is_some();
        self.holds_to_the_checks(if has_reference { Correctness::Right } else { Correctness::Unknown })
    }

    /// Whether a version answered one input differently when it was called again.
    pub fn is_unstable(&self, first: &Outcome, again: &Outcome) -> bool {
        match (first, again) {
            (Ok(first), Ok(again)) => !self.problem.agree(first, again),
            _ if is_untried(again) => false,
            _ => first.is_ok() != again.is_ok(),
        }
    }

    /// The whole rule, for decoded answers and wire bytes alike.
    fn rule(&self, answer: Result<Correctness, &Failure>, breaches: &[Breach], diverges: bool) -> Option<Fault> {
        let correctness = match answer {
            Err(Failure::TooSlow | Failure::Hindered(_)) => return None,
            Err(failure) => return Some(Fault::of_failure(failure)),
            Ok(Correctness::Wrong) => return Some(Fault::Wrong),
            Ok(correctness) => correctness,
        };
        if !breaches.is_empty() && self.holds_to_the_checks(correctness) {
            let contradicts_the_corpus = breaches.iter().any(|breach| breach.check == CORPUS);
            return Some(if contradicts_the_corpus { Fault::Wrong } else { Fault::BrokenCheck });
        }
        if diverges && self.policy.divergence_is_a_fault {
            return Some(Fault::Divergence);
        }
        None
    }

    fn holds_to_the_checks(&self, correctness: Correctness) -> bool {
        match self.policy.checked_answers {
            CheckedAnswers::All => true,
            CheckedAnswers::UnlessRight => correctness != Correctness::Right,
            CheckedAnswers::None => false,
        }
    }

    fn trusts(&self, reference: &Observation) -> bool {
        match self.policy.faulty_reference {
            FaultyReference::IsAnError | FaultyReference::IsSkipped => !reference.diverges,
            FaultyReference::StillJudges => true,
            FaultyReference::IsAPeer => false,
        }
    }

    fn substrate_agreement(&self, call: &Call) -> SubstrateAgreement {
        call.substrate_agreement(|native, wasm| self.problem.agree(native, wasm))
    }
}
