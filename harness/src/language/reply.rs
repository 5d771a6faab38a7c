//! Finds the passages of a reply that may hold code, in any language.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::fences;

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
const FENCES: [&str; 2] = ["```", "~~~"];

/// What is known about how a reply ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Complete,
    CutOff,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fence {
    /// The passage is all code.
    Closed,
    /// Code, which may break off or run into prose.
    Open,
    /// Prose, which may hold code.
    None,
}

#[derive(Debug)]
pub struct Passage {
    pub text: String,
    pub fence: Fence,
}

/// And without whatever follows the end of its turn.
pub fn without_reasoning(reply: &str) -> String {
    let mut answer = REASONING.into_iter().fold(reply.replace("\r\n", "\n"), |reply, tags| without(&reply, tags));
    let end = END_OF_TURN.iter().filter_map(|token| find_tag(&answer, token)).min();
    answer.truncate(end.unwrap_or(answer.len()));
    answer
}

/// The reply without its reasoning, as fenced blocks and the text between them.
pub fn passages(reply: &str) -> Vec<Passage> {
    let answer = fences::tidy(&without_reasoning(reply));
    let mut passages = Vec::new();
    let mut read_to = 0;
    for (range, block) in fenced_blocks(&answer) {
        passages.push(Passage { text: answer[read_to..range.start].to_owned(), fence: Fence::None });
        passages.push(block);
        read_to = range.end;
    }
    passages.push(Passage { text: answer[read_to..].to_owned(), fence: Fence::None });
    passages.retain(|passage| passage.fence != Fence::None || !passage.text.trim().is_empty());
    passages
}

/// The first `tag` that isn't being quoted, as in a string literal or in inline code.
fn find_tag(text: &str, tag: &str) -> Option<usize> {
    let quoted = |at: usize| {
        let (before, after) = (&text[..at], &text[at + tag.len()..]);
        let line_before = before.rsplit('\n').next().unwrap_or(before);
        let line_after = after.split('\n').next().unwrap_or(after);
        let in_a_string = line_before.matches('"').count() % 2 == 1 && line_after.contains('"');
        in_a_string || (before.ends_with('`') && !before.ends_with("``") && after.starts_with('`'))
    };
    text.match_indices(tag).map(|(at, _)| at).find(|&at| !quoted(at))
}

fn without(mut reply: &str, (opening, closing): (&str, &str)) -> String {
    let mut answer = String::new();
    while let Some(end) = find_tag(reply, closing) {
        match find_tag(&reply[..end], opening) {
            Some(start) => answer += &reply[..start],
            None => answer.clear(),
        }
        reply = &reply[end + closing.len()..];
    }
    // Between two words of a sentence, a tag that is never closed is only being spoken of.
    let opens = |&at: &usize| {
        let before = reply[..at].rsplit('\n').next().unwrap_or_default();
        let follows_a_word = before.ends_with(' ') && before.trim_end().ends_with(char::is_alphanumeric);
        !(follows_a_word && reply[at + opening.len()..].starts_with([' ', '.', ',']))
    };
    answer + &reply[..find_tag(reply, opening).filter(opens).unwrap_or(reply.len())]
}

/// The code as a diff leaves it.
fn new_side(diff: &str) -> String {
    let kept = diff.split_inclusive('\n').filter(|line| !["-", "+++", "@@"].iter().any(|mark| line.starts_with(mark)));
    kept.map(|line| line.strip_prefix('+').unwrap_or(line)).collect()
}

fn fenced_blocks(text: &str) -> Vec<(Range<usize>, Passage)> {
    let mut blocks = Vec::new();
    let mut code: Option<(String, usize)> = None;
    for (event, range) in Parser::new(text).into_offset_iter() {
        match (event, &mut code) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), _) => {
                let opening = text[range.clone()].find('\n').map_or(range.end, |end| range.start + end);
                code = Some((String::new(), opening));
            }
            (Event::Text(more), Some((code, end))) => {
                *code += &more;
                *end = range.end;
            }
            (Event::End(TagEnd::CodeBlock), Some((content, end))) => {
                let closing = text.get(*end..range.end).unwrap_or_default();
                let fence =
                    if FENCES.iter().any(|fence| closing.contains(fence)) { Fence::Closed } else { Fence::Open };
                let is_a_diff = text[range.clone()].trim_start_matches(['`', '~']).starts_with("diff\n");
                let text = if is_a_diff { new_side(content) } else { std::mem::take(content) };
                blocks.push((range, Passage { text, fence }));
                code = None;
            }
            _ => {}
        }
    }
    blocks
}
