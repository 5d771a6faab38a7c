//! The items and imports of a Python file.

use tree_sitter::Node;

use super::classes::methods_in;
use super::grammar::unwrap_statement;
use crate::language::syntax::{all_descendants, field_text, mentions, parse, parts, text_of, words};
use crate::language::{Import, Imported, Item, ItemKind, SourceText, TopLevel};

/// What is defined inside these is still at the top of the file.
const COMPOUND_KINDS: [&str; 7] =
    ["if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "finally_clause", "block"];

pub fn top_level(file: SourceText) -> TopLevel {
    let source = file.text;
    let tree = parse(tree_sitter_python::LANGUAGE, source);
    let root = tree.root_node();
    let mut items = Vec::new();
    for statement in top_statements(root, source) {
        items.extend(items_of(statement, source));
    }
    // Which of a compound statement's parts run can change anything. They are items of their own.
    for compound in parts(root).into_iter().filter(|node| COMPOUND_KINDS.contains(&node.kind())) {
        if !has_the_condition(compound, "TYPE_CHECKING", source) && !is_the_main_block(compound, source) {
            items.push(Item::new("", ItemKind::Other, &[compound], source, &|node| node.kind() == "block"));
        }
    }
    let imports = all_descendants(root).into_iter().flat_map(|node| imports_in(node, source)).collect();
    TopLevel { items, imports, has_error: root.has_error() }
}

/// Returns the statements that run when the file is imported, with those inside an `if` or a `try`.
pub(super) fn top_statements<'a>(root: Node<'a>, source: &str) -> Vec<Node<'a>> {
    let mut statements = Vec::new();
    let mut pending: Vec<Node> = parts(root).into_iter().rev().collect();
    while let Some(node) = pending.pop() {
        if !COMPOUND_KINDS.contains(&node.kind()) {
            statements.push(node);
        } else if !is_the_main_block(node, source) {
            let is_a_body = |part: &Node| node.kind() == "block" || COMPOUND_KINDS.contains(&part.kind());
            pending.extend(parts(node).into_iter().filter(is_a_body).rev());
        }
    }
    statements
}

fn has_the_condition(statement: Node, name: &str, source: &str) -> bool {
    field_text(statement, "condition", source).is_some_and(|condition| mentions(condition, name))
}

fn is_the_main_block(statement: Node, source: &str) -> bool {
    has_the_condition(statement, "__main__", source)
}

fn is_a_docstring(node: Node) -> bool {
    node.kind() == "expression_statement" && matches!(parts(node)[..], [only] if only.kind() == "string")
}

fn items_of(statement: Node, source: &str) -> Vec<Item> {
    let content = unwrap_statement(statement);
    let name = field_text(content, "name", source).unwrap_or_default();
    let item = |name: &str, kind| Item::new(name, kind, &[statement], source, &is_a_docstring);
    match content.kind() {
        "function_definition" => vec![item(name, ItemKind::Function)],
        "class_definition" => items_of_a_class(statement, source),
        "import_statement" | "import_from_statement" => {
            imports_in(content, source).iter().map(Item::of_an_import).collect()
        }
        "assignment" | "augmented_assignment" | "type_alias_statement" => {
            let is_a_lambda = content.child_by_field_name("right").is_some_and(|value| value.kind() == "lambda");
            let kind = if is_a_lambda { ItemKind::Function } else { ItemKind::Other };
            let targets = field_text(content, "left", source).unwrap_or_default().split(',');
            // `TABLE[key] = value` is a part of `TABLE`.
            let names = targets.filter_map(|target| words(target).find(|word| !word.is_empty()));
            names.map(|name| item(name, kind)).collect()
        }
        "string" | "pass_statement" | "future_import_statement" => Vec::new(),
        _ => vec![item("", ItemKind::Other)],
    }
}

fn items_of_a_class(statement: Node, source: &str) -> Vec<Item> {
    let class = unwrap_statement(statement);
    let class_name = field_text(class, "name", source).unwrap_or_default();
    let mut items = Vec::new();
    let mut methods = Vec::new();
    for method in methods_in(class) {
        let name = format!("{class_name}.{}", field_text(method, "name", source).unwrap_or_default());
        let whole = method.parent().filter(|parent| parent.kind() == "decorated_definition").unwrap_or(method);
        items.push(Item::new(&name, ItemKind::Method, &[whole], source, &is_a_docstring));
        methods.push(whole);
    }
    let is_left_out = |node: Node| is_a_docstring(node) || methods.iter().any(|method| method.id() == node.id());
    items.insert(0, Item::new(class_name, ItemKind::Class, &[statement], source, &is_left_out));
    items
}

fn imports_in(statement: Node, source: &str) -> Vec<Import> {
    if !matches!(statement.kind(), "import_statement" | "import_from_statement") {
        return Vec::new();
    }
    let from = field_text(statement, "module_name", source);
    if let Some(module) = from
        && parts(statement).iter().any(|part| part.kind() == "wildcard_import")
    {
        return vec![Import { local: String::new(), imported: Imported::Everything, module: module.to_owned() }];
    }
    let import = |node: Node| {
        let name = field_text(node, "name", source).unwrap_or(text_of(node, source));
        let local = field_text(node, "alias", source).or(name.split('.').next()).unwrap_or_default().to_owned();
        match from {
            Some(module) => Import { local, imported: Imported::Name(name.to_owned()), module: module.to_owned() },
            None => Import { local, imported: Imported::Module, module: name.to_owned() },
        }
    };
    statement.children_by_field_name("name", &mut statement.walk()).map(import).collect()
}
