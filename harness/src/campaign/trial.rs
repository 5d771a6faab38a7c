//! Takes one attempt from its reply to what it did on the battery.

use std::collections::BTreeMap;
use std::time::Instant;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::attempts::Attempt;
use crate::battery::Battery;
use crate::error::Result;
use crate::language::{Cause, Death, Rejection};
use crate::problem::Problem;
use crate::record::{Divergence, output_text};
use crate::substrate::{Bench, Call, Failure, Likeness, Outcome, Program, read_outcome};

/// One line of the journal.
#[derive(Default, Serialize, Deserialize)]
pub struct Trial {
    pub version: String,
    pub code: Option<String>,
    pub rejection: Option<Rejection>,
    pub death: Option<Death>,
    /// Whether it would be live if its time-outs had returned.
    pub died_of_time_outs: bool,
    pub facts: Facts,
    pub seconds: f64,
}

/// What a version did on the battery.
#[derive(Default, Serialize, Deserialize)]
pub struct Facts {
    /// Each input that it failed, or with no reference every input, with its answer in JSON or the reason for none.
    pub failures: Vec<(usize, Result<serde_json::Value, Failure>)>,
    /// The checks that those answers break, by input.
    #[serde(default)]
    pub broken: BTreeMap<usize, Vec<String>>,
    pub divergences: Vec<Divergence>,
    pub limits: Option<usize>,
    pub unstable: usize,
    pub obstacle: Option<String>,
}

impl Trial {
    pub fn run(attempt: &Attempt, battery: &Battery, bench: &Bench) -> Result<Self> {
        let start = Instant::now();
        let mut trial = Self { version: attempt.name(), ..Self::default() };
        trial.death = trial.examine(attempt, battery, bench)?;
        trial.seconds = start.elapsed().as_secs_f64();
        Ok(trial)
    }

    fn examine(&mut self, attempt: &Attempt, battery: &Battery, bench: &Bench) -> Result<Option<Death>> {
        let (language, signature) = (attempt.language, &battery.problem.signature);
        let code = match attempt.reply.code(language, &signature.function) {
            Ok(code) => code,
            Err(death) => return Ok(Some(death)),
        };
        let mut prepare = |source: &String| bench.prepare(language, self.code.insert(source.clone()), signature);
        let prepared = match code.first_try.as_ref().map(&mut prepare).transpose()? {
            Some(Ok(program)) => Ok(program),
            _ => prepare(&code.source)?,
        };
        let facts = match prepared {
            Ok(program) => Facts::gather(&program, battery)?,
            Err(rejection) => return Ok(Some((language.diagnose)(&code, self.rejection.insert(rejection)))),
        };
        let unanswered: Vec<&Failure> = facts.failures.iter().filter_map(|(_, answer)| answer.as_ref().err()).collect();
        let values = battery.len() - unanswered.len();
        let is_too_few = |values: usize| values * 10 < battery.len();
        if is_too_few(values) {
            let messages = unanswered.iter().filter_map(|failure| failure.message());
            if let Some(death) = messages.unique().find_map(|message| (language.diagnose_call)(&code, message)) {
                return Ok(Some(death));
            }
            let time_outs = unanswered.iter().filter(|failure| failure.is_timeout()).count();
            self.died_of_time_outs = !is_too_few(values + time_outs);
            let reason = format!(
                "it returned a value on {values} of {} inputs; its first failure: {}",
                battery.len(),
                unanswered[0]
            );
            return Ok(Some(Death::new(Cause::RarelyReturns, reason)));
        }
        self.facts = facts;
        Ok(None)
    }
}

impl Facts {
    /// Those on which it gives no value, or breaks a check.
    pub fn troubled_inputs(&self) -> impl Iterator<Item = usize> {
        let unanswered = self.failures.iter().filter(|(_, answer)| answer.is_err());
        unanswered.map(|(input, _)| *input).chain(self.broken.keys().copied())
    }

    fn gather(program: &Program, battery: &Battery) -> Result<Self> {
        let mut facts =
            Self { limits: program.twin.as_ref().map(|_| 0), obstacle: program.obstacle.clone(), ..Self::default() };
        for range in battery.batches() {
            let calls = program.run(&battery.inputs(range.clone()), &battery.limits)?;
            range.clone().zip(&calls).for_each(|(index, call)| facts.compare(index, call, battery.problem));
            let outcomes = calls.into_iter().map(|call| call.measured).collect_vec();
            if range.start == 0 {
                facts.unstable = count_unstable(program, battery, &outcomes)?;
            }
            // A right answer keeps every check, as the reference's does.
            let mut suspects = Vec::new();
            for (index, outcome) in range.zip(&outcomes) {
                if !outcome.as_ref().is_ok_and(|answer| battery.is_right(index, answer)) {
                    let answer = read_outcome(outcome, battery.problem);
                    suspects.extend(outcome.as_deref().ok().filter(|_| answer.is_ok()).map(|bytes| (index, bytes)));
                    facts.failures.push((index, answer.map(|value| value.to_json())));
                }
            }
            facts.check(&suspects, program, battery)?;
        }
        Ok(facts)
    }

    fn check(&mut self, answers: &[(usize, &[u8])], program: &Program, battery: &Battery) -> Result<()> {
        let inputs = battery.inputs(answers.iter().map(|(index, _)| *index));
        let answered = inputs.into_iter().zip(answers).map(|(input, (_, answer))| (input, *answer)).collect_vec();
        let breaches = battery.checks.breaches(&answered, program, &battery.limits)?;
        for ((index, _), own) in answers.iter().zip(breaches).filter(|(_, own)| !own.is_empty()) {
            self.broken.insert(*index, own.into_iter().map(|breach| breach.check).collect());
        }
        Ok(())
    }

    fn compare(&mut self, input: usize, call: &Call, problem: &Problem) {
        let text = |outcome: &Outcome| {
            read_outcome(outcome, problem).map_or_else(|failure| failure.to_string(), |value| output_text(&value))
        };
        match (call.likeness(|native, wasm| problem.agree(native, wasm)), &call.on_wasm) {
            (Likeness::Limit, _) => self.limits = self.limits.map(|limits| limits + 1),
            (Likeness::Divergent, Some(wasm)) => {
                self.divergences.push(Divergence { input, native: text(&call.measured), wasm: text(wasm) })
            }
            _ => {}
        }
    }
}

/// Runs the first batch again in another order, without the inputs that hit a limit, and counts changed answers.
fn count_unstable(program: &Program, battery: &Battery, first: &[Outcome]) -> Result<usize> {
    let mut order = battery.another_order();
    order.retain(|&index| !first[index].as_ref().is_err_and(Failure::is_limit));
    let again = program.measured.run(&battery.inputs(order.iter().copied()), &battery.limits)?.outcomes;
    let has_changed = |(index, again): &(usize, Outcome)| match (&first[*index], again) {
        (Ok(first), Ok(again)) => !battery.problem.agree(first, again),
        (first, again) => first.is_ok() != again.is_ok(),
    };
    Ok(order.into_iter().zip(again).filter(has_changed).count())
}
