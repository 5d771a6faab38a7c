//! Warns of what is valid, and probably a slip of the keyboard.

use std::collections::HashMap;

use nxlab_core::text::is_blank;
use nxlab_table::Sheet;
use unicode_normalization::UnicodeNormalization;

use super::quoted;

/// Labels that look alike split what was meant to be one group.
pub fn alike_labels(sheet: &Sheet, column: &str) -> Option<String> {
    let look =
        |label: &str| label.nfkc().collect::<String>().to_lowercase().trim_end_matches('.').replace(['_', ' '], "-");
    let mut first_spellings = HashMap::new();
    sheet.table.column(column)?.fields.iter().enumerate().find_map(|(row, label)| {
        let first = *first_spellings.entry(look(label)).or_insert(label);
        (first != label).then(|| {
            format!("{}: the {column} {} counts as different from {}", sheet.place(row), quoted(label), quoted(first))
        })
    })
}

/// Programs spell one value in several ways, and versions that agree then seem not to.
pub fn alike_outputs<'a>(sheet: &'a Sheet, problem: impl Fn(usize) -> &'a str) -> Option<String> {
    let look = |output: &'a str| {
        let bare = output.trim();
        let word = ["true", "false"].into_iter().find(|word| word.eq_ignore_ascii_case(bare));
        word.or_else(|| bare.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok())).unwrap_or(bare)
    };
    let mut first_spellings = HashMap::new();
    let outputs = sheet.table.column("output")?.fields.iter().enumerate();
    outputs.filter(|(_, output)| !is_blank(output)).find_map(|(row, output)| {
        let key = (problem(row), sheet.table.field("input", row), look(output));
        let first = *first_spellings.entry(key).or_insert(output);
        (first != output).then(|| {
            format!("{}: the outputs {} and {} count as different", sheet.place(row), quoted(output), quoted(first))
        })
    })
}

/// A column that is nearly one of the `known` ones, which the sheet lacks.
pub fn misspelt_columns(sheet: &Sheet, known: &[&str]) -> Vec<String> {
    let slip = |name: &str| {
        let mut missing = known.iter().filter(|known| sheet.table.column(known).is_none());
        let meant = missing.find(|known| strsim::damerau_levenshtein(name, known) == 1)?;
        Some(format!(
            "{}: the column {} only passes through; rename it if `{meant}` is meant",
            sheet.header_place(),
            quoted(name)
        ))
    };
    sheet.table.names().filter(|name| !known.contains(name)).filter_map(slip).collect()
}
