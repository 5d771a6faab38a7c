//! Makes a dataset from the record of a run.

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::word;
use nxlab_stats::{Column, Count, FuzzResult, Matrix, Stated, Version};

use super::{Dataset, FurtherTables, practices, versions};
use crate::record::tidy::{tidy_name, tidy_text};
use crate::record::{FailureRow, FuzzFailureRow, Record, Rows, SampleVerdict, VersionRecord, WitnessRow};

impl Dataset {
    /// Takes the versions' `misses` out of the record.
    pub fn of(record: &mut Record) -> Result<Self> {
        let mut versions: Vec<Version> = record.versions.iter_mut().enumerate().map(version).collect();
        if let Some(name) = versions.iter().map(|version| &version.name).duplicates().next() {
            let cause = format!("two versions are both called `{name}` once their accents are normalised");
            return Err(Error::input("versions.csv", cause, "give each generator and target its own name"));
        }
        versions::settle(&mut versions);
        let uses = match &record.practice_results {
            Some(results) => Some(practices::of_run(results, &mut versions)?),
            None => None,
        };
        // A run has no fixed units.
        let mut columns = Column::KNOWN.into_iter().filter(|&column| column != Column::Unit).collect_vec();
        if record.versions.iter().all(|version| version.verdict.is_none()) {
            columns.retain(|column| !Column::OF_A_BENCHMARK.contains(column));
        }
        let lacks_a_reference = versions.iter().any(|version| !version.has_reference);
        Ok(Self {
            matrix: Matrix { versions, columns, extra_names: Vec::new(), has_practices: uses.is_some() },
            failures: failure_rows(record, |version| version.has_reference),
            answers: lacks_a_reference.then(|| failure_rows(record, |version| !version.has_reference)),
            uses,
            further: further_tables(record),
            warnings: Vec::new(),
        })
    }
}

/// Labels are spelt as they will be when `analyze` reads them back, so that both form the same groups.
fn version((row, record): (usize, &mut VersionRecord)) -> Version {
    let misses = std::mem::take(&mut record.failures.misses);
    let failures = &record.failures;
    let if_live = |count: usize| record.is_live().then_some(count);
    let verdict = record.verdict.as_ref();
    let stated = Stated {
        inputs: Some(record.inputs),
        failures: if record.has_reference { if_live(failures.count) } else { None },
        has_reference: Some(record.has_reference),
        time_outs: if_live(failures.time_outs).or(record.time_outs_before_death).into(),
        missing_packages: if_live(failures.missing_packages).into(),
    };
    Version {
        row,
        name: tidy_name(&record.name),
        problem: tidy_name(&record.problem),
        tier: record.tier.map(|tier| tier.to_string()).unwrap_or_default(),
        model: tidy_text(&record.model),
        // Adding zero turns −0 into 0.
        rank: record.rank.map(|rank| rank + 0.0),
        language: tidy_text(&record.language).to_lowercase(),
        framing: record.framing.as_deref().map(tidy_text).unwrap_or_default(),
        sample: Count::Of(record.sample as usize),
        is_live: record.is_live(),
        cause: record.cause.map(word).unwrap_or_default(),
        misses,
        failures: failures.count,
        time_outs: failures.time_outs,
        // Without a second substrate, nobody looked for divergences.
        divergences: if record.limits.is_some() { Count::Of(record.divergences) } else { Count::Empty },
        limits: record.limits.into(),
        backstops: if_live(failures.backstops).into(),
        unstable: record.unstable.and_then(if_live).into(),
        base_status: verdict.map(|verdict| word(verdict.base.status)).unwrap_or_default(),
        plus_status: verdict.map(|verdict| word(verdict.plus.status)).unwrap_or_default(),
        cut_short: verdict.map(SampleVerdict::cut_short).and_then(if_live).into(),
        checks_broken: if record.is_checked { if_live(failures.breaking_a_check) } else { None },
        fuzzed: match record.failed_under_fuzzing {
            Some(true) => FuzzResult::Fell,
            Some(false) => FuzzResult::Held,
            None => FuzzResult::NotFuzzed,
        },
        generation_cost: record.generation_cost.map(|cost| cost + 0.0),
        notes: record.notes.join("; "),
        stated,
        ..Version::default()
    }
}

fn failure_rows(record: &Record, is_listed: fn(&&VersionRecord) -> bool) -> Rows<FailureRow> {
    let parts = record.versions.iter().filter(is_listed).flat_map(|version| &version.failure_rows);
    Rows::spilled(&record.spill, parts.cloned().collect())
}

fn further_tables(record: &Record) -> FurtherTables {
    let divergence_parts = record.versions.iter().flat_map(|version| &version.divergence_rows);
    let mut tables = FurtherTables {
        divergences: Some(Rows::spilled(&record.spill, divergence_parts.cloned().collect())),
        inputs: Some(Rows::spilled(&record.spill, record.input_rows.clone())),
        fuzz_failures: None,
        witnesses: None,
    };
    if let Some(failures) = &record.fuzz_failures {
        tables.fuzz_failures = Some(Rows::of_run(failures.iter().map(FuzzFailureRow::new).collect()));
    }
    if let Some(results) = &record.practice_results {
        tables.witnesses = Some(Rows::of_run(results.iter().flat_map(WitnessRow::all).collect()));
    }
    tables
}
