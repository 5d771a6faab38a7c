//! The evidence store: a row in SQLite for every gate run, and the marks that people add later.
//!
//! A run is entered as inconclusive when it starts, so a gate that is killed leaves a true row.

mod rows;
mod run;
mod schema;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::text::word;
use rusqlite::{Connection, params};

pub use run::{Agreement, GateOutcome, GateRun, Mark, MarkKind};

use crate::clock::now;
use crate::state;

const FILE: &str = "evidence.db";

pub struct Evidence {
    connection: Connection,
    path: PathBuf,
}

impl Evidence {
    /// Opens the store without creating it. A lab in which no gate has run has none.
    pub(crate) fn existing(lab: &Path) -> Result<Option<Self>> {
        Ok(Self::all_existing(lab)?.into_iter().next())
    }

    /// Opens the store that the gate writes, and then the one in the lab if that is another.
    pub(crate) fn all_existing(lab: &Path) -> Result<Vec<Self>> {
        let paths = state::folders_to_read(lab)?.into_iter().map(|folder| folder.join(FILE));
        paths.filter(|path| path.exists()).map(Self::at).collect()
    }

    /// Opens the store that the gate writes, and creates it if need be.
    pub fn open(lab: &Path) -> Result<Self> {
        Self::at(state::create_folder(lab)?.join(FILE))
    }

    fn at(path: PathBuf) -> Result<Self> {
        // SQLite would read a path that starts with `file:` as a URI.
        let mut connection = Connection::open(Path::new(".").join(&path)).on_file("open", &path)?;
        let version = schema::migrate(&mut connection).map_err(|error| {
            Error::lab(
                format!("could not open {}: {error}", path.display()),
                "if it is damaged, move it away to start a new one",
            )
        })?;
        if version > schema::VERSION {
            let cause =
                format!("the evidence store has schema {version}, and this nxlab reads up to {}", schema::VERSION);
            return Err(Error::input(path.display(), cause, "use a newer nxlab"));
        }
        Ok(Self { connection, path })
    }

    /// Enters a run that has no ID yet and gives it one, or else rewrites its row.
    pub fn save(&self, run: &mut GateRun) -> Result<()> {
        let is_new = run.id == 0;
        // SQLite gives the next number to a row whose ID is null.
        let id = if is_new { None } else { Some(run.id as i64) };
        let saved = self.connection.execute(
            "INSERT INTO runs (id, at, target, seconds, mode, risk, agreement, outcome, cost, tier, lambda, generator,
                               candidates, survivors, caught_by, note, refuted)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)
             ON CONFLICT (id) DO UPDATE SET
                 (seconds, agreement, outcome, cost, candidates, survivors, caught_by, note, refuted)
                 = (?4, ?7, ?8, ?9, ?13, ?14, ?15, ?16, ?17)",
            params![
                id,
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
                run.candidates.map(|count| count as i64),
                run.survivors.map(|count| count as i64),
                run.caught_by.iter().map(word).join(" "),
                run.note,
                run.refuted.join(" ")
            ],
        );
        saved.on_file("write", &self.path)?;
        if is_new {
            run.id = self.connection.last_insert_rowid() as usize;
        }
        Ok(())
    }

    /// Refuses a mark that the run's outcome rules out, since it would skew a rate.
    pub fn mark(&self, run: &GateRun, kind: MarkKind, why: &str) -> Result<()> {
        let fits = match kind {
            MarkKind::FalsePositive => run.outcome == GateOutcome::Fail,
            MarkKind::FalseNegative => run.outcome == GateOutcome::Pass,
            MarkKind::Override | MarkKind::Clear => true,
        };
        if !fits {
            let cause = format!("its outcome is {}, so it can't be a {}", word(run.outcome), word(kind));
            return Err(Error::input(
                format!("run {}", run.id),
                cause,
                "a false positive is a run that failed, and a false negative one that passed",
            ));
        }
        let written = self.connection.execute(
            "INSERT INTO marks (run, at, mark, why) VALUES (?, ?, ?, ?)",
            params![run.id as i64, now()?.to_string(), word(kind), why],
        );
        written.on_file("write", &self.path)?;
        Ok(())
    }

    /// Returns every run with its marks, in order of ID.
    pub fn runs(&self) -> Result<Vec<GateRun>> {
        rows::read_runs(&self.connection).on_file("read", &self.path)
    }
}
