//! JSON for a value whose type doesn't say what it is: one of `any`, or of a union.
//!
//! What JSON has stands for itself. Anything else is an object with a tag for a key, such as `{"$set": [1, 2]}`.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::json::{bytes_from_json, float_from_json, float_to_json, mismatch, named_entries};
use super::{Effects, Exception, Float, Type, Value};

pub(super) const TAGS: [&str; 14] = [
    "$int",
    "$float",
    "$complex",
    "$bytes",
    "$tuple",
    "$set",
    "$map",
    "$record",
    "$enum",
    "$default",
    "$iterator",
    "$unfinished",
    "$raises",
    "$returns",
];
/// A number as large as this may be an integer that the parser has rounded.
const PAST_64_BITS: f64 = -(i64::MIN as f64);

/// Whether the JSON holds a tag at any depth.
pub fn holds_a_tag(json: &Json) -> bool {
    if let Some(object) = json.as_object() {
        return tag_of(json).is_some() || object.values().any(holds_a_tag);
    }
    json.as_array().is_some_and(|items| items.iter().any(holds_a_tag))
}

/// Returns the tag of an object, and what stands under it.
pub(super) fn tag_of(json: &Json) -> Option<(&'static str, &Json)> {
    let object = json.as_object()?;
    TAGS.into_iter().find_map(|tag| Some((tag, object.get(tag)?)))
}

impl Value {
    pub(super) fn to_tagged_json(&self) -> Json {
        let array = |items: &[Value]| items.iter().map(Self::to_tagged_json).collect::<Json>();
        let object = |fields: &BTreeMap<String, Value>| -> Json {
            fields.iter().map(|(name, field)| (name.as_str(), field.to_tagged_json())).collect()
        };
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => json!(flag),
            Self::Int(number) => json!(number),
            Self::BigInt(number) => json!({"$int": number.to_string()}),
            Self::Float(Float(number)) if number.abs() < PAST_64_BITS => json!(number),
            Self::Float(number) => json!({"$float": float_to_json(*number)}),
            Self::Complex(real, imaginary) => json!({"$complex": [float_to_json(*real), float_to_json(*imaginary)]}),
            Self::String(text) => json!(text),
            Self::Bytes(bytes) => json!({"$bytes": bytes}),
            Self::List(items) => array(items),
            Self::Tuple(items) => json!({"$tuple": array(items)}),
            Self::Set(items) => json!({"$set": array(items)}),
            Self::Map(entries) => map_to_tagged_json(entries),
            Self::Record(record) => json!({"$record": record.name, "fields": object(&record.fields)}),
            Self::Member(member) => json!({"$enum": member}),
            Self::Omitted => json!({"$default": true}),
            Self::Iterator { items, is_cut: false } => json!({"$iterator": array(items)}),
            Self::Iterator { items, is_cut: true } => json!({"$unfinished": array(items)}),
            Self::Raised(exception) => exception_to_json(exception),
            Self::WithEffects(effects) => {
                json!({"$returns": effects.result.to_tagged_json(), "leaves": object(&effects.arguments)})
            }
        }
    }

    pub(super) fn from_tagged_json(json: &Json) -> Result<Self, String> {
        if let Some((tag, content)) = tag_of(json) {
            return read_tag(tag, content, json);
        }
        match json {
            Json::Null => Ok(Self::Null),
            Json::Bool(flag) => Ok(Self::Bool(*flag)),
            Json::String(text) => Ok(Self::String(text.clone())),
            Json::Number(number) => read_number(number),
            Json::Array(_) => Ok(Self::List(read_items(json)?)),
            Json::Object(_) => {
                let entries = read_fields(json)?.into_iter().map(|(key, item)| (Self::String(key), item));
                Ok(Self::Map(entries.collect()))
            }
        }
    }
}

