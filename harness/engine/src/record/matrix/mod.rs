//! A `versions.csv` and a `failures.csv`, ours or anyone's, checked against each other.
//!
//! A run's own versions come through here too, with their failures folded, so `analyze` and `run` measure alike.

mod failures;
mod slips;
mod tidy;
mod uses;
mod versions;

use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::text::excerpt;
use nxlab_stats::{KNOWN_COLUMNS, Limitation, Matrix, Miss, Version};
use nxlab_table::{Kind, Sheet, Table};

use super::uses::uses_table;
use super::{FUZZ_FAILURES, Record, USES, VersionRecord, WITNESSES};
use failures::Listing;

pub use tidy::{Rule, tidy};

const MANUAL: &str = "docs/analyze.md";

pub struct Dataset {
    pub matrix: Matrix,
    pub failures: Table,
    /// Where a problem has no reference.
    pub answers: Option<Table>,
    /// Where further practices were tried.
    pub uses: Option<Table>,
    /// Tables that only pass through.
    pub further: Vec<Table>,
    pub warnings: Vec<String>,
}

impl Dataset {
    /// Takes the versions' `misses`.
    pub fn of(record: &mut Record) -> Result<Self> {
        let mut versions = Sheet::of(record.versions_table());
        let mut entries = versions::entries(&mut versions)?;
        for (entry, VersionRecord { failures, .. }) in entries.iter_mut().zip(&mut record.versions) {
            (entry.misses, entry.failures) = (std::mem::take(&mut failures.misses), failures.count);
            entry.time_outs = failures.time_outs;
        }
        let mut uses = record.practice_results.as_deref().map(uses_table).map(Sheet::of);
        uses.as_mut().map(|uses| uses::add(uses, &versions, &mut entries)).transpose()?;
        Ok(Self {
            matrix: Matrix { table: versions.table, versions: entries, has_practices: uses.is_some() },
            failures: record.failures_table(),
            answers: record.answers_table(),
            uses: uses.map(|sheet| sheet.table),
            further: record.further_tables(),
            warnings: Vec::new(),
        })
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let advice = format!("give a folder that holds versions.csv and failures.csv, as {MANUAL} describes");
        if !folder.is_dir() {
            return Err(Error::input(folder.display(), "this is not a folder", advice));
        }
        let sheet = |name: &str| {
            Sheet::read(folder, name, "version")?
                .ok_or_else(|| Error::input(folder.display(), format!("there is no {name} here"), &advice))
        };
        let versions = sheet("versions.csv")?;
        let lacks_a_reference = (0..versions.table.rows()).any(|row| !versions::has_reference(&versions.table, row));
        let (failures, answers) =
            (sheet("failures.csv")?, lacks_a_reference.then(|| sheet("answers.csv")).transpose()?);
        Self::new(versions, failures, answers, Sheet::read(folder, USES, "version")?)
    }

    /// Adds the other facts of the run folder that this was read from.
    pub fn with_further_tables(mut self, folder: &Path) -> Result<Self> {
        for (name, key) in
            [("divergences.csv", "input"), ("inputs.csv", "input"), (FUZZ_FAILURES, "version"), (WITNESSES, "problem")]
        {
            if let Some(Sheet { mut table, .. }) = Sheet::read(folder, name, key)? {
                let inputs = table.columns.iter_mut().filter(|column| column.name == "input");
                inputs.for_each(|column| column.kind = Kind::Number);
                self.further.push(table);
            }
        }
        Ok(self)
    }

    /// The number and the JSON arguments of each input of this problem that `inputs.csv` lists. `None` without that file.
    pub fn listed_inputs(&self, problem: &str) -> Option<Vec<(usize, String)>> {
        let table = self.further.iter().find(|table| table.name == "inputs.csv")?;
        let rows = (0..table.rows()).filter(|&row| table.field("problem", row) == problem);
        rows.map(|row| Some((table.field("input", row).parse().ok()?, table.field("arguments", row).to_owned())))
            .collect()
    }

    fn new(
        mut versions: Sheet,
        mut failures: Sheet,
        mut answers: Option<Sheet>,
        mut uses: Option<Sheet>,
    ) -> Result<Self> {
        let mut entries = versions::entries(&mut versions)?;
        let mut warnings = failures::add(&mut failures, &versions, &mut entries, Listing::Failures)?;
        if let Some(answers) = &mut answers {
            warnings.extend(failures::add(answers, &versions, &mut entries, Listing::Answers)?);
            failures::check_that_all_answer(answers, &entries)?;
        }
        uses.as_mut().map(|uses| uses::add(uses, &versions, &mut entries)).transpose()?;
        let labels = ["problem", "model", "language", "framing"];
        warnings.extend(labels.iter().filter_map(|column| slips::alike_labels(&versions, column)));
        warnings.extend(slips::misspelt_columns(&versions, &KNOWN_COLUMNS));
        warnings.extend(slips::misspelt_columns(&failures, &["kind", "output"]));
        Ok(Self {
            matrix: Matrix { table: versions.table, versions: entries, has_practices: uses.is_some() },
            failures: failures.table,
            answers: answers.map(|sheet| sheet.table),
            uses: uses.map(|sheet| sheet.table),
            further: Vec::new(),
            warnings,
        })
    }
}

fn quoted(field: &str) -> String {
    format!("`{}`", excerpt(field, 100))
}
