//! A crate's struct with private parts is drawn as the arguments of its constructor.
//!
//! It is declared to the type reader as a struct whose fields are those arguments, with a mark that names the constructor.

use itertools::Itertools;
use tree_sitter::Node;

use super::syntax::tokens;
use super::top_level::{attributes_of, has_the_attribute, is_public};
use super::types::name_and_arguments;
use crate::language::syntax::{field_text, mentions, parts, text_of};

const MARK: &str = "nxlab_built_by";

/// Returns that declaration, if the struct has a constructor beside it. It needs `Debug` too, to show what a call did to it.
pub(super) fn declaration(item: Node, source: &str) -> Option<String> {
    let name = field_text(item, "name", source)?;
    if item.kind() != "struct_item" || !has_the_attribute(item, "Debug", source) {
        return None;
    }
    let is_its_own_block = |block: &Node| {
        let implemented = block.child_by_field_name("type").filter(|_| block.kind() == "impl_item");
        block.child_by_field_name("trait").is_none()
            && implemented.is_some_and(|it| name_and_arguments(it, source).0 == name)
    };
    let blocks = parts(item.parent()?).into_iter().filter(is_its_own_block);
    let methods = blocks.filter_map(|block| block.child_by_field_name("body")).flat_map(parts);
    let constructors = methods.filter(|method| is_a_constructor(*method, name, source));
    let constructor = constructors.min_by_key(|method| field_text(*method, "name", source) != Some("new"))?;

    let parameters = parts(constructor.child_by_field_name("parameters")?);
    let fields =
        parameters.into_iter().map(|parameter| text_of(parameter, source).trim_start_matches("mut ")).join(", ");
    let generics = field_text(item, "type_parameters", source).unwrap_or_default();
    Some(format!("#[{MARK}({})] struct {name}{generics} {{ {fields} }}", field_text(constructor, "name", source)?))
}

/// Returns the constructor that such a declaration names.
pub(super) fn constructor_of<'s>(item: Node, source: &'s str) -> Option<&'s str> {
    attributes_of(item).into_iter().find_map(|attribute| match tokens(attribute, source)[..] {
        [_, _, MARK, _, constructor, ..] => Some(constructor),
        _ => None,
    })
}

/// The driver leaves the types of the arguments to the compiler, so none may be generic.
fn is_a_constructor(method: Node, owner: &str, source: &str) -> bool {
    let (Some(parameters), Some(result)) =
        (field_text(method, "parameters", source), method.child_by_field_name("return_type"))
    else {
        return false;
    };
    let is_generic = method.child_by_field_name("type_parameters").is_some() || mentions(parameters, "impl");
    let needs_an_object = ["self", "Self", owner].iter().any(|word| mentions(parameters, word));
    let has_a_modifier = |part: &Node| part.kind() == "function_modifiers" && text_of(*part, source) != "const";
    let is_plain = !is_generic && !needs_an_object && !parts(method).iter().any(has_a_modifier);
    is_plain && is_public(method, source) && ["Self", owner].contains(&name_and_arguments(result, source).0)
}
