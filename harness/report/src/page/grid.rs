//! A table as the page holds it: its CSV file, and how to show each column.

use itertools::Itertools;
use nxlab_core::error::Result;
use serde::Serialize;

use super::packed::packed;
use super::{columns, contents};
use crate::table::{ColumnValues, Table};

/// In a list of versions these come first, so that they are seen without scrolling.
const FIRST_OF_VERSIONS: [&str; 5] = ["version", "status", "failures", "inputs", "cause"];

#[derive(Serialize)]
pub struct Grid {
    name: String,
    about: &'static str,
    columns: Vec<Heading>,
    /// Where a row leads to its versions, these are the columns that it shares with them.
    labels: Option<Vec<String>>,
    /// The packed file. It is `None` if the page has no room for it.
    csv: Option<String>,
}

/// One column of the page, made of up to three of the file's: a figure, and the ends of its interval.
#[derive(Serialize)]
struct Heading {
    name: String,
    about: &'static str,
    kind: Kind,
    /// These are places among the file's columns.
    at: Option<usize>,
    lo: Option<usize>,
    hi: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Text,
    /// A number that is shown digit for digit.
    Numeral,
    /// A number that is rounded.
    Figure,
}

impl Grid {
    /// `own_columns` names those that came from the user's own `versions.csv`.
    pub fn new(table: &Table, labels: Option<Vec<String>>, own_columns: &[String]) -> Result<Self> {
        let name = table.name.trim_end_matches(".csv");
        let order = |column: &&str| {
            let place = FIRST_OF_VERSIONS.iter().position(|first| name == "versions" && first == column);
            // Notes are long, and would push what follows them out of sight.
            (*column == "notes", place.unwrap_or(usize::MAX))
        };
        let names = table.names().map(|column| folded_name(table, column)).unique().sorted_by_key(order);
        Ok(Self {
            name: name.to_owned(),
            about: contents::about(&table.name),
            columns: names.map(|column| Heading::new(table, column, own_columns)).collect(),
            labels,
            csv: Some(packed(&table.csv()?)?),
        })
    }

    pub fn bytes(&self) -> usize {
        self.csv.as_ref().map_or(0, String::len)
    }

    /// Leaves out the largest tables until the rest fit. The versions go last, since all their details need them.
    pub fn fit(grids: &mut [Self], room: usize) {
        let mut total: usize = grids.iter().map(Self::bytes).sum();
        for grid in grids.iter_mut().sorted_by_key(|grid| (grid.name != "versions", grid.bytes())).rev() {
            if total > room {
                total -= grid.bytes();
                grid.csv = None;
            }
        }
    }
}

impl Heading {
    fn new(table: &Table, name: &str, own_columns: &[String]) -> Self {
        let place = |name: &str| table.names().position(|column| column == name);
        let end = |end: &str| if has_an_interval(table, name) { place(&format!("{name}_{end}")) } else { None };
        let kind = match table.column(name) {
            Some(ColumnValues::Text(_)) => Kind::Text,
            Some(ColumnValues::Counts(_) | ColumnValues::Numerals(_)) => Kind::Numeral,
            Some(ColumnValues::Figures(_)) | None => Kind::Figure,
        };
        let is_own = own_columns.iter().any(|own| own == name);
        let about = if is_own { columns::OWN } else { columns::about(&table.name, name) };
        Self { name: name.to_owned(), about, kind, at: place(name), lo: end("lo"), hi: end("hi") }
    }
}

/// The ends of an interval go under the name of their figure.
fn folded_name<'a>(table: &Table, column: &'a str) -> &'a str {
    match column.strip_suffix("_lo").or(column.strip_suffix("_hi")) {
        Some(figure) if has_an_interval(table, figure) => figure,
        _ => column,
    }
}

fn has_an_interval(table: &Table, figure: &str) -> bool {
    ["lo", "hi"].iter().all(|end| matches!(table.column(&format!("{figure}_{end}")), Some(ColumnValues::Figures(_))))
}
