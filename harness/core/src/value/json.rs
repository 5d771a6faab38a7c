//! Values as JSON, which is read and written by their type. Floats that JSON lacks are the strings "NaN", "Infinity"
//! and "-Infinity".

use std::collections::BTreeMap;

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use serde_json::{Value as Json, json};

use super::tagged::tag_of;
use super::{Float, Record, Type, Value};
use crate::text::excerpt;

/// Beyond this, a number written with a fraction or an exponent may already have been rounded.
const EXACT_IN_A_FLOAT: f64 = (1u64 << 53) as f64;
const MAX_DIGITS: usize = 100_000;

impl Value {
    /// Reads a value of the `expected` type. The error names the innermost part that is of another type.
    pub fn from_json(json: &Json, expected: &Type) -> Result<Self, String> {
        let mismatch = || mismatch(json, expected);
        match expected {
            Type::Bool => json.as_bool().map(Self::Bool).ok_or_else(mismatch),
            Type::Int => int_from_json(json).map(Self::Int).ok_or_else(mismatch),
            Type::BigInt => Ok(Self::integer(big_int_from_json(under_tag(json, "$int"))?)),
            Type::Float => float_from_json(under_tag(json, "$float")).map(Self::float).ok_or_else(mismatch),
            Type::Complex => complex_from_json(under_tag(json, "$complex")).ok_or_else(mismatch),
            Type::String => json.as_str().map(|text| Self::String(text.to_owned())).ok_or_else(mismatch),
            Type::Bytes => bytes_from_json(under_tag(json, "$bytes")).map(Self::Bytes).ok_or_else(mismatch),
            Type::Enum(of) => {
                let member = of.members.iter().find(|member| under_tag(json, "$enum") == member.as_str());
                member.cloned().map(Self::Member).ok_or_else(mismatch)
            }
            Type::Literal(_) | Type::Any => {
                let value = Self::from_tagged_json(json)?;
                if value.is_of(expected) { Ok(value) } else { Err(mismatch()) }
            }
            Type::Union(choices) => choice_from_json(json, choices).ok_or_else(mismatch),
            Type::Option(_) if json.is_null() => Ok(Self::Null),
            Type::Omissible(_) if matches!(tag_of(json), Some(("$default", _))) => Ok(Self::Omitted),
            Type::Option(content) | Type::Omissible(content) => Self::from_json(json, content),
            Type::Contained(_, inner) => Self::from_json(under_tag(json, "$tuple"), inner),
            Type::List(item_type) => {
                let array = json.as_array().ok_or_else(mismatch)?;
                Ok(Self::List(array.iter().map(|item| Self::from_json(item, item_type)).try_collect()?))
            }
            Type::Set(item_type) => {
                let array = under_tag(json, "$set").as_array().ok_or_else(mismatch)?;
                let items: Vec<Value> = array.iter().map(|item| Self::from_json(item, item_type)).try_collect()?;
                refuse_repeats(items.iter())?;
                Ok(Self::set(items))
            }
            Type::Tuple(fields) => {
                let array = under_tag(json, "$tuple").as_array().ok_or_else(mismatch)?;
                let left_out = fields.get(array.len()..).ok_or_else(mismatch)?;
                if !left_out.iter().all(|field| Self::Omitted.is_of(field)) {
                    return Err(mismatch());
                }
                let given = array.iter().zip(fields).map(|(item, field)| Self::from_json(item, field));
                Ok(Self::List(given.chain(left_out.iter().map(|_| Ok(Self::Omitted))).try_collect()?))
            }
            Type::Map(key_type, item_type) => map_from_json(json, key_type, item_type).ok_or_else(mismatch)?,
            Type::Record(of) => record_from_json(json, of).ok_or_else(mismatch)?,
        }
    }

