//! Models write fences loosely. This puts them as Markdown wants them, so that a real parser finds every block.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::literals::Literals;

/// Added to each fence, so that none inside a block can end it.
const EXTRA_MARKS: usize = 8;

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
        let is_quoted =
            lead.starts_with("//") || lead.starts_with('>') || matches!(lead, "*" | "#") || lead.contains("```");
        let ends_the_line = marks.starts_with('`') && after.trim().is_empty() && !is_quoted;
        (lead.is_empty() || ends_the_line).then_some(Self { before, marks, tag, after })
    }
}

/// Each line, with where it starts, and its fence unless that stands in a string or a comment.
fn lines_with_fences<'a>(
    text: &'a str,
    literals: &Literals,
) -> impl Iterator<Item = (usize, &'a str, Option<Fence<'a>>)> {
    let mut end = 0;
    text.split_inclusive('\n').map(move |line| {
        let start = end;
        end += line.len();
        let fence = Fence::on(line).filter(|fence| !literals.contain(start + fence.before.len()));
        (start, line, fence)
    })
}

/// Where the code of each block that is both opened and closed stands, in order.
pub fn closed_blocks(text: &str, literals: &Literals) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut open = None;
    for (start, line, fence) in lines_with_fences(text, literals) {
        let Some(fence) = fence else { continue };
        match open.take() {
            Some(code) if fence.tag.is_empty() => blocks.push(code..start + fence.before.len()),
            _ => open = Some(start + line.len()),
        }
    }
    blocks
}

/// Each fence gets a line of its own, unindented, and a blank line first, which ends any HTML block.
pub fn tidy(text: &str) -> String {
    let mut tidied = String::new();
    // The marks of the open block, and where they stand in `tidied`.
    let mut open: Option<(&str, Range<usize>)> = None;
    for (_, line, fence) in lines_with_fences(text, &Literals::in_text(text)) {
        let is_in_force = |fence: &Fence| open.as_ref().is_none_or(|(marks, _)| fence.marks.starts_with(marks));
        let Some(Fence { before, marks, tag, after }) = fence.filter(is_in_force) else {
            tidied += line;
            continue;
        };
        tidied += before;
        let longer = marks[..1].repeat(marks.len() + EXTRA_MARKS);
        match open.take() {
            Some(_) if tag.is_empty() => {
                tidied += &format!("\n{longer}\n{}\n", after.trim());
                continue;
            }
            // A tag means a new block, so the last one was never closed and may run into prose.
            Some((_, opening)) => tidied.replace_range(opening, ""),
            None => {}
        }
        // A fence round the whole reply holds the real ones.
        if !matches!(tag, "markdown" | "md") {
            let start = tidied.len();
            tidied += &format!("\n\n{longer}{tag}\n");
            open = Some((marks, start + 1..tidied.len()));
        }
        if after.contains('(') {
            tidied += &format!("{after}\n");
        }
    }
    tidied
}
