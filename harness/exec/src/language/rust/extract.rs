//! Chooses the code to measure: the last block that defines the function, with what it needs from the others.
//!
//! Code is only ever left out, never changed, and what the parser can't read is left to the compiler.

use std::collections::{BTreeSet, HashMap};

use super::items::{self, Item, Kind};
use super::prose;
use super::syntax::{parse, tokens};
use crate::language::reply::{Ending, Fence, Passage};
use crate::language::{Code, Death};

/// Traits whose methods need an import that the code never names.
const METHOD_TRAITS: [&str; 6] =
    ["std::fmt::Write", "std::io::Write", "std::str::FromStr", "std::hash::Hash", "std::hash::Hasher", "std::ops::Neg"];
/// An abandoned attempt's import of one of these would hide the prelude's.
const PRELUDE: [&str; 2] = ["Result", "Option"];

struct Block {
    items: Vec<Item>,
    is_fenced: bool,
    is_foreign: bool,
}

impl Block {
    fn defines(&self, function: &str) -> bool {
        self.items.iter().any(|item| item.defines(function))
    }

    /// As against an excerpt, a stub, a method of the same name, or a line that a compiler quotes.
    fn holds_all_of(&self, function: &str) -> bool {
        let source = source_of(&self.items);
        let tree = parse(&source);
        let tokens = tokens(tree.root_node(), &source);
        let is_whole = |start: usize| {
            let is_quoted = matches!(tokens[..start], [.., "|"] | [.., "|", "pub"]);
            let open = start + tokens[start..].iter().position(|token| *token == "{")?;
            let body = &tokens[open + 1..items::closing_brace(&tokens[open..])? + open];
            let outside_strings = body.iter().filter(|token| !token.ends_with('"')).copied();
            let text = ["{"].into_iter().chain(outside_strings).collect::<String>().replace('…', "...");
            let has_a_gap = ["{...", "}...", ";..."].iter().any(|gap| text.contains(gap));
            let is_a_stub = matches!(body, [] | [".."] | ["todo" | "unimplemented", "!", "(", .., ")"]);
            Some(!is_quoted && !tokens[start..open].contains(&"self") && !has_a_gap && !is_a_stub)
        };
        (0..tokens.len()).any(|at| tokens[at..].starts_with(&["fn", function]) && is_whole(at) == Some(true))
    }

    /// An attempt or a usage example, as against a block of helpers.
    fn involves(&self, function: &str) -> bool {
        self.defines(function) || self.items.iter().any(|item| item.mentions.contains(function))
    }
}

pub fn extract(passages: &[Passage], function: &str, ending: Ending) -> Result<Code, Death> {
    let mut blocks = Vec::new();
    let mut unfinished = None;
    for passage in passages {
        let mut runs = match passage.fence {
            Fence::Closed => vec![items::in_code(prose::without_label(&passage.text), function)],
            _ => prose::runs_of_items(&passage.text, function),
        };
        let is_last = passages.last().is_some_and(|last| std::ptr::eq(last, passage));
        if is_last && passage.fence != Fence::Closed && ending != Ending::Complete {
            unfinished = runs.last_mut().and_then(|run| run.pop_if(|item| item.has_error && !item.is_closed));
        }
        let is_fenced = passage.fence != Fence::None;
        blocks.extend(runs.into_iter().map(|items| Block { items, is_fenced, is_foreign: passage.is_foreign }));
    }
    let in_an_open_fence = passages.last().is_some_and(|last| last.fence == Fence::Open);
    let cut_off = ending == Ending::CutOff || (ending == Ending::Unknown && unfinished.is_some() && in_an_open_fence);
    if let Some(item) = unfinished.take_if(|_| !cut_off) {
        blocks.push(Block { items: vec![item], is_fenced: false, is_foreign: false });
    }
    let Some(chosen) = choose(&blocks, function) else {
        return Err(why_absent(&blocks, function, cut_off));
    };
    let mut kept = without_demos(&blocks[chosen].items, function);
    // If its own block builds, the function needed nothing from the others.
    let alone = source_of(&kept);
    // What the cut item was replacing is no stand-in for it.
    for name in unfinished.iter().filter(|cut| cut.kind != Kind::Methods).flat_map(|cut| &cut.names) {
        blocks.iter_mut().for_each(|block| block.items.retain(|item| !item.declares(name) || item.defines(function)));
    }
    borrow(&mut kept, &blocks, chosen, function);
    let source = source_of(&kept);
    let is_needed = |cut: &Item| {
        let wanted = |name: &String| kept.iter().any(|item| item.mentions.contains(name));
        cut.names
            .iter()
            .any(|name| wanted(name) && (cut.kind == Kind::Methods) == kept.iter().any(|item| item.declares(name)))
    };
    Ok(Code {
        first_tries: misread_block(passages, function).into_iter().chain([alone]).collect(),
        source,
        absence: None,
        cut_off,
        // No further text could have mended a syntax error.
        lacks_a_cut_item: unfinished.as_ref().is_some_and(is_needed) && !kept.iter().any(|item| item.has_error),
    })
}

