//! Cuts a passage of a reply into top-level items.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::imports::{ImportedPath, imports, is_import};
use super::syntax::{is_comment, is_word, parse, tokens};
use crate::language::syntax::{children, field_text, text_of};

/// A call of one of these macros declares nothing that the function could need.
const DEMO_MACROS: &str = "print println eprint eprintln dbg panic vec proptest quickcheck \
    assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemKind {
    Function,
    Import,
    Impl,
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
pub struct RustItem {
    pub kind: ItemKind,
    /// The item's source, with the comments and attributes before it.
    pub text: String,
    /// The names that it declares. For an `impl`, these are all the words in its first line.
    pub names: Vec<String>,
    /// The names that it refers to.
    pub mentions: BTreeSet<String>,
    pub imports: Vec<ImportedPath>,
    /// The functions that it gives a body, at any depth.
    pub functions: Vec<String>,
    /// Whether it has a `cfg` attribute.
    pub is_conditional: bool,
    pub has_error: bool,
    /// Whether its first brace is closed.
    pub is_closed: bool,
}

impl RustItem {
    /// Fills in what can be told from the tokens alone.
    fn from_tokens(kind: ItemKind, text: &str, tokens: &[&str]) -> Self {
        Self {
            kind,
            text: text.to_owned(),
            names: Vec::new(),
            mentions: mentioned_names(tokens),
            imports: Vec::new(),
            functions: defined_functions(tokens),
            is_conditional: false,
            has_error: false,
            is_closed: closing_brace(tokens).is_some(),
        }
    }

    /// Describes text that starts like an item and doesn't parse. Its first keyword says what it was to declare.
    pub fn broken(source: &str) -> Self {
        let tree = parse(source);
        let tokens = tokens(tree.root_node(), source);
        let mut item = Self::from_tokens(ItemKind::Unparsed, source, &tokens);
        item.has_error = true;
        let keyword_and_name = tokens.windows(2).find(|pair| match pair[0] {
            "fn" | "struct" | "enum" | "type" | "trait" | "static" | "impl" => true,
            "const" => pair[1] != "fn",
            _ => false,
        });
        match keyword_and_name {
            Some(["fn", "main"]) => item.kind = ItemKind::Scaffolding,
            Some(["impl", _]) => {
                item.kind = ItemKind::Impl;
                item.names = first_line_names(&tokens);
            }
            Some(&[_, name]) => item.names.push(name.to_owned()),
            _ => {}
        }
        item
    }

    /// Describes a node, with the comments and attributes that lead into it.
    fn from_node(node: Node, lead_in: &[Node], attributes: &[&str], source: &str) -> Self {
        let kind = kind_of(node, source).unwrap_or(ItemKind::Unparsed);
        let start = lead_in.first().unwrap_or(&node).start_byte();
        let tokens = tokens(node, source);
        let mut item = Self::from_tokens(kind, &source[start..node.end_byte()], &tokens);
        item.is_conditional = attributes.contains(&"cfg");
        item.has_error = node.has_error();
        if kind == ItemKind::Impl {
            item.names = first_line_names(&tokens);
        } else if let Some(name) = field_text(node, "name", source) {
            item.names.push(name.to_owned());
        }
        if kind == ItemKind::Import {
            item.imports = imports(node, source);
        }
        item
    }

    /// Splits a `use` tree, so that one name can be taken from it. Any other item stays whole.
    pub fn one_for_each_import(&self) -> Vec<Self> {
        if self.kind != ItemKind::Import || !self.mentions.contains("use") {
            return vec![self.clone()];
        }
        let single = |import: &ImportedPath| Self {
            text: format!("use {};", import.path),
            imports: vec![import.clone()],
            mentions: BTreeSet::from([import.root().to_owned()]),
            ..self.clone()
        };
        self.imports.iter().map(single).collect()
    }

    /// Whether it gives the function a body, at any depth. A `main` or a test never does.
    pub fn defines(&self, function: &str) -> bool {
        self.kind != ItemKind::Scaffolding && self.functions.iter().any(|name| name == function)
    }

    /// Whether it brings the name into scope at the top level.
    pub fn declares(&self, name: &str) -> bool {
        let is_named = self.kind != ItemKind::Impl && self.names.iter().any(|declared| declared == name);
        is_named || self.imports.iter().any(|import| import.binds == name)
    }
}

pub fn any_declares(items: &[RustItem], name: &str) -> bool {
    items.iter().any(|item| item.declares(name))
}

pub fn any_mentions(items: &[RustItem], name: &str) -> bool {
    items.iter().any(|item| item.mentions.contains(name))
}

pub fn source_of(items: &[RustItem]) -> String {
    items.iter().flat_map(|item| [item.text.trim(), "\n"]).collect()
}

/// Returns the items of a passage that is all code.
pub fn in_code(source: &str, function: &str) -> Vec<RustItem> {
    let tree = parse(source);
    let root = tree.root_node();
    let top_level = if root.is_error() { vec![root] } else { children(root) };
    from_nodes(&top_level, source, function)
}

