//! What `run`, `evaluate` and `analyze` print without `--details`. It fits a screen of 80 columns and 24 lines.

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::{Estimate, base_pass_at, pass_at};

use crate::counts::Counts;
use crate::prose::{aligned, label, percentage};
use crate::{answer, makeup, summary};

const LINE_WIDTH: usize = 80;
const MAX_ROWS: usize = 8;
/// The labels of a row share this many characters.
const LABEL_CHARS: usize = 26;

pub fn brief(analysis: &Analysis) -> String {
    let counts = Counts::of(&analysis.matrix.versions);
    let mut answer = answer::sentences(analysis).join(" ");
    if !makeup::sentences(analysis).is_empty() {
        answer += " Some failures come from the study's limits: --details says which.";
    }
    let opening = [counts.sentence(), counts.legend()].map(|line| textwrap::fill(&line, LINE_WIDTH)).join("\n");
    [opening, table(analysis, &counts), textwrap::fill(&answer, LINE_WIDTH)].join("\n\n")
}

/// A row for each model, or for each group that the user asked for, with the best first.
fn table(analysis: &Analysis, totals: &Counts) -> String {
    let (by, cells) = summary::printed_groups(analysis);
    let is_of_a_benchmark = analysis.matrix.is_of_a_benchmark();
    let label_chars = (LABEL_CHARS / by.len().max(1)).max(8);

    let mut header = by.iter().map(|&column| label(analysis.matrix.name_of(column), label_chars)).collect_vec();
    header.extend(totals.verdicts().iter().map(|verdict| verdict.word().to_owned()));
    let figures: &[&str] = if is_of_a_benchmark { &["pass@1 base", "pass@1 all"] } else { &["inputs failed (λ all)"] };
    header.extend(figures.iter().map(|name| name.to_string()));

    let row = |cell: &Cell| {
        let counts = Counts::of(cell.group.attempts());
        let mut row = by.iter().map(|&column| label(&cell.first().label(column), label_chars)).collect_vec();
        row.extend(totals.verdicts().iter().map(|&verdict| counts.get(verdict).to_string()));
        if is_of_a_benchmark {
            row.extend([base_pass_at(&cell.group, 1), pass_at(&cell.group, 1)].map(share));
        } else {
            row.push(share(cell.figures.lambda_all));
        }
        row
    };
    let pass_rate = |cell: &Cell| pass_at(&cell.group, 1).map_or(-1.0, |rate| rate.value);
    let ranked = cells.iter().map(|cell| (pass_rate(cell), cell)).sorted_by(|a, b| b.0.total_cmp(&a.0));
    let ranked = ranked.map(|(_, cell)| cell).collect_vec();

    let mut rows = vec![header];
    if ranked.len() <= MAX_ROWS {
        rows.extend(ranked.into_iter().map(row));
    } else {
        let first = &ranked[..MAX_ROWS / 2];
        let last = &ranked[ranked.len() + 1 - MAX_ROWS / 2..];
        rows.extend(first.iter().copied().map(row));
        rows.push(vec![format!("… {} more", ranked.len() - first.len() - last.len())]);
        rows.extend(last.iter().copied().map(row));
    }
    aligned(by.len(), rows)
}

fn share(estimate: Option<Estimate>) -> String {
    estimate.map_or("-".to_owned(), |estimate| percentage(estimate.value))
}
