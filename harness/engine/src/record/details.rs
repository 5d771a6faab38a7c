//! All that is on record of one version, for `show` and the report page.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_stats::Version;
use serde::Serialize;

use super::examples::{ExampleRow, ExampleTable, InputIndex};
use super::{DEFAULT_EXAMPLES, Dataset, FailingExample, Manifest, Record, Rows, VersionCode};

#[derive(Serialize)]
pub struct VersionDetails {
    #[serde(flatten)]
    pub source: VersionCode,
    /// With no reference, these are its answers where the versions split or one breaks a check.
    pub failures: Vec<FailingExample>,
    pub divergences: Vec<FailingExample>,
    pub fuzz_failures: Vec<FailingExample>,
}

/// The rows of a table in memory, by version.
struct RowsByVersion<'a, R> {
    table: ExampleTable<'a, R>,
    indices: HashMap<&'a str, Vec<usize>>,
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
        let mut sources = HashMap::new();
        if let Some(manifest) = manifest {
            sources = VersionCode::all_in(folder)?.unwrap_or_default();
            VersionCode::recover_replies(&mut sources, folder, manifest);
        }
        let inputs = match dataset.further.inputs.as_ref().and_then(Rows::held) {
            Some(inputs) => InputIndex::new(&inputs.rows),
            None => InputIndex::default(),
        };
        let failures = RowsByVersion::new(Some(&dataset.failures));
        let answers = RowsByVersion::new(dataset.answers.as_ref());
        let divergences = RowsByVersion::new(dataset.further.divergences.as_ref());
        let fuzz_failures = RowsByVersion::new(dataset.further.fuzz_failures.as_ref());

        let mut all_details = Vec::new();
        for version in versions {
            let source = sources.remove(&version.name).unwrap_or_default();
            let listing = if version.has_reference { &failures } else { &answers };
            all_details.push(Self {
                source: VersionCode { version: version.name.clone(), ..source },
                failures: listing.smallest(version, &inputs, max_examples),
                divergences: divergences.smallest(version, &inputs, max_examples),
                fuzz_failures: fuzz_failures.smallest(version, &inputs, max_examples),
            });
        }
        Ok(all_details)
    }
}

impl<'a, R: ExampleRow> RowsByVersion<'a, R> {
    fn new(rows: Option<&'a Rows<R>>) -> Self {
        let table = match rows.and_then(Rows::held) {
            Some(held) => ExampleTable { rows: &held.rows, layout: held.layout.as_deref() },
            None => ExampleTable { rows: &[], layout: None },
        };
        let indices = (0..table.rows.len()).into_group_map_by(|&row| table.rows[row].version());
        Self { table, indices }
    }

    fn smallest(&self, version: &Version, inputs: &InputIndex, max_examples: usize) -> Vec<FailingExample> {
        let Some(rows) = self.indices.get(version.name.as_str()) else {
            return Vec::new();
        };
        self.table.smallest(rows.iter().copied(), &version.problem, inputs, max_examples)
    }
}
