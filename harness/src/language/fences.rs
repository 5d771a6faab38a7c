//! Models write fences loosely. This puts them as Markdown wants them, so that a real parser finds every block.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static FENCE_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(.*?)(`{3,}|~{3,})([\w,+-]*)([^`\n]*)\n?$").expect("a valid expression"));

struct Fence<'a> {
    before: &'a str,
    marks: &'a str,
    tag: &'a str,
    after: &'a str,
}

impl<'a> Fence<'a> {
    /// A fence may start its line, or end a line of prose or code that is no comment or quotation.
    fn on(line: &'a str) -> Option<Self> {
        let (_, [before, marks, tag, after]) = FENCE_LINE.captures(line)?.extract();
        let lead = before.trim();
        let is_quoted = lead.starts_with("//") || lead.starts_with('>') || lead == "*" || lead.contains("```");
        let ends_the_line = marks.starts_with('`') && after.trim().is_empty() && !is_quoted;
        (lead.is_empty() || ends_the_line).then_some(Self { before, marks, tag, after })
    }
}

/// Each fence gets a line of its own, unindented, and a blank line first, which ends any HTML block.
pub fn tidy(text: &str) -> String {
    let mut tidied = String::new();
    // The marks of the open block, and where they stand in `tidied`.
    let mut open: Option<(&str, Range<usize>)> = None;
    for line in text.split_inclusive('\n') {
        let is_in_force = |fence: &Fence| open.as_ref().is_none_or(|(marks, _)| fence.marks.starts_with(marks));
        let Some(Fence { before, marks, tag, after }) = Fence::on(line).filter(is_in_force) else {
            tidied += line;
            continue;
        };
        tidied += before;
        match open.take() {
            Some(_) if tag.is_empty() => {
                tidied += &format!("\n{marks}\n{}\n", after.trim());
                continue;
            }
            // A tag means a new block, so the last one was never closed and may run into prose.
            Some((_, opening)) => tidied.replace_range(opening, ""),
            None => {}
        }
        // A fence round the whole reply holds the real ones.
        if !matches!(tag, "markdown" | "md") {
            let start = tidied.len();
            tidied += &format!("\n\n{marks}{tag}\n");
            open = Some((marks, start + 1..tidied.len()));
        }
        if after.contains('(') {
            tidied += &format!("{after}\n");
        }
    }
    tidied
}
