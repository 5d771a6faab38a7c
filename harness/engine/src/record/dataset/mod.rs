//! The facts from which every figure is derived: a run's own, or those of a `versions.csv` and a `failures.csv`.
//!
//! Files may be ours or anyone's, and are checked against each other. Both ways end in the same [`Matrix`], so
//! `analyze` and `run` measure alike.

mod failures;
mod further;
mod of_run;
mod practices;
mod slips;
mod versions;

use std::collections::HashMap;
use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::text::excerpt;
use nxlab_stats::{Column, Matrix, Version};

use super::{ANSWERS, FAILURES, USES, VERSIONS};
use super::{DivergenceRow, FailureRow, FuzzFailureRow, InputRow, Rows, Sheet, UseRow, WitnessRow};
use failures::{FailuresFile, FailuresReader};

pub(super) const MANUAL: &str = "docs/files.md";

/// A matrix, and the rows of every other table of facts. A table is `None` where there is no such file.
pub struct Dataset {
    pub matrix: Matrix,
    pub failures: Rows<FailureRow>,
    /// The answers to the problems that have no reference.
    pub answers: Option<Rows<FailureRow>>,
    /// What further practices did.
    pub uses: Option<Rows<UseRow>>,
    pub further: FurtherTables,
    pub warnings: Vec<String>,
}

/// The facts that no figure needs.
#[derive(Default)]
pub struct FurtherTables {
    pub divergences: Option<Rows<DivergenceRow>>,
    pub inputs: Option<Rows<InputRow>>,
    pub fuzz_failures: Option<Rows<FuzzFailureRow>>,
    pub witnesses: Option<Rows<WitnessRow>>,
}

impl Dataset {
    /// Reads the files that the figures need.
    pub fn read(folder: &Path) -> Result<Self> {
        if !folder.is_dir() {
            return Err(bad_folder(folder, "this is not a folder"));
        }
        let mut versions_sheet = required_sheet(folder, VERSIONS)?;
        let failures_sheet = required_sheet(folder, FAILURES)?;
        let mut answers_sheet = None;
        if versions::lacks_a_reference(&versions_sheet) {
            answers_sheet = Some(required_sheet(folder, ANSWERS)?);
        }
        let uses_sheet = Sheet::read(folder, USES, "version")?;
        let misspelt_in_failures = slips::misspelt_columns(&failures_sheet, &["kind", "output"]);

        let mut matrix = versions::read(&mut versions_sheet)?;
        let mut reader =
            FailuresReader { versions_sheet: &versions_sheet, versions: &mut matrix.versions, warnings: Vec::new() };
        let failures = reader.read(failures_sheet, FailuresFile::Failures)?;
        let answers = match answers_sheet {
            Some(sheet) => Some(reader.read(sheet, FailuresFile::Answers)?),
            None => None,
        };
        let mut warnings = reader.warnings;
        let uses = match uses_sheet {
            Some(sheet) => Some(practices::read(sheet, &mut matrix.versions)?),
            None => None,
        };
        matrix.has_practices = uses.is_some();

        for column in [Column::Problem, Column::Model, Column::Language, Column::Framing] {
            warnings.extend(slips::alike_labels(&versions_sheet, &matrix.versions, column));
        }
        warnings.extend(slips::misspelt_columns(&versions_sheet, &Column::KNOWN.map(Column::name)));
        warnings.extend(misspelt_in_failures);
        Ok(Self { matrix, failures, answers, uses, further: FurtherTables::default(), warnings })
    }

    /// Adds the other facts of the run folder that this was read from.
    pub fn with_further_tables(self, folder: &Path) -> Result<Self> {
        Ok(Self { further: FurtherTables::read(folder)?, ..self })
    }

    /// The number and the JSON arguments of each input of this problem that `inputs.csv` lists. It is `None` unless
    /// that file was read, and numbers them all.
    pub fn listed_inputs(&self, problem: &str) -> Option<Vec<(usize, String)>> {
        let inputs = self.further.inputs.as_ref()?.held()?;
        let rows = inputs.rows.iter().filter(|row| row.problem == problem);
        rows.map(|row| Some((row.input.get()?, row.arguments.clone()))).collect()
    }
}

fn required_sheet(folder: &Path, name: &str) -> Result<Sheet> {
    Sheet::read(folder, name, "version")?.ok_or_else(|| bad_folder(folder, &format!("there is no {name} here")))
}

fn bad_folder(folder: &Path, cause: &str) -> Error {
    let advice = format!("give a folder that holds versions.csv and failures.csv, as {MANUAL} describes");
    Error::input(folder.display(), cause, advice)
}

/// Each version's index, by its name.
fn index_by_name(versions: &[Version]) -> HashMap<String, usize> {
    versions.iter().map(|version| (version.name.clone(), version.row)).collect()
}

/// A field as a message shows it.
pub(super) fn quoted(field: &str) -> String {
    format!("`{}`", excerpt(field, 100))
}