    /// Writes a value so that [`Self::from_json`] gives it back. A part of another type is written as `any` is.
    pub fn to_json(&self, of: &Type) -> Json {
        let array = |items: &[Value], item_type| items.iter().map(|item| item.to_json(item_type)).collect();
        match (of, self) {
            (Type::Option(inner) | Type::Omissible(inner) | Type::Contained(_, inner), _) => self.to_json(inner),
            (Type::Float, Self::Float(number)) => float_to_json(*number),
            (Type::Complex, Self::Complex(real, imaginary)) => json!([float_to_json(*real), float_to_json(*imaginary)]),
            (Type::Bytes, Self::Bytes(bytes)) => json!(bytes),
            (Type::Enum(_), Self::Member(member)) => json!(member),
            (Type::List(item_type), Self::List(items)) | (Type::Set(item_type), Self::Set(items)) => {
                array(items, item_type)
            }
            (Type::Tuple(fields), Self::List(items)) if fields.len() == items.len() => {
                let given = items.iter().rposition(|item| *item != Self::Omitted).map_or(0, |last| last + 1);
                items[..given].iter().zip(fields).map(|(item, field)| item.to_json(field)).collect()
            }
            (Type::Map(key_type, item_type), Self::Map(entries)) => map_to_json(entries, key_type, item_type),
            (Type::Record(declared), Self::Record(record)) if self.is_of(of) => {
                let fields = declared.fields.iter();
                fields.filter_map(|(name, of)| Some((name.as_str(), record.fields.get(name)?.to_json(of)))).collect()
            }
            _ => self.to_tagged_json(),
        }
    }
}

pub(super) fn mismatch(json: &Json, expected: &Type) -> String {
    format!("{} is not of type {expected}", excerpt(&json.to_string(), 80))
}

/// A value may be written with its tag even where its type makes that needless.
fn under_tag<'a>(json: &'a Json, tag: &str) -> &'a Json {
    match tag_of(json) {
        Some((found, content)) if found == tag => content,
        _ => json,
    }
}

/// Accepts a whole number that is written as a float, such as `2.0` or `1e3`.
fn int_from_json(json: &Json) -> Option<i64> {
    if let Some(int) = json.as_i64() {
        return Some(int);
    }
    let float = json.as_f64()?;
    if float.fract() == 0.0 && float.abs() < EXACT_IN_A_FLOAT { Some(float as i64) } else { None }
}

fn big_int_from_json(json: &Json) -> Result<BigInt, String> {
    if let Some(number) = int_from_json(json).map(BigInt::from).or(json.as_u64().map(BigInt::from)) {
        return Ok(number);
    }
    let mismatch = mismatch(json, &Type::BigInt);
    match json.as_str() {
        Some(digits) if digits.len() > MAX_DIGITS => Err(format!("an integer has more than {MAX_DIGITS} digits")),
        Some(digits) => digits.parse().map_err(|_| mismatch),
        None => Err(format!("{mismatch}; past 64 bits, write its digits in double quotes")),
    }
}

pub(super) fn float_from_json(json: &Json) -> Option<f64> {
    if let Some(("$int", digits)) = tag_of(json) {
        return big_int_from_json(digits).ok()?.to_f64().filter(|number| number.is_finite());
    }
    match json.as_str() {
        Some("NaN") => Some(f64::NAN),
        Some("Infinity") => Some(f64::INFINITY),
        Some("-Infinity") => Some(f64::NEG_INFINITY),
        Some(_) => None,
        None => json.as_f64(),
    }
}

pub(super) fn float_to_json(number: Float) -> Json {
    if number.0.is_finite() { json!(number.0) } else { json!(number.to_string()) }
}

fn complex_from_json(json: &Json) -> Option<Value> {
    let [real, imaginary] = json.as_array()?.as_slice() else { return None };
    Some(Value::Complex(Float(float_from_json(real)?), Float(float_from_json(imaginary)?)))
}

/// A string stands for its UTF-8.
pub(super) fn bytes_from_json(json: &Json) -> Option<Vec<u8>> {
    match json.as_str() {
        Some(text) => Some(text.into()),
        None => json.as_array()?.iter().map(|byte| u8::try_from(byte.as_u64()?).ok()).collect(),
    }
}

/// JSON that is none of the choices as it stands is the first that can be read from it.
fn choice_from_json(json: &Json, choices: &[Type]) -> Option<Value> {
    if let Ok(value) = Value::from_tagged_json(json)
        && Type::choice_of(choices, &value).is_some()
    {
        return Some(value);
    }
    choices.iter().find_map(|choice| Some(Value::from_json(json, choice).ok()?.as_choice(choice)))
}

impl Value {
    /// Returns a value of this type as a union holds it.
    pub fn as_choice(self, choice: &Type) -> Self {
        if choice.is_a_tuple()
            && let Self::List(items) = self
        {
            return Self::Tuple(items);
        }
        self
    }
}