/// The last block with the function's head, as it stands, if the parser finds a fault in it. rustc may find none.
fn misread_block(passages: &[Passage], function: &str) -> Option<String> {
    let head = format!("fn {function}");
    let has_it = |block: &&Passage| block.fence != Fence::None && !block.is_foreign && block.text.contains(&head);
    let block = passages.iter().rfind(has_it)?;
    parse(&block.text).root_node().has_error().then(|| items::without_crate_attributes(&block.text))
}

fn source_of(items: &[Item]) -> String {
    items.iter().flat_map(|item| [item.text.trim(), "\n"]).collect()
}

/// Prose counts only where no fenced block defines the function, and so does an excerpt.
fn choose(blocks: &[Block], function: &str) -> Option<usize> {
    let candidates = blocks.iter().enumerate().filter(|(_, block)| block.defines(function));
    candidates
        .max_by_key(|(_, block)| (block.holds_all_of(function), block.is_fenced, !block.is_foreign))
        .map(|(index, _)| index)
}

fn why_absent(blocks: &[Block], function: &str, cut_off: bool) -> Death {
    let mut functions = blocks.iter().flat_map(|block| &block.items).flat_map(|item| &item.functions);
    Death::without_the_function(function, "Rust", cut_off, functions.next().is_some())
}

/// Leaves out a `main`, tests, demo calls, and a function that the same block goes on to replace.
fn without_demos(block: &[Item], function: &str) -> Vec<Item> {
    // Where the parser is lost, what it takes for a statement may be the rest of the function.
    let is_lost = block.iter().any(|item| item.kind == Kind::Unparsed || (item.has_error && item.defines(function)));
    let is_plain = |item: &Item| item.kind == Kind::Function && !item.is_conditional;
    let latest: HashMap<&[String], usize> =
        (0..).zip(block).filter(|(_, item)| is_plain(item)).map(|(index, item)| (&item.names[..], index)).collect();
    // A test file that is run into the same block imports the function.
    let is_for_a_test = |item: &Item| {
        let repeats_it = item.declares(function) && latest.keys().any(|names| *names == [function]);
        repeats_it || item.imports.iter().any(|import| import.root() == "super")
    };
    let mut items: Vec<Item> = (0..)
        .zip(block)
        .filter(|&(index, item)| match item.kind {
            Kind::Scaffolding => false,
            Kind::Statement => is_lost,
            Kind::Import => !is_for_a_test(item),
            _ => !is_plain(item) || latest[&item.names[..]] == index,
        })
        .map(|(_, item)| item.clone())
        .collect();
    let is_root = |item: &Item| item.defines(function) || !matches!(item.kind, Kind::Function | Kind::Module);
    let needed = spread(&items, is_root, |item, needed| {
        needed.iter().any(|user| item.names.iter().any(|name| user.mentions.contains(name)))
    });
    let calls = |item: &Item, name: &str| !needed.contains(&item.text) && item.mentions.contains(name);
    let demos = spread(
        &items,
        |item| calls(item, function),
        |item, demos| demos.iter().flat_map(|demo| &demo.names).any(|name| calls(item, name)),
    );
    items.retain(|item| !demos.contains(&item.text));
    items
}

