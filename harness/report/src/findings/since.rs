//! What `diff --since` found: one line for each function, for people and as JSON.

use itertools::Itertools;
use nxlab_engine::diff::{DiffNote, DiffResults};
use nxlab_engine::search::{Caveat, TypeSource};
use nxlab_engine::since::{ACCEPTED_FILE, FunctionResult, Outcome, SinceResults, Status};
use serde_json::{Value as Json, json};

use super::coverage::{brief_unreached_text, unreached_json, unreached_text};
use super::finding::{first_and_last_answers, how_to_replay};
use super::notes::never_varied;
use super::{DiffReport, verdict_word};
use crate::prose::{counted, label};

/// A line shows this much of a call or an answer, and a few times as much of a reason.
const MAX_CHARS: usize = 120;
/// A longer name doesn't push the other lines' text to the right.
const MAX_ALIGNED_CHARS: usize = 60;
const STATUSES: [Status; 4] = [Status::Differs, Status::Same, Status::Accepted, Status::Skipped];

pub struct SinceReport<'a> {
    pub results: &'a SinceResults,
    pub revision: &'a str,
    /// Returns the command that compares a function in these two files.
    pub replay_command: &'a dyn Fn(&[String; 2], &str) -> String,
}

pub(super) fn status_word(status: Status) -> &'static str {
    match status {
        Status::Same => "same",
        Status::Differs => "differs",
        Status::Accepted => "accepted",
        Status::Skipped => "skipped",
    }
}

impl SinceReport<'_> {
    pub fn text(&self) -> String {
        let functions = &self.results.functions;
        let revision = label(self.revision, MAX_CHARS);
        if functions.is_empty() {
            return format!("No function has changed since {revision}.");
        }
        let width = functions
            .iter()
            .map(|it| it.id.chars().count())
            .filter(|width| *width <= MAX_ALIGNED_CHARS)
            .max()
            .unwrap_or(0);
        let line = |function: &FunctionResult| {
            format!(
                "{:8}  {:width$}  {}",
                status_word(function.status()),
                label(&function.id, 4 * MAX_CHARS),
                detail(function)
            )
        };
        let mut paragraphs = Vec::from_iter(self.unreached_changes());
        paragraphs.push(functions.iter().map(line).join("\n"));
        let differing = functions.iter().filter(|function| function.status() == Status::Differs).collect_vec();
        if !differing.is_empty() {
            paragraphs.push(differing.iter().filter_map(|function| self.replay(function)).join("\n"));
            let entries = differing.iter().map(|function| accepting_entry(function)).join("\n\n");
            paragraphs.push(format!(
                "To accept an intended change, add its entry to {ACCEPTED_FILE}, with the reason:\n\n{entries}"
            ));
        }
        let counts =
            STATUSES.map(|status| (self.results.count(status), status)).into_iter().filter(|(count, _)| *count > 0);
        let mut counts = counts.map(|(count, status)| format!("{count} {}", status_word(status)));
        let has_run = functions.iter().any(|function| matches!(function.outcome, Outcome::Compared { .. }));
        let ending = if has_run && !self.results.ran_on_wasm { " All ran natively, and none on Wasm." } else { "" };
        paragraphs.push(format!("Since {revision}: {}.{ending}", counts.join(", ")));
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.join("\n\n")
    }

    pub fn json(&self) -> Json {
        let function_json = |function: &FunctionResult| {
            let (reason, remedy) = why_skipped(function).unzip();
            json!({
                "function": function.id,
                "file": function.file.to_string_lossy(),
                "name": function.name,
                "status": status_word(function.status()),
                "detail": detail(function),
                "reason": reason,
                "remedy": remedy,
                "change": function.change_id,
                "through": function.through,
                "comparison": self.comparison(function, |report| report.json()),
            })
        };
        json!({
            "revision": self.revision,
            "functions": self.results.functions.iter().map(function_json).collect_vec(),
            "changed_lines_never_ran": unreached_json(&self.results.unreached_changes),
            "verdict": verdict_word(self.results.verdict()),
        })
    }

    fn unreached_changes(&self) -> Option<String> {
        let lines = unreached_text(&self.results.unreached_changes)?;
        let mut traced = self.results.functions.iter().filter_map(FunctionResult::coverage);
        let is_whole = traced.all(|coverage| coverage.untraced_inputs == 0 && !coverage.files.is_empty());
        let caveat = if is_whole { "" } else { " Some calls could not be traced, and may have run it." };
        Some(format!("Changed code never ran: {lines}.{caveat}"))
    }

    /// Gives `render` the report that `diff` would make of the function, if it ran.
    pub(super) fn comparison<T>(&self, function: &FunctionResult, render: fn(&DiffReport) -> T) -> Option<T> {
        let Outcome::Compared { results, files } = &function.outcome else { return None };
        let replay_command = &(self.replay_command)(files, &function.name);
        Some(render(&DiffReport { results, replay_command, target_folder: None, files: &[], function: None }))
    }

    fn replay(&self, function: &FunctionResult) -> Option<String> {
        let Outcome::Compared { results, files } = &function.outcome else { return None };
        let advice = how_to_replay(results.findings.first()?, &(self.replay_command)(files, &function.name));
        Some(format!("{}: {advice}", label(&function.name, MAX_CHARS)))
    }
}

