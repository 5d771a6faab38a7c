//! Reads the types in a Rust signature, and spells each so that the driver's entry point can name it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use itertools::Itertools;
use nxlab_core::problem::Domain;
use nxlab_core::value::{Container, EnumType, Record, RecordForm};
use tree_sitter::Node;

use crate::language::reading::{Progress, Reading, Unreadable, collection, union};
use crate::language::syntax::{all_descendants, field_text, parts, text_of, words};

/// The driver converts tuples of up to this size.
const MAX_FIELDS: usize = 12;

/// A type's values, and its spelling. A type that holds itself has a spelling even where its values are exhausted.
pub struct RustType {
    pub spelling: String,
    pub domain: Reading,
}

pub struct TypeReader<'a> {
    pub source: &'a str,
    /// This is the function, whose type parameters the types may use.
    pub function: Node<'a>,
    /// Only the types that are declared from this offset on can be used.
    pub types_start: usize,
    pub progress: Progress,
    /// The driver's conversions for each struct and enum that has been met are collected here, by its name.
    pub conversions: &'a RefCell<BTreeMap<String, String>>,
    pub has_narrow_floats: &'a Cell<bool>,
}

impl RustType {
    pub fn new(spelling: &str, domain: Domain) -> Self {
        Self { spelling: spelling.to_owned(), domain: Ok(domain) }
    }
}

/// Returns the integers to draw for the type of this name, or `None` if it is no integer type.
///
/// `i64` and `i128` have no bounds. `usize` and `isize` get 32 bits, which is all that they have on Wasm.
fn integer_domain(name: &str) -> Option<Domain> {
    let bounds = match name {
        "i64" | "i128" => return Some(Domain::Int(None)),
        "i8" => i8::MIN.into()..=i8::MAX.into(),
        "u8" => 0..=u8::MAX.into(),
        "i16" => i16::MIN.into()..=i16::MAX.into(),
        "u16" => 0..=u16::MAX.into(),
        "i32" | "isize" => i32::MIN.into()..=i32::MAX.into(),
        "u32" | "usize" => 0..=u32::MAX.into(),
        "u64" | "u128" => 0..=i64::MAX,
        _ => return None,
    };
    Some(Domain::Int(Some(bounds)))
}

/// Returns the last name in a type's path, so that `std::vec::Vec<T>` is `Vec`, and its type arguments.
pub fn name_and_arguments<'n, 's>(written: Node<'n>, source: &'s str) -> (&'s str, Vec<Node<'n>>) {
    let mut arguments = written.child_by_field_name("type_arguments").map(parts).unwrap_or_default();
    arguments.retain(|node| node.kind() != "lifetime");
    let path = if written.kind() == "generic_type" { written.child_by_field_name("type") } else { None };
    let name = text_of(path.unwrap_or(written), source).rsplit("::").next().unwrap_or_default();
    (name.trim(), arguments)
}

impl<'a> TypeReader<'a> {
    pub fn read(&self, written: Node) -> RustType {
        let text = text_of(written, self.source);
        let read = || self.read_kind(written).ok_or_else(|| Unreadable::Unsupported(text.to_owned()));
        self.progress.part(text, read).unwrap_or_else(|fault| RustType { spelling: String::new(), domain: Err(fault) })
    }

    fn read_kind(&self, written: Node) -> Option<RustType> {
        let field = |name: &str| written.child_by_field_name(name);
        Some(match written.kind() {
            "unit_type" => RustType::new("()", Domain::none()),
            "reference_type" if is_mutably_borrowed(written) && !self.progress.is_a_result => return None,
            "reference_type" => {
                let RustType { spelling, domain } = self.read(field("type")?);
                RustType { spelling: format!("&{spelling}"), domain }
            }
            "array_type" => {
                let RustType { spelling, domain } = self.read(field("element")?);
                let Some(length) = field("length") else {
                    return Some(RustType {
                        spelling: format!("[{spelling}]"),
                        domain: collection(domain, Domain::list),
                    });
                };
                let length: usize = text_of(length, self.source).parse().ok()?;
                let domain = domain.map(|item| Domain::List(Box::new(item), Some(length..=length)));
                RustType { spelling: format!("[{spelling}; {length}]"), domain }
            }
            "tuple_type" => self.tuple(&parts(written))?,
            "abstract_type" => self.bounded_by(&[written])?,
            _ => self.named(written)?,
        })
    }

