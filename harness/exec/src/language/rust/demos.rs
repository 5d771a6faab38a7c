//! Leaves out of the chosen block whatever only shows or tests the function.

use std::collections::{BTreeSet, HashMap};

use super::items::{ItemKind, RustItem};

/// Leaves out a `main`, tests, demo calls, and a function that the same block goes on to replace.
pub fn without_demos(block: &[RustItem], function: &str) -> Vec<RustItem> {
    let mut items = without_scaffolding(block, function);
    let demos = demo_texts(&items, function);
    items.retain(|item| !demos.contains(&item.text));
    items
}

/// Leaves out what can be told without following calls.
fn without_scaffolding(block: &[RustItem], function: &str) -> Vec<RustItem> {
    // Where the parser is lost, what it takes for a statement may be the rest of the function.
    let parser_is_lost =
        block.iter().any(|item| item.kind == ItemKind::Unparsed || (item.has_error && item.defines(function)));

    let mut last_definition: HashMap<&[String], usize> = HashMap::new();
    for (index, item) in block.iter().enumerate() {
        if is_unconditional_function(item) {
            last_definition.insert(&item.names, index);
        }
    }
    let has_the_function = last_definition.keys().any(|names| *names == [function]);

    let mut kept = Vec::new();
    for (index, item) in block.iter().enumerate() {
        let is_kept = match item.kind {
            ItemKind::Scaffolding => false,
            ItemKind::Statement => parser_is_lost,
            ItemKind::Import => {
                // A test file that is run into the same block imports the function.
                let imports_the_function = has_the_function && item.declares(function);
                let imports_from_parent = item.imports.iter().any(|import| import.root() == "super");
                !imports_the_function && !imports_from_parent
            }
            _ if is_unconditional_function(item) => last_definition[&item.names[..]] == index,
            _ => true,
        };
        if is_kept {
            kept.push(item.clone());
        }
    }
    kept
}

/// Functions under `#[cfg]` may share a name, so none of them replaces another.
fn is_unconditional_function(item: &RustItem) -> bool {
    item.kind == ItemKind::Function && !item.is_conditional
}

/// A demo is a function or a module that nothing needs, and that calls the function or another demo.
fn demo_texts(items: &[RustItem], function: &str) -> BTreeSet<String> {
    let is_always_needed =
        |item: &RustItem| item.defines(function) || !matches!(item.kind, ItemKind::Function | ItemKind::Module);
    let needed = reachable_texts(items, is_always_needed, uses);
    let is_spare = |item: &RustItem| !needed.contains(&item.text);
    reachable_texts(
        items,
        |item| is_spare(item) && item.mentions.contains(function),
        |demo, item| is_spare(item) && uses(item, demo),
    )
}

fn uses(user: &RustItem, used: &RustItem) -> bool {
    used.names.iter().any(|name| user.mentions.contains(name))
}

/// Returns the texts of the items that `is_start` accepts, and of all that `leads_to(reached, next)` reaches from them.
fn reachable_texts(
    items: &[RustItem],
    is_start: impl Fn(&RustItem) -> bool,
    leads_to: impl Fn(&RustItem, &RustItem) -> bool,
) -> BTreeSet<String> {
    let (mut frontier, mut rest): (Vec<&RustItem>, Vec<&RustItem>) = items.iter().partition(|item| is_start(item));
    let mut texts = BTreeSet::new();
    while !frontier.is_empty() {
        texts.extend(frontier.iter().map(|item| item.text.clone()));
        (frontier, rest) = rest.into_iter().partition(|next| frontier.iter().any(|reached| leads_to(reached, next)));
    }
    texts
}
