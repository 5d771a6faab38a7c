//! Parses JSON that a user has typed, and keeps what a plain parser would lose: long digits, and the order of keys.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::KeyOrder;
use super::tagged::TAGS;

static STRING_OR_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|-?[0-9][-+.eE0-9]*"#).expect("a valid expression"));

#[derive(Deserialize)]
#[serde(untagged)]
enum OrderedJson {
    Object(IndexMap<String, OrderedJson>),
    Array(Vec<OrderedJson>),
    Scalar(Json),
}

/// An integer past 64 bits becomes an `$int`. With [`KeyOrder::AsGiven`], an object that isn't sorted becomes a `$map`.
pub fn parse_json(text: &str, order: KeyOrder) -> serde_json::Result<Json> {
    let text = STRING_OR_NUMBER.replace_all(text, |found: &Captures| tagged_if_too_long(&found[0]));
    match order {
        KeyOrder::Sorted => serde_json::from_str(&text),
        KeyOrder::AsGiven => serde_json::from_str(&text).map(OrderedJson::into_tagged),
    }
}

fn tagged_if_too_long(token: &str) -> String {
    let is_an_integer = token.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    if is_an_integer && token.parse::<i64>().is_err() { json!({"$int": token}).to_string() } else { token.to_owned() }
}

impl OrderedJson {
    fn into_tagged(self) -> Json {
        match self {
            Self::Object(entries) if entries.keys().is_sorted() || entries.keys().any(|key| TAGS.contains(&&**key)) => {
                entries.into_iter().map(|(key, item)| (key, item.into_tagged())).collect()
            }
            Self::Object(entries) => {
                let pairs = entries.into_iter().map(|(key, item)| json!([key, item.into_tagged()]));
                json!({"$map": pairs.collect::<Json>()})
            }
            Self::Array(items) => items.into_iter().map(Self::into_tagged).collect(),
            Self::Scalar(json) => json,
        }
    }
}
