//! A target's corpus, and what became of a new check.

use std::collections::HashSet;

use itertools::Itertools;
use nxlab_core::problem::corpus::Entry;
use nxlab_core::problem::{Case, Problem};
use nxlab_core::text::visible;
use nxlab_report::prose::{call, counted, label};
use serde_json::{Value as Json, json};

use crate::Mode;
use crate::gate::Candidate;
use crate::growth::{Log, Showing};

fn checks(log: &Log) -> impl Iterator<Item = (&Entry, &Json, Option<&Entry>)> {
    log.entries.iter().filter_map(|it| Some((it, it.line.input.as_ref()?, it.released_by.map(|at| &log.entries[at]))))
}

fn releases_of_lost_lines(log: &Log) -> impl Iterator<Item = &Entry> {
    let used: HashSet<usize> = log.entries.iter().filter_map(|entry| entry.released_by).collect();
    let unused = log.entries.iter().enumerate().filter(move |(at, _)| !used.contains(at));
    unused.map(|(_, entry)| entry).filter(|entry| entry.line.release.is_some())
}

pub fn json(log: &Log) -> Json {
    let checks = checks(log).map(|(entry, _, release)| {
        let mut check = json!(entry.line);
        check["id"] = json!(entry.id);
        check["released"] = json!(release.map(|release| &release.line));
        check
    });
    let lost = releases_of_lost_lines(log).map(|entry| &entry.line).collect_vec();
    json!({"checks": checks.collect_vec(), "released_lost": lost, "lapses": log.lapses})
}

pub fn text(log: &Log) -> String {
    let why = |entry: &Entry| label(entry.line.why.as_deref().unwrap_or_default(), 300);
    let lines = checks(log).map(|(entry, input, release)| {
        let expect = entry.line.expect.as_ref().map(|expect| format!(" → {}", label(&visible(expect), 200)));
        let criterion =
            entry.line.failed_on.as_ref().map_or("written by hand, and never seen to fail".to_owned(), |it| {
                format!("{} {}", label(&it.file, 100), label(&it.how, 300))
            });
        let release = release.map(|release| format!("\n    released: {}", why(release)));
        let (id, input) = (label(&entry.id, 40), label(&visible(input), 200));
        format!(
            "{id}  {input}{}\n    {}; {criterion}{}",
            expect.unwrap_or_default(),
            why(entry),
            release.unwrap_or_default()
        )
    });
    let lost = releases_of_lost_lines(log).map(|entry| {
        let id = label(entry.line.release.as_deref().unwrap_or_default(), 40);
        format!("{id}  (the line is gone)\n    released: {}", why(entry))
    });
    let standing = log.entries.iter().filter_map(Entry::standing_input).count();
    let released = log.entries.iter().filter_map(|entry| entry.line.release.as_ref()).unique().count();
    let total = format!("{} in force, and {released} released.", counted(standing, "check"));
    lines.chain(lost).chain([total]).chain(log.lapses.iter().map(|lapse| lapse.fault.clone())).join("\n")
}

pub fn addition(problem: &Problem, id: &str, is_new: bool, showing: &Showing) -> String {
    let Showing { candidate, counterexample, mode } = showing;
    let head = if is_new { format!("Added {id}") } else { format!("The corpus has it already, as {}", label(id, 40)) };
    let call = call(&problem.signature.function, &counterexample.input.to_json());
    let caveat = if *mode == Mode::Light { "" } else { "\nLight mode doesn't show this fault. Standard and full do." };
    format!("{head}. In {}, {call} {}.{caveat}", label(&candidate.name, 200), counterexample.how(problem))
}

pub fn refusal(problem: &Problem, case: &Case, candidates: &[Candidate]) -> String {
    let files = candidates.iter().map(|candidate| label(&candidate.name, 200)).join(" or ");
    let advice = match (problem.reference(), &case.expect) {
        (None, None) => "no reference gives the right answer, so state it with --expect",
        _ => "give --fails-on an implementation that has the fault",
    };
    format!(
        "Refused: the check doesn't fail on {files}, and one that was never seen to fail proves nothing.\n  \
         help: {advice}"
    )
}
