//! Warns of what is valid, and probably a slip of the keyboard.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::quoted;
use crate::table::Sheet;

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
