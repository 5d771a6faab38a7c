//! The numbers, strings and regular expressions that are written in a function, and in what it uses.

use std::collections::BTreeSet;

use itertools::Itertools;
use nxlab_core::text::Text;
use nxlab_core::value::Value;
use tree_sitter::Node;

use super::examples::literals;
use super::javascript::typescript;
use super::syntax::{descendants, field_text, parts, text_of, words};
use super::{Item, Language, Module, SourceText, is_typescript};

/// A constant such as `60 * 60 * 24` is worked out to this depth.
const MAX_DEPTH: usize = 8;
/// The text in these is a message for people, which no input needs to match.
const MESSAGES: [&str; 2] = ["raise_statement", "throw_statement"];
/// Code that has one of these words expects floats that are not finite.
const NOT_FINITE: &str = "inf nan isinf isnan isfinite Infinity NaN isNaN isFinite INFINITY NAN is_nan is_finite";

impl Language {
    /// Returns the constants of `function`, and of each item that it names, directly or not.
    ///
    /// A regular expression comes as a string. With a `module`, the files that it imports count too.
    pub fn constants(self, source: &str, function: &str, module: Option<&Module>) -> Vec<Value> {
        let own = module.map_or(SourceText::alone(source), Module::source_text);
        let mut items = (self.top_level)(own).items;
        for path in module.into_iter().flat_map(Module::imported_sources) {
            if let Ok(Some(Text { content, .. })) = Text::read(path) {
                let text = SourceText { is_typescript: is_typescript(path), ..SourceText::alone(&content) };
                items.extend((self.top_level)(text).items);
            }
        }
        let used = used_items(&items, function);
        used.into_iter().flat_map(|item| self.constants_in(item)).unique().collect()
    }

    fn constants_in(self, item: &Item) -> Vec<Value> {
        let source = &item.text;
        let tree = if self == Self::JAVASCRIPT { typescript::parse(source, true) } else { (self.parse)(source) };
        let may_hold_one = |node: Node| !MESSAGES.contains(&node.kind()) && !is_a_docstring(node);
        let nodes = descendants(tree.root_node(), may_hold_one);
        let mut constants = nodes.into_iter().filter_map(|node| constant(node, source)).collect_vec();
        if NOT_FINITE.split(' ').any(|word| item.mentions.contains(word)) {
            constants.extend([f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(Value::float));
        }
        constants
    }
}

/// A statement that defines nothing may fill a table that the function reads. If no item has the name, all count.
fn used_items<'a>(items: &'a [Item], function: &'a str) -> Vec<&'a Item> {
    let mut names: BTreeSet<&str> = words(function).collect();
    let is_named = |item: &Item, names: &BTreeSet<&str>| words(&item.name).any(|part| names.contains(part));
    if !items.iter().any(|item| is_named(item, &names)) {
        return items.iter().collect();
    }
    names.insert("");
    let mut used = Vec::new();
    let mut unused = items.iter().collect_vec();
    loop {
        let named = unused.extract_if(.., |item| is_named(item, &names)).collect_vec();
        if named.is_empty() {
            return used;
        }
        names.extend(named.iter().flat_map(|item| &item.mentions).map(String::as_str));
        used.extend(named);
    }
}

fn is_a_docstring(node: Node) -> bool {
    node.kind() == "expression_statement" && node.named_child(0).is_some_and(|child| child.kind() == "string")
}

fn constant(node: Node, source: &str) -> Option<Value> {
    let text = text_of(node, source);
    match node.kind() {
        "string" | "template_string" | "string_literal" | "raw_string_literal" | "char_literal" => {
            literals::string(text.trim_end_matches('#'))
        }
        "regex_pattern" => Some(Value::String(text.to_owned())),
        // The keys of a table need no quotes in JavaScript, or in Python's `dict(…)`.
        "pair" | "keyword_argument" => {
            let key = node.named_child(0).filter(|key| key.kind().ends_with("identifier"))?;
            Some(Value::String(text_of(key, source).to_owned()))
        }
        _ => number(node, source, MAX_DEPTH),
    }
}

fn number(node: Node, source: &str, depth: usize) -> Option<Value> {
    let text = text_of(node, source);
    let integer = |node: &Node| match number(*node, source, depth.checked_sub(1)?)? {
        Value::Int(integer) => Some(integer),
        _ => None,
    };
    match node.kind() {
        "integer" | "float" | "number" => literals::number(text.trim_end_matches('n')),
        // A Rust literal may end in its type.
        "integer_literal" => literals::number(text.split(['i', 'u']).next()?),
        "float_literal" => literals::number(text.split('f').next()?),
        "parenthesized_expression" => number(parts(node).pop()?, source, depth.checked_sub(1)?),
        "binary_operator" | "binary_expression" => {
            let (left, right) = parts(node).iter().map(integer).collect_tuple()?;
            computed(field_text(node, "operator", source)?, left?, right?).map(Value::Int)
        }
        _ => None,
    }
}

fn computed(operator: &str, left: i64, right: i64) -> Option<i64> {
    match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "**" => left.checked_pow(right.try_into().ok()?),
        "<<" => left.checked_shl(right.try_into().ok()?),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_come_from_the_function_and_what_it_uses() {
        for (language, source) in [
            (
                Language::PYTHON,
                "T = {'ox': 60 * 60}\ndef g(): return 99\ndef f(x):\n    'Doc.'\n    if x: raise E('no')\n    return T[1.5]",
            ),
            (
                Language::JAVASCRIPT,
                "const T = {ox: 60 * 60};\nfunction g() { return 99; }\nfunction f(x) { if (x) throw 'no'; return T[1.5]; }",
            ),
            (
                Language::RUST,
                "const T: (&str, u32) = (\"ox\", 60u32 * 60);\nfn g() -> u8 { 99 }\nfn f() -> f64 { use_it(T) + 1.5f64 }",
            ),
        ] {
            let constants = language.constants(source, "f", None);
            assert_eq!(constants.iter().join(" "), r#"1.5 "ox" 3600 60"#, "{source}");
        }
    }
}
