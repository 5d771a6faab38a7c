//! The items of a Rust file, apart from its tests.

use tree_sitter::Node;

use super::imports::{imports, is_import};
use super::syntax::{is_comment, parse, tokens};
use super::types::name_and_arguments;
use crate::language::syntax::{field_text, parts, text_of};
use crate::language::{Import, Imported, Item, ItemKind, SourceText, TopLevel};

pub fn top_level(file: SourceText) -> TopLevel {
    let source = file.text;
    let tree = parse(source);
    let nodes = parts(tree.root_node()).into_iter().filter(|node| !is_a_test(*node, source));
    let items = nodes.flat_map(|node| items_of(node, source)).collect();
    TopLevel { items, imports: Vec::new(), has_error: tree.root_node().has_error() }
}

/// Returns the attributes that stand before an item, in order.
pub(super) fn attributes_of(item: Node<'_>) -> Vec<Node<'_>> {
    let earlier = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
    let lead_in = earlier.take_while(|node| node.kind() == "attribute_item" || is_comment(*node));
    let mut attributes: Vec<Node> = lead_in.filter(|node| !is_comment(*node)).collect();
    attributes.reverse();
    attributes
}

pub(super) fn has_the_attribute(item: Node, word: &str, source: &str) -> bool {
    attributes_of(item).iter().any(|attribute| tokens(*attribute, source).contains(&word))
}

pub(super) fn is_a_test(item: Node, source: &str) -> bool {
    let is_for_tests = |attribute: &Node| {
        matches!(
            tokens(*attribute, source)[..],
            [.., "test", "]"] | [_, _, "cfg", "(", "test", ..] | [_, _, "cfg", "(", "all", "(", "test", ..]
        )
    };
    attributes_of(item).iter().any(is_for_tests)
}

/// Whether it is marked `pub`, with no restriction.
pub(super) fn is_public(item: Node, source: &str) -> bool {
    parts(item).iter().any(|part| part.kind() == "visibility_modifier" && text_of(*part, source) == "pub")
}

fn items_of(node: Node, source: &str) -> Vec<Item> {
    let with_attributes = |node| [attributes_of(node), vec![node]].concat();
    let item = |name: &str, kind| Item::new(name, kind, &with_attributes(node), source, &|_| false);
    let name = field_text(node, "name", source).unwrap_or_default();
    match node.kind() {
        _ if is_import(node) => {
            let import = |path: String, local| Import { local, imported: Imported::Module, module: path };
            imports(node, source).into_iter().map(|it| Item::of_an_import(&import(it.path, it.binds))).collect()
        }
        "attribute_item" | "inner_attribute_item" | "line_comment" | "block_comment" => Vec::new(),
        "mod_item" if node.child_by_field_name("body").is_none() => Vec::new(),
        "function_item" => vec![item(name, ItemKind::Function)],
        "struct_item" | "enum_item" => vec![item(name, ItemKind::Class)],
        "impl_item" => {
            let owner = node.child_by_field_name("type").map_or("", |written| name_and_arguments(written, source).0);
            let mut methods = node.child_by_field_name("body").map(parts).unwrap_or_default();
            methods.retain(|member| member.kind() == "function_item");
            let is_of_a_method = |part: Node| matches!(part.kind(), "function_item" | "attribute_item");
            let mut items = vec![Item::new(owner, ItemKind::Class, &[node], source, &is_of_a_method)];
            for method in methods.into_iter().filter(|method| !is_a_test(*method, source)) {
                let name = format!("{owner}.{}", field_text(method, "name", source).unwrap_or_default());
                items.push(Item::new(&name, ItemKind::Method, &with_attributes(method), source, &|_| false));
            }
            items
        }
        _ => vec![item(name, ItemKind::Other)],
    }
}
