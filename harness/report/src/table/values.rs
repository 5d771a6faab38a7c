//! The values of one column, in polars' arrays.

use std::borrow::Cow;
use std::ops::Range;

use nxlab_engine::record::starts_a_formula;
use nxlab_stats::{ColumnType, Field};
use polars_core::prelude::{
    ChunkedArray, Column, Float64Chunked, Int64Chunked, IntoColumn, NewChunkedArray, PlSmallStr, PolarsDataType,
    StringChunked,
};

/// The values of one column. Text that is empty is null.
#[derive(Clone)]
pub enum ColumnValues {
    Text(StringChunked),
    Counts(Int64Chunked),
    /// Numbers that are written digit for digit, and may not fit a count: a user's `2.5`, or a count past 64 bits.
    Numerals(StringChunked),
    /// Measurements, which are held in full and written to ten significant digits.
    Figures(Float64Chunked),
}

/// One value of a column.
#[derive(Clone, Copy)]
pub enum Datum<'a> {
    Undefined,
    Text(&'a str),
    Count(i64),
    Numeral(&'a str),
    Figure(f64),
}

impl ColumnValues {
    pub(crate) fn of_texts(texts: &[Option<impl AsRef<str>>]) -> Self {
        Self::Text(strings(texts))
    }

    pub(crate) fn of_numerals(numerals: &[Option<impl AsRef<str>>]) -> Self {
        Self::Numerals(strings(numerals))
    }

    pub(crate) fn of_counts(counts: &[Option<usize>]) -> Self {
        if counts.iter().flatten().any(|&count| i64::try_from(count).is_err()) {
            let numerals: Vec<_> = counts.iter().map(|count| count.map(|count| count.to_string())).collect();
            return Self::of_numerals(&numerals);
        }
        Self::Counts(integers(counts.iter().map(|count| count.map(|count| count as i64)).collect()))
    }

    pub(crate) fn of_figures(figures: &[Option<f64>]) -> Self {
        assert!(figures.iter().flatten().all(|figure| figure.is_finite()), "a figure is finite, or else undefined");
        // Adding zero turns −0 into 0.
        Self::Figures(floats(figures.iter().map(|figure| figure.map(|figure| figure + 0.0)).collect()))
    }

    /// The fields of a column of `versions.csv`, or of another that may come from a file.
    pub(crate) fn of_fields(fields: &[Field], column_type: ColumnType) -> Self {
        let texts = || Vec::from_iter(fields.iter().map(|field| Some(field.text())));
        let count = |field: &Field| if let Field::Count(count) = field { Some(*count) } else { None };
        let figure = |field: &Field| if let Field::Figure(figure) = field { Some(*figure) } else { None };
        let are_counts = fields.iter().all(|field| matches!(field, Field::Count(_) | Field::Empty));
        match column_type {
            ColumnType::Text => Self::of_texts(&texts()),
            ColumnType::Number if are_counts => Self::of_counts(&Vec::from_iter(fields.iter().map(count))),
            ColumnType::Number => Self::of_numerals(&texts()),
            ColumnType::Figure => Self::of_figures(&Vec::from_iter(fields.iter().map(figure))),
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Text(texts) | Self::Numerals(texts) => texts.len(),
            Self::Counts(counts) => counts.len(),
            Self::Figures(figures) => figures.len(),
        }
    }

    pub(super) fn slice(&self, rows: &Range<usize>) -> Self {
        if rows.len() == self.len() {
            return self.clone();
        }
        let start = rows.start as i64;
        match self {
            Self::Text(texts) => Self::Text(texts.slice(start, rows.len())),
            Self::Counts(counts) => Self::Counts(counts.slice(start, rows.len())),
            Self::Numerals(numerals) => Self::Numerals(numerals.slice(start, rows.len())),
            Self::Figures(figures) => Self::Figures(figures.slice(start, rows.len())),
        }
    }

    pub(crate) fn get(&self, row: usize) -> Datum<'_> {
        let datum = match self {
            Self::Text(texts) => texts.get(row).map(Datum::Text),
            Self::Counts(counts) => counts.get(row).map(Datum::Count),
            Self::Numerals(numerals) => numerals.get(row).map(Datum::Numeral),
            Self::Figures(figures) => figures.get(row).map(Datum::Figure),
        };
        datum.unwrap_or(Datum::Undefined)
    }

    /// The column as CSV holds it, where no text may start a formula.
    pub(super) fn for_csv(&self, name: &str) -> Column {
        let name = &*guarded(name);
        match self {
            Self::Text(texts) | Self::Numerals(texts) => named(guarded_texts(texts), name),
            Self::Counts(counts) => named(counts.clone(), name),
            Self::Figures(figures) => named(rounded_figures(figures), name),
        }
    }

    /// The column as Parquet holds it. Numerals get the narrowest type that holds them all.
    pub(super) fn for_parquet(&self, name: &str) -> Column {
        match self {
            Self::Text(texts) => named(texts.clone(), name),
            Self::Counts(counts) => named(counts.clone(), name),
            Self::Figures(figures) => named(rounded_figures(figures), name),
            Self::Numerals(numerals) => {
                if let Some(whole) = parse_all(numerals) {
                    named(integers(whole), name)
                } else if let Some(real) = parse_all(numerals) {
                    named(floats(real), name)
                } else {
                    named(numerals.clone(), name)
                }
            }
        }
    }
}

