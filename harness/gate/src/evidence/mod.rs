//! The evidence store: a row in SQLite for every gate run, and the marks that people add later.
//!
//! A run is entered as inconclusive when it starts, so a gate that is killed leaves a true row.

mod run;

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, Row, TransactionBehavior, params};
use serde::de::DeserializeOwned;

pub use run::{Agreement, Mark, MarkKind, Outcome, Run};

use super::{now, state};
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::text::word;

const FILE: &str = "evidence.db";
const PATIENCE: Duration = Duration::from_secs(120);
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

pub struct Evidence {
    connection: Connection,
    path: PathBuf,
}

impl Run {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        let count =
            |column: &str| Ok::<_, rusqlite::Error>(row.get::<_, Option<u32>>(column)?.map(|count| count as usize));
        Ok(Self {
            id: count("id")?.unwrap_or_default(),
            at: time(row)?,
            target: row.get("target")?,
            seconds: row.get("seconds")?,
            mode: variant(row.get("mode")?)?,
            risk: variant(row.get("risk")?)?,
            agreement: row.get::<_, Option<String>>("agreement")?.map(variant).transpose()?,
            outcome: variant(row.get("outcome")?)?,
            cost: row.get("cost")?,
            tier: row.get("tier")?,
            lambda: row.get("lambda")?,
            generator: row.get("generator")?,
            candidates: count("candidates")?,
            survivors: count("survivors")?,
            caught_by: row
                .get::<_, String>("caught_by")?
                .split_whitespace()
                .map(|it| variant(it.to_owned()))
                .collect::<Result<_, _>>()?,
            note: row.get("note")?,
            refuted: row.get::<_, String>("refuted")?.split_whitespace().map(str::to_owned).collect(),
            marks: Vec::new(),
        })
    }
}

fn unreadable(error: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::types::FromSqlError::other(error).into()
}

fn variant<T: DeserializeOwned>(word: String) -> rusqlite::Result<T> {
    serde_json::from_value(word.into()).map_err(unreadable)
}

fn time(row: &Row) -> rusqlite::Result<Timestamp> {
    row.get::<_, String>("at")?.parse().map_err(unreadable)
}

impl Evidence {
    /// `None` for a lab in which no gate has run.
    pub fn existing(lab: &Path) -> Result<Option<Self>> {
        Ok(Self::all_existing(lab)?.into_iter().next())
    }

    /// The store that the gate writes, and then the lab's own if that is another.
    pub fn all_existing(lab: &Path) -> Result<Vec<Self>> {
        let paths = state::folders_to_read(lab)?.into_iter().map(|folder| folder.join(FILE));
        paths.filter(|path| path.exists()).map(Self::at).collect()
    }

    pub fn open(lab: &Path) -> Result<Self> {
        Self::at(state::create_folder(lab)?.join(FILE))
    }

    fn at(path: PathBuf) -> Result<Self> {
        // SQLite would read a path that starts with `file:` as a URI.
        let mut connection = Connection::open(Path::new(".").join(&path)).on_file("open", &path)?;
        let version = migrate(&mut connection).map_err(|error| {
            Error::lab(
                format!("could not open {}: {error}", path.display()),
                "if it is damaged, move it away to start a new one",
            )
        })?;
        if version > MIGRATIONS.len() {
            let fault =
                format!("the evidence store has schema {version}, and this nxlab reads up to {}", MIGRATIONS.len());
            return Err(Error::input(path.display(), fault, "use a newer nxlab"));
        }
        Ok(Self { connection, path })
    }

    /// Enters a run that has no ID yet and gives it one, or else rewrites its row.
    pub fn save(&self, run: &mut Run) -> Result<()> {
        let number = |count: Option<usize>| count.map(|count| count as i64);
        let caught_by = run.caught_by.iter().map(word).collect::<Vec<_>>().join(" ");
        let saved = self.connection.execute(
            "INSERT INTO runs (id, at, target, seconds, mode, risk, agreement, outcome, cost, tier, lambda, generator,
                               candidates, survivors, caught_by, note, refuted)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)
             ON CONFLICT (id) DO UPDATE SET
                 (seconds, agreement, outcome, cost, candidates, survivors, caught_by, note, refuted)
                 = (?4, ?7, ?8, ?9, ?13, ?14, ?15, ?16, ?17)",
            params![
                number(Some(run.id).filter(|&id| id > 0)),
                run.at.to_string(),
                run.target,
                run.seconds,
                word(run.mode),
                word(run.risk),
                run.agreement.map(word),
                word(run.outcome),
                run.cost,
                run.tier,
                run.lambda,
                run.generator,
                number(run.candidates),
                number(run.survivors),
                caught_by,
                run.note,
                run.refuted.join(" ")
            ],
        );
        saved.on_file("write", &self.path)?;
        if run.id == 0 {
            run.id = self.connection.last_insert_rowid() as usize;
        }
        Ok(())
    }

    /// Refuses a mark that the run's outcome rules out, since it would skew a rate.
    pub fn mark(&self, run: &Run, kind: MarkKind, why: &str) -> Result<()> {
        let fits = match kind {
            MarkKind::FalsePositive => run.outcome == Outcome::Fail,
            MarkKind::FalseNegative => run.outcome == Outcome::Pass,
            MarkKind::Override | MarkKind::Clear => true,
        };
        if !fits {
            let fault = format!("its outcome is {}, so it can't be a {}", word(run.outcome), word(kind));
            return Err(Error::input(
                format!("run {}", run.id),
                fault,
                "a false positive is a run that failed, and a false negative one that passed",
            ));
        }
        let mark = params![run.id as i64, now()?.to_string(), word(kind), why];
        self.connection
            .execute("INSERT INTO marks (run, at, mark, why) VALUES (?, ?, ?, ?)", mark)
            .map(drop)
            .on_file("write", &self.path)
    }

    /// In order of ID.
    pub fn runs(&self) -> Result<Vec<Run>> {
        let read = || -> rusqlite::Result<Vec<Run>> {
            let snapshot = self.connection.unchecked_transaction()?;
            let mut runs: Vec<Run> = snapshot
                .prepare("SELECT * FROM runs ORDER BY id")?
                .query_map([], Run::read)?
                .collect::<Result<_, _>>()?;
            let mut marks = snapshot.prepare("SELECT * FROM marks ORDER BY id")?;
            let mark = |row: &Row| {
                let mark = Mark { mark: variant(row.get("mark")?)?, at: time(row)?, why: row.get("why")? };
                Ok((row.get::<_, u32>("run")? as usize, mark))
            };
            for marked in marks.query_map([], mark)? {
                let (id, mark) = marked?;
                match runs.binary_search_by_key(&id, |run| run.id) {
                    Ok(at) if mark.mark == MarkKind::Clear => runs[at].marks.clear(),
                    Ok(at) => runs[at].marks.push(mark),
                    Err(_) => {}
                }
            }
            Ok(runs)
        };
        read().on_file("read", &self.path)
    }
}

/// Returns the version that it found.
fn migrate(connection: &mut Connection) -> rusqlite::Result<usize> {
    connection.busy_timeout(PATIENCE)?;
    let version =
        |it: &Connection| it.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).map(|it| it as usize);
    let found = version(connection)?;
    if found >= MIGRATIONS.len() {
        return Ok(found);
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another gate may have come first.
    let found = version(&transaction)?;
    for (migration, version) in MIGRATIONS.iter().zip(1..).skip(found) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", version)?;
    }
    transaction.commit().map(|()| found)
}
