//! A target's signature, spelt in JavaScript.

use itertools::Itertools;
use nxlab_core::problem::Signature;
use nxlab_core::value::Type;

pub const KEYWORDS: &str = "arguments await break case catch class const continue debugger default delete do else \
    enum eval export extends false finally for function if implements import in instanceof interface let new null \
    package private protected public return static super switch this throw true try typeof var void while with yield";

/// The types stand in a JSDoc comment.
pub fn declaration(signature: &Signature) -> String {
    let parameters =
        signature.arguments.iter().map(|(name, of)| format!(" * @param {{{}}} {name}\n", spell(of))).join("");
    let names = signature.arguments.iter().map(|(name, _)| name).join(", ");
    format!(
        "/**\n{parameters} * @returns {{{}}}\n */\nfunction {}({names})",
        spell(&signature.returns),
        signature.function
    )
}

fn spell(of: &Type) -> String {
    match of {
        Type::Bool => "boolean".to_owned(),
        Type::Int | Type::Float => "number".to_owned(),
        Type::String => "string".to_owned(),
        Type::List(item) if matches!(**item, Type::Option(_)) => format!("({})[]", spell(item)),
        Type::List(item) => format!("{}[]", spell(item)),
        Type::Option(content) => format!("{} | null", spell(content)),
        Type::Map(item) => format!("Object<string, {}>", spell(item)),
        Type::Tuple(fields) => format!("[{}]", fields.iter().map(spell).join(", ")),
    }
}
