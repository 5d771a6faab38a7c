//! Separates a Rust file's code from the tests that stand in it.

use tree_sitter::Node;

use super::syntax::{descendants, parse, tokens};
use crate::language::syntax::parts;

/// `None` where the file declares no test. Otherwise its code, or `None` again where that defines no function or type.
pub fn without_inline_tests(source: &str) -> Option<Option<String>> {
    let tree = parse(source);
    let words = |node: Node| if node.kind() == "attribute_item" { tokens(node, source) } else { Vec::new() };
    // Inside a macro, such as `proptest!`, an attribute is only tokens.
    let all = tokens(tree.root_node(), source);
    let is_a_mark = |run: &[&str]| matches!(run, ["[" | "::", "test" | "rstest" | "test_case", "]" | "("]);
    all.windows(3).any(is_a_mark).then(|| {
        let (mut code, mut copied_to, mut attributes, mut defines) = (String::new(), 0, Vec::new(), false);
        for item in parts(tree.root_node()) {
            attributes.push(item);
            if item.kind() == "attribute_item" {
                continue;
            }
            let marks: Vec<&str> = attributes.iter().flat_map(|&node| words(node)).collect();
            if marks.windows(3).any(|run| is_a_mark(run) || run == ["cfg", "(", "test"]) {
                code += &source[copied_to..attributes[0].start_byte()];
                copied_to = item.end_byte();
            } else {
                let kinds = ["function_item", "struct_item", "enum_item", "trait_item", "macro_definition"];
                defines |= descendants(item, |_| true).iter().any(|node| kinds.contains(&node.kind()));
            }
            attributes.clear();
        }
        defines.then(|| (code + &source[copied_to..]).trim_end().to_owned())
    })
}
