//! Reads Python's type hints.

use itertools::Itertools;
use nxlab_core::problem::Domain;
use nxlab_core::value::{Container, Value};
use tree_sitter::Node;

use super::grammar::unwrap_statement;
use super::standard_classes::standard_class;
use crate::language::callbacks::callbacks;
use crate::language::reading::{Progress, Reading, Unreadable, collection, union};
use crate::language::syntax::{field_text, parse, parts, text_of};

/// Reads one hint of a function. The top-level statements of its file may define the names in it.
pub struct HintReader<'a> {
    pub source: &'a str,
    pub statements: &'a [Node<'a>],
    /// This is the function, which may have type parameters of its own.
    pub function: Node<'a>,
    pub progress: Progress,
}

impl HintReader<'_> {
    /// A hint is parsed anew as an expression, since the grammar reads hints and aliases differently.
    pub fn read(&self, written: &str) -> Reading {
        self.progress.part(written, || {
            let source = format!("({written})");
            let tree = parse(tree_sitter_python::LANGUAGE, &source);
            match parts(tree.root_node()).pop() {
                Some(statement) if !statement.has_error() => self.expression(unwrap_statement(statement), &source),
                _ => Err(Unreadable::Unsupported(written.to_owned())),
            }
        })
    }

    fn expression(&self, hint: Node, source: &str) -> Reading {
        let written = text_of(hint, source);
        let unsupported = || Unreadable::Unsupported(written.to_owned());
        match (hint.kind(), &parts(hint)[..]) {
            ("parenthesized_expression", &[content]) => self.expression(content, source),
            ("none", _) => Ok(Domain::none()),
            ("string", _) => self.read(string_content(hint, source).ok_or_else(unsupported)?),
            ("binary_operator", sides) => self.progress.union(sides.iter().map(|side| self.expression(*side, source))),
            ("subscript", [generic, arguments @ ..]) => self.progress.part(written, || {
                let generic = text_of(*generic, source);
                self.built_in(generic, arguments, source).or_else(|| self.defined(generic)).ok_or_else(unsupported)?
            }),
            ("call", &[callee, arguments]) => {
                self.call(text_of(callee, source), &parts(arguments), source).ok_or_else(unsupported)?
            }
            _ => {
                let known = self.defined(written).or_else(|| self.built_in(written, &[], source));
                known.or_else(|| self.defined(last_name(written))).ok_or_else(unsupported)?
            }
        }
    }

    /// Reads the types of the standard library. The module and the case don't count, so `typing.List` is `list`.
    fn built_in(&self, path: &str, arguments: &[Node], source: &str) -> Option<Reading> {
        let argument =
            |index: usize| arguments.get(index).map_or(Ok(Domain::Any), |node| self.expression(*node, source));
        let list_in = |container| collection(argument(0), |item| Domain::list(item).contained_in(container));
        let map = || {
            let key = argument(0)?;
            collection(argument(1), |item| Domain::map(key, item))
        };
        let name = last_name(path).to_lowercase();
        Some(match (name.as_str(), arguments) {
            ("bool", []) => Ok(Domain::Bool),
            ("int" | "integral" | "supportsindex" | "supportsint", []) => Ok(Domain::Int(None)),
            ("float" | "supportsfloat", []) => Ok(Domain::Float(None)),
            ("real" | "number", []) => Ok(Domain::Union(vec![Domain::Int(None), Domain::Float(None)])),
            ("complex", []) => Ok(Domain::Complex(None)),
            ("str" | "text" | "anystr" | "literalstring", []) => Ok(Domain::String(None, None)),
            ("bytes" | "bytestring" | "buffer", []) => Ok(Domain::Bytes(None)),
            ("bytearray", []) => Ok(Domain::Bytes(None).contained_in(Container::ByteArray)),
            ("any" | "object", []) => Ok(Domain::Any),
            ("hashable", []) => Ok(Domain::Union(vec![Domain::Int(None), Domain::String(None, None)])),
            ("sequence" | "iterable" | "collection" | "reversible", [] | [_]) if self.progress.is_a_result => {
                list_in(Container::Iterable)
            }
            ("list" | "mutablesequence" | "sequence" | "iterable" | "collection" | "reversible", [] | [_]) => {
                collection(argument(0), Domain::list)
            }
            ("iterator", _) => list_in(Container::Iterator),
            ("generator" | "asynciterator" | "asynciterable" | "asyncgenerator", _) if self.progress.is_a_result => {
                list_in(Container::Iterator)
            }
            ("deque", [] | [_]) => list_in(Container::Deque),
            ("tuple", []) => list_in(Container::Tuple),
            ("tuple", [_, more]) if more.kind() == "ellipsis" => list_in(Container::Tuple),
            ("tuple", _) => (0..arguments.len()).map(argument).try_collect().map(Domain::Tuple),
            ("set" | "abstractset" | "mutableset", [] | [_]) => collection(argument(0), Domain::set),
            ("frozenset", [] | [_]) => {
                collection(argument(0), |item| Domain::set(item).contained_in(Container::FrozenSet))
            }
            ("dict" | "mapping" | "mutablemapping", [] | [_, _]) => map(),
            ("defaultdict", [] | [_, _]) if self.progress.is_a_result => map(),
            ("ordereddict", [] | [_, _]) => map().map(|map| map.contained_in(Container::OrderedDict)),
            ("counter", [] | [_]) => {
                argument(0).map(|key| Domain::map(key, Domain::Int(None)).contained_in(Container::Counter))
            }
            ("optional", [_]) => union([argument(0), Ok(Domain::none())]),
            ("union", [_, ..]) => self.progress.union((0..arguments.len()).map(argument)),
            ("literal", [_, ..]) => union(arguments.iter().map(|node| self.literal(*node, source))),
            ("annotated" | "final" | "required" | "notrequired" | "readonly" | "initvar", [_, ..]) => argument(0),
            ("awaitable" | "coroutine", [_, ..]) if self.progress.is_a_result => argument(arguments.len() - 1),
            ("callable", _) if self.progress.is_partial => Ok(callbacks(argument(1).ok())),
            ("self", []) => self.defined(field_text(self.enclosing_class()?, "name", self.source)?)?,
            (_, []) if !self.progress.is_a_result => Ok(standard_class(last_name(path))?),
            _ => return None,
        })
    }

    fn enclosing_class(&self) -> Option<Node<'_>> {
        std::iter::successors(Some(self.function), Node::parent).find(|node| node.kind() == "class_definition")
    }

    fn literal(&self, node: Node, source: &str) -> Reading {
        let written = text_of(node, source);
        let value = match node.kind() {
            "true" | "false" => Some(Value::Bool(node.kind() == "true")),
            "integer" | "unary_operator" => written.replace(['_', ' '], "").parse().ok().map(Value::Int),
            "string" => string_content(node, source).and_then(unescaped).map(Value::String),
            _ => return self.expression(node, source),
        };
        value.map(|value| Domain::Literal(vec![value])).ok_or_else(|| Unreadable::Unsupported(written.to_owned()))
    }

    /// Reads `NewType(…)` and `TypeVar(…)`.
    fn call(&self, callee: &str, arguments: &[Node], source: &str) -> Option<Reading> {
        let is_the_bound = |node: &&Node| field_text(**node, "name", source) == Some("bound");
        match last_name(callee) {
            "NewType" => Some(self.expression(*arguments.get(1)?, source)),
            "TypeVar" => {
                let bound = arguments.iter().find(is_the_bound).and_then(|bound| field_text(*bound, "value", source));
                Some(Ok(self.type_variable(bound.or(arguments.get(1).map(|first| text_of(*first, source))))))
            }
            _ => None,
        }
    }

    /// A type variable is its bound, or its first constraint. Without one that can be drawn it is `int`, whose values
    /// can be ordered, hashed and added.
    fn type_variable(&self, bound: Option<&str>) -> Domain {
        let first =
            bound.map(|bound| bound.strip_prefix('(').map_or(bound, |all| all.split(',').next().unwrap_or(all)));
        first.and_then(|bound| self.read(bound).ok()).unwrap_or(Domain::Int(None))
    }

    /// Reads a type parameter of the function, or the last alias or class of this name.
    fn defined(&self, name: &str) -> Option<Reading> {
        let generics = [self.function].into_iter().chain(self.enclosing_class());
        for parameter in generics.filter_map(|node| node.child_by_field_name("type_parameters")).flat_map(parts) {
            let mut pieces = text_of(parameter, self.source).splitn(2, ':').map(str::trim);
            if pieces.next() == Some(name) {
                return Some(self.progress.definition(name, || Ok(self.type_variable(pieces.next()))));
            }
        }
        let definition = self.statement_defining(name)?;
        Some(self.progress.definition(name, || match field_text(definition, "right", self.source) {
            Some(aliased) => self.read(aliased),
            None => self.class(definition),
        }))
    }

    pub(super) fn statement_defining(&self, name: &str) -> Option<Node<'_>> {
        let defines_it = |statement: &&Node| match statement.kind() {
            "class_definition" => field_text(**statement, "name", self.source) == Some(name),
            _ => field_text(**statement, "left", self.source) == Some(name),
        };
        self.statements.iter().rfind(defines_it).copied()
    }
}

pub(super) fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or_default()
}

/// Returns what stands between the quotes of a string that has no prefix.
pub(super) fn string_content<'a>(string: Node, source: &'a str) -> Option<&'a str> {
    let opening = string.child(0).filter(|opening| text_of(*opening, source).starts_with(['"', '\'']))?;
    source.get(opening.end_byte()..string.end_byte() - opening.byte_range().len())
}

/// The common escapes are JSON's too.
pub(super) fn unescaped(content: &str) -> Option<String> {
    if !content.contains('\\') {
        return Some(content.to_owned());
    }
    serde_json::from_str(&format!("\"{}\"", content.replace("\\'", "'"))).ok()
}
