//! Cuts a passage of a reply into top-level items.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::imports::{Import, imports, is_import};
use super::syntax::{children, is_comment, is_word, parse, tokens};

const DEMO_MACROS: &str = "print println eprint eprintln dbg panic vec proptest quickcheck \
    assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Function,
    Import,
    /// An `impl` block.
    Methods,
    Module,
    /// Any other declaration.
    Declaration,
    /// A `main`, a test, or an attribute of the whole crate.
    Scaffolding,
    /// A demo call, unless the parser is lost.
    Statement,
    /// Text that doesn't parse. The compiler is the judge of it.
    Unparsed,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: Kind,
    /// With the comments and attributes before it.
    pub text: String,
    /// What it declares. For an `impl`, every name in its first line.
    pub names: Vec<String>,
    /// The names that it refers to.
    pub mentions: BTreeSet<String>,
    pub imports: Vec<Import>,
    /// Functions that it gives a body, at any depth.
    pub functions: Vec<String>,
    pub is_conditional: bool,
    pub has_error: bool,
    /// Whether its last brace closes its first.
    pub is_closed: bool,
}

/// The items of a passage that is all code. Items inside `main` or a module count where `function` is only there.
pub fn in_code(source: &str, function: &str) -> Vec<Item> {
    let tree = parse(source);
    let root = tree.root_node();
    let top = if root.is_error() { vec![root] } else { children(root) };
    collect(&top, source, function)
}

/// Blanks the attributes and comments of the whole crate, which can't stand in an included file.
pub fn without_crate_attributes(source: &str) -> String {
    let mut kept = source.to_owned();
    for node in children(parse(source).root_node()).into_iter().rev().filter(|&node| is_about_the_crate(node)) {
        kept.replace_range(node.byte_range(), &"\n".repeat(source[node.byte_range()].matches('\n').count()));
    }
    kept
}

pub fn broken_item(source: &str) -> Item {
    let tree = parse(source);
    let tokens = tokens(tree.root_node(), source);
    let keyword = tokens.windows(2).find(|pair| {
        ["fn", "struct", "enum", "type", "trait", "static", "impl"].contains(&pair[0])
            || (pair[0] == "const" && pair[1] != "fn")
    });
    let item = describe(Kind::Unparsed, source, &tokens);
    match keyword {
        Some(["fn", "main"]) => Item { kind: Kind::Scaffolding, has_error: true, ..item },
        Some(["impl", _]) => Item { kind: Kind::Methods, names: first_line_names(&tokens), has_error: true, ..item },
        _ => Item { names: keyword.map(|pair| pair[1].to_owned()).into_iter().collect(), has_error: true, ..item },
    }
}

fn is_about_the_crate(node: Node) -> bool {
    matches!(node.kind(), "inner_attribute_item" | "shebang") || node.child_by_field_name("inner").is_some()
}

/// A comment or an attribute, which belongs to the item after it.
pub fn is_lead_in(node: Node) -> bool {
    (is_comment(node) || node.kind() == "attribute_item") && !is_about_the_crate(node)
}

pub fn kind_of(node: Node, source: &str) -> Option<Kind> {
    let macro_name = source[node.byte_range()].split('!').next().and_then(|path| path.rsplit("::").next());
    let is_macro = |node: Node| node.kind() == "macro_invocation";
    Some(match node.kind() {
        _ if is_about_the_crate(node) => Kind::Scaffolding,
        _ if is_import(node) => Kind::Import,
        "function_item" => Kind::Function,
        "impl_item" => Kind::Methods,
        "mod_item" => Kind::Module,
        // A signature with no body only repeats the prompt.
        "function_signature_item" | "let_declaration" | "empty_statement" => Kind::Statement,
        _ if is_macro(node) || node.child(0).is_some_and(is_macro) => {
            if DEMO_MACROS.split(' ').any(|demo| Some(demo) == macro_name) {
                Kind::Statement
            } else {
                Kind::Declaration
            }
        }
        "expression_statement" => Kind::Statement,
        kind if kind.ends_with("_item") || kind == "macro_definition" => Kind::Declaration,
        _ => return None,
    })
}

