//! Tables, the plot and the terminal summary, all read from one typed result.

mod band;
mod summary;
mod table;
mod tables;

use std::path::Path;

use serde_json::json;

use table::Field;
pub use table::Table;

use crate::campaign::Trial;
use crate::error::Result;
use crate::files::write_whole;
use crate::measure::{self, Cell};
use crate::record::Record;

pub struct Report<'a> {
    record: &'a Record,
    cells: Vec<Cell<'a>>,
    /// In order of rank, and then those without one.
    models: Vec<Cell<'a>>,
}

impl<'a> Report<'a> {
    pub fn new(record: &'a Record, n: usize) -> Self {
        let cells =
            measure::cells(&record.versions, n, |version| (&version.problem, &version.model, &version.language));
        let mut models = measure::cells(&record.versions, n, |version| &version.model);
        let rank = |cell: &Cell| cell.first.rank.unwrap_or(f64::INFINITY);
        models.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        Self { record, cells, models }
    }

    /// The tables that are the same bytes on every run, facts first.
    pub fn tables(&self) -> Vec<Table> {
        tables::facts(self.record)
            .into_iter()
            .chain([tables::cells(&self.cells), tables::models(&self.models)])
            .collect()
    }

    /// Returns the names of [`Self::tables`].
    pub fn write(&self, folder: &Path, experiment: &str, trials: &[Trial]) -> Result<Vec<String>> {
        let tables = self.tables();
        let timings = Table::new(
            "timings.csv",
            trials,
            &[("version", &|trial| trial.version.text()), ("seconds", &|trial| format!("{:.3}", trial.seconds))],
        );
        for table in tables.iter().chain([&timings]) {
            write_whole(&folder.join(&table.name), table.csv()?)?;
        }
        let code = trials.iter().map(|trial| {
            let errors = trial.rejection.as_ref().map(|rejection| &rejection.errors);
            format!("{}\n", json!({"version": trial.version, "code": trial.code, "errors": errors}))
        });
        write_whole(&folder.join("code.jsonl"), code.collect::<String>())?;
        write_whole(&folder.join("plots/capability-band.svg"), band::capability_band(experiment, &self.models)?)?;
        Ok(tables.into_iter().map(|table| table.name).collect())
    }

    pub fn summary(&self) -> String {
        summary::summary(&self.models, self.record)
    }

    /// The rows of models.csv, with null for undefined.
    pub fn models_json(&self) -> Vec<serde_json::Value> {
        let row = |cell: &Cell| {
            let mut row = json!(cell.figures);
            (row["model"], row["rank"]) = (json!(cell.first.model), json!(cell.first.rank));
            row
        };
        self.models.iter().map(row).collect()
    }
}
