//! Makes a table from typed rows, a column at a time.

use num_bigint::BigUint;
use nxlab_stats::{Column, ColumnType, Count, Field, Matrix, Version};

use super::{ColumnValues, Table, TableColumn};

/// A table in the making, with one row for each `T`.
pub struct TableBuilder<'a, T> {
    rows: &'a [T],
    table: Table,
}

impl<'a, T> TableBuilder<'a, T> {
    pub fn new(name: &str, rows: &'a [T]) -> Self {
        Self { rows, table: Table::new(name, Vec::new()) }
    }

    /// The type of the field decides the type of the column.
    pub fn column<F: FieldType>(self, name: &str, field: impl Fn(&'a T) -> F) -> Self {
        let fields = self.rows.iter().map(|row| Some(field(row))).collect();
        self.with(name, F::values(fields))
    }

    /// Adds these columns of the matrix, from the version that stands for each row.
    pub(crate) fn labels(
        mut self,
        matrix: &Matrix,
        columns: &[Column],
        version: impl Fn(&'a T) -> &'a Version,
    ) -> Self {
        for &column in columns {
            let fields: Vec<Field> = self.rows.iter().map(|row| version(row).field(column)).collect();
            self = self.with(matrix.name_of(column), ColumnValues::of_fields(&fields, matrix.type_of(column)));
        }
        self
    }

    /// Adds the column `notes`, which JSON gives as a list.
    pub(crate) fn notes<N: AsRef<[String]>>(self, notes: impl Fn(&'a T) -> N) -> Self {
        self.column("notes", |row| notes(row).as_ref().join("; "))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.table.column(name).is_some()
    }

    pub fn finish(self) -> Table {
        self.table
    }

    fn with(mut self, name: &str, values: ColumnValues) -> Self {
        self.table.columns.push(TableColumn { name: name.to_owned(), values });
        self
    }
}

/// A type that a column can hold.
pub trait FieldType: Sized {
    fn values(fields: Vec<Option<Self>>) -> ColumnValues;
}

impl<F: FieldType> FieldType for Option<F> {
    fn values(fields: Vec<Option<Self>>) -> ColumnValues {
        F::values(fields.into_iter().map(Option::flatten).collect())
    }
}

impl FieldType for f64 {
    fn values(fields: Vec<Option<Self>>) -> ColumnValues {
        ColumnValues::of_figures(&fields)
    }
}

impl FieldType for usize {
    fn values(fields: Vec<Option<Self>>) -> ColumnValues {
        ColumnValues::of_counts(&fields)
    }
}

impl FieldType for u8 {
    fn values(fields: Vec<Option<Self>>) -> ColumnValues {
        usize::values(fields.into_iter().map(|field| field.map(usize::from)).collect())
    }
}

impl FieldType for &Count {
    fn values(fields: Vec<Option<Self>>) -> ColumnValues {
        let fields: Vec<Field> = fields.into_iter().map(|count| count.map_or(Field::Empty, Count::field)).collect();
        ColumnValues::of_fields(&fields, ColumnType::Number)
    }
}

impl FieldType for &BigUint {
    fn values(fields: Vec<Option<Self>>) -> ColumnValues {
        let numerals: Vec<_> = fields.into_iter().map(|field| field.map(BigUint::to_string)).collect();
        ColumnValues::of_numerals(&numerals)
    }
}

impl FieldType for &str {
    fn values(fields: Vec<Option<Self>>) -> ColumnValues {
        ColumnValues::of_texts(&fields)
    }
}

impl FieldType for &String {
    fn values(fields: Vec<Option<Self>>) -> ColumnValues {
        ColumnValues::of_texts(&fields)
    }
}

impl FieldType for String {
    fn values(fields: Vec<Option<Self>>) -> ColumnValues {
        ColumnValues::of_texts(&fields)
    }
}
