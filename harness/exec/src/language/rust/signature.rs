//! A target's signature, spelt in Rust.

use itertools::Itertools;
use nxlab_core::problem::{Argument, Raises, Signature};
use nxlab_core::value::{Type, Value};

use crate::language::declaration::{Wording, keys_of, notes};

pub const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for if impl in let loop macro match mod move mut override priv pub ref return self Self \
    static struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// The head is the last line, after the structs and enums that it needs.
pub fn declaration(signature: &Signature) -> String {
    let mut text: String = signature.named_types().into_iter().map(|of| definition(of) + "\n\n").collect();
    for note in notes(signature, &Wording { language: "rust", raises: "Returns", otherwise: "an `Err`" }) {
        text += &format!("/// {note}\n");
    }
    let parameter = |Argument { name, of, .. }: &Argument| {
        let borrow = if signature.rules.lends_arguments && of.is_mutable() { "&mut " } else { "" };
        format!("{name}: {borrow}{}", spell(of, ""))
    };
    text += &format!("pub fn {}({})", signature.function, signature.arguments.iter().map(parameter).join(", "));
    let returns = spell(&signature.returns, "");
    match signature.rules.raises {
        Raises::Listed(_) => format!("{text} -> Result<{returns}, String>"),
        _ if signature.returns == Type::none() => text,
        _ => format!("{text} -> {returns}"),
    }
}

/// Says why Rust has no values of this type, leaving aside the types that it holds.
pub fn cannot_hold(of: &Type) -> Option<&'static str> {
    match of {
        Type::BigInt => Some("its standard library has no integers of any size"),
        Type::Complex => Some("its standard library has no complex numbers"),
        Type::Any | Type::Union(_) => Some("each of its values has one type"),
        Type::Literal(values) if !values.iter().map(std::mem::discriminant).all_equal() => {
            Some("each of its values has one type")
        }
        Type::Record(record) if record.parts().any(|field| matches!(field, Type::Omissible(_))) => {
            Some("a struct has all of its fields")
        }
        _ if keys_of(of).is_some_and(Type::holds_floats) => Some("a float can't be a key, or an item of a set"),
        _ => None,
    }
}

fn definition(of: &Type) -> String {
    let order = if of.holds_floats() { "" } else { ", Eq, PartialOrd, Ord, Hash" };
    match of {
        Type::Enum(of) => {
            let members: String = of.members.iter().map(|member| format!("    {member},\n")).collect();
            format!("#[derive(Clone, Copy, Debug, PartialEq{order})]\npub enum {} {{\n{members}}}", of.name)
        }
        Type::Record(record) => {
            let fields: String =
                record.fields.iter().map(|(name, of)| format!("    pub {name}: {},\n", spell(of, ""))).collect();
            format!("#[derive(Clone, Debug, PartialEq{order})]\npub struct {} {{\n{fields}}}", record.name)
        }
        _ => unreachable!("only records and enums have names"),
    }
}

/// `root` goes before the name of each struct and enum.
pub fn spell(of: &Type, root: &str) -> String {
    let spell = |inner: &Type| spell(inner, root);
    match of {
        Type::Bool => "bool".to_owned(),
        Type::Int => "i64".to_owned(),
        Type::Float => "f64".to_owned(),
        Type::String => "String".to_owned(),
        Type::Bytes => "Vec<u8>".to_owned(),
        Type::Literal(values) => match values.first() {
            Some(Value::Bool(_)) => spell(&Type::Bool),
            Some(Value::Int(_)) => spell(&Type::Int),
            Some(Value::String(_)) => spell(&Type::String),
            _ => "()".to_owned(),
        },
        Type::Enum(of) => format!("{root}{}", of.name),
        Type::Record(record) => format!("{root}{}", record.name),
        Type::List(item) => format!("Vec<{}>", spell(item)),
        Type::Option(content) => format!("Option<{}>", spell(content)),
        // The path is given in full, so that a version which copies the signature needs no import.
        Type::Set(item) => format!("std::collections::BTreeSet<{}>", spell(item)),
        Type::Map(key, item) => format!("std::collections::BTreeMap<{}, {}>", spell(key), spell(item)),
        Type::Tuple(fields) => match fields.as_slice() {
            [only] => format!("({},)", spell(only)),
            _ => format!("({})", fields.iter().map(spell).join(", ")),
        },
        Type::Contained(_, inner) | Type::Omissible(inner) => spell(inner),
        // A target with one of these is refused for Rust, so this shows only in messages.
        Type::BigInt | Type::Complex | Type::Any | Type::Union(_) => "_".to_owned(),
    }
}
