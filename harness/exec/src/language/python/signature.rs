//! A target's signature, spelt in Python.

use itertools::Itertools;
use nxlab_core::problem::Signature;
use nxlab_core::value::Type;

pub const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

pub fn declaration(signature: &Signature) -> String {
    let arguments = signature.arguments.iter().map(|(name, of)| format!("{name}: {}", spell(of))).join(", ");
    format!("def {}({arguments}) -> {}:", signature.function, spell(&signature.returns))
}

/// It uses built-in names only, so that a version which copies the signature needs no import.
fn spell(of: &Type) -> String {
    match of {
        Type::Bool => "bool".to_owned(),
        Type::Int => "int".to_owned(),
        Type::Float => "float".to_owned(),
        Type::String => "str".to_owned(),
        Type::List(item) => format!("list[{}]", spell(item)),
        Type::Option(content) => format!("{} | None", spell(content)),
        Type::Map(item) => format!("dict[str, {}]", spell(item)),
        Type::Tuple(fields) => format!("tuple[{}]", fields.iter().map(spell).join(", ")),
    }
}