pub(super) fn accepting_entry(function: &FunctionResult) -> String {
    format!("[[accepted]]\nfunction = {}\nchange = \"{}\"\nwhy = \"\"", json!(function.id), function.change_id)
}

/// Returns what the line says after the function's name.
pub(super) fn detail(function: &FunctionResult) -> String {
    if let Some(why) = &function.accepted {
        return label(why, 3 * MAX_CHARS);
    }
    if let Some((reason, remedy)) = why_skipped(function) {
        return format!("{}; {remedy}", label(&reason, 3 * MAX_CHARS));
    }
    let mut parts = match &function.outcome {
        Outcome::Compared { results, .. } => what_was_seen(results),
        Outcome::Broken(reason) | Outcome::Skipped { reason, .. } => {
            vec![format!("it ran before, and now {}", label(reason, 3 * MAX_CHARS))]
        }
    };
    if let Some(coverage) = function.coverage().filter(|_| function.status() == Status::Same) {
        let unreached = brief_unreached_text(&coverage.unreached().collect_vec(), MAX_CHARS * 2 / 3);
        parts.extend(unreached.map(|lines| format!("{lines} never ran")));
        if coverage.files.is_empty() {
            parts.push("which lines ran is not known".to_owned());
        }
    }
    if !function.through.is_empty() {
        parts.push(format!("it may use {}", label(&function.through.join(", "), MAX_CHARS)));
    }
    parts.join("; ")
}

/// Returns the reason and the remedy.
fn why_skipped(function: &FunctionResult) -> Option<(String, String)> {
    let results = match &function.outcome {
        Outcome::Skipped { reason, remedy } => return Some((reason.clone(), remedy.clone())),
        Outcome::Compared { results, .. } if function.status() == Status::Skipped => results,
        _ => return None,
    };
    let (reason, remedy) = match &results.tally.why_inconclusive {
        Some(reason) if reason.contains("sandbox") => {
            (reason.clone(), "keep its input and output apart from its logic")
        }
        Some(reason) => (reason.clone(), "cover it with a test of your own"),
        None if results.has_only_raised() => {
            ("every call raised".to_owned(), "show a valid call in its docstring or a test")
        }
        None if results.notes.iter().any(|note| matches!(note, DiffNote::OutOfTime { .. })) => {
            ("no call ended with an answer in the time allowed".to_owned(), "raise --seconds")
        }
        None => ("no call ended with an answer".to_owned(), "show a valid call in its docstring or a test"),
    };
    Some((reason, remedy.to_owned()))
}

fn what_was_seen(results: &DiffResults) -> Vec<String> {
    let mut parts = Vec::new();
    let mut add = |words: &str, names: Vec<&str>| {
        if !names.is_empty() {
            parts.push(format!("{words} {}", label(&names.iter().unique().join(", "), MAX_CHARS)));
        }
    };
    let notes = &results.notes;
    add("never varied:", notes.iter().filter_map(never_varied).collect());
    add("never used:", notes.iter().filter_map(unused_member).collect());
    add("type assumed:", notes.iter().filter_map(assumed_parameter).collect());

    let tally = &results.tally;
    let mut first = format!("on {}", counted(tally.compared, "input"));
    if tally.raised > 0 {
        first += &format!(", of which {} raised", tally.raised);
    }
    let uncompared = tally.nobody_answers + tally.too_slow;
    if let Some(finding) = results.findings.first() {
        let [old, new] = first_and_last_answers(finding, MAX_CHARS);
        first = format!("{}  was: {old}  now: {new}", label(&finding.call, 2 * MAX_CHARS));
    } else if uncompared > 0 {
        parts.insert(0, format!("{uncompared} more could not be compared"));
    }
    [vec![first], parts].concat()
}

fn unused_member(note: &DiffNote) -> Option<&str> {
    match note {
        DiffNote::Caveat(Caveat::NeverCalled { member, .. }) | DiffNote::NeverReturned { member } => Some(member),
        _ => None,
    }
}

fn assumed_parameter(note: &DiffNote) -> Option<&str> {
    match note {
        DiffNote::Caveat(Caveat::GuessedType { parameter, source: TypeSource::Assumption, .. }) => Some(parameter),
        _ => None,
    }
}
