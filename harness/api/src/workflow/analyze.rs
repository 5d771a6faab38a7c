//! Makes the tables, the plots and the page from a stored matrix.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::text::{excerpt, nearest};
use nxlab_engine::record::{AnalysisFolder, StoredDetails, USES, is_foreign, numbered_folder};
use nxlab_report::{Backing, Formats, PAGE, Report};
use nxlab_stats::{Choices, Matrix};

use super::Written;
use super::stored::StoredRun;

/// An analysis that is written beside its inputs leaves these as the user saved them.
const INPUT_FILES: [&str; 4] = ["versions.csv", "failures.csv", "answers.csv", USES];

pub struct AnalyzeRequest {
    pub choices: Choices,
    pub formats: Formats,
    /// `None` for a numbered folder in `results/scratch`.
    pub out: Option<PathBuf>,
}

/// Writes the analysis. `view` takes from the report what the caller will show.
pub fn analyze<T>(stored: &StoredRun, request: &AnalyzeRequest, view: impl FnOnce(&Report) -> T) -> Result<Written<T>> {
    let StoredRun { folder, dataset, manifest } = stored;
    let source = folder.canonicalize().on_file("open", folder)?;
    let folder_name = source.file_name().unwrap_or_default().to_string_lossy();

    let mut warnings = dataset.warnings.clone();
    warnings.extend(check_grouping(&dataset.matrix, &request.choices)?);
    let report = Report::new(dataset, &request.choices)?;

    let (title, mut page_warnings) = match manifest {
        Some(manifest) => (manifest.plan.experiment.as_str(), manifest.warnings.clone()),
        None => (&*folder_name, Vec::new()),
    };
    page_warnings.extend(warnings.clone());
    let details = StoredDetails::read(folder, manifest.as_ref(), dataset)?;
    let backing = Backing { details: &details, warnings: &page_warnings };
    let files = report.files(title, &backing, &request.formats);

    let out = match &request.out {
        Some(out) => out.clone(),
        None => numbered_folder(Path::new("results/scratch"), &format!("{folder_name}-analysis"))?,
    };
    let mut kept_files = Vec::new();
    if out.canonicalize().is_ok_and(|out| out == source) {
        kept_files.extend(INPUT_FILES);
    }
    // The page has a common name, which other programs write too.
    if is_foreign(&out, PAGE)? {
        kept_files.push(PAGE);
        warnings.push(format!("{} is not nxlab's, so it is kept and no page is written", out.join(PAGE).display()));
    }
    let _locked = AnalysisFolder::prepare(&out, &request.choices, &files.names(), &kept_files)?;
    files.save(&out, &kept_files)?;
    Ok(Written { folder: out, warnings, view: view(&report) })
}

/// Refuses to group by an unknown column. Returns a warning for each known one that this matrix lacks.
fn check_grouping(matrix: &Matrix, choices: &Choices) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for column in choices.by.iter().flatten() {
        if !matrix.knows(column) {
            return Err(unknown_column(matrix, column));
        }
        if !matrix.has_column(column) {
            warnings.push(format!("versions.csv has no column `{column}`, so it is empty in every row"));
        }
    }
    Ok(warnings)
}

fn unknown_column(matrix: &Matrix, column: &str) -> Error {
    let advice = match nearest(column, matrix.column_names()) {
        Some(near) => format!("did you mean `{}`?", excerpt(near, 100)),
        None => format!("choose among {}", excerpt(&matrix.column_names().join(", "), 1000)),
    };
    Error::input("--by", format!("versions.csv has no column `{}`", excerpt(column, 100)), advice)
}
