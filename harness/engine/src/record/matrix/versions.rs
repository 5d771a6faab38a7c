//! Reads `versions.csv`, and refuses one that contradicts itself.

use std::collections::HashMap;

use nxlab_core::error::{Error, Result};
use nxlab_table::{Sheet, Table};

use super::tidy::{Rule, tidy};
use super::{Limitation, MANUAL, Version, quoted};

fn rule(column: &str) -> Rule {
    match column {
        "version" | "problem" => Rule::Name,
        "model" | "framing" => Rule::Text,
        "notes" => Rule::Opaque,
        "language" | "cause" => Rule::Lowercase,
        "status" => Rule::Word(&["live", "dead"]),
        "has_reference" => Rule::WordOrBlank(&["true", "false"]),
        "inputs" | "failures" | "checks_broken" => Rule::Count,
        "rank" | "generation_cost" => Rule::Figure,
        _ => Rule::Label,
    }
}

/// It has unless the table says otherwise.
pub fn has_reference(table: &Table, row: usize) -> bool {
    !table.field("has_reference", row).trim().eq_ignore_ascii_case("false")
}

/// The entries have no failures yet.
pub fn entries(sheet: &mut Sheet) -> Result<Vec<Version>> {
    tidy(sheet, &["version", "problem", "status", "inputs"], rule)?;
    let sheet = &*sheet;
    let table = &sheet.table;
    if table.rows() == 0 {
        return Err(Error::input(sheet.header_place(), "there are no versions", "add a row for each attempt"));
    }
    let is_live = |row| table.field("status", row) == "live";
    let inputs = |row| table.field("inputs", row).parse::<usize>().ok().filter(|&inputs| inputs > 0);
    let mut first_rows = HashMap::new();
    for row in 0..table.rows() {
        let name = table.field("version", row);
        let first = *first_rows.entry(name).or_insert(row);
        let refuse = |fault: String, advice| Err(Error::input(sheet.place(row), fault, advice));
        let (name, cause) = (quoted(name), table.field("cause", row));
        if first != row {
            return refuse(format!("{name} is repeated from line {}", sheet.line(first)), "give each its own name");
        } else if is_live(row) && inputs(row).is_none() {
            return refuse(format!("{name} is live, and has no inputs"), "give the number of inputs that it ran on");
        } else if is_live(row) && !cause.is_empty() {
            let fault = format!("{name} is live, and has the cause of death {}", quoted(cause));
            return refuse(fault, "leave `cause` empty, or set `status` to dead");
        }
    }
    one_for_each(sheet, "problem", "inputs", is_live)?;
    one_for_each(sheet, "problem", "tier", |_| true)?;
    one_for_each(sheet, "problem", "has_reference", |_| true)?;
    one_for_each(sheet, "model", "rank", |_| true)?;

    // A dead version may have stopped part way, so a live one's count comes last and stands.
    let rows = (0..table.rows()).filter(|&row| !is_live(row)).chain((0..table.rows()).filter(|&row| is_live(row)));
    let batteries: HashMap<&str, usize> =
        rows.filter_map(|row| Some((table.field("problem", row), inputs(row)?))).collect();
    let entry = |row| Version {
        row,
        name: table.field("version", row).to_owned(),
        problem: table.field("problem", row).to_owned(),
        model: table.field("model", row).to_owned(),
        language: table.field("language", row).to_owned(),
        is_live: is_live(row),
        inputs: batteries.get(table.field("problem", row)).copied(),
        has_outputs: true,
        has_reference: has_reference(table, row),
        missing_packages: table.field("missing_packages", row).parse().unwrap_or(0),
        died_of: limitation(table, row),
        generation_cost: table.field("generation_cost", row).parse().ok(),
        ..Version::default()
    };
    Ok((0..table.rows()).map(entry).collect())
}

fn limitation(table: &Table, row: usize) -> Option<Limitation> {
    let count = |column| table.field(column, row).parse::<usize>().ok();
    match table.field("cause", row) {
        "truncated" => Some(Limitation::TokenLimit),
        "missing_dependency" => Some(Limitation::MissingPackage),
        "too_slow" => Some(Limitation::TooSlow),
        "rarely_returns" if count("timeouts")? > count("inputs")? / 2 => Some(Limitation::TimeOut),
        _ => None,
    }
}

/// Among the rows that count, those with one `owner` must have one value of `column`.
fn one_for_each(sheet: &Sheet, owner: &str, column: &str, counts: impl Fn(usize) -> bool) -> Result<()> {
    let table = &sheet.table;
    let value = |row| table.field(column, row);
    let shown = |row| if value(row).is_empty() { "empty".to_owned() } else { quoted(value(row)) };
    let mut first_rows = HashMap::new();
    for row in (0..table.rows()).filter(|&row| counts(row)) {
        let first = *first_rows.entry(table.field(owner, row)).or_insert(row);
        if value(first) != value(row) {
            let (name, line) = (quoted(table.field(owner, row)), sheet.line(first));
            let fault =
                format!("{column} is {} here, but {} on line {line}, for the {owner} {name}", shown(row), shown(first));
            let mend = match table.column(owner) {
                Some(_) => format!("give each {owner} one value of `{column}`"),
                None => format!("`{column}` needs a column called `{owner}`"),
            };
            let advice = format!("{mend}; {MANUAL} describes this file");
            return Err(Error::input(sheet.place(row), fault, advice));
        }
    }
    Ok(())
}
