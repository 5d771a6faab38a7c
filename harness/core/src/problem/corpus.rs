//! Reads a target's `corpus.jsonl`: a log of checks, and of the releases that retire them.
//!
//! A line's ID is a hash of its content, and no line depends on its neighbours, so two branches' logs can be merged.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::files::sha256;
use crate::text::{Text, json_line, tidily};

pub const FILE: &str = "corpus.jsonl";
const FORMAT: u32 = 2;
const MANUAL: &str = "docs/corpus.md";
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
    #[serde(default, deserialize_with = "tidily", skip_serializing_if = "Option::is_none")]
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

pub struct Entry {
    pub place: String,
    pub id: String,
    pub line: Line,
    /// Its content no longer gives the ID that it states.
    pub is_edited: bool,
    /// The position of the later entry that retires it.
    pub released_by: Option<usize>,
}

fn present<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(field).map(Some)
}

impl Line {
    /// With its format and ID, ready to be appended.
    pub fn stamped(self) -> Self {
        let line = Self { format: Some(FORMAT), ..self };
        Self { id: Some(line.digest()), ..line }
    }

    /// Blind to spacing and to the order of keys.
    fn digest(&self) -> String {
        let content = (&self.input, self.expect.as_slice(), &self.release, &self.why, &self.failed_on, &self.at);
        let mut digest = sha256(serde_json::to_vec(&content).expect("JSON can be written as JSON"));
        digest.truncate(ID_CHARS);
        digest
    }
}

impl Entry {
    pub fn parse(place: String, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Stamp {
            format: u32,
        }
        let line = json_line::<Line>(&place, text, MANUAL);
        let format = line
            .as_ref()
            .map_or_else(|_| serde_json::from_str(text).ok().map(|Stamp { format }| format), |it| it.format);
        if let Some(format) = format.filter(|&format| format > FORMAT) {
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
        Ok(Self { place, id: line.id.clone().unwrap_or(digest), line, is_edited, released_by: None })
    }

    /// Its input, if it is a check that is still in force.
    pub fn standing_input(&self) -> Option<&Json> {
        self.line.input.as_ref().filter(|_| self.released_by.is_none())
    }
}

pub fn entries(text: Option<&Text>) -> Result<Vec<Entry>> {
    let lines = text.into_iter().flat_map(Text::filled_lines);
    let mut entries: Vec<Entry> = lines.map(|(place, line)| Entry::parse(place, line)).collect::<Result<_>>()?;
    let mut later_releases = HashMap::new();
    for (position, entry) in entries.iter_mut().enumerate().rev() {
        entry.released_by = later_releases.get(&entry.id).copied();
        later_releases.extend(entry.line.release.clone().map(|id| (id, position)));
    }
    Ok(entries)
}

/// The log as it was when its hash was `pin`. All of it, if no beginning of it has that hash.
pub fn as_of(mut text: Text, pin: &str) -> Text {
    let (mut hasher, mut length) = (Sha256::new(), 0);
    // The last line of the time may have lacked its end.
    let pieces = text
        .content
        .split_inclusive('\n')
        .flat_map(|line| <[&str; 2]>::from(line.split_at(line.trim_end_matches('\n').len())));
    for piece in [""].into_iter().chain(pieces) {
        hasher.update(piece);
        length += piece.len();
        if hex::encode(hasher.clone().finalize()) == pin {
            break;
        }
    }
    text.content.truncate(length);
    text
}
