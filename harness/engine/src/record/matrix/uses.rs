//! Reads `practices.csv`, and refuses one that contradicts itself or the other tables.

use nxlab_core::error::{Error, Result};
use nxlab_stats::{Practice, Use};
use nxlab_table::Sheet;

use super::tidy::{Rule, tidy};
use super::{Version, quoted};

const COLUMNS: [&str; 10] =
    ["version", "practice", "pool", "drawn", "exposing", "splitting", "tests", "checks", "mutants", "survivors"];

/// To be called once the entries have their failures.
pub fn add(sheet: &mut Sheet, versions: &Sheet, entries: &mut [Version]) -> Result<()> {
    tidy(sheet, &COLUMNS, |column| match column {
        "version" => Rule::Name,
        "practice" => Rule::Lowercase,
        _ if COLUMNS.contains(&column) => Rule::Count,
        _ => Rule::Opaque,
    })?;
    for (row, owner) in sheet.table.matches(&versions.table, &["version"])?.into_iter().enumerate() {
        let field = |column: &str| sheet.table.field(column, row);
        let refuse = |fault: String| Error::input(sheet.place(row), fault, "correct the row; see docs/practices.md");
        let name = quoted(field("version"));
        let entry = owner.map(|owner| &mut entries[owner]).filter(|entry| entry.is_live && entry.has_reference);
        let entry = entry.ok_or_else(|| refuse(format!("{name} is no live version with a reference")))?;
        let practice = Practice::ALL[1..].iter().find(|practice| practice.name() == field("practice"));
        let practice = practice.ok_or_else(|| refuse(format!("{} is no practice here", quoted(field("practice")))))?;
        let count = |column: &str| field(column).parse().map_err(|_| refuse(format!("{column} is empty")));
        let used = Use {
            pool: count("pool")?,
            drawn: count("drawn")?,
            exposing: count("exposing")?,
            splitting: count("splitting")?,
            tests: count("tests")?,
            checks: count("checks")?,
            mutants: count("mutants")?,
            survivors: count("survivors")?,
        };
        if !(1..=used.pool.min(Use::MAX_DRAWN)).contains(&used.drawn) || used.exposing.max(used.splitting) > used.pool {
            return Err(refuse("drawn, exposing and splitting don't fit the pool".to_owned()));
        } else if used.exposing > 0 && entry.misses.is_empty() {
            return Err(refuse(format!("{name} is exposed, but has no failure")));
        } else if entry.uses.insert(*practice, used).is_some() {
            return Err(refuse(format!("{name} has two rows for {}", practice.name())));
        }
    }
    Ok(())
}
