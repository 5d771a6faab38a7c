//! Gives counts and words in TOML and JSON Lines one spelling, whoever typed them and whatever saved them.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;
use toml::de::{DeTable, DeValue};

/// The values of these keys are the lab's words, and not a user's names.
const WORD_KEYS: [&str; 7] = ["provider", "max_tokens_name", "study", "mode", "schedule", "language", "languages"];
/// Past it, a float may not be the whole number that was written.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

/// `2.000` is two in one country and two thousand in another.
pub fn is_ambiguous(number: &str) -> bool {
    static GROUPED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[1-9]\d{0,2}[.,]\d{3}$").expect("it is valid"));
    GROUPED.is_match(number)
}

/// Gives `is_even` and `isEven` one spelling, since each language has its own habit.
pub fn caseless(name: &str) -> String {
    name.replace(['_', '-'], "").to_lowercase()
}

/// Whether a field is empty, or is one of the ways in which R and spreadsheets write nothing.
pub fn is_blank(field: &str) -> bool {
    matches!(field.trim(), "" | "NA" | "N/A" | "#N/A" | "<NA>")
}

/// Whatever reads a float reads an integer too, so every whole float can become one.
pub(super) fn tidy_toml(table: &mut DeTable) {
    for (key, value) in table.iter_mut() {
        let key: &str = key.get_ref();
        tidy_value(value.get_mut(), WORD_KEYS.contains(&key));
    }
}

fn tidy_value(value: &mut DeValue, is_a_word: bool) {
    match value {
        DeValue::Table(table) => tidy_toml(table),
        DeValue::Array(items) => items.iter_mut().for_each(|item| tidy_value(item.get_mut(), is_a_word)),
        DeValue::String(word) if is_a_word => *word = word.trim().to_lowercase().into(),
        DeValue::Float(float) if !is_ambiguous(float.as_str()) => {
            if let Some(whole) = float.as_str().parse().ok().and_then(exact_integer) {
                // An integer can only be had by parsing text, which it then borrows.
                let digits = whole.to_string().leak();
                *value = DeValue::parse(digits).expect("an integer is TOML").into_inner();
            }
        }
        _ => {}
    }
}

/// Use this with `deserialize_with`, on a field of JSON that holds a number or one of the lab's words.
pub fn deserialize_normalized<'de, D: Deserializer<'de>, T: DeserializeOwned>(field: D) -> Result<T, D::Error> {
    let tidy = match Json::deserialize(field)? {
        Json::String(word) if is_blank(&word) => Json::Null,
        Json::String(word) => word.trim().to_lowercase().into(),
        Json::Number(number) if number.is_f64() => match number.as_f64().and_then(exact_integer) {
            Some(whole) => Json::from(whole),
            None => Json::Number(number),
        },
        other => other,
    };
    T::deserialize(tidy).map_err(D::Error::custom)
}

fn exact_integer(float: f64) -> Option<i64> {
    let is_negative_zero = float == 0.0 && float.is_sign_negative();
    if float.fract() == 0.0 && float.abs() < MAX_EXACT && !is_negative_zero { Some(float as i64) } else { None }
}
