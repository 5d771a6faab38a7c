//! Finds the passages of a reply that may hold code, in any language.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::{fences, tags};

/// What a fence may call each language. Any other label, such as `text`, says nothing against a block.
const LABELS: [&str; 4] = [
    "rust rs",
    "python py python3 py3",
    "javascript js node nodejs mjs cjs",
    "typescript ts tsx flow coffeescript cython pyx pyi mojo ruby scala groovy elixir php lua julia zig",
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
    /// Whether its fence names another language.
    pub is_foreign: bool,
}

/// The reply without its reasoning, as fenced blocks and the text between them. `language` is the one asked for.
pub fn passages(reply: &str, language: &str) -> Vec<Passage> {
    let answer = fences::tidy(&tags::unwrapped(&tags::without_reasoning(reply)));
    let mut passages = Vec::new();
    let mut read_to = 0;
    for (range, block) in fenced_blocks(&answer, language) {
        passages.push(Passage::prose(&answer[read_to..range.start]));
        passages.push(block);
        read_to = range.end;
    }
    passages.push(Passage::prose(&answer[read_to..]));
    passages.retain(|passage| passage.fence != Fence::None || !passage.text.trim().is_empty());
    passages
}

impl Passage {
    fn prose(text: &str) -> Self {
        Self { text: text.to_owned(), fence: Fence::None, is_foreign: false }
    }
}

fn names_another_language(label: &str, language: &str) -> bool {
    let label = label.split([',', ' ']).next().unwrap_or_default().to_lowercase();
    let has = |labels: &str, wanted: &str| labels.split(' ').any(|own| own == wanted);
    LABELS.iter().any(|labels| has(labels, &label) && !has(labels, language))
}

/// The code as a diff leaves it.
fn new_side(diff: &str) -> String {
    let kept = diff.split_inclusive('\n').filter(|line| !["-", "+++", "@@"].iter().any(|mark| line.starts_with(mark)));
    kept.map(|line| line.strip_prefix('+').unwrap_or(line)).collect()
}

fn fenced_blocks(text: &str, language: &str) -> Vec<(Range<usize>, Passage)> {
    let mut blocks = Vec::new();
    let mut code: Option<(String, usize)> = None;
    let mut is_foreign = false;
    for (event, range) in Parser::new(text).into_offset_iter() {
        match (event, &mut code) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))), _) => {
                is_foreign = names_another_language(&label, language);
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
                blocks.push((range, Passage { text, fence, is_foreign }));
                code = None;
            }
            _ => {}
        }
    }
    blocks
}
