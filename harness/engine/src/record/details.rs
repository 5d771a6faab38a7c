//! All that is on record of one version, for `show` and the report page.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use nxlab_core::error::Result;
use nxlab_stats::Version;
use serde::Serialize;

use super::examples::{ExampleRow, ExampleSource, ExampleTable, InputIndex};
use super::{DEFAULT_EXAMPLES, Dataset, FailingExample, Manifest, Record, Rows, VersionCode};

#[derive(Clone, Serialize)]
pub struct VersionDetails {
    #[serde(flatten)]
    pub source: VersionCode,
    /// With no reference, these are its answers where the versions split or one breaks a check.
    pub failures: Vec<FailingExample>,
    pub divergences: Vec<FailingExample>,
    pub fuzz_failures: Vec<FailingExample>,
}

/// Gives the details of a stored dataset's versions one at a time, so that they need not all be held.
pub struct StoredDetails<'a> {
    sources: HashMap<String, VersionCode>,
    inputs: InputIndex<'a>,
    failures: RowsByVersion<'a>,
    answers: RowsByVersion<'a>,
    divergences: RowsByVersion<'a>,
    fuzz_failures: RowsByVersion<'a>,
}

/// The rows of a table in memory, by version.
struct RowsByVersion<'a> {
    table: Box<dyn ExampleSource + 'a>,
    /// A version's rows usually stand together, as one range.
    ranges: HashMap<String, Vec<Range<usize>>>,
}

impl VersionDetails {
    /// The details of each version of the matrix. `sources` has one for each too.
    pub fn of_run(record: &Record, dataset: &Dataset, sources: Vec<VersionCode>) -> Vec<Self> {
        let fuzz_failures = RowsByVersion::new(dataset.further.fuzz_failures.as_ref());
        let mut all_details = Vec::new();
        for (source, version) in sources.into_iter().zip(&dataset.matrix.versions) {
            let recorded = &record.versions[version.row];
            all_details.push(Self {
                source,
                failures: recorded.smallest_failures.clone(),
                divergences: recorded.smallest_divergences.clone(),
                fuzz_failures: fuzz_failures.smallest(version, &InputIndex::default(), DEFAULT_EXAMPLES),
            });
        }
        all_details
    }

    /// The details of these `versions` of the dataset that was read from `folder`, with at most `max_examples` of
    /// each kind.
    pub fn read(
        folder: &Path,
        manifest: Option<&Manifest>,
        dataset: &Dataset,
        versions: &[Version],
        max_examples: usize,
    ) -> Result<Vec<Self>> {
        let stored = StoredDetails::read(folder, manifest, dataset)?;
        Ok(versions.iter().map(|version| stored.of(version, max_examples)).collect())
    }
}

impl<'a> StoredDetails<'a> {
    /// `dataset` must have been read from `folder`.
    pub fn read(folder: &Path, manifest: Option<&Manifest>, dataset: &'a Dataset) -> Result<Self> {
        let mut sources = HashMap::new();
        if let Some(manifest) = manifest {
            sources = VersionCode::all_in(folder)?.unwrap_or_default();
            VersionCode::recover_replies(&mut sources, folder, manifest);
        }
        let inputs = match dataset.further.inputs.as_ref().and_then(Rows::held) {
            Some(inputs) => InputIndex::new(&inputs.rows),
            None => InputIndex::default(),
        };
        Ok(Self {
            sources,
            inputs,
            failures: RowsByVersion::new(Some(&dataset.failures)),
            answers: RowsByVersion::new(dataset.answers.as_ref()),
            divergences: RowsByVersion::new(dataset.further.divergences.as_ref()),
            fuzz_failures: RowsByVersion::new(dataset.further.fuzz_failures.as_ref()),
        })
    }

    /// The details of one version, with at most `max_examples` of each kind.
    pub fn of(&self, version: &Version, max_examples: usize) -> VersionDetails {
        let source = self.sources.get(&version.name).cloned().unwrap_or_default();
        let listing = if version.has_reference { &self.failures } else { &self.answers };
        VersionDetails {
            source: VersionCode { version: version.name.clone(), ..source },
            failures: listing.smallest(version, &self.inputs, max_examples),
            divergences: self.divergences.smallest(version, &self.inputs, max_examples),
            fuzz_failures: self.fuzz_failures.smallest(version, &self.inputs, max_examples),
        }
    }
}

impl<'a> RowsByVersion<'a> {
    fn new<R: ExampleRow>(rows: Option<&'a Rows<R>>) -> Self {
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

    fn smallest(&self, version: &Version, inputs: &InputIndex, max_examples: usize) -> Vec<FailingExample> {
        let Some(ranges) = self.ranges.get(&version.name) else {
            return Vec::new();
        };
        self.table.smallest(ranges.iter().cloned().flatten(), &version.problem, inputs, max_examples)
    }
}