/// The texts of the items that are `seed`s, and of those that `joins` links to the ones found so far.
fn spread(items: &[Item], seed: impl Fn(&Item) -> bool, joins: impl Fn(&Item, &[&Item]) -> bool) -> BTreeSet<String> {
    let (mut newest, mut rest): (Vec<&Item>, Vec<&Item>) = items.iter().partition(|item| seed(item));
    let mut found = BTreeSet::new();
    while !newest.is_empty() {
        found.extend(newest.iter().map(|item| item.text.clone()));
        (newest, rest) = rest.into_iter().partition(|item| joins(item, &newest));
    }
    found
}

/// Adds what `kept` needs from the other blocks. Where several declare a name, the latest wins.
fn borrow(kept: &mut Vec<Item>, blocks: &[Block], chosen: usize, function: &str) {
    let mut offers: Vec<(usize, Item)> = Vec::new();
    for (index, block) in blocks.iter().enumerate().rev().filter(|(index, _)| *index != chosen) {
        let items = block
            .items
            .iter()
            .filter(|item| !matches!(item.kind, Kind::Scaffolding | Kind::Statement) && !item.defines(function));
        offers.extend(items.flat_map(Item::one_for_each_import).map(|item| (index, item)));
    }
    let holds_helpers: Vec<bool> = blocks.iter().map(|block| !block.involves(function)).collect();
    let mut lent: Vec<(usize, String)> = Vec::new();
    loop {
        let is_declared = |name: &str| kept.iter().any(|item| item.declares(name));
        let is_missing = |name: &str| !is_declared(name) && kept.iter().any(|item| item.mentions.contains(name));
        let wanted = offers.iter().position(|(from, offer)| match (offer.kind, offer.imports.first()) {
            (Kind::Import, Some(import)) => {
                let name = import.binds.as_str();
                let has_lent = lent.iter().any(|(lender, _)| lender == from);
                let is_standard = matches!(import.root(), "std" | "core");
                let is_unnamed = matches!(name, "*" | "_");
                let may_be_silent = (is_standard || is_declared(import.root())) && (holds_helpers[*from] || has_lent);
                (is_unnamed && may_be_silent)
                    || (METHOD_TRAITS.contains(&import.path.as_str()) && !is_declared(name))
                    || (!is_unnamed && is_missing(name) && (holds_helpers[*from] || !PRELUDE.contains(&name)))
            }
            (Kind::Methods, _) => {
                let repeats = kept.iter().any(|item| {
                    item.names == offer.names && item.functions.iter().any(|name| offer.functions.contains(name))
                });
                let is_own =
                    |name: &String| kept.iter().any(|item| item.kind == Kind::Declaration && item.declares(name));
                !repeats
                    && offer
                        .names
                        .iter()
                        .any(|name| lent.contains(&(*from, name.clone())) || (holds_helpers[*from] && is_own(name)))
            }
            _ => offer.names.iter().any(|name| is_missing(name)),
        });
        let Some((from, item)) = wanted.map(|position| offers.remove(position)) else {
            return;
        };
        lent.extend(item.names.iter().filter(|_| item.kind != Kind::Methods).map(|name| (from, name.clone())));
        // In front, since a macro must stand before its uses.
        kept.insert(0, item);
    }
}

#[cfg(test)]
#[path = "extract_tests.rs"]
mod tests;
