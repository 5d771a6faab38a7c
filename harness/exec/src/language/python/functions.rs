//! The functions of a Python file, with the types that their hints give.

use itertools::Itertools;
use nxlab_core::problem::Domain;
use tree_sitter::Node;

use super::grammar::core;
use crate::language::function::{Adapter, check_size, map_of};
use crate::language::syntax::{parse, parts};
use crate::language::{Function, Head};

const MAX_ALIASES: usize = 4;
const UNCHANGED: &str = "(lambda v: v)";

/// What a hint asks for.
struct Hinted {
    domain: Domain,
    /// A Python function that makes it from what the driver passes, which has lists for tuples of any length.
    conversion: String,
}

struct File<'a> {
    source: &'a str,
    statements: Vec<Node<'a>>,
}

pub fn functions(source: &str) -> Vec<Function> {
    let tree = parse(tree_sitter_python::LANGUAGE, source);
    let file = File { source, statements: parts(tree.root_node()).into_iter().map(core).collect() };
    let function = |&definition: &Node| {
        let field = |name: &str| definition.child_by_field_name(name);
        Some(match definition.kind() {
            "function_definition" => {
                let name = file.text(field("name")?);
                Function::new(name, definition, source, file.head(name, definition))
            }
            "assignment" if field("right")?.kind() == "lambda" => {
                let head = Err("a lambda has no type hints".to_owned());
                Function::new(file.text(field("left")?), field("right")?, source, head)
            }
            _ => return None,
        })
    };
    file.statements.iter().filter_map(function).collect()
}

impl File<'_> {
    fn text(&self, node: Node) -> &str {
        &self.source[node.byte_range()]
    }

    fn head(&self, function: &str, definition: Node) -> Result<Head, String> {
        let parameters = definition.child_by_field_name("parameters").map(parts).unwrap_or_default();
        let (mut arguments, mut passed, mut is_by_name) = (Vec::new(), Vec::new(), false);
        let mut left_out = Vec::new();
        for parameter in parameters.into_iter().filter(|parameter| parameter.kind() != "positional_separator") {
            let name = self.text(parameter.named_child(0).unwrap_or(parameter));
            let has_default = parameter.kind().ends_with("default_parameter");
            let hint = parameter.child_by_field_name("type").ok_or_else(|| format!("`{name}` has no type hint"));
            let hinted = hint.and_then(|hint| self.hinted(self.text(hint), 0));
            if self.text(parameter).starts_with('*') || (has_default && (is_by_name || hinted.is_err())) {
                // It keeps its default, so whatever comes later must be named.
                is_by_name = true;
                left_out.extend((name != "*").then(|| name.to_owned()));
                continue;
            }
            let (Hinted { domain, conversion }, at) = (hinted?, arguments.len());
            passed
                .push(format!("{}{conversion}(a[{at}])", if is_by_name { format!("{name}=") } else { String::new() }));
            arguments.push((name.to_owned(), domain));
        }
        let returns = definition.child_by_field_name("return_type").ok_or("its result has no type hint")?;
        let is_plain = passed.iter().all(|argument| argument.starts_with('(') && !argument.contains("tuple(map("));
        let source = format!("\ndef {}(*a):\n    return {function}({})\n", Adapter::FUNCTION, passed.join(", "));
        let returns = self.hinted(self.text(returns), 0)?.domain.type_of();
        let adapter = (!is_plain).then_some(Adapter { source });
        Ok(Head { arguments, returns, adapter, left_out, has_narrow_floats: false })
    }

    /// A hint is read anew as an expression, whether or not it stands in quotes. `aliases` counts those followed so far.
    fn hinted(&self, hint: &str, aliases: usize) -> Result<Hinted, String> {
        check_size(hint)?;
        let source = format!("({})", hint.replace(['"', '\''], ""));
        let tree = parse(tree_sitter_python::LANGUAGE, &source);
        let expression = parts(tree.root_node()).pop().map(core).filter(|_| !tree.root_node().has_error());
        let hinted = expression.and_then(|node| self.read(node, &source, aliases));
        hinted.ok_or_else(|| format!("nxlab can't draw the type `{hint}`"))
    }

    fn read(&self, hint: Node, source: &str, aliases: usize) -> Option<Hinted> {
        let name = |node: Node| source[node.byte_range()].rsplit('.').next().unwrap_or_default().to_lowercase();
        let inner = |node: Node| self.read(node, source, aliases);
        let (name, held) = match (hint.kind(), &parts(hint)[..]) {
            ("parenthesized_expression", &[content]) => return inner(content),
            ("binary_operator", sides) => ("union".to_owned(), sides.to_vec()),
            ("subscript", [generic, held @ ..]) => (name(*generic), held.to_vec()),
            _ => (name(hint), Vec::new()),
        };
        let plain = |domain| Some(Hinted { domain, conversion: UNCHANGED.to_owned() });
        let around = |node: Node, outer: fn(Domain) -> Domain, body: &str| {
            let Hinted { domain, conversion } = inner(node)?;
            Some(Hinted { domain: outer(domain), conversion: format!("(lambda v, c={conversion}: {body})") })
        };
        let list = |item| Domain::List(Box::new(item), None);
        let optional = |node: Node| {
            let hinted = around(node, |content| Domain::Option(Box::new(content)), "v if v is None else c(v)")?;
            let is_nested = matches!(&hinted.domain, Domain::Option(content) if matches!(**content, Domain::Option(_)));
            (!is_nested).then_some(hinted)
        };
        match (name.as_str(), &held[..]) {
            ("bool", []) => plain(Domain::Bool),
            ("int", []) => plain(Domain::Int(None)),
            ("float", []) => plain(Domain::Float(None)),
            ("str", []) => plain(Domain::String(None, None)),
            ("list" | "sequence" | "iterable" | "collection", &[item]) => around(item, list, "[*map(c, v)]"),
            ("tuple", &[item, more]) if more.kind() == "ellipsis" => around(item, list, "tuple(map(c, v))"),
            ("tuple", fields @ [_, ..]) => {
                let fields: Vec<Hinted> = fields.iter().copied().map(inner).collect::<Option<_>>()?;
                let made = fields.iter().enumerate().map(|(at, it)| format!("{}(v[{at}]),", it.conversion)).join("");
                let domain = Domain::Tuple(fields.into_iter().map(|field| field.domain).collect());
                Some(Hinted { domain, conversion: format!("(lambda v: ({made}))") })
            }
            ("dict" | "mapping", &[key, item]) if matches!(inner(key)?.domain, Domain::String(..)) => {
                around(item, map_of, "{k: c(x) for k, x in v.items()}")
            }
            ("optional", &[content]) => optional(content),
            ("union", sides @ [_, _]) => optional(*sides.iter().filter(|it| it.kind() != "none").exactly_one().ok()?),
            (_, []) if aliases < MAX_ALIASES => self.hinted(self.alias(&source[hint.byte_range()])?, aliases + 1).ok(),
            _ => None,
        }
    }

    /// What `name = …` or `type name = …` stands for.
    fn alias(&self, name: &str) -> Option<&str> {
        let is_named = |it: &&Node| it.child_by_field_name("left").is_some_and(|left| self.text(left) == name);
        Some(self.text(self.statements.iter().rfind(is_named)?.child_by_field_name("right")?))
    }
}
