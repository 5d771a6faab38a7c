//! `cells.csv`: the facts of each model on each problem. The slice's rows come first, which is how `verify` finds them.

use std::collections::HashMap;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::excerpt;
use nxlab_report::{Table, TableBuilder};
use nxlab_stats::capability::{CellOutcomes, MemberOutcome, PerFunction};
use nxlab_stats::{Choices, Group, Version, grouped};

use super::Measured;
use super::picks::{Grounds, JudgedPick};
use super::substrates::diverges;

struct CellRow<'a> {
    outcomes: CellOutcomes<'a>,
    attempts: Vec<&'a Version>,
    pick: &'a JudgedPick,
}

/// `origin` is the file that lists the slice.
pub fn table(benchmarks: &[Measured], slice: &[String], choices: &Choices, origin: &str) -> Result<Table> {
    let mut rows = Vec::new();
    for benchmark in benchmarks {
        let picks: HashMap<&str, &[JudgedPick]> =
            benchmark.picks.iter().map(|of| (&*of.problem, &of.picks[..])).collect();
        for attempts in grouped(&benchmark.main.matrix.versions, |version| (&version.problem, &version.model)) {
            let outcomes = CellOutcomes::all(&Group::new(&attempts), choices.n, choices.seed).remove(0);
            let is_its_own =
                |pick: &&JudgedPick| pick.grounds == Grounds::Default && pick.model.as_deref() == Some(outcomes.model);
            let pick = picks[outcomes.problem].iter().find(is_its_own).expect("each cell has a pick");
            rows.push(CellRow { outcomes, attempts, pick });
        }
    }
    if let Some(unknown) =
        slice.iter().find(|name| !rows.iter().map(|row| row.outcomes.problem).contains(name.as_str()))
    {
        let cause = format!("no sample is for `{}`", excerpt(unknown, 100));
        return Err(Error::input(origin, cause, "take it out of `slice`"));
    }
    rows.sort_by_key(|row| (!slice.iter().any(|name| name == row.outcomes.problem), row.outcomes.model));

    let mut table = TableBuilder::new("cells.csv", &rows)
        .column("problem", |row| row.outcomes.problem)
        .column("model", |row| row.outcomes.model)
        .column("attempts", |row| row.outcomes.attempts)
        .column("live", |row| row.outcomes.live)
        .column("passes", |row| row.outcomes.passes)
        .column("failures", |row| row.attempts.iter().map(|version| version.failures).sum::<usize>());
    for outcome in MemberOutcome::ALL {
        table = table.column(outcome.name(), |row| Some(row.outcomes.means?.weighted_by(PerFunction::only(outcome))));
    }
    Ok(table
        .column("rulings", |row| Some(row.outcomes.means?.rulings))
        .column("diverging", |row| row.attempts.iter().filter(|version| diverges(version)).count())
        .column("pick_is_right", |row| usize::from(row.pick.is_right))
        .column("agreement", |row| row.pick.agreement)
        .finish())
}
