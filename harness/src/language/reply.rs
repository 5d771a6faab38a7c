//! Finds the passages of a reply that may hold code, in any language.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

/// Tokens that end a model's turn. What follows one is not its reply.
const END_OF_TURN: [&str; 6] = ["<|im_end|>", "<|endoftext|>", "<|eot_id|>", "<|end|>", "<end_of_turn>", "<|EOT|>"];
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

/// The reply without its reasoning, as fenced blocks and the text between them.
pub fn passages(reply: &str) -> Vec<Passage> {
    let reply = reply.replace("\r\n", "\n");
    let answer = without_reasoning(&reply);
    let end = END_OF_TURN.iter().filter_map(|token| find_tag(&answer, token)).min();
    let answer = with_fences_at_line_starts(&answer[..end.unwrap_or(answer.len())]);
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

fn without_reasoning(mut reply: &str) -> String {
    let mut answer = String::new();
    while let Some(end) = find_tag(reply, "</think>") {
        match find_tag(&reply[..end], "<think>") {
            Some(start) => answer += &reply[..start],
            None => answer.clear(),
        }
        reply = &reply[end + "</think>".len()..];
    }
    answer + &reply[..find_tag(reply, "<think>").unwrap_or(reply.len())]
}

/// Markdown would take a fence that is indented far, or follows an HTML tag, for something else.
fn with_fences_at_line_starts(text: &str) -> String {
    let mut rewritten = String::new();
    let mut after_a_tag = false;
    for line in text.split_inclusive('\n') {
        let bare = line.trim_start();
        let is_fence = FENCES.iter().any(|fence| bare.starts_with(fence));
        if is_fence && after_a_tag {
            rewritten.push('\n');
        }
        rewritten += if is_fence { bare } else { line };
        after_a_tag = bare.starts_with('<');
    }
    rewritten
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
                blocks.push((range, Passage { text: std::mem::take(content), fence }));
                code = None;
            }
            _ => {}
        }
    }
    blocks
}
