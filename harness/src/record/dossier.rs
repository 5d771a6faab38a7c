//! All that is on record of one version, for `show` and the report page.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use serde::Serialize;

use super::{Entry, Exhibit, FALLS, Inputs, Manifest, Matrix, Record, Source, USUAL_EXHIBITS};
use crate::error::Result;
use crate::table::Table;

#[derive(Serialize)]
pub struct Dossier {
    #[serde(flatten)]
    pub source: Source,
    /// With no reference, its answers where the versions split or one breaks a check.
    pub failures: Vec<Exhibit>,
    pub divergences: Vec<Exhibit>,
    pub fuzz_failures: Vec<Exhibit>,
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

impl Dossier {
    /// One for each of the matrix's entries, and `sources` has one for each too.
    pub fn of_run(record: &Record, matrix: &Matrix, sources: Vec<Source>) -> Vec<Self> {
        let files = Files::of(&matrix.further);
        let dossiers = sources.into_iter().zip(&record.versions).zip(&matrix.entries);
        let dossiers = dossiers.map(|((source, version), entry)| Self {
            source,
            failures: version.smallest_failures.clone(),
            divergences: version.smallest_divergences.clone(),
            fuzz_failures: files.smallest(FALLS, entry, USUAL_EXHIBITS),
        });
        dossiers.collect()
    }

    /// For these `entries` of the matrix that was read from `folder`, with at most so many exhibits of each kind.
    pub fn read(
        folder: &Path,
        manifest: Option<&Manifest>,
        matrix: &Matrix,
        entries: &[Entry],
        most: usize,
    ) -> Result<Vec<Self>> {
        let mut sources = HashMap::new();
        if let Some(manifest) = manifest {
            sources = Source::all_in(folder)?.unwrap_or_default();
            Source::recover_replies(&mut sources, folder, manifest);
        }
        let files = Files::of([&matrix.failures].into_iter().chain(&matrix.answers).chain(&matrix.further));
        let dossier = |entry: &Entry| Self {
            source: Source { version: entry.name.clone(), ..sources.remove(&entry.name).unwrap_or_default() },
            failures: files.smallest(if entry.has_reference { "failures.csv" } else { "answers.csv" }, entry, most),
            divergences: files.smallest("divergences.csv", entry, most),
            fuzz_failures: files.smallest(FALLS, entry, most),
        };
        Ok(entries.iter().map(dossier).collect())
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

    fn smallest(&self, file: &str, entry: &Entry, most: usize) -> Vec<Exhibit> {
        let own = self.listings.get(file).and_then(|it| Some((it.table, it.rows.get(&*entry.name)?)));
        own.map_or(Vec::new(), |(table, rows)| self.inputs.smallest(&entry.problem, table, rows.iter().copied(), most))
    }
}
