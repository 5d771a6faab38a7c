//! Both engines run a version as CommonJS, so `import` and `export` are put in its terms.

use tree_sitter::Node;

use super::exports::exports;
use crate::language::syntax::{descendants, parse, parts};

/// Every line keeps its number.
pub fn as_script(source: &str) -> String {
    let source = &without_import_meta(source);
    let tree = parse(tree_sitter_javascript::LANGUAGE, source);
    let (mut script, mut copied_to) = (String::new(), 0);
    for statement in parts(tree.root_node()).into_iter().filter(|statement| !statement.has_error()) {
        let field = |name: &str| statement.child_by_field_name(name);
        let (end, replacement) = match (statement.kind(), field("declaration"), field("value")) {
            ("export_statement", Some(declaration), _) => (declaration.start_byte(), String::new()),
            ("export_statement", _, Some(value)) => (value.start_byte(), "module.exports = ".to_owned()),
            ("export_statement", ..) => (statement.end_byte(), aliasing(statement, source)),
            ("hash_bang_line", ..) => (statement.end_byte(), String::new()),
            ("import_statement", ..) => (statement.end_byte(), requiring(statement, source)),
            _ => continue,
        };
        script += &source[copied_to..statement.start_byte()];
        script += &replacement;
        script.extend(source[statement.start_byte()..end].matches('\n'));
        copied_to = end;
    }
    script + &source[copied_to..]
}

/// A script can't even be compiled with it, and an object of the same properties serves.
fn without_import_meta(source: &str) -> String {
    const META: &str = "import.meta";
    const STAND_IN: &str = "Object({ url: 'file:///version.js', filename: 'version.js', dirname: '.', main: false })";
    let mut script = source.to_owned();
    if source.contains(META) {
        let tree = parse(tree_sitter_javascript::LANGUAGE, source);
        let uses = descendants(tree.root_node(), |_| true).into_iter().filter(|node| node.kind() == "meta_property");
        for range in uses.map(|node| node.byte_range()).filter(|range| source[range.clone()] == *META).rev() {
            script.replace_range(range, STAND_IN);
        }
    }
    script
}

/// With getters, since the statement may stand before what it exports.
fn aliasing(export: Node, source: &str) -> String {
    let text = |node: Node| &source[node.byte_range()];
    let mut script = String::new();
    for alias in exports(export, source).iter().filter(|alias| alias.name.kind() == "identifier") {
        let (name, value) = (text(alias.name), text(alias.value));
        script += &format!(";Object.defineProperty(exports, '{name}', {{ get: () => {value} }});");
    }
    script
}

fn requiring(import: Node, source: &str) -> String {
    let text = |node: Node| &source[node.byte_range()];
    let module = format!("require({});", import.child_by_field_name("source").map_or("", text));
    let clauses = parts(import).into_iter().filter(|part| part.kind() == "import_clause").flat_map(parts);
    let declare = |clause: Node| {
        let names = |node: Node| parts(node).into_iter().map(text).collect::<Vec<_>>().join(": ");
        let pattern = match clause.kind() {
            "named_imports" => format!("{{ {} }}", parts(clause).into_iter().map(names).collect::<Vec<_>>().join(", ")),
            "namespace_import" => names(clause),
            _ => text(clause).to_owned(),
        };
        format!("const {pattern} = {module}")
    };
    clauses.map(declare).reduce(|first, second| first + &second).unwrap_or(module)
}