pub fn collect(nodes: &[Node], source: &str, function: &str) -> Vec<Item> {
    let mut items = Vec::new();
    let mut lead_in: Vec<Node> = Vec::new();
    let name_of = |node: Node| node.child_by_field_name("name").map(|name| &source[name.byte_range()]);
    let is_among =
        |nodes: &[Node]| nodes.iter().any(|&node| node.kind() == "function_item" && name_of(node) == Some(function));
    let is_at_the_top = is_among(nodes);
    for &node in nodes {
        if is_lead_in(node) {
            lead_in.push(node);
            continue;
        }
        let start = lead_in.first().unwrap_or(&node).start_byte();
        let attributes: Vec<&str> = lead_in.drain(..).flat_map(|node| tokens(node, source)).collect();
        let own = tokens(node, source);
        let name = name_of(node);
        let kind = kind_of(node, source).unwrap_or(Kind::Unparsed);
        let is_main = kind == Kind::Function && name == Some("main");
        let is_test = (attributes.contains(&"test") || attributes.contains(&"bench"))
            && !attributes.contains(&"not")
            && !attributes.contains(&"cfg_attr");
        let item = Item {
            names: if kind == Kind::Methods {
                first_line_names(&own)
            } else {
                name.map(str::to_owned).into_iter().collect()
            },
            imports: if kind == Kind::Import { imports(node, source) } else { Vec::new() },
            is_conditional: attributes.contains(&"cfg"),
            has_error: node.has_error(),
            ..describe(kind, &source[start..node.end_byte()], &own)
        };
        let may_wrap = !is_at_the_top && (is_main || (kind == Kind::Module && !is_test));
        match node.child_by_field_name("body").filter(|_| may_wrap).map(children).filter(|body| is_among(body)) {
            Some(mut body) => {
                body.retain(|&node| node.kind().ends_with("_item") || is_import(node));
                items.extend(collect(&body, source, function));
            }
            None if is_main || (is_test && name != Some(function)) => {
                items.push(Item { kind: Kind::Scaffolding, ..item })
            }
            None => items.push(item),
        }
    }
    items
}

fn first_line_names(tokens: &[&str]) -> Vec<String> {
    let first_line = tokens.iter().take_while(|token| **token != "{");
    first_line.filter(|token| is_word(token)).map(|token| (*token).to_owned()).collect()
}

/// The position of the brace that closes the first one.
pub fn closing_brace(tokens: &[&str]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|&token| {
        depth += i64::from(token == "{") - i64::from(token == "}");
        token == "}" && depth == 0
    })
}

/// What can be told from the tokens alone.
fn describe(kind: Kind, text: &str, tokens: &[&str]) -> Item {
    let mut mentions = BTreeSet::new();
    let mut functions = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        match tokens[..index] {
            [.., "fn"] if tokens[index..].iter().find(|next| matches!(**next, "{" | "fn")) == Some(&"{") => {
                functions.push(token.to_owned())
            }
            [.., "crate" | "self" | "super", "::"] => drop(mentions.insert(token.to_owned())),
            [.., "fn" | "." | "::" | "let" | "for"] => {}
            _ if is_word(token) => drop(mentions.insert(token.to_owned())),
            // A format string can name a constant.
            _ => mentions
                .extend(token.split('{').skip(1).filter_map(|rest| rest.split([':', '}']).next()).map(str::to_owned)),
        }
    }
    Item {
        kind,
        text: text.to_owned(),
        names: Vec::new(),
        mentions,
        imports: Vec::new(),
        functions,
        is_conditional: false,
        has_error: false,
        is_closed: closing_brace(tokens).is_some(),
    }
}

impl Item {
    /// Splits a `use` tree, so that one name can be taken from it. Any other item stays whole.
    pub fn one_for_each_import(&self) -> Vec<Item> {
        if self.kind != Kind::Import || !self.mentions.contains("use") {
            return vec![self.clone()];
        }
        let single = |import: &Import| Item {
            text: format!("use {};", import.path),
            imports: vec![import.clone()],
            mentions: BTreeSet::from([import.root().to_owned()]),
            ..self.clone()
        };
        self.imports.iter().map(single).collect()
    }

    pub fn defines(&self, function: &str) -> bool {
        self.kind != Kind::Scaffolding && self.functions.iter().any(|name| name == function)
    }

    pub fn declares(&self, name: &str) -> bool {
        (self.kind != Kind::Methods && self.names.iter().any(|own| own == name))
            || self.imports.iter().any(|import| import.binds == name)
    }
}
