//! What the answers to one input amount to, and the distinct ways in which they can be a finding.

use itertools::Itertools;
use nxlab_core::value::{Equality, Value};
use nxlab_exec::language::{Adapter, exact};
use nxlab_exec::substrate::Failure;

use super::comparator::{Answer, Comparator, Judging, Observation};

/// Floats this close are taken to differ by rounding alone. It only sorts findings, and hides none.
pub const ROUNDING: f64 = 1e-9;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Agreed,
    /// There is one answer, and nothing to set it against.
    Unopposed,
    NobodyAnswers,
    /// A contender had no time left for this input.
    TooSlow,
    /// With the reason.
    Inconclusive(String),
    Finding(FindingSignature),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FindingSignature {
    /// For each contender, its side, and its side on Wasm if it diverges.
    Split { sides: Vec<(AnswerClass, Option<AnswerClass>)>, only_by_rounding: bool },
    /// All give one answer, and it breaks this check.
    Breach(String),
    /// On an input that the target promises an answer to.
    NobodyAnswers { by_time_out: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AnswerClass {
    /// Numbered in order of first appearance.
    Value(usize),
    /// It returns something that is not of the declared type.
    Unreadable,
    Crash,
    Timeout,
}

/// `is_checked` says whether the target's checks have been asked.
pub fn verdict(said: &[Observation], comparator: &Comparator, is_checked: bool) -> Verdict {
    if said.iter().any(|said| said.measured == Err(Failure::TooSlow)) {
        return Verdict::TooSlow;
    }
    let is_exact = comparator.judging == Judging::Exact;
    if let Some(reason) = said.last().filter(|_| is_exact).and_then(|exact| why_not_exact(&exact.measured)) {
        return Verdict::Inconclusive(reason);
    }
    let sides_under = |equality: Equality| sides(said, equality, !is_exact);
    let sides = sides_under(comparator.problem.equality);
    let all = || sides.iter().flat_map(|&(measured, on_wasm)| [measured].into_iter().chain(on_wasm));
    let values = said.iter().flat_map(|said| [&said.measured].into_iter().chain(&said.on_wasm)).flatten().count();
    let one_returns_and_one_crashes = all().contains(&AnswerClass::Unreadable) && all().contains(&AnswerClass::Crash);
    if !all().any(|side| matches!(side, AnswerClass::Value(_))) && !one_returns_and_one_crashes {
        let by_time_out = all().contains(&AnswerClass::Timeout);
        return match comparator.judging {
            Judging::ValidInputs => Verdict::Finding(FindingSignature::NobodyAnswers { by_time_out }),
            _ => Verdict::NobodyAnswers,
        };
    }
    // A divergence under a tolerance may still fall within one group.
    if !all().all_equal() || (!is_exact && said.iter().any(|said| said.diverges)) {
        let loose = sides_under(Equality { tolerance: Some(ROUNDING), ..comparator.problem.equality });
        let only_by_rounding = loose.iter().all(|&(measured, on_wasm)| {
            (measured, on_wasm.unwrap_or(measured)) == (AnswerClass::Value(0), AnswerClass::Value(0))
        });
        return Verdict::Finding(FindingSignature::Split { sides, only_by_rounding });
    }
    match said.iter().find_map(|said| said.breaches.first()) {
        Some(breach) => Verdict::Finding(FindingSignature::Breach(breach.check.clone())),
        None if values > 1 || (is_checked && comparator.checks.names().next().is_some()) => Verdict::Agreed,
        None => Verdict::Unopposed,
    }
}

fn why_not_exact(answer: &Answer) -> Option<String> {
    let failure = answer.as_ref().err()?;
    match failure.message().and_then(exact::departure) {
        Some(cause) => Some(format!("it leaves the rationals through {cause}")),
        None => failure.is_limit().then(|| format!("exact arithmetic hits a limit ({failure})")),
    }
}

fn sides(said: &[Observation], equality: Equality, with_wasm: bool) -> Vec<(AnswerClass, Option<AnswerClass>)> {
    let answers =
        said.iter().map(|said| (&said.measured, said.on_wasm.as_ref().filter(|_| with_wasm && said.diverges)));
    let answers = answers.collect_vec();
    let values = answers.iter().flat_map(|&(measured, on_wasm)| [measured].into_iter().chain(on_wasm)).flatten();
    let leaders = equality.leaders(values.clone());
    let groups: Vec<&Value> = values.map(|value| leaders[value]).fold(Vec::new(), |mut groups, leader| {
        groups.extend(Some(leader).filter(|leader| !groups.contains(leader)));
        groups
    });
    let side = |answer: &Answer| match answer {
        Ok(value) => AnswerClass::Value(groups.iter().take_while(|&&leader| leader != leaders[value]).count()),
        Err(failure) if Failure::is_timeout(failure) => AnswerClass::Timeout,
        Err(Failure::WrongType) => AnswerClass::Unreadable,
        Err(Failure::Panic(message)) if message.starts_with(Adapter::TOO_WIDE) => AnswerClass::Unreadable,
        Err(_) => AnswerClass::Crash,
    };
    answers.iter().map(|&(measured, on_wasm)| (side(measured), on_wasm.map(side))).collect()
}
