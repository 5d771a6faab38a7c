//! A table as text, and its CSV form.

use std::path::Path;

use serde::Serialize;

use crate::error::{Doing, Error, Result};
use crate::text::Text;

#[derive(Debug)]
pub struct Table {
    /// The file's name.
    pub name: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// What a field can hold. Undefined is empty, never zero.
pub trait Field {
    fn text(&self) -> String;
}

/// Ten significant digits.
impl Field for f64 {
    fn text(&self) -> String {
        format!("{self:.9e}").parse::<f64>().expect("a printed float parses").to_string()
    }
}

impl<T: Field> Field for Option<T> {
    fn text(&self) -> String {
        self.as_ref().map(Field::text).unwrap_or_default()
    }
}

macro_rules! plain_fields {
    ($($plain:ty),*) => {$(
        impl Field for $plain {
            fn text(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
plain_fields!(u8, u32, usize, String, &str);

/// An enum's name, as files spell it.
pub fn word(variant: impl Serialize) -> String {
    serde_json::to_value(variant)
        .ok()
        .and_then(|name| name.as_str().map(str::to_owned))
        .expect("a variant without fields")
}

/// A column's name, and how a row's field is found.
pub type Column<'a, T> = (&'a str, &'a dyn Fn(&T) -> String);

impl Table {
    pub fn new<T>(name: &str, rows: impl IntoIterator<Item = T>, columns: &[Column<T>]) -> Self {
        Self {
            name: name.to_owned(),
            columns: columns.iter().map(|(name, _)| (*name).to_owned()).collect(),
            rows: rows.into_iter().map(|row| columns.iter().map(|(_, field)| field(&row)).collect()).collect(),
        }
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in [&self.columns].into_iter().chain(&self.rows) {
            writer.write_record(row).doing("encode a table")?;
        }
        writer.into_inner().doing("encode a table")
    }

    /// `None` where there is no such file. Rows may differ in length.
    pub fn read(folder: &Path, name: &str) -> Result<Option<Self>> {
        let Some(text) = Text::read(&folder.join(name))? else {
            return Ok(None);
        };
        let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.content.as_bytes());
        let rows = reader.into_deserialize::<Vec<String>>().collect::<Result<Vec<_>, _>>();
        let mut rows = rows.map_err(|error| Error::input(&text.origin, error, "restore the file"))?.into_iter();
        Ok(Some(Self { name: name.to_owned(), columns: rows.next().unwrap_or_default(), rows: rows.collect() }))
    }

    /// Describes the first cell in which `fresh` differs from this table.
    pub fn first_difference(&self, fresh: &Self) -> Option<String> {
        let name = &self.name;
        if self.columns != fresh.columns {
            return Some(format!(
                "{name}, line 1: the columns are `{}`, but the run gives `{}`",
                self.columns.join(","),
                fresh.columns.join(",")
            ));
        }
        let row = (0..self.rows.len().max(fresh.rows.len())).find(|&row| self.rows.get(row) != fresh.rows.get(row))?;
        let place =
            format!("{name}, line {} ({})", row + 2, self.row_label(fresh.rows.get(row).or(self.rows.get(row))?));
        let (published, fresh) = match (self.rows.get(row), fresh.rows.get(row)) {
            (Some(published), Some(fresh)) => (published, fresh),
            (None, _) => return Some(format!("{place}: the run gives this row, and the published table lacks it")),
            (_, None) => return Some(format!("{place}: this row is published, and the run doesn't give it")),
        };
        let column = (0..).find(|&column| published.get(column) != fresh.get(column))?;
        let show = |row: &[String]| {
            row.get(column).map_or("nothing".to_owned(), |field| format!("`{}`", crate::text::excerpt(field, 200)))
        };
        let column_name = self.columns.get(column).map_or("past the last", String::as_str);
        Some(format!("{place}, column {column_name}: published {}, but the run gives {}", show(published), show(fresh)))
    }

    fn row_label(&self, row: &[String]) -> String {
        let keys: &[&str] = if self.columns.iter().any(|column| column == "version") {
            &["version", "input"]
        } else {
            &["problem", "model", "language", "input"]
        };
        let fields = self.columns.iter().zip(row).filter(|(column, _)| keys.contains(&column.as_str()));
        fields
            .map(|(column, field)| format!("{column} {}", crate::text::excerpt(field, 200)))
            .collect::<Vec<_>>()
            .join(", ")
    }
}
