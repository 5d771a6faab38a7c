//! Words what a search never reached.

use itertools::Itertools;
use nxlab_engine::search::{Coverage, UnreachedLines};
use serde_json::{Value as Json, json};

use crate::prose::{counted, label};

/// The text names so many files, and so many places in each. The JSON has them all.
const MAX_FILES: usize = 4;
const MAX_PLACES: usize = 8;
const MAX_NAME_CHARS: usize = 200;

/// Returns a phrase such as "lines 3–5 and 9 of old.py and new.py", unless there are no such lines.
pub fn unreached_text(unreached: &[UnreachedLines]) -> Option<String> {
    let all_places = unreached.iter().map(places_text).collect_vec();
    let mut phrases = Vec::new();
    for places in all_places.iter().unique() {
        let alike = unreached.iter().zip(&all_places).filter(|(_, own)| *own == places);
        let files = alike.map(|(lines, _)| label(&lines.file, MAX_NAME_CHARS)).unique().collect();
        phrases.push(format!("{places} of {}", listed(files, MAX_FILES)));
    }
    if phrases.len() > MAX_FILES {
        phrases.truncate(MAX_FILES);
        phrases.push("lines of other files".to_owned());
    }
    (!phrases.is_empty()).then(|| phrases.join(", and "))
}

/// Works like [`unreached_text`], but only counts the lines where naming them would take more than `max_chars`.
pub fn brief_unreached_text(unreached: &[UnreachedLines], max_chars: usize) -> Option<String> {
    let text = unreached_text(unreached)?;
    if text.chars().count() <= max_chars {
        return Some(text);
    }
    let lines = unreached.iter().map(|file| file.lines.iter().cloned().flatten().count() + file.parts_of_lines.len());
    Some(format!("all or part of {} in {}", counted(lines.sum(), "line"), counted(unreached.len(), "file")))
}

/// Returns the end of the sentence that states a pass.
pub fn ending_of_a_pass(coverage: &[Coverage]) -> String {
    match unreached_text(&coverage.iter().flat_map(Coverage::unreached).collect_vec()) {
        Some(lines) => format!("; {lines} never ran."),
        None => ".".to_owned(),
    }
}

/// Returns the sentences that go under a pass: that every line ran, or why that isn't known.
pub fn coverage_notes(coverage: &[Coverage]) -> Vec<String> {
    let (unknown, known): (Vec<&Coverage>, Vec<&Coverage>) = coverage.iter().partition(|it| it.files.is_empty());
    let names =
        |all: &[&Coverage]| listed(all.iter().map(|it| label(&it.version, MAX_NAME_CHARS)).collect(), MAX_FILES);
    let incomplete = known.iter().filter(|it| it.unreached().next().is_some());
    let mut notes = Vec::new();
    match incomplete.map(|it| it.untraced_inputs).max() {
        None if !known.is_empty() => {
            notes.push(format!("Every line ran in the called functions of {}.", names(&known)))
        }
        Some(untraced @ 1..) => {
            notes.push(format!("That leaves out {} that could not be traced.", counted(untraced, "input")));
        }
        _ => {}
    }
    if !unknown.is_empty() {
        notes.push(format!("Which lines of {} ran is not known, since no call could be traced.", names(&unknown)));
    }
    notes
}

pub fn coverage_json(coverage: &[Coverage]) -> Json {
    let of_a_version = |coverage: &Coverage| {
        let never_ran = (!coverage.files.is_empty()).then(|| unreached_json(&coverage.unreached().collect_vec()));
        json!({"file": coverage.version, "never_ran": never_ran, "untraced_inputs": coverage.untraced_inputs})
    };
    coverage.iter().map(of_a_version).collect()
}

pub fn unreached_json(unreached: &[UnreachedLines]) -> Json {
    let of_a_file = |unreached: &UnreachedLines| {
        let lines = unreached.lines.iter().map(|run| [run.start(), run.end()]).collect_vec();
        json!({"file": unreached.file, "lines": lines, "parts_of_lines": unreached.parts_of_lines})
    };
    unreached.iter().map(of_a_file).collect()
}

fn places_text(UnreachedLines { lines, parts_of_lines, .. }: &UnreachedLines) -> String {
    let mut phrases = Vec::new();
    if !lines.is_empty() {
        let noun = if lines.iter().cloned().flatten().nth(1).is_some() { "lines" } else { "line" };
        let runs = lines.iter().map(|run| [run.start(), run.end()].iter().dedup().join("–"));
        phrases.push(format!("{noun} {}", listed(runs.collect(), MAX_PLACES)));
    }
    if !parts_of_lines.is_empty() {
        let noun = if parts_of_lines.len() > 1 { "parts of lines" } else { "part of line" };
        phrases.push(format!("{noun} {}", listed(parts_of_lines.iter().map(usize::to_string).collect(), MAX_PLACES)));
    }
    phrases.join(" and ")
}

/// Joins the items as in "a, b and c".
fn listed(mut items: Vec<String>, max: usize) -> String {
    if items.len() > max {
        let left_out = items.split_off(max).len();
        items.push(format!("{left_out} more"));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