/// Returns the items that sibling nodes make. Where `function` is only inside `main` or a module, the items in there
/// take its place.
pub fn from_nodes(nodes: &[Node], source: &str, function: &str) -> Vec<RustItem> {
    let function_is_at_the_top = has_function(nodes, source, function);
    let mut items = Vec::new();
    let mut lead_in = Vec::new();
    for &node in nodes {
        if is_lead_in(node) {
            lead_in.push(node);
            continue;
        }
        let attributes: Vec<&str> = lead_in.iter().flat_map(|&node| tokens(node, source)).collect();
        let mut item = RustItem::from_node(node, &lead_in, &attributes, source);
        lead_in.clear();

        let name = field_text(node, "name", source);
        let is_main = item.kind == ItemKind::Function && name == Some("main");
        let is_test = marks_a_test(&attributes);
        let may_wrap_the_function = is_main || (item.kind == ItemKind::Module && !is_test);
        if !function_is_at_the_top
            && may_wrap_the_function
            && let Some(wrapped) = wrapped_items(node, source, function)
        {
            items.extend(wrapped);
            continue;
        }
        if is_main || (is_test && name != Some(function)) {
            item.kind = ItemKind::Scaffolding;
        }
        items.push(item);
    }
    items
}

/// Returns the items in the body of `wrapper`, if the function is among them.
fn wrapped_items(wrapper: Node, source: &str, function: &str) -> Option<Vec<RustItem>> {
    let mut body = children(wrapper.child_by_field_name("body")?);
    if !has_function(&body, source, function) {
        return None;
    }
    body.retain(|&node| node.kind().ends_with("_item") || is_import(node));
    Some(from_nodes(&body, source, function))
}

fn has_function(nodes: &[Node], source: &str, function: &str) -> bool {
    nodes.iter().any(|&node| node.kind() == "function_item" && field_text(node, "name", source) == Some(function))
}

/// `#[cfg(not(test))]` and `#[cfg_attr(test, ..)]` stand on ordinary code.
fn marks_a_test(attributes: &[&str]) -> bool {
    let has = |token: &str| attributes.contains(&token);
    (has("test") || has("bench")) && !has("not") && !has("cfg_attr")
}

/// Blanks the attributes and comments of the whole crate, which can't stand in an included file.
pub fn without_crate_attributes(source: &str) -> String {
    let tree = parse(source);
    let mut kept = source.to_owned();
    for node in children(tree.root_node()).into_iter().rev() {
        if is_about_the_crate(node) {
            let line_breaks: String = text_of(node, source).matches('\n').collect();
            kept.replace_range(node.byte_range(), &line_breaks);
        }
    }
    kept
}

fn is_about_the_crate(node: Node) -> bool {
    matches!(node.kind(), "inner_attribute_item" | "shebang") || node.child_by_field_name("inner").is_some()
}

/// Whether the node is a comment or an attribute, which belongs to the item after it.
pub fn is_lead_in(node: Node) -> bool {
    (is_comment(node) || node.kind() == "attribute_item") && !is_about_the_crate(node)
}

/// Returns `None` for a node that is neither an item nor a statement.
pub fn kind_of(node: Node, source: &str) -> Option<ItemKind> {
    let kind = match node.kind() {
        _ if is_about_the_crate(node) => ItemKind::Scaffolding,
        _ if is_import(node) => ItemKind::Import,
        "function_item" => ItemKind::Function,
        "impl_item" => ItemKind::Impl,
        "mod_item" => ItemKind::Module,
        // A signature with no body only repeats the prompt.
        "function_signature_item" | "let_declaration" | "empty_statement" => ItemKind::Statement,
        _ if is_macro_call(node) => kind_of_macro_call(text_of(node, source)),
        "expression_statement" => ItemKind::Statement,
        kind if kind.ends_with("_item") || kind == "macro_definition" => ItemKind::Declaration,
        _ => return None,
    };
    Some(kind)
}

fn is_macro_call(node: Node) -> bool {
    node.kind() == "macro_invocation" || node.child(0).is_some_and(|first| first.kind() == "macro_invocation")
}

fn kind_of_macro_call(call: &str) -> ItemKind {
    let path = call.split('!').next().unwrap_or_default();
    let name = path.rsplit("::").next().unwrap_or_default();
    if DEMO_MACROS.split(' ').any(|demo| demo == name) { ItemKind::Statement } else { ItemKind::Declaration }
}

fn first_line_names(tokens: &[&str]) -> Vec<String> {
    let first_line = tokens.iter().copied().take_while(|&token| token != "{");
    first_line.filter(|token| is_word(token)).map(str::to_owned).collect()
}

/// Returns the position of the brace that closes the first one.
pub fn closing_brace(tokens: &[&str]) -> Option<usize> {
    let mut depth: i64 = 0;
    for (position, &token) in tokens.iter().enumerate() {
        match token {
            "{" => depth += 1,
            "}" if depth == 1 => return Some(position),
            "}" => depth -= 1,
            _ => {}
        }
    }
    None
}

/// A function has a body if a brace opens before the next `fn`.
fn defined_functions(tokens: &[&str]) -> Vec<String> {
    let mut functions = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        if tokens[..index].ends_with(&["fn"]) {
            let next_mark = tokens[index..].iter().find(|&&later| matches!(later, "{" | "fn"));
            if next_mark == Some(&"{") {
                functions.push(token.to_owned());
            }
        }
    }
    functions
}

/// Returns the words that may refer to a top-level item. Keywords are among them.
fn mentioned_names(tokens: &[&str]) -> BTreeSet<String> {
    let mut names = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        match tokens[..index] {
            [.., "crate" | "self" | "super", "::"] => names.push(token),
            // What follows these is being declared, or is a member of something else.
            [.., "fn" | "." | "::" | "let" | "for"] => {}
            _ if is_word(token) => names.push(token),
            // A format string can name a constant.
            _ => names.extend(placeholders(token)),
        }
    }
    names.into_iter().map(str::to_owned).collect()
}

/// Returns `a` and `b` for `"{a} {b:?}"`.
fn placeholders(format_string: &str) -> impl Iterator<Item = &str> {
    format_string.split('{').skip(1).filter_map(|rest| rest.split([':', '}']).next())
}
