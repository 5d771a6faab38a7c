//! Takes up the journal of an earlier release.

use std::collections::BTreeMap;

use nxlab_core::error::{Doing, Result};
use nxlab_core::spill::SpillFile;
use nxlab_core::value::{Type, Value, wire};
use nxlab_exec::substrate::Failure;
use serde::Deserialize;

use super::attempts::Attempt;
use super::facts::{Facts, PartFindings, Suspect};
use super::version_result::{VersionResult, VersionResults};
use super::work::Work;
use crate::battery::{BATCH, Battery};
use crate::record::{Divergence, Journal};

/// The facts of a line of format 1, which holds all its findings and has no spill file.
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

/// Converts the journal's lines of format 1 that `results` lacks to format 2, and adds them to it and to the journal.
pub fn migrate_format_1(results: &mut VersionResults, work: &Work, journal: &Journal) -> Result<()> {
    let mut old_results = BTreeMap::new();
    for old in journal.recall::<VersionResult<InlineFacts>>()? {
        if !results.contains_key(&old.version) {
            old_results.insert(old.version.clone(), old);
        }
    }
    for (battery, attempt) in work.versions() {
        let Some(old) = old_results.remove(&attempt.name()) else { continue };
        let result = VersionResult {
            format: VersionResult::FORMER_FORMAT,
            version: old.version,
            code: old.code,
            rejection: old.rejection,
            death: old.death,
            died_of_time_outs: old.died_of_time_outs,
            time_outs: None,
            first_failure: None,
            verdict: None,
            facts: old.facts.into_facts(&battery.problem.signature.returns, &journal.bulk)?,
            seconds: old.seconds,
        };
        journal.remember(&result)?;
        results.insert(attempt.name(), result);
    }
    Ok(())
}

/// Whether a rule that has been corrected since the version was run could have decided any of its result.
pub fn is_outdated(result: &VersionResult, attempt: &Attempt, battery: &Battery, spill: &SpillFile) -> Result<bool> {
    if result.format == VersionResult::FORMAT {
        return Ok(false);
    }
    let code = match attempt.code(&battery.problem.signature.function) {
        Ok(code) => code,
        Err(death) => return Ok(result.death != Some(death)),
    };
    let is_extracted_alike = result.code.as_deref() == code.readings().next();
    let has_hit_a_limit = result.facts.limits.is_some_and(|limits| limits > 0);
    if !is_extracted_alike || result.death.is_some() || has_hit_a_limit {
        return Ok(true);
    }
    for (start, _) in &result.facts.parts {
        let findings = result.facts.findings(*start, spill)?;
        let has_crashed = findings.failures().next().is_some() || !findings.divergences.is_empty();
        if findings.failures().any(Failure::is_exhaustion) || (attempt.language.is_script() && has_crashed) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl InlineFacts {
    /// Moves the findings to the spill file, a batch at a time.
    fn into_facts(mut self, returns: &Type, spill: &SpillFile) -> Result<Facts> {
        let mut by_batch: BTreeMap<usize, PartFindings> = BTreeMap::new();
        for (input, answer) in self.failures {
            let answer = match answer {
                Ok(json) => {
                    let value = Value::from_json(&json, returns).doing("read the journal")?;
                    Ok(wire::encode(&value, returns))
                }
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
            if let Some(extent) = findings.put_away(spill)? {
                parts.push((number * BATCH, extent));
            }
        }
        Ok(Facts { parts, limits: self.limits, unstable: self.unstable, obstacle: self.obstacle })
    }
}
