//! The functions of a Python file, with the types that their hints give.

use itertools::Itertools;
use nxlab_core::problem::{Domain, Passing, Pattern, Signature};
use nxlab_core::value::Container;
use tree_sitter::Node;

use super::grammar::unwrap_statement;
use super::hints::{HintReader, string_content};
use super::methods::INHERITED_METHODS;
use super::top_level::top_statements;
use crate::language::reading::Progress;
use crate::language::syntax::{all_descendants, field_text, parse, parts, text_of};
use crate::language::{Function, Head, Outline, Parameter, SourceText};

/// `**options` gets at most this many names at once, from among the first so many strings in its function.
const MAX_OPTIONS: usize = 3;
const MAX_OPTION_NAMES: usize = 20;

/// The functions are those at the top of the file, and the lambdas that are given names there.
pub fn outline(file: SourceText) -> Outline {
    // The file's own definitions come last, and so go before the others of their names.
    let source = &format!("{INHERITED_METHODS}{}\n{}", file.declarations, file.text);
    let tree = parse(tree_sitter_python::LANGUAGE, source);
    let statements: Vec<Node> = top_statements(tree.root_node(), source).into_iter().map(unwrap_statement).collect();
    let own_start = source.len() - file.text.len();
    let mut functions = Vec::new();
    let mut classes = Vec::new();
    for &statement in statements.iter().filter(|statement| statement.start_byte() >= own_start) {
        if statement.kind() == "class_definition" {
            classes.push(HeadReader { source, statements: &statements, definition: statement }.class());
        }
        let (name, definition) = match statement.kind() {
            "function_definition" => (field_text(statement, "name", source), Some(statement)),
            "assignment" => (field_text(statement, "left", source), statement.child_by_field_name("right")),
            _ => continue,
        };
        if let (Some(name), Some(definition)) = (name, definition)
            && matches!(definition.kind(), "function_definition" | "lambda")
        {
            let head = HeadReader { source, statements: &statements, definition }.head();
            functions.push(Function::new(name, definition, source, Ok(head)));
        }
    }
    Outline { functions, classes }
}

fn functions(source: &str) -> Vec<Function> {
    outline(SourceText::alone(source)).functions
}

/// Reads a head that a user has typed, such as `(n: int) -> str`. Its hints may name the classes of `source`.
pub fn typed_head(typed: &str, source: &str) -> Result<Head, String> {
    let parameters_on = typed.find('(').map_or(typed, |start| &typed[start..]);
    let definition = format!("def f{}: pass\n", parameters_on.trim().trim_end_matches(':'));
    let tree = parse(tree_sitter_python::LANGUAGE, &definition);
    if tree.root_node().has_error() || parts(tree.root_node()).len() != 1 {
        return Err("this is not a Python signature".to_owned());
    }
    let function = functions(&format!("{source}\n{definition}")).pop().filter(|function| function.name == "f");
    let head = function.or_else(|| functions(&definition).pop()).ok_or("this is not a Python signature")?.head?;
    if typed.contains("->") && head.returns.is_none() {
        return Err("the type of its result can't be read".to_owned());
    }
    Ok(head)
}

#[derive(Clone, Copy)]
pub(super) struct HeadReader<'a> {
    pub source: &'a str,
    pub statements: &'a [Node<'a>],
    pub definition: Node<'a>,
}

impl<'a> HeadReader<'a> {
    pub fn head(&self) -> Head {
        let mut parameters = Vec::new();
        let mut follows_a_star = false;
        for node in self.definition.child_by_field_name("parameters").map(parts).unwrap_or_default() {
            let written = text_of(node, self.source);
            let passing = match (written.starts_with("**"), written.starts_with('*')) {
                (true, _) => Passing::SpreadByName,
                (_, true) => Passing::Spread,
                _ if follows_a_star => Passing::ByName,
                _ => Passing::ByPosition,
            };
            follows_a_star |= passing == Passing::Spread;
            if !node.kind().ends_with("_separator") {
                parameters.push(self.parameter(node, passing, &parameters));
            }
        }
        let written = field_text(self.definition, "return_type", self.source);
        let returns = written.and_then(|written| self.hint(written, Progress::of_a_result()).ok());
        Head { parameters, returns: returns.map(|domain| domain.type_of()), ..Head::default() }
    }

    fn parameter(&self, node: Node, passing: Passing, earlier: &[Parameter]) -> Parameter {
        let name = text_of(node.named_child(0).unwrap_or(node), self.source).trim_start_matches('*').trim();
        let default = node.child_by_field_name("value");
        let one_value = match field_text(node, "type", self.source) {
            Some(written) => self.hint(written, Progress::default()),
            None if matches!(passing, Passing::Spread | Passing::SpreadByName) => Ok(Domain::Any),
            None => default.and_then(|it| self.domain_like(it)).ok_or_else(|| format!("`{name}` has no type hint")),
        };
        let as_passed = |value| match passing {
            Passing::ByPosition | Passing::ByName => value,
            Passing::Spread => Domain::list(value),
            Passing::SpreadByName => self.options(value, earlier),
        };
        let unread_hint = field_text(node, "type", self.source).filter(|_| one_value.is_err());
        Parameter {
            name: name.to_owned(),
            passing,
            has_default: default.is_some(),
            has_a_written_type: node.child_by_field_name("type").is_some(),
            partial_domain: unread_hint.and_then(|written| self.hint(written, Progress::partial()).ok()).map(as_passed),
            domain: one_value.map(as_passed),
        }
    }

    fn hint(&self, written: &str, progress: Progress) -> Result<Domain, String> {
        self.hint_reader(progress).read(written).map_err(|unreadable| unreadable.explained(written))
    }

    pub fn hint_reader(&self, progress: Progress) -> HintReader<'a> {
        HintReader { source: self.source, statements: self.statements, function: self.definition, progress }
    }

    /// A parameter with no hint has the type of its default.
    fn domain_like(&self, default: Node) -> Option<Domain> {
        Some(match default.kind() {
            "true" | "false" => Domain::Bool,
            "integer" => Domain::Int(None),
            "float" => Domain::Float(None),
            "unary_operator" => self.domain_like(default.named_child(0)?)?,
            "string" if text_of(default, self.source).starts_with(['b', 'B']) => Domain::Bytes(None),
            "string" => Domain::String(None, None),
            "list" => Domain::list(self.domain_of_items(default)),
            "tuple" => Domain::list(self.domain_of_items(default)).contained_in(Container::Tuple),
            _ => return None,
        })
    }

    fn domain_of_items(&self, sequence: Node) -> Domain {
        let first = sequence.named_child(0).filter(|first| !matches!(first.kind(), "list" | "tuple"));
        first.and_then(|first| self.domain_like(first)).unwrap_or(Domain::Any)
    }

    /// A function looks its options up by name, so their names are drawn from the strings in it.
    fn options(&self, item: Domain, parameters: &[Parameter]) -> Domain {
        let strings = all_descendants(self.definition).into_iter().filter(|node| node.kind() == "string");
        let words = strings.filter_map(|string| string_content(string, self.source));
        let is_free = |word: &&str| Signature::is_an_identifier(word) && parameters.iter().all(|it| it.name != *word);
        let names = words.filter(is_free).unique().take(MAX_OPTION_NAMES).chain(["option_[a-c]"]).join("|");
        let key = Domain::String(Pattern::new(&names).ok(), None);
        Domain::Map { key: Box::new(key), item: Box::new(item), lengths: Some(0..=MAX_OPTIONS) }
    }
}
