//! Regrouping, joins and Parquet: the one place that uses polars.

use std::io::Write;

use itertools::Itertools;
use nxlab_core::error::{Doing, Result};
use polars::prelude::{self as pl, DataFrame, DataFrameJoinOps, IdxSize, ParquetWriter, PolarsResult};

use super::{Column, Kind, Table};

impl Table {
    /// The rows of each group, in order of first appearance. A column that the table lacks is empty in every row.
    pub fn groups(&self, by: &[impl AsRef<str>]) -> Result<Vec<Vec<usize>>> {
        let group = || -> PolarsResult<Vec<Vec<usize>>> {
            let frame = self.keys(by, "row")?;
            let grouped = frame.group_by_stable(key_names(by))?;
            let rows = |group| match group {
                pl::GroupsIndicator::Idx((_, rows)) => rows.iter().map(|&row| row as usize).sorted().collect(),
                pl::GroupsIndicator::Slice([first, count]) => (first as usize..(first + count) as usize).collect(),
            };
            Ok(grouped.get_groups().iter().map(rows).collect())
        };
        group().doing("group a table")
    }

    /// For each row, the row of `other` that has the same fields in the columns `on`, which identify its rows.
    pub fn matches(&self, other: &Self, on: &[&str]) -> Result<Vec<Option<usize>>> {
        let join = || -> PolarsResult<Vec<Option<usize>>> {
            let joined = self.keys(on, "row")?.left_join(&other.keys(on, "match")?, key_names(on), key_names(on))?;
            let mut matches = vec![None; self.rows()];
            for (row, found) in
                joined.column("row")?.idx()?.into_no_null_iter().zip(joined.column("match")?.idx()?.iter())
            {
                matches[row as usize] = found.map(|found| found as usize);
            }
            Ok(matches)
        };
        join().doing("join two tables")
    }

    /// Adds these figures of `other`, each with any interval, from its matching row.
    pub fn joined(mut self, other: &Self, on: &[&str], figures: &[&str]) -> Result<Self> {
        let matches = self.matches(other, on)?;
        let names = figures.iter().cartesian_product(["", "_lo", "_hi"]).map(|(figure, end)| format!("{figure}{end}"));
        for column in names.filter_map(|name| other.column(&name)) {
            let fields = matches.iter().map(|row| row.map(|row| column.fields[row].clone()).unwrap_or_default());
            self.columns.push(Column { name: column.name.clone(), kind: column.kind, fields: fields.collect() });
        }
        Ok(self)
    }

    /// The same figures as the CSV, typed, with null for undefined.
    pub fn write_parquet(&self, out: impl Write) -> Result<()> {
        const WRITING: &str = "write a table as Parquet";
        let frame = |held: &Self| DataFrame::new(held.rows(), held.columns.iter().map(typed).collect()).doing(WRITING);
        let mut writer = ParquetWriter::new(out).batched(frame(self)?.schema()).doing(WRITING)?;
        self.stretches().try_for_each(|held| writer.write_batch(&frame(&held?)?).doing(WRITING))?;
        writer.finish().map(drop).doing(WRITING)
    }

    /// The key columns, under names that polars can't take for patterns, and the rows' numbers.
    fn keys(&self, names: &[impl AsRef<str>], numbers: &str) -> PolarsResult<DataFrame> {
        let key = |(key, name): (String, &str)| {
            pl::Column::new(key.into(), (0..self.rows()).map(|row| self.field(name, row)).collect_vec())
        };
        let keys = key_names(names).zip(names.iter().map(AsRef::as_ref)).map(key);
        let numbers = pl::Column::new(numbers.into(), (0..self.rows() as IdxSize).collect_vec());
        DataFrame::new(self.rows(), keys.chain([numbers]).collect())
    }
}

fn key_names<T>(names: &[T]) -> impl Iterator<Item = String> {
    (0..names.len()).map(|position| format!("key{position}"))
}

fn typed(column: &Column) -> pl::Column {
    fn parsed<T: std::str::FromStr>(column: &Column) -> Option<Vec<Option<T>>> {
        let fields = (0..column.fields.len()).map(|row| column.written(row));
        fields.map(|field| if field.is_empty() { Some(None) } else { field.parse().ok().map(Some) }).collect()
    }
    let name = || column.name.as_str().into();
    let whole = || Some(pl::Column::new(name(), parsed::<i64>(column).filter(|_| column.kind == Kind::Number)?));
    let real = || Some(pl::Column::new(name(), parsed::<f64>(column).filter(|_| column.kind != Kind::Text)?));
    whole().or_else(real).unwrap_or_else(|| {
        let texts = column.fields.iter().map(|field| Some(field.as_str()).filter(|field| !field.is_empty()));
        pl::Column::new(name(), texts.collect_vec())
    })
}
