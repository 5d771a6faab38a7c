//! Tells which sources differ in nothing but comments, docstrings and layout, and so behave alike once they load.

use nxlab_core::files::sha256;
use tree_sitter::Node;

use crate::language::syntax::{parse, text_of};

/// Code that holds one of these words may read its own docstrings, source or line numbers.
const INTROSPECTION: [&str; 9] =
    ["__doc__", "doctest", "pydoc", "inspect", "traceback", "linecache", "lineno", "__code__", "_getframe"];

/// Returns `None` for a source that is like no other. The parser accepts some code that Python doesn't, so two sources
/// with one fingerprint are alike only if both load.
pub fn fingerprint(source: &str) -> Option<String> {
    // The parser and Python may differ on where these characters end a line, and how far they and a tab indent one.
    if source.contains(['\r', '\x0c', '\t']) || INTROSPECTION.iter().any(|word| source.contains(word)) {
        return None;
    }
    let tree = parse(tree_sitter_python::LANGUAGE, source);
    if tree.root_node().has_error() {
        return None;
    }
    let mut outline = String::new();
    let mut pending = vec![(tree.root_node(), 0)];
    while let Some((node, depth)) = pending.pop() {
        if has_no_effect(node, source) {
            continue;
        }
        let is_a_token = node.child_count() == 0 || node.kind() == "string";
        let text = if is_a_token { text_of(node, source) } else { "" };
        outline += &format!("{depth} {} {} {text}", node.kind_id(), text.len());
        if !is_a_token {
            let children: Vec<Node> = node.children(&mut node.walk()).collect();
            pending.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
        }
    }
    Some(sha256(outline))
}

/// A comment has none, and nor has a plain string that is a statement of its own.
fn has_no_effect(node: Node, source: &str) -> bool {
    let is_a_lone_string = node.kind() == "expression_statement"
        && node.child_count() == 1
        && node.child(0).is_some_and(|child| child.kind() == "string");
    node.kind() == "comment" || (is_a_lone_string && text_of(node, source).starts_with(['"', '\'']))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "def f(x):\n    if x:\n        x += 1\n    return ['# a', x]\n";

    #[test]
    fn comments_docstrings_and_layout_leave_it_alone() {
        let adorned = "# Hello\ndef f( x ):\n  \"\"\"Adds.\"\"\"\n\n  if x: x += 1  # one\n  return ['# a',\n x]";
        assert!(fingerprint(SOURCE).is_some());
        assert_eq!(fingerprint(adorned), fingerprint(SOURCE));
    }

    #[test]
    fn anything_that_may_change_an_answer_changes_it() {
        let changes = [
            ("    return", "        return"),
            ("# a", "# b"),
            ("# a", "#  a"),
            ("+=", "-="),
            ("1", "1.0"),
            ("    if", "    f'{x.pop()}'\n    if"),
            ("    if", "    # \r    x = 0\n    if"),
        ];
        for (from, to) in changes {
            assert_ne!(fingerprint(&SOURCE.replace(from, to)), fingerprint(SOURCE), "{to}");
        }
        assert_eq!(fingerprint("def f():\n    'a'\n    return f.__doc__"), None);
    }
}
