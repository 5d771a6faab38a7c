//! All that is on record of one version, for `show` and the report page.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_stats::Version;
use nxlab_table::Table;
use serde::Serialize;

use super::{DEFAULT_EXAMPLES, Dataset, FUZZ_FAILURES, FailingExample, Inputs, Manifest, Record, Source};

#[derive(Serialize)]
pub struct VersionDetails {
    #[serde(flatten)]
    pub source: Source,
    /// With no reference, its answers where the versions split or one breaks a check.
    pub failures: Vec<FailingExample>,
    pub divergences: Vec<FailingExample>,
    pub fuzz_failures: Vec<FailingExample>,
}

/// The tables of a matrix that was read, by version.
struct Files<'a> {
    inputs: Inputs<'a>,
    listings: HashMap<&'a str, Listing<'a>>,
}

struct Listing<'a> {
    table: &'a Table,
    rows: HashMap<&'a str, Vec<usize>>,
}

impl VersionDetails {
    /// One for each of the matrix's entries, and `sources` has one for each too.
    pub fn of_run(record: &Record, dataset: &Dataset, sources: Vec<Source>) -> Vec<Self> {
        let files = Files::of(&dataset.further);
        let all_details = sources.into_iter().zip(&record.versions).zip(&dataset.matrix.versions);
        let all_details = all_details.map(|((source, version), entry)| Self {
            source,
            failures: version.smallest_failures.clone(),
            divergences: version.smallest_divergences.clone(),
            fuzz_failures: files.smallest(FUZZ_FAILURES, entry, DEFAULT_EXAMPLES),
        });
        all_details.collect()
    }

    /// For these `entries` of the matrix that was read from `folder`, with at most so many exhibits of each kind.
    pub fn read(
        folder: &Path,
        manifest: Option<&Manifest>,
        dataset: &Dataset,
        entries: &[Version],
        most: usize,
    ) -> Result<Vec<Self>> {
        let mut sources = HashMap::new();
        if let Some(manifest) = manifest {
            sources = Source::all_in(folder)?.unwrap_or_default();
            Source::recover_replies(&mut sources, folder, manifest);
        }
        let files = Files::of([&dataset.failures].into_iter().chain(&dataset.answers).chain(&dataset.further));
        let details = |entry: &Version| Self {
            source: Source { version: entry.name.clone(), ..sources.remove(&entry.name).unwrap_or_default() },
            failures: files.smallest(if entry.has_reference { "failures.csv" } else { "answers.csv" }, entry, most),
            divergences: files.smallest("divergences.csv", entry, most),
            fuzz_failures: files.smallest(FUZZ_FAILURES, entry, most),
        };
        Ok(entries.iter().map(details).collect())
    }
}

impl<'a> Files<'a> {
    fn of(tables: impl IntoIterator<Item = &'a Table> + Clone) -> Self {
        let inputs = tables.clone().into_iter().find(|table| table.name == "inputs.csv");
        let listing = |table: &'a Table| {
            let rows = (0..table.rows()).into_group_map_by(|&row| table.field("version", row));
            (table.name.as_str(), Listing { table, rows })
        };
        let listings = tables.into_iter().filter(|table| table.column("version").is_some()).map(listing);
        Self { inputs: inputs.map(Inputs::of).unwrap_or_default(), listings: listings.collect() }
    }

    fn smallest(&self, file: &str, entry: &Version, most: usize) -> Vec<FailingExample> {
        let own = self.listings.get(file).and_then(|it| Some((it.table, it.rows.get(&*entry.name)?)));
        own.map_or(Vec::new(), |(table, rows)| self.inputs.smallest(&entry.problem, table, rows.iter().copied(), most))
    }
}
