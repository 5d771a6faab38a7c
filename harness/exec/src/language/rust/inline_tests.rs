//! Separates a Rust file's code from the tests that stand in it.

use tree_sitter::Node;

use super::syntax::{parse, tokens};
use crate::language::syntax::{all_descendants, parts};

const DEFINITIONS: [&str; 5] = ["function_item", "struct_item", "enum_item", "trait_item", "macro_definition"];

/// What a Rust file holds.
pub enum InlineTests {
    NoTests,
    /// Outside its tests, the file defines no function or type.
    OnlyTests,
    /// The text is the code without the tests.
    BesideCode(String),
}

pub fn inline_tests(source: &str) -> InlineTests {
    let tree = parse(source);
    // Inside a macro, such as `proptest!`, an attribute is only tokens.
    if !tokens(tree.root_node(), source).windows(3).any(is_test_attribute) {
        return InlineTests::NoTests;
    }
    remaining_code(tree.root_node(), source).map_or(InlineTests::OnlyTests, InlineTests::BesideCode)
}

fn remaining_code(root: Node, source: &str) -> Option<String> {
    let mut code = String::new();
    let mut copied_to = 0;
    let mut has_definition = false;
    let mut attributes = Vec::new();
    for item in parts(root) {
        if item.kind() == "attribute_item" {
            attributes.push(item);
            continue;
        }
        if marks_test_code(&attributes, source) {
            code += &source[copied_to..attributes[0].start_byte()];
            copied_to = item.end_byte();
        } else if all_descendants(item).iter().any(|node| DEFINITIONS.contains(&node.kind())) {
            has_definition = true;
        }
        attributes.clear();
    }
    if !has_definition {
        return None;
    }
    code += &source[copied_to..];
    Some(code.trim_end().to_owned())
}

fn marks_test_code(attributes: &[Node], source: &str) -> bool {
    let tokens: Vec<&str> = attributes.iter().flat_map(|&attribute| tokens(attribute, source)).collect();
    tokens.windows(3).any(|window| is_test_attribute(window) || window == ["cfg", "(", "test"])
}

fn is_test_attribute(tokens: &[&str]) -> bool {
    matches!(tokens, ["[" | "::", "test" | "rstest" | "test_case", "]" | "("])
}
