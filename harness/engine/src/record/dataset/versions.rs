//! Reads `versions.csv`, and refuses one that contradicts itself.

use std::collections::HashMap;

use nxlab_core::error::{Error, Result};
use nxlab_stats::{Column, Count, FuzzResult, Limitation, Matrix, Version};

use super::{MANUAL, quoted};
use crate::record::{Sheet, Spelling};

const REQUIRED: [Column; 4] = [Column::Version, Column::Problem, Column::Status, Column::Inputs];

fn spelling(name: &str) -> Spelling {
    match Column::known_as(name) {
        Some(Column::Version | Column::Problem) => Spelling::Name,
        Some(Column::Model | Column::Framing) => Spelling::Text,
        Some(Column::Notes) => Spelling::Opaque,
        Some(Column::Language | Column::Cause) => Spelling::Lowercase,
        Some(Column::Status) => Spelling::Word(&["live", "dead"]),
        Some(Column::HasReference) => Spelling::WordOrBlank(&["true", "false"]),
        Some(Column::Inputs | Column::Failures | Column::ChecksBroken) => Spelling::Count,
        Some(Column::Rank | Column::GenerationCost) => Spelling::Figure,
        _ => Spelling::Label,
    }
}

/// Whether the sheet, which need not be tidy yet, says that any problem has no reference.
pub fn lacks_a_reference(sheet: &Sheet) -> bool {
    let has_reference = sheet.column(Column::HasReference.name());
    (0..sheet.rows()).any(|row| has_reference.get(row).trim().eq_ignore_ascii_case("false"))
}

/// The versions have no failures yet.
pub fn read(sheet: &mut Sheet) -> Result<Matrix> {
    sheet.tidy(&REQUIRED.map(Column::name), spelling)?;
    if sheet.rows() == 0 {
        return Err(Error::input(sheet.header_place(), "there are no versions", "add a row for each attempt"));
    }
    let mut matrix = parse(sheet);
    check_rows(sheet, &matrix.versions)?;
    let live = matrix.versions.iter().filter(|version| version.is_live);
    check_one_value(sheet, live, Column::Problem, Column::Inputs)?;
    check_one_value(sheet, &matrix.versions, Column::Problem, Column::Tier)?;
    check_one_value(sheet, &matrix.versions, Column::Problem, Column::HasReference)?;
    check_one_value(sheet, &matrix.versions, Column::Model, Column::Rank)?;
    settle(&mut matrix.versions);
    Ok(matrix)
}

fn parse(sheet: &mut Sheet) -> Matrix {
    let mut versions: Vec<Version> = (0..sheet.rows()).map(|row| Version { row, ..Version::default() }).collect();
    let mut columns = Vec::new();
    let mut extra_names = Vec::new();
    let names: Vec<String> = sheet.names().map(str::to_owned).collect();
    for name in names {
        let column = Column::known_as(&name).unwrap_or(Column::Extra(extra_names.len()));
        let fields = sheet.take(&name);
        for version in &mut versions {
            set_field(version, column, fields.take(version.row));
        }
        if let Column::Extra(_) = column {
            extra_names.push(name);
        }
        columns.push(column);
    }
    Matrix { versions, columns, extra_names, has_practices: false }
}

/// The field is tidy, so a count or a figure that doesn't parse is empty. Extra columns come in their order.
fn set_field(version: &mut Version, column: Column, field: String) {
    match column {
        Column::Version => version.name = field,
        Column::Problem => version.problem = field,
        Column::Tier => version.tier = field,
        Column::Model => version.model = field,
        Column::Rank => version.rank = field.parse().ok(),
        Column::Language => version.language = field,
        Column::Framing => version.framing = field,
        Column::Sample => version.sample = Count::from_text(&field),
        Column::Status => version.is_live = field == "live",
        Column::Cause => version.cause = field,
        Column::Inputs => version.stated.inputs = field.parse().ok(),
        Column::Failures => version.stated.failures = field.parse().ok(),
        Column::Divergences => version.divergences = Count::from_text(&field),
        Column::Limits => version.limits = Count::from_text(&field),
        Column::Backstops => version.backstops = Count::from_text(&field),
        Column::Unstable => version.unstable = Count::from_text(&field),
        Column::Notes => version.notes = field,
        Column::Unit => version.unit = field,
        Column::HasReference => version.stated.has_reference = field.parse().ok(),
        Column::ChecksBroken => version.checks_broken = field.parse().ok(),
        Column::Fuzzed => version.fuzzed = FuzzResult::from_word(&field),
        Column::GenerationCost => version.generation_cost = field.parse().ok(),
        Column::Timeouts => version.stated.time_outs = Count::from_text(&field),
        Column::MissingPackages => version.stated.missing_packages = Count::from_text(&field),
        Column::BaseStatus => version.base_status = field,
        Column::PlusStatus => version.plus_status = field,
        Column::CutShort => version.cut_short = Count::from_text(&field),
        Column::Extra(_) => version.extra.push(field),
    }
}

