//! Completes the chosen block with what it needs from the other blocks of the reply.
//!
//! A model often gives helpers and imports in blocks of their own, or restates only the function after a mistake.
//! The other blocks also hold abandoned attempts and usage examples, whose items could break code that is right.
//! So an item is borrowed only on evidence that the code needs it:
//!
//! - A function, type, constant, macro or module is borrowed if its name is *missing*.
//! - So is the import of a name, but only a *helper block* may lend one of `Result` or `Option`.
//! - The import of a trait in [`METHOD_TRAITS`] is borrowed unless the code declares the trait's name.
//! - A glob, or an import `as _`, is borrowed if its path starts at `std`, `core` or a name that the code declares,
//!   and its block is a helper block or has already lent a declaration.
//! - An `impl` that repeats no method is borrowed if its first line names something that its block has lent. In a
//!   helper block, it is enough that it names a type or a trait that the code declares.
//!
//! A name is *missing* if the code mentions it and doesn't declare it. A *helper block* neither defines nor mentions
//! the function, so it is no attempt and no usage example.
//!
//! Items are borrowed one at a time, from the latest block first, and each then counts as part of the code. So a
//! helper brings its own helpers, the latest declaration of a name wins, and nothing that the code has is replaced.

use super::block::RustBlock;
use super::imports::ImportedPath;
use super::items::{ItemKind, RustItem, any_declares, any_mentions};

/// Traits whose methods need an import that the code never names.
const METHOD_TRAITS: [&str; 6] =
    ["std::fmt::Write", "std::io::Write", "std::str::FromStr", "std::hash::Hash", "std::hash::Hasher", "std::ops::Neg"];
/// An abandoned attempt's import of one of these would hide the prelude's.
const PRELUDE: [&str; 2] = ["Result", "Option"];

/// Another block of the reply, with what it offers and what it has lent.
struct Lender {
    is_helper_block: bool,
    /// The items that have not been borrowed, in source order.
    offers: Vec<RustItem>,
    /// The names that the borrowed items declare. A `use` or an `impl` adds none.
    lent_names: Vec<String>,
}

/// Returns `code`, which comes from `blocks[chosen]`, with what it needs from the other blocks.
pub fn with_borrowed_items(
    mut code: Vec<RustItem>,
    blocks: &[RustBlock],
    chosen: usize,
    function: &str,
) -> Vec<RustItem> {
    let mut lenders = Vec::new();
    for (index, block) in blocks.iter().enumerate().rev() {
        if index != chosen {
            lenders.push(Lender::new(block, function));
        }
    }
    // Each item changes what is needed, so the search starts again from the latest block.
    while let Some(item) = lenders.iter_mut().find_map(|lender| lender.lend_one(&code)) {
        // It goes in front, since a macro must stand before its uses.
        code.insert(0, item);
    }
    code
}

impl Lender {
    /// A block never offers its tests, its demos or its own attempt at the function.
    fn new(block: &RustBlock, function: &str) -> Self {
        let mut offers = Vec::new();
        for item in &block.items {
            let is_demo = matches!(item.kind, ItemKind::Scaffolding | ItemKind::Statement);
            if !is_demo && !item.defines(function) {
                offers.extend(item.one_for_each_import());
            }
        }
        let is_helper_block = !block.defines(function) && !any_mentions(&block.items, function);
        Self { is_helper_block, offers, lent_names: Vec::new() }
    }

    /// Removes and returns the first offer that `code` needs.
    fn lend_one(&mut self, code: &[RustItem]) -> Option<RustItem> {
        let position = self.offers.iter().position(|offer| self.is_needed(offer, code))?;
        let item = self.offers.remove(position);
        if item.kind != ItemKind::Impl {
            self.lent_names.extend(item.names.iter().cloned());
        }
        Some(item)
    }

    fn is_needed(&self, offer: &RustItem, code: &[RustItem]) -> bool {
        match (offer.kind, offer.imports.first()) {
            (ItemKind::Import, Some(import)) => self.is_needed_import(import, code),
            (ItemKind::Impl, _) => self.is_needed_impl(offer, code),
            _ => offer.names.iter().any(|name| is_missing(name, code)),
        }
    }

    fn is_needed_import(&self, import: &ImportedPath, code: &[RustItem]) -> bool {
        let name = import.binds.as_str();
        if matches!(name, "*" | "_") {
            // No name shows whether the code needs it, so its path and its block decide.
            let needs_no_package = matches!(import.root(), "std" | "core") || any_declares(code, import.root());
            let block_is_relevant = self.is_helper_block || !self.lent_names.is_empty();
            return needs_no_package && block_is_relevant;
        }
        if METHOD_TRAITS.contains(&import.path.as_str()) {
            return !any_declares(code, name);
        }
        if PRELUDE.contains(&name) && !self.is_helper_block {
            return false;
        }
        is_missing(name, code)
    }

    fn is_needed_impl(&self, offer: &RustItem, code: &[RustItem]) -> bool {
        if repeats_a_method(offer, code) {
            return false;
        }
        let is_for_a_lent_item = offer.names.iter().any(|name| self.lent_names.contains(name));
        let is_for_a_declared_type = offer.names.iter().any(|name| declares_type(name, code));
        is_for_a_lent_item || (self.is_helper_block && is_for_a_declared_type)
    }
}

fn is_missing(name: &str, code: &[RustItem]) -> bool {
    !any_declares(code, name) && any_mentions(code, name)
}

/// Whether a declaration, as against a function, a module or an import, gives the name.
fn declares_type(name: &str, code: &[RustItem]) -> bool {
    code.iter().any(|item| item.kind == ItemKind::Declaration && item.declares(name))
}

/// Whether the code has an `impl` with the same first line that defines one of the same methods.
fn repeats_a_method(offer: &RustItem, code: &[RustItem]) -> bool {
    let same_impls = code.iter().filter(|item| item.names == offer.names);
    same_impls.flat_map(|item| &item.functions).any(|method| offer.functions.contains(method))
}
