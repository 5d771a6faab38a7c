//! What the advice rests on: the risks, and what was measured.

use itertools::Itertools;
use nxlab_core::text::word;
use nxlab_report::prose::{digits, label};

use super::Advice;
use super::wording::{figure, figure_of, figure_with_interval, header, listed, mark, paragraphs, percent, table};
use crate::inputs::ModeInputs;
use crate::portfolio::{ModeRisk, SolvedPortfolio};
use crate::{Calibration, QuantitySource, SourcedNumber};

const RISKS_KEY: &str = "Exposure is the chance that one function has the fault, and impact is what it then costs.";

pub fn risks(advice: &Advice, portfolio: &SolvedPortfolio) -> String {
    let inputs = &advice.inputs;
    let mut rows = vec![header(&["failure mode", "exposure", "impact", "at risk", "left"])];
    for (mode, risk) in inputs.failure_modes.iter().zip(&portfolio.failure_modes) {
        rows.extend(risk_row(mode, risk, portfolio.after_human_hours.source));
    }
    let mut notes = vec![RISKS_KEY.to_owned()];
    for mode in inputs.failure_modes.iter().filter(|mode| mode.exposure.is_some()) {
        notes.extend(mode.what.as_ref().map(|what| format!("{}: {}.", mode.id, label(what, 300))));
    }
    if !portfolio.not_measured.is_empty() {
        notes.push(format!("Not measured, and so left out: {}.", listed(&portfolio.not_measured)));
    }
    if !inputs.signals.is_empty() {
        let signals = inputs
            .signals
            .iter()
            .map(|(name, signal)| format!("{} {} ({})", word(name), digits(signal.value, 2), mark(signal.source)))
            .join(", ");
        notes.push(format!("Signals: {signals}."));
    }
    let functions = inputs.functions;
    let heading = format!("The risks, in hours, with functions = {} ({})", functions.value, mark(functions.source));
    format!("{heading}\n{}\n{}", table(1, rows), paragraphs(notes, "  ")).trim_end().to_owned()
}

/// A failure mode that is not measured has no row.
fn risk_row(mode: &ModeInputs, risk: &ModeRisk, portfolio_source: QuantitySource) -> Option<Vec<String>> {
    let source = risk.source?;
    Some(vec![
        mode.id.clone(),
        figure_with_interval(mode.exposure?),
        figure_of(mode.impact_hours),
        figure(risk.weight_hours?, source),
        figure(risk.left_hours?, source.max(portfolio_source)),
    ])
}

/// Warns of the work for which the model wrote no live version, if there is any.
pub fn beyond_model(calibration: &Calibration) -> Option<String> {
    let strata = calibration.mix.iter().filter(|stratum| stratum.beyond_this_model).collect_vec();
    if strata.is_empty() {
        return None;
    }
    let share = percent(strata.iter().map(|stratum| stratum.share).sum());
    let model = label(&calibration.model, 100);
    let places = strata
        .iter()
        .map(|stratum| format!("tier {} in {}", label(&stratum.tier, 20), label(&stratum.language, 20)))
        .collect_vec();
    let mut warning = format!(
        "{share} of your work is beyond this model: no attempt by {model} is live in {}. That work is not free of \
         risk: use another model for it.",
        listed(&places)
    );
    if calibration.exposure.is_some() {
        warning += " The figures assume that it is all defective, and is caught like the rest.";
    }
    Some(warning)
}

/// Returns `None` where no practice was measured.
pub fn measured(calibration: &Calibration) -> Option<String> {
    if calibration.practices.is_empty() {
        return None;
    }
    let cell = |quantity: Option<SourcedNumber>| quantity.map_or("-".to_owned(), figure_with_interval);
    let mut rows = vec![header(&["practice", "coverage of logic errors", "c_res"])];
    for (name, measured) in &calibration.practices {
        rows.push(vec![label(name, 64), cell(measured.coverage), cell(measured.c_res)]);
    }
    let heading = format!("Measured on {}, for one function", label(&calibration.model, 100));
    let key = "Intervals are 95%. c_res is measured counts times the run's assumed minutes.".to_owned();
    Some(format!("{heading}\n{}\n{}", table(1, rows), paragraphs([key], "  ")))
}

/// Leaves out the note with which the advice opens.
pub fn notes(advice: &Advice) -> Option<String> {
    let opening = advice.beyond_model();
    let notes = advice.notes.iter().filter(|&note| Some(note) != opening.as_ref()).cloned().collect_vec();
    if notes.is_empty() {
        return None;
    }
    Some(format!("Notes\n{}", paragraphs(notes, "  ")))
}
