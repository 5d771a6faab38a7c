//! Finds the strings and comments in a reply that run over several lines. A fence or a tag inside one is only text.
//!
//! A reply mixes prose and code, and a model may never close a docstring, so no parser can be asked.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::syntax::{line_before, regex};

/// How far on a closing mark is looked for, which bounds the work on a reply of junk.
const MAX_BYTES: usize = 16 << 10;
/// The search gives up after this many opening marks without a closing one.
const MAX_UNCLOSED: usize = 1000;

static OPENING: LazyLock<Regex> = LazyLock::new(|| regex(r#""""|'''|/\*|\br#+""#));

/// Where the content of each literal stands, in order.
pub struct Literals(Vec<Range<usize>>);

impl Literals {
    pub fn in_text(text: &str) -> Self {
        let mut found = Vec::new();
        let mut unclosed = 0;
        let mut from = 0;
        while unclosed < MAX_UNCLOSED
            && let Some(opening) = OPENING.find_at(text, from)
        {
            from = opening.end();
            let closing = closing_mark(opening.as_str());
            let ahead = &text[from..text.floor_char_boundary(from + MAX_BYTES)];
            match ahead.find(&closing) {
                Some(length) if is_plausible(line_before(text, opening.start()), &ahead[..length]) => {
                    found.push(from..from + length);
                    from += length + closing.len();
                }
                _ => unclosed += 1,
            }
        }
        Self(found)
    }

    pub fn contain(&self, at: usize) -> bool {
        any_contains(&self.0, at)
    }
}

/// Whether one of the ranges, which must be in order and not overlap, holds `at`.
pub fn any_contains(ranges: &[Range<usize>], at: usize) -> bool {
    let next = ranges.partition_point(|range| range.end <= at);
    ranges.get(next).is_some_and(|range| range.contains(&at))
}

fn closing_mark(opening: &str) -> String {
    match opening {
        "/*" => "*/".to_owned(),
        raw if raw.starts_with('r') => format!("\"{}", raw.trim_matches(['r', '"'])),
        quotes => quotes.to_owned(),
    }
}

/// Whether `content` is one literal, rather than all from an unclosed one up to the start of the next.
/// `lead` is what stands before the opening mark on its line.
fn is_plausible(lead: &str, content: &str) -> bool {
    let Some((_, later_lines)) = content.split_once('\n') else {
        return true;
    };
    // A docstring stays as far in as the line that opens it.
    let indent = &lead[..lead.len() - lead.trim_start().len()];
    let stays_indented = later_lines.lines().all(|line| line.trim().is_empty() || line.starts_with(indent));
    if !indent.is_empty() && stays_indented {
        return true;
    }
    // After a colon, the supposed closing mark opens the docstring of another function.
    let ends_at_a_docstring = content.trim_end().ends_with(':');
    !ends_at_a_docstring && holds_only_whole_blocks(content)
}

/// Whether the fences in the text pair up, as those of an example do: each second one has no label.
fn holds_only_whole_blocks(text: &str) -> bool {
    let fences: Vec<&str> = text.lines().filter(|line| line.contains("```") || line.contains("~~~")).collect();
    fences.chunks(2).all(|pair| matches!(pair, [_, closing] if closing.trim_end().ends_with(['`', '~'])))
}
