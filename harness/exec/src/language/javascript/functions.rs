//! The functions of a JavaScript file.

use tree_sitter::Node;

use super::classes::class;
use super::exports::exports;
use super::grammar::{is_function, unwrap_statement};
use super::head::head;
use super::typescript::{declared_types, parse};
use crate::language::syntax::{parts, text_of};
use crate::language::{Function, Outline, SourceText};

/// The functions are those that the top of the file declares, and then those that only an export names.
pub fn outline(file: SourceText) -> Outline {
    let source = file.text;
    let tree = parse(source, file.is_typescript);
    let statements = parts(tree.root_node());
    let mut comments = declared_types(tree.root_node(), source);
    comments.extend(declared_types(parse(file.declarations, true).root_node(), file.declarations));
    let read =
        |name: &str, definition: Node| Function::new(name, definition, source, Ok(head(definition, source, &comments)));
    let mut classes = Vec::new();
    let mut functions = Vec::new();
    let mut definitions = Vec::new();
    for &statement in &statements {
        let definition = unwrap_statement(statement);
        let Some(name) = name_of(definition, source) else { continue };
        // A `.d.ts` file may declare a constant whose type is a function's.
        if is_function(definition) || definition.kind() == "function_type" {
            functions.push(read(name, definition));
            definitions.push(definition);
        } else if is_a_class(definition) {
            classes.push(class(name, definition, &statements, source, &comments));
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
                let mut function = read(text_of(export.name, source), definition);
                // Only the exported name counts as outermost, so the function's own is taken for its helper.
                if definition != export.value {
                    function.mentions = [text_of(export.value, source).to_owned()].into();
                }
                functions.push(function);
                definitions.push(definition);
            }
        }
    }
    Outline { functions, classes }
}

pub fn is_a_class(node: Node) -> bool {
    matches!(node.kind(), "class" | "class_declaration" | "abstract_class_declaration")
}

/// Returns the variable that holds a definition, or else its name, or else the property that it is assigned to.
pub fn name_of<'a>(definition: Node, source: &'a str) -> Option<&'a str> {
    let holder = std::iter::successors(definition.parent(), Node::parent).find(|it| it.kind() != "type_annotation")?;
    let property = || holder.child_by_field_name("left")?.child_by_field_name("property");
    match holder.child_by_field_name("name").or(definition.child_by_field_name("name")).or_else(property) {
        Some(name) => Some(text_of(name, source)),
        None => (holder.kind() == "export_statement").then_some("default"),
    }
}
