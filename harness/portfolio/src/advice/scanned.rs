//! What the scan found, in which files, and whether that changed the advice.

use itertools::Itertools;
use nxlab_core::text::word;
use nxlab_report::prose::{counted, digits, label};

use super::Advice;
use super::wording::{listed, mark, paragraphs, percent};
use crate::QuantitySource;
use crate::portfolio::SolvedPortfolio;
use crate::project::CodeSignal;
use crate::scan::{Contradiction, RepositoryScan};

const MAX_NAMED: usize = 3;

pub fn section(advice: &Advice, scan: &RepositoryScan, portfolio: &SolvedPortfolio) -> String {
    let mut heading = format!(
        "The scan read {} of {}, mostly {}.",
        counted(scan.source_files, "source file"),
        counted(scan.source_lines, "line"),
        scan.language
    );
    if scan.skipped_files > 0 {
        heading += &format!(" Left out as generated or over 1 MiB: {}.", counted(scan.skipped_files, "file"));
    }
    heading += " Its signals run from 0 to 1:";
    let mut lines = Vec::new();
    for (&signal, &value) in &scan.signals {
        let mut line = format!("{} {} ({}): ", word(signal), digits(value, 2), mark(QuantitySource::Measured));
        line += &evidence(signal, value, scan);
        if advice.inputs.signals[&signal].source == QuantitySource::Given {
            line += " The project's file overrules this.";
        }
        lines.push(line);
    }
    let effect = effect(advice.adopt_without_scan.as_deref().unwrap_or_default(), &portfolio.after_human_hours.chosen);
    [paragraphs([heading], ""), paragraphs(lines, "  "), paragraphs([effect], "")].join("\n")
}

/// The count behind a signal, and the files that add most to it.
fn evidence(signal: CodeSignal, value: f64, scan: &RepositoryScan) -> String {
    let (count, lead_in) = match signal {
        CodeSignal::Duplication => {
            let share = percent(scan.duplicated_share.unwrap_or_default());
            (format!("{share} of the lines are copies."), "Most are in")
        }
        CodeSignal::TestGap => {
            let count =
                format!("{} for {}.", counted(scan.test_files, "test file"), counted(scan.source_files, "source file"));
            (count, "No test seems to name")
        }
        CodeSignal::BigFiles => (format!("{} over 400 lines.", counted(scan.big_files, "file")), "The longest:"),
        CodeSignal::Churn => (format!("{} of the files changed in 90 days.", percent(value)), "Most new lines are in"),
        CodeSignal::Contradictions | CodeSignal::Layering => return contradictions(&scan.contradictions),
    };
    let files = scan.files.get(&signal).into_iter().flatten().take(MAX_NAMED);
    let files = files.map(|named| format!("{} ({})", label(&named.file, 80), counted(named.lines, "line"))).join(", ");
    if files.is_empty() || value == 0.0 { count } else { format!("{count} {lead_in} {files}.") }
}

fn contradictions(found: &[Contradiction]) -> String {
    if found.is_empty() {
        return "no constant or setting has two values.".to_owned();
    }
    let sentence = |Contradiction { name, values }: &Contradiction| {
        let mut values =
            values.iter().take(2).map(|(value, file)| format!("{} in {}", label(value, 30), label(file, 80)));
        format!("{} is {}.", label(name, 64), values.join(", but "))
    };
    found.iter().take(MAX_NAMED).map(sentence).join(" ")
}

fn effect(without_scan: &[String], with_scan: &[String]) -> String {
    let only_in = |ids: &[String], other: &[String]| ids.iter().filter(|id| !other.contains(id)).cloned().collect_vec();
    let mut changes = Vec::new();
    for (verb, ids) in [("added", only_in(with_scan, without_scan)), ("dropped", only_in(without_scan, with_scan))] {
        if !ids.is_empty() {
            changes.push(format!("{verb} {}", listed(&ids)));
        }
    }
    if !changes.is_empty() {
        format!("The scan changed the advice: it {}.", changes.join(", and "))
    } else if without_scan != with_scan {
        "The scan changed only the order: the same practices are advised without it.".to_owned()
    } else {
        "The scan changed nothing: the advice is the same without it.".to_owned()
    }
}
