//! The details of the versions in a folder: one of our runs, or anyone's matrix.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use nxlab_core::error::Result;
use nxlab_stats::Version;

use super::{Details, VersionDetails, add_messages};
use crate::record::examples::{ExampleRow, ExampleSource, ExampleTable, InputIndex};
use crate::record::{DEFAULT_EXAMPLES, Dataset, FailingExample, Manifest, Rows, Specs, VersionCode};

pub struct StoredDetails<'a> {
    sources: HashMap<String, VersionCode>,
    specs: Specs,
    inputs: InputIndex<'a>,
    failures: RowsByVersion<'a>,
    answers: RowsByVersion<'a>,
    divergences: RowsByVersion<'a>,
    fuzz_failures: RowsByVersion<'a>,
}

/// The rows of a table in memory, by version.
pub(super) struct RowsByVersion<'a> {
    table: Box<dyn ExampleSource + 'a>,
    /// A version's rows usually stand together, as one range.
    ranges: HashMap<String, Vec<Range<usize>>>,
}

impl<'a> StoredDetails<'a> {
    /// `dataset` must have been read from `folder`.
    pub fn read(folder: &Path, manifest: Option<&Manifest>, dataset: &'a Dataset) -> Result<Self> {
        let mut sources = HashMap::new();
        let mut specs = Specs::default();
        if let Some(manifest) = manifest {
            sources = VersionCode::all_in(folder)?.unwrap_or_default();
            VersionCode::recover_replies(&mut sources, folder, manifest);
            specs = Specs::read(folder)?;
        }
        let inputs = match dataset.further.inputs.as_ref().and_then(Rows::held) {
            Some(inputs) => InputIndex::new(&inputs.rows),
            None => InputIndex::default(),
        };
        Ok(Self {
            sources,
            specs,
            inputs,
            failures: RowsByVersion::new(Some(&dataset.failures)),
            answers: RowsByVersion::new(dataset.answers.as_ref()),
            divergences: RowsByVersion::new(dataset.further.divergences.as_ref()),
            fuzz_failures: RowsByVersion::new(dataset.further.fuzz_failures.as_ref()),
        })
    }

    /// The details of one version, with at most `max_examples` of each kind.
    pub fn with_examples(&self, version: &Version, max_examples: usize) -> VersionDetails {
        let source = self.sources.get(&version.name).cloned().unwrap_or_default();
        let details = VersionDetails {
            source: VersionCode { version: version.name.clone(), ..source },
            failures: self.listing(version).smallest(version, &self.inputs, max_examples),
            divergences: self.divergences.smallest(version, &self.inputs, max_examples),
            fuzz_failures: self.fuzz_failures.smallest(version, &self.inputs, max_examples),
        };
        details.with_messages()
    }

    fn listing(&self, version: &Version) -> &RowsByVersion<'a> {
        if version.has_reference { &self.failures } else { &self.answers }
    }
}

impl Details for StoredDetails<'_> {
    fn of(&self, version: &Version) -> VersionDetails {
        self.with_examples(version, DEFAULT_EXAMPLES)
    }

    fn failures_on(&self, version: &Version, inputs: &BTreeSet<usize>) -> Result<Vec<FailingExample>> {
        let mut examples = self.listing(version).on_inputs(version, inputs);
        if let Some(source) = self.sources.get(&version.name) {
            add_messages(&mut examples, source);
        }
        Ok(examples)
    }

    fn spec(&self, problem: &str) -> Option<&str> {
        self.specs.of(problem)
    }
}

impl<'a> RowsByVersion<'a> {
    pub fn new<R: ExampleRow>(rows: Option<&'a Rows<R>>) -> Self {
        let table: Box<dyn ExampleSource + 'a> = match rows {
            Some(Rows::Held(held)) => Box::new(ExampleTable { rows: &held.rows, layout: held.layout.as_deref() }),
            Some(Rows::Packed(packed)) => Box::new(&**packed),
            Some(Rows::Spilled(_)) | None => Box::new(ExampleTable::<R> { rows: &[], layout: None }),
        };
        let mut ranges: HashMap<String, Vec<Range<usize>>> = HashMap::new();
        let mut start = 0;
        for end in 1..=table.rows() {
            let version = table.version(start);
            if end == table.rows() || table.version(end) != version {
                ranges.entry(version.to_owned()).or_default().push(start..end);
                start = end;
            }
        }
        Self { table, ranges }
    }

    pub fn smallest(&self, version: &Version, inputs: &InputIndex, max_examples: usize) -> Vec<FailingExample> {
        let Some(ranges) = self.ranges.get(&version.name) else {
            return Vec::new();
        };
        self.table.smallest(ranges.iter().cloned().flatten(), &version.problem, inputs, max_examples)
    }

    fn on_inputs(&self, version: &Version, inputs: &BTreeSet<usize>) -> Vec<FailingExample> {
        let ranges = self.ranges.get(&version.name).into_iter().flatten();
        self.table.on_inputs(ranges.cloned().flatten(), inputs)
    }
}
