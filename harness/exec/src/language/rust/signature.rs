//! A target's signature, spelt in Rust.

use itertools::Itertools;
use nxlab_core::problem::Signature;
use nxlab_core::value::Type;

pub const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for if impl in let loop macro match mod move mut override priv pub ref return self Self \
    static struct super trait true try type typeof unsafe unsized use virtual where while yield";

pub fn declaration(signature: &Signature) -> String {
    let arguments = signature.arguments.iter().map(|(name, of)| format!("{name}: {}", spell(of))).join(", ");
    format!("pub fn {}({arguments}) -> {}", signature.function, spell(&signature.returns))
}

pub fn spell(of: &Type) -> String {
    match of {
        Type::Bool => "bool".to_owned(),
        Type::Int => "i64".to_owned(),
        Type::Float => "f64".to_owned(),
        Type::String => "String".to_owned(),
        Type::List(item) => format!("Vec<{}>", spell(item)),
        Type::Option(content) => format!("Option<{}>", spell(content)),
        // The path is given in full, so that a version which copies the signature needs no import.
        Type::Map(item) => format!("std::collections::BTreeMap<String, {}>", spell(item)),
        Type::Tuple(fields) => match fields.as_slice() {
            [only] => format!("({},)", spell(only)),
            _ => format!("({})", fields.iter().map(spell).join(", ")),
        },
    }
}
