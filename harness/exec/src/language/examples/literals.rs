//! Reads the numbers and strings of Python and JavaScript.

use std::sync::LazyLock;

use nxlab_core::value::Value;
use regex::{Captures, Regex};

use crate::language::syntax::regex;

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| regex(r"\\(?:x(\w{2})|u\{(\w+)\}|u(\w{4})|U(\w{8})|(?s:(.)))"));

pub fn number(written: &str) -> Option<Value> {
    let digits = written.replace(['_', ' '], "");
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = digits.strip_prefix(prefix) {
            return i64::from_str_radix(digits, radix).ok().map(Value::Int);
        }
    }
    digits.parse().map(Value::integer).ok().or_else(|| digits.parse().ok().map(Value::float))
}

/// Returns `None` for a string that holds code.
pub fn string(written: &str) -> Option<Value> {
    let (prefix, quoted) = written.split_at(written.find(['"', '\'', '`'])?);
    let prefix = prefix.to_lowercase();
    let is_tripled = quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
    let quote_length = if is_tripled { 3 } else { 1 };
    let content = quoted.get(quote_length..quoted.len().checked_sub(quote_length)?)?;
    if prefix.contains('f') || (quoted.starts_with('`') && content.contains("${")) {
        return None;
    }
    let text = if prefix.contains('r') { content.into() } else { ESCAPE.replace_all(content, unescaped) };
    if prefix.contains('b') {
        return text.chars().map(|character| u8::try_from(character).ok()).collect::<Option<_>>().map(Value::Bytes);
    }
    Some(Value::String(text.into_owned()))
}

fn unescaped(escape: &Captures) -> String {
    let digits = (1..=4).find_map(|group| escape.get(group));
    if let Some(character) = digits.and_then(|it| char::from_u32(u32::from_str_radix(it.as_str(), 16).ok()?)) {
        return character.to_string();
    }
    match &escape[0][1..] {
        "n" => "\n",
        "t" => "\t",
        "r" => "\r",
        "0" => "\0",
        "\n" => "",
        quoted @ ("\\" | "'" | "\"" | "`") => quoted,
        _ => &escape[0],
    }
    .to_owned()
}
