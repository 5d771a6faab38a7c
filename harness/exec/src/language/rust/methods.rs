//! The types of a Rust file that have methods, and the constructor of each.

use itertools::Itertools;
use tree_sitter::Node;

use super::functions::RustFile;
use super::module_tree::has_only_public_fields;
use super::syntax::parse;
use super::top_level::{has_the_attribute, is_a_test, is_public};
use super::types::name_and_arguments;
use crate::language::reading::Progress;
use crate::language::syntax::{field_text, mentions, parts, text_of};
use crate::language::{Class, Function, Method, MethodKind};

/// This stands for a constructor where a type's values can be drawn whole. It returns its argument.
pub const WHOLE_VALUE: &str = "nxlab_whole_value";
/// The methods of these traits can be called, since the driver has them in scope.
const TRAITS: [&str; 4] = ["Default", "FromStr", "Index", "Iterator"];
pub const TRAIT_IMPORTS: &str = "#[allow(unused_imports)]\nuse std::{ops::Index, str::FromStr};\n";

/// Declares the methods that a type has through a derive or through `Display`, so that they are read like its own.
pub(super) fn implied_methods(source: &str) -> String {
    let tree = parse(source);
    let items = parts(tree.root_node());
    let blocks = items.iter().filter(|item| item.kind() == "impl_item");
    let mut implied = String::new();
    for &block in blocks.unique_by(|block| owner_of(**block, source)) {
        let owner = owner_of(block, source);
        let declares_it =
            |item: &&Node| item.kind() != "function_item" && field_text(**item, "name", source) == Some(owner);
        let declaration = items.iter().find(declares_it);
        let displays_it = |item: &Node| owner_of(*item, source) == owner && trait_of(*item, source) == Some("Display");
        let methods = [
            (items.iter().any(displays_it), "to_string(&self) -> String".to_owned()),
            (declaration.is_some_and(|it| has_the_attribute(*it, "Default", source)), "default() -> Self".to_owned()),
            (declaration.is_some_and(|it| has_only_public_fields(*it, source)), format!("{WHOLE_VALUE}(value: Self)")),
        ];
        let heads =
            methods.into_iter().filter(|(is_implied, _)| *is_implied).map(|(_, head)| format!("pub fn {head} {{}}"));
        let [generics, implemented] =
            ["type_parameters", "type"].map(|it| field_text(block, it, source).unwrap_or_default());
        implied += &format!("impl{generics} {implemented} {{ {} }}\n", heads.format(" "));
    }
    implied
}

fn owner_of<'s>(block: Node, source: &'s str) -> &'s str {
    let implemented = block.child_by_field_name("type").filter(|_| block.kind() == "impl_item");
    implemented.map_or("", |written| name_and_arguments(written, source).0)
}

fn trait_of<'s>(block: Node, source: &'s str) -> Option<&'s str> {
    Some(name_and_arguments(block.child_by_field_name("trait")?, source).0)
}

impl RustFile {
    pub fn classes(&self) -> Vec<Class> {
        let owners = parts(self.tree.root_node()).into_iter().map(|item| owner_of(item, &self.source));
        owners.filter(|owner| !owner.is_empty()).unique().map(|owner| self.class(owner)).collect()
    }

    fn class(&self, owner: &str) -> Class {
        let constructor = match self.constructor(owner) {
            Some(constructor) => self.function(self.name_of(constructor), constructor),
            None => Function::with_head(owner, Err("it has no constructor whose arguments can be drawn".to_owned())),
        };
        let all = self.methods_of(owner);
        // Outside a crate nothing need be marked, but a type that marks some methods means the rest to be private.
        let is_its_own = |method: &&Node| !["to_string", "default", WHOLE_VALUE].contains(&self.name_of(**method));
        let marks_some = all.iter().filter(is_its_own).any(|method| is_public(*method, &self.source));
        let method = |definition: &Node| {
            let receiver = self.receiver(*definition);
            Method {
                function: self.function(self.name_of(*definition), *definition),
                kind: if receiver.is_some() { MethodKind::Instance } else { MethodKind::Static },
                is_for_sequences: receiver.is_some_and(|it| it.starts_with('&'))
                    && (!marks_some || self.is_open(*definition)),
            }
        };
        let methods = all.iter().filter(|definition| self.name_of(**definition) != WHOLE_VALUE).map(method).collect();
        Class { name: owner.to_owned(), constructor, methods, attributes: Vec::new() }
    }

    pub fn method(&self, owner: &str, name: &str) -> Option<Node<'_>> {
        self.methods_of(owner).into_iter().find(|method| self.name_of(*method) == name)
    }

    /// Prefers `new`, then the whole value, then `default`, and then any function that returns the type.
    pub fn constructor(&self, owner: &str) -> Option<Node<'_>> {
        let makes_one = |method: &Node| {
            let result = field_text(*method, "return_type", &self.source).unwrap_or_default();
            let returns_it = !result.contains("Option") && (mentions(result, "Self") || mentions(result, owner));
            let is_readable = self.function("", *method).head.is_ok();
            (returns_it || self.name_of(*method) == WHOLE_VALUE) && self.receiver(*method).is_none() && is_readable
        };
        let rank = |method: &Node| {
            ["new", WHOLE_VALUE, "default"].iter().position(|name| *name == self.name_of(*method)).unwrap_or(usize::MAX)
        };
        self.methods_of(owner).into_iter().filter(makes_one).min_by_key(rank)
    }

    /// Spells the type whose method this is, with a choice for each of its type parameters.
    pub fn owner_spelling(&self, method: Node) -> Option<String> {
        let (owner, arguments) =
            name_and_arguments(method.parent()?.parent()?.child_by_field_name("type")?, &self.source);
        let spell = |argument| self.reading(method, Progress::default(), |reader| reader.read(argument).spelling).0;
        let arguments = arguments.into_iter().map(spell).join(", ");
        Some(if arguments.is_empty() { format!("crate::{owner}") } else { format!("crate::{owner}::<{arguments}>") })
    }

    pub fn name_of(&self, method: Node) -> &str {
        field_text(method, "name", &self.source).unwrap_or_default()
    }

    /// Returns how a method takes its object, such as `&mut self`.
    pub fn receiver(&self, method: Node) -> Option<&str> {
        let parameters = parts(method.child_by_field_name("parameters")?);
        parameters.first().filter(|first| first.kind() == "self_parameter").map(|first| text_of(*first, &self.source))
    }

    /// Whether a method is public, or belongs to a trait.
    fn is_open(&self, method: Node) -> bool {
        let block = method.parent().and_then(|body| body.parent());
        is_public(method, &self.source) || block.is_some_and(|block| trait_of(block, &self.source).is_some())
    }

    /// Returns the methods that the driver can call.
    fn methods_of(&self, owner: &str) -> Vec<Node<'_>> {
        let is_its_block = |item: &Node| {
            let is_in_scope = trait_of(*item, &self.source).is_none_or(|name| TRAITS.contains(&name));
            owner_of(*item, &self.source) == owner && is_in_scope && !is_a_test(*item, &self.source)
        };
        let blocks = parts(self.tree.root_node()).into_iter().filter(is_its_block);
        let members = blocks.filter_map(|block| block.child_by_field_name("body")).flat_map(parts);
        let methods = members.filter(|member| member.kind() == "function_item" && !is_a_test(*member, &self.source));
        let callable = methods.filter(|method| !self.is_in_a_crate || self.is_open(*method));
        callable.unique_by(|method| self.name_of(*method)).collect()
    }
}
