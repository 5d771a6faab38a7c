//! Sorts a reply's statements into what the function needs, what is a demo, and the rest.
//!
//! Each name that needed code uses has one provider: the function's block if that binds it, and otherwise the latest
//! block that does. The provider's statements that bind or set up the name are needed in turn, until nothing is added.

use std::collections::{BTreeMap, BTreeSet};

use super::block::ScriptBlock;
use super::statements::{Statement, may_define_a_function, source_of};
use super::{Grammar, StatementKind};

/// Where a statement stands. Ids sort in the order of the reply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct StatementId {
    block: usize,
    index: usize,
}

pub struct Needs<'a> {
    blocks: &'a [ScriptBlock],
    /// The index of the function's block.
    chosen: usize,
    function: &'a str,
    grammar: &'a Grammar,
    /// Each name that the needed code uses, and the block that provides it, if any does.
    providers: BTreeMap<&'a str, Option<usize>>,
    needed: BTreeSet<StatementId>,
}

impl<'a> Needs<'a> {
    pub fn of(function: &'a str, chosen: usize, blocks: &'a [ScriptBlock], grammar: &'a Grammar) -> Self {
        let providers = BTreeMap::from([(function, Some(chosen))]);
        let mut needs = Self { blocks, chosen, function, grammar, providers, needed: BTreeSet::new() };
        loop {
            let found = needs.newly_needed();
            if found.is_empty() {
                return needs;
            }
            for name in needs.names_used_by(found.iter().copied()) {
                if !needs.providers.contains_key(name) {
                    needs.providers.insert(name, needs.provider_of(name));
                }
            }
            needs.needed.extend(found);
        }
    }

    /// Whether the needed code uses the name.
    pub fn includes(&self, name: &str) -> bool {
        self.providers.contains_key(name)
    }

    pub fn has_a_syntax_error(&self) -> bool {
        self.needed.iter().any(|&id| self.statement(id).is_broken)
    }

    /// Returns what the function needs, and the imports of its block that are not just for demos.
    pub fn least_source(&self) -> String {
        self.source_with_imports(self.needed.clone())
    }

    /// Returns the least source and whatever else the block holds besides demos, such as a statement that raises the
    /// recursion limit.
    pub fn fullest_source(&self) -> String {
        let mut kept = self.harmless_extras();
        kept.extend(&self.needed);
        self.source_with_imports(kept)
    }

    /// Returns what the function needs from the other blocks, with the imports first.
    pub fn borrowed_source(&self) -> String {
        let mut borrowed: Vec<StatementId> = self.borrowed().collect();
        borrowed.sort_by_key(|&id| !self.is_import(id));
        self.source(borrowed)
    }

    fn newly_needed(&self) -> Vec<StatementId> {
        let all = (0..self.blocks.len()).flat_map(|block| self.ids_in(block));
        all.filter(|&id| !self.needed.contains(&id) && self.is_needed(id)).collect()
    }

    /// Returns the function's block if it has the name, and otherwise the latest that does.
    fn provider_of(&self, name: &str) -> Option<usize> {
        if self.provides(self.chosen, name) {
            return Some(self.chosen);
        }
        (0..self.blocks.len()).rfind(|&block| self.provides(block, name))
    }

    /// A usage example lends no variables.
    fn provides(&self, block: usize, name: &str) -> bool {
        let block = &self.blocks[block];
        let mut bindings = block.statements.iter().filter(|statement| statement.names.bound.contains(name));
        bindings.any(|binding| {
            let is_variable = matches!(binding.kind, StatementKind::Assignment | StatementKind::Effect);
            !is_variable || !block.is_usage_example(self.function)
        })
    }

    fn is_provided_by(&self, block: usize, name: &str) -> bool {
        self.providers.get(name) == Some(&Some(block))
    }

    fn is_needed(&self, id: StatementId) -> bool {
        let statement = self.statement(id);
        let binds_a_needed_name = statement.names.bound.iter().any(|name| self.is_provided_by(id.block, name));
        let binds_the_function = statement.names.bound.contains(self.function);
        match statement.kind {
            StatementKind::Import => return binds_a_needed_name && !binds_the_function,
            StatementKind::Function | StatementKind::Class => return binds_a_needed_name,
            StatementKind::Assignment | StatementKind::Effect => {}
        }
        if statement.is_broken || self.grammar.demo.is_match(&statement.text) || self.calls_function_at_once(statement)
        {
            return false;
        }
        if binds_the_function || statement.names.changed.contains(self.function) {
            return id.block == self.chosen;
        }
        if statement.kind == StatementKind::Assignment && binds_a_needed_name {
            return true;
        }
        // What is left is needed if it sets something up: it, or a helper that it calls, touches a needed variable,
        // and it never calls the function.
        let reached = self.names_reached_from(id);
        if reached.contains(self.function) {
            return false;
        }
        binds_a_needed_name || reached.iter().any(|name| self.is_needed_variable(id.block, name))
    }

    /// `sum = total([1, 2])` calls it at once. A memoised or dispatched definition calls it only later.
    fn calls_function_at_once(&self, statement: &Statement) -> bool {
        statement.names.used.contains(self.function)
            && statement.text.contains(&format!("{}(", self.function))
            && !may_define_a_function(&statement.text)
    }