/// Fills in what follows from the fields that the versions state.
pub fn settle(versions: &mut [Version]) {
    // A dead version may have stopped part way, so a live one's count comes last and stands.
    let dead = versions.iter().filter(|version| !version.is_live);
    let live = versions.iter().filter(|version| version.is_live);
    let mut battery_sizes = HashMap::new();
    for version in dead.chain(live) {
        if let Some(inputs) = inputs_run(version) {
            battery_sizes.insert(version.problem.clone(), inputs);
        }
    }
    for version in versions {
        version.inputs = battery_sizes.get(&version.problem).copied();
        version.has_outputs = true;
        version.has_reference = version.stated.has_reference.unwrap_or(true);
        version.missing_packages = version.stated.missing_packages.get().unwrap_or(0);
        version.died_of = limitation(version);
    }
}

/// How many inputs the version ran on, if any.
fn inputs_run(version: &Version) -> Option<usize> {
    version.stated.inputs.filter(|&inputs| inputs > 0)
}

fn limitation(version: &Version) -> Option<Limitation> {
    match version.cause.as_str() {
        "truncated" => Some(Limitation::TokenLimit),
        "missing_dependency" => Some(Limitation::MissingPackage),
        "too_slow" => Some(Limitation::TooSlow),
        "rarely_returns" if version.stated.time_outs.get()? > version.stated.inputs? / 2 => Some(Limitation::TimeOut),
        _ => None,
    }
}

fn check_rows(sheet: &Sheet, versions: &[Version]) -> Result<()> {
    let mut first_rows = HashMap::new();
    for version in versions {
        let refuse = |fault: &str, advice: &str| {
            Err(Error::input(sheet.place(version.row), format!("{} {fault}", quoted(&version.name)), advice))
        };
        if let Some(first) = first_rows.insert(&version.name, version.row) {
            return refuse(&format!("is repeated from line {}", sheet.line(first)), "give each its own name");
        }
        if version.is_live && inputs_run(version).is_none() {
            return refuse("is live, and has no inputs", "give the number of inputs that it ran on");
        }
        if version.is_live && !version.cause.is_empty() {
            let fault = format!("is live, and has the cause of death {}", quoted(&version.cause));
            return refuse(&fault, "leave `cause` empty, or set `status` to dead");
        }
    }
    Ok(())
}

/// Versions that have the same `key` must have the same value of `column`.
fn check_one_value<'a>(
    sheet: &Sheet,
    versions: impl IntoIterator<Item = &'a Version>,
    key: Column,
    column: Column,
) -> Result<()> {
    let mut firsts = HashMap::new();
    for version in versions {
        let first = *firsts.entry(version.label(key)).or_insert(version);
        if first.field(column) != version.field(column) {
            return Err(two_values(sheet, first, version, key, column));
        }
    }
    Ok(())
}

fn two_values(sheet: &Sheet, first: &Version, later: &Version, key: Column, column: Column) -> Error {
    let shown = |version: &Version| match &*version.label(column) {
        "" => "empty".to_owned(),
        value => quoted(value),
    };
    let key_name = key.name();
    let column_name = column.name();
    let cause = format!(
        "{column_name} is {} here, but {} on line {}, for the {key_name} {}",
        shown(later),
        shown(first),
        sheet.line(first.row),
        quoted(&later.label(key)),
    );
    let remedy = if sheet.has(key_name) {
        format!("give each {key_name} one value of `{column_name}`")
    } else {
        format!("`{column_name}` needs a column called `{key_name}`")
    };
    Error::input(sheet.place(later.row), cause, format!("{remedy}; {MANUAL} describes this file"))
}
