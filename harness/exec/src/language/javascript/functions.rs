//! The functions of a JavaScript file.

use tree_sitter::Node;

use super::exports::exports;
use super::grammar::{is_function, unwrap_statement};
use super::head::head;
use super::jsdoc::{Tag, tags};
use crate::language::Function;
use crate::language::syntax::{children, parse, parts, text_of};

/// Returns the functions that the top of the file declares, and then those that only an export names.
pub fn functions(source: &str) -> Vec<Function> {
    let tree = parse(tree_sitter_javascript::LANGUAGE, source);
    let statements = parts(tree.root_node());
    let comments = children(tree.root_node()).into_iter().filter(|node| node.kind() == "comment");
    let comments: Vec<Vec<Tag>> = comments.map(|comment| tags(text_of(comment, source))).collect();
    let read = |name: Node, definition: Node| {
        Function::new(text_of(name, source), definition, source, Ok(head(definition, source, &comments)))
    };
    let mut functions = Vec::new();
    let mut definitions = Vec::new();
    for &statement in &statements {
        let definition = unwrap_statement(statement);
        if is_function(definition)
            && let Some(name) = name_of(definition)
        {
            functions.push(read(name, definition));
            definitions.push(definition);
        }
    }
    for &statement in &statements {
        let mut exported = exports(statement, source);
        // An assignment is the first child of its statement.
        if let Some(expression) = statement.named_child(0) {
            exported.extend(exports(expression, source));
        }
        for export in exported {
            let position_of = |name: Node| functions.iter().position(|function| function.name == text_of(name, source));
            let definition = position_of(export.value).map_or(export.value, |position| definitions[position]);
            if is_function(definition) && position_of(export.name).is_none() {
                let mut function = read(export.name, definition);
                // Only the exported name counts as outermost, so the function's own is taken for its helper.
                if definition != export.value {
                    function.mentions = [text_of(export.value, source).to_owned()].into();
                }
                functions.push(function);
                definitions.push(definition);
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