    pub(super) fn tuple(&self, fields: &[Node]) -> Option<RustType> {
        let fields = fields.iter().map(|field| self.read(*field)).collect_vec();
        let spelling = format!("({},)", fields.iter().map(|field| &field.spelling).join(", "));
        let domain = fields.into_iter().map(|field| field.domain).try_collect().map(Domain::Tuple);
        let is_too_long = matches!(&domain, Ok(Domain::Tuple(fields)) if fields.len() > MAX_FIELDS);
        (!is_too_long).then_some(RustType { spelling, domain })
    }

    fn named(&self, written: Node) -> Option<RustType> {
        let (name, arguments) = name_and_arguments(written, self.source);
        if name == "Self" {
            return Some(self.read(self.function.parent()?.parent()?.child_by_field_name("type")?));
        }
        let is_local = !text_of(written, self.source).split('<').next()?.contains("::");
        if is_local
            && arguments.is_empty()
            && let Some(found) = self.type_parameter(name).or_else(|| self.declared(name))
        {
            return Some(found);
        }
        match arguments.into_iter().map(|argument| self.read(argument)).collect_vec() {
            arguments if arguments.is_empty() => self.scalar(name),
            arguments => generic(name, arguments),
        }
    }

    fn scalar(&self, name: &str) -> Option<RustType> {
        let whole = |max: i64| Domain::Int(Some(0..=max));
        self.has_narrow_floats.update(|so_far| so_far || name == "f32");
        Some(match name {
            "bool" => RustType::new(name, Domain::Bool),
            "f64" | "f32" => RustType::new(name, Domain::Float(None)),
            "char" => RustType::new(name, Domain::String(None, Some(1..=1))),
            "String" | "str" => RustType::new(name, Domain::String(None, None)),
            // A `SystemTime` counts from 1970.
            "Duration" | "SystemTime" => {
                let fields =
                    vec![("secs".to_owned(), whole(u32::MAX.into())), ("nanos".to_owned(), whole(999_999_999))];
                let record = Record { name: name.to_owned(), form: RecordForm::Dict, fields };
                RustType::new(&format!("std::time::{name}"), Domain::Record(record))
            }
            "Ordering" => {
                let members = ["Less", "Equal", "Greater"].map(str::to_owned).into();
                RustType::new("std::cmp::Ordering", Domain::Enum(EnumType { name: name.to_owned(), members }))
            }
            _ => RustType::new(name, integer_domain(name)?),
        })
    }

    /// Reads `T`, by the bounds that the function gives it.
    fn type_parameter(&self, name: &str) -> Option<RustType> {
        // A method has those of its `impl` too.
        let owners = std::iter::successors(Some(self.function), Node::parent).take(3).flat_map(parts);
        let lists = owners.filter(|part| matches!(part.kind(), "type_parameters" | "where_clause"));
        // A bound on `&'a T` is about `T` too.
        let is_about_it = |node: &Node| {
            let subject = text_of(node.named_child(0).unwrap_or(*node), self.source);
            subject == name || (subject.starts_with('&') && words(subject).last() == Some(name))
        };
        let mentions = lists.flat_map(parts).filter(is_about_it).collect_vec();
        if mentions.is_empty() { None } else { self.bounded_by(&mentions) }
    }

