//! One version in words. The terminal and the report page lay out the same parts.

use itertools::Itertools;
use nxlab_core::text::{escaped, excerpt};
use nxlab_engine::record::{ExampleColumn, FailedCall, FailingExample, VersionCode, VersionDetails};
use nxlab_exec::language::CompilerError;
use nxlab_stats::{FuzzResult, Version};
use serde::Serialize;

use super::counts::Verdict;
use super::prose::{counted, label};

/// How many of a compiler's errors are shown, since one slip can cause hundreds.
const MAX_ERRORS: usize = 20;
const LEFT_OUT: &str = "It is left out, to keep this page small.";

/// How much of a version an account holds.
#[derive(Clone, Copy)]
pub struct Extent {
    /// The length of any one text.
    pub max_chars: usize,
    /// The number of inputs of each kind.
    pub max_examples: usize,
    pub has_the_reply: bool,
    pub has_the_code: bool,
}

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

impl Extent {
    pub const WHOLE: Self =
        Self { max_chars: usize::MAX, max_examples: usize::MAX, has_the_reply: true, has_the_code: true };
}

impl Account {
    /// A heading says where a reply or code is cut.
    pub fn new(version: &Version, details: &VersionDetails, extent: Extent) -> Self {
        let max_chars = extent.max_chars;
        let mut parts = Vec::new();
        let all_examples = [
            (failures_heading(version, &details.failures), &details.failures),
            ("Smallest inputs on which native and Wasm diverge", &details.divergences),
            ("What the fuzzer found", &details.fuzz_failures),
        ];
        for (heading, examples) in all_examples {
            if !examples.is_empty() {
                let cases = examples.iter().take(extent.max_examples).map(|example| case(example, max_chars)).collect();
                parts.push(Part::new(heading, Body::Cases(cases)));
            }
        }
        let source = &details.source;
        if let Some(call) = &source.first_failure {
            parts.push(Part::new("Its first call that gave no value", Body::Cases(vec![failed_call(call, max_chars)])));
        }
        if let Some(message) = &source.first_panic
            && !details.failures.iter().any(|example| example.outcome(ExampleColumn::Message) == Some(message))
        {
            parts.push(Part::new("Its first panic or exception", Body::Messages(vec![escaped(message)])));
        }
        if let Some(errors) = &source.errors {
            parts.push(Part::of_errors(errors, source.code.as_deref().unwrap_or_default(), max_chars));
        }
        let ran_as_it_stands = !version.base_status.is_empty() && source.code.is_some() && source.reply.is_none();
        if let Some(code) = &source.code {
            let heading = if ran_as_it_stands { "Code" } else { "Extracted code" };
            if extent.has_the_code {
                parts.push(Part::of_text(heading, code, Body::Code, max_chars));
            } else {
                parts.push(Part::new(heading, Body::Absent(LEFT_OUT)));
            }
        }
        match source.reply.as_deref() {
            Some("") => parts.push(Part::new("Raw reply", Body::Absent("It is empty."))),
            Some(_) if !extent.has_the_reply && source.code.is_some() => {
                parts.push(Part::new("Raw reply", Body::Absent(LEFT_OUT)));
            }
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
                Body::Messages(messages) => ruled(&messages.join("\n\n"), |_| String::new()),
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

    fn of_errors(errors: &[CompilerError], code: &str, max_chars: usize) -> Self {
        let messages = errors.iter().take(MAX_ERRORS).map(|error| message(error, code, max_chars)).collect();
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
    match Verdict::of(version) {
        Verdict::Dead if version.cause.is_empty() => "Dead.".to_owned(),
        Verdict::Dead => format!("Dead, with the cause {}.", label(&version.cause, 100)),
        Verdict::Unjudged => format!("Live. It ran on {inputs}, with no reference to judge it by."),
        Verdict::Right => format!("Right. It fails none of {inputs}."),
        Verdict::Wrong => format!("Wrong. It fails {} of {inputs}.", version.failures),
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
    lines.into_iter().filter_map(|(name, value)| Some((name, shown(value?, max_chars)))).collect()
}

fn failed_call(call: &FailedCall, max_chars: usize) -> Vec<(&'static str, String)> {
    let actual = without_a_value("no value", Some(&call.detail), call.message.as_deref());
    vec![("arguments", shown(&call.arguments, max_chars)), ("actual", shown(&actual, max_chars))]
}

pub(crate) fn shown(text: &str, max_chars: usize) -> String {
    excerpt(&escaped(text), max_chars)
}

/// What the version did. A divergence has a line for each substrate instead.
pub(crate) fn actual(example: &FailingExample) -> Option<String> {
    let detail = example.outcome(ExampleColumn::Detail);
    let message = example.outcome(ExampleColumn::Message);
    match example.outcome(ExampleColumn::Kind) {
        Some("crash") => Some(without_a_value("a crash", detail, message)),
        Some("timeout") => Some(without_a_value("a time-out", detail, message)),
        _ if example.outcome(ExampleColumn::Native).is_some() => None,
        _ => Some(example.outcome(ExampleColumn::Output).unwrap_or("not on record").to_owned()),
    }
}

/// Such as "a crash (panic): attempt to divide by zero".
fn without_a_value(ending: &str, detail: Option<&str>, message: Option<&str>) -> String {
    let ending = match detail {
        Some("wrong_type") => "a value of another type".to_owned(),
        Some(detail) => format!("{ending} ({detail})"),
        None => ending.to_owned(),
    };
    match message {
        Some(message) => format!("{ending}: {message}"),
        None => ending,
    }
}

/// The error as the compiler prints it. Where it printed only a message, the line of `code` follows that.
fn message(error: &CompilerError, code: &str, max_chars: usize) -> String {
    let file = error.file.as_deref().unwrap_or_default();
    let mut text = error.rendered.clone().unwrap_or_else(|| error.message.clone());
    if file.starts_with("entry") {
        text = format!("where the lab calls it: {text}");
    } else if let Some(line) = error.line
        && file.starts_with("version")
        && error.rendered.is_none()
    {
        let quoted = code.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        text = format!("line {line}: {text}\n    {}", quoted.trim());
    }
    let kept: String = text.chars().take(max_chars).collect();
    let ellipsis = if kept.len() < text.len() { "…" } else { "" };
    kept.trim_end().lines().map(escaped).join("\n") + ellipsis
}
