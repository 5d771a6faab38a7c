//! A regular expression that whole strings must match, and that strings can be drawn from.

use regex::Regex;
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Pattern {
    written: String,
    whole: Regex,
    /// Holds no anchors.
    pub syntax: Hir,
}

impl Pattern {
    pub fn new(written: &str) -> Result<Self, String> {
        let source = ascii_shorthands(written);
        let invalid = |error: &dyn std::fmt::Display| format!("`pattern` is not a usable regular expression: {error}");
        let syntax = without_anchors(regex_syntax::parse(&source).map_err(|error| invalid(&error))?);
        if !syntax.properties().look_set().is_empty() {
            return Err(invalid(&"`^` and `$` may stand only at its ends, and `\\b` nowhere"));
        }
        if syntax.properties().minimum_len().is_none() {
            return Err(invalid(&"no string matches it"));
        }
        let whole = Regex::new(&format!("^(?:{syntax})$")).map_err(|error| invalid(&error))?;
        Ok(Self { written: written.to_owned(), whole, syntax })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.whole.is_match(text)
    }

    /// In bytes. For a pattern without a longest match, the shortest.
    pub fn longest(&self) -> usize {
        let properties = self.syntax.properties();
        properties.maximum_len().or(properties.minimum_len()).unwrap_or(0)
    }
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
        match (c, (c == '\\').then(|| chars.next()).flatten()) {
            (_, Some('d')) => rewritten += "[[:digit:]]",
            (_, Some('w')) => rewritten += "[[:word:]]",
            (_, Some('s')) => rewritten += "[[:space:]]",
            (c, escaped) => rewritten.extend([c].into_iter().chain(escaped)),
        }
    }
    rewritten
}

fn without_anchors(syntax: Hir) -> Hir {
    use regex_syntax::hir::Look::{End, Start};
    match syntax.kind() {
        HirKind::Concat(parts) => {
            let parts = parts.strip_prefix(&[Hir::look(Start)]).unwrap_or(parts);
            Hir::concat(parts.strip_suffix(&[Hir::look(End)]).unwrap_or(parts).to_vec())
        }
        _ => syntax,
    }
}