fn pairs_of(json: &Json) -> Option<Vec<(&Json, &Json)>> {
    json.as_array()?.iter().map(|pair| pair.as_array()?.iter().collect_tuple()).collect()
}

/// Returns the entries of an object, or of a `$map` whose keys are strings.
pub(super) fn named_entries(json: &Json) -> Option<Vec<(&str, &Json)>> {
    let object = json.as_object()?;
    if object.len() == 1
        && let Some(pairs) = pairs_of(&json["$map"])
        && let Some(entries) = pairs.into_iter().map(|(key, item)| Some((key.as_str()?, item))).collect()
    {
        return Some(entries);
    }
    Some(object.iter().map(|(key, item)| (key.as_str(), item)).collect())
}

/// A map with string keys is an object, and any other an array of pairs. Returns `None` if the JSON is neither.
fn map_from_json(json: &Json, key_type: &Type, item_type: &Type) -> Option<Result<Value, String>> {
    let pairs: Vec<(Json, &Json)> = match pairs_of(under_tag(json, "$map")) {
        Some(pairs) if *key_type != Type::String => {
            pairs.into_iter().map(|(key, item)| (read_key(key, key_type), item)).collect()
        }
        _ => named_entries(json)?.into_iter().map(|(key, item)| (read_key(&json!(key), key_type), item)).collect(),
    };
    let read_entries = || {
        let mut entries = Vec::new();
        for (key, item) in pairs {
            entries.push((Value::from_json(&key, key_type)?, Value::from_json(item, item_type)?));
        }
        refuse_repeats(entries.iter().map(|(key, _)| key))?;
        Ok(Value::Map(entries))
    };
    Some(read_entries())
}

/// Other programs write `{"1": …}` for a map with numbers as keys.
fn read_key(key: &Json, key_type: &Type) -> Json {
    match key.as_str() {
        Some(text) if Value::from_json(key, key_type).is_err() => serde_json::from_str(text).unwrap_or(key.clone()),
        _ => key.clone(),
    }
}

/// An object would sort its keys, so strings in another order go under a tag.
fn map_to_json(entries: &[(Value, Value)], key_type: &Type, item_type: &Type) -> Json {
    let pairs = || entries.iter().map(|(key, item)| json!([key.to_json(key_type), item.to_json(item_type)])).collect();
    let mut object = serde_json::Map::new();
    for (key, item) in entries {
        let (Type::String, Value::String(key)) = (key_type, key) else { break };
        object.insert(key.clone(), item.to_json(item_type));
    }
    if *key_type != Type::String || object.len() != entries.len() {
        return pairs();
    }
    let is_sorted = entries.is_sorted_by(|a, b| a.0 < b.0);
    if is_sorted && !object.contains_key("$map") { Json::Object(object) } else { json!({"$map": pairs()}) }
}

/// Returns `None` if the JSON is no object.
fn record_from_json(json: &Json, of: &Record<Type>) -> Option<Result<Value, String>> {
    let is_tagged = tag_of(json).is_some_and(|(tag, name)| tag == "$record" && *name == of.name);
    let object: BTreeMap<_, _> = named_entries(if is_tagged { &json["fields"] } else { json })?.into_iter().collect();
    let read_fields = || {
        if let Some(unknown) = object.keys().find(|key| of.fields.iter().all(|(name, _)| name != **key)) {
            return Err(format!("the record {} has no field `{}`", of.name, excerpt(unknown, 80)));
        }
        let mut fields = BTreeMap::new();
        for (name, field_type) in &of.fields {
            match object.get(name.as_str()) {
                Some(field) => drop(fields.insert(name.clone(), Value::from_json(field, field_type.when_given())?)),
                None if Value::Omitted.is_of(field_type) => {}
                None => return Err(format!("the record {} lacks its field `{name}`", of.name)),
            }
        }
        Ok(Value::record(&of.name, fields))
    };
    Some(read_fields())
}

fn refuse_repeats<'a>(keys: impl Iterator<Item = &'a Value>) -> Result<(), String> {
    match keys.duplicates().next() {
        Some(repeated) => Err(format!("{} is there twice", excerpt(&repeated.to_string(), 80))),
        None => Ok(()),
    }
}
