//! Takes one version from its reply to what it did on the battery.

use std::collections::HashMap;
use std::time::Instant;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::spill::SpillFile;
use nxlab_exec::language::{Cause, Code, Death, Language, Rejection};
use nxlab_exec::substrate::{Failure, LoadCheck, Runtime};
use serde::{Deserialize, Serialize};

use super::attempts::Attempt;
use super::benchmark::run_sample;
use super::facts::{BatteryRun, Facts};
use crate::record::{FailedCall, Journal, SampleVerdict, VersionCode, VersionRecord};

/// What became of one version. It is one line of the journal.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct VersionResult<F = Facts> {
    /// Lines of format 1 lack this, and read as 0.
    #[serde(default)]
    pub format: u32,
    pub version: String,
    /// A sample that runs as it stands is its own code, and has none here.
    pub code: Option<String>,
    pub rejection: Option<Rejection>,
    pub death: Option<Death>,
    /// Whether it would be live if its time-outs had returned.
    pub died_of_time_outs: bool,
    /// This counts the time-outs of a version that rarely returns, whose facts are not kept.
    #[serde(default)]
    pub time_outs: Option<usize>,
    /// Only a version that rarely returns has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_failure: Option<FailedCall>,
    /// Only a benchmark's sample that loads has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<SampleVerdict>,
    pub facts: F,
    pub seconds: f64,
}

/// Results by their version's name.
pub type VersionResults = HashMap<String, VersionResult>;

impl VersionResult {
    pub const FORMAT: u32 = 3;
    /// This format has the same layout, but was made under rules that have since been corrected.
    pub const FORMER_FORMAT: u32 = 2;

    /// Reads the results that the journal holds whole. A later line replaces an earlier one of the same version.
    pub fn all_in(journal: &Journal) -> Result<VersionResults> {
        let mut results = VersionResults::new();
        for result in journal.recall::<Self>()? {
            let is_readable = result.format == Self::FORMAT || result.format == Self::FORMER_FORMAT;
            if is_readable && result.facts.are_whole_in(&journal.bulk) {
                results.insert(result.version.clone(), result);
            }
        }
        Ok(results)
    }

    /// Extracts the version's code, builds it, and runs it on the battery.
    pub fn run(attempt: &Attempt, battery_run: BatteryRun, runtime: &Runtime) -> Result<Self> {
        let start = Instant::now();
        let run_with = |check| -> Result<Self> {
            let mut result = Self { format: Self::FORMAT, version: attempt.name(), ..Self::default() };
            result.death = result.build_and_run(attempt, check, battery_run, runtime)?;
            Ok(result)
        };
        let mut result = if attempt.runs_as_it_stands {
            LoadCheck::only_after_an_error(run_with)?
        } else {
            run_with(LoadCheck::Made)?
        };
        result.seconds = start.elapsed().as_secs_f64();
        Ok(result)
    }

    pub fn source(&self, attempt: &Attempt, version: &VersionRecord) -> VersionCode {
        let text = Some(attempt.reply.reply.clone());
        let (code, reply) = if attempt.runs_as_it_stands { (text, None) } else { (self.code.clone(), text) };
        VersionCode {
            version: self.version.clone(),
            code,
            errors: self.rejection.clone().map(|rejection| rejection.errors),
            reply,
            first_panic: version.first_panic.clone(),
            first_failure: self.first_failure.clone(),
            ..VersionCode::default()
        }
    }

    /// Fills in what each stage finds, and returns the version's death if it doesn't get through them all.
    fn build_and_run(
        &mut self,
        attempt: &Attempt,
        check: LoadCheck,
        battery_run: BatteryRun,
        runtime: &Runtime,
    ) -> Result<Option<Death>> {
        let BatteryRun { battery, spill, .. } = battery_run;
        let language = attempt.language;
        let signature = &battery.problem.signature;
        let code = match attempt.code(&signature.function) {
            Ok(code) => code,
            Err(death) => return Ok(Some(death)),
        };

        let (source, prepared) =
            code.first_that_builds(|source| runtime.prepare_with(check, language, source, signature))?;
        if prepared.is_err() && code.absence.is_some() {
            return Ok(code.absence);
        }
        if !attempt.runs_as_it_stands {
            self.code = Some(source.to_owned());
        }
        let program = match prepared {
            Ok(program) => program,
            Err(rejection) => {
                let death = (language.diagnose)(&code, &rejection);
                self.rejection = Some(rejection);
                return Ok(Some(death));
            }
        };

        let gathered = match &battery.problem.benchmark {
            Some(task) => {
                let (calls, verdict) = run_sample(&program, battery, task, battery_run.timing)?;
                self.verdict = Some(verdict);
                Some(Facts::of_calls(&calls, &program, battery_run)?)
            }
            None => Facts::gather(&program, battery_run)?,
        };
        let Some((facts, unanswered)) = gathered else {
            return Ok(Some(Death::too_slow()));
        };
        let values = battery.len() - unanswered.inputs;
        // An input that was cut short doesn't show whether the version returns.
        let inputs = battery.len() - self.verdict.as_ref().map_or(0, SampleVerdict::cut_short);
        if !rarely_returns(values, inputs) {
            self.facts = facts;
            return Ok(None);
        }
        let (input, first) = first_failure(&facts, spill)?.expect("most inputs have a failure");
        self.first_failure = Some(FailedCall {
            arguments: signature.input_json(&battery.input(input)).to_string(),
            detail: first.name().to_owned(),
            message: first.explanation(),
        });
        if let Some(death) = diagnose_failures(&facts, spill, language, &code)? {
            return Ok(Some(death));
        }
        self.time_outs = Some(unanswered.time_outs);
        self.died_of_time_outs = !rarely_returns(values + unanswered.time_outs, inputs);
        let reason = format!("it returned a value on {values} of {inputs} inputs; its first failure: {first}");
        Ok(Some(Death::new(Cause::RarelyReturns, reason)))
    }
}

/// A version is dead if it returns a value on less than a tenth of the inputs.
fn rarely_returns(values: usize, inputs: usize) -> bool {
    values * 10 < inputs
}

/// Looks among the failures' messages for one that the language knows as a cause of death.
fn diagnose_failures(facts: &Facts, spill: &SpillFile, language: Language, code: &Code) -> Result<Option<Death>> {
    for (start, _) in &facts.parts {
        let findings = facts.findings(*start, spill)?;
        for message in findings.failures().filter_map(|failure| failure.message()).unique() {
            if let Some(death) = (language.diagnose_call)(code, message) {
                return Ok(Some(death));
            }
        }
    }
    Ok(None)
}

/// The first call that gave no value, with the number of its input.
fn first_failure(facts: &Facts, spill: &SpillFile) -> Result<Option<(usize, Failure)>> {
    for (start, _) in &facts.parts {
        for suspect in facts.findings(*start, spill)?.suspects {
            if let Err(failure) = suspect.answer {
                return Ok(Some((suspect.input, failure)));
            }
        }
    }
    Ok(None)
}
