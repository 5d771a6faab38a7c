//! One version in words. The terminal and the report page lay out the same parts.

use itertools::Itertools;
use nxlab_core::text::{escaped, excerpt};
use nxlab_engine::record::{FailingExample, Source, VersionDetails};
use nxlab_exec::language::CompilerError;
use nxlab_stats::{Matrix, Version};
use serde::Serialize;

use super::prose::{counted, label};

/// Of a compiler's, where one slip can cause hundreds.
const MAX_ERRORS: usize = 20;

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
    pub fn new(matrix: &Matrix, entry: &Version, details: &VersionDetails, most_chars: usize) -> Self {
        let (source, mut parts) = (&details.source, Vec::new());
        let is_sorted_by_size = details.failures.iter().all(|example| example.arguments.is_some());
        let failures = match (entry.has_reference, is_sorted_by_size) {
            (true, true) => "Smallest failing inputs",
            (true, false) => "First failing inputs",
            (false, _) => "Its answers where the versions split, or one breaks a check",
        };
        let examples = [
            (failures, &details.failures),
            ("Smallest inputs on which native and Wasm diverge", &details.divergences),
            ("What the fuzzer found", &details.fuzz_failures),
        ];
        for (heading, own) in examples.into_iter().filter(|(_, own)| !own.is_empty()) {
            let cases = own.iter().map(|example| case(example, most_chars)).collect();
            parts.push(Part { heading: heading.to_owned(), body: Body::Cases(cases) });
        }
        parts.extend(source.first_panic.iter().map(|message| Part {
            heading: "Its first panic or exception".to_owned(),
            body: Body::Messages(vec![escaped(message)]),
        }));
        parts.extend(source.errors.as_ref().map(|errors| {
            let cut = (errors.len() > MAX_ERRORS).then(|| format!(" (the first {MAX_ERRORS} of {})", errors.len()));
            let messages = errors.iter().take(MAX_ERRORS).map(|error| message(error, most_chars)).collect();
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

fn verdict(matrix: &Matrix, entry: &Version, source: &Source, most_chars: usize) -> String {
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

fn case(example: &FailingExample, most_chars: usize) -> Vec<(&'static str, String)> {
    let ending = |how: &str| example.field("detail").map_or(how.to_owned(), |detail| format!("{how} ({detail})"));
    let actual = match example.field("kind") {
        Some("crash") if example.field("detail") == Some("wrong_type") => Some("a value of another type".to_owned()),
        Some("crash") => Some(ending("a crash")),
        Some("timeout") => Some(ending("a time-out")),
        _ if example.field("native").is_some() => None,
        _ => Some(example.field("output").unwrap_or("not on record").to_owned()),
    };
    let number = example.input.filter(|_| example.arguments.is_none()).map(|input| input.to_string());
    let lines = [
        ("input", number.as_deref()),
        ("arguments", example.arguments.as_deref()),
        ("expected", example.expected.as_deref()),
        ("actual", actual.as_deref()),
        ("native", example.field("native")),
        ("Wasm", example.field("wasm")),
        ("breaks", example.field("broken")),
    ];
    lines.into_iter().filter_map(|(name, value)| Some((name, excerpt(&escaped(value?), most_chars)))).collect()
}

fn message(error: &CompilerError, most_chars: usize) -> String {
    let place = match (error.file.as_deref(), error.line) {
        (Some(file), Some(line)) if file.starts_with("version") => format!("line {line}: "),
        (Some(file), _) if file.starts_with("entry") => "where the lab calls it: ".to_owned(),
        _ => String::new(),
    };
    place + &error.message.lines().map(|line| excerpt(&escaped(line), most_chars)).take(MAX_ERRORS).join("\n")
}
