//! Takes one attempt from its reply to what it did on the battery.

use std::ops::Range;
use std::time::Instant;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::attempts::Attempt;
use crate::battery::Battery;
use crate::error::Result;
use crate::generate::Finish;
use crate::language::{Cause, Death, Ending, Rejection};
use crate::record::{Divergence, output_text};
use crate::substrate::{Bench, Failure, Outcome, Program};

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
    /// Each input that it failed, with its wrong answer in JSON or the reason for none.
    pub failures: Vec<(usize, Result<serde_json::Value, Failure>)>,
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
        let (language, signature) = (attempt.prompt.language, &battery.problem.signature);
        let ending = match attempt.reply.finish {
            Some(Finish::Refusal) => return Ok(Some(Death::new(Cause::NoCode, "the model refused"))),
            Some(Finish::Stop) => Ending::Complete,
            Some(Finish::Length) => Ending::CutOff,
            None => Ending::Unknown,
        };
        let code = match language.extract(&attempt.reply.reply, &signature.function, ending) {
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
    fn gather(program: &Program, battery: &Battery) -> Result<Self> {
        let mut facts =
            Self { limits: program.twin.as_ref().map(|_| 0), obstacle: program.obstacle.clone(), ..Self::default() };
        for range in battery.batches() {
            let outcomes = facts.run_batch(program, battery, range.clone())?;
            if range.start == 0 {
                facts.unstable = count_unstable(program, battery, &outcomes)?;
            }
            for (index, outcome) in range.zip(outcomes) {
                if !outcome.as_ref().is_ok_and(|answer| battery.is_right(index, answer)) {
                    let answer = outcome.and_then(|bytes| battery.read_answer(&bytes).ok_or(Failure::WrongType));
                    facts.failures.push((index, answer.map(|value| value.to_json())));
                }
            }
        }
        Ok(facts)
    }

    /// The measured outcomes. Wasm runs first, and an input that runs out of fuel there isn't run natively.
    fn run_batch(&mut self, program: &Program, battery: &Battery, range: Range<usize>) -> Result<Vec<Outcome>> {
        let Some(wasm) = &program.twin else {
            return Ok(program.measured.run(&battery.inputs(range), &battery.limits)?.outcomes);
        };
        let mut outcomes = wasm.run(&battery.inputs(range.clone()), &battery.limits)?.outcomes;
        let fuelled: Vec<usize> =
            range.clone().filter(|index| outcomes[index - range.start] != Err(Failure::Fuel)).collect();
        let native = program.measured.run(&battery.inputs(fuelled.iter().copied()), &battery.limits)?.outcomes;
        for (index, native) in fuelled.into_iter().zip(native) {
            let outcome = &mut outcomes[index - range.start];
            self.compare(index, &native, outcome, battery);
            *outcome = native;
        }
        Ok(outcomes)
    }

    fn compare(&mut self, input: usize, native: &Outcome, wasm: &Outcome, battery: &Battery) {
        let text = |outcome: &Outcome| match outcome {
            Ok(bytes) => {
                battery.read_answer(bytes).map_or_else(|| Failure::WrongType.to_string(), |value| output_text(&value))
            }
            Err(failure) => failure.to_string(),
        };
        match (native, wasm) {
            (Err(_), Err(_)) => {}
            (Ok(native), Ok(wasm)) if battery.agree(native, wasm) => {}
            (Err(failure), _) | (_, Err(failure)) if failure.is_limit() => {
                self.limits = self.limits.map(|limits| limits + 1)
            }
            _ => self.divergences.push(Divergence { input, native: text(native), wasm: text(wasm) }),
        }
    }
}

/// Runs the first batch again in another order, without the inputs that hit a limit, and counts changed answers.
fn count_unstable(program: &Program, battery: &Battery, first: &[Outcome]) -> Result<usize> {
    let mut order = battery.another_order();
    order.retain(|&index| !first[index].as_ref().is_err_and(Failure::is_limit));
    let again = program.measured.run(&battery.inputs(order.iter().copied()), &battery.limits)?.outcomes;
    let has_changed = |(index, again): &(usize, Outcome)| match (&first[*index], again) {
        (Ok(first), Ok(again)) => !battery.agree(first, again),
        (first, again) => first.is_ok() != again.is_ok(),
    };
    Ok(order.into_iter().zip(again).filter(has_changed).count())
}
