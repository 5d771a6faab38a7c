//! A table of named columns, and its forms: CSV, JSON and Parquet. Undefined is empty, never zero.

mod builder;
mod csv;
mod frame;
mod parts;

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use serde_json::{Map, Value, json};

pub use builder::Builder;
pub use csv::Sheet;
use parts::Parts;

use nxlab_core::error::{Doing, Result};
use nxlab_core::files::write_whole_with;

#[derive(Clone, Debug)]
pub struct Table {
    /// The file's name, such as `cells.csv`.
    pub name: String,
    /// All of one length.
    pub columns: Vec<Column>,
    /// Further rows, which only its files have.
    parts: Option<Parts>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    pub fields: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    /// Written as it stands.
    Number,
    /// Held in full, and written to ten significant digits.
    Figure,
}

impl Column {
    /// The field as files hold it.
    pub fn written(&self, row: usize) -> Cow<'_, str> {
        let field = &self.fields[row];
        match (self.kind == Kind::Figure).then(|| field.parse::<f64>()) {
            Some(Ok(figure)) => {
                format!("{figure:.9e}").parse::<f64>().expect("a printed float parses").to_string().into()
            }
            _ => field.into(),
        }
    }

    fn json(&self, row: usize) -> Value {
        let field = &self.fields[row];
        match self.kind {
            _ if self.name == "notes" => json!(field.split_terminator("; ").collect::<Vec<_>>()),
            _ if field.is_empty() => Value::Null,
            Kind::Text => json!(field),
            Kind::Number => field.parse().unwrap_or_else(|_| json!(field)),
            Kind::Figure => json!(field.parse::<f64>().ok()),
        }
    }
}

impl Table {
    fn new(name: &str, columns: Vec<Column>) -> Self {
        Self { name: name.to_owned(), columns, parts: None }
    }

    pub fn parquet_name(&self) -> String {
        self.name.replace(".csv", ".parquet")
    }

    pub fn save(&self, folder: &Path, as_parquet_too: bool) -> Result<()> {
        let path = folder.join(&self.name);
        write_whole_with(&path, |file| {
            self.csv_pieces().try_for_each(|it| file.write_all(&it?).on_file("write", &path))
        })?;
        let parquet = || write_whole_with(&folder.join(self.parquet_name()), |file| self.write_parquet(file));
        if as_parquet_too { parquet() } else { Ok(()) }
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.fields.len())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// Empty where there is no such column.
    pub fn field(&self, name: &str, row: usize) -> &str {
        self.column(name).map_or("", |column| &column.fields[row])
    }

    pub fn top(&self, rows: usize) -> Self {
        let mut top = self.clone();
        top.columns.iter_mut().for_each(|column| column.fields.truncate(rows));
        top
    }

    /// Adds the columns of a table with the same rows.
    pub fn beside(mut self, other: Self) -> Self {
        self.columns.extend(other.columns);
        self
    }

    /// One object for each row, with null for undefined and `notes` as a list.
    pub fn json(&self) -> Vec<Map<String, Value>> {
        let object = |row| self.columns.iter().map(|column| (column.name.clone(), column.json(row))).collect();
        (0..self.rows()).map(object).collect()
    }
}
