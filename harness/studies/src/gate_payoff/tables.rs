//! The tables, plot and summary of the study of whether the gate pays.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_gate::health::Health;
use nxlab_gate::text::health;
use nxlab_report::Builder;
use nxlab_report::prose::{aligned, counted, percent};
use nxlab_report::tables::Estimates;
use nxlab_report::{Formats, Product, study_files};
use nxlab_stats::{Escapes, Gated};

use crate::revival::tables::with_interval;

const METHOD: &str = "An escape fails an input that no gate saw. Differences are shares of changes, with 95% \
                      intervals over resampled problems.";

pub fn product(changes: &[Gated], arms: &[Escapes], healths: &[(&str, Health)], formats: &Formats) -> Result<Product> {
    let each = Builder::new("changes.csv", changes)
        .column("problem", |it| &it.problem)
        .column("arm", |it| &it.arm)
        .column("position", |it| it.position)
        .column("model", |it| &it.model)
        .column("language", |it| &it.language)
        .column("candidates", |it| it.candidates)
        .column("outcome", |it| it.outcome.as_ref())
        .column("taken", |it| it.taken.as_ref())
        .column("right", |it| it.is_right.to_string())
        .column("escaped", |it| it.escaped.to_string())
        .column("false_positive", |it| it.is_a_false_positive.to_string())
        .column("added_a_check", |it| it.added_a_check.to_string());
    let totals = Builder::new("escapes.csv", arms)
        .column("arm", |arm| arm.arm)
        .column("changes", |arm| arm.changes.len())
        .column("taken", |arm| arm.count(|it| it.taken.is_some()))
        .column("right", |arm| arm.count(|it| it.is_right))
        .column("escaped", |arm| arm.count(|it| it.escaped))
        .column("false_positives", |arm| arm.count(|it| it.is_a_false_positive))
        .column("checks_added", |arm| arm.count(|it| it.added_a_check))
        .estimate("escape_share", |arm| arm.share(|it| it.escaped))
        .estimate("right_share", |arm| arm.share(|it| it.is_right))
        .column("against", |arm| arm.against)
        .estimate("escape_difference", |arm| arm.more_escapes)
        .estimate("right_difference", |arm| arm.more_right);
    let tables = vec![each.finish(), totals.finish()];
    let reports =
        healths.iter().map(|(arm, own)| (format!("health/{arm}.txt"), (health::text(own) + "\n").into_bytes()));
    let plots = Vec::from(crate::gate_plots::escapes(arms).files("recorded replies", formats.plot_size)?);
    let findings = arms.iter().map(finding).chain([METHOD.to_owned()]).collect();
    let mut files = study_files("Whether the gate pays", findings, &tables, plots, formats)?;
    files.extend(reports);
    Ok(Product { tables, files, summary: summary(arms) })
}

fn finding(arm: &Escapes) -> String {
    let (escaped, changes) = (arm.count(|it| it.escaped), counted(arm.changes.len(), "change"));
    let share = arm.share(|it| it.escaped).map_or(String::new(), |share| format!(", or {}", percent(share)));
    let against = arm.against.zip(arm.more_escapes).map_or(String::new(), |(other, difference)| {
        format!(" The difference from {other} is {}.", with_interval(Some(difference)))
    });
    format!("In the arm {}, a fault escapes in {escaped} of {changes}{share}.{against}", arm.arm)
}

fn summary(arms: &[Escapes]) -> String {
    let head = ["arm", "against", "changes", "taken", "right", "escaped", "checks added", "difference in escapes"];
    let row = |arm: &Escapes| {
        let counts: [fn(&Gated) -> bool; 5] =
            [|_| true, |it| it.taken.is_some(), |it| it.is_right, |it| it.escaped, |it| it.added_a_check];
        let difference = arm.more_escapes.map_or("-".to_owned(), |it| with_interval(Some(it)));
        let names = [arm.arm, arm.against.unwrap_or("-")].map(str::to_owned);
        names.into_iter().chain(counts.map(|holds| arm.count(holds).to_string())).chain([difference]).collect_vec()
    };
    let table = aligned(2, [head.map(str::to_owned).into()].into_iter().chain(arms.iter().map(row)));
    format!("{table}\n\n{METHOD}")
}
