//! The short table for each model that `run` prints.

use comfy_table::{CellAlignment, presets};

use crate::measure::Cell;
use crate::record::Record;

/// Three significant digits, so that a rare failure never prints as 0, nor a rare escape as 1.
pub fn rounded(figure: f64) -> String {
    match figure {
        0.0 | 1.0 => figure.to_string(),
        0.9995.. => ">0.999".to_owned(),
        ..0.0001 => format!("{figure:.2e}"),
        _ => format!("{figure:.*}", (2.0 - figure.log10().floor()) as usize),
    }
}

pub fn summary(models: &[Cell], record: &Record) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(["model", "attempts", "dead rate", "λ (live)", "problems", "λ (all)", "variance", "catch rate"]);
    let shown = |figure: Option<f64>| figure.map_or("-".to_owned(), rounded);
    let is_starred = |cell: &Cell| cell.figures.catch_rate.is_some() && cell.figures.never_silent_by_construction;
    for cell @ Cell { first, figures } in models {
        table.add_row([
            first.model.clone(),
            figures.attempts.to_string(),
            rounded(figures.dead_rate),
            shown(figures.lambda),
            format!("{} of {}", figures.problems_measured, figures.problems),
            rounded(figures.lambda_all),
            shown(figures.variance),
            shown(figures.catch_rate) + if is_starred(cell) { "*" } else { "" },
        ]);
    }
    for column in table.column_iter_mut() {
        let is_name = column.index == 0;
        column.set_cell_alignment(if is_name { CellAlignment::Left } else { CellAlignment::Right });
        column.set_padding((2 * u16::from(!is_name), 0));
    }
    let n = models.first().map_or(0, |cell| cell.figures.n);
    let count =
        |test: fn(&crate::record::Version) -> bool| record.versions.iter().filter(|version| test(version)).count();
    let (compared, diverging) =
        (count(|version| version.limits.is_some()), count(|version| !version.divergences.is_empty()));
    let (unstable, backstopped) = (count(|version| version.unstable > 0), count(|version| version.backstops > 0));
    let lines = [
        Some(table.trim_fmt() + "\n"),
        Some("λ (live) covers only the problems with a live version, which flatters a weak model. Compare".to_owned()),
        Some("models on λ (all), where a dead version fails every input. These are point estimates.".to_owned()),
        models
            .iter()
            .any(|cell| cell.figures.catch_rate.is_none())
            .then(|| format!("- is undefined. A catch rate needs {n} live versions of one problem, and a lost vote.")),
        models
            .iter()
            .any(is_starred)
            .then(|| format!("* holds by construction: no input is failed by {n} or more versions.")),
        (compared > 0)
            .then(|| format!("Live versions that diverge between native and Wasm: {diverging} of {compared}.")),
        (unstable > 0).then(|| format!("Versions whose answers change with the order of calls: {unstable}.")),
        (backstopped > 0).then(|| format!("Versions with time-outs that a native backstop decided: {backstopped}.")),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
