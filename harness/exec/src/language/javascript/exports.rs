//! The names that a module gives to its functions by exporting them, where no declaration has that name.

use tree_sitter::Node;

use crate::language::syntax::{parts, text_of};

pub struct NamedExport<'a> {
    pub name: Node<'a>,
    /// A function, or the name of one.
    pub value: Node<'a>,
}

impl<'a> NamedExport<'a> {
    fn from_fields(node: Node<'a>, name_field: &str, value_field: &str) -> Option<Self> {
        Some(Self { name: node.child_by_field_name(name_field)?, value: node.child_by_field_name(value_field)? })
    }
}

/// Returns the names that an `export` statement gives, or an assignment to `exports` or to one of its properties.
pub fn exports<'a>(node: Node<'a>, source: &str) -> Vec<NamedExport<'a>> {
    let mut found = match node.kind() {
        "export_statement" => in_export_statement(node),
        "assignment_expression" => in_assignment(node, source).unwrap_or_default(),
        _ => Vec::new(),
    };
    found.retain(|export| {
        let name = text_of(export.name, source);
        name != "default" && name != text_of(export.value, source)
    });
    found
}

fn in_export_statement(statement: Node<'_>) -> Vec<NamedExport<'_>> {
    if let Some(default_export) = statement.child_by_field_name("value") {
        return properties(default_export);
    }
    let is_from_another_module = statement.child_by_field_name("source").is_some();
    if is_from_another_module { Vec::new() } else { aliases(statement) }
}

fn in_assignment<'a>(assignment: Node<'a>, source: &str) -> Option<Vec<NamedExport<'a>>> {
    let target = assignment.child_by_field_name("left")?;
    let value = assignment.child_by_field_name("right")?;
    let path = text_of(target, source).trim_start_matches("module.");
    if path == "exports" {
        return Some(properties(value));
    }
    if !path.starts_with("exports.") {
        return None;
    }
    let name = target.child_by_field_name("property")?;
    Some(vec![NamedExport { name, value }])
}

/// Reads an object such as `{ total(xs) {…} }` or `{ total: add }`.
fn properties(object: Node<'_>) -> Vec<NamedExport<'_>> {
    if object.kind() != "object" {
        return Vec::new();
    }
    parts(object).into_iter().filter_map(property).collect()
}

fn property(node: Node<'_>) -> Option<NamedExport<'_>> {
    match node.kind() {
        "method_definition" => Some(NamedExport { name: node.child_by_field_name("name")?, value: node }),
        "pair" => NamedExport::from_fields(node, "key", "value"),
        _ => None,
    }
}

/// Reads a statement such as `export { add as total }`.
fn aliases(statement: Node<'_>) -> Vec<NamedExport<'_>> {
    let clauses = parts(statement).into_iter().filter(|part| part.kind() == "export_clause");
    clauses.flat_map(parts).filter_map(|specifier| NamedExport::from_fields(specifier, "alias", "name")).collect()
}
