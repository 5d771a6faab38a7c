//! Tells whether a tag in a reply is being quoted.

use std::ops::Range;

use itertools::Itertools;

use crate::language::fences::closed_blocks;
use crate::language::literals::{Literals, any_contains};

/// A tag's line is looked at this far on each side, which bounds the work on a reply of junk.
const CONTEXT_BYTES: usize = 500;

pub struct Quoting<'a> {
    text: &'a str,
    literals: Literals,
    /// Where the code of each closed block stands.
    blocks: Vec<Range<usize>>,
}

impl<'a> Quoting<'a> {
    pub fn new(text: &'a str) -> Self {
        let literals = Literals::in_text(text);
        let blocks = closed_blocks(text, &literals);
        Self { text, literals, blocks }
    }

    /// Whether the tag stands in a string, a comment, a regular expression or inline code.
    pub fn covers(&self, tag: Range<usize>) -> bool {
        if self.literals.contain(tag.start) {
            return true;
        }
        let (before, after) = self.line_around(tag.clone());
        for quote in ['"', '\'', '`'] {
            if count_quotes(before, quote) % 2 == 1 && count_quotes(after, quote) > 0 {
                return true;
            }
        }
        // In a block of code, any mark that could have opened a comment or a literal is enough.
        let follows_a_mark = before.contains(['#', '/', '"', '\'', '`']) && !before.contains("```");
        follows_a_mark && any_contains(&self.blocks, tag.start)
    }

    /// Returns what stands before and after the tag on its line.
    pub fn line_around(&self, tag: Range<usize>) -> (&'a str, &'a str) {
        let start = self.text.ceil_char_boundary(tag.start.saturating_sub(CONTEXT_BYTES));
        let end = self.text.floor_char_boundary(tag.end + CONTEXT_BYTES);
        let before = self.text[start..tag.start].rsplit('\n').next().unwrap_or_default();
        let after = self.text[tag.end..end].split('\n').next().unwrap_or_default();
        (before, after)
    }
}

/// Apostrophes and the marks of a fence don't count.
fn count_quotes(text: &str, quote: char) -> usize {
    // The padding gives every character two neighbours before it and one after it.
    let padded = "  ".chars().chain(text.chars()).chain([' ']);
    let mut count = 0;
    for (second_last, last, character, next) in padded.tuple_windows() {
        if character != quote {
            continue;
        }
        let is_quote = match quote {
            '\'' => {
                let is_inside_a_word = last.is_alphanumeric() && next.is_alphabetic();
                let follows_a_string_prefix = matches!(last, 'r' | 'f' | 'b') && !second_last.is_alphanumeric();
                !is_inside_a_word || follows_a_string_prefix
            }
            '`' => last != '`' && next != '`',
            _ => true,
        };
        if is_quote {
            count += 1;
        }
    }
    count
}
