//! One version in words. The terminal and the report page lay out the same parts.

use itertools::Itertools;
use nxlab_core::text::{escaped, excerpt};
use nxlab_engine::record::{ExampleColumn, FailingExample, VersionCode, VersionDetails};
use nxlab_exec::language::CompilerError;
use nxlab_stats::{FuzzResult, Version};
use serde::Serialize;

use super::prose::{counted, label};

/// How many of a compiler's errors are shown, since one slip can cause hundreds.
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
    /// Each case is a few names with their values.
    Cases(Vec<Vec<(&'static str, String)>>),
    Messages(Vec<String>),
    /// Code has numbered lines, which messages refer to.
    Code(String),
    Text(String),
    /// Says why there is nothing.
    Absent(&'static str),
}

impl Account {
    /// No text is longer than `max_chars`, and a heading says where a reply or code is cut.
    pub fn new(version: &Version, details: &VersionDetails, max_chars: usize) -> Self {
        let mut parts = Vec::new();
        let all_examples = [
            (failures_heading(version, &details.failures), &details.failures),
            ("Smallest inputs on which native and Wasm diverge", &details.divergences),
            ("What the fuzzer found", &details.fuzz_failures),
        ];
        for (heading, examples) in all_examples {
            if !examples.is_empty() {
                let cases = examples.iter().map(|example| case(example, max_chars)).collect();
                parts.push(Part::new(heading, Body::Cases(cases)));
            }
        }
        let source = &details.source;
        if let Some(message) = &source.first_panic {
            parts.push(Part::new("Its first panic or exception", Body::Messages(vec![escaped(message)])));
        }
        if let Some(errors) = &source.errors {
            parts.push(Part::of_errors(errors, max_chars));
        }
        let ran_as_it_stands = !version.base_status.is_empty() && source.code.is_some() && source.reply.is_none();
        if let Some(code) = &source.code {
            let heading = if ran_as_it_stands { "Code" } else { "Extracted code" };
            parts.push(Part::of_text(heading, code, Body::Code, max_chars));
        }
        match source.reply.as_deref() {
            Some("") => parts.push(Part::new("Raw reply", Body::Absent("It is empty."))),
            Some(reply) => parts.push(Part::of_text("Raw reply", reply, Body::Text, max_chars)),
            None if ran_as_it_stands => {}
            None => parts.push(Part::new("Raw reply", Body::Absent("It is not on record in this folder."))),
        }
        Self { verdict: verdict(version, source, max_chars), parts }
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

impl Part {
    fn new(heading: &str, body: Body) -> Self {
        Self { heading: heading.to_owned(), body }
    }

    fn of_errors(errors: &[CompilerError], max_chars: usize) -> Self {
        let messages = errors.iter().take(MAX_ERRORS).map(|error| message(error, max_chars)).collect();
        let mut part = Self::new("Compiler's message", Body::Messages(messages));
        if errors.len() > MAX_ERRORS {
            part.heading += &format!(" (the first {MAX_ERRORS} of {})", errors.len());
        }
        part
    }

    fn of_text(heading: &str, text: &str, body: fn(String) -> Body, max_chars: usize) -> Self {
        let mut part = Self::new(heading, body(text.chars().take(max_chars).collect()));
        let length = text.chars().count();
        if length > max_chars {
            part.heading += &format!(" (the first {max_chars} of {length} characters)");
        }
        part
    }
}

fn failures_heading(version: &Version, failures: &[FailingExample]) -> &'static str {
    if !version.has_reference {
        "Its answers where the versions split, or one breaks a check"
    } else if failures.iter().all(|example| example.arguments.is_some()) {
        "Smallest failing inputs"
    } else {
        "First failing inputs"
    }
}

fn ruled(text: &str, margin: fn(usize) -> String) -> String {
    let ruled = |(number, line): (usize, &str)| {
        format!("{:>4} | {}", margin(number), line.split('\t').map(escaped).join("\t")).trim_end().to_owned()
    };
    (1..).zip(text.lines()).map(ruled).join("\n")
}

fn verdict(version: &Version, source: &VersionCode, max_chars: usize) -> String {
    let mut sentences = vec![status(version)];
    if let Some(count @ 1..) = version.checks_broken {
        sentences.push(format!("It breaks a check on {}.", counted(count, "input")));
    }
    if let Some(count @ 1..) = version.divergences.get() {
        sentences.push(format!("Native and Wasm diverge on {}.", counted(count, "input")));
    }
    if version.fuzzed == FuzzResult::Fell {
        sentences.push("It fell to the fuzzer.".to_owned());
    }
    let repeats_the_first_error = version.cause == "compile_error" && source.errors.is_some();
    if !version.notes.is_empty() && !repeats_the_first_error {
        sentences.push(format!("Note: {}", escaped(&excerpt(&version.notes, max_chars))));
    }
    sentences.join(" ")
}

fn status(version: &Version) -> String {
    let inputs = counted(version.inputs.unwrap_or_default(), "input");
    if !version.is_live && version.cause.is_empty() {
        "Dead.".to_owned()
    } else if !version.is_live {
        format!("Dead, with the cause {}.", label(&version.cause, 100))
    } else if !version.has_reference {
        format!("Live. It ran on {inputs}, with no reference to judge it by.")
    } else if version.failures == 0 {
        format!("Live. It fails none of {inputs}.")
    } else {
        format!("Live. It fails {} of {inputs}.", version.failures)
    }
}

fn case(example: &FailingExample, max_chars: usize) -> Vec<(&'static str, String)> {
    let actual = actual(example);
    let number = match example.arguments {
        Some(_) => None,
        None => example.input.map(|input| input.to_string()),
    };
    let lines = [
        ("input", number.as_deref()),
        ("arguments", example.arguments.as_deref()),
        ("expected", example.expected.as_deref()),
        ("actual", actual.as_deref()),
        ("native", example.outcome(ExampleColumn::Native)),
        ("Wasm", example.outcome(ExampleColumn::Wasm)),
        ("breaks", example.outcome(ExampleColumn::Broken)),
    ];
    lines.into_iter().filter_map(|(name, value)| Some((name, excerpt(&escaped(value?), max_chars)))).collect()
}

/// What the version did. A divergence has a line for each substrate instead.
fn actual(example: &FailingExample) -> Option<String> {
    let detail = example.outcome(ExampleColumn::Detail);
    let ending = |how: &str| match detail {
        Some(detail) => format!("{how} ({detail})"),
        None => how.to_owned(),
    };
    match example.outcome(ExampleColumn::Kind) {
        Some("crash") if detail == Some("wrong_type") => Some("a value of another type".to_owned()),
        Some("crash") => Some(ending("a crash")),
        Some("timeout") => Some(ending("a time-out")),
        _ if example.outcome(ExampleColumn::Native).is_some() => None,
        _ => Some(example.outcome(ExampleColumn::Output).unwrap_or("not on record").to_owned()),
    }
}

fn message(error: &CompilerError, max_chars: usize) -> String {
    let place = match (error.file.as_deref(), error.line) {
        (Some(file), Some(line)) if file.starts_with("version") => format!("line {line}: "),
        (Some(file), _) if file.starts_with("entry") => "where the lab calls it: ".to_owned(),
        _ => String::new(),
    };
    place + &error.message.lines().map(|line| excerpt(&escaped(line), max_chars)).take(MAX_ERRORS).join("\n")
}
