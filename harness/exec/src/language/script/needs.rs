//! Sorts a reply's statements into what the function needs, what is a demo, and the rest.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::items::Item;
use super::{FUNCTION_MARKS, Grammar, Kind};

/// A block's number, and an item's number in it.
type Place = (usize, usize);

pub struct Needs<'a> {
    blocks: &'a [Vec<Item>],
    chosen: usize,
    function: &'a str,
    grammar: &'a Grammar,
    /// Each name that the needed code uses, and the block that provides it, if any does.
    providers: BTreeMap<&'a str, Option<usize>>,
    needed: BTreeSet<Place>,
}

impl<'a> Needs<'a> {
    pub fn of(function: &'a str, chosen: usize, blocks: &'a [Vec<Item>], grammar: &'a Grammar) -> Self {
        let providers = BTreeMap::from([(function, Some(chosen))]);
        let mut needs = Self { blocks, chosen, function, grammar, providers, needed: BTreeSet::new() };
        loop {
            let found: Vec<Place> =
                needs.places().filter(|&place| !needs.needed.contains(&place) && needs.is_needed(place)).collect();
            if found.is_empty() {
                return needs;
            }
            for name in found.iter().flat_map(|&(block, index)| &blocks[block][index].names.used) {
                if !needs.providers.contains_key(name.as_str()) {
                    needs.providers.insert(name, needs.provider_of(name));
                }
            }
            needs.needed.extend(found);
        }
    }

    pub fn includes(&self, name: &str) -> bool {
        self.providers.contains_key(name)
    }

    pub fn has_a_syntax_error(&self) -> bool {
        self.needed.iter().any(|&place| self.item(place).is_broken)
    }

    /// What the function needs, and the imports of its block that are not just for demos.
    pub fn least_source(&self) -> String {
        self.source(BTreeSet::new())
    }

    /// What the function needs from the other blocks.
    pub fn borrowed_source(&self) -> String {
        let borrowed = self.needed.iter().filter(|place| place.0 != self.chosen).map(|&place| self.item(place));
        let imports_first = borrowed.sorted_by_key(|item| item.kind != Kind::Import);
        imports_first.flat_map(|item| [item.text.trim_end(), "\n"]).collect()
    }

    /// Also what its block holds besides demos, such as a statement that raises the recursion limit.
    pub fn fullest_source(&self) -> String {
        let mut rest: BTreeSet<Place> =
            self.places().filter(|place| place.0 == self.chosen && !self.needed.contains(place)).collect();
        rest.retain(|&place| self.item(place).kind != Kind::Import && !self.item(place).is_broken);
        let mut of_demos: BTreeSet<&str> = self.grammar.outside_world.iter().copied().chain([self.function]).collect();
        loop {
            let is_a_demo = |place: &Place| {
                let item = self.item(*place);
                self.grammar.demo.is_match(&item.text)
                    || item.names.used.iter().any(|name| of_demos.contains(name.as_str()))
            };
            let demos: Vec<Place> = rest.extract_if(.., is_a_demo).collect();
            if demos.is_empty() {
                return self.source(rest);
            }
            of_demos.extend(demos.into_iter().flat_map(|place| &self.item(place).names.bound).map(String::as_str));
        }
    }

