//! Reads Python's type hints.

use nxlab_core::problem::Domain;
use tree_sitter::Node;

use super::grammar::unwrap_statement;
use crate::language::function::{MAX_ALIASES, check_size, unsupported_type};
use crate::language::syntax::{field_text, parse, parts, text_of};

/// The conversion for a tuple of any length, which the driver passes as a list.
const LIST_TO_TUPLE: &str = "tuple(map(c, v))";

/// What a hint asks for.
pub struct Hint {
    pub domain: Domain,
    /// A Python function that makes such a value from what the driver passes.
    pub conversion: String,
}

impl Hint {
    /// Only a tuple of any length differs from what the driver passes.
    pub fn needs_conversion(&self) -> bool {
        self.conversion.contains(LIST_TO_TUPLE)
    }

    fn scalar(domain: Domain) -> Self {
        Self { domain, conversion: "(lambda v: v)".to_owned() }
    }

    /// `body` converts the container `v`, with `c` as the conversion of its content.
    fn container(domain: Domain, content_conversion: &str, body: &str) -> Self {
        Self { domain, conversion: format!("(lambda v, c={content_conversion}: {body})") }
    }

    fn list(item: Self) -> Self {
        Self::container(Domain::List(Box::new(item.domain), None), &item.conversion, "[*map(c, v)]")
    }

    fn tuple_of_any_length(item: Self) -> Self {
        Self::container(Domain::List(Box::new(item.domain), None), &item.conversion, LIST_TO_TUPLE)
    }

    fn tuple(fields: Vec<Self>) -> Self {
        let mut domains = Vec::new();
        let mut converted = String::new();
        for (index, field) in fields.into_iter().enumerate() {
            converted += &format!("{}(v[{index}]),", field.conversion);
            domains.push(field.domain);
        }
        Self { domain: Domain::Tuple(domains), conversion: format!("(lambda v: ({converted}))") }
    }

    /// Returns `None` unless the keys are strings.
    fn map(key: Self, item: Self) -> Option<Self> {
        if !matches!(key.domain, Domain::String(..)) {
            return None;
        }
        let domain = Domain::Map { key: Box::new(key.domain), item: Box::new(item.domain), lengths: None };
        Some(Self::container(domain, &item.conversion, "{k: c(x) for k, x in v.items()}"))
    }

    /// Returns `None` if the content is optional itself, since Python has only one `None`.
    fn optional(content: Self) -> Option<Self> {
        if matches!(content.domain, Domain::Option(_)) {
            return None;
        }
        Some(Self::container(Domain::Option(Box::new(content.domain)), &content.conversion, "v if v is None else c(v)"))
    }
}

/// Reads the hints of one file, whose top-level statements may define aliases.
pub struct HintReader<'a> {
    pub source: &'a str,
    pub statements: &'a [Node<'a>],
}

impl HintReader<'_> {
    /// Reads a hint, or says why it can't be read.
    pub fn read(&self, written: &str) -> Result<Hint, String> {
        self.read_text(written, 0)
    }

    /// A hint is parsed anew as an expression, whether or not it stands in quotes.
    /// `aliases` counts the aliases followed so far.
    fn read_text(&self, written: &str, aliases: usize) -> Result<Hint, String> {
        check_size(written)?;
        let source = format!("({})", written.replace(['"', '\''], ""));
        let tree = parse(tree_sitter_python::LANGUAGE, &source);
        if !tree.root_node().has_error()
            && let Some(statement) = parts(tree.root_node()).pop()
            && let Some(hint) = self.read_expression(unwrap_statement(statement), &source, aliases)
        {
            return Ok(hint);
        }
        Err(unsupported_type(written))
    }

    fn read_expression(&self, hint: Node, source: &str, aliases: usize) -> Option<Hint> {
        let read = |node: Node| self.read_expression(node, source, aliases);
        let (name, arguments) = match (hint.kind(), &parts(hint)[..]) {
            ("parenthesized_expression", &[content]) => return read(content),
            ("binary_operator", sides) => ("union".to_owned(), sides.to_vec()),
            ("subscript", [generic, arguments @ ..]) => (type_name(*generic, source), arguments.to_vec()),
            _ => (type_name(hint, source), Vec::new()),
        };
        match (name.as_str(), &arguments[..]) {
            ("bool", []) => Some(Hint::scalar(Domain::Bool)),
            ("int", []) => Some(Hint::scalar(Domain::Int(None))),
            ("float", []) => Some(Hint::scalar(Domain::Float(None))),
            ("str", []) => Some(Hint::scalar(Domain::String(None, None))),
            ("list" | "sequence" | "iterable" | "collection", &[item]) => read(item).map(Hint::list),
            ("tuple", &[item, more]) if more.kind() == "ellipsis" => read(item).map(Hint::tuple_of_any_length),
            ("tuple", fields @ [_, ..]) => {
                let fields = fields.iter().copied().map(read).collect::<Option<_>>()?;
                Some(Hint::tuple(fields))
            }
            ("dict" | "mapping", &[key, item]) => Hint::map(read(key)?, read(item)?),
            ("optional", &[content]) => Hint::optional(read(content)?),
            ("union", &[left, right]) => match (left.kind() == "none", right.kind() == "none") {
                (false, true) => Hint::optional(read(left)?),
                (true, false) => Hint::optional(read(right)?),
                _ => None,
            },
            (_, []) if aliases < MAX_ALIASES => {
                let aliased = self.aliased_hint(text_of(hint, source))?;
                self.read_text(aliased, aliases + 1).ok()
            }
            _ => None,
        }
    }

    /// Returns what the last `name = …` or `type name = …` stands for.
    fn aliased_hint(&self, name: &str) -> Option<&str> {
        let alias =
            self.statements.iter().rfind(|&&statement| field_text(statement, "left", self.source) == Some(name))?;
        field_text(*alias, "right", self.source)
    }
}

/// Drops the module and the case, so that `typing.List` is `list`.
fn type_name(node: Node, source: &str) -> String {
    text_of(node, source).rsplit('.').next().unwrap_or_default().to_lowercase()
}