    /// Returns the names that a statement uses, itself or through the functions of its block.
    fn names_reached_from(&self, id: StatementId) -> BTreeSet<&'a str> {
        let mut reached = self.names_used_by([id]);
        let mut helpers: Vec<StatementId> = self.ids_in(id.block).collect();
        helpers.retain(|&helper| self.statement(helper).kind == StatementKind::Function);
        while let Some(position) = helpers.iter().position(|&helper| self.binds_any(helper, &reached)) {
            let helper = helpers.swap_remove(position);
            reached.extend(self.names_used_by([helper]));
        }
        reached
    }

    fn is_needed_variable(&self, block: usize, name: &str) -> bool {
        let assigns_it =
            |statement: &Statement| statement.kind == StatementKind::Assignment && statement.names.bound.contains(name);
        self.is_provided_by(block, name) && self.blocks[block].statements.iter().any(assigns_it)
    }

    /// Returns the sound statements of the function's block that are not needed, and are neither imports nor demos.
    ///
    /// A demo looks like one, or uses the function, the outside world, or a name that another demo binds.
    fn harmless_extras(&self) -> BTreeSet<StatementId> {
        let mut extras: BTreeSet<StatementId> = self.ids_in(self.chosen).collect();
        extras.retain(|&id| !self.needed.contains(&id) && !self.is_import(id) && !self.statement(id).is_broken);
        let mut demo_names: BTreeSet<&str> = self.grammar.outside_world.iter().copied().collect();
        demo_names.insert(self.function);
        loop {
            let demos: Vec<StatementId> = extras.extract_if(.., |&id| self.is_demo(id, &demo_names)).collect();
            if demos.is_empty() {
                return extras;
            }
            for demo in demos {
                demo_names.extend(self.statement(demo).names.bound.iter().map(String::as_str));
            }
        }
    }

    fn is_demo(&self, id: StatementId, demo_names: &BTreeSet<&str>) -> bool {
        let statement = self.statement(id);
        self.grammar.demo.is_match(&statement.text)
            || statement.names.used.iter().any(|name| demo_names.contains(name.as_str()))
    }

    fn source_with_imports(&self, mut kept: BTreeSet<StatementId>) -> String {
        kept.extend(self.imports_to_keep(&kept));
        self.source(self.in_running_order(kept))
    }

    /// Returns the imports of the function's block, but for one of the function itself and those that only demos use.
    fn imports_to_keep(&self, kept: &BTreeSet<StatementId>) -> Vec<StatementId> {
        let (mut imports, others): (Vec<_>, Vec<_>) = self.ids_in(self.chosen).partition(|&id| self.is_import(id));
        let (kept_code, demos): (Vec<_>, Vec<_>) = others.into_iter().partition(|id| kept.contains(id));
        let kept_names = self.names_used_by(kept_code);
        let mut demo_names = self.names_used_by(demos);
        demo_names.extend(self.grammar.outside_world);
        imports.retain(|&import| {
            let imports_the_function = self.statement(import).names.bound.contains(self.function);
            let is_only_for_demos = self.binds_any(import, &demo_names) && !self.binds_any(import, &kept_names);
            !imports_the_function && !is_only_for_demos
        });
        imports
    }

    /// What is borrowed goes in front, after its imports, so that it is there while the block's own statements run.
    /// Python wants a `__future__` import before everything. Otherwise the order is the reply's.
    fn in_running_order(&self, kept: BTreeSet<StatementId>) -> Vec<StatementId> {
        let used_by_borrowed = self.names_used_by(self.borrowed());
        let mut ordered = Vec::from_iter(kept);
        ordered.sort_by_key(|&id| {
            let is_future_import = self.statement(id).text.starts_with("from __future__");
            let is_borrowed = id.block != self.chosen;
            let is_early_import = self.is_import(id) && (is_borrowed || self.binds_any(id, &used_by_borrowed));
            (!is_future_import, !is_early_import, !is_borrowed)
        });
        ordered
    }

    /// Returns the needed statements of the other blocks.
    fn borrowed(&self) -> impl Iterator<Item = StatementId> {
        self.needed.iter().copied().filter(|id| id.block != self.chosen)
    }

    fn source(&self, ids: Vec<StatementId>) -> String {
        source_of(ids.into_iter().map(|id| self.statement(id)))
    }

    fn ids_in(&self, block: usize) -> impl Iterator<Item = StatementId> + use<> {
        (0..self.blocks[block].statements.len()).map(move |index| StatementId { block, index })
    }

    fn statement(&self, id: StatementId) -> &'a Statement {
        &self.blocks[id.block].statements[id.index]
    }

    fn is_import(&self, id: StatementId) -> bool {
        self.statement(id).kind == StatementKind::Import
    }

    fn binds_any(&self, id: StatementId, names: &BTreeSet<&str>) -> bool {
        self.statement(id).names.bound.iter().any(|name| names.contains(name.as_str()))
    }

    fn names_used_by(&self, ids: impl IntoIterator<Item = StatementId>) -> BTreeSet<&'a str> {
        ids.into_iter().flat_map(|id| &self.statement(id).names.used).map(String::as_str).collect()
    }
}
