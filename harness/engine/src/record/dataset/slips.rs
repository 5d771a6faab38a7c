//! Warns of what is valid, and probably a slip of the keyboard.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use nxlab_core::text::is_blank;
use nxlab_stats::{Column, Version};
use unicode_normalization::UnicodeNormalization;

use super::quoted;
use crate::record::Sheet;

/// Labels that look alike split what was meant to be one group.
pub fn alike_labels(sheet: &Sheet, versions: &[Version], column: Column) -> Option<String> {
    let mut first_spellings = HashMap::new();
    for version in versions.iter().unique_by(|version| version.label(column)) {
        let label = version.label(column);
        let first = first_spellings.entry(look_of_label(&label)).or_insert(label.clone());
        if *first != label {
            let place = sheet.place(version.row);
            let name = column.name();
            return Some(format!("{place}: the {name} {} counts as different from {}", quoted(&label), quoted(first)));
        }
    }
    None
}

fn look_of_label(label: &str) -> String {
    let lowercase = label.nfkc().collect::<String>().to_lowercase();
    lowercase.trim_end_matches('.').replace(['_', ' '], "-")
}

/// Programs spell one value in several ways, and versions that agree then seem not to.
pub fn alike_outputs<'a>(sheet: &Sheet, problem_of: impl Fn(usize) -> &'a str) -> Option<String> {
    let outputs = sheet.column("output").present()?;
    let inputs = sheet.column("input");
    // Of two outputs that look alike, at least one isn't spelt as it looks. Most files have no such output.
    let unusual = outputs.texts().iter().filter(|output| !is_blank(output) && look_of_output(output) != &***output);
    let unusual_looks: HashSet<&str> = unusual.map(|output| look_of_output(output)).collect();
    let mut first_spellings = HashMap::new();
    for (row, output) in outputs.iter().enumerate() {
        let look = look_of_output(output);
        if is_blank(output) || !unusual_looks.contains(look) {
            continue;
        }
        let first = *first_spellings.entry((problem_of(row), inputs.get(row), look)).or_insert(output);
        if first != output {
            let place = sheet.place(row);
            return Some(format!("{place}: the outputs {} and {} count as different", quoted(output), quoted(first)));
        }
    }
    None
}

fn look_of_output(output: &str) -> &str {
    let bare = output.trim();
    if let Some(word) = ["true", "false"].into_iter().find(|word| word.eq_ignore_ascii_case(bare)) {
        return word;
    }
    match bare.strip_suffix(".0") {
        Some(whole) if whole.parse::<i64>().is_ok() => whole,
        _ => bare,
    }
}

/// Warns of each column that is nearly one of the `known` ones, which the sheet lacks.
pub fn misspelt_columns(sheet: &Sheet, known: &[&str]) -> Vec<String> {
    let mut warnings = Vec::new();
    for name in sheet.names().filter(|name| !known.contains(name)) {
        let mut missing = known.iter().filter(|known| !sheet.has(known));
        if let Some(meant) = missing.find(|known| strsim::damerau_levenshtein(name, known) == 1) {
            warnings.push(format!(
                "{}: the column {} only passes through; rename it if `{meant}` is meant",
                sheet.header_place(),
                quoted(name)
            ));
        }
    }
    warnings
}
