//! What the check of a proof says.

use std::path::Path;

use itertools::Itertools;
use nxlab_core::text::{excerpt, word};
use serde_json::{Value as Json, json};

use super::gate;
use crate::evidence::GateOutcome;
use crate::{FileChange, ProofFault, ProofReport, ProofStatus, ProofSummary, Risk};

const COMMIT_CHARS: usize = 12;

pub fn text(report: &ProofReport) -> String {
    let path = report.path.display();
    match &report.status {
        ProofStatus::Refused(faults) => {
            let faults = faults.iter().map(fault_text).join("\n  ");
            format!("fail: {path} doesn't hold.\n  {faults}\n  help: run the gate again")
        }
        ProofStatus::Holds(summary) => format!("{path} holds: {}", summary_text(summary)),
        ProofStatus::Rerun(rerun) => {
            let conclusion = match report.outcome() {
                GateOutcome::Pass => format!("{path} holds, and the rerun bears it out."),
                GateOutcome::Fail => format!("fail: {path} doesn't hold, since a candidate that it names fails."),
                GateOutcome::Inconclusive | GateOutcome::Bypass => {
                    format!("inconclusive: {path} could not be borne out.")
                }
            };
            format!("{}\n{conclusion}", gate::text(rerun))
        }
    }
}

pub fn json(report: &ProofReport) -> Json {
    let verdict = report.outcome();
    match &report.status {
        ProofStatus::Refused(faults) => {
            let changed = faults.iter().map(fault_text).collect_vec();
            json!({"verdict": verdict, "changed": changed, "rerun": null})
        }
        ProofStatus::Holds(_) => json!({"verdict": verdict, "changed": [], "rerun": null}),
        ProofStatus::Rerun(rerun) => json!({"verdict": verdict, "changed": [], "rerun": gate::json(rerun)}),
    }
}

pub(crate) fn lighter_than_its_risk(risk: Risk) -> String {
    let mode = word(risk.mode());
    format!("the risk called for {mode} mode. --mode {mode} demands it.")
}

fn summary_text(summary: &ProofSummary) -> String {
    let mode = word(summary.mode);
    let inputs = summary.inputs;
    let files = summary.files.iter().map(|file| file.display()).join(", ");
    let caveat = if summary.survivors_disagree { " They disagree with each other." } else { "" };
    format!("nothing has changed since {mode} mode found no counterexample in {inputs} inputs for {files}.{caveat}")
}

fn fault_text(fault: &ProofFault) -> String {
    match fault {
        ProofFault::Missing => "there is no such file".to_owned(),
        ProofFault::Malformed(reason) => format!("the file is no proof: {}", excerpt(reason, 200)),
        ProofFault::Edited => "the proof was edited".to_owned(),
        ProofFault::FileChanged { file, change } => format!("{} {}", file_text(file), change_text(*change)),
        ProofFault::CorpusAltered(line) => line.fault.clone(),
        ProofFault::TargetUnreadable(error) => format!("the target no longer loads: {error}"),
        ProofFault::CommitChanged { then, now } => {
            // Anyone can write a proof, so its commit may hold any text.
            let then = excerpt(&commit_text(then.as_deref()), COMMIT_CHARS);
            format!("the commit was {then}, and is {}", commit_text(now.as_deref()))
        }
        ProofFault::ToolchainChanged { tool, then, now } => {
            let then = release_text(then.as_deref());
            let now = release_text(now.as_deref());
            format!("{} was {then}, and is {now}", excerpt(tool, 40))
        }
        ProofFault::FailedSince { file, run } => format!("{} has since failed, in run {run}", file_text(file)),
        ProofFault::FalseNegative { run } => format!("its run, {run}, is marked false-negative"),
        ProofFault::ModeTooLight { mode, min_mode } => {
            format!("it is of {} mode, and --mode asks for {}", word(mode), word(min_mode))
        }
    }
}

fn file_text(file: &Path) -> String {
    excerpt(&file.to_string_lossy(), 300)
}

fn change_text(change: FileChange) -> &'static str {
    match change {
        FileChange::Added => "is new",
        FileChange::Removed => "is gone",
        FileChange::Edited => "has changed",
    }
}

fn commit_text(commit: Option<&str>) -> String {
    match commit {
        Some(commit) => commit.chars().take(COMMIT_CHARS).collect(),
        None => "none".to_owned(),
    }
}

fn release_text(release: Option<&str>) -> String {
    match release {
        Some(release) => excerpt(release, 40),
        None => "absent".to_owned(),
    }
}
