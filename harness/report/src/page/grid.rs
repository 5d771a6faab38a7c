//! A table as the page shows it: rounded, and with each interval under its figure.

use itertools::Itertools;
use nxlab_core::text::excerpt;
use nxlab_stats::Estimate;
use nxlab_table::{Column, Kind, Table};
use serde::Serialize;
use serde_json::{Value, json};

use super::glossary;
use crate::prose::{interval, rounded};

const MAX_CHARS: usize = 500;

#[derive(Serialize)]
pub struct Grid {
    name: String,
    about: &'static str,
    columns: Vec<Heading>,
    /// A field is null, a text, or for a number `[value, text, interval]`.
    rows: Vec<Vec<Value>>,
    /// The columns that name a row, where rows lead to versions.
    labels: Vec<String>,
    /// For each row, its rows of `versions.csv`.
    members: Option<Vec<Vec<usize>>>,
}

#[derive(Serialize)]
struct Heading {
    name: String,
    is_numeric: bool,
    about: &'static str,
}

/// One column of the page, made of up to three of the file's.
struct Folded<'a> {
    name: &'a str,
    value: Option<&'a Column>,
    ends: Option<(&'a Column, &'a Column)>,
}

impl Grid {
    pub fn of(table: &Table) -> Self {
        let figure = |name: String| table.column(&name).filter(|column| column.kind == Kind::Figure);
        let ends = |name: &str| figure(format!("{name}_lo")).zip(figure(format!("{name}_hi")));
        let names = table.names().map(|name| {
            let stem = name.strip_suffix("_lo").or_else(|| name.strip_suffix("_hi"));
            stem.filter(|stem| ends(stem).is_some()).unwrap_or(name)
        });
        // Notes are long, and would push what follows them out of sight.
        let names = names.unique().sorted_by_key(|name| *name == "notes");
        let columns = names.map(|name| Folded { name, value: table.column(name), ends: ends(name) }).collect_vec();
        let heading = |column: &Folded| Heading {
            name: excerpt(column.name, MAX_CHARS),
            is_numeric: column.value.is_none_or(|value| value.kind != Kind::Text),
            about: glossary::term(column.name),
        };
        Self {
            name: table.name.trim_end_matches(".csv").to_owned(),
            about: glossary::about(&table.name),
            columns: columns.iter().map(heading).collect(),
            rows: (0..table.rows()).map(|row| columns.iter().map(|column| column.field(row)).collect()).collect(),
            labels: Vec::new(),
            members: None,
        }
    }

    pub fn leading_to(self, labels: &[&str], members: Vec<Vec<usize>>) -> Self {
        Self { labels: labels.iter().map(|&label| label.to_owned()).collect(), members: Some(members), ..self }
    }
}

impl Folded<'_> {
    fn field(&self, row: usize) -> Value {
        let number = |column: &Column| column.fields[row].parse::<f64>().ok();
        let ends = self.ends.and_then(|(lo, hi)| Some((number(lo)?, number(hi).unwrap_or(f64::INFINITY))));
        let span = ends.map(|(lo, hi)| interval(Estimate { value: lo, lo, hi }));
        let Some(column) = self.value.filter(|column| !column.fields[row].is_empty()) else {
            return ends.map_or(Value::Null, |(lo, _)| json!([lo, "", span]));
        };
        let written = column.written(row);
        match (column.kind, written.parse::<f64>()) {
            (Kind::Figure, Ok(value)) => {
                let short = rounded(value);
                json!([value, if written.len() <= short.len() { &*written } else { &short }, span])
            }
            (Kind::Number, Ok(value)) => json!([value, written, span]),
            _ => json!(excerpt(&written, MAX_CHARS)),
        }
    }
}
