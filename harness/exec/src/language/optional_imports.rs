//! Finds the imports that a script can do without. In the sandbox it then takes another path than for its users.

use itertools::Itertools;
use tree_sitter::Node;

use super::Language;
use super::syntax::{all_descendants, field_text, parts, text_of};

impl Language {
    /// Returns the modules that a source imports inside a `try`.
    pub fn optional_imports(self, source: &str) -> Vec<String> {
        let tree = (self.parse)(source);
        let attempts = all_descendants(tree.root_node()).into_iter().filter(|node| node.kind() == "try_statement");
        let attempted = attempts.filter_map(|attempt| attempt.child_by_field_name("body")).flat_map(all_descendants);
        attempted.filter_map(|node| imported_module(node, source)).map(str::to_owned).unique().collect()
    }
}

fn imported_module<'a>(node: Node, source: &'a str) -> Option<&'a str> {
    match node.kind() {
        "import_statement" => field_text(node, "name", source)?.split_whitespace().next(),
        "import_from_statement" => field_text(node, "module_name", source),
        "call_expression" if field_text(node, "function", source) == Some("require") => {
            let argument = *parts(node.child_by_field_name("arguments")?).first()?;
            Some(text_of(argument, source).trim_matches(['"', '\'', '`']))
        }
        _ => None,
    }
}