/// An object would sort its keys, so it serves only where they are sorted already.
fn map_to_tagged_json(entries: &[(Value, Value)]) -> Json {
    let mut plain = Vec::new();
    for (key, item) in entries {
        if let Value::String(key) = key
            && !TAGS.contains(&key.as_str())
        {
            plain.push((key.as_str(), item));
        }
    }
    if plain.len() == entries.len() && plain.is_sorted_by(|a, b| a.0 < b.0) {
        return plain.into_iter().map(|(key, item)| (key, item.to_tagged_json())).collect();
    }
    let pairs = entries.iter().map(|(key, item)| [key.to_tagged_json(), item.to_tagged_json()]);
    json!({"$map": pairs.collect_vec()})
}

fn exception_to_json(exception: &Exception) -> Json {
    let mut json = json!({"$raises": exception.class});
    for (key, text) in [("language", &exception.language), ("message", &exception.message)] {
        if !text.is_empty() {
            json[key] = json!(text);
        }
    }
    json
}

fn read_number(number: &serde_json::Number) -> Result<Value, String> {
    if let Some(integer) = number.as_i128() {
        return Ok(Value::integer(integer.into()));
    }
    match number.as_f64() {
        Some(float) if float.abs() < PAST_64_BITS => Ok(Value::float(float)),
        _ => Err(format!(
            "{number} could be a float or a rounded integer: write {{\"$float\": {number}}}, or {{\"$int\": \"DIGITS\"}}"
        )),
    }
}

/// `content` stands under the `tag` of the `whole` object.
fn read_tag(tag: &str, content: &Json, whole: &Json) -> Result<Value, String> {
    let other_keys: &[&str] = match tag {
        "$record" => &["fields"],
        "$raises" => &["language", "message"],
        "$returns" => &["leaves"],
        _ => &[],
    };
    let mut keys = whole.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    if let Some(unknown) = keys.find(|key| *key != tag && !other_keys.contains(key)) {
        return Err(format!("`{unknown}` can't stand beside `{tag}`"));
    }
    let text = |json: &Json| json.as_str().map(str::to_owned).ok_or_else(|| mismatch(json, &Type::String));
    Ok(match tag {
        "$int" => Value::from_json(content, &Type::BigInt)?,
        "$float" => Value::float(float_from_json(content).ok_or_else(|| mismatch(content, &Type::Float))?),
        "$complex" => Value::from_json(content, &Type::Complex)?,
        "$bytes" => Value::Bytes(bytes_from_json(content).ok_or_else(|| mismatch(content, &Type::Bytes))?),
        "$tuple" => Value::Tuple(read_items(content)?),
        "$set" => Value::from_json(content, &Type::Set(Box::new(Type::Any)))?,
        "$map" => Value::from_json(content, &Type::Map(Box::new(Type::Any), Box::new(Type::Any)))?,
        "$record" => Value::record(&text(content)?, read_fields(&whole["fields"])?),
        "$enum" => Value::Member(text(content)?),
        "$default" => Value::Omitted,
        "$iterator" | "$unfinished" => {
            Value::Iterator { items: read_items(content)?.into(), is_cut: tag != "$iterator" }
        }
        "$raises" => Value::Raised(Box::new(Exception {
            language: whole.get("language").map_or(Ok(Exception::language_of(&text(content)?).to_owned()), text)?,
            class: text(content)?,
            message: whole.get("message").map_or(Ok(String::new()), text)?,
        })),
        _ => {
            let result = Value::from_tagged_json(content)?;
            Value::WithEffects(Box::new(Effects { result, arguments: read_fields(&whole["leaves"])? }))
        }
    })
}

fn read_items(json: &Json) -> Result<Vec<Value>, String> {
    let array = json.as_array().ok_or_else(|| mismatch(json, &Type::List(Box::new(Type::Any))))?;
    array.iter().map(Value::from_tagged_json).collect()
}

fn read_fields(json: &Json) -> Result<BTreeMap<String, Value>, String> {
    let expected = || Type::Map(Box::new(Type::String), Box::new(Type::Any));
    let entries = named_entries(json).ok_or_else(|| mismatch(json, &expected()))?;
    entries.into_iter().map(|(key, item)| Ok((key.to_owned(), Value::from_tagged_json(item)?))).collect()
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.to_tagged_json().serialize(out)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::from_tagged_json(&Json::deserialize(source)?).map_err(serde::de::Error::custom)
    }
}
