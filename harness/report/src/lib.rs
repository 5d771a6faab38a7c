//! Tables, plots, the page and the terminal summary, all read from one typed result.

mod answer;
pub mod band_summary;
mod benchmark_summary;
mod brief;
pub mod comparison;
pub mod contest;
mod counts;
mod details;
mod evalplus;
pub mod findings;
mod listing;
mod makeup;
mod old_formats;
pub mod outlook;
mod page;
pub mod plots;
pub mod promotion;
pub mod prose;
mod report_files;
pub mod selection;
mod summary;
mod table;
pub mod tables;

use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::files::write_whole;
use nxlab_core::text::excerpt;
use nxlab_engine::record::{Dataset, Record, RunDetails, SOURCES, TIME_OUTS, TimeOutsLine};
use nxlab_engine::run::VersionResult;
use nxlab_stats::Choices;
use nxlab_stats::analysis::{Analysis, UnknownColumn};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

pub use details::{Account, Extent};
pub use evalplus::save_evalplus_results;
pub use listing::listing;
pub use page::{Backing, PAGE, StudyFindings};
pub use plots::PlotSize;
pub use prose::aligned;
pub use report_files::ReportFiles;
pub use table::{Table, TableBuilder};

/// A path within a folder, and its bytes.
pub type File = (String, Vec<u8>);

/// What a study gives.
pub struct Product {
    pub tables: Vec<Table>,
    /// The tables, the plots and the page.
    pub files: Vec<File>,
    pub summary: String,
}

/// Choices that change no figure.
#[derive(Default)]
pub struct Formats {
    pub parquet: bool,
    pub plot_size: Option<PlotSize>,
}

/// Every table of a dataset, and the analysis that the plots, the page and the summary are made from.
pub struct Report<'a> {
    pub analysis: Analysis<'a>,
    /// The first is `versions.csv`.
    facts: Vec<Table>,
    derived: Vec<Table>,
}

impl<'a> Report<'a> {
    pub fn new(dataset: &'a Dataset, choices: &'a Choices) -> Result<Self> {
        let (analysis, facts) = rayon::join(|| Analysis::new(&dataset.matrix, choices), || tables::facts::all(dataset));
        let analysis = analysis.map_err(|UnknownColumn(name)| {
            let cause = format!("versions.csv has no column `{}`", excerpt(&name, 100));
            Error::input("--by", cause, "group by another column")
        })?;
        let derived = tables::derived(&analysis);
        for table in &derived {
            if let Some(name) = table.names().duplicates().next() {
                let cause = format!("`{name}` is also a figure in {}", table.name);
                return Err(Error::input("--by", cause, "group by another column, or rename this one in versions.csv"));
            }
        }
        Ok(Self { analysis, facts, derived })
    }

    /// The tables that are the same bytes on every run, facts first.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.facts.iter().chain(&self.derived)
    }

    /// The tables as a run folder of this format holds them.
    pub fn tables_of_format(&self, format: u32) -> Vec<Table> {
        old_formats::cut_to_format(self.tables(), format)
    }

    /// The tables, the plots and the page. `title` names the study.
    pub fn files<'r>(&'r self, title: &'r str, backing: &'r Backing, formats: &'r Formats) -> ReportFiles<'r> {
        ReportFiles::new(self, title, backing, formats)
    }

    /// The counts and the answer, on one screen.
    pub fn brief(&self) -> String {
        brief::brief(&self.analysis)
    }

    /// The figures with their intervals, and every finding.
    pub fn summary(&self) -> String {
        summary::summary(&self.analysis)
    }

    pub fn json(&self) -> Map<String, Value> {
        let mut json = json_of(&self.derived);
        json.insert("notes".to_owned(), json!(makeup::sentences(&self.analysis)));
        json
    }
}

pub fn save_files(folder: &Path, files: &[File]) -> Result<()> {
    files.par_iter().try_for_each(|(name, bytes)| write_whole(&folder.join(name), bytes))
}

/// The rows of each table, under its name.
pub fn json_of(tables: &[Table]) -> Map<String, Value> {
    tables.iter().map(|table| (table.name.trim_end_matches(".csv").to_owned(), json!(table.json()))).collect()
}

/// What only a run knows, and `verify` doesn't compare.
pub fn timing_and_code_files(
    results: &[VersionResult],
    details: &RunDetails,
    record: &Record,
    formats: &Formats,
) -> Result<Vec<File>> {
    let mut timings = vec![tables::timings::versions(results)];
    timings.extend(tables::timings::practices(record));
    let mut files = table_files(&timings, formats)?;
    let code: String = details.sources().map(|source| format!("{}\n", json!(source))).collect();
    files.push((SOURCES.to_owned(), code.into_bytes()));
    if record.versions.iter().any(|version| version.verdict.is_some()) {
        let lines = results.iter().filter_map(|result| TimeOutsLine::of(&result.version, result.verdict.as_ref()?));
        let time_outs: String = lines.map(|line| format!("{}\n", json!(line))).collect();
        files.push((TIME_OUTS.to_owned(), time_outs.into_bytes()));
    }
    Ok(files)
}

/// Every file of a study of a finished run.
pub fn study_files(
    title: &str,
    findings: StudyFindings,
    tables: &[Table],
    plots: Vec<File>,
    formats: &Formats,
) -> Result<Vec<File>> {
    let page = page::of_study(title, findings, tables, &plots)?;
    Ok([table_files(tables, formats)?, plots, vec![page]].concat())
}

fn table_files<'t>(tables: impl IntoIterator<Item = &'t Table>, formats: &Formats) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for table in tables {
        files.push((table.name.clone(), table.csv()?));
        if formats.parquet {
            let mut bytes = Vec::new();
            table.write_parquet(&mut bytes)?;
            files.push((table.parquet_name(), bytes));
        }
    }
    Ok(files)
}
