//! Both engines run a version as CommonJS, so `import` and `export` are put in its terms.

use itertools::Itertools;
use tree_sitter::Node;

use super::exports::exports;
use crate::language::syntax::{all_descendants, field_text, parse, parts, text_of};

const IMPORT_META: &str = "import.meta";
const IMPORT_META_STAND_IN: &str =
    "Object({ url: 'file:///version.js', filename: 'version.js', dirname: '.', main: false })";

/// New text for the start of a statement, or for all of it.
struct Rewrite {
    /// The offset at which the replaced text ends.
    end: usize,
    text: String,
}

/// Rewrites a module as a script. Every line keeps its number.
pub fn as_script(source: &str) -> String {
    let source = &without_import_meta(source);
    let tree = parse(tree_sitter_javascript::LANGUAGE, source);
    let mut script = String::new();
    let mut copied_to = 0;
    for statement in parts(tree.root_node()) {
        let Some(rewrite) = rewrite(statement, source) else { continue };
        let start = statement.start_byte();
        script += &source[copied_to..start];
        script += &rewrite.text;
        script.extend(source[start..rewrite.end].matches('\n'));
        copied_to = rewrite.end;
    }
    script + &source[copied_to..]
}

/// Returns `None` for a statement that stays as it is, as one with an error does.
fn rewrite(statement: Node, source: &str) -> Option<Rewrite> {
    if statement.has_error() {
        return None;
    }
    let end = statement.end_byte();
    match statement.kind() {
        "export_statement" => Some(rewrite_export(statement, source)),
        "import_statement" => Some(Rewrite { end, text: as_require(statement, source) }),
        "hash_bang_line" => Some(Rewrite { end, text: String::new() }),
        _ => None,
    }
}

fn rewrite_export(export: Node, source: &str) -> Rewrite {
    if let Some(declaration) = export.child_by_field_name("declaration") {
        return Rewrite { end: declaration.start_byte(), text: String::new() };
    }
    if let Some(value) = export.child_by_field_name("value") {
        return Rewrite { end: value.start_byte(), text: "module.exports = ".to_owned() };
    }
    Rewrite { end: export.end_byte(), text: as_getters(export, source) }
}

/// A script can't even be compiled with `import.meta`, and an object of the same properties serves.
fn without_import_meta(source: &str) -> String {
    let mut script = source.to_owned();
    if !source.contains(IMPORT_META) {
        return script;
    }
    let tree = parse(tree_sitter_javascript::LANGUAGE, source);
    // It works backwards, so that the offsets still to come stay true.
    for node in all_descendants(tree.root_node()).into_iter().rev() {
        if node.kind() == "meta_property" && text_of(node, source) == IMPORT_META {
            script.replace_range(node.byte_range(), IMPORT_META_STAND_IN);
        }
    }
    script
}

/// Aliases become getters, since the statement may stand before what it exports.
fn as_getters(export: Node, source: &str) -> String {
    let mut script = String::new();
    for alias in exports(export, source) {
        if alias.name.kind() == "identifier" {
            let name = text_of(alias.name, source);
            let value = text_of(alias.value, source);
            script += &format!(";Object.defineProperty(exports, '{name}', {{ get: () => {value} }});");
        }
    }
    script
}

fn as_require(import: Node, source: &str) -> String {
    let call = format!("require({});", field_text(import, "source", source).unwrap_or_default());
    let clauses = parts(import).into_iter().filter(|part| part.kind() == "import_clause");
    let mut declarations = String::new();
    for binding in clauses.flat_map(parts) {
        declarations += &format!("const {} = {call}", as_pattern(binding, source));
    }
    if declarations.is_empty() { call } else { declarations }
}

/// Turns `{ a, b as c }` into `{ a, b: c }`, and `* as d` into `d`.
fn as_pattern(binding: Node, source: &str) -> String {
    let names = |node: Node| parts(node).into_iter().map(|name| text_of(name, source)).join(": ");
    match binding.kind() {
        "named_imports" => format!("{{ {} }}", parts(binding).into_iter().map(names).join(", ")),
        "namespace_import" => names(binding),
        _ => text_of(binding, source).to_owned(),
    }
}
