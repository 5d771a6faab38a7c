//! The versions of a study, and the inputs that each fails: all that the figures are computed from.

use std::collections::BTreeMap;

use nxlab_core::error::Result;
use nxlab_table::Table;

use crate::{Practice, Use};

pub const KNOWN_COLUMNS: [&str; 24] = [
    "version",
    "problem",
    "tier",
    "model",
    "rank",
    "language",
    "framing",
    "sample",
    "status",
    "cause",
    "inputs",
    "failures",
    "divergences",
    "limits",
    "backstops",
    "unstable",
    "notes",
    "unit",
    "has_reference",
    "checks_broken",
    "fuzzed",
    "generation_cost",
    "timeouts",
    "missing_packages",
];

pub struct Matrix {
    /// `versions.csv`, with every column that it came with.
    pub table: Table,
    /// One for each row of `table`.
    pub versions: Vec<Version>,
    /// Whether further practices were tried.
    pub has_practices: bool,
}

/// What the figures need to know of one attempt.
#[derive(Clone, Debug, Default)]
pub struct Version {
    /// Its row of [`Matrix::table`].
    pub row: usize,
    pub name: String,
    pub problem: String,
    pub model: String,
    pub language: String,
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

impl Version {
    /// The share of inputs failed, for a problem with a reference. A dead version fails them all.
    pub fn failure_share(&self) -> f64 {
        self.inputs.filter(|_| self.is_live).map_or(1.0, |inputs| self.failures as f64 / inputs as f64)
    }
}

impl Matrix {
    /// The attempts that share each value of these columns, in order of first appearance.
    pub fn groups(&self, by: &[impl AsRef<str>]) -> Result<Vec<Vec<&Version>>> {
        let groups = self.table.groups(by)?;
        Ok(groups.iter().map(|rows| rows.iter().map(|&row| &self.versions[row]).collect()).collect())
    }

    /// Empty where there is no such column.
    pub fn label(&self, column: &str, entry: &Version) -> &str {
        self.table.field(column, entry.row)
    }

    /// `None` for a field that is empty.
    pub fn count(&self, column: &str, entry: &Version) -> Option<usize> {
        self.label(column, entry).parse().ok()
    }

    pub fn rank(&self, entry: &Version) -> Option<f64> {
        self.label("rank", entry).parse().ok()
    }

    pub fn has_column(&self, column: &str) -> bool {
        self.table.column(column).is_some()
    }

    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.table.names()
    }

    /// Whether `versions.csv` has this column, or might have had it.
    pub fn knows(&self, column: &str) -> bool {
        self.has_column(column) || KNOWN_COLUMNS.contains(&column)
    }

    /// The columns of `versions.csv` that mean nothing to the lab.
    pub fn extra_columns(&self) -> impl Iterator<Item = &str> {
        self.table.names().filter(|name| !KNOWN_COLUMNS.contains(name))
    }
}
