//! How the advice prints numbers, lists, tables and paragraphs.

use itertools::Itertools;
use nxlab_report::prose::{aligned, digits, interval, label};
use nxlab_stats::Estimate;

use crate::overlap::Overlap;
use crate::{QuantitySource, SourcedNumber};

const WIDTH: usize = 100;

/// Joins names as "a, b and c".
pub fn listed(names: &[String]) -> String {
    match names {
        [] => "nothing".to_owned(),
        [only] => label(only, 100),
        [first @ .., last] => {
            let first = first.iter().map(|name| label(name, 100)).join(", ");
            format!("{first} and {}", label(last, 100))
        }
    }
}

pub fn mark(source: QuantitySource) -> &'static str {
    match source {
        QuantitySource::Measured => "m",
        QuantitySource::Given => "g",
        QuantitySource::Provisional => "p",
    }
}

/// A number with its mark, for a table.
pub fn figure(value: f64, source: QuantitySource) -> String {
    format!("{} {}", digits(value, 3), mark(source))
}

pub fn figure_of(quantity: SourcedNumber) -> String {
    figure(quantity.value, quantity.source)
}

pub fn figure_with_interval(quantity: SourcedNumber) -> String {
    let SourcedNumber { value, interval: Some([lo, hi]), source } = quantity else { return figure_of(quantity) };
    format!("{} ({}) {}", digits(value, 3), interval(Estimate { value, lo, hi }), mark(source))
}

/// A number of hours with its mark, for a sentence.
pub fn hours(value: f64, source: QuantitySource) -> String {
    format!("{} h ({})", digits(value, 3), mark(source))
}

pub fn hours_of(quantity: SourcedNumber) -> String {
    hours(quantity.value, quantity.source)
}

/// A share is never rounded to all or to none.
pub fn percent(share: f64) -> String {
    match (100.0 * share).round() {
        0.0 if share > 0.0 => "<1%".to_owned(),
        100.0 if share < 1.0 - 1e-9 => ">99%".to_owned(),
        whole => format!("{whole}%"),
    }
}

/// Lists the eigenvalues that are not 0.
pub fn eigenvalues(overlap: &Overlap) -> String {
    overlap.eigenvalues.iter().filter(|&&value| value > 0.0).map(|&value| digits(value, 2)).join(", ")
}

/// Wraps each line as a paragraph with a hanging indent.
pub fn paragraphs(lines: impl IntoIterator<Item = String>, indent: &str) -> String {
    let hanging_indent = format!("{indent}  ");
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(indent)
        .subsequent_indent(&hanging_indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let wrap = |line: String| {
        // Non-breaking spaces keep a number on one line with its unit and mark.
        let unbreakable = line.replace(" h (", "\u{a0}h\u{a0}(");
        textwrap::fill(&unbreakable, &options).replace('\u{a0}', " ")
    };
    lines.into_iter().map(wrap).join("\n")
}

pub fn header(columns: &[&str]) -> Vec<String> {
    columns.iter().map(|&column| column.to_owned()).collect()
}

/// An indented table, whose first `name_columns` hold names and whose others hold numbers.
pub fn table(name_columns: usize, rows: Vec<Vec<String>>) -> String {
    textwrap::indent(&aligned(name_columns, rows), "  ")
}
