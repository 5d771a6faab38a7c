//! Small changes to a source, of the kind that a good test would notice.

use tree_sitter::Node;

use super::Language;
use super::syntax::{all_descendants, text_of};

/// In these nodes a token such as `<` or `*` is an operator, rather than part of a type or a pattern.
const OPERATIONS: [&str; 7] = [
    "binary_expression",
    "binary_operator",
    "comparison_operator",
    "boolean_operator",
    "compound_assignment_expr",
    "augmented_assignment",
    "augmented_assignment_expression",
];
/// Each token of a pair becomes the other.
const OPPOSITES: [(&str, &str); 10] = [
    ("+", "-"),
    ("+=", "-="),
    ("<", "<="),
    (">", ">="),
    ("==", "!="),
    ("===", "!=="),
    ("&&", "||"),
    ("and", "or"),
    ("true", "false"),
    ("True", "False"),
];

impl Language {
    /// Returns one mutant for each operator, whole number and truth value, in the order of the source.
    /// Some may not build.
    pub fn mutants(self, source: &str) -> Vec<String> {
        let tree = (self.parse)(source);
        let mut mutants = Vec::new();
        for node in all_descendants(tree.root_node()) {
            let is_token = node.child_count() == 0;
            if is_token && let Some(new_text) = replacement(node, text_of(node, source)) {
                let mut mutant = source.to_owned();
                mutant.replace_range(node.byte_range(), &new_text);
                mutants.push(mutant);
            }
        }
        mutants
    }
}

fn replacement(token: Node, text: &str) -> Option<String> {
    let is_operator = !token.is_named() && OPERATIONS.contains(&token.parent()?.kind());
    match token.kind() {
        "integer_literal" | "integer" | "number" => {
            let number: u64 = text.parse().ok()?;
            Some(number.checked_add(1)?.to_string())
        }
        "*" if is_operator => Some("+".to_owned()),
        "/" | "//" | "%" if is_operator => Some("*".to_owned()),
        "true" | "false" => opposite(text),
        _ if is_operator => opposite(text),
        _ => None,
    }
}

fn opposite(token: &str) -> Option<String> {
    for (one, other) in OPPOSITES {
        if token == one {
            return Some(other.to_owned());
        }
        if token == other {
            return Some(one.to_owned());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_and_literals_change_and_types_text_and_comments_do_not() {
        for (language, head, body, tail) in [
            ("rust", "fn f(x: Vec<i64>) -> bool { \"1 + 1\"; ", "x[0] < y || true", " } // 2 + 2"),
            ("javascript", "function* f(x) { '1 + 1'; return ", "x[0] < y || true", "; } // 2 + 2"),
            ("python", "def f(x, *y):\n    '1 + 1'\n    return ", "x[0] < y or True", "  # 2 + 2"),
        ] {
            let changed = [
                body.replace('0', "1"),
                body.replace('<', "<="),
                body.replace("||", "&&").replace("or", "and"),
                body.replace("true", "false").replace("True", "False"),
            ];
            let mutants = Language::named(language, "").unwrap().mutants(&format!("{head}{body}{tail}"));
            assert_eq!(mutants, changed.map(|body| format!("{head}{body}{tail}")));
        }
    }
}
