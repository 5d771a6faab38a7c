//! A target's signature, spelt in Python.

use itertools::Itertools;
use nxlab_core::problem::Signature;
use nxlab_core::value::{Container, Record, Type, Value};

use crate::language::declaration::{Wording, keys_of, notes};

pub const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// The head is the last line, after the imports and classes that it needs.
pub fn declaration(signature: &Signature) -> String {
    let imports = signature.all_types().into_iter().filter_map(import_for).sorted().dedup().join("\n");
    let definitions = signature.named_types().into_iter().map(|of| definition(of, signature));
    let mut paragraphs = [imports].into_iter().chain(definitions).filter(|text| !text.is_empty()).collect_vec();

    let wording = Wording { language: "python", raises: "Raises", otherwise: "ValueError" };
    let comments: String = notes(signature, &wording).iter().map(|note| format!("# {note}\n")).collect();
    let arguments = signature.arguments.iter().map(|argument| format!("{}: {}", argument.name, spell(&argument.of)));
    let arguments = arguments.format(", ");
    paragraphs.push(format!("{comments}def {}({arguments}) -> {}:", signature.function, spell(&signature.returns)));
    paragraphs.join("\n\n")
}

/// Says why Python has no values of this type, leaving aside the types that it holds.
pub fn cannot_hold(of: &Type) -> Option<&'static str> {
    fn is_hashable(of: &Type) -> bool {
        match of {
            Type::Contained(Container::Tuple, list) => list.parts().into_iter().all(is_hashable),
            Type::List(_) | Type::Map(..) => false,
            _ => of.parts().into_iter().all(is_hashable),
        }
    }
    keys_of(of).filter(|key| !is_hashable(key)).map(|_| "a list or a dict can't be a key, or an item of a set")
}

fn import_for(of: &Type) -> Option<&'static str> {
    Some(match of {
        Type::Any => "from typing import Any",
        Type::Literal(_) if *of != Type::none() => "from typing import Literal",
        Type::Enum(_) => "from enum import Enum",
        Type::Omissible(_) => "from typing import NotRequired",
        Type::Record(record) if may_lack_a_field(record) => "from typing import TypedDict",
        Type::Record(_) => "from dataclasses import dataclass",
        _ if of.is_drained() => "from collections.abc import Iterable",
        _ => return None,
    })
}

fn may_lack_a_field(record: &Record<Type>) -> bool {
    record.parts().any(|field| matches!(field, Type::Omissible(_)))
}

fn definition(of: &Type, signature: &Signature) -> String {
    let is_in_a_key = signature.all_types().into_iter().filter_map(keys_of).any(|key| key.holds(&|part| part == of));
    match of {
        Type::Enum(of) => {
            let members: String = of.members.iter().map(|member| format!("\n    {member} = {member:?}")).collect();
            format!("class {}(Enum):{members}", of.name)
        }
        Type::Record(record) => {
            let spell_field = |(name, of): &(String, Type)| match of {
                Type::Omissible(content) => format!("\n    {name}: NotRequired[{}]", spell(content)),
                _ => format!("\n    {name}: {}", spell(of)),
            };
            let fields: String = record.fields.iter().map(spell_field).collect();
            if may_lack_a_field(record) {
                return format!("class {}(TypedDict):{fields}", record.name);
            }
            format!("@dataclass{}\nclass {}:{fields}", if is_in_a_key { "(frozen=True)" } else { "" }, record.name)
        }
        _ => unreachable!("only records and enums have names"),
    }
}

/// It uses built-in names where it can, so that a version which copies only the head needs no import.
fn spell(of: &Type) -> String {
    match of {
        Type::Bool => "bool".to_owned(),
        Type::Int | Type::BigInt => "int".to_owned(),
        Type::Float => "float".to_owned(),
        Type::Complex => "complex".to_owned(),
        Type::String => "str".to_owned(),
        Type::Bytes => "bytes".to_owned(),
        Type::Any => "Any".to_owned(),
        Type::Literal(_) if *of == Type::none() => "None".to_owned(),
        Type::Literal(values) => format!("Literal[{}]", values.iter().map(spell_literal).join(", ")),
        Type::Enum(of) => of.name.clone(),
        Type::Record(record) => record.name.clone(),
        Type::List(item) => format!("list[{}]", spell(item)),
        Type::Set(item) => format!("set[{}]", spell_key(item)),
        Type::Option(content) => format!("{} | None", spell(content)),
        Type::Map(key, item) => format!("dict[{}, {}]", spell_key(key), spell(item)),
        Type::Tuple(fields) => format!("tuple[{}]", fields.iter().map(spell).join(", ")),
        Type::Union(choices) => choices.iter().map(spell).join(" | "),
        Type::Contained(Container::Tuple, list) => format!("tuple[{}, ...]", spell(list.parts()[0])),
        Type::Contained(_, list) if of.is_drained() => format!("Iterable[{}]", spell(list.parts()[0])),
        Type::Contained(_, inner) | Type::Omissible(inner) => spell(inner),
    }
}

fn spell_key(of: &Type) -> String {
    if matches!(of, Type::Set(_)) { format!("frozen{}", spell(of)) } else { spell(of) }
}

fn spell_literal(value: &Value) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.to_owned(),
        other => other.to_string(),
    }
}
