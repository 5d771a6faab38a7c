//! The functions of a JavaScript file. They declare no types.

use tree_sitter::Node;

use super::exports::exports;
use super::grammar::{is_function, unwrap_statement};
use crate::language::Function;
use crate::language::syntax::{parse, parts, text_of};

/// Returns the functions that the top of the file declares, and then those that only an export names.
pub fn functions(source: &str) -> Vec<Function> {
    let tree = parse(tree_sitter_javascript::LANGUAGE, source);
    let statements = parts(tree.root_node());
    let mut functions = Vec::new();
    for &statement in &statements {
        let definition = unwrap_statement(statement);
        if is_function(definition)
            && let Some(name) = name_of(definition)
        {
            functions.push(untyped_function(name, definition, source));
        }
    }
    for &statement in &statements {
        let mut exported = exports(statement, source);
        // An assignment is the first child of its statement.
        if let Some(expression) = statement.named_child(0) {
            exported.extend(exports(expression, source));
        }
        for export in exported {
            let is_known = |name: Node| functions.iter().any(|function| function.name == text_of(name, source));
            let exports_a_function = is_function(export.value) || is_known(export.value);
            if exports_a_function && !is_known(export.name) {
                functions.push(untyped_function(export.name, export.value, source));
            }
        }
    }
    functions
}

/// Returns the variable that holds the function, or else its name, or else the property that it is assigned to.
fn name_of(definition: Node<'_>) -> Option<Node<'_>> {
    let holder = definition.parent()?;
    if let Some(variable) = holder.child_by_field_name("name") {
        return Some(variable);
    }
    if let Some(name) = definition.child_by_field_name("name") {
        return Some(name);
    }
    holder.child_by_field_name("left")?.child_by_field_name("property")
}

fn untyped_function(name: Node, definition: Node, source: &str) -> Function {
    Function::new(text_of(name, source), definition, source, Err("JavaScript has no types".to_owned()))
}
