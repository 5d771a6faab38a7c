//! Judges the answers of several versions to one input, where none is known to be right.

use std::iter;

use itertools::Itertools;
use nxlab_core::value::{Equality, Value};
use nxlab_exec::language::{Language, exact};
use nxlab_exec::substrate::Failure;

use super::{Answer, Correctness, Fault, Judge, Observation, is_untried};

/// Floats this close are taken to differ by rounding alone. It only sorts findings, and hides none.
const ROUNDING: f64 = 1e-9;

/// What the answers to one input amount to.
#[derive(Clone, Debug, PartialEq)]
pub enum PeerVerdict {
    Agreed,
    /// There is one answer, and nothing to set it against.
    Unopposed,
    NobodyAnswers,
    /// A version had no time left for this input.
    TooSlow,
    /// One version gives an iterator that goes on, and another runs into a limit on the way to a list.
    TooLong,
    /// The answers can't be compared, for this reason.
    Inconclusive(String),
    Finding(FindingSignature),
}

/// What makes two inputs show the same finding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FindingSignature {
    /// The answers differ. There is one class for each version.
    Split { classes: Vec<VersionClass>, only_by_rounding: bool },
    /// All give one answer, and it breaks this check.
    Breach(String),
    /// All fail on an input that is promised an answer.
    NobodyAnswers { by_time_out: bool },
}

/// Where one version stands in a split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VersionClass {
    pub measured: AnswerClass,
    /// This is `None` unless the version diverges.
    pub on_wasm: Option<AnswerClass>,
}

/// Answers of one class agree with each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AnswerClass {
    /// Groups of equal values are numbered in order of first appearance.
    Value(usize),
    /// The version returns something that is not of the declared type.
    Unreadable,
    Crash,
    Timeout,
}

impl Judge<'_> {
    /// `was_checked` says whether an invariant or a relation has been asked, which a lone answer can then agree with.
    pub fn compare(&self, peers: &[Observation], was_checked: bool) -> PeerVerdict {
        if peers.iter().any(|peer| is_untried(&peer.measured)) {
            return PeerVerdict::TooSlow;
        }
        if self.policy.last_peer_is_exact
            && let Some(exact_twin) = peers.last()
            && let Some(reason) = why_not_exact(&exact_twin.measured)
        {
            return PeerVerdict::Inconclusive(reason);
        }
        if let Some(reason) = self.why_inconclusive(peers) {
            return PeerVerdict::Inconclusive(reason);
        }
        let classes = self.classify(peers, self.problem.equality);
        let values_agree = answer_classes(&classes).all(|class| !matches!(class, AnswerClass::Value(1..)));
        if values_agree && only_limits_face_a_cut_iterator(peers) {
            return PeerVerdict::TooLong;
        }
        let reject_alike =
            values_agree && !self.policy.failing_together_is_a_finding && only_panics_face_exceptions(peers);
        if nobody_answers(&classes) || reject_alike {
            if !self.policy.failing_together_is_a_finding {
                return PeerVerdict::NobodyAnswers;
            }
            let by_time_out = answer_classes(&classes).contains(&AnswerClass::Timeout);
            return PeerVerdict::Finding(FindingSignature::NobodyAnswers { by_time_out });
        }
        // Under a tolerance, the two answers of a version that diverges may still fall within one group.
        let one_diverges = classes.iter().any(|class| class.on_wasm.is_some());
        if one_diverges || !answer_classes(&classes).all_equal() {
            let only_by_rounding = self.differ_only_by_rounding(peers);
            return PeerVerdict::Finding(FindingSignature::Split { classes, only_by_rounding });
        }
        if self.holds_to_the_checks(Correctness::Unknown)
            && let Some(breach) = peers.iter().find_map(|peer| peer.breaches.first())
        {
            return PeerVerdict::Finding(FindingSignature::Breach(breach.check.clone()));
        }
        let answers = peers.iter().flat_map(|peer| iter::once(&peer.measured).chain(&peer.on_wasm));
        let values = answers.filter(|answer| answer.is_ok()).count();
        if values > 1 || was_checked { PeerVerdict::Agreed } else { PeerVerdict::Unopposed }
    }

    /// Whether the measured answers of two versions vote together.
    pub fn agree(&self, first: &Observation, second: &Observation) -> bool {
        match (&first.measured, &second.measured) {
            (Ok(first), Ok(second)) => self.problem.equality.equal(first, second),
            (Err(_), Err(_)) => !self.policy.failing_together_is_a_finding,
            (Ok(_), Err(_)) | (Err(_), Ok(_)) => false,
        }
    }

    /// An answer that can't be sent still differs from one that can.
    fn why_inconclusive(&self, peers: &[Observation]) -> Option<String> {
        // A target promises an answer to every input, but not one that the lab has room for.
        let all_are_too_long = peers.iter().all(|peer| peer.measured == Err(Failure::Output));
        if all_are_too_long && self.policy.failing_together_is_a_finding {
            return Some("the answer is longer than the lab allows".to_owned());
        }
        let nobody_answers = peers.iter().all(|peer| peer.measured.is_err());
        failures(peers).find_map(|failure| match failure {
            Failure::Hindered(message) => Some(format!("the sandbox lacks what it needs ({message})")),
            Failure::Unsupported => Some("it needs something that Wasm lacks".to_owned()),
            Failure::Incomparable(_) if nobody_answers && !self.policy.failing_together_is_a_finding => {
                Some(failure.to_string())
            }
            _ => None,
        })
    }

    fn differ_only_by_rounding(&self, peers: &[Observation]) -> bool {
        let loose = Equality { tolerance: Some(ROUNDING), ..self.problem.equality };
        answer_classes(&self.classify(peers, loose)).all(|class| class == AnswerClass::Value(0))
    }

    fn classify(&self, peers: &[Observation], equality: Equality) -> Vec<VersionClass> {
        let answers = peers.iter().flat_map(|peer| iter::once(&peer.measured).chain(self.diverging_answer(peer)));
        let leaders = equality.leaders(answers.flatten());
        let mut groups: Vec<&Value> = Vec::new();
        let mut class_of = |answer: &Answer| match answer {
            Ok(value) => AnswerClass::Value(group_number(&mut groups, leaders[value])),
            Err(failure) => class_of_failure(failure),
        };
        let mut classes = Vec::with_capacity(peers.len());
        for peer in peers {
            let measured = class_of(&peer.measured);
            let on_wasm = self.diverging_answer(peer).map(&mut class_of);
            classes.push(VersionClass { measured, on_wasm });
        }
        classes
    }

    /// The answer on Wasm, if it counts as an answer of its own.
    fn diverging_answer<'o>(&self, peer: &'o Observation) -> Option<&'o Answer> {
        if peer.diverges && self.policy.divergence_is_a_fault { peer.on_wasm.as_ref() } else { None }
    }
}

