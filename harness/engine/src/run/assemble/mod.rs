//! Turns the versions' results into the record, a batch at a time, so that no memory goes on each failure.

mod batch;

use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::spill::SpillFile;
use rayon::prelude::*;

use super::attempts::Attempt;
use super::version_result::VersionResult;
use super::work::Work;
use crate::battery::{BATCH, Battery};
use crate::record::{FailingExample, InputRow, Record, SampleVerdict, SpilledPart, VersionRecord};
use batch::{BatchRecord, Doubts, Splits, VersionBatch};

/// A version, and what came of running it.
#[derive(Clone, Copy)]
struct TriedVersion<'a> {
    battery: &'a Battery<'a>,
    attempt: &'a Attempt<'a>,
    result: &'a VersionResult,
}

/// One problem's versions.
struct ProblemVersions<'a> {
    battery: &'a Battery<'a>,
    versions: &'a [TriedVersion<'a>],
    /// Whether each version is live, and of the highest rank.
    is_strong: Vec<bool>,
    strong_count: usize,
    journal: &'a SpillFile,
    /// Where the rows of the long tables go.
    spill: &'a SpillFile,
}

/// What the batches so far have shown of one problem.
struct ProblemRecord {
    versions: Vec<VersionRecord>,
    /// The rows of the inputs that the versions' rows refer to.
    input_rows: Vec<SpilledPart<InputRow>>,
    splits: Splits,
    doubts: Doubts,
}

/// Also warns of each problem that has no reference, or whose versions cast doubt on it. The rows wait in `folder`.
pub fn assemble(
    work: &Work,
    results: &[VersionResult],
    journal: &SpillFile,
    folder: &Path,
    listener: Listener,
) -> Result<(Record, Vec<String>)> {
    let spill = SpillFile::temporary(folder)?;
    let tried = work.versions().zip(results);
    let tried = tried.map(|((battery, attempt), result)| TriedVersion { battery, attempt, result }).collect_vec();
    let steps = work.batteries.iter().map(|battery| battery.batches(BATCH).count()).sum();
    listener(Event::Stage { name: "comparing the answers", steps });

    let problems = tried.par_chunk_by(|a, b| std::ptr::eq(a.battery, b.battery));
    let problems = problems.map(|versions| ProblemVersions::new(versions, journal, &spill).record(listener));
    let problems: Vec<ProblemRecord> = problems.collect::<Result<_>>()?;

    let mut record = Record::new(spill);
    let mut warnings = Vec::new();
    for problem in problems {
        // Many of a benchmark's problems can be read in two ways, and its references aren't the user's to mend.
        if problem.versions[0].verdict.is_none() {
            warnings.extend(problem.warning());
        }
        record.versions.extend(problem.versions);
        record.input_rows.extend(problem.input_rows);
    }
    Ok((record, warnings))
}

impl<'a> ProblemVersions<'a> {
    /// There is at least one version.
    fn new(versions: &'a [TriedVersion<'a>], journal: &'a SpillFile, spill: &'a SpillFile) -> Self {
        let top_rank = versions.iter().filter_map(|version| version.attempt.rank).reduce(f64::max);
        let is_strong = |version: &TriedVersion| {
            let rank = version.attempt.rank;
            version.result.death.is_none() && (rank.is_none() || rank == top_rank)
        };
        Self {
            battery: versions[0].battery,
            versions,
            is_strong: versions.iter().map(is_strong).collect(),
            strong_count: versions.iter().filter(|version| is_strong(version)).count(),
            journal,
            spill,
        }
    }

    fn record(&self, listener: Listener) -> Result<ProblemRecord> {
        let mut record = ProblemRecord {
            versions: self.versions.iter().map(TriedVersion::empty_record).collect(),
            input_rows: Vec::new(),
            splits: Splits::default(),
            doubts: Doubts::default(),
        };
        let compare = |range| {
            let batch = BatchRecord::new(range, self)?;
            listener(Event::Step);
            Ok(batch)
        };
        self.battery.each_batch(BATCH, compare, |batch| {
            record.add(batch);
            Ok(())
        })?;
        for (index, miss) in std::mem::take(&mut record.splits).into_misses() {
            record.versions[index].failures.misses.push(miss);
        }
        for (version, tried) in record.versions.iter_mut().zip(self.versions) {
            version.notes = tried.notes(version.failures.backstops);
        }
        Ok(record)
    }
}

impl ProblemRecord {
    fn add(&mut self, batch: BatchRecord) {
        for (version, more) in self.versions.iter_mut().zip(batch.versions) {
            add_to_version(version, more);
        }
        self.input_rows.extend(batch.input_rows);
        self.splits.merge(batch.splits);
        self.doubts.count += batch.doubts.count;
        if self.doubts.first.is_none() {
            self.doubts.first = batch.doubts.first;
        }
    }

    fn warning(&self) -> Option<String> {
        let VersionRecord { problem, has_reference, .. } = &self.versions[0];
        if !has_reference {
            return Some(format!("{problem} has no reference, so the figures that need one are empty."));
        }
        let first = self.doubts.first.as_ref()?;
        Some(format!(
            "check the reference and spec of {problem}: on {} inputs, most live versions of the strongest models \
             agree against it. {first}",
            self.doubts.count
        ))
    }
}

fn add_to_version(version: &mut VersionRecord, batch: VersionBatch) {
    version.failures.add(&batch.failures);
    version.divergences += batch.divergences;
    version.failure_rows.extend(batch.failure_rows);
    version.divergence_rows.extend(batch.divergence_rows);
    FailingExample::merge(&mut version.smallest_failures, batch.smallest_failures);
    FailingExample::merge(&mut version.smallest_divergences, batch.smallest_divergences);
    if version.first_panic.is_none() {
        version.first_panic = batch.first_panic;
    }
}

impl TriedVersion<'_> {
    /// Its record, without what the batches add.
    fn empty_record(&self) -> VersionRecord {
        let Self { battery, attempt, result } = self;
        let is_a_sample = battery.problem.benchmark.is_some();
        VersionRecord {
            name: result.version.clone(),
            problem: battery.problem.name.clone(),
            tier: battery.problem.tier,
            model: attempt.model.to_owned(),
            rank: attempt.rank,
            language: attempt.reply.language.clone(),
            framing: attempt.reply.framing.clone(),
            sample: attempt.reply.sample,
            // It keeps the digits that the table does, so that an analysis of the table starts from the same number.
            generation_cost: attempt.reply.cost.and_then(|cost| format!("{cost:.9e}").parse().ok()),
            cause: result.death.as_ref().map(|death| death.cause),
            time_outs_before_death: result.time_outs,
            inputs: battery.len(),
            has_reference: battery.problem.reference().is_some(),
            is_checked: battery.checks.can_judge(),
            limits: result.facts.limits,
            unstable: if is_a_sample { None } else { Some(result.facts.unstable) },
            verdict: is_a_sample.then(|| result.verdict.clone().unwrap_or(SampleVerdict::UNLOADED)),
            ..VersionRecord::default()
        }
    }

    fn notes(&self, backstops: usize) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(death) = &self.result.death {
            notes.push(death.reason.clone());
        }
        notes.extend(self.result.facts.obstacle.clone());
        if self.result.facts.unstable > 0 {
            notes.push("it keeps state between calls, or is nondeterministic".to_owned());
        }
        if backstops > 0 {
            notes.push("a native backstop decided some of its time-outs".to_owned());
        }
        if let Some(sample) = self.attempt.same_as {
            notes.push(format!("the same reply as sample {sample}"));
        }
        notes
    }
}
