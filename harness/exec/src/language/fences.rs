//! Models write fences loosely. This puts them as Markdown wants them, so that a real parser finds every block.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::literals::Literals;
use super::syntax::regex;

/// This many marks are added to each fence, so that none inside a block can end it.
const EXTRA_MARKS: usize = 8;

static FENCE_LINE: LazyLock<Regex> = LazyLock::new(|| regex(r"^(.*?)(`{3,}|~{3,})([\w,+-]*)([^`\n]*)\n?$"));

/// A line with a fence on it, in its four parts.
struct FenceLine<'a> {
    before: &'a str,
    marks: &'a str,
    /// The word straight after the marks, such as `rust`.
    label: &'a str,
    after: &'a str,
}

impl<'a> FenceLine<'a> {
    /// A fence may start its line, or end a line of prose or code that is no comment or quotation.
    fn parse(line: &'a str) -> Option<Self> {
        let (_, [before, marks, label, after]) = FENCE_LINE.captures(line)?.extract();
        let lead = before.trim();
        let is_quoted =
            lead.starts_with("//") || lead.starts_with('>') || matches!(lead, "*" | "#") || lead.contains("```");
        let ends_the_line = marks.starts_with('`') && after.trim().is_empty() && !is_quoted;
        (lead.is_empty() || ends_the_line).then_some(Self { before, marks, label, after })
    }

    /// Like [`Self::parse`], but a fence in a string or a comment is none. The line starts at offset `start`.
    fn outside_literals(line: &'a str, start: usize, literals: &Literals) -> Option<Self> {
        let fence = Self::parse(line)?;
        if literals.contain(start + fence.before.len()) { None } else { Some(fence) }
    }
}

/// Returns each line with the offset at which it starts.
fn lines_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    text.split_inclusive('\n').map(move |line| {
        let start = end;
        end += line.len();
        (start, line)
    })
}

/// Returns where the code of each block that is both opened and closed stands, in order.
pub fn closed_blocks(text: &str, literals: &Literals) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut open_since = None;
    for (start, line) in lines_with_offsets(text) {
        let Some(fence) = FenceLine::outside_literals(line, start, literals) else { continue };
        match open_since.take() {
            Some(code_start) if fence.label.is_empty() => blocks.push(code_start..start + fence.before.len()),
            _ => open_since = Some(start + line.len()),
        }
    }
    blocks
}

/// The fence of a block that has not been closed yet.
struct OpeningFence<'a> {
    marks: &'a str,
    /// Where it stands in the tidied text.
    range: Range<usize>,
}

/// Gives each fence a line of its own, unindented, and a blank line first, which ends any HTML block.
pub fn tidy(text: &str) -> String {
    let literals = Literals::in_text(text);
    let mut tidied = String::new();
    let mut open: Option<OpeningFence> = None;
    for (start, line) in lines_with_offsets(text) {
        let Some(FenceLine { before, marks, label, after }) = FenceLine::outside_literals(line, start, &literals)
        else {
            tidied += line;
            continue;
        };
        // Inside a block, a shorter fence or one of the other kind is only text.
        if open.as_ref().is_some_and(|opening| !marks.starts_with(opening.marks)) {
            tidied += line;
            continue;
        }
        tidied += before;
        let longer_marks = marks[..1].repeat(marks.len() + EXTRA_MARKS);
        if let Some(opening) = open.take() {
            if label.is_empty() {
                tidied += &format!("\n{longer_marks}\n{}\n", after.trim());
                continue;
            }
            // A label means a new block, so the last one was never closed and may run into prose.
            tidied.replace_range(opening.range, "");
        }
        // A fence round the whole reply holds the real ones.
        if !matches!(label, "markdown" | "md") {
            tidied.push('\n');
            let fence_start = tidied.len();
            tidied += &format!("\n{longer_marks}{label}\n");
            open = Some(OpeningFence { marks, range: fence_start..tidied.len() });
        }
        // Code may start on the fence's line.
        if after.contains('(') {
            tidied += &format!("{after}\n");
        }
    }
    tidied
}