    /// Chooses a type that meets the bounds. Where they don't say which, that is `i64`.
    fn bounded_by(&self, bounds: &[Node]) -> Option<RustType> {
        for node in bounds.iter().flat_map(|bound| all_descendants(*bound)) {
            let (name, arguments) = name_and_arguments(node, self.source);
            match (name, &arguments[..]) {
                ("Fn" | "FnMut" | "FnOnce" | "Iterator" | "Read" | "Write" | "BufRead", _) => return None,
                ("AsRef" | "Into" | "Borrow", &[target]) => {
                    let RustType { spelling, domain } = self.read(target);
                    return Some(RustType { spelling: owned(&spelling), domain });
                }
                ("From", &[from]) if matches!(text_of(from, self.source), "f32" | "f64") => return self.scalar("f64"),
                ("IntoIterator", []) => return None,
                ("IntoIterator", &[binding]) => {
                    return generic("Vec", vec![self.read(binding.child_by_field_name("type")?)]);
                }
                _ => {}
            }
        }
        Some(RustType::new("i64", Domain::Int(None)))
    }

    /// Returns the item of this name at the top of the file.
    pub(super) fn item_named(&self, name: &str) -> Option<Node<'a>> {
        let is_it = |item: &Node| {
            matches!(item.kind(), "type_item" | "struct_item" | "enum_item")
                && item.start_byte() >= self.types_start
                && field_text(*item, "name", self.source) == Some(name)
        };
        parts(std::iter::successors(Some(self.function), Node::parent).last()?).into_iter().find(is_it)
    }

    /// Reads the items of an iterator, if the type is `impl Iterator<…>` or a box of one. The spelling is an item's.
    pub(super) fn iterator(&self, written: Node) -> Option<RustType> {
        let text = text_of(written, self.source);
        if !text.starts_with("impl") && !text.replace(' ', "").starts_with("Box<dyn") {
            return None;
        }
        let is_the_item =
            |node: &Node| node.kind() == "type_binding" && field_text(*node, "name", self.source) == Some("Item");
        let item = all_descendants(written).into_iter().find(is_the_item)?.child_by_field_name("type")?;
        let RustType { spelling, domain } = self.read(item);
        Some(RustType { spelling, domain: domain.map(|item| Domain::list(item).contained_in(Container::Iterator)) })
    }
}

pub fn is_mutably_borrowed(reference: Node) -> bool {
    parts(reference).iter().any(|part| part.kind() == "mutable_specifier")
}

/// Returns the spelling of the type that can own a value of this one.
pub fn owned(spelling: &str) -> String {
    match spelling.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(item) if !is_an_array(item) => format!("Vec<{item}>"),
        _ if spelling == "str" => "String".to_owned(),
        _ => spelling.to_owned(),
    }
}

/// `content` stands in square brackets. An array's ends in its length.
fn is_an_array(content: &str) -> bool {
    content.rsplit_once("; ").is_some_and(|(_, length)| length.parse::<usize>().is_ok())
}

fn generic(name: &str, arguments: Vec<RustType>) -> Option<RustType> {
    let path = match name {
        "Vec" | "Option" | "Box" => "",
        "Rc" => "std::rc::",
        "Arc" => "std::sync::",
        "Cow" => "std::borrow::",
        _ => "std::collections::",
    };
    let spelling = format!("{path}{name}<{}>", arguments.iter().map(|argument| &argument.spelling).join(", "));
    let mut domains = arguments.into_iter().map(|argument| argument.domain);
    let domain = match (name, domains.next()?, domains.next()) {
        ("Vec" | "VecDeque" | "LinkedList" | "BinaryHeap", item, None) => collection(item, Domain::list),
        ("HashSet" | "BTreeSet", item, None) => collection(item, Domain::set),
        ("HashMap" | "BTreeMap", key, Some(item)) => {
            key.and_then(|key| collection(item, |item| Domain::map(key, item)))
        }
        ("Box" | "Rc" | "Arc" | "Cow", content, None) => content,
        // Two kinds of nothing can't be told apart.
        ("Option", Ok(Domain::Option(_) | Domain::Literal(_)), None) => return None,
        ("Option", content, None) => union([content, Ok(Domain::none())]),
        _ => return None,
    };
    Some(RustType { spelling, domain })
}
