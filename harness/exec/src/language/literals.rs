//! Finds the strings and comments in a reply that run over several lines. A fence or a tag inside one is only text.
//!
//! A reply mixes prose and code, and a model may never close a docstring, so no parser can be asked.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// How far on a closing mark is looked for, which bounds the work on a reply of junk.
const MAX_BYTES: usize = 16 << 10;
const MAX_UNCLOSED: usize = 1000;

static OPENING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""""|'''|/\*|\br#+""#).expect("a valid expression"));

pub struct Literals(Vec<Range<usize>>);

impl Literals {
    pub fn in_text(text: &str) -> Self {
        let mut found = Vec::new();
        let mut unclosed = 0;
        let mut from = 0;
        while let Some(opening) = OPENING.find_at(text, from).filter(|_| unclosed < MAX_UNCLOSED) {
            from = opening.end();
            let closing = closing_mark(opening.as_str());
            let ahead = &text[from..text.floor_char_boundary(from + MAX_BYTES)];
            match ahead.find(&closing).filter(|&length| is_plausible(&text[..opening.start()], &ahead[..length])) {
                Some(length) => {
                    found.push(from..from + length);
                    from += length + closing.len();
                }
                None => unclosed += 1,
            }
        }
        Self(found)
    }

    pub fn contain(&self, at: usize) -> bool {
        let next = self.0.partition_point(|literal| literal.end <= at);
        self.0.get(next).is_some_and(|literal| literal.contains(&at))
    }
}

fn closing_mark(opening: &str) -> String {
    match opening {
        "/*" => "*/".to_owned(),
        raw if raw.starts_with('r') => format!("\"{}", raw.trim_matches(['r', '"'])),
        quotes => quotes.to_owned(),
    }
}

/// Whether `content` is one literal, rather than all from an unclosed one up to the start of the next.
fn is_plausible(before: &str, content: &str) -> bool {
    let Some((_, later_lines)) = content.split_once('\n') else { return true };
    let first_line = before.rsplit('\n').next().unwrap_or_default();
    let indent = &first_line[..first_line.len() - first_line.trim_start().len()];
    if !indent.is_empty() && later_lines.lines().all(|line| line.trim().is_empty() || line.starts_with(indent)) {
        return true;
    }
    let is_a_fence = |line: &&str| ["```", "~~~"].iter().any(|marks| line.contains(marks));
    let fences: Vec<&str> = content.lines().filter(is_a_fence).collect();
    let is_an_example = |pair: &[&str]| matches!(pair, [_, closing] if closing.trim_end().ends_with(['`', '~']));
    let ends_at_a_docstring = content.trim_end().ends_with(':');
    fences.chunks(2).all(is_an_example) && !ends_at_a_docstring
}
