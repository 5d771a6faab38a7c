//! The details of the versions of a run that has just ended, whose failures are still in its spill file.

use std::collections::BTreeSet;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_stats::{Column, Matrix, Version};

use super::stored::RowsByVersion;
use super::{Details, VersionDetails, shared_inputs};
use crate::record::examples::{ExampleSource, ExampleTable, InputIndex};
use crate::record::{DEFAULT_EXAMPLES, Dataset, ExampleColumn, FailingExample, Record, Specs, VersionCode};

pub struct RunDetails<'a> {
    record: &'a Record,
    /// They are in the order of the matrix.
    versions: Vec<VersionDetails>,
    specs: &'a Specs,
}

impl<'a> RunDetails<'a> {
    /// `sources` has one for each version of the matrix.
    pub fn new(record: &'a Record, dataset: &Dataset, sources: Vec<VersionCode>, specs: &'a Specs) -> Result<Self> {
        let fuzz_failures = RowsByVersion::new(dataset.further.fuzz_failures.as_ref());
        let mut versions = Vec::new();
        for (mut source, version) in sources.into_iter().zip(&dataset.matrix.versions) {
            let recorded = &record.versions[version.row];
            let fuzz_failure = record.fuzz_failures.iter().flatten().find(|found| found.version == recorded.name);
            source.fuzz_message = fuzz_failure.and_then(|found| found.answer.as_ref().err()?.explanation());
            let details = VersionDetails {
                source,
                failures: recorded.smallest_failures.clone(),
                divergences: recorded.smallest_divergences.clone(),
                fuzz_failures: fuzz_failures.smallest(version, &InputIndex::default(), DEFAULT_EXAMPLES),
            };
            versions.push(details.with_messages());
        }
        let mut details = Self { record, versions, specs };
        details.keep_messages(&dataset.matrix)?;
        Ok(details)
    }

    /// The lines of `code.jsonl`.
    pub fn sources(&self) -> impl Iterator<Item = &VersionCode> {
        self.versions.iter().map(|details| &details.source)
    }

    /// Copies the messages that the page shows into each version's source, where a later reader finds them.
    fn keep_messages(&mut self, matrix: &Matrix) -> Result<()> {
        for versions in matrix.groups(&[Column::Problem]) {
            let of_the_problem = versions.iter().map(|version| &self.versions[version.row]).collect_vec();
            let shared: BTreeSet<usize> = shared_inputs(&of_the_problem).iter().filter_map(|it| it.input).collect();
            for version in versions {
                if self.record.versions[version.row].failures.with_a_message == 0 {
                    continue;
                }
                let mut examples = self.failures_on(version, &shared)?;
                let details = &mut self.versions[version.row];
                examples.extend(details.failures.iter().cloned());
                for example in examples {
                    if let Some((input, message)) = example.input.zip(example.outcome(ExampleColumn::Message)) {
                        details.source.messages.insert(input, message.to_owned());
                    }
                }
            }
        }
        Ok(())
    }
}

impl Details for RunDetails<'_> {
    fn of(&self, version: &Version) -> VersionDetails {
        self.versions[version.row].clone()
    }

    fn failures_on(&self, version: &Version, inputs: &BTreeSet<usize>) -> Result<Vec<FailingExample>> {
        let mut examples = Vec::new();
        for part in &self.record.versions[version.row].failure_rows {
            let rows = part.read(&self.record.spill)?;
            let table: &dyn ExampleSource = &ExampleTable { rows: &rows, layout: None };
            examples.extend(table.on_inputs(0..rows.len(), inputs));
            // The parts are in the order of the inputs.
            if rows.last().map(|row| &row.input) >= inputs.last() {
                break;
            }
        }
        Ok(examples)
    }

    fn spec(&self, problem: &str) -> Option<&str> {
        self.specs.of(problem)
    }
}
