//! The items and imports of a JavaScript or TypeScript file.

use tree_sitter::Node;

use super::classes::{function_of, member_name, members_of};
use super::exports::exports;
use super::functions::{is_a_class, name_of};
use super::grammar::{is_function, unwrap_statement};
use super::typescript::parse;
use crate::language::syntax::{all_descendants, children, field_text, parts, text_of, words};
use crate::language::{Import, Imported, Item, ItemKind, SourceText, TopLevel};

/// What `module.exports` holds goes by this name too.
const DEFAULT: &str = "default";

pub fn top_level(file: SourceText) -> TopLevel {
    let source = file.text;
    let tree = parse(source, file.is_typescript);
    let root = tree.root_node();
    let items = parts(root).into_iter().flat_map(|statement| items_of(statement, source)).collect();
    let imports = all_descendants(root).into_iter().flat_map(|node| imports_in(node, source)).collect();
    TopLevel { items, imports, has_error: root.has_error() }
}

fn items_of(statement: Node, source: &str) -> Vec<Item> {
    let content = unwrap_statement(statement);
    let item = |name: &str, kind| Item::new(name, kind, &[statement], source, &|_| false);
    let imports = [imports_in(statement, source), imports_in(content, source)].concat();
    if !imports.is_empty() {
        return imports.iter().map(Item::of_an_import).collect();
    }
    let name = name_of(content, source);
    let mut items = match name {
        Some(name) if is_a_class(content) => items_of_a_class(name, statement, source),
        Some(name) if is_function(content) && !is_a_property(content, source) => vec![item(name, ItemKind::Function)],
        Some(name) if content.kind().ends_with("_declaration") => vec![item(name, ItemKind::Class)],
        _ => Vec::new(),
    };
    // One declaration may have several variables.
    for other in assigned_names(statement, source) {
        if items.iter().all(|item| item.name != other) {
            items.push(item(other, ItemKind::Other));
        }
    }
    let exported = [statement].into_iter().chain(statement.named_child(0)).flat_map(|node| exports(node, source));
    for export in exported.filter(|export| Some(text_of(export.name, source)) != name) {
        let kind = if is_function(export.value) { ItemKind::Function } else { ItemKind::Other };
        items.push(Item::new(text_of(export.name, source), kind, &[export.value], source, &|_| false));
    }
    if is_the_default_export(statement, source) {
        // Where the statement defines a function or a class, the export only stands for that.
        let is_an_alias = items.iter().any(|item| Some(item.name.as_str()) == name);
        let mut default = Item::new(DEFAULT, ItemKind::Other, &[statement], source, &|it| is_an_alias && it == content);
        default.mentions.extend(name.map(str::to_owned));
        items.insert(0, default);
    }
    if items.is_empty() && statement.kind() != "export_statement" && content.kind() != "string" {
        items.push(item("", ItemKind::Other));
    }
    items
}

/// Whether the function is given to a property of something other than the exports.
fn is_a_property(function: Node, source: &str) -> bool {
    let target = function.parent().and_then(|assignment| field_text(assignment, "left", source));
    target.is_some_and(|target| target.contains('.') && !target.trim_start_matches("module.").starts_with("exports"))
}

fn is_the_default_export(statement: Node, source: &str) -> bool {
    let target = statement.named_child(0).and_then(|assignment| field_text(assignment, "left", source));
    target == Some("module.exports") || children(statement).iter().any(|keyword| keyword.kind() == DEFAULT)
}

/// `Table.prototype.size = …` is a part of `Table`, and `exports.size = …` defines `size`.
fn assigned_names<'a>(statement: Node, source: &'a str) -> Vec<&'a str> {
    let content = statement.child_by_field_name("declaration").unwrap_or(statement);
    let mut names = Vec::new();
    for part in parts(content) {
        if part.kind() == "variable_declarator" {
            names.extend(words(field_text(part, "name", source).unwrap_or_default()).filter(|it| !it.is_empty()));
        } else if part.kind() == "assignment_expression" {
            let target = field_text(part, "left", source).unwrap_or_default();
            names.extend(words(target).find(|word| !["", "module", "exports"].contains(word)));
        }
    }
    names
}

fn items_of_a_class(name: &str, statement: Node, source: &str) -> Vec<Item> {
    let mut methods = members_of(unwrap_statement(statement));
    methods.retain(|member| function_of(*member).is_some());
    let is_a_method = |node: Node| methods.iter().any(|method| method.id() == node.id());
    let mut items = vec![Item::new(name, ItemKind::Class, &[statement], source, &is_a_method)];
    for &method in &methods {
        let name = format!("{name}.{}", member_name(method, source));
        items.push(Item::new(&name, ItemKind::Method, &[method], source, &|_| false));
    }
    items
}

fn imports_in(node: Node, source: &str) -> Vec<Import> {
    let (module, mut names) = match node.kind() {
        "import_statement" | "export_statement" => {
            let Some(module) = node.child_by_field_name("source") else { return Vec::new() };
            (module, names_in_a_statement(node, source))
        }
        "call_expression" if matches!(field_text(node, "function", source), Some("require" | "import")) => {
            let argument = node.child_by_field_name("arguments").and_then(|arguments| arguments.named_child(0));
            let Some(module) = argument.filter(|argument| argument.kind() == "string") else { return Vec::new() };
            (module, names_of_a_require(node, source))
        }
        _ => return Vec::new(),
    };
    if names.is_empty() {
        names.push(("", Imported::Everything));
    }
    let module = text_of(module, source).trim_matches(['"', '\'']);
    names
        .into_iter()
        .map(|(local, imported)| Import { local: local.to_owned(), imported, module: module.to_owned() })
        .collect()
}

fn names_in_a_statement<'a>(statement: Node, source: &'a str) -> Vec<(&'a str, Imported)> {
    let name_in = |node: Node| match (node.kind(), node.parent()?.kind()) {
        ("import_specifier" | "export_specifier", _) => {
            let name = field_text(node, "name", source)?;
            Some((field_text(node, "alias", source).unwrap_or(name), Imported::Name(name.to_owned())))
        }
        ("identifier", "import_clause") => Some((text_of(node, source), Imported::Name(DEFAULT.to_owned()))),
        ("identifier", "namespace_import" | "namespace_export") => Some((text_of(node, source), Imported::Module)),
        _ => None,
    };
    all_descendants(statement).into_iter().filter_map(name_in).collect()
}

fn names_of_a_require<'a>(call: Node, source: &'a str) -> Vec<(&'a str, Imported)> {
    let Some(target) = call.parent().and_then(|holder| holder.child_by_field_name("name")) else { return Vec::new() };
    if target.kind() == "identifier" {
        let local = text_of(target, source);
        return vec![(local, Imported::Module), (local, Imported::Name(DEFAULT.to_owned()))];
    }
    let field = |node: Node| {
        let name = field_text(node, "key", source).unwrap_or(text_of(node, source));
        (field_text(node, "value", source).unwrap_or(name), Imported::Name(name.to_owned()))
    };
    parts(target).into_iter().map(field).collect()
}
