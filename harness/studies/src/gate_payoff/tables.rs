//! The tables, plot and summary of the study of whether the gate pays.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_gate::health::Health;
use nxlab_gate::text::health;
use nxlab_report::prose::{aligned, counted, percent, with_interval};
use nxlab_report::tables::Estimates;
use nxlab_report::{Formats, Product, StudyFindings, Table, TableBuilder, study_files};
use nxlab_stats::{Escapes, Gated};

const METHOD: &str = "An escape fails an input that no gate saw. Differences are shares of changes, with 95% \
                      intervals over resampled problems.";

pub fn product(changes: &[Gated], arms: &[Escapes], healths: &[(&str, Health)], formats: &Formats) -> Result<Product> {
    let tables = vec![changes_table(changes), escapes_table(arms)];
    let plots = Vec::from(super::plot::plot(arms).files("recorded replies", formats.plot_size)?);
    let mut findings = arms.iter().map(finding).collect_vec();
    findings.push(METHOD.to_owned());
    let findings = StudyFindings { answer: Vec::new(), findings };
    let mut files = study_files("Whether the gate pays", findings, &tables, plots, formats)?;
    for (arm, report) in healths {
        files.push((format!("health/{arm}.txt"), (health::text(report) + "\n").into_bytes()));
    }
    Ok(Product { tables, files, summary: summary(arms) })
}

fn changes_table(changes: &[Gated]) -> Table {
    TableBuilder::new("changes.csv", changes)
        .column("problem", |change| &change.problem)
        .column("arm", |change| &change.arm)
        .column("position", |change| change.position)
        .column("model", |change| &change.model)
        .column("language", |change| &change.language)
        .column("candidates", |change| change.candidates)
        .column("outcome", |change| change.outcome.as_ref())
        .column("taken", |change| change.taken.as_ref())
        .column("right", |change| change.is_right.to_string())
        .column("escaped", |change| change.escaped.to_string())
        .column("false_positive", |change| change.is_a_false_positive.to_string())
        .column("added_a_check", |change| change.added_a_check.to_string())
        .finish()
}

fn escapes_table(arms: &[Escapes]) -> Table {
    TableBuilder::new("escapes.csv", arms)
        .column("arm", |arm| arm.arm)
        .column("changes", |arm| arm.changes.len())
        .column("taken", |arm| arm.count(|change| change.taken.is_some()))
        .column("right", |arm| arm.count(|change| change.is_right))
        .column("escaped", |arm| arm.count(|change| change.escaped))
        .column("false_positives", |arm| arm.count(|change| change.is_a_false_positive))
        .column("checks_added", |arm| arm.count(|change| change.added_a_check))
        .estimate("escape_share", |arm| arm.share(|change| change.escaped))
        .estimate("right_share", |arm| arm.share(|change| change.is_right))
        .column("against", |arm| arm.against)
        .estimate("escape_difference", |arm| arm.more_escapes)
        .estimate("right_difference", |arm| arm.more_right)
        .finish()
}

fn finding(arm: &Escapes) -> String {
    let escaped = arm.count(|change| change.escaped);
    let changes = counted(arm.changes.len(), "change");
    let mut text = format!("In the arm {}, a fault escapes in {escaped} of {changes}", arm.arm);
    if let Some(share) = arm.share(|change| change.escaped) {
        text += &format!(", or {}", percent(share));
    }
    text.push('.');
    if let (Some(other), Some(difference)) = (arm.against, arm.more_escapes) {
        text += &format!(" The difference from {other} is {}.", with_interval(Some(difference)));
    }
    text
}

fn summary(arms: &[Escapes]) -> String {
    let header = ["arm", "against", "changes", "taken", "right", "escaped", "checks added", "difference in escapes"];
    let mut rows = vec![header.map(str::to_owned).to_vec()];
    for arm in arms {
        rows.push(vec![
            arm.arm.to_owned(),
            arm.against.unwrap_or("-").to_owned(),
            arm.changes.len().to_string(),
            arm.count(|change| change.taken.is_some()).to_string(),
            arm.count(|change| change.is_right).to_string(),
            arm.count(|change| change.escaped).to_string(),
            arm.count(|change| change.added_a_check).to_string(),
            if arm.more_escapes.is_some() { with_interval(arm.more_escapes) } else { "-".to_owned() },
        ]);
    }
    format!("{}\n\n{METHOD}", aligned(2, rows))
}
