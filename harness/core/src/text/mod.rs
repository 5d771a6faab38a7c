//! Files that users write, read the same way everywhere, with errors that name the line.

mod limits;
mod spelling;

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use serde::de::DeserializeOwned;

pub use limits::read_bytes;
pub use spelling::{is_ambiguous, is_blank, tidily};

use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Text {
    /// The file's name, as messages show it.
    pub origin: String,
    /// Without a byte-order mark, and with `\n` line ends.
    pub content: String,
}

/// Keeps line ends as they are.
pub fn decode(origin: &str, bytes: &[u8]) -> Result<String> {
    let (content, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = 1 + content.lines().take_while(|line| !line.contains('\u{fffd}')).count();
        return Err(Error::input(format!("{origin}:{line}"), "the text is not UTF-8", "save the file as UTF-8"));
    }
    Ok(content.into_owned())
}

impl Text {
    pub fn new(origin: String, bytes: &[u8]) -> Result<Self> {
        let content = decode(&origin, bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { origin, content })
    }

    pub fn read(path: &Path) -> Result<Option<Self>> {
        let bytes = read_bytes(path)?;
        bytes.map(|bytes| Self::new(path.display().to_string(), &bytes)).transpose()
    }

    /// `file:line` of a range of bytes.
    pub fn place(&self, span: Range<usize>) -> String {
        let before = self.content.bytes().take(span.start);
        format!("{}:{}", self.origin, 1 + before.filter(|&byte| byte == b'\n').count())
    }

    /// `manual` is the page that describes this kind of file.
    pub fn toml<T: DeserializeOwned>(&self, manual: &str) -> Result<T> {
        let fault = |error: &toml::de::Error, advice: Option<String>| {
            let advice = advice.unwrap_or_else(|| serde_advice(error.message(), manual));
            Error::input(self.place(error.span().unwrap_or_default()), error.message().trim_end(), advice)
        };
        let mut table = toml::de::DeTable::parse(&self.content)
            .map_err(|error| fault(&error, error.span().and_then(|span| typing_advice(self.line_at(span.start)))))?;
        spelling::tidy_toml(table.get_mut());
        T::deserialize(toml::Deserializer::from(table)).map_err(|error| fault(&error, None))
    }

    fn line_at(&self, byte: usize) -> &str {
        let above = self.content.bytes().take(byte).filter(|&byte| byte == b'\n').count();
        self.content.lines().nth(above).unwrap_or_default()
    }

    /// The lines that hold something, each with its `file:line`.
    pub fn filled_lines(&self) -> impl Iterator<Item = (String, &str)> {
        (1..)
            .zip(self.content.lines())
            .filter(|(_, line)| !line.trim().is_empty())
            .map(|(number, line)| (format!("{}:{number}", self.origin), line))
    }
}

/// Reads one line of a JSON Lines file.
pub fn json_line<T: DeserializeOwned>(place: &str, line: &str, manual: &str) -> Result<T> {
    serde_json::from_str(line).map_err(|error| {
        let fault = error.to_string().replace(" at line 1 column ", " at column ");
        let advice = if error.is_data() || fault.starts_with("recursion") {
            serde_advice(&fault, manual)
        } else {
            format!("write one whole JSON object on each line, as in {manual}")
        };
        Error::input(place, fault, advice)
    })
}

/// The names that a message quotes in backticks, in order.
pub fn backticked(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}

/// For a line of TOML that doesn't parse, where a word processor or Windows may be why.
fn typing_advice(line: &str) -> Option<String> {
    let causes = [
        (line.contains('\u{a0}'), "this line has a non-breaking space; type a plain one"),
        (line.contains(['“', '”', '‘', '’']), "this line has curly quotes; type straight ones"),
        (line.contains('\\'), "put text that has a backslash, such as a Windows path, in 'single quotes'"),
    ];
    causes.into_iter().find(|(is_seen, _)| *is_seen).map(|(_, advice)| advice.to_owned())
}

/// Serde quotes the unknown word first, then the ones that it knows.
fn serde_advice(message: &str, manual: &str) -> String {
    let mut quoted = backticked(message);
    let meant = quoted.next().filter(|_| message.starts_with("unknown "));
    match meant.and_then(|word| nearest(word, quoted)) {
        Some(word) => format!("did you mean `{word}`?"),
        None if message.contains("recurs") => "nest it less deeply; docs/files.md has the limits".to_owned(),
        None if message.starts_with("invalid type: floating point") => {
            format!(
                "if it is a count, write it with no decimals and no thousands separator; {manual} describes this file"
            )
        }
        None if message.starts_with("invalid type: string") => {
            format!("a number or `true` takes no quotes, and a list needs [brackets]; {manual} describes this file")
        }
        None if message.starts_with("missing ") => format!("add it; {manual} describes this file"),
        None => format!("correct this line; {manual} describes this file"),
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, candidate.as_ref()), candidate))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// Shortens a model's text to one line that is safe to print in a terminal.
pub fn excerpt(text: &str, most_chars: usize) -> String {
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let mut short: String = text.chars().take(most_chars).map(printable).collect();
    if text.chars().nth(most_chars).is_some() {
        short.push('…');
    }
    short
}

pub fn visible(json: &serde_json::Value) -> String {
    escaped(&json.to_string())
}

/// Spells each character that can't be seen as JSON would, since those are often what a finding is about.
pub fn escaped(text: &str) -> String {
    let spelt = |c: char| match c.is_ascii_graphic() || c.escape_debug().len() == 1 {
        true => c.to_string(),
        false => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).join(""),
    };
    text.chars().map(spelt).collect()
}

/// An enum's name, as files spell it.
pub fn word(variant: impl serde::Serialize) -> String {
    serde_json::to_value(variant)
        .ok()
        .and_then(|name| name.as_str().map(str::to_owned))
        .expect("a variant without fields")
}
