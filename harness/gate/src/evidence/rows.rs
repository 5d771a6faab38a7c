//! Reads runs and their marks out of the store's rows.

use jiff::Timestamp;
use rusqlite::{Connection, Result, Row};
use serde::de::DeserializeOwned;

use super::{GateRun, Mark, MarkKind};

/// Returns the runs in order of ID, each with the marks that have not been cleared.
pub fn read_runs(connection: &Connection) -> Result<Vec<GateRun>> {
    // Both queries must see the same state, though another gate may be writing.
    let snapshot = connection.unchecked_transaction()?;
    let mut runs_query = snapshot.prepare("SELECT * FROM runs ORDER BY id")?;
    let mut runs = runs_query.query_map([], read_run)?.collect::<Result<Vec<GateRun>>>()?;

    let mut marks_query = snapshot.prepare("SELECT * FROM marks ORDER BY id")?;
    let mut rows = marks_query.query([])?;
    while let Some(row) = rows.next()? {
        let mark = Mark { mark: variant(row, "mark")?, at: time(row)?, why: row.get("why")? };
        let id = row.get::<_, u32>("run")? as usize;
        let Ok(position) = runs.binary_search_by_key(&id, |run| run.id) else { continue };
        let marks = &mut runs[position].marks;
        if mark.mark == MarkKind::Clear {
            marks.clear();
        } else {
            marks.push(mark);
        }
    }
    Ok(runs)
}

fn read_run(row: &Row) -> Result<GateRun> {
    Ok(GateRun {
        id: count(row, "id")?.unwrap_or_default(),
        at: time(row)?,
        target: row.get("target")?,
        seconds: row.get("seconds")?,
        mode: variant(row, "mode")?,
        risk: variant(row, "risk")?,
        agreement: optional_variant(row, "agreement")?,
        outcome: variant(row, "outcome")?,
        cost: row.get("cost")?,
        tier: row.get("tier")?,
        lambda: row.get("lambda")?,
        generator: row.get("generator")?,
        candidates: count(row, "candidates")?,
        survivors: count(row, "survivors")?,
        caught_by: words(row, "caught_by")?.into_iter().map(parse_variant).collect::<Result<_>>()?,
        note: row.get("note")?,
        refuted: words(row, "refuted")?,
        marks: Vec::new(),
    })
}

fn count(row: &Row, column: &str) -> Result<Option<usize>> {
    let count: Option<u32> = row.get(column)?;
    Ok(count.map(|count| count as usize))
}

fn time(row: &Row) -> Result<Timestamp> {
    let text: String = row.get("at")?;
    text.parse().map_err(unreadable)
}

fn words(row: &Row, column: &str) -> Result<Vec<String>> {
    let text: String = row.get(column)?;
    Ok(text.split_whitespace().map(str::to_owned).collect())
}

fn variant<T: DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    parse_variant(row.get(column)?)
}

fn optional_variant<T: DeserializeOwned>(row: &Row, column: &str) -> Result<Option<T>> {
    match row.get(column)? {
        Some(word) => Ok(Some(parse_variant(word)?)),
        None => Ok(None),
    }
}

/// An enum is stored under the word that serde gives it.
fn parse_variant<T: DeserializeOwned>(word: String) -> Result<T> {
    serde_json::from_value(word.into()).map_err(unreadable)
}

fn unreadable(error: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::types::FromSqlError::other(error).into()
}
