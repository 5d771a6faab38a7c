//! What a gate run and a bypass say.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::VerdictReport;
use crate::{BypassReport, GateReport, state};

pub fn text(report: &GateReport) -> String {
    verdict(report).text()
}

pub fn json(report: &GateReport) -> Json {
    verdict(report).json()
}

fn verdict(report: &GateReport) -> VerdictReport<'_> {
    VerdictReport {
        target: &report.target,
        run: &report.run,
        assessment: &report.assessment,
        selection: &report.selection,
        function: report.function.as_deref(),
        proof: report.proof.as_deref(),
    }
}

pub fn bypass_text(report: &BypassReport) -> String {
    format!("bypass: recorded as run {}. Nothing was checked, and there is no proof.", report.run.id)
}

pub fn bypass_json(report: &BypassReport) -> Json {
    let run = &report.run;
    json!({"verdict": run.outcome, "target": run.target, "run": run.id})
}

pub(crate) fn read_only_lab(state_folder: &Path) -> String {
    format!(
        "the lab is read-only, so the gate keeps its state in {}. Set {} to choose the folder.",
        state_folder.display(),
        state::VARIABLE
    )
}
