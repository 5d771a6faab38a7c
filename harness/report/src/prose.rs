//! Figures and findings as people read them, in the terminal and on plots.

use comfy_table::{CellAlignment, presets};
use nxlab_core::problem::Signature;
use nxlab_core::text::excerpt;
use nxlab_core::value::Value;
use nxlab_stats::Estimate;

/// The most of an input or an answer that the terminal shows.
pub const MAX_CHARS: usize = 2000;

/// A share to three significant digits, so that a rare failure never prints as 0, nor a rare escape as 1.
pub fn rounded(share: f64) -> String {
    if share > 0.9995 && share < 1.0 { ">0.999".to_owned() } else { digits(share, 3) }
}

pub fn digits(figure: f64, significant: usize) -> String {
    let places = significant - 1;
    match figure.abs() {
        0.0 | 1.0 => (figure + 0.0).to_string(),
        ..0.0001 => format!("{figure:.places$e}"),
        size => format!("{figure:.*}", (places as f64 - size.log10().floor()).max(0.0) as usize),
    }
}

/// Two significant digits, rounded outwards, so that it never looks narrower than it is.
pub fn interval(estimate: Estimate) -> String {
    let outwards = |end: f64, round: fn(f64) -> f64| {
        if end == f64::INFINITY {
            return "∞".to_owned();
        }
        let unit = if end == 0.0 { 1.0 } else { 10_f64.powf(end.abs().log10().floor() - 1.0) };
        digits(round(end / unit) * unit, 2)
    };
    let lo = outwards(estimate.lo, |end| (end + 1e-9).floor());
    let hi = outwards(estimate.hi, |end| (end - 1e-9).ceil());
    if estimate.lo < 0.0 { format!("{lo} to {hi}") } else { format!("{lo}–{hi}") }
}

/// Such as "0.58 (0.40–0.75)".
pub fn with_interval(estimate: Option<Estimate>) -> String {
    match estimate {
        Some(estimate) => format!("{} ({})", digits(estimate.value, 2), interval(estimate)),
        None => "undefined".to_owned(),
    }
}

/// Such as "58.3% (40–75%)".
pub fn percent(share: Estimate) -> String {
    format!("{} ({})", percentage(share.value), percent_range(share))
}

/// Such as "40–75%".
pub fn percent_range(Estimate { value, lo, hi }: Estimate) -> String {
    interval(Estimate { value, lo: 100.0 * lo, hi: 100.0 * hi }) + "%"
}

pub fn percentage(share: f64) -> String {
    if share > 0.9995 && share < 1.0 { "over 99.9%".to_owned() } else { digits(100.0 * share, 3) + "%" }
}

/// A user's label, safe to print.
pub fn label(text: &str, max_chars: usize) -> String {
    if text.is_empty() { "(none)".to_owned() } else { excerpt(text, max_chars) }
}

/// Such as "1 input" and "10000 inputs".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `half(-1)`.
pub fn call(signature: &Signature, input: &Value) -> String {
    label(&signature.call_text(input), MAX_CHARS)
}

/// A command, unless it is too long to paste or holds what a terminal would obey.
pub fn printable(command: String) -> String {
    if command.len() <= MAX_CHARS && !command.contains(char::is_control) {
        command
    } else {
        "--json gives the command.".to_owned()
    }
}

/// The first `names` columns are aligned left, and the others right.
pub fn aligned(names: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING);
    table.add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_cell_alignment(if column.index < names { CellAlignment::Left } else { CellAlignment::Right });
        column.set_padding((2 * u16::from(column.index > 0), 0));
    }
    table.trim_fmt()
}