    fn source(&self, mut kept: BTreeSet<Place>) -> String {
        kept.extend(&self.needed);
        let own = || self.places().filter(|place| place.0 == self.chosen);
        let (imports, others): (Vec<Place>, Vec<Place>) =
            own().partition(|&place| self.item(place).kind == Kind::Import);
        let used_by = |is_kept: bool| -> BTreeSet<&String> {
            let users = others.iter().filter(|place| kept.contains(place) == is_kept);
            users.flat_map(|&place| &self.item(place).names.used).collect()
        };
        let (by_kept, by_demos) = (used_by(true), used_by(false));
        let is_for_demos =
            |name: &String| by_demos.contains(name) || self.grammar.outside_world.contains(&name.as_str());
        kept.extend(imports.into_iter().filter(|&place| {
            let bound = &self.item(place).names.bound;
            !bound.contains(self.function)
                && (bound.iter().any(|name| by_kept.contains(name)) || !bound.iter().any(is_for_demos))
        }));
        // What is borrowed goes in front, after its imports, so that it is there while the block's own statements run.
        let borrowed = kept.iter().filter(|place| place.0 != self.chosen);
        let by_borrowed: BTreeSet<&String> = borrowed.flat_map(|&place| &self.item(place).names.used).collect();
        let mut kept = Vec::from_iter(kept);
        kept.sort_by_key(|&place| {
            let (item, is_own) = (self.item(place), place.0 == self.chosen);
            let is_an_early_import = item.kind == Kind::Import
                && (!is_own || item.names.bound.iter().any(|name| by_borrowed.contains(name)));
            (!item.text.starts_with("from __future__"), !is_an_early_import, is_own)
        });
        kept.into_iter().flat_map(|place| [self.item(place).text.trim_end(), "\n"]).collect()
    }

    fn places(&self) -> impl Iterator<Item = Place> + use<'a> {
        self.blocks.iter().enumerate().flat_map(|(block, items)| (0..items.len()).map(move |index| (block, index)))
    }

    fn item(&self, (block, index): Place) -> &'a Item {
        &self.blocks[block][index]
    }

    /// The function's own block if it has the name, and otherwise the latest. A usage example lends no variables.
    fn provider_of(&self, name: &str) -> Option<usize> {
        let provides = |&block: &usize| {
            let items = &self.blocks[block];
            let is_an_example = || {
                items.iter().any(|item| item.names.used.contains(self.function))
                    && !items.iter().any(|item| item.defines(self.function))
            };
            let mut binders = items.iter().filter(|item| item.names.bound.contains(name));
            binders.any(|item| !matches!(item.kind, Kind::Assignment | Kind::Effect) || !is_an_example())
        };
        [self.chosen].into_iter().chain((0..self.blocks.len()).rev()).find(provides)
    }

    fn is_needed(&self, place: Place) -> bool {
        let item = self.item(place);
        let is_provided_here = |name: &String| self.providers.get(name.as_str()) == Some(&Some(place.0));
        let binds = item.names.bound.iter().any(is_provided_here);
        match item.kind {
            Kind::Import => binds && !item.names.bound.contains(self.function),
            Kind::Function | Kind::Class => binds,
            _ if item.is_broken || self.grammar.demo.is_match(&item.text) || self.calls_it_at_once(item) => false,
            _ if item.names.bound.contains(self.function) || item.names.changed.contains(self.function) => {
                place.0 == self.chosen
            }
            Kind::Assignment if binds => true,
            _ => self.sets_up(place, binds),
        }
    }

    /// As `sum = total([1, 2])` does, where a memoised or dispatched definition calls it only later.
    fn calls_it_at_once(&self, item: &Item) -> bool {
        item.names.used.contains(self.function)
            && item.text.contains(&format!("{}(", self.function))
            && !FUNCTION_MARKS.iter().any(|mark| item.text.contains(mark))
    }

    /// Whether a statement, or a helper that it calls, touches a variable that is needed, and never calls the function.
    fn sets_up(&self, place: Place, binds_one: bool) -> bool {
        let (block, item) = (&self.blocks[place.0], self.item(place));
        let mut reached: BTreeSet<&String> = item.names.used.iter().collect();
        let mut helpers: Vec<&Item> = block.iter().filter(|item| item.kind == Kind::Function).collect();
        while let Some(next) =
            helpers.iter().position(|helper| helper.names.bound.iter().any(|name| reached.contains(name)))
        {
            reached.extend(&helpers.swap_remove(next).names.used);
        }
        let is_needed_variable = |name: &&String| {
            self.providers.get(name.as_str()) == Some(&Some(place.0))
                && block.iter().any(|item| item.kind == Kind::Assignment && item.names.bound.contains(*name))
        };
        !reached.iter().any(|name| *name == self.function) && (binds_one || reached.iter().any(is_needed_variable))
    }
}
