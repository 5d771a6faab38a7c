//! A target's signature, spelt in JavaScript.

use itertools::Itertools;
use nxlab_core::problem::Signature;
use nxlab_core::value::Type;

use crate::language::declaration::{Wording, keys_of, notes};

pub const KEYWORDS: &str = "arguments await break case catch class const continue debugger default delete do else \
    enum eval export extends false finally for function if implements import in instanceof interface let new null \
    package private protected public return static super switch this throw true try typeof var void while with yield";

/// The types stand in JSDoc comments.
pub fn declaration(signature: &Signature) -> String {
    let mut text = String::new();
    for of in signature.named_types() {
        text += &format!("/** @typedef {{{}}} {} */\n\n", definition(of), spell(of));
    }
    text += "/**\n";
    for note in notes(signature, &Wording { language: "javascript", raises: "Throws", otherwise: "Error" }) {
        text += &format!(" * {note}\n");
    }
    for argument in &signature.arguments {
        text += &format!(" * @param {{{}}} {}\n", spell(&argument.of), argument.name);
    }
    text += &format!(" * @returns {{{}}}\n */", spell(&signature.returns));
    let names = signature.arguments.iter().map(|argument| &argument.name).join(", ");
    format!("{text}\nfunction {}({names})", signature.function)
}

/// Says why JavaScript has no values of this type, leaving aside the types that it holds.
pub fn cannot_hold(of: &Type) -> Option<&'static str> {
    let is_an_object = |part: &Type| {
        matches!(part, Type::Bytes | Type::List(_) | Type::Set(_) | Type::Tuple(_) | Type::Map(..) | Type::Record(_))
    };
    match of {
        Type::Complex => Some("it has no complex numbers"),
        Type::Any => Some("it can't tell an integer from a float, or a tuple from a list"),
        _ if keys_of(of).is_some_and(|key| key.holds(&is_an_object)) => {
            Some("a Set or a Map compares objects by their identity")
        }
        _ => None,
    }
}

fn definition(of: &Type) -> String {
    match of {
        Type::Enum(of) => of.members.iter().map(|member| format!("{member:?}")).join(" | "),
        Type::Record(record) => {
            let mark = |of: &Type| if matches!(of, Type::Omissible(_)) { "?" } else { "" };
            let fields = record.fields.iter().map(|(name, of)| format!("{name}{}: {}", mark(of), spell(of)));
            format!("{{{}}}", fields.format(", "))
        }
        _ => unreachable!("only records and enums have names"),
    }
}

fn spell(of: &Type) -> String {
    match of {
        Type::Bool => "boolean".to_owned(),
        Type::Int | Type::Float => "number".to_owned(),
        Type::BigInt => "bigint".to_owned(),
        Type::String => "string".to_owned(),
        Type::Bytes => "Uint8Array".to_owned(),
        Type::Any | Type::Complex => "*".to_owned(),
        Type::Literal(values) => values.iter().join(" | "),
        Type::Enum(of) => of.name.clone(),
        Type::Record(record) => record.name.clone(),
        Type::List(item) if matches!(**item, Type::Option(_) | Type::Union(_) | Type::Literal(_)) => {
            format!("({})[]", spell(item))
        }
        Type::List(item) => format!("{}[]", spell(item)),
        Type::Set(item) => format!("Set<{}>", spell(item)),
        Type::Option(content) => format!("{} | null", spell(content)),
        Type::Map(key, item) => {
            format!("{}<{}, {}>", if key.is_text() { "Object" } else { "Map" }, spell(key), spell(item))
        }
        Type::Tuple(fields) => format!("[{}]", fields.iter().map(spell).join(", ")),
        Type::Union(choices) => choices.iter().map(spell).unique().join(" | "),
        Type::Contained(_, list) if of.is_drained() => format!("Iterable<{}>", spell(list.parts()[0])),
        Type::Contained(_, inner) | Type::Omissible(inner) => spell(inner),
    }
}