/// The position of this leader among the groups, which it joins if it is new.
fn group_number<'v>(groups: &mut Vec<&'v Value>, leader: &'v Value) -> usize {
    if let Some(known) = groups.iter().position(|&group| group == leader) {
        return known;
    }
    groups.push(leader);
    groups.len() - 1
}

fn class_of_failure(failure: &Failure) -> AnswerClass {
    match failure {
        _ if failure.is_a_wrong_type() => AnswerClass::Unreadable,
        _ if Fault::of_failure(failure) == Fault::Timeout => AnswerClass::Timeout,
        _ => AnswerClass::Crash,
    }
}

fn answer_classes(classes: &[VersionClass]) -> impl Iterator<Item = AnswerClass> {
    classes.iter().flat_map(|class| iter::once(class.measured).chain(class.on_wasm))
}

/// A version that returns something unreadable still disagrees with one that crashes.
fn nobody_answers(classes: &[VersionClass]) -> bool {
    let has_a_value = answer_classes(classes).any(|class| matches!(class, AnswerClass::Value(_)));
    let has_an_unreadable = answer_classes(classes).contains(&AnswerClass::Unreadable);
    let has_a_crash = answer_classes(classes).contains(&AnswerClass::Crash);
    !(has_a_value || (has_an_unreadable && has_a_crash))
}

fn failures(peers: &[Observation]) -> impl Iterator<Item = &Failure> {
    peers.iter().filter_map(|peer| peer.measured.as_ref().err())
}

/// Whether there are both values and failures, and each passes its test.
fn all_face(peers: &[Observation], of_values: fn(&Value) -> bool, of_failures: fn(&Failure) -> bool) -> bool {
    let is_mixed = !peers.iter().map(|peer| peer.measured.is_ok()).all_equal();
    is_mixed && peers.iter().all(|peer| peer.measured.as_ref().map_or_else(of_failures, of_values))
}

fn only_limits_face_a_cut_iterator(peers: &[Observation]) -> bool {
    all_face(peers, Value::holds_a_cut_iterator, |failure| failure.is_exhaustion() || *failure == Failure::Output)
}

/// Rust panics where a script raises, as on a division by zero. Against Rust's own `Err`, a panic is a finding.
fn only_panics_face_exceptions(peers: &[Observation]) -> bool {
    let is_raised_by_a_script =
        |answer: &Value| answer.exception().is_some_and(|it| it.language != Language::RUST.name);
    all_face(peers, is_raised_by_a_script, |failure| matches!(failure, Failure::Panic(_)))
}

fn why_not_exact(answer: &Answer) -> Option<String> {
    let failure = answer.as_ref().err()?;
    if let Some(cause) = failure.message().and_then(exact::departure) {
        return Some(format!("it leaves the rationals through {cause}"));
    }
    if failure.is_limit() {
        return Some(format!("exact arithmetic hits a limit ({failure})"));
    }
    None
}
