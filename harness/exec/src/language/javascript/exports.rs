//! The names that a module gives to its functions by exporting them, where no declaration has that name.

use tree_sitter::Node;

use crate::language::syntax::parts;

pub struct Export<'a> {
    pub name: Node<'a>,
    /// A function, or the name of one.
    pub value: Node<'a>,
}

/// Those of an `export` statement, or of an assignment to `exports` or to one of its properties.
pub fn exports<'a>(node: Node<'a>, source: &str) -> Vec<Export<'a>> {
    let text = |node: Node| &source[node.byte_range()];
    let field = |name: &str| node.child_by_field_name(name);
    let mut found = match (node.kind(), field("left"), field("right").or(field("value"))) {
        ("export_statement", _, Some(value)) => properties(value),
        ("export_statement", _, None) if field("source").is_none() => aliases(node),
        ("assignment_expression", Some(left), Some(value)) => match text(left).trim_start_matches("module.") {
            "exports" => properties(value),
            target if target.starts_with("exports.") => {
                Vec::from_iter(left.child_by_field_name("property").map(|name| Export { name, value }))
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    found.retain(|export| text(export.name) != text(export.value) && text(export.name) != "default");
    found
}

/// As in `{ total(xs) {…} }` and `{ total: add }`.
fn properties<'a>(object: Node<'a>) -> Vec<Export<'a>> {
    let export = |property: Node<'a>| match property.kind() {
        "method_definition" => Some(Export { name: property.child_by_field_name("name")?, value: property }),
        "pair" => {
            Some(Export { name: property.child_by_field_name("key")?, value: property.child_by_field_name("value")? })
        }
        _ => None,
    };
    if object.kind() == "object" { parts(object).into_iter().filter_map(export).collect() } else { Vec::new() }
}

/// As in `export { add as total }`.
fn aliases<'a>(statement: Node<'a>) -> Vec<Export<'a>> {
    let clauses = parts(statement).into_iter().filter(|part| part.kind() == "export_clause");
    let export =
        |it: Node<'a>| Some(Export { name: it.child_by_field_name("alias")?, value: it.child_by_field_name("name")? });
    clauses.flat_map(parts).filter_map(export).collect()
}
