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
pub enum ReplyEnding {
    Complete,
    CutOff,
    Unknown,
}

/// Whether a passage stands in a fenced block, and whether that is closed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fence {
    /// The passage is all code.
    Closed,
    /// The passage is code, which may break off or run into prose.
    Open,
    /// The passage is prose, which may hold code.
    None,
}

#[derive(Debug)]
pub struct Passage {
    pub text: String,
    pub fence: Fence,
    /// Whether its fence names another language.
    pub is_foreign: bool,
}

/// Returns the reply without its reasoning, as fenced blocks and the text between them.
/// `language` is the one asked for.
pub fn passages(reply: &str, language: &str) -> Vec<Passage> {
    let answer = tags::without_reasoning(reply);
    let answer = tags::without_wrappers(&answer);
    let answer = fences::tidy(&answer);
    let mut passages = Vec::new();
    let mut read_to = 0;
    for FencedBlock { range, passage } in fenced_blocks(&answer, language) {
        passages.push(Passage::prose(&answer[read_to..range.start]));
        passages.push(passage);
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

struct FencedBlock {
    /// Where it stands in the reply, with its fences.
    range: Range<usize>,
    passage: Passage,
}

/// A fenced block whose end the Markdown parser has not reached.
struct PartialBlock {
    code: String,
    /// The offset in the reply at which the code so far ends.
    code_end: usize,
    is_foreign: bool,
}

fn fenced_blocks(text: &str, language: &str) -> Vec<FencedBlock> {
    let mut blocks = Vec::new();
    let mut partial = None;
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                let first_line_length = text[range.clone()].find('\n').unwrap_or(range.len());
                partial = Some(PartialBlock {
                    code: String::new(),
                    code_end: range.start + first_line_length,
                    is_foreign: names_another_language(&label, language),
                });
            }
            Event::Text(more) => {
                if let Some(block) = &mut partial {
                    block.code += &more;
                    block.code_end = range.end;
                }
            }
            Event::End(TagEnd::CodeBlock) => {
                if let Some(block) = partial.take() {
                    blocks.push(block.finish(text, range));
                }
            }
            _ => {}
        }
    }
    blocks
}

impl PartialBlock {
    fn finish(self, reply: &str, range: Range<usize>) -> FencedBlock {
        let after_code = reply.get(self.code_end..range.end).unwrap_or_default();
        let is_closed = FENCES.iter().any(|fence| after_code.contains(fence));
        let is_diff = reply[range.clone()].trim_start_matches(['`', '~']).starts_with("diff\n");
        let passage = Passage {
            text: if is_diff { new_side(&self.code) } else { self.code },
            fence: if is_closed { Fence::Closed } else { Fence::Open },
            is_foreign: self.is_foreign,
        };
        FencedBlock { range, passage }
    }
}

fn names_another_language(label: &str, language: &str) -> bool {
    let label = label.split([',', ' ']).next().unwrap_or_default().to_lowercase();
    let has = |synonyms: &str, wanted: &str| synonyms.split(' ').any(|synonym| synonym == wanted);
    LABELS.iter().any(|synonyms| has(synonyms, &label) && !has(synonyms, language))
}

/// Returns the code as a diff leaves it.
fn new_side(diff: &str) -> String {
    let mut code = String::new();
    for line in diff.split_inclusive('\n') {
        let is_removed_or_heading = ["-", "+++", "@@"].iter().any(|mark| line.starts_with(mark));
        if !is_removed_or_heading {
            code += line.strip_prefix('+').unwrap_or(line);
        }
    }
    code
}
