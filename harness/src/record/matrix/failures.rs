//! Reads `failures.csv`, and refuses one that contradicts itself or `versions.csv`.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::tidy::{Rule, is_blank, tidy};
use super::{Entry, Miss, quoted};
use crate::error::{Error, Result};
use crate::table::Sheet;
use crate::text::nearest;

fn rule(column: &str) -> Rule {
    match column {
        "version" => Rule::Name,
        "input" => Rule::Count,
        "kind" => Rule::WordOrBlank(&["wrong", "crash", "timeout"]),
        _ => Rule::Opaque,
    }
}

/// Gives each entry its failures, and returns any warnings.
pub fn add(sheet: &mut Sheet, versions: &Sheet, entries: &mut [Entry]) -> Result<Vec<String>> {
    tidy(sheet, &["version", "input"], rule)?;
    let table = &sheet.table;
    let mut answers = IndexSet::new();
    let mut first_rows = HashMap::with_capacity(table.rows());
    let mut unrecorded = Vec::new();
    for (row, owner) in table.matches(&versions.table, &["version"])?.into_iter().enumerate() {
        let owner = owner.ok_or_else(|| unknown_version(sheet, row, entries))?;
        let entry = &mut entries[owner];
        let input = input(sheet, row, entry)?;
        let first = *first_rows.entry((owner, input)).or_insert(row);
        if first != row {
            let fault = format!("input {input} of {} is repeated from line {}", quoted(&entry.name), sheet.line(first));
            return Err(Error::input(sheet.place(row), fault, "keep one row for each version and input"));
        }
        let is_a_value = !matches!(table.field("kind", row), "crash" | "timeout");
        let output = Some(table.field("output", row)).filter(|output| is_a_value && !is_blank(output));
        unrecorded.extend((is_a_value && output.is_none()).then_some((row, owner)));
        entry.misses.push(Miss { input, answer: output.map(|output| answers.insert_full(output).0) });
    }

    let has_column = table.column("output").is_some();
    let without_outputs: HashSet<String> =
        unrecorded.iter().map(|&(_, owner)| entries[owner].problem.clone()).collect();
    for entry in entries.iter_mut() {
        entry.misses.sort_unstable_by_key(|miss| miss.input);
        entry.has_outputs = has_column && !without_outputs.contains(&entry.problem);
        check_count(versions, entry)?;
    }
    let missing = unrecorded.first().filter(|_| has_column).map(|&(row, owner)| {
        format!(
            "{}: a wrong answer has no output (rows like it: {}), so figures that need outputs are empty for {}{}",
            sheet.place(row),
            unrecorded.len(),
            quoted(&entries[owner].problem),
            if without_outputs.len() > 1 { " and other problems" } else { "" },
        )
    });
    let padded = answers.iter().find(|answer| answer.trim() != **answer && answers.contains(answer.trim()));
    let padded = padded.map(|answer| {
        format!("failures.csv: the outputs {} and {} count as different", quoted(answer), quoted(answer.trim()))
    });
    Ok(missing.into_iter().chain(padded).collect())
}

fn unknown_version(sheet: &Sheet, row: usize, entries: &[Entry]) -> Error {
    let name = sheet.table.field("version", row);
    let advice = match nearest(name, entries.iter().map(|entry| &entry.name)) {
        Some(near) => format!("add it there, or correct the name: the nearest is {}", quoted(near)),
        None => "add it there, or remove this row".to_owned(),
    };
    Error::input(sheet.place(row), format!("the version {} is not in versions.csv", quoted(name)), advice)
}

fn input(sheet: &Sheet, row: usize, entry: &Entry) -> Result<usize> {
    let refuse = |fault: String, advice| Err(Error::input(sheet.place(row), fault, advice));
    match (entry.inputs.filter(|_| entry.is_live), sheet.table.field("input", row).parse()) {
        (None, _) => refuse(
            format!("{} is dead, and so can have no failures", quoted(&entry.name)),
            "remove its rows here, or make it live in versions.csv",
        ),
        (_, Err(_)) => refuse("input is empty".to_owned(), "give the number of the input, counted from 0"),
        (Some(inputs), Ok(input)) if input >= inputs => refuse(
            format!("input {input} is out of range: {} ran on {inputs} inputs", quoted(&entry.name)),
            "count inputs from 0, or correct `inputs` in versions.csv",
        ),
        (_, Ok(input)) => Ok(input),
    }
}

/// A count that doesn't match is how a file that was cut short shows.
fn check_count(versions: &Sheet, entry: &Entry) -> Result<()> {
    let (stated, found) = (versions.table.field("failures", entry.row), entry.misses.len());
    if stated.is_empty() || stated == found.to_string() {
        return Ok(());
    }
    let (fault, advice) = match entry.is_live {
        true => (format!("but failures.csv lists {found}"), "restore the missing rows, or correct the count"),
        false => ("but it is dead".to_owned(), "leave a dead version's `failures` empty"),
    };
    Err(Error::input(
        versions.place(entry.row),
        format!("{} has {stated} failures, {fault}", quoted(&entry.name)),
        advice,
    ))
}
