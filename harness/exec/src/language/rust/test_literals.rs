//! Spells a value as a Rust expression of a given type.

use itertools::Itertools;
use nxlab_core::value::{Float, Value};
use tree_sitter::Node;

use super::built_types::constructor_of;
use super::conversions::field_name;
use super::functions::RustFile;
use super::syntax::parse;
use super::types::name_and_arguments;
use crate::language::reading::Progress;
use crate::language::syntax::{field_text, parts, text_of};

pub struct LiteralWriter<'a> {
    pub file: &'a RustFile,
    /// The types are read as they stand in this function.
    pub function: Node<'a>,
}

impl LiteralWriter<'_> {
    /// Returns the statement that holds `code` to a value of the type that is spelt so.
    pub fn assertion(&self, code: &str, expected: &Value, spelling: &str) -> Result<String, String> {
        let literal = self.literal(expected, spelling)?;
        // NaN differs from itself, and a user's own type more often has `Debug` than `PartialEq`.
        let holds_nan = expected.holds(&|part| matches!(part, Value::Float(number) if number.0.is_nan()));
        if holds_nan || (spelling.contains("crate::") && !self.file.source.contains("PartialEq")) {
            return Ok(format!("assert_eq!(format!(\"{{:?}}\", {code}), format!(\"{{:?}}\", {literal}));"));
        }
        let is_unclear = ["[]", "None"].iter().any(|empty| literal.contains(empty));
        Ok(if is_unclear {
            format!("let expected: {spelling} = {literal};\n    assert_eq!({code}, expected);")
        } else {
            format!("assert_eq!({code}, {literal});")
        })
    }

    /// `spelling` is a type as [`super::types::TypeReader`] spells it.
    pub fn literal(&self, value: &Value, spelling: &str) -> Result<String, String> {
        let alias = format!("type T = {spelling};");
        let tree = parse(&alias);
        let written = tree.root_node().named_child(0).and_then(|item| item.child_by_field_name("type"));
        let literal = written.and_then(|written| self.of_type(value, written, &alias));
        literal.ok_or_else(|| format!("a test can't spell its value as a `{}`", spelling.replace("crate::", "")))
    }

    fn of_type(&self, value: &Value, written: Node, source: &str) -> Option<String> {
        let bytes = if let Value::Bytes(bytes) = value {
            bytes.iter().map(|&byte| Value::Int(byte.into())).collect()
        } else {
            vec![]
        };
        let items = if bytes.is_empty() { value.parts() } else { bytes.iter().collect() };
        let each = |types: &[Node]| {
            let literals = items.iter().zip(types.iter().cycle()).map(|(item, of)| self.of_type(item, *of, source));
            literals.collect::<Option<Vec<String>>>()
        };
        let (name, arguments) = name_and_arguments(written, source);
        let path = text_of(written, source).split('<').next()?;
        Some(match (written.kind(), name, value) {
            ("unit_type", ..) => "()".to_owned(),
            ("reference_type", ..) => match written.child_by_field_name("type")? {
                content if text_of(content, source) == "str" => self.of_type(value, content, source)?,
                content if content.kind() == "array_type" => format!("&{}[..]", self.of_type(value, content, source)?),
                content => format!("&{}", self.of_type(value, content, source)?),
            },
            ("array_type", ..) => format!("[{}]", each(&[written.child_by_field_name("element")?])?.join(", ")),
            ("tuple_type", ..) => format!("({},)", each(&parts(written))?.join(", ")),
            _ if path.starts_with("crate::") => self.declared(value, name)?,
            (_, "Option", Value::Null) => "None".to_owned(),
            (_, "Option", _) => format!("Some({})", self.of_type(value, arguments[0], source)?),
            (_, "Box" | "Rc" | "Arc" | "Cow", _) => {
                let reference = if arguments[0].kind() == "array_type" { "vec!" } else { "" };
                format!("{path}::from({reference}{})", self.of_type(value, arguments[0], source)?)
            }
            (_, "Vec", _) => format!("vec![{}]", each(&arguments)?.join(", ")),
            (_, "HashMap" | "BTreeMap", _) => {
                format!(
                    "{path}::from([{}])",
                    each(&arguments)?.iter().tuples().map(|(key, item)| format!("({key}, {item})")).join(", ")
                )
            }
            _ if !arguments.is_empty() => format!("{path}::from([{}])", each(&arguments)?.join(", ")),
            (_, "String", Value::String(text)) => format!("String::from({text:?})"),
            (_, "str", Value::String(text)) => format!("{text:?}"),
            (_, "char", Value::String(text)) => format!("{:?}", text.chars().next()?),
            (_, "f32" | "f64", Value::Float(number)) => float(*number, name),
            (_, "f32" | "f64", Value::Int(number)) => float(Float(*number as f64), name),
            (_, "Duration", Value::Record(record)) => {
                format!("{path}::new({}, {})", record.fields.get("secs")?, record.fields.get("nanos")?)
            }
            (_, "SystemTime", Value::Record(record)) => {
                let (seconds, nanoseconds) = (record.fields.get("secs")?.to_string(), record.fields.get("nanos")?);
                let after = format!("std::time::Duration::new(0, {nanoseconds})");
                let (sign, seconds) = seconds.strip_prefix('-').map_or(('+', &*seconds), |size| ('-', size));
                format!("(std::time::UNIX_EPOCH {sign} std::time::Duration::from_secs({seconds}) + {after})")
            }
            (_, "Ordering", Value::Member(member)) => format!("{path}::{member}"),
            (.., Value::Bool(_) | Value::Int(_) | Value::BigInt(_)) => value.to_string(),
            _ => return None,
        })
    }

    /// Spells a value of one of the user's own structs or enums.
    fn declared(&self, value: &Value, name: &str) -> Option<String> {
        let read = self.file.reading(self.function, Progress::default(), |reader| {
            let mut item = reader.item_named(name)?;
            let mut path = format!("crate::{name}");
            if item.kind() == "enum_item" {
                let variant = match value {
                    Value::Member(member) => member,
                    Value::Record(record) => &record.name,
                    _ => return None,
                };
                let is_it = |node: &Node| field_text(*node, "name", reader.source) == Some(variant);
                item = parts(item.child_by_field_name("body")?).into_iter().find(is_it)?;
                path += &format!("::{variant}");
            }
            let mut body = reader.body(item);
            let is_a_tuple_struct = body.is_a_tuple && item.kind() == "struct_item";
            if let Some(constructor) = constructor_of(item, reader.source) {
                // Its call is written like a tuple struct.
                path += &format!("::{constructor}");
                body.is_a_tuple = true;
            }
            let mut fields = Vec::new();
            for (position, (field, written)) in body.fields.iter().enumerate() {
                let part = match value {
                    _ if is_a_tuple_struct && body.fields.len() == 1 => value,
                    Value::Record(record) => record.fields.get(&field_name(field))?,
                    _ => value.as_sequence()?.get(position)?,
                };
                let literal = self.literal(part, &reader.read(*written).spelling).ok()?;
                fields.push(if body.is_a_tuple { literal } else { format!("{field}: {literal}") });
            }
            Some(match body.is_a_tuple {
                _ if item.child_by_field_name("body").is_none() => path,
                true => format!("{path}({})", fields.join(", ")),
                false => format!("{path} {{ {} }}", fields.join(", ")),
            })
        });
        read.0
    }
}

fn float(number: Float, width: &str) -> String {
    match number.0 {
        f64::INFINITY => format!("{width}::INFINITY"),
        f64::NEG_INFINITY => format!("{width}::NEG_INFINITY"),
        other if other.is_nan() => format!("{width}::NAN"),
        other => format!("{other:?}"),
    }
}
