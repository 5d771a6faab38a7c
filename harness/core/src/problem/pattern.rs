//! A regular expression that whole strings must match, and that strings can be drawn from.

use std::fmt::Display;

use regex::Regex;
use regex_syntax::hir::{Hir, HirKind, Look};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Pattern {
    written: String,
    anchored: Regex,
    /// Strings are drawn from this, which holds no anchors.
    pub syntax: Hir,
}

impl Pattern {
    pub fn new(written: &str) -> Result<Self, String> {
        let source = ascii_shorthands(written);
        let parsed = regex_syntax::parse(&source).map_err(unusable)?;
        let syntax = without_anchors(parsed);
        if !syntax.properties().look_set().is_empty() {
            return Err(unusable("`^` and `$` may stand only at its ends, and `\\b` nowhere"));
        }
        if syntax.properties().minimum_len().is_none() {
            return Err(unusable("no string matches it"));
        }
        let anchored = Regex::new(&format!("^(?:{syntax})$")).map_err(unusable)?;
        Ok(Self { written: written.to_owned(), anchored, syntax })
    }

    /// Returns a pattern that matches what either does. Neither may have anchors.
    pub fn or(&self, other: &Self) -> Self {
        Self::new(&format!("{}|{}", self.written, other.written)).unwrap_or_else(|_| self.clone())
    }

    pub fn matches(&self, text: &str) -> bool {
        self.anchored.is_match(text)
    }

    /// Returns the bytes in the longest match, or in the shortest if there is no longest.
    pub fn longest(&self) -> usize {
        let properties = self.syntax.properties();
        properties.maximum_len().or(properties.minimum_len()).unwrap_or(0)
    }
}

fn unusable(cause: impl Display) -> String {
    format!("`pattern` is not a usable regular expression: {cause}")
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.written
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        Self::new(&written)
    }
}

/// Whoever writes `\d{4}` for a year doesn't want Devanagari digits, which Unicode's `\d` would draw.
fn ascii_shorthands(source: &str) -> String {
    let mut rewritten = String::new();
    let mut chars = source.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            rewritten.push(c);
            continue;
        }
        match chars.next() {
            Some('d') => rewritten += "[[:digit:]]",
            Some('w') => rewritten += "[[:word:]]",
            Some('s') => rewritten += "[[:space:]]",
            escaped => {
                rewritten.push('\\');
                rewritten.extend(escaped);
            }
        }
    }
    rewritten
}

/// Drops a leading `^` and a trailing `$`.
fn without_anchors(syntax: Hir) -> Hir {
    let HirKind::Concat(parts) = syntax.kind() else {
        return syntax;
    };
    let parts = parts.strip_prefix(&[Hir::look(Look::Start)]).unwrap_or(parts);
    let parts = parts.strip_suffix(&[Hir::look(Look::End)]).unwrap_or(parts);
    Hir::concat(parts.to_vec())
}
