//! Takes up a journal of format 1, whose lines hold all their findings.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::facts::{Facts, Findings, Suspect};
use super::trial::{Trial, Trials};
use super::work::Work;
use crate::battery::BATCH;
use crate::error::{Doing, Result};
use crate::record::{Divergence, Journal};
use crate::spool::Spool;
use crate::substrate::Failure;
use crate::value::{Type, Value, wire};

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

/// Adds those that `trials` lacks to it, and to the journal in today's format.
pub fn add_former_trials(trials: &mut Trials, work: &Work, journal: &Journal) -> Result<()> {
    let mut former: BTreeMap<String, Trial<InlineFacts>> =
        journal.recall::<Trial<_>>()?.into_iter().map(|trial| (trial.version.clone(), trial)).collect();
    former.retain(|version, _| !trials.contains_key(version));
    for (battery, attempt) in work.versions() {
        if let Some(Trial { version, code, rejection, death, died_of_time_outs, facts, seconds, .. }) =
            former.remove(&attempt.name())
        {
            let (format, facts) = (Trial::FORMAT, facts.put_away(&battery.problem.signature.returns, &journal.bulk)?);
            let trial = Trial { format, version, code, rejection, death, died_of_time_outs, facts, seconds };
            journal.remember(&trial)?;
            trials.insert(attempt.name(), trial);
        }
    }
    Ok(())
}

impl InlineFacts {
    fn put_away(mut self, returns: &Type, spool: &Spool) -> Result<Facts> {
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
            parts.extend(findings.put_away(spool)?.map(|extent| (number * BATCH, extent)));
        }
        Ok(Facts { parts, limits: self.limits, unstable: self.unstable, obstacle: self.obstacle })
    }
}
