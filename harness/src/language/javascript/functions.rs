//! The functions of a JavaScript file. They declare no types.

use tree_sitter::Node;

use super::grammar::{FUNCTIONS, core};
use crate::language::Function;
use crate::language::syntax::{parse, parts};

pub fn functions(source: &str) -> Vec<Function> {
    let tree = parse(tree_sitter_javascript::LANGUAGE, source);
    let function = |statement: Node| {
        let definition = Some(core(statement)).filter(|node| FUNCTIONS.contains(&node.kind()))?;
        let holder = definition.parent()?;
        let exported = || holder.child_by_field_name("left")?.child_by_field_name("property");
        let name = holder.child_by_field_name("name").or(definition.child_by_field_name("name")).or_else(exported)?;
        Some(Function::new(&source[name.byte_range()], definition, source, Err("JavaScript has no types".to_owned())))
    };
    parts(tree.root_node()).into_iter().filter_map(function).collect()
}
