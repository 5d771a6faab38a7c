//! Chooses the code to measure: the last block that defines the function, with what it needs from the others.
//!
//! Code is only ever left out, never changed, and what the parser can't read is left to the interpreter.

use super::items::{self, Item};
use super::needs::Needs;
use super::{FUNCTION_MARKS, Grammar, Kind};
use crate::language::reply::{Ending, Fence, Passage};
use crate::language::{Code, Death};

/// Statements are compared with one another, so in a reply with more, the function's block is taken as it is.
const MAX_STATEMENTS: usize = 1000;

pub fn extract(passages: &[Passage], function: &str, ending: Ending, grammar: &Grammar) -> Result<Code, Death> {
    let mut blocks: Vec<Vec<Item>> =
        passages.iter().map(|passage| items::in_passage(passage, function, grammar)).collect();
    let last_fence = passages.last().map_or(Fence::Closed, |last| last.fence);
    let may_be_cut = match ending {
        Ending::CutOff => last_fence != Fence::Closed,
        Ending::Unknown => last_fence == Fence::Open,
        Ending::Complete => false,
    };
    let unfinished = blocks.last_mut().filter(|_| may_be_cut).and_then(|items| take_unfinished(items, ending, grammar));
    let cut_off = ending == Ending::CutOff || unfinished.is_some();
    let has_unread_text: Vec<bool> = blocks.iter().map(|items| items.iter().any(|item| item.is_broken)).collect();
    for (items, passage) in blocks.iter_mut().zip(passages) {
        // Outside a fence, only what could be no sentence counts.
        items.retain(|item| {
            !item.names.bound.is_empty()
                || !(item.is_broken || (passage.fence == Fence::None && item.names.used.len() < 2))
        });
        keep_one_definition(items, function);
    }
    let Some(chosen) = choose(&blocks, passages, function) else {
        return Err(why_absent(&blocks, function, cut_off, grammar));
    };
    if !passages[chosen].is_foreign {
        // A translation has helpers of the same names.
        let translations = blocks.iter_mut().zip(passages).filter(|(_, passage)| passage.is_foreign);
        translations.for_each(|(items, _)| items.retain(|item| !item.is_broken));
    }
    if blocks.iter().map(Vec::len).sum::<usize>() > MAX_STATEMENTS {
        let kept = blocks[chosen].iter().filter(|item| !grammar.demo.is_match(&item.text));
        let source = kept.flat_map(|item| [item.text.trim_end(), "\n"]).collect();
        return Ok(Code::new(source, cut_off));
    }
    let needs = Needs::of(function, chosen, &blocks, grammar);
    let has = |name: &String| blocks[chosen].iter().any(|item| item.names.bound.contains(name));
    let is_needed = |cut: &Item| cut.names.bound.iter().any(|name| needs.includes(name) && !has(name));
    // No further text could have mended a syntax error.
    if unfinished.as_ref().is_some_and(is_needed) && !needs.has_a_syntax_error() {
        return Err(Death::cut_short());
    }
    let mut first_tries = Vec::new();
    // The interpreter may accept what the parser couldn't read, and the function may need it.
    if has_unread_text[chosen] && passages[chosen].fence == Fence::Closed {
        first_tries.push(needs.borrowed_source() + &textwrap::dedent(&passages[chosen].text));
    }
    first_tries.push(needs.fullest_source());
    Ok(Code { first_tries, ..Code::new(needs.least_source(), cut_off) })
}

/// Removes and returns the statement that the end of the reply cuts through, if there is one.
fn take_unfinished(items: &mut Vec<Item>, ending: Ending, grammar: &Grammar) -> Option<Item> {
    // Unindented lines inside it have been taken for statements of their own.
    let stays_open =
        |from: usize| items::is_left_open(&items[from..].iter().map(|item| item.text.as_str()).collect::<String>());
    if let Some(start) =
        items.iter().position(|item| item.is_broken && !item.names.bound.is_empty() && items::is_left_open(&item.text))
        && stays_open(start)
    {
        return items.drain(start..).next();
    }
    items.pop_if(|last| match ending {
        Ending::CutOff => last.is_broken || !(grammar.has_ended)(&last.text),
        _ => (last.is_broken || last.is_excerpt) && !last.names.bound.is_empty(),
    })
}

/// Leaves out a definition that the same block goes on to replace, or only sketches.
fn keep_one_definition(items: &mut Vec<Item>, function: &str) {
    let is_one = |item: &Item| item.kind == Kind::Function && item.defines(function);
    let kept = (0..items.len()).filter(|&index| is_one(&items[index])).max_by_key(|&index| !items[index].is_excerpt);
    let mut indices = 0..;
    items.retain(|item| indices.next() == kept || !is_one(item));
}

/// Prose counts only where no fenced block defines the function, and so do an excerpt and another language.
fn choose(blocks: &[Vec<Item>], passages: &[Passage], function: &str) -> Option<usize> {
    let definitions = blocks.iter().enumerate().flat_map(|(block, items)| items.iter().map(move |item| (block, item)));
    let merit = |&(block, item): &(usize, &Item)| {
        let is_a_function = item.kind == Kind::Function || item.text.contains("export");
        (!item.is_excerpt, is_a_function, passages[block].fence != Fence::None, !passages[block].is_foreign)
    };
    definitions.filter(|(_, item)| item.defines(function)).max_by_key(merit).map(|(block, _)| block)
}

fn why_absent(blocks: &[Vec<Item>], function: &str, cut_off: bool, grammar: &Grammar) -> Death {
    // A declaration that doesn't parse has that kind whatever it declares.
    let is_callable = |item: &Item| !item.is_broken || FUNCTION_MARKS.iter().any(|mark| item.text.contains(mark));
    let has_others =
        blocks.iter().flatten().any(|item| matches!(item.kind, Kind::Function | Kind::Class) && is_callable(item));
    Death::without_the_function(function, grammar.title, cut_off, has_others)
}

#[cfg(test)]
#[path = "extract_tests.rs"]
mod tests;