impl<'a> Datum<'a> {
    /// What a reader of the CSV file finds.
    pub fn written(self) -> Cow<'a, str> {
        match self {
            Self::Undefined => "".into(),
            Self::Text(text) | Self::Numeral(text) => text.into(),
            Self::Count(count) => count.to_string().into(),
            Self::Figure(figure) => to_ten_digits(figure).to_string().into(),
        }
    }
}

fn strings(texts: &[Option<impl AsRef<str>>]) -> StringChunked {
    let filled = texts.iter().map(|text| text.as_ref().map(AsRef::as_ref).filter(|text| !text.is_empty()));
    string_array(filled.collect())
}

// These three take vectors, so that polars' builders are compiled once each.

fn string_array(texts: Vec<Option<&str>>) -> StringChunked {
    StringChunked::from_slice_options(PlSmallStr::EMPTY, &texts)
}

fn integers(counts: Vec<Option<i64>>) -> Int64Chunked {
    Int64Chunked::from_slice_options(PlSmallStr::EMPTY, &counts)
}

fn floats(figures: Vec<Option<f64>>) -> Float64Chunked {
    Float64Chunked::from_slice_options(PlSmallStr::EMPTY, &figures)
}

fn named<T: PolarsDataType>(array: ChunkedArray<T>, name: &str) -> Column
where
    ChunkedArray<T>: IntoColumn,
{
    array.with_name(name.into()).into_column()
}

fn to_ten_digits(figure: f64) -> f64 {
    // Many figures are exactly one of these, and printing is slow.
    if figure == 0.0 || figure == 1.0 {
        return figure;
    }
    format!("{figure:.9e}").parse().expect("a printed float parses")
}

fn rounded_figures(figures: &Float64Chunked) -> Float64Chunked {
    floats(figures.iter().map(|figure| figure.map(to_ten_digits)).collect())
}

/// An apostrophe makes a spreadsheet show a formula as text.
fn guarded(text: &str) -> Cow<'_, str> {
    if starts_a_formula(text) { format!("'{text}").into() } else { text.into() }
}

fn guarded_texts(texts: &StringChunked) -> StringChunked {
    if !texts.iter().flatten().any(starts_a_formula) {
        return texts.clone();
    }
    strings(&Vec::from_iter(texts.iter().map(|text| text.map(guarded))))
}

/// It is `None` unless every numeral is a `T`.
fn parse_all<T: std::str::FromStr>(numerals: &StringChunked) -> Option<Vec<Option<T>>> {
    let mut numbers = Vec::new();
    for numeral in numerals.iter() {
        numbers.push(match numeral {
            Some(numeral) => Some(numeral.parse().ok()?),
            None => None,
        });
    }
    Some(numbers)
}
