//! Reads `failures.csv` or `answers.csv`, and refuses one that contradicts itself or `versions.csv`.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{is_blank, nearest};
use nxlab_table::Sheet;

use super::tidy::{Rule, tidy};
use super::{Miss, Version, quoted, slips};

#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    /// Of the problems that have a reference.
    Failures,
    /// Of the others.
    Answers,
}

impl Listing {
    fn rule(self, column: &str) -> Rule {
        match (column, self) {
            ("version", _) => Rule::Name,
            ("input", _) => Rule::Count,
            ("kind", Self::Failures) => Rule::WordOrBlank(&["wrong", "crash", "timeout"]),
            ("kind", Self::Answers) => Rule::WordOrBlank(&["value", "crash", "timeout"]),
            _ => Rule::Opaque,
        }
    }

    fn holds(self, entry: &Version) -> bool {
        entry.has_reference == (self == Self::Failures)
    }
}

/// Gives each entry its rows, and returns any warnings.
pub fn add(sheet: &mut Sheet, versions: &Sheet, entries: &mut [Version], listing: Listing) -> Result<Vec<String>> {
    tidy(sheet, &["version", "input"], |column| listing.rule(column))?;
    let table = &sheet.table;
    let mut answers = IndexSet::new();
    let mut first_rows = HashMap::with_capacity(table.rows());
    let (mut unrecorded, mut owners) = (Vec::new(), Vec::new());
    for (row, owner) in table.matches(&versions.table, &["version"])?.into_iter().enumerate() {
        let owner = owner.ok_or_else(|| unknown_version(sheet, row, entries))?;
        owners.push(owner);
        let entry = &mut entries[owner];
        if !listing.holds(entry) {
            let (has, file) = if entry.has_reference { ("a", "failures.csv") } else { ("no", "answers.csv") };
            let fault = format!("the problem of {} has {has} reference", quoted(&entry.name));
            return Err(Error::input(
                sheet.place(row),
                fault,
                format!("move the row to {file}, or correct `has_reference`"),
            ));
        }
        let input = input(sheet, row, entry)?;
        let first = *first_rows.entry((owner, input)).or_insert(row);
        if first != row {
            let fault = format!("input {input} of {} is repeated from line {}", quoted(&entry.name), sheet.line(first));
            return Err(Error::input(sheet.place(row), fault, "keep one row for each version and input"));
        }
        entry.time_outs += usize::from(table.field("kind", row) == "timeout");
        let is_a_value = !matches!(table.field("kind", row), "crash" | "timeout");
        let output = Some(table.field("output", row)).filter(|output| is_a_value && !is_blank(output));
        unrecorded.extend((is_a_value && output.is_none()).then_some((row, owner)));
        let answer = output.map(|output| answers.insert_full(output).0 as u32);
        entry.misses.push(Miss { input, inputs: 1, answer, breaks_a_check: !is_blank(table.field("broken", row)) });
    }

    let has_column = table.column("output").is_some();
    let without_outputs: HashSet<String> =
        unrecorded.iter().map(|&(_, owner)| entries[owner].problem.clone()).collect();
    for entry in entries.iter_mut().filter(|entry| listing.holds(entry)) {
        entry.misses.sort_unstable_by_key(|miss| miss.input);
        entry.failures = entry.misses.len();
        entry.has_outputs = has_column && !without_outputs.contains(&entry.problem);
        check_count(versions, entry)?;
    }
    let missing = unrecorded.first().filter(|_| has_column).map(|&(row, owner)| {
        format!(
            "{}: a wrong answer has no output (rows like it: {}), so figures that need outputs are empty for {}{}. \
             pandas drops an output of `null` unless it reads with keep_default_na=False",
            sheet.place(row),
            unrecorded.len(),
            quoted(&entries[owner].problem),
            if without_outputs.len() > 1 { " and other problems" } else { "" },
        )
    });
    let alike = slips::alike_outputs(sheet, |row| &entries[owners[row]].problem);
    Ok(missing.into_iter().chain(alike).collect())
}

/// With no reference, a version that isn't listed at an input gave no known answer there.
pub fn check_that_all_answer(sheet: &Sheet, entries: &[Version]) -> Result<()> {
    let unjudged = entries.iter().filter(|entry| entry.is_live && !entry.has_reference);
    let mut fullest: HashMap<&str, BTreeSet<usize>> = HashMap::new();
    for entry in unjudged.clone() {
        fullest.entry(&entry.problem).or_default().extend(entry.misses.iter().map(|miss| miss.input));
    }
    let lacking = unjudged.into_iter().find_map(|entry| {
        let is_listed = |input: &&usize| entry.misses.binary_search_by_key(*input, |miss| miss.input).is_ok();
        Some((entry, *fullest[&*entry.problem].iter().find(|input| !is_listed(input))?))
    });
    lacking.map_or(Ok(()), |(entry, input)| {
        let fault = format!("{} has no answer to input {input}, though another version has", quoted(&entry.name));
        Err(Error::input(sheet.header_place(), fault, "list every live version of a problem at each input"))
    })
}

fn unknown_version(sheet: &Sheet, row: usize, entries: &[Version]) -> Error {
    let name = sheet.table.field("version", row);
    let advice = match nearest(name, entries.iter().map(|entry| &entry.name)) {
        Some(near) => format!("add it there, or correct the name: the nearest is {}", quoted(near)),
        None => "add it there, or remove this row".to_owned(),
    };
    Error::input(sheet.place(row), format!("the version {} is not in versions.csv", quoted(name)), advice)
}

fn input(sheet: &Sheet, row: usize, entry: &Version) -> Result<usize> {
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
fn check_count(versions: &Sheet, entry: &Version) -> Result<()> {
    let (stated, found) = (versions.table.field("failures", entry.row), entry.failures);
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
