//! What the corpus commands say: the list of checks, what became of a new one, and a release.

use std::collections::HashSet;

use itertools::Itertools;
use nxlab_core::problem::corpus::Entry;
use nxlab_core::problem::{Case, Problem};
use nxlab_core::text::visible;
use nxlab_report::prose::{call, counted, label};
use serde_json::{Value as Json, json};

use crate::Mode;
use crate::corpus::{AddCheckReport, AddCheckStatus, CheckFailure, CorpusLog, StoredCheck};
use crate::gate::Candidate;

pub(crate) const REFERENCE_FAILS: &str = "that is the reference. Until it is mended, the gate is inconclusive.";

/// A check in the log, in force or not.
struct ListedCheck<'a> {
    entry: &'a Entry,
    input: &'a Json,
    release: Option<&'a Entry>,
}

fn listed_checks(log: &CorpusLog) -> Vec<ListedCheck<'_>> {
    let mut checks = Vec::new();
    for entry in &log.entries {
        if let Some(input) = &entry.line.input {
            let release = entry.released_by.map(|position| &log.entries[position]);
            checks.push(ListedCheck { entry, input, release });
        }
    }
    checks
}

/// Returns the releases that retire no line of the log, because that line is gone.
fn releases_of_deleted_lines(log: &CorpusLog) -> Vec<&Entry> {
    let matched: HashSet<usize> = log.entries.iter().filter_map(|entry| entry.released_by).collect();
    let mut releases = Vec::new();
    for (position, entry) in log.entries.iter().enumerate() {
        if entry.line.release.is_some() && !matched.contains(&position) {
            releases.push(entry);
        }
    }
    releases
}

pub fn list_json(log: &CorpusLog) -> Json {
    let checks = listed_checks(log).iter().map(check_json).collect_vec();
    let released_lost = releases_of_deleted_lines(log).into_iter().map(|entry| &entry.line).collect_vec();
    json!({"checks": checks, "released_lost": released_lost, "lapses": log.altered_lines})
}

fn check_json(check: &ListedCheck) -> Json {
    let mut json = json!(check.entry.line);
    json["id"] = json!(check.entry.id);
    json["released"] = json!(check.release.map(|release| &release.line));
    json
}

pub fn list_text(log: &CorpusLog) -> String {
    let mut lines = listed_checks(log).iter().map(check_text).collect_vec();
    for release in releases_of_deleted_lines(log) {
        let id = label(release.line.release.as_deref().unwrap_or_default(), 40);
        lines.push(format!("{id}  (the line is gone)\n    released: {}", reason(release)));
    }
    let in_force = log.entries.iter().filter_map(Entry::standing_input).count();
    let released = log.entries.iter().filter_map(|entry| entry.line.release.as_ref()).unique().count();
    lines.push(format!("{} in force, and {released} released.", counted(in_force, "check")));
    lines.extend(log.altered_lines.iter().map(|line| line.fault.clone()));
    lines.join("\n")
}

fn check_text(check: &ListedCheck) -> String {
    let entry = check.entry;
    let mut text = format!("{}  {}", label(&entry.id, 40), label(&visible(check.input), 200));
    if let Some(expect) = &entry.line.expect {
        text += &format!(" → {}", label(&visible(expect), 200));
    }
    let seen_to_fail = match &entry.line.failed_on {
        Some(failed_on) => format!("{} {}", label(&failed_on.file, 100), label(&failed_on.how, 300)),
        None => "written by hand, and never seen to fail".to_owned(),
    };
    text += &format!("\n    {}; {seen_to_fail}", reason(entry));
    if let Some(release) = check.release {
        text += &format!("\n    released: {}", reason(release));
    }
    text
}

fn reason(entry: &Entry) -> String {
    label(entry.line.why.as_deref().unwrap_or_default(), 300)
}

pub fn addition_json(report: &AddCheckReport) -> Json {
    match &report.status {
        AddCheckStatus::Stored { check, failure } => json!({
            "added": check.is_new,
            "id": check.id,
            "failed_on": failure.candidate.name,
            "how": failure.counterexample.how(&report.problem),
        }),
        AddCheckStatus::Refused { .. } => json!({"added": false, "id": null, "failed_on": null, "how": null}),
    }
}

pub fn addition_text(report: &AddCheckReport) -> String {
    match &report.status {
        AddCheckStatus::Stored { check, failure } => stored_text(&report.problem, check, failure),
        AddCheckStatus::Refused { case, candidates } => refusal_text(&report.problem, case, candidates),
    }
}

fn stored_text(problem: &Problem, check: &StoredCheck, failure: &CheckFailure) -> String {
    let headline = if check.is_new {
        format!("Added {}", check.id)
    } else {
        format!("The corpus has it already, as {}", label(&check.id, 40))
    };
    let file = label(&failure.candidate.name, 200);
    let call = call(&problem.signature, &failure.counterexample.input);
    let mut text = format!("{headline}. In {file}, {call} {}.", failure.counterexample.how(problem));
    if failure.mode != Mode::Light {
        text += "\nLight mode doesn't show this fault. Standard and full do.";
    }
    text
}

fn refusal_text(problem: &Problem, case: &Case, candidates: &[Candidate]) -> String {
    let files = candidates.iter().map(|candidate| label(&candidate.name, 200)).join(" or ");
    let advice = if problem.reference().is_none() && case.expect.is_none() {
        "no reference gives the right answer, so state it with --expect"
    } else {
        "give --fails-on an implementation that has the fault"
    };
    format!(
        "Refused: the check doesn't fail on {files}, and one that was never seen to fail proves nothing.\n  \
         help: {advice}"
    )
}

pub fn release_json(id: &str) -> Json {
    json!({"released": id})
}

pub fn release_text(id: &str) -> String {
    format!("Released {id}: it no longer runs.")
}
