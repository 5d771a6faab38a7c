//! Cuts a passage of a reply into top-level items.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::imports::{Import, imports, is_import};
use super::syntax::{children, descendants, is_comment, is_word, parse, tokens};

const ITEM_STARTS: [&str; 19] = [
    "fn ",
    "pub ",
    "pub(",
    "use ",
    "const ",
    "static ",
    "struct ",
    "enum ",
    "type ",
    "trait ",
    "impl ",
    "impl<",
    "mod ",
    "unsafe ",
    "extern ",
    "macro_rules!",
    "thread_local!",
    "#[",
    "async ",
];
const DEMO_MACROS: [&str; 10] =
    ["print", "println", "eprint", "eprintln", "dbg", "assert", "assert_eq", "assert_ne", "panic", "vec"];
/// Each run of code in prose is parsed anew, so these bound the work on a reply of junk.
const MOST_RUNS: usize = 200;
const MOST_RUN_BYTES: usize = 128 << 10;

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
    /// Whether its braces hold at most a comment.
    pub is_a_placeholder: bool,
}

/// The items of a passage that is all code. Items inside `main` count where `function` is one of them.
pub fn in_code(source: &str, function: &str) -> Vec<Item> {
    let tree = parse(source);
    let root = tree.root_node();
    let top = if root.is_error() { vec![root] } else { children(root) };
    collect(&top, source, function)
}

/// The runs of items in a passage that may hold prose, or may break off. Only a run's last item can have an error.
pub fn in_prose(text: &str, function: &str) -> Vec<Vec<Item>> {
    let mut runs = Vec::new();
    let mut next = next_item(text, 0, usize::MAX);
    while let Some(start) = next.filter(|_| runs.len() < MOST_RUNS) {
        let source = &text[start..text.floor_char_boundary(start + MOST_RUN_BYTES)];
        let tree = parse(source);
        // The parser may fold sound items into an error that starts after them.
        let is_wrapper = |node: Node| node.is_error() || node.parent().is_none();
        let nodes = descendants(tree.root_node(), is_wrapper).into_iter().filter(|&node| !is_wrapper(node));
        let sound: Vec<Node> = nodes
            .take_while(|&node| {
                !node.has_error()
                    && (is_lead_in(node) || kind_of(node, source).is_some_and(|kind| kind != Kind::Statement))
            })
            .collect();
        let mut run = collect(&sound, source, function);
        let end = start + sound.iter().rfind(|&&node| !is_lead_in(node)).map_or(0, Node::end_byte);
        let rest = start + sound.last().map_or(0, Node::end_byte);
        let rest = text.len() - text[rest..].trim_start().len();
        let is_broken_item = ITEM_STARTS.iter().any(|word| text[rest..].starts_with(word));
        // Functions nested in a broken item are its own.
        next = next_item(text, line_end(text, rest), if is_broken_item { indent_at(text, rest) } else { usize::MAX });
        if is_broken_item {
            run.push(broken_item(&text[end..next.unwrap_or(text.len())]));
        }
        runs.push(run);
    }
    runs
}

/// Blanks the attributes and comments of the whole crate, which can't stand in an included file.
pub fn without_crate_attributes(source: &str) -> String {
    let mut kept = source.to_owned();
    for node in children(parse(source).root_node()).into_iter().rev().filter(|&node| is_about_the_crate(node)) {
        kept.replace_range(node.byte_range(), &"\n".repeat(source[node.byte_range()].matches('\n').count()));
    }
    kept
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length + 1)
}

fn indent_at(text: &str, at: usize) -> usize {
    at - text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Where the first line after `from` that looks like an item has its first word.
fn next_item(text: &str, from: usize, most_indent: usize) -> Option<usize> {
    let mut at = from;
    for line in text[from..].split_inclusive('\n') {
        // A fence that shares its line with code is not Markdown's.
        let code = line.trim_start().trim_start_matches('`').trim_start_matches("rust ");
        let indent = line.len() - code.len();
        if indent <= most_indent && ITEM_STARTS.iter().any(|word| code.starts_with(word)) {
            return Some(at + indent);
        }
        at += line.len();
    }
    None
}

fn broken_item(source: &str) -> Item {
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
fn is_lead_in(node: Node) -> bool {
    (is_comment(node) || node.kind() == "attribute_item") && !is_about_the_crate(node)
}

fn kind_of(node: Node, source: &str) -> Option<Kind> {
    let first_word = source[node.byte_range()].split('!').next().unwrap_or_default();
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
            if DEMO_MACROS.contains(&first_word) {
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

fn collect(nodes: &[Node], source: &str, function: &str) -> Vec<Item> {
    let mut items = Vec::new();
    let mut lead_in: Vec<Node> = Vec::new();
    for &node in nodes {
        if is_lead_in(node) {
            lead_in.push(node);
            continue;
        }
        let start = lead_in.first().unwrap_or(&node).start_byte();
        let attributes: Vec<&str> = lead_in.drain(..).flat_map(|node| tokens(node, source)).collect();
        let own = tokens(node, source);
        let name = node.child_by_field_name("name").map(|name| &source[name.byte_range()]);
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
        let inside_main = node.child_by_field_name("body").filter(|_| is_main && item.defines(function)).map(children);
        match inside_main {
            Some(body) => items.extend(collect(
                &body.into_iter().filter(|node| node.kind().ends_with("_item") || is_import(*node)).collect::<Vec<_>>(),
                source,
                "",
            )),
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
    let mut depth = 0;
    let is_closed = tokens.iter().any(|&token| {
        depth += i64::from(token == "{") - i64::from(token == "}");
        token == "}" && depth == 0
    });
    Item {
        kind,
        text: text.to_owned(),
        names: Vec::new(),
        mentions,
        imports: Vec::new(),
        functions,
        is_conditional: false,
        has_error: false,
        is_closed,
        is_a_placeholder: tokens
            .iter()
            .position(|token| *token == "{")
            .is_some_and(|open| matches!(tokens[open..], ["{", "}"] | ["{", "...", "}"])),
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
