//! Gives the versions the rows of `practices.csv`, and refuses one that contradicts itself or the other tables.
//!
//! The versions must have their failures already.

use std::collections::HashMap;

use nxlab_core::error::{Error, Result};
use nxlab_stats::{Practice, Use, Version};

use super::{index_by_name, quoted};
use crate::record::sheet::TakenFields;
use crate::record::tidy::tidy_name;
use crate::record::{PracticeResults, Rows, Sheet, Spelling, USES, UseRow};

const ADVICE: &str = "correct the row; see docs/metrics.md";
const COUNTS: [&str; 8] = ["pool", "drawn", "exposing", "splitting", "tests", "checks", "mutants", "survivors"];

/// The versions that rows are added to. Each error is the cause of a refusal, which the caller gives a place.
struct VersionsByName<'a> {
    indices: HashMap<String, usize>,
    versions: &'a mut [Version],
}

pub fn read(mut sheet: Sheet, versions: &mut [Version]) -> Result<Rows<UseRow>> {
    let required = [&["version", "practice"][..], &COUNTS].concat();
    sheet.tidy(&required, |column| match column {
        "version" => Spelling::Name,
        "practice" => Spelling::Lowercase,
        _ if COUNTS.contains(&column) => Spelling::Count,
        _ => Spelling::Opaque,
    })?;
    let names = sheet.take("version");
    let practices = sheet.take("practice");
    let counts = COUNTS.map(|column| sheet.take(column));
    let mut versions = VersionsByName::new(versions);
    let mut read_row = |row: usize| -> Result<UseRow, String> {
        let name = names.take(row);
        let version = versions.judged(&name)?;
        let practice = parse_practice(&practices.take(row))?;
        let used = parse_use(&counts, row)?;
        add_use(version, practice, used)?;
        Ok(UseRow { version: name, practice, used })
    };
    let mut rows = Vec::new();
    for row in 0..sheet.rows() {
        rows.push(read_row(row).map_err(|cause| Error::input(sheet.place(row), cause, ADVICE))?);
    }
    Ok(Rows::of_file(rows, sheet.into_layout()))
}

/// A run's rows are checked as a file's are, so that it never writes what `analyze` would refuse.
pub fn of_run(results: &[PracticeResults], versions: &mut [Version]) -> Result<Rows<UseRow>> {
    let mut versions = VersionsByName::new(versions);
    let mut rows = Vec::new();
    for &(ref name, practice, used) in results.iter().flat_map(|results| &results.uses) {
        let line = rows.len() + 2;
        let refuse = |cause: String| Error::input(format!("{USES}:{line}"), cause, ADVICE);
        let name = tidy_name(name);
        let version = versions.judged(&name).map_err(refuse)?;
        add_use(version, practice, used).map_err(refuse)?;
        rows.push(UseRow { version: name, practice, used });
    }
    Ok(Rows::of_run(rows))
}

impl<'a> VersionsByName<'a> {
    fn new(versions: &'a mut [Version]) -> Self {
        Self { indices: index_by_name(versions), versions }
    }

    fn judged(&mut self, name: &str) -> Result<&mut Version, String> {
        match self.indices.get(name).map(|&index| &mut self.versions[index]) {
            Some(version) if version.is_live && version.has_reference => Ok(version),
            _ => Err(format!("{} is no live version with a reference", quoted(name))),
        }
    }
}

/// N-version programming has no rows, since the failures say all that it does.
fn parse_practice(field: &str) -> Result<Practice, String> {
    let mut listed = Practice::ALL.into_iter().filter(|&practice| practice != Practice::NVersion);
    listed.find(|practice| practice.name() == field).ok_or_else(|| format!("{} is no practice here", quoted(field)))
}

/// `columns` are those of [`COUNTS`].
fn parse_use(columns: &[TakenFields; COUNTS.len()], row: usize) -> Result<Use, String> {
    let mut counts = [0; COUNTS.len()];
    for (index, name) in COUNTS.iter().enumerate() {
        counts[index] = columns[index].take(row).parse().map_err(|_| format!("{name} is empty"))?;
    }
    let [pool, drawn, exposing, splitting, tests, checks, mutants, survivors] = counts;
    Ok(Use { pool, drawn, exposing, splitting, tests, checks, mutants, survivors })
}

fn add_use(version: &mut Version, practice: Practice, used: Use) -> Result<(), String> {
    let max_drawn = used.pool.min(Use::MAX_DRAWN);
    if !(1..=max_drawn).contains(&used.drawn) || used.exposing.max(used.splitting) > used.pool {
        return Err("drawn, exposing and splitting don't fit the pool".to_owned());
    }
    if used.exposing > 0 && version.misses.is_empty() {
        return Err(format!("{} is exposed, but has no failure", quoted(&version.name)));
    }
    if version.uses.insert(practice, used).is_some() {
        return Err(format!("{} has two rows for {}", quoted(&version.name), practice.name()));
    }
    Ok(())
}
