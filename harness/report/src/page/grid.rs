//! A table as the page shows it: rounded, and with each interval under its figure.

use itertools::Itertools;
use nxlab_core::text::excerpt;
use nxlab_stats::Estimate;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::glossary;
use crate::prose::{interval, rounded};
use crate::table::{ColumnValues, Datum, Table};

const MAX_CHARS: usize = 500;

#[derive(Serialize)]
pub struct Grid<'a> {
    name: String,
    about: &'static str,
    columns: Vec<Heading>,
    rows: GridRows<'a>,
    /// The columns that name a row, where rows lead to versions.
    labels: Vec<String>,
    /// Each row's rows of `versions.csv`.
    members: Option<Vec<Vec<usize>>>,
}

/// Each row is made as it is written. A field is null, a text, or for a number `[value, text, interval]`.
struct GridRows<'a> {
    count: usize,
    columns: Vec<FoldedColumn<'a>>,
}

#[derive(Serialize)]
struct Heading {
    name: String,
    is_numeric: bool,
    about: &'static str,
}

/// One column of the page, made of up to three of the file's.
struct FoldedColumn<'a> {
    name: &'a str,
    values: Option<&'a ColumnValues>,
    ends: Option<IntervalColumns<'a>>,
}

struct IntervalColumns<'a> {
    lo: &'a ColumnValues,
    hi: &'a ColumnValues,
}

impl<'a> Grid<'a> {
    pub fn of(table: &'a Table) -> Self {
        let columns = FoldedColumn::all(table);
        Self {
            name: table.name.trim_end_matches(".csv").to_owned(),
            about: glossary::about(&table.name),
            columns: columns.iter().map(FoldedColumn::heading).collect(),
            rows: GridRows { count: table.rows(), columns },
            labels: Vec::new(),
            members: None,
        }
    }

    pub fn leading_to(self, labels: Vec<String>, members: Vec<Vec<usize>>) -> Self {
        Self { labels, members: Some(members), ..self }
    }
}

impl Serialize for GridRows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = |row| self.columns.iter().map(|column| column.field(row)).collect_vec();
        serializer.collect_seq((0..self.count).map(fields))
    }
}

impl<'a> IntervalColumns<'a> {
    fn of(table: &'a Table, figure: &str) -> Option<Self> {
        let lo = table.column(&format!("{figure}_lo"))?;
        let hi = table.column(&format!("{figure}_hi"))?;
        matches!((lo, hi), (ColumnValues::Figures(_), ColumnValues::Figures(_))).then_some(Self { lo, hi })
    }

    /// The interval of one row. Its `value` is its lower end.
    fn get(&self, row: usize) -> Option<Estimate> {
        let Datum::Figure(lo) = self.lo.get(row) else {
            return None;
        };
        let hi = if let Datum::Figure(hi) = self.hi.get(row) { hi } else { f64::INFINITY };
        Some(Estimate { value: lo, lo, hi })
    }
}

impl<'a> FoldedColumn<'a> {
    fn all(table: &'a Table) -> Vec<Self> {
        let folded_name = |name: &'a str| match name.strip_suffix("_lo").or(name.strip_suffix("_hi")) {
            Some(figure) if IntervalColumns::of(table, figure).is_some() => figure,
            _ => name,
        };
        // Notes are long, and would push what follows them out of sight.
        let names = table.names().map(folded_name).unique().sorted_by_key(|name| *name == "notes");
        names.map(|name| Self { name, values: table.column(name), ends: IntervalColumns::of(table, name) }).collect()
    }

    fn heading(&self) -> Heading {
        Heading {
            name: excerpt(self.name, MAX_CHARS),
            is_numeric: !matches!(self.values, Some(ColumnValues::Text(_))),
            about: glossary::term(self.name),
        }
    }

    fn field(&self, row: usize) -> Value {
        let ends = self.ends.as_ref().and_then(|ends| ends.get(row));
        let span = ends.map(interval);
        let datum = self.values.map_or(Datum::Undefined, |values| values.get(row));
        let written = datum.written();
        match (datum, written.parse::<f64>()) {
            (Datum::Undefined, _) => ends.map_or(Value::Null, |ends| json!([ends.lo, "", span])),
            (Datum::Figure(_), Ok(value)) => {
                let short = rounded(value);
                let shown = if written.len() <= short.len() { &*written } else { &short };
                json!([value, shown, span])
            }
            (Datum::Count(_) | Datum::Numeral(_), Ok(value)) => json!([value, written, span]),
            _ => json!(excerpt(&written, MAX_CHARS)),
        }
    }
}
