//! Takes the model's own markup out of a reply: its reasoning, the end of its turn, and tags round its answer.
//!
//! Code may deal in the same tags, so one that is being quoted is only text.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::fences::closed_blocks;
use super::literals::Literals;

/// Tokens that end a model's turn. What follows one is not its reply.
const END_OF_TURN: [&str; 7] =
    ["<|im_end|>", "<|endoftext|>", "<|eot_id|>", "<|end|>", "<|return|>", "<end_of_turn>", "<|EOT|>"];
/// What opens and closes a model's reasoning.
const REASONING: [(&str, &str); 6] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("<thought>", "</thought>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
];
/// A tag's line is looked at this far on each side, which bounds the work on a reply of junk.
const CONTEXT_BYTES: usize = 500;

static WRAPPER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)</?(answer|final_answer|solution|code|python|rust|javascript)>|\[/?PYTHON\]";
    Regex::new(pattern).expect("a valid expression")
});

/// A reply, and a copy of the same length in which no quoted tag can be found.
#[derive(Default)]
struct Masked {
    text: String,
    mask: String,
}

/// Tells the tags in one text that are being quoted.
struct Quoting<'a> {
    text: &'a str,
    literals: Literals,
    blocks: Vec<Range<usize>>,
}

/// And without whatever follows the end of its turn.
pub fn without_reasoning(reply: &str) -> String {
    let Masked { mut text, mask } =
        REASONING.into_iter().fold(Masked::new(reply.replace("\r\n", "\n")), Masked::without);
    let end = END_OF_TURN.iter().filter_map(|token| mask.find(token)).min();
    text.truncate(end.unwrap_or(text.len()));
    text
}

/// With a line break in place of each tag such as `<answer>`, which would otherwise share a line with the code.
pub fn unwrapped(answer: &str) -> String {
    let quoting = Quoting::new(answer);
    let mut unwrapped = String::new();
    let mut copied_to = 0;
    let mut is_open = false;
    for tag in WRAPPER.find_iter(answer).filter(|tag| !quoting.covers(tag.range())) {
        let (before, after) = quoting.line_around(tag.range());
        let is_closing = tag.as_str().contains('/');
        let is_a_wrapper = match is_closing {
            true => is_open && (after.trim().is_empty() || after.starts_with(['<', ' '])),
            false => before.trim().is_empty() || before.trim_end().ends_with(['>', ':', '.', '!']),
        };
        if is_a_wrapper {
            is_open = true;
            unwrapped += &answer[copied_to..tag.start()];
            unwrapped.push('\n');
            copied_to = tag.end() + usize::from(after.starts_with(' ') && !after.starts_with("  "));
        }
    }
    unwrapped + &answer[copied_to..]
}

impl Masked {
    fn new(text: String) -> Self {
        let quoting = Quoting::new(&text);
        let mut mask = text.clone();
        for tag in REASONING.into_iter().flat_map(<[&str; 2]>::from).chain(END_OF_TURN) {
            for (at, _) in text.match_indices(tag).filter(|(at, _)| quoting.covers(*at..at + tag.len())) {
                mask.replace_range(at..=at, " ");
            }
        }
        Self { text, mask }
    }

    fn without(self, (opening, closing): (&str, &str)) -> Self {
        let mut kept = Self::default();
        let mut from = 0;
        while let Some(length) = self.mask[from..].find(closing) {
            match self.mask[from..from + length].find(opening) {
                Some(before) => kept.push(&self, from..from + before),
                None => kept = Self::default(),
            }
            from += length + closing.len();
        }
        let rest = &self.mask[from..];
        // Between two words of a sentence, a tag that is never closed is only being spoken of.
        let opens = |&at: &usize| {
            let before = rest[..at].rsplit('\n').next().unwrap_or_default();
            let follows_a_word = before.ends_with(' ') && before.trim_end().ends_with(char::is_alphanumeric);
            !(follows_a_word && rest[at + opening.len()..].starts_with([' ', '.', ',']))
        };
        kept.push(&self, from..from + rest.find(opening).filter(opens).unwrap_or(rest.len()));
        kept
    }

    fn push(&mut self, other: &Self, range: Range<usize>) {
        self.text += &other.text[range.clone()];
        self.mask += &other.mask[range];
    }
}

impl<'a> Quoting<'a> {
    fn new(text: &'a str) -> Self {
        let literals = Literals::in_text(text);
        Self { text, blocks: closed_blocks(text, &literals), literals }
    }

    /// Whether the tag stands in a string, a comment, a regular expression or inline code.
    fn covers(&self, tag: Range<usize>) -> bool {
        let (before, after) = self.line_around(tag.clone());
        let is_between = |quote: char| quotes_in(before, quote) % 2 == 1 && quotes_in(after, quote) > 0;
        let next_block = self.blocks.partition_point(|block| block.end <= tag.start);
        let is_in_a_block = self.blocks.get(next_block).is_some_and(|block| block.contains(&tag.start));
        self.literals.contain(tag.start)
            || ['"', '\'', '`'].into_iter().any(is_between)
            || (is_in_a_block && before.contains(['#', '/', '"', '\'', '`']) && !before.contains("```"))
    }

    fn line_around(&self, tag: Range<usize>) -> (&'a str, &'a str) {
        let before = &self.text[self.text.ceil_char_boundary(tag.start.saturating_sub(CONTEXT_BYTES))..tag.start];
        let after = &self.text[tag.end..self.text.floor_char_boundary(tag.end + CONTEXT_BYTES)];
        (before.rsplit('\n').next().unwrap_or(before), after.split('\n').next().unwrap_or(after))
    }
}

/// Apostrophes and the marks of a fence don't count.
fn quotes_in(text: &str, quote: char) -> usize {
    let characters = "  ".chars().chain(text.chars()).chain([' ']);
    let is_one = |&(second_last, last, this, next): &(char, char, char, char)| {
        let is_a_prefix = matches!(last, 'r' | 'f' | 'b') && !second_last.is_alphanumeric();
        match this {
            _ if this != quote => false,
            '\'' => !(last.is_alphanumeric() && next.is_alphabetic()) || is_a_prefix,
            '`' => last != '`' && next != '`',
            _ => true,
        }
    };
    characters.tuple_windows().filter(is_one).count()
}
