//! What the readers of every language's types share: their limits, unions, and types that hold themselves.

use std::cell::{Cell, RefCell};

use itertools::Itertools;
use nxlab_core::problem::Domain;
use nxlab_core::value::{Type, Value};

/// A type is read by recursion, so its size is bounded first.
const MAX_TYPE_BYTES: usize = 1000;
const MAX_NESTING: usize = 24;
/// Names that each use the next twice would otherwise take exponential time.
const MAX_PARTS: usize = 5000;
/// An argument whose type holds itself, such as a tree, is drawn with up to this many levels.
const MAX_RECURSION: usize = 3;

pub type Reading<T = Domain> = Result<T, Unreadable>;

#[derive(Debug, PartialEq)]
pub enum Unreadable {
    /// nxlab has no equivalent of the type, or of this part of it.
    Unsupported(String),
    TooLarge,
    /// The type holds itself, and has been followed far enough.
    Exhausted,
}

impl Unreadable {
    /// `written` is the whole type.
    pub fn explained(self, written: &str) -> String {
        match self {
            Self::Unsupported(part) => format!("nxlab can't draw the type `{part}`"),
            Self::TooLarge => {
                format!("a type is longer than {MAX_TYPE_BYTES} bytes, or nested more than {MAX_NESTING} deep")
            }
            Self::Exhausted => format!("every value of the type `{written}` holds another"),
        }
    }
}

/// Where the reading of one type stands.
#[derive(Default)]
pub struct Progress {
    pub is_a_result: bool,
    /// Whether it settles for a part of a type: the choices and optional fields that can be drawn, and a few callbacks.
    pub is_partial: bool,
    /// These are the names whose definitions are being read.
    open_names: RefCell<Vec<String>>,
    depth: Cell<usize>,
    parts: Cell<usize>,
}

impl Progress {
    pub fn of_a_result() -> Self {
        Self { is_a_result: true, ..Self::default() }
    }

    pub fn partial() -> Self {
        Self { is_partial: true, ..Self::default() }
    }

    /// Works like [`union`], but a partial reading drops the choices that can't be drawn, unless that leaves only null.
    pub fn union(&self, readings: impl IntoIterator<Item = Reading>) -> Reading {
        let mut readings = readings.into_iter().collect_vec();
        let is_useful = |reading: &Reading| reading.as_ref().is_ok_and(|domain| domain.type_of() != Type::none());
        if self.is_partial && readings.iter().any(is_useful) {
            readings.retain(Result::is_ok);
        }
        union(readings)
    }

    /// Reads one part of a type, which is `written` so, within the limits.
    pub fn part<T>(&self, written: &str, read: impl FnOnce() -> Reading<T>) -> Reading<T> {
        self.parts.update(|parts| parts + 1);
        if written.len() > MAX_TYPE_BYTES || self.parts.get() > MAX_PARTS || self.depth.get() > MAX_NESTING {
            return Err(Unreadable::TooLarge);
        }
        self.depth.update(|depth| depth + 1);
        let reading = read();
        self.depth.update(|depth| depth - 1);
        reading
    }

    /// Reads the definition of a name. A result may be as deep as it likes, so where one holds itself it holds `any`.
    pub fn definition(&self, name: &str, read: impl FnOnce() -> Reading) -> Reading {
        let levels = self.open_names.borrow().iter().filter(|open| *open == name).count();
        if self.is_a_result && levels > 0 {
            return Ok(Domain::Any);
        }
        if levels == MAX_RECURSION {
            return Err(Unreadable::Exhausted);
        }
        self.open_names.borrow_mut().push(name.to_owned());
        let reading = read();
        self.open_names.borrow_mut().pop();
        reading
    }
}

/// Makes a list, a set or a map of `item`. If that is exhausted, the collection is always empty.
pub fn collection(item: Reading, make: impl FnOnce(Domain) -> Domain) -> Reading {
    if !matches!(item, Err(Unreadable::Exhausted)) {
        return item.map(make);
    }
    let mut empty = make(Domain::none());
    empty.change_all(&mut |part| {
        if let Domain::List(_, lengths) | Domain::Set(_, lengths) | Domain::Map { lengths, .. } = part {
            *lengths = Some(0..=0);
        }
    });
    Ok(empty)
}

/// Gives a union its simplest form, and drops the choices that are exhausted. With null it is an option.
pub fn union(readings: impl IntoIterator<Item = Reading>) -> Reading {
    let mut flat = Vec::new();
    for reading in readings {
        match reading {
            Err(Unreadable::Exhausted) => {}
            reading => flatten(reading?, &mut flat),
        }
    }
    let mut choices: Vec<Domain> = Vec::new();
    let mut literals = Vec::new();
    for choice in flat {
        match choice {
            Domain::Any => return Ok(Domain::Any),
            Domain::Literal(values) => literals.extend(values),
            _ if choices.iter().any(|known| known.type_of() == choice.type_of()) => {}
            _ => choices.push(choice),
        }
    }
    let has_null = literals.contains(&Value::Null);
    literals.retain(|literal| *literal != Value::Null);
    if !literals.is_empty() {
        choices.push(Domain::Literal(literals.into_iter().unique().collect()));
    }
    let content = match choices.len() {
        0 if has_null => return Ok(Domain::none()),
        0 => return Err(Unreadable::Exhausted),
        1 => choices.remove(0),
        _ => Domain::Union(choices),
    };
    Ok(if has_null { Domain::Option(Box::new(content)) } else { content })
}

fn flatten(domain: Domain, flat: &mut Vec<Domain>) {
    match domain {
        Domain::Union(choices) => choices.into_iter().for_each(|choice| flatten(choice, flat)),
        Domain::Option(content) => {
            flat.push(Domain::none());
            flatten(*content, flat);
        }
        other => flat.push(other),
    }
}
