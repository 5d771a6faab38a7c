//! One version in words. The terminal and the report page lay out the same parts.

use itertools::Itertools;
use serde::Serialize;

use super::prose::{counted, label};
use crate::language::CompilerError;
use crate::record::{Dossier, Entry, Exhibit, Matrix, Source};
use crate::text::{escaped, excerpt};

/// Of a compiler's, where one slip can cause hundreds.
const MOST_ERRORS: usize = 20;

#[derive(Serialize)]
pub struct Account {
    verdict: String,
    parts: Vec<Part>,
}

#[derive(Serialize)]
struct Part {
    heading: String,
    #[serde(flatten)]
    body: Body,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Body {
    /// Each is a few names with their values.
    Cases(Vec<Vec<(&'static str, String)>>),
    Messages(Vec<String>),
    /// With numbered lines, which messages refer to.
    Code(String),
    Text(String),
    /// Why there is nothing.
    Absent(&'static str),
}

impl Account {
    /// No text is longer than `most_chars`, and a heading says where a reply or code is cut.
    pub fn new(matrix: &Matrix, entry: &Entry, dossier: &Dossier, most_chars: usize) -> Self {
        let (source, mut parts) = (&dossier.source, Vec::new());
        let is_sorted_by_size = dossier.failures.iter().all(|exhibit| exhibit.arguments.is_some());
        let failures = match (entry.has_reference, is_sorted_by_size) {
            (true, true) => "Smallest failing inputs",
            (true, false) => "First failing inputs",
            (false, _) => "Its answers where the versions split, or one breaks a check",
        };
        let exhibits = [
            (failures, &dossier.failures),
            ("Smallest inputs on which native and Wasm diverge", &dossier.divergences),
            ("What the fuzzer found", &dossier.fuzz_failures),
        ];
        for (heading, own) in exhibits.into_iter().filter(|(_, own)| !own.is_empty()) {
            let cases = own.iter().map(|exhibit| case(exhibit, most_chars)).collect();
            parts.push(Part { heading: heading.to_owned(), body: Body::Cases(cases) });
        }
        parts.extend(source.first_panic.iter().map(|message| Part {
            heading: "Its first panic or exception".to_owned(),
            body: Body::Messages(vec![escaped(message)]),
        }));
        parts.extend(source.errors.as_ref().map(|errors| {
            let cut = (errors.len() > MOST_ERRORS).then(|| format!(" (the first {MOST_ERRORS} of {})", errors.len()));
            let messages = errors.iter().take(MOST_ERRORS).map(|error| message(error, most_chars)).collect();
            Part { heading: format!("Compiler's message{}", cut.unwrap_or_default()), body: Body::Messages(messages) }
        }));
        let text = |heading: &str, text: &str, body: fn(String) -> Body| {
            let (all, kept) = (text.chars().count(), text.chars().take(most_chars).collect());
            let cut = (all > most_chars).then(|| format!(" (the first {most_chars} of {all} characters)"));
            Part { heading: format!("{heading}{}", cut.unwrap_or_default()), body: body(kept) }
        };
        let absent = |heading: &str, why| Part { heading: heading.to_owned(), body: Body::Absent(why) };
        parts.extend(source.code.as_ref().map(|code| text("Extracted code", code, Body::Code)));
        parts.push(match source.reply.as_deref() {
            Some("") => absent("Raw reply", "It is empty."),
            Some(reply) => text("Raw reply", reply, Body::Text),
            None => absent("Raw reply", "It is not on record in this folder."),
        });
        Self { verdict: verdict(matrix, entry, source, most_chars), parts }
    }

    /// A model's lines stand behind a rule, so that none can pass for ours.
    pub fn text(&self, version: &str) -> String {
        let parts = self.parts.iter().map(|Part { heading, body }| {
            let body = match body {
                Body::Cases(cases) => {
                    let line = |(name, value): &(&str, String)| format!("  {name:9} {value}");
                    cases.iter().map(|case| case.iter().map(line).join("\n")).join("\n\n")
                }
                Body::Messages(messages) => ruled(&messages.join("\n"), |_| String::new()),
                Body::Code(code) => ruled(code, |line| line.to_string()),
                Body::Text(text) => ruled(text, |_| String::new()),
                Body::Absent(why) => format!("  {why}"),
            };
            format!("{heading}\n{body}")
        });
        [format!("{}\n{}", label(version, 500), self.verdict)].into_iter().chain(parts).join("\n\n")
    }
}

fn ruled(text: &str, margin: fn(usize) -> String) -> String {
    let ruled = |(number, line): (usize, &str)| {
        format!("{:>4} | {}", margin(number), line.split('\t').map(escaped).join("\t")).trim_end().to_owned()
    };
    (1..).zip(text.lines()).map(ruled).join("\n")
}

fn verdict(matrix: &Matrix, entry: &Entry, source: &Source, most_chars: usize) -> String {
    let (all, cause) = (counted(entry.inputs.unwrap_or_default(), "input"), matrix.label("cause", entry));
    let status = match (entry.is_live, entry.has_reference, entry.failures) {
        (false, ..) if cause.is_empty() => "Dead.".to_owned(),
        (false, ..) => format!("Dead, with the cause {}.", label(cause, 100)),
        (_, false, _) => format!("Live. It ran on {all}, with no reference to judge it by."),
        (_, _, 0) => format!("Live. It fails none of {all}."),
        (_, _, failures) => format!("Live. It fails {failures} of {all}."),
    };
    let count = |column, what: &str| {
        let count = matrix.count(column, entry).filter(|&count| count > 0)?;
        Some(format!("{what} on {}.", counted(count, "input")))
    };
    let repeats_the_first_error = cause == "compile_error" && source.errors.is_some();
    let notes = Some(matrix.label("notes", entry)).filter(|notes| !notes.is_empty() && !repeats_the_first_error);
    let further = [
        count("checks_broken", "It breaks a check"),
        count("divergences", "Native and Wasm diverge"),
        (matrix.label("fuzzed", entry) == "fell").then(|| "It fell to the fuzzer.".to_owned()),
        notes.map(|notes| format!("Note: {}", escaped(&excerpt(notes, most_chars)))),
    ];
    [status].into_iter().chain(further.into_iter().flatten()).join(" ")
}

fn case(exhibit: &Exhibit, most_chars: usize) -> Vec<(&'static str, String)> {
    let ending = |how: &str| exhibit.field("detail").map_or(how.to_owned(), |detail| format!("{how} ({detail})"));
    let actual = match exhibit.field("kind") {
        Some("crash") if exhibit.field("detail") == Some("wrong_type") => Some("a value of another type".to_owned()),
        Some("crash") => Some(ending("a crash")),
        Some("timeout") => Some(ending("a time-out")),
        _ if exhibit.field("native").is_some() => None,
        _ => Some(exhibit.field("output").unwrap_or("not on record").to_owned()),
    };
    let number = exhibit.input.filter(|_| exhibit.arguments.is_none()).map(|input| input.to_string());
    let lines = [
        ("input", number.as_deref()),
        ("arguments", exhibit.arguments.as_deref()),
        ("expected", exhibit.expected.as_deref()),
        ("actual", actual.as_deref()),
        ("native", exhibit.field("native")),
        ("Wasm", exhibit.field("wasm")),
        ("breaks", exhibit.field("broken")),
    ];
    lines.into_iter().filter_map(|(name, value)| Some((name, excerpt(&escaped(value?), most_chars)))).collect()
}

fn message(error: &CompilerError, most_chars: usize) -> String {
    let place = match (error.file.as_deref(), error.line) {
        (Some(file), Some(line)) if file.starts_with("version") => format!("line {line}: "),
        (Some(file), _) if file.starts_with("entry") => "where the lab calls it: ".to_owned(),
        _ => String::new(),
    };
    place + &error.message.lines().map(|line| excerpt(&escaped(line), most_chars)).take(MOST_ERRORS).join("\n")
}
