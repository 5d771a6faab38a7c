//! Takes one attempt from its reply to what it did on the battery.

use std::collections::HashMap;
use std::time::Instant;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_exec::language::{Cause, Death, Rejection};
use nxlab_exec::substrate::Runtime;
use serde::{Deserialize, Serialize};

use super::attempts::Attempt;
use super::facts::{Exam, Facts};
use crate::record::{Journal, Source, VersionRecord};

/// One line of the journal.
#[derive(Default, Serialize, Deserialize)]
pub struct VersionResult<F = Facts> {
    /// Absent from format 1.
    #[serde(default)]
    pub format: u32,
    pub version: String,
    pub code: Option<String>,
    pub rejection: Option<Rejection>,
    pub death: Option<Death>,
    /// Whether it would be live if its time-outs had returned.
    pub died_of_time_outs: bool,
    /// Of a version that rarely returns, whose facts are not kept.
    #[serde(default)]
    pub time_outs: Option<usize>,
    pub facts: F,
    pub seconds: f64,
}

/// By version.
pub type VersionResults = HashMap<String, VersionResult>;

impl VersionResult {
    pub const FORMAT: u32 = 3;
    /// It has the same layout, but was made under rules that have since been corrected.
    pub const FORMER_FORMAT: u32 = 2;

    /// Those that the journal holds whole.
    pub fn all_in(journal: &Journal) -> Result<VersionResults> {
        let is_whole = |trial: &Self| {
            [Self::FORMER_FORMAT, Self::FORMAT].contains(&trial.format) && trial.facts.are_whole_in(&journal.bulk)
        };
        Ok(journal.recall()?.into_iter().filter(is_whole).map(|trial| (trial.version.clone(), trial)).collect())
    }

    pub fn run(attempt: &Attempt, exam: Exam, runtime: &Runtime) -> Result<Self> {
        let start = Instant::now();
        let mut trial = Self { format: Self::FORMAT, version: attempt.name(), ..Self::default() };
        trial.death = trial.examine(attempt, exam, runtime)?;
        trial.seconds = start.elapsed().as_secs_f64();
        Ok(trial)
    }

    pub fn source(&self, attempt: &Attempt, version: &VersionRecord) -> Source {
        Source {
            version: self.version.clone(),
            code: self.code.clone(),
            errors: self.rejection.clone().map(|rejection| rejection.errors),
            reply: Some(attempt.reply.reply.clone()),
            first_panic: version.first_panic.clone(),
        }
    }

    fn examine(&mut self, attempt: &Attempt, exam: Exam, runtime: &Runtime) -> Result<Option<Death>> {
        let Exam { battery, spill, .. } = exam;
        let (language, signature) = (attempt.language, &battery.problem.signature);
        let code = match attempt.reply.code(language, &signature.function) {
            Ok(code) => code,
            Err(death) => return Ok(Some(death)),
        };
        let (source, prepared) = code.first_that_builds(|source| runtime.prepare(language, source, signature))?;
        if prepared.is_err() && code.absence.is_some() {
            return Ok(code.absence);
        }
        self.code = Some(source.to_owned());
        let program = match prepared {
            Ok(program) => program,
            Err(rejection) => return Ok(Some((language.diagnose)(&code, self.rejection.insert(rejection)))),
        };
        let Some((facts, unanswered)) = Facts::gather(&program, exam)? else {
            return Ok(Some(Death::too_slow()));
        };
        let values = battery.len() - unanswered.inputs;
        let is_too_few = |values: usize| values * 10 < battery.len();
        if !is_too_few(values) {
            self.facts = facts;
            return Ok(None);
        }
        let mut first = None;
        for (start, _) in &facts.parts {
            let findings = facts.findings(*start, spill)?;
            let messages = findings.failures().filter_map(|failure| failure.message());
            if let Some(death) = messages.unique().find_map(|message| (language.diagnose_call)(&code, message)) {
                return Ok(Some(death));
            }
            first = first.or_else(|| findings.failures().next().cloned());
        }
        self.time_outs = Some(unanswered.time_outs);
        self.died_of_time_outs = !is_too_few(values + unanswered.time_outs);
        let (all, first) = (battery.len(), first.expect("most inputs have a failure"));
        let reason = format!("it returned a value on {values} of {all} inputs; its first failure: {first}");
        Ok(Some(Death::new(Cause::RarelyReturns, reason)))
    }
}
