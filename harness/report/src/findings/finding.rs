//! One finding, with each version's answer.

use itertools::Itertools;
use nxlab_core::text::visible;
use nxlab_engine::diff::{BrokenCheck, DiffFinding, FindingKind, ShownAnswer, VersionAnswer};
use serde_json::{Value as Json, json};

use crate::prose::{MAX_CHARS, counted, label, printable};

/// An answer that is shown from its middle keeps so many characters before the first difference.
const CHARS_BEFORE_A_DIFFERENCE: usize = 60;

/// The versions whose answers read the same.
struct AnswerLine {
    names: String,
    answer: String,
}

pub fn finding_json(finding: &DiffFinding, promotion: Option<String>) -> Json {
    json!({
        "input": finding.input,
        "kind": finding.kind,
        "answers": finding.answers.iter().map(version_answer_json).collect_vec(),
        "inputs": finding.inputs,
        "depends_on_order": finding.depends_on_order,
        "minimal": finding.is_minimal,
        "promote": promotion,
    })
}

fn version_answer_json(given: &VersionAnswer) -> Json {
    let mut json = json!(given.answer);
    json["file"] = json!(given.version);
    json["substrate"] = json!(given.substrate);
    json["broken"] = given.broken.iter().map(broken_check_json).collect();
    json
}

fn broken_check_json(broken: &BrokenCheck) -> Json {
    json!({
        "check": broken.check,
        "varied_input": broken.varied.as_ref().map(|varied| &varied.input),
        "varied_answer": broken.varied.as_ref().map(|varied| &varied.answer),
    })
}

pub fn finding_text(finding: &DiffFinding, number: usize, replay_command: &str, promotion: Option<String>) -> String {
    let what = match finding.kind {
        FindingKind::Split => "the answers differ",
        FindingKind::Rounding => "the answers differ in their last digits",
        FindingKind::BrokenCheck => "a check of the target is broken",
        FindingKind::NoAnswer => "no file answers this valid input",
    };
    let mut lines = vec![format!("{number}. {}: {what}", label(&finding.call, MAX_CHARS))];
    let groups = answer_groups(&finding.answers);
    let width = groups.iter().map(|group| group.names.chars().count()).max().unwrap_or(0);
    for AnswerLine { names, answer } in groups {
        lines.push(format!("     {names:width$}  {answer}"));
    }
    lines.push(format!("   Seen on {}. {}", counted(finding.inputs, "input"), how_to_replay(finding, replay_command)));
    if let Some(command) = promotion {
        lines.push(format!("   To keep it: {}", printable(command)));
    }
    lines.join("\n")
}

/// The groups are in order of first appearance. A version is named with its substrates only where those disagree.
fn answer_groups(answers: &[VersionAnswer]) -> Vec<AnswerLine> {
    let mut named = Vec::new();
    for of_one_version in answers.chunk_by(|a, b| a.version == b.version) {
        let name = label(&of_one_version[0].version, 100);
        if of_one_version.iter().tuple_windows().all(|(a, b)| read_alike(&a.answer, &b.answer)) {
            named.push((name, &of_one_version[0]));
            continue;
        }
        for given in of_one_version.iter().take(2) {
            named.push((format!("{name} ({})", given.substrate.name()), given));
        }
    }
    let mut groups: Vec<AnswerLine> = Vec::new();
    let skipped = chars_to_skip(answers);
    for (name, given) in named {
        let answer = version_answer_text(given, skipped);
        match groups.iter_mut().find(|group| group.answer == answer) {
            Some(group) => group.names = format!("{}, {name}", group.names),
            None => groups.push(AnswerLine { names: name, answer }),
        }
    }
    groups
}

/// The substrates word a crash or an exception differently, so its message doesn't count.
fn read_alike(a: &ShownAnswer, b: &ShownAnswer) -> bool {
    (a.kind, &a.value, &a.raised, &a.leaves) == (b.kind, &b.value, &b.raised, &b.leaves)
}

/// Long answers may differ only past the part that is shown. Each long one then starts just before that place.
fn chars_to_skip(answers: &[VersionAnswer]) -> usize {
    let texts = answers.iter().map(|given| &given.answer.text).unique().collect_vec();
    let shared_start = |a: &str, b: &str| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    let shared_starts = texts.iter().tuple_combinations().map(|(a, b)| shared_start(a, b));
    let hidden_difference = shared_starts.filter(|&shared| shared >= MAX_CHARS).min();
    hidden_difference.map_or(0, |position| position - CHARS_BEFORE_A_DIFFERENCE)
}

fn version_answer_text(given: &VersionAnswer, skipped: usize) -> String {
    let text = match given.answer.text.char_indices().nth(skipped) {
        Some((start, _)) if skipped > 0 => format!("…{}", &given.answer.text[start..]),
        _ => given.answer.text.clone(),
    };
    let mut parts = vec![label(&text, MAX_CHARS)];
    for BrokenCheck { check, varied } in &given.broken {
        parts.push(match varied {
            Some(varied) => {
                format!(
                    "breaks {check}, as {} gives {}",
                    label(&varied.call, MAX_CHARS),
                    label(&varied.answer.text, MAX_CHARS)
                )
            }
            None => format!("breaks {check}"),
        });
    }
    parts.join("; ")
}

/// Returns the answers of the first and the last version, each from just before the place where they differ.
pub fn first_and_last_answers(finding: &DiffFinding, max_chars: usize) -> [String; 2] {
    let mut measured = finding.answers.chunk_by(|a, b| a.version == b.version).map(|given| &given[0].answer.text);
    let (first, last) =
        (measured.next().cloned().unwrap_or_default(), measured.next_back().cloned().unwrap_or_default());
    let shared = first.chars().zip(last.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared >= max_chars { shared - max_chars / 2 } else { 0 };
    let mark = if skipped > 0 { "…" } else { "" };
    [first, last].map(|text| format!("{mark}{}", label(&text.chars().skip(skipped).collect::<String>(), max_chars)))
}

pub fn how_to_replay(finding: &DiffFinding, replay_command: &str) -> String {
    if finding.depends_on_order {
        return "It depends on the order of calls, and doesn't show alone: a file keeps state.".to_owned();
    }
    match shlex::try_quote(&visible(&finding.input)) {
        Ok(quoted) if quoted.len() <= MAX_CHARS => format!("To replay it: {replay_command} --input {quoted}"),
        _ => "--json gives the whole input.".to_owned(),
    }
}
