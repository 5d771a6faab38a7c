//! Chooses the code to measure: the last block that defines the function, with what it needs from the others.
//!
//! Code is only ever left out, never changed, and what the parser can't read is left to the compiler.

use super::block::RustBlock;
use super::borrow::with_borrowed_items;
use super::demos::without_demos;
use super::items::{self, ItemKind, RustItem, any_declares, any_mentions, source_of};
use super::prose;
use super::syntax::parse;
use crate::language::reply::{Fence, Passage, ReplyEnding};
use crate::language::{Code, Death};

/// A reply, cut into blocks of items.
struct RustReply {
    blocks: Vec<RustBlock>,
    cut_off: bool,
    /// The item that the cut went through. It is in none of the blocks.
    cut_item: Option<RustItem>,
}

pub fn extract(passages: &[Passage], function: &str, ending: ReplyEnding) -> Result<Code, Death> {
    let RustReply { mut blocks, cut_off, cut_item } = read_blocks(passages, function, ending);
    let Some(chosen) = choose(&blocks, function) else {
        return Err(why_absent(&blocks, function, cut_off));
    };
    let chosen_items = without_demos(&blocks[chosen].items, function);

    let mut first_tries = Vec::new();
    first_tries.extend(misread_block(passages, function));
    // If the block builds alone, the function needed nothing from the others.
    first_tries.push(source_of(&chosen_items));

    if let Some(cut_item) = &cut_item {
        for block in &mut blocks {
            // What the cut item was replacing is no stand-in for it.
            block.items.retain(|item| item.defines(function) || !replaces(cut_item, item));
        }
    }
    let code = with_borrowed_items(chosen_items, &blocks, chosen, function);
    let needs_the_cut_item = cut_item.is_some_and(|cut_item| needs(&code, &cut_item));
    // No further text could have mended a syntax error.
    let lacks_a_cut_item = needs_the_cut_item && !code.iter().any(|item| item.has_error);
    Ok(Code { first_tries, source: source_of(&code), absence: None, cut_off, lacks_a_cut_item })
}

fn read_blocks(passages: &[Passage], function: &str, ending: ReplyEnding) -> RustReply {
    let mut blocks = Vec::new();
    let mut unfinished = None;
    for (index, passage) in passages.iter().enumerate() {
        let mut runs = match passage.fence {
            Fence::Closed => vec![items::in_code(prose::without_label(&passage.text), function)],
            Fence::Open | Fence::None => prose::runs_of_items(&passage.text, function),
        };
        let is_last = index + 1 == passages.len();
        let may_be_cut = is_last && passage.fence != Fence::Closed && ending != ReplyEnding::Complete;
        if may_be_cut && let Some(last_run) = runs.last_mut() {
            unfinished = last_run.pop_if(|item| item.has_error && !item.is_closed);
        }
        for items in runs {
            blocks.push(RustBlock { items, is_fenced: passage.fence != Fence::None, is_foreign: passage.is_foreign });
        }
    }

    let ends_in_open_fence = passages.last().is_some_and(|last| last.fence == Fence::Open);
    let cut_off = match ending {
        ReplyEnding::CutOff => true,
        ReplyEnding::Unknown => unfinished.is_some() && ends_in_open_fence,
        ReplyEnding::Complete => false,
    };
    if cut_off {
        return RustReply { blocks, cut_off, cut_item: unfinished };
    }
    // Nothing shows that the reply was cut, so an unfinished item is only broken code in prose.
    if let Some(item) = unfinished {
        blocks.push(RustBlock { items: vec![item], is_fenced: false, is_foreign: false });
    }
    RustReply { blocks, cut_off, cut_item: None }
}

/// Returns the index of the best block that defines the function, and of equals the last.
///
/// A whole function beats an excerpt. After that a fenced block beats prose, and then Rust beats another label.
fn choose(blocks: &[RustBlock], function: &str) -> Option<usize> {
    let defining = (0..blocks.len()).filter(|&index| blocks[index].defines(function));
    defining.max_by_key(|&index| {
        let block = &blocks[index];
        (block.holds_all_of(function), block.is_fenced, !block.is_foreign)
    })
}

fn why_absent(blocks: &[RustBlock], function: &str, cut_off: bool) -> Death {
    let has_other_functions = blocks.iter().flat_map(|block| &block.items).any(|item| !item.functions.is_empty());
    Death::without_the_function(function, "Rust", cut_off, has_other_functions)
}

/// Returns the last block with the function's head, as it stands, if the parser finds a fault in it.
/// rustc may find none.
fn misread_block(passages: &[Passage], function: &str) -> Option<String> {
    let head = format!("fn {function}");
    let is_rust_block = |passage: &&Passage| passage.fence != Fence::None && !passage.is_foreign;
    let block = passages.iter().filter(is_rust_block).rfind(|block| block.text.contains(&head))?;
    if !parse(&block.text).root_node().has_error() {
        return None;
    }
    Some(items::without_crate_attributes(&block.text))
}

/// An `impl` adds to a type, and so replaces nothing.
fn replaces(cut_item: &RustItem, earlier: &RustItem) -> bool {
    cut_item.kind != ItemKind::Impl && cut_item.names.iter().any(|name| earlier.declares(name))
}

/// An `impl` is needed for a type that the code declares and uses. Any other item is needed for a name that the code
/// uses and doesn't declare.
fn needs(code: &[RustItem], cut_item: &RustItem) -> bool {
    let mut used_names = cut_item.names.iter().filter(|name| any_mentions(code, name));
    if cut_item.kind == ItemKind::Impl {
        used_names.any(|name| any_declares(code, name))
    } else {
        used_names.any(|name| !any_declares(code, name))
    }
}

#[cfg(test)]
#[path = "extract_tests.rs"]
mod tests;
