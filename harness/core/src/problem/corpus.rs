//! Reads a target's `corpus.jsonl`: a log of checks, and of the releases that retire them.
//!
//! A line's ID is a hash of its content, and no line depends on its neighbours, so two branches' logs can be merged.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::files::sha256;
use crate::text::{Text, deserialize_normalized, json_line};
use crate::value::holds_a_tag;

pub const FILE: &str = "corpus.jsonl";
const FORMAT: u32 = 3;
/// Format 3 adds tagged values. A line with none keeps this format, which earlier releases read too.
const UNTAGGED_FORMAT: u32 = 2;
const MANUAL: &str = "docs/gate.md";
const ID_CHARS: usize = 12;

/// A check has an `input`, and a release has a `release`. Format 1 had `input`, `expect` and `why` alone.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Json>,
    /// `Some(Null)` expects an empty option.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub expect: Option<Json>,
    /// The ID of the check that is retired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_on: Option<Box<Criterion>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    #[serde(default, deserialize_with = "deserialize_normalized", skip_serializing_if = "Option::is_none")]
    pub format: Option<u32>,
}

/// The implementation that a check was seen to fail.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    pub file: String,
    pub sha256: String,
    pub how: String,
}

/// A line of the log, with what follows from its place among the others.
pub struct Entry {
    pub place: String,
    pub id: String,
    pub line: Line,
    /// Its content no longer gives the ID that it states.
    pub is_edited: bool,
    /// This is the position of the later entry that retires it.
    pub released_by: Option<usize>,
}

/// Reads a `null` as `Some(Null)`, to tell it from a key that is absent.
fn present<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(field).map(Some)
}

impl Line {
    /// Adds the format and the ID, so that the line can be appended.
    pub fn stamped(self) -> Self {
        let is_tagged = self.input.iter().chain(&self.expect).any(holds_a_tag);
        let line = Self { format: Some(if is_tagged { FORMAT } else { UNTAGGED_FORMAT }), ..self };
        Self { id: Some(line.digest()), ..line }
    }

    /// Hashes the content, whatever its spacing and the order of its keys.
    fn digest(&self) -> String {
        let content = (&self.input, self.expect.as_slice(), &self.release, &self.why, &self.failed_on, &self.at);
        let json = serde_json::to_vec(&content).expect("JSON can be written as JSON");
        let mut digest = sha256(json);
        digest.truncate(ID_CHARS);
        digest
    }
}

impl Entry {
    pub fn parse(place: String, text: &str) -> Result<Self> {
        let line = json_line::<Line>(&place, text, MANUAL);
        // A line of a newer format may not parse, and then its format is the fault to report.
        let format = match &line {
            Ok(line) => line.format,
            Err(_) => stated_format(text),
        };
        if let Some(format) = format
            && format > FORMAT
        {
            let fault = format!("the line has format {format}, and this nxlab reads up to {FORMAT}");
            return Err(Error::input(place, fault, "use a newer nxlab"));
        }
        let line = line?;
        if line.input.is_some() == line.release.is_some() {
            let advice = format!("give a check its `input`, and a release none; {MANUAL} describes this file");
            return Err(Error::input(place, "a line needs either `input` or `release`", advice));
        }
        if line.release.is_some() && line.why.as_ref().is_none_or(|why| why.trim().is_empty()) {
            return Err(Error::input(place, "a release has no `why`", "say which kind of regression it lets back in"));
        }
        let digest = line.digest();
        let is_edited = line.id.as_ref().is_some_and(|id| *id != digest);
        let id = line.id.clone().unwrap_or(digest);
        Ok(Self { place, id, line, is_edited, released_by: None })
    }

    /// Returns the input, if this is a check that is still in force.
    pub fn standing_input(&self) -> Option<&Json> {
        if self.released_by.is_some() {
            return None;
        }
        self.line.input.as_ref()
    }
}

/// Reads only the `format` of a line.
fn stated_format(text: &str) -> Option<u32> {
    #[derive(Deserialize)]
    struct FormatOnly {
        format: u32,
    }
    let line: FormatOnly = serde_json::from_str(text).ok()?;
    Some(line.format)
}

/// Parses a whole log, and links each check to the next release of it. Without a file, the log is empty.
pub fn entries(text: Option<&Text>) -> Result<Vec<Entry>> {
    let Some(text) = text else {
        return Ok(Vec::new());
    };
    let mut entries = Vec::new();
    for (place, line) in text.filled_lines() {
        entries.push(Entry::parse(place, line)?);
    }
    let mut later_releases = HashMap::new();
    for (position, entry) in entries.iter_mut().enumerate().rev() {
        entry.released_by = later_releases.get(&entry.id).copied();
        if let Some(released_id) = &entry.line.release {
            later_releases.insert(released_id.clone(), position);
        }
    }
    Ok(entries)
}

/// Cuts the log back to what it was when its hash was `pin`. It stays whole if no beginning of it has that hash.
pub fn as_of(mut text: Text, pin: &str) -> Text {
    if let Some(length) = pinned_length(&text.content, pin) {
        text.content.truncate(length);
    }
    text
}

/// Returns the length of the shortest run of first lines whose hash is `pin`.
fn pinned_length(content: &str, pin: &str) -> Option<usize> {
    let is_pinned = |hasher: &Sha256| hex::encode(hasher.clone().finalize()) == pin;
    let mut hasher = Sha256::new();
    let mut length = 0;
    if is_pinned(&hasher) {
        return Some(length);
    }
    for line in content.split_inclusive('\n') {
        // The last line of the time may have lacked its newline, so the hash is tried before that too.
        let (body, newline) = line.split_at(line.trim_end_matches('\n').len());
        for piece in [body, newline] {
            hasher.update(piece);
            length += piece.len();
            if is_pinned(&hasher) {
                return Some(length);
            }
        }
    }
    None
}
