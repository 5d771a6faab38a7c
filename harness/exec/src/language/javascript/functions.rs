//! The functions of a JavaScript file. They declare no types.

use tree_sitter::Node;

use super::exports::exports;
use super::grammar::{FUNCTIONS, core};
use crate::language::Function;
use crate::language::syntax::{parse, parts};

pub fn functions(source: &str) -> Vec<Function> {
    let tree = parse(tree_sitter_javascript::LANGUAGE, source);
    let statements = parts(tree.root_node());
    let text = |node: Node| &source[node.byte_range()];
    let function = |name: Node, definition: Node| {
        Function::new(text(name), definition, source, Err("JavaScript has no types".to_owned()))
    };
    let declared = |&statement: &Node| {
        let definition = Some(core(statement)).filter(|node| FUNCTIONS.contains(&node.kind()))?;
        let holder = definition.parent()?;
        let exported = || holder.child_by_field_name("left")?.child_by_field_name("property");
        let name = holder.child_by_field_name("name").or(definition.child_by_field_name("name")).or_else(exported)?;
        Some(function(name, definition))
    };
    let mut functions: Vec<Function> = statements.iter().filter_map(declared).collect();
    let with_their_expressions = statements.iter().flat_map(|&statement| [Some(statement), statement.named_child(0)]);
    for export in with_their_expressions.flatten().flat_map(|node| exports(node, source)) {
        let is_declared = |name: Node| functions.iter().any(|function| function.name == text(name));
        let is_a_function = FUNCTIONS.contains(&export.value.kind()) || is_declared(export.value);
        if is_a_function && !is_declared(export.name) {
            functions.push(function(export.name, export.value));
        }
    }
    functions
}
