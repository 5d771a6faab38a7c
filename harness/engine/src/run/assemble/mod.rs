//! Turns the trials into the record, a batch at a time, so that no memory goes on each failure.

mod batch;

use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::spill::{Extent, SpillFile};
use rayon::prelude::*;

use super::attempts::Attempt;
use super::trial::VersionResult;
use super::work::Work;
use crate::battery::{BATCH, Battery};
use crate::record::{FailingExample, Record, VersionRecord};
use batch::{Batch, Splits};

/// One problem's versions.
struct Jury<'a> {
    battery: &'a Battery<'a>,
    trials: &'a [(&'a Attempt<'a>, &'a VersionResult)],
    /// For each: whether it is live, and of the highest rank.
    is_strong: Vec<bool>,
    strong: usize,
    journal: &'a SpillFile,
    tables: &'a SpillFile,
}

/// Also warns of each problem that has no reference, or whose versions cast doubt on it. The rows wait in `folder`.
pub fn assemble(
    work: &Work,
    trials: &[VersionResult],
    journal: &SpillFile,
    folder: &Path,
    listener: Listener,
) -> Result<(Record, Vec<String>)> {
    let (tables, tried) = (SpillFile::temporary(folder)?, work.versions().zip(trials).collect_vec());
    let steps = work.batteries.iter().map(|battery| battery.batches(BATCH).count()).sum();
    listener(Event::Stage { name: "comparing the answers", steps });
    let problems = tried.par_chunks(tried.len() / work.batteries.len()).map(|own| {
        let trials = own.iter().map(|&((_, attempt), trial)| (attempt, trial)).collect_vec();
        Jury::new(own[0].0.0, &trials, journal, &tables).verdict(listener)
    });
    let problems = problems.collect::<Result<Vec<_>>>()?;
    let (mut record, mut warnings) = (Record::new(tables), Vec::new());
    for (versions, noted_inputs, warning) in problems {
        record.versions.extend(versions);
        record.input_rows.extend(noted_inputs);
        warnings.extend(warning);
    }
    Ok((record, warnings))
}

impl<'a> Jury<'a> {
    fn new(
        battery: &'a Battery,
        trials: &'a [(&Attempt, &VersionResult)],
        journal: &'a SpillFile,
        tables: &'a SpillFile,
    ) -> Self {
        let top_rank = trials.iter().filter_map(|(attempt, _)| attempt.generator.rank).reduce(f64::max);
        let is_strong = trials.iter().map(|(attempt, trial)| {
            trial.death.is_none() && attempt.generator.rank.is_none_or(|rank| Some(rank) == top_rank)
        });
        let is_strong = is_strong.collect_vec();
        Self { battery, trials, strong: is_strong.iter().filter(|is| **is).count(), is_strong, journal, tables }
    }

    /// The versions, the rows of the inputs that they refer to, and any warning.
    fn verdict(&self, listener: Listener) -> Result<(Vec<VersionRecord>, Vec<Extent>, Option<String>)> {
        let mut versions =
            self.trials.iter().map(|(attempt, trial)| version(attempt, trial, self.battery)).collect_vec();
        let (mut noted_inputs, mut splits, mut doubts, mut first_doubt) = (Vec::new(), Splits::new(), 0, None);
        let add = |batch: Batch| {
            for (version, own) in versions.iter_mut().zip(batch.members) {
                version.failures.add(&own.failures);
                version.divergences += own.divergences;
                version.failure_rows.extend(own.failure_rows);
                version.divergence_rows.extend(own.divergence_rows);
                FailingExample::merge(&mut version.smallest_failures, own.smallest_failures);
                FailingExample::merge(&mut version.smallest_divergences, own.smallest_divergences);
                version.first_panic = version.first_panic.take().or(own.first_panic);
            }
            noted_inputs.extend(batch.noted_inputs);
            for (seats, (first, inputs)) in batch.splits {
                splits.entry(seats).or_insert((first, 0)).1 += inputs;
            }
            (doubts, first_doubt) = (doubts + batch.doubts, first_doubt.take().or(batch.first_doubt));
            Ok(())
        };
        self.battery.each_batch(BATCH, |range| Batch::new(range, self).inspect(|_| listener(Event::Step)), add)?;
        for (seats, (first, inputs)) in splits {
            seats.iter().for_each(|seat| versions[seat.member as usize].failures.misses.push(seat.miss(first, inputs)));
        }
        for (version, (attempt, trial)) in versions.iter_mut().zip(self.trials) {
            version.notes = notes(attempt, trial, version.failures.backstops);
        }
        let name = &self.battery.problem.name;
        let warning = match self.battery.problem.reference() {
            None => Some(format!("{name} has no reference, so the figures that need one are empty.")),
            Some(_) => first_doubt.map(|first| {
                format!(
                    "check the reference and spec of {name}: on {doubts} inputs, most live versions of the strongest \
                     models agree against it. {first}"
                )
            }),
        };
        Ok((versions, noted_inputs, warning))
    }
}

/// Without what the batches add.
fn version(attempt: &Attempt, trial: &VersionResult, battery: &Battery) -> VersionRecord {
    VersionRecord {
        name: trial.version.clone(),
        problem: battery.problem.name.clone(),
        tier: battery.problem.tier,
        model: attempt.generator.name.clone(),
        rank: attempt.generator.rank,
        language: attempt.reply.language.clone(),
        framing: attempt.reply.framing.clone(),
        sample: attempt.reply.sample,
        // To the digits that the table keeps, so that an analysis of it starts from the same number.
        generation_cost: attempt.reply.cost.and_then(|cost| format!("{cost:.9e}").parse().ok()),
        cause: trial.death.as_ref().map(|death| death.cause),
        time_outs_before_death: trial.time_outs,
        inputs: battery.len(),
        has_reference: battery.problem.reference().is_some(),
        is_checked: battery.checks.can_judge(),
        limits: trial.facts.limits,
        unstable: trial.facts.unstable,
        ..VersionRecord::default()
    }
}

fn notes(attempt: &Attempt, trial: &VersionResult, backstops: usize) -> Vec<String> {
    let notes = [
        trial.death.as_ref().map(|death| death.reason.clone()),
        trial.facts.obstacle.clone(),
        (trial.facts.unstable > 0).then(|| "it keeps state between calls, or is nondeterministic".to_owned()),
        (backstops > 0).then(|| "a native backstop decided some of its time-outs".to_owned()),
        attempt.same_as.map(|sample| format!("the same reply as sample {sample}")),
    ];
    notes.into_iter().flatten().collect()
}
