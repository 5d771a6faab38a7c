//! A `versions.csv` and a `failures.csv`, ours or anyone's, checked against each other.
//!
//! A run's own versions come through here too, with their failures folded, so `analyze` and `run` measure alike.

mod failures;
mod slips;
mod tidy;
mod uses;
mod versions;

use std::collections::BTreeMap;
use std::path::Path;

use super::uses::uses_table;
use super::{FALLS, Practice, Record, USES, Use, Version, WITNESSES};
use crate::error::{Error, Result};
use crate::table::{Kind, Sheet, Table};
use crate::text::excerpt;
use failures::Listing;
pub use tidy::{Rule, tidy};

const MANUAL: &str = "docs/analyze.md";

pub struct Matrix {
    /// With every column that it came with.
    pub versions: Table,
    pub failures: Table,
    /// Where a problem has no reference.
    pub answers: Option<Table>,
    /// Where further practices were tried.
    pub uses: Option<Table>,
    /// Tables that only pass through.
    pub further: Vec<Table>,
    /// One for each row of `versions`.
    pub entries: Vec<Entry>,
    pub warnings: Vec<String>,
}

/// What the figures need to know of one attempt.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// Its row of [`Matrix::versions`].
    pub row: usize,
    pub name: String,
    pub problem: String,
    pub is_live: bool,
    /// The size of its problem's battery. `None` only where no version of the problem is live.
    pub inputs: Option<usize>,
    /// Whether every wrong answer to its problem was recorded.
    pub has_outputs: bool,
    pub has_reference: bool,
    /// In order of input. With no reference, its answers wherever any version's are recorded.
    pub misses: Vec<Miss>,
    /// How many inputs those stand for.
    pub failures: usize,
    /// How many inputs it failed by a time-out, and by importing a package that it can't have.
    pub time_outs: usize,
    pub missing_packages: usize,
    /// What it died of, if the study's own settings could have spared it.
    pub died_of: Option<Limitation>,
    pub generation_cost: Option<f64>,
    pub uses: BTreeMap<Practice, Use>,
}

/// A way to fail that measures the study's settings as much as the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limitation {
    TimeOut,
    TooSlow,
    TokenLimit,
    MissingPackage,
}

#[derive(Clone, Copy, Debug)]
pub struct Miss {
    pub input: usize,
    /// How many inputs it stands for: in a run, all that split the problem's versions as `input` does. In a file, one.
    pub inputs: u32,
    /// On one input, equal numbers mean agreement. `None` agrees with nothing.
    pub answer: Option<u32>,
    pub breaks_a_check: bool,
}

impl Entry {
    /// The share of inputs failed, for a problem with a reference. A dead version fails them all.
    pub fn failure_share(&self) -> f64 {
        self.inputs.filter(|_| self.is_live).map_or(1.0, |inputs| self.failures as f64 / inputs as f64)
    }
}

impl Matrix {
    /// Takes the versions' `misses`.
    pub fn of(record: &mut Record) -> Result<Self> {
        let mut versions = Sheet::of(record.versions_table());
        let mut entries = versions::entries(&mut versions)?;
        for (entry, Version { failures, .. }) in entries.iter_mut().zip(&mut record.versions) {
            (entry.misses, entry.failures) = (std::mem::take(&mut failures.misses), failures.count);
            entry.time_outs = failures.time_outs;
        }
        let mut uses = record.workshops.as_deref().map(uses_table).map(Sheet::of);
        uses.as_mut().map(|uses| uses::add(uses, &versions, &mut entries)).transpose()?;
        Ok(Self {
            versions: versions.table,
            failures: record.failures_table(),
            answers: record.answers_table(),
            uses: uses.map(|sheet| sheet.table),
            further: record.further_tables(),
            entries,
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
            [("divergences.csv", "input"), ("inputs.csv", "input"), (FALLS, "version"), (WITNESSES, "problem")]
        {
            if let Some(Sheet { mut table, .. }) = Sheet::read(folder, name, key)? {
                let inputs = table.columns.iter_mut().filter(|column| column.name == "input");
                inputs.for_each(|column| column.kind = Kind::Number);
                self.further.push(table);
            }
        }
        Ok(self)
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
        warnings.extend(slips::misspelt_columns(&versions, &versions::KNOWN_COLUMNS));
        warnings.extend(slips::misspelt_columns(&failures, &["kind", "output"]));
        Ok(Self {
            versions: versions.table,
            failures: failures.table,
            answers: answers.map(|sheet| sheet.table),
            uses: uses.map(|sheet| sheet.table),
            further: Vec::new(),
            entries,
            warnings,
        })
    }

    /// The attempts that share each value of these columns, in order of first appearance.
    pub fn groups(&self, by: &[impl AsRef<str>]) -> Result<Vec<Vec<&Entry>>> {
        let groups = self.versions.groups(by)?;
        Ok(groups.iter().map(|rows| rows.iter().map(|&row| &self.entries[row]).collect()).collect())
    }

    /// Empty where there is no such column.
    pub fn label(&self, column: &str, entry: &Entry) -> &str {
        self.versions.field(column, entry.row)
    }

    /// `None` for a field that is empty.
    pub fn count(&self, column: &str, entry: &Entry) -> Option<usize> {
        self.label(column, entry).parse().ok()
    }

    pub fn rank(&self, entry: &Entry) -> Option<f64> {
        self.label("rank", entry).parse().ok()
    }

    /// Whether `versions.csv` has this column, or might have had it.
    pub fn knows(&self, column: &str) -> bool {
        self.versions.column(column).is_some() || versions::KNOWN_COLUMNS.contains(&column)
    }

    /// The columns of `versions.csv` that mean nothing to the lab.
    pub fn extra_columns(&self) -> impl Iterator<Item = &str> {
        self.versions.names().filter(|name| !versions::KNOWN_COLUMNS.contains(name))
    }
}

fn quoted(field: &str) -> String {
    format!("`{}`", excerpt(field, 100))
}
