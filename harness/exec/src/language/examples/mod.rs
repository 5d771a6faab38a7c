//! The calls of a function that its documentation and its project's tests make. They give types, and first inputs.

mod evaluation;
pub(super) mod literals;
mod sources;
mod types;

use std::collections::BTreeMap;

use itertools::Itertools;
use nxlab_core::problem::Passing;
use nxlab_core::text::caseless;
use nxlab_core::value::Value;

use evaluation::Evaluator;
pub use types::{domain_of_examples, example_as};

use super::javascript::typescript;
use super::syntax::{self, all_descendants, mentions};
use super::{Head, Language, Module, UNNAMED_EXPORTS};

/// So many calls of one function are kept.
const MAX_CALLS: usize = 300;

/// One call. An argument is `None` if it can't be told without running the code.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ExampleCall {
    by_position: Vec<Option<Value>>,
    by_name: Vec<(String, Option<Value>)>,
}

impl Module {
    /// Returns the calls of each of these functions. For methods, only the texts that name their `class` count.
    pub fn example_calls(&self, names: &[&str], class: Option<&str>) -> BTreeMap<String, Vec<ExampleCall>> {
        let spellings = names.iter().flat_map(|name| self.spellings(name).into_iter().map(move |it| (it, *name)));
        let spellings: BTreeMap<String, &str> = spellings.collect();
        let is_wanted = |text: &str| {
            class.is_none_or(|class| mentions(text, class)) && spellings.keys().any(|name| text.contains(name))
        };
        let mut calls: BTreeMap<String, Vec<ExampleCall>> = BTreeMap::new();
        for source in self.example_sources(&is_wanted, &spellings.keys().map(String::as_str).collect_vec()) {
            // Rust's calls come one by one, and are near enough to Python's.
            let tree = match self.language {
                Language::JAVASCRIPT => typescript::parse(&source, true),
                _ => syntax::parse(tree_sitter_python::LANGUAGE, &source),
            };
            let evaluator = Evaluator { source: &source, is_python: self.language == Language::PYTHON };
            for node in all_descendants(tree.root_node()) {
                if let Some(name) = evaluator.callee(node).and_then(|callee| spellings.get(callee)) {
                    calls.entry((*name).to_owned()).or_default().extend(evaluator.calls(node));
                }
            }
        }
        for calls in calls.values_mut() {
            *calls = calls.drain(..).unique().take(MAX_CALLS).collect();
        }
        calls
    }

    /// Callers know a function that is exported without a name by that of its file or its package.
    fn spellings(&self, name: &str) -> Vec<String> {
        if !UNNAMED_EXPORTS.contains(&name) {
            return vec![name.to_owned()];
        }
        let package = self.location.top.as_deref().map(|top| self.location.in_the_working_tree(top));
        let owners = [self.path().file_stem(), package.as_ref().and_then(|top| top.file_name())];
        let owners = owners.into_iter().flatten().map(|owner| caseless(&owner.to_string_lossy().replace('-', "")));
        let texts = self.example_sources(&|_| true, &[]).concat();
        let words = syntax::words(&texts).unique().collect_vec();
        owners
            .flat_map(|owner| words.iter().filter(move |word| caseless(word) == owner))
            .map(|&it| it.to_owned())
            .collect()
    }
}

impl ExampleCall {
    /// Returns what each of the head's parameters gets, or `None` if the call doesn't suit it.
    pub fn arguments_for(&self, head: &Head) -> Option<Vec<Option<Value>>> {
        let mut by_position = self.by_position.iter().cloned();
        let mut by_name = self.by_name.clone();
        let mut arguments = Vec::new();
        for parameter in &head.parameters {
            if parameter.passing == Passing::ByName
                && let Some(options) = by_position.next()
            {
                // JavaScript passes these as the fields of one object.
                let Some(Value::Map(fields)) = options else { return None };
                let named = |(key, field)| if let Value::String(name) = key { Some((name, Some(field))) } else { None };
                by_name.extend(fields.into_iter().filter_map(named));
            }
            let named = by_name.iter().position(|(name, _)| *name == parameter.name).map(|at| by_name.remove(at).1);
            arguments.push(match parameter.passing {
                Passing::ByPosition => by_position.next().or(named).unwrap_or(Some(Value::Omitted)),
                Passing::ByName => named.unwrap_or(Some(Value::Omitted)),
                Passing::Spread => {
                    by_position.by_ref().collect::<Vec<_>>().into_iter().collect::<Option<_>>().map(Value::List)
                }
                Passing::SpreadByName => {
                    let entries = by_name.drain(..).map(|(name, value)| Some((Value::String(name), value?)));
                    entries.collect::<Option<_>>().map(Value::Map)
                }
            });
        }
        (by_position.next().is_none() && by_name.is_empty()).then_some(arguments)
    }
}
