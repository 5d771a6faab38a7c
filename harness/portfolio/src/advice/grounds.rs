//! What the advice rests on: the risks, and what was measured.

use itertools::Itertools;
use nxlab_core::text::word;
use nxlab_report::prose::{aligned, counted, digits, label};

use super::{Advice, figure, indented, listed, mark, paragraphs, percent, ranged};
use crate::{Calibration, Scan};

const MAX_CONTRADICTIONS: usize = 3;

pub fn risks(advice: &Advice) -> String {
    let (portfolio, inputs) = (&advice.portfolio, &advice.inputs);
    let header = ["failure mode", "exposure", "impact", "at risk", "left"].map(str::to_owned).to_vec();
    let rows = inputs.failure_modes.iter().zip(&portfolio.failure_modes).filter_map(|(mode, risk)| {
        let (impact, source) = (mode.impact_hours, risk.source?);
        let [at_risk, left] =
            [figure(risk.weight_hours?, source), figure(risk.left_hours?, source.max(portfolio.best.source))];
        Some(vec![mode.id.clone(), ranged(mode.exposure?), figure(impact.value, impact.source), at_risk, left])
    });
    let signals = inputs
        .signals
        .iter()
        .map(|(signal, it)| format!("{} {} ({})", word(signal), digits(it.value, 2), mark(it.source)));
    let notes = [
        (!portfolio.not_measured.is_empty())
            .then(|| format!("Not measured, and so left out: {}.", listed(&portfolio.not_measured))),
        (!inputs.signals.is_empty()).then(|| format!("Signals: {}.", signals.collect_vec().join(", "))),
    ];
    let (functions, table) = (inputs.functions, indented(&aligned(1, [header].into_iter().chain(rows))));
    let heading = format!("The risks, in hours, with functions = {} ({})", functions.value, mark(functions.source));
    format!("{heading}\n{table}\n{}", paragraphs(notes.into_iter().flatten(), "  ")).trim_end().to_owned()
}

pub fn beyond(calibration: &Calibration) -> Option<String> {
    let strata = calibration.mix.iter().filter(|stratum| stratum.beyond_this_model).collect_vec();
    let places =
        strata.iter().map(|it| format!("tier {} in {}", label(&it.tier, 20), label(&it.language, 20))).collect_vec();
    (!strata.is_empty()).then(|| {
        format!(
            "{} of your work is beyond this model: no attempt by {} is live in {}. That work is not free of risk: use another model for it.{}",
            percent(strata.iter().map(|stratum| stratum.share).sum()),
            label(&calibration.model, 100),
            listed(&places),
            if calibration.exposure.is_some() { " The figures assume that it is all defective, and is caught like the rest." } else { "" }
        )
    })
}

pub fn measurements(advice: &Advice) -> Option<String> {
    let of_run = advice.calibration.as_ref().filter(|run| !run.practices.is_empty()).map(|run| {
        let header = ["practice", "coverage of logic errors", "c_res"].map(str::to_owned).to_vec();
        let rows = run.practices.iter().map(|(name, it)| {
            let [coverage, c_res] = [it.coverage, it.c_res].map(|figure| figure.map_or("-".to_owned(), ranged));
            vec![label(name, 64), coverage, c_res]
        });
        let key = "Intervals are 95%. c_res is measured counts times the run's assumed minutes.".to_owned();
        let table = indented(&aligned(1, [header].into_iter().chain(rows)));
        format!("Measured on {}, for one function\n{table}\n{}", label(&run.model, 100), paragraphs([key], "  "))
    });
    let said_first = advice.calibration.as_ref().and_then(beyond);
    let notes = advice.notes.iter().filter(|&note| Some(note) != said_first.as_ref()).cloned().collect_vec();
    let notes = (!notes.is_empty()).then(|| format!("Notes\n{}", paragraphs(notes, "  ")));
    Some([advice.scan.as_ref().map(scanned), of_run, notes].into_iter().flatten().join("\n\n"))
        .filter(|it| !it.is_empty())
}

fn scanned(scan: &Scan) -> String {
    let size = format!(
        "{} of {}, mostly {}, and {} with tests. {} over 400 lines.{}{}",
        counted(scan.source_files, "source file"),
        counted(scan.source_lines, "line"),
        scan.language,
        counted(scan.test_files, "file"),
        counted(scan.big_files, "source file"),
        scan.duplicated_share
            .map(|share| format!(" {} of the lines are duplicated.", percent(share)))
            .unwrap_or_default(),
        match scan.skipped_files {
            0 => String::new(),
            files => format!(" Left out as generated or over 1 MiB: {}.", counted(files, "file")),
        },
    );
    let contradictions = scan.contradictions.iter().take(MAX_CONTRADICTIONS).map(|found| {
        let values =
            found.values.iter().take(2).map(|(value, file)| format!("{} in {}", label(value, 30), label(file, 80)));
        format!("{} is {}.", label(&found.name, 64), values.collect_vec().join(", but "))
    });
    format!("Scanned (m)\n{}", paragraphs([size].into_iter().chain(contradictions), "  "))
}
