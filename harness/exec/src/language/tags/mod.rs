//! Takes the model's own markup out of a reply: its reasoning, the end of its turn, and tags round its answer.
//!
//! Code may deal in the same tags, so one that is being quoted is only text.

mod quoting;

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::syntax::{line_before, regex};
use quoting::Quoting;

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

static WRAPPER: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i)</?(answer|final_answer|solution|code|python|rust|javascript)>|\[/?PYTHON\]"));

/// Returns the reply without its reasoning, and without whatever follows the end of its turn.
pub fn without_reasoning(reply: &str) -> String {
    let mut masked = MaskedText::new(reply.replace("\r\n", "\n"));
    for (opening, closing) in REASONING {
        masked = masked.without_spans(opening, closing);
    }
    let MaskedText { mut text, mask } = masked;
    if let Some(end_of_turn) = END_OF_TURN.iter().filter_map(|token| mask.find(token)).min() {
        text.truncate(end_of_turn);
    }
    text
}

/// Puts a line break in place of each tag such as `<answer>`, which would otherwise share a line with the code.
pub fn without_wrappers(answer: &str) -> String {
    let quoting = Quoting::new(answer);
    let mut unwrapped = String::new();
    let mut copied_to = 0;
    let mut has_opened = false;
    for tag in WRAPPER.find_iter(answer) {
        if quoting.covers(tag.range()) {
            continue;
        }
        let (before, after) = quoting.line_around(tag.range());
        let is_closing = tag.as_str().contains('/');
        let is_wrapper = if is_closing {
            has_opened && (after.trim().is_empty() || after.starts_with(['<', ' ']))
        } else {
            before.trim().is_empty() || before.trim_end().ends_with(['>', ':', '.', '!'])
        };
        if !is_wrapper {
            continue;
        }
        has_opened = true;
        unwrapped += &answer[copied_to..tag.start()];
        unwrapped.push('\n');
        copied_to = tag.end();
        // A single space only parts the tag from the code, whereas several are indentation.
        if after.starts_with(' ') && !after.starts_with("  ") {
            copied_to += 1;
        }
    }
    unwrapped + &answer[copied_to..]
}

/// A reply, and a copy of the same length in which no quoted tag can be found.
#[derive(Default)]
struct MaskedText {
    text: String,
    mask: String,
}

impl MaskedText {
    fn new(text: String) -> Self {
        let quoting = Quoting::new(&text);
        let mut mask = text.clone();
        let reasoning_tags = REASONING.into_iter().flat_map(|(opening, closing)| [opening, closing]);
        for tag in reasoning_tags.chain(END_OF_TURN) {
            for (at, _) in text.match_indices(tag) {
                if quoting.covers(at..at + tag.len()) {
                    mask.replace_range(at..=at, " ");
                }
            }
        }
        Self { text, mask }
    }

    /// Leaves out each span from `opening` to `closing`. A lone closing tag takes all that is before it, and a lone
    /// opening tag all that is after it.
    fn without_spans(&self, opening: &str, closing: &str) -> Self {
        let mut kept = Self::default();
        let mut from = 0;
        while let Some(length) = self.mask[from..].find(closing) {
            match self.mask[from..from + length].find(opening) {
                Some(before) => kept.push(self, from..from + before),
                None => kept = Self::default(),
            }
            from += length + closing.len();
        }
        let rest = &self.mask[from..];
        let kept_length = match rest.find(opening) {
            // Between two words of a sentence, a tag that is never closed is only being spoken of.
            Some(at) if !is_in_a_sentence(rest, at..at + opening.len()) => at,
            _ => rest.len(),
        };
        kept.push(self, from..from + kept_length);
        kept
    }

    fn push(&mut self, other: &Self, range: Range<usize>) {
        self.text += &other.text[range.clone()];
        self.mask += &other.mask[range];
    }
}

fn is_in_a_sentence(text: &str, tag: Range<usize>) -> bool {
    let before = line_before(text, tag.start);
    let follows_a_word = before.ends_with(' ') && before.trim_end().ends_with(char::is_alphanumeric);
    follows_a_word && text[tag.end..].starts_with([' ', '.', ','])
}
