//! The columns of the tables of facts, from which every figure is derived. docs/files.md describes them.

use std::ops::Range;
use std::sync::Arc;

use nxlab_core::error::Result;
use nxlab_engine::record::{
    ANSWERS, AnswerKind, DIVERGENCES, Dataset, DivergenceRow, FAILURES, FUZZ_FAILURES, FailureRow, FileColumn,
    FuzzFailureRow, INPUTS, InputRow, PackedColumn, PackedRows, Rows, SpilledRows, USES, UseRow, VERSIONS, WITNESSES,
    WitnessRow,
};
use nxlab_stats::{Matrix, Version};
use serde::de::DeserializeOwned;

use crate::table::{Batches, ColumnValues, Table, TableBuilder, TableColumn, even_batches};

/// A row of a table of facts.
trait FactRow: Clone + DeserializeOwned + Send + Sync + 'static {
    /// Adds the columns that a run writes, in its order.
    fn columns(table: TableBuilder<Self>) -> TableBuilder<Self>;
}

/// Every table of facts that the dataset has. The first is `versions.csv`.
pub fn all(dataset: &Dataset) -> Vec<Table> {
    let further = &dataset.further;
    let tables = [
        Some(versions(&dataset.matrix, &dataset.matrix.versions)),
        table(FAILURES, Some(&dataset.failures)),
        table(ANSWERS, dataset.answers.as_ref()),
        table(USES, dataset.uses.as_ref()),
        table(DIVERGENCES, further.divergences.as_ref()),
        table(INPUTS, further.inputs.as_ref()),
        table(FUZZ_FAILURES, further.fuzz_failures.as_ref()),
        table(WITNESSES, further.witnesses.as_ref()),
    ];
    tables.into_iter().flatten().collect()
}

/// These versions' rows of `versions.csv`, with every column that it came with.
pub fn versions(matrix: &Matrix, versions: &[Version]) -> Table {
    TableBuilder::new(VERSIONS, versions).labels(matrix, &matrix.columns, |version| version).finish()
}

fn table<R: FactRow>(name: &str, rows: Option<&Rows<R>>) -> Option<Table> {
    Some(match rows? {
        Rows::Held(held) => {
            let table = run_table(name, &held.rows);
            match &held.layout {
                Some(layout) => as_in_file(&table, layout),
                None => table,
            }
        }
        Rows::Packed(packed) => packed_table(name, packed, 0..0).with_batches(packed.clone()),
        Rows::Spilled(spilled) => run_table::<R>(name, &[]).with_batches(spilled.clone()),
    })
}

fn run_table<R: FactRow>(name: &str, rows: &[R]) -> Table {
    R::columns(TableBuilder::new(name, rows)).finish()
}

/// Gives a table the columns of the file that it was read from, in that order.
fn as_in_file(table: &Table, layout: &[FileColumn]) -> Table {
    let mut columns = Vec::new();
    for FileColumn { name, extra_fields } in layout {
        let values = match extra_fields {
            Some(fields) => ColumnValues::of_texts(&Vec::from_iter(fields.iter().map(Some))),
            None => table.column(name).expect("every column that is parsed is written").clone(),
        };
        columns.push(TableColumn { name: name.clone(), values });
    }
    Table::new(&table.name, columns)
}

fn packed_table(name: &str, packed: &PackedRows, rows: Range<usize>) -> Table {
    let mut columns = Vec::new();
    for PackedColumn { name, fields, holds_counts } in &packed.columns {
        let texts = rows.clone().map(|row| fields.get(row));
        let values = if *holds_counts {
            ColumnValues::of_counts(&Vec::from_iter(texts.map(|text| text.parse().ok())))
        } else {
            ColumnValues::of_texts(&Vec::from_iter(texts.map(Some)))
        };
        columns.push(TableColumn { name: name.clone(), values });
    }
    Table::new(name, columns)
}

impl Batches for Arc<PackedRows> {
    fn batches(&self, min_bytes: u64) -> Vec<Range<usize>> {
        even_batches(self.rows, self.columns.len(), min_bytes)
    }

    fn table(&self, batch: Range<usize>) -> Result<Table> {
        Ok(packed_table("", self, batch))
    }

    /// Like any other rows in memory, they are one group.
    fn row_groups(&self) -> Vec<Range<usize>> {
        std::iter::once(0..self.rows).collect()
    }
}

impl<R: FactRow> Batches for SpilledRows<R> {
    fn batches(&self, min_bytes: u64) -> Vec<Range<usize>> {
        SpilledRows::batches(self, min_bytes)
    }

    fn table(&self, batch: Range<usize>) -> Result<Table> {
        Ok(run_table("", &self.read(batch)?))
    }
}

impl FactRow for FailureRow {
    fn columns(table: TableBuilder<Self>) -> TableBuilder<Self> {
        table
            .column("version", |row| &row.version)
            .column("input", |row| row.input)
            .column("kind", |row| row.kind.map(AnswerKind::word))
            .column("output", |row| &row.output)
            .column("detail", |row| &row.detail)
            .column("broken", |row| &row.broken)
    }
}

impl FactRow for UseRow {
    fn columns(table: TableBuilder<Self>) -> TableBuilder<Self> {
        table
            .column("version", |row| &row.version)
            .column("practice", |row| row.practice.name())
            .column("pool", |row| row.used.pool)
            .column("drawn", |row| row.used.drawn)
            .column("exposing", |row| row.used.exposing)
            .column("splitting", |row| row.used.splitting)
            .column("tests", |row| row.used.tests)
            .column("checks", |row| row.used.checks)
            .column("mutants", |row| row.used.mutants)
            .column("survivors", |row| row.used.survivors)
    }
}

impl FactRow for DivergenceRow {
    fn columns(table: TableBuilder<Self>) -> TableBuilder<Self> {
        table
            .column("version", |row| &row.version)
            .column("input", |row| &row.input)
            .column("native", |row| &row.native)
            .column("wasm", |row| &row.wasm)
    }
}

impl FactRow for InputRow {
    fn columns(table: TableBuilder<Self>) -> TableBuilder<Self> {
        table
            .column("problem", |row| &row.problem)
            .column("input", |row| &row.input)
            .column("arguments", |row| &row.arguments)
            .column("expected", |row| &row.expected)
    }
}

impl FactRow for FuzzFailureRow {
    fn columns(table: TableBuilder<Self>) -> TableBuilder<Self> {
        table
            .column("version", |row| &row.version)
            .column("problem", |row| &row.problem)
            .column("arguments", |row| &row.arguments)
            .column("expected", |row| &row.expected)
            .column("kind", |row| &row.kind)
            .column("output", |row| &row.output)
            .column("detail", |row| &row.detail)
    }
}

impl FactRow for WitnessRow {
    fn columns(table: TableBuilder<Self>) -> TableBuilder<Self> {
        table
            .column("problem", |row| &row.problem)
            .column("model", |row| &row.model)
            .column("language", |row| &row.language)
            .column("arguments", |row| &row.arguments)
    }
}
