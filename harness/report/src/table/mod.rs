//! Typed rows become polars columns here, and polars writes them as CSV and Parquet. Undefined is null, never zero.

mod builder;
mod difference;
mod files;
mod values;

use std::ops::Range;
use std::sync::Arc;

use nxlab_core::error::Result;
use serde_json::{Map, Value, json};

pub use builder::TableBuilder;
pub(crate) use values::{ColumnValues, Datum};

/// Parquet reads slowly where its row groups are tiny.
const ROW_GROUP_BYTES: u64 = 2 << 20;
/// A guess, by which rows in memory are divided into batches.
const BYTES_PER_FIELD: u64 = 8;

/// A table that is ready to be written.
#[derive(Clone)]
pub struct Table {
    /// The file's name, such as `cells.csv`.
    pub name: String,
    /// The columns are all of one length.
    pub(crate) columns: Vec<TableColumn>,
    /// The rows of a table that may be too long to hold. Its `columns` are then empty, and it is only saved or compared.
    long_rows: Option<Arc<dyn Batches>>,
}

#[derive(Clone)]
pub(crate) struct TableColumn {
    pub name: String,
    pub values: ColumnValues,
}

/// Rows that are made into columns a batch at a time.
pub(crate) trait Batches: Send + Sync {
    /// Divides the rows into batches of about this many bytes, in order.
    fn batches(&self, min_bytes: u64) -> Vec<Range<usize>>;
    fn table(&self, batch: Range<usize>) -> Result<Table>;

    /// The batches of a Parquet file.
    fn row_groups(&self) -> Vec<Range<usize>> {
        self.batches(ROW_GROUP_BYTES)
    }
}

/// Divides rows in memory into batches of about this many bytes.
pub(crate) fn even_batches(rows: usize, columns: usize, bytes: u64) -> Vec<Range<usize>> {
    let rows_in_each = ((bytes / BYTES_PER_FIELD) as usize).div_ceil(columns.max(1));
    (0..rows).step_by(rows_in_each).map(|start| start..rows.min(start + rows_in_each)).collect()
}

impl Table {
    pub(crate) fn new(name: &str, columns: Vec<TableColumn>) -> Self {
        Self { name: name.to_owned(), columns, long_rows: None }
    }

    /// Gives its rows to a table that has only its header.
    pub(crate) fn with_batches(self, batches: impl Batches + 'static) -> Self {
        Self { long_rows: Some(Arc::new(batches)), ..self }
    }

    /// How many rows it holds in memory.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub(crate) fn column(&self, name: &str) -> Option<&ColumnValues> {
        self.columns.iter().find(|column| column.name == name).map(|column| &column.values)
    }

    /// Drops every column after this one, if it has one of that name.
    pub(crate) fn end_at(&mut self, last_column: &str) {
        if let Some(index) = self.columns.iter().position(|column| column.name == last_column) {
            self.columns.truncate(index + 1);
        }
    }

    /// Divides all its rows into batches of about this many bytes.
    fn batches(&self, min_bytes: u64) -> Vec<Range<usize>> {
        match &self.long_rows {
            Some(long_rows) => long_rows.batches(min_bytes),
            None => even_batches(self.rows(), self.columns.len(), min_bytes),
        }
    }

    /// The batches of its Parquet file. Rows in memory are one.
    fn row_groups(&self) -> Vec<Range<usize>> {
        match &self.long_rows {
            Some(long_rows) => long_rows.row_groups(),
            None => std::iter::once(0..self.rows()).collect(),
        }
    }

    /// Some of the rows that it holds in memory.
    fn slice(&self, rows: Range<usize>) -> Self {
        let slice =
            |column: &TableColumn| TableColumn { name: column.name.clone(), values: column.values.slice(&rows) };
        Self::new(&self.name, self.columns.iter().map(slice).collect())
    }

    /// One of the [`Self::batches`], as a table in memory.
    fn batch(&self, batch: Range<usize>) -> Result<Self> {
        let Some(long_rows) = &self.long_rows else {
            return Ok(self.slice(batch));
        };
        let mut table = long_rows.table(batch)?;
        table.columns.truncate(self.columns.len());
        Ok(table)
    }

    /// One object for each row, with null for undefined and `notes` as a list.
    pub fn json(&self) -> Vec<Map<String, Value>> {
        let object = |row| self.columns.iter().map(|column| (column.name.clone(), column.json(row))).collect();
        (0..self.rows()).map(object).collect()
    }
}

impl TableColumn {
    fn json(&self, row: usize) -> Value {
        let datum = self.values.get(row);
        if self.name == "notes" {
            let notes = datum.written();
            return json!(notes.split_terminator("; ").collect::<Vec<_>>());
        }
        match datum {
            Datum::Undefined => Value::Null,
            Datum::Text(text) => json!(text),
            Datum::Count(count) => json!(count),
            Datum::Numeral(digits) => digits.parse().unwrap_or_else(|_| json!(digits)),
            Datum::Figure(figure) => json!(figure),
        }
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::*;

    fn csv(table: TableBuilder<impl Sized>) -> String {
        String::from_utf8(table.finish().csv().unwrap()).unwrap()
    }

    #[test]
    fn a_figure_has_ten_digits_and_no_exponent_and_is_empty_where_undefined() {
        let figures = [Some(1.0 / 3.0), Some(1e-12), Some(2e21), Some(-0.0), Some(-2.0), None];
        let table = TableBuilder::new("t.csv", &figures).column("a", |&figure| figure).column("b", |_| 1_usize);
        assert_eq!(csv(table), "a,b\n0.3333333333,1\n0.000000000001,1\n2000000000000000000000,1\n0,1\n-2,1\n,1\n");
    }

    #[test]
    fn text_is_quoted_where_it_must_be_and_never_starts_a_formula() {
        let texts = ["", "a,b", "a\"b", "a\rb", "=1", "'=1", "-1"];
        let table = TableBuilder::new("t.csv", &texts).column("@a", |&text| text).column("b", |_| 1_usize);
        assert_eq!(csv(table), "'@a,b\n,1\n\"a,b\",1\n\"a\"\"b\",1\n\"a\rb\",1\n'=1,1\n''=1,1\n-1,1\n");
    }

    #[test]
    fn a_count_past_64_bits_keeps_every_digit() {
        let counts = [BigUint::from(7_u8), BigUint::from(u128::MAX)];
        let table = TableBuilder::new("t.csv", &counts).column("a", |count| count).column("b", |_| 1_usize);
        assert_eq!(csv(table), format!("a,b\n7,1\n{},1\n", u128::MAX));
    }
}
