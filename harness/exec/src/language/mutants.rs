//! Small changes to a source, of the kind that a good test would notice.

use tree_sitter::Node;

use super::Language;
use super::syntax::descendants;

/// Where a token such as `<` or `*` is an operator, rather than part of a type or a pattern.
const OPERATIONS: [&str; 7] = [
    "binary_expression",
    "binary_operator",
    "comparison_operator",
    "boolean_operator",
    "compound_assignment_expr",
    "augmented_assignment",
    "augmented_assignment_expression",
];
/// Each becomes the other.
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
    /// One for each operator, whole number and truth value, in the order of the source. Some may not build.
    pub fn mutants(self, source: &str) -> Vec<String> {
        let tree = (self.parse)(source);
        let tokens = descendants(tree.root_node(), |_| true).into_iter().filter(|node| node.child_count() == 0);
        let mutant = |token: Node| {
            let new = replacement(token, &source[token.byte_range()])?;
            Some([&source[..token.start_byte()], &new, &source[token.end_byte()..]].concat())
        };
        tokens.filter_map(mutant).collect()
    }
}

fn replacement(token: Node, text: &str) -> Option<String> {
    let is_an_operator = !token.is_named() && OPERATIONS.contains(&token.parent()?.kind());
    let opposite = || OPPOSITES.iter().find_map(|&(a, b)| (text == a).then_some(b).or((text == b).then_some(a)));
    match token.kind() {
        "integer_literal" | "integer" | "number" => Some(text.parse::<u64>().ok()?.checked_add(1)?.to_string()),
        "*" if is_an_operator => Some("+".to_owned()),
        "/" | "//" | "%" if is_an_operator => Some("*".to_owned()),
        kind if is_an_operator || matches!(kind, "true" | "false") => opposite().map(str::to_owned),
        _ => None,
    }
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
