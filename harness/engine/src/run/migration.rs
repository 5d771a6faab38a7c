//! Takes up the journal of an earlier release.

use std::collections::BTreeMap;

use nxlab_core::error::{Doing, Result};
use nxlab_core::spill::SpillFile;
use nxlab_core::value::{Type, Value, wire};
use nxlab_exec::substrate::Failure;
use serde::Deserialize;

use super::attempts::Attempt;
use super::facts::{Facts, Findings, Suspect};
use super::trial::{VersionResult, VersionResults};
use super::work::Work;
use crate::battery::{BATCH, Battery};
use crate::record::{Divergence, Journal};

#[derive(Deserialize)]
struct InlineFacts {
    failures: Vec<(usize, Result<serde_json::Value, Failure>)>,
    #[serde(default)]
    broken: BTreeMap<usize, Vec<String>>,
    divergences: Vec<Divergence>,
    limits: Option<usize>,
    unstable: usize,
    obstacle: Option<String>,
}

/// Lines of format 1 hold all their findings. This adds those that `trials` lacks to it and to the journal, in format 2.
pub fn add_former_trials(trials: &mut VersionResults, work: &Work, journal: &Journal) -> Result<()> {
    let mut former: BTreeMap<String, VersionResult<InlineFacts>> =
        journal.recall::<VersionResult<_>>()?.into_iter().map(|trial| (trial.version.clone(), trial)).collect();
    former.retain(|version, _| !trials.contains_key(version));
    for (battery, attempt) in work.versions() {
        if let Some(VersionResult { version, code, rejection, death, died_of_time_outs, facts, seconds, .. }) =
            former.remove(&attempt.name())
        {
            let (format, facts) =
                (VersionResult::FORMER_FORMAT, facts.put_away(&battery.problem.signature.returns, &journal.bulk)?);
            let trial = VersionResult {
                format,
                version,
                code,
                rejection,
                death,
                died_of_time_outs,
                time_outs: None,
                facts,
                seconds,
            };
            journal.remember(&trial)?;
            trials.insert(attempt.name(), trial);
        }
    }
    Ok(())
}

/// Whether a rule that has been corrected since the trial could have decided any of it.
pub fn is_outdated(trial: &VersionResult, attempt: &Attempt, battery: &Battery, spill: &SpillFile) -> Result<bool> {
    if trial.format == VersionResult::FORMAT {
        return Ok(false);
    }
    let code = match attempt.reply.code(attempt.language, &battery.problem.signature.function) {
        Ok(code) => code,
        Err(death) => return Ok(trial.death != Some(death)),
    };
    let is_read_alike = trial.code.as_deref() == code.readings().next();
    if !is_read_alike || trial.death.is_some() || trial.facts.limits.is_some_and(|limits| limits > 0) {
        return Ok(true);
    }
    for (start, _) in &trial.facts.parts {
        let findings = trial.facts.findings(*start, spill)?;
        let has_crashed = findings.failures().next().is_some() || !findings.divergences.is_empty();
        if findings.failures().any(Failure::is_exhaustion) || (attempt.language.is_script() && has_crashed) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl InlineFacts {
    fn put_away(mut self, returns: &Type, spill: &SpillFile) -> Result<Facts> {
        let mut by_batch: BTreeMap<usize, Findings> = BTreeMap::new();
        for (input, answer) in self.failures {
            let answer = match answer {
                Ok(json) => Ok(wire::encode(&Value::from_json(&json, returns).doing("read the journal")?, returns)),
                Err(failure) => Err(failure),
            };
            let broken = self.broken.remove(&input).unwrap_or_default();
            by_batch.entry(input / BATCH).or_default().suspects.push(Suspect { input, answer, broken });
        }
        for divergence in self.divergences {
            by_batch.entry(divergence.input / BATCH).or_default().divergences.push(divergence);
        }
        let mut parts = Vec::new();
        for (number, findings) in by_batch {
            parts.extend(findings.put_away(spill)?.map(|extent| (number * BATCH, extent)));
        }
        Ok(Facts { parts, limits: self.limits, unstable: self.unstable, obstacle: self.obstacle })
    }
}
