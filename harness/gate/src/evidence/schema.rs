//! The tables of the evidence store, and the steps that bring an older store up to date.

use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

pub const VERSION: usize = MIGRATIONS.len();
/// How long to wait for another gate that is writing to the store.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);
/// The schema's version is the number of these that have been applied, and is kept in `user_version`.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        at TEXT NOT NULL,
        target TEXT NOT NULL,
        seconds REAL,
        mode TEXT NOT NULL CHECK (mode IN ('light', 'standard', 'full')),
        risk TEXT NOT NULL CHECK (risk IN ('low', 'medium', 'high')),
        agreement TEXT CHECK (agreement IN ('yes', 'partial', 'no')),
        outcome TEXT NOT NULL CHECK (outcome IN ('pass', 'fail', 'inconclusive', 'bypass')),
        cost REAL,
        tier INTEGER,
        lambda REAL,
        generator TEXT,
        candidates INTEGER,
        survivors INTEGER,
        caught_by TEXT NOT NULL DEFAULT '',
        note TEXT,
        refuted TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE marks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run INTEGER NOT NULL REFERENCES runs,
        at TEXT NOT NULL,
        mark TEXT NOT NULL CHECK (mark IN ('override', 'false-positive', 'false-negative', 'clear')),
        why TEXT NOT NULL
    );"];

/// Applies the migrations that the store lacks, and returns the version that it had before.
pub fn migrate(connection: &mut Connection) -> rusqlite::Result<usize> {
    connection.busy_timeout(BUSY_TIMEOUT)?;
    let found = stored_version(connection)?;
    if found >= VERSION {
        return Ok(found);
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another gate may have come first.
    let found = stored_version(&transaction)?;
    for (migration, version) in MIGRATIONS.iter().zip(1..).skip(found) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", version)?;
    }
    transaction.commit()?;
    Ok(found)
}

fn stored_version(connection: &Connection) -> rusqlite::Result<usize> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok(version as usize)
}
