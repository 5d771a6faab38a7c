//! A target's signature, spelt in JavaScript.

use itertools::Itertools;
use nxlab_core::problem::Signature;
use nxlab_core::value::Type;

pub const KEYWORDS: &str = "arguments await break case catch class const continue debugger default delete do else \
    enum eval export extends false finally for function if implements import in instanceof interface let new null \
    package private protected public return static super switch this throw true try typeof var void while with yield";

/// The types stand in a JSDoc comment.
pub fn declaration(signature: &Signature) -> String {
    let mut comment = "/**\n".to_owned();
    for (name, of) in &signature.arguments {
        comment += &format!(" * @param {{{}}} {name}\n", spell(of));
    }
    comment += &format!(" * @returns {{{}}}\n */", spell(&signature.returns));
    let names = signature.arguments.iter().map(|(name, _)| name).join(", ");
    format!("{comment}\nfunction {}({names})", signature.function)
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
