//! Tables, plots, the page and the terminal summary, all read from one typed result.

mod comparison;
pub mod contest;
mod details;
pub mod findings;
mod makeup;
pub mod outlook;
mod page;
pub mod plots;
pub mod promotion;
pub mod prose;
mod summary;
pub mod tables;

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Map, Value, json};

pub use comparison::RunComparison;
pub use details::Account;
pub use findings::Findings;
use nxlab_stats::analysis::Analysis;
pub use page::{Backing, PAGE};
pub use plots::PlotSize;
pub use prose::aligned;

use nxlab_core::error::{Error, Result};
use nxlab_core::files::write_whole;
use nxlab_engine::record::{Dataset, Record, SOURCES, Source};
use nxlab_engine::run::VersionResult;
use nxlab_stats::Choices;
pub use nxlab_table::{Builder, Table};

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

pub struct Report<'a> {
    dataset: &'a Dataset,
    pub study: Analysis<'a>,
    derived: Vec<Table>,
}

impl<'a> Report<'a> {
    pub fn new(dataset: &'a Dataset, choices: &'a Choices) -> Result<Self> {
        let study = Analysis::new(&dataset.matrix, choices)?;
        let derived = tables::all(&study)?;
        if let Some((table, name)) = derived.iter().find_map(|table| Some((table, table.names().duplicates().next()?)))
        {
            let fault = format!("`{name}` is also a figure in {}", table.name);
            return Err(Error::input("--by", fault, "group by another column, or rename this one in versions.csv"));
        }
        Ok(Self { dataset, study, derived })
    }

    /// The tables that are the same bytes on every run, facts first.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        let dataset = self.dataset;
        [&dataset.matrix.table, &dataset.failures]
            .into_iter()
            .chain(&dataset.answers)
            .chain(&dataset.uses)
            .chain(&dataset.further)
            .chain(&self.derived)
    }

    /// What a run folder of this format holds. Each format has added tables and columns at the end.
    pub fn tables_of_format(&self, format: u32) -> Vec<Table> {
        let last_table = match format {
            1 => "models.csv",
            2 => "deaths.csv",
            _ => "",
        };
        let older = |table: &Table| {
            let last_column = match (table.name.as_str(), format) {
                ("failures.csv", ..=2) => "detail",
                ("versions.csv", 2) | (_, 1) => "notes",
                ("versions.csv", 3) => "fuzzed",
                ("versions.csv", 4) => "generation_cost",
                ("c_res.csv", 2 | 3) => "discard_minutes",
                _ => "",
            };
            let mut older = table.clone();
            older.columns.truncate(table.names().take_while_inclusive(|name| *name != last_column).count());
            older
        };
        self.tables().take_while_inclusive(|table| table.name != last_table).map(older).collect()
    }

    /// The tables, the plots and the page. `title` names the study.
    pub fn files(&self, title: &str, backing: &Backing, formats: &Formats) -> Result<Vec<File>> {
        let (tables, pictures) =
            rayon::join(|| table_files(self.tables(), formats), || self.plots_and_page(title, backing, formats));
        Ok([tables?, pictures?].concat())
    }

    /// Writes the same files without holding them.
    pub fn save(&self, folder: &Path, title: &str, backing: &Backing, formats: &Formats) -> Result<()> {
        let tables = || self.tables().par_bridge().try_for_each(|table| table.save(folder, formats.parquet));
        let (tables, pictures) = rayon::join(tables, || self.plots_and_page(title, backing, formats));
        tables.and(save_files(folder, &pictures?))
    }

    fn plots_and_page(&self, title: &str, backing: &Backing, formats: &Formats) -> Result<Vec<File>> {
        let mut files = plots::all(&self.study, title, formats.plot_size)?;
        files.push(page::of_matrix(&self.study, &self.derived, title, backing, &files)?);
        Ok(files)
    }

    pub fn summary(&self) -> String {
        summary::summary(&self.study)
    }

    pub fn json(&self) -> Map<String, Value> {
        let mut json = json_of(&self.derived);
        json.insert("notes".to_owned(), json!(makeup::sentences(&self.study)));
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
pub fn trial_files(
    trials: &[VersionResult],
    sources: &[Source],
    record: &Record,
    formats: &Formats,
) -> Result<Vec<File>> {
    let timings = Builder::new("timings.csv", trials)
        .column("version", |trial| &trial.version)
        .column("seconds", |trial| (trial.seconds * 1000.0).round() / 1000.0)
        .finish();
    let code = sources.iter().map(|source| format!("{}\n", json!(source)));
    let mut files = table_files([&timings].into_iter().chain(&tables::practice_timings(record)), formats)?;
    files.push((SOURCES.to_owned(), code.collect::<String>().into_bytes()));
    Ok(files)
}

/// Every file of a study of a finished run.
pub fn study_files(
    title: &str,
    findings: Vec<String>,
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
