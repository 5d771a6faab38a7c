//! Draws inputs in the shapes that faults need: runs, sorted, mirrored and nearly equal data, and round numbers.
//!
//! Without constants this is half of strategy 2, so a change to its draws needs a new strategy.

mod constants;
mod matching;
mod numbers;
mod texts;

use std::ops::RangeInclusive;

use itertools::Itertools;
use nxlab_core::problem::{DEFAULT_FLOATS, DEFAULT_LENGTHS, Domain, Lengths, Problem};
use nxlab_core::value::{Float, KeyOrder, Type, Value};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::strategy::DEFAULT_INTS;
pub use constants::Constants;

/// Where a function's type alone bounds a length, it may be this long. That is past Python's limit on recursion.
const MAX_LENGTH_OF_A_TYPE: usize = 1100;
/// The containers of one input stay as short as they may once it has this many parts.
const MAX_PARTS: usize = 1500;
/// Bounds may refuse a draw, and so many are tried.
const TRIES: usize = 8;

pub struct ShapedDrawer {
    pub generator: ChaCha8Rng,
    pub constants: Constants,
    space: InputSpace,
    style: InputStyle,
    /// These are the numbers and strings of the input so far, which later ones repeat or nearly repeat.
    earlier: Vec<Value>,
    earlier_lengths: Vec<usize>,
    depth: usize,
    parts: usize,
}

/// The inputs that may be drawn. The last three fields stand in for the bounds that `domain` leaves open.
#[derive(Clone)]
pub struct InputSpace {
    pub domain: Domain,
    input_type: Type,
    key_order: KeyOrder,
    ints: RangeInclusive<i64>,
    floats: RangeInclusive<f64>,
    lengths: RangeInclusive<usize>,
}

/// What the parts of one input have in common. Drawn each for itself, a long list would always hold a huge number.
#[derive(Clone, Copy, Default)]
struct InputStyle {
    /// Most numbers are at most this far from zero.
    magnitude: i64,
    has_negatives: bool,
    /// Whether numbers may come from anywhere in their range.
    is_wide: bool,
    /// This picks the characters of its strings.
    alphabet: usize,
}

impl InputSpace {
    /// An open bound of a target stands for the usual draws, since its author saw no others.
    pub fn of(problem: &Problem) -> Self {
        let usual = Self::usual(problem.bounds().clone(), problem.key_order);
        let Some(whole) = &problem.whole_range else { return usual };
        let floats = if whole.mixes_languages { DEFAULT_FLOATS } else { f64::MIN..=f64::MAX };
        Self { ints: whole.ints.clone(), floats, lengths: 0..=MAX_LENGTH_OF_A_TYPE, ..usual }
    }

    pub fn usual(domain: Domain, key_order: KeyOrder) -> Self {
        let input_type = domain.type_of();
        Self { domain, input_type, key_order, ints: DEFAULT_INTS, floats: DEFAULT_FLOATS, lengths: DEFAULT_LENGTHS }
    }

    pub fn with_lengths(self, lengths: RangeInclusive<usize>) -> Self {
        Self { lengths, ..self }
    }

    /// Returns the input with its keys in order, if it is within the bounds.
    pub fn admit(&self, input: Value) -> Option<Value> {
        let input = input.tidy(self.key_order);
        (input.is_of(&self.input_type) && self.domain.check(&input).is_ok()).then_some(input)
    }

    /// Returns the domain with each open bound filled in.
    pub fn closed_domain(&self) -> Domain {
        let mut closed = self.domain.clone();
        closed.change_all(&mut |part| match part {
            Domain::Int(range @ None) => *range = Some(self.ints.clone()),
            Domain::Float(range @ None) if !self.has_every_float() => *range = Some(self.floats.clone()),
            Domain::String(None, lengths) | Domain::Bytes(lengths) | Domain::Map { lengths, .. } => {
                lengths.get_or_insert(self.lengths.clone());
            }
            Domain::List(_, lengths) | Domain::Set(_, lengths) => drop(lengths.get_or_insert(self.lengths.clone())),
            _ => {}
        });
        closed
    }

    fn has_every_float(&self) -> bool {
        *self.floats.end() == f64::MAX
    }
}

impl ShapedDrawer {
    pub fn new(space: InputSpace, constants: Constants, generator: ChaCha8Rng) -> Self {
        let style = InputStyle::default();
        Self {
            generator,
            constants,
            space,
            style,
            earlier: Vec::new(),
            earlier_lengths: Vec::new(),
            depth: 0,
            parts: 0,
        }
    }

    /// Returns `None` if the bounds refuse each of a few draws. `domain` must be that of its space.
    pub fn input(&mut self, domain: &Domain) -> Option<Value> {
        (0..TRIES).find_map(|_| {
            self.start_an_input(&Value::Null);
            let input = self.value(domain);
            self.space.admit(input)
        })
    }

    /// Chooses a new style. What is drawn next may repeat the parts of `beside`.
    pub fn start_an_input(&mut self, beside: &Value) {
        self.style = InputStyle {
            magnitude: self.one_of(&[2, 3, 5, 10, 10, 20, 100, 100, 1000, 10_000]),
            has_negatives: self.chance(40),
            is_wide: self.chance(25),
            alphabet: self.generator.random::<u16>().into(),
        };
        self.earlier.clear();
        self.earlier_lengths.clear();
        self.parts = 0;
        self.remember(beside);
    }

    pub fn value(&mut self, domain: &Domain) -> Value {
        self.parts += 1;
        match domain {
            Domain::Bool => Value::Bool(self.generator.random()),
            Domain::Int(range) => {
                let number = self.int(&range.clone().unwrap_or(self.space.ints.clone()));
                self.remembered(Value::Int(number))
            }
            Domain::BigInt(range) => self.big_int(range.as_ref()),
            Domain::Float(range) => {
                let number = self.float(range.as_ref());
                self.remembered(Value::float(number))
            }
            Domain::Complex(range) => {
                Value::Complex(Float(self.float(range.as_ref())), Float(self.float(range.as_ref())))
            }
            Domain::String(pattern, lengths) => {
                let text = self.text(pattern.as_ref(), lengths);
                self.remembered(Value::String(text))
            }
            Domain::Bytes(lengths) => Value::Bytes(self.bytes(lengths)),
            Domain::Literal(values) => values.choose(&mut self.generator).cloned().unwrap_or(Value::Omitted),
            Domain::Enum(of) => Value::Member(of.members.choose(&mut self.generator).cloned().unwrap_or_default()),
            Domain::Any => self.value(Domain::drawn_for_any()),
            Domain::List(item, lengths) => Value::List(self.items(item, lengths)),
            Domain::Set(item, lengths) => Value::Set(self.keys(item, lengths)),
            Domain::Map { key, item, lengths } => {
                let keys = self.keys(key, lengths);
                let items = self.items(item, &Some(keys.len()..=keys.len()));
                Value::Map(keys.into_iter().zip(items).collect())
            }
            Domain::Option(_) if self.chance(20) => Value::Null,
            Domain::Omissible(_) if self.chance(33) => Value::Omitted,
            Domain::Option(inner) | Domain::Omissible(inner) | Domain::Contained(_, inner) => self.value(inner),
            Domain::Tuple(fields) => Value::List(fields.iter().map(|field| self.value(field)).collect()),
            Domain::Record(record) => {
                let fields = record.parts().map(|field| self.value(field)).collect_vec();
                record.with_fields(fields).into_value()
            }
            Domain::Union(choices) => {
                let choice = &choices[self.generator.random_range(..choices.len())];
                self.value(choice).as_choice(&choice.type_of())
            }
        }
    }

    /// Returns true so many times in a hundred.
    pub fn chance(&mut self, percent: u32) -> bool {
        self.generator.random_ratio(percent, 100)
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.generator.random_range(..choices.len())]
    }

    fn remembered(&mut self, value: Value) -> Value {
        self.earlier.push(value.clone());
        value
    }

    fn remember(&mut self, value: &Value) {
        match value {
            Value::Int(_) | Value::Float(_) | Value::String(_) => self.earlier.push(value.clone()),
            _ => {
                let parts = value.parts();
                self.earlier_lengths.push(parts.len());
                parts.into_iter().for_each(|part| self.remember(part));
            }
        }
    }

    fn keys(&mut self, key: &Domain, lengths: &Lengths) -> Vec<Value> {
        match key {
            Domain::Any => self.items(&Domain::drawn_for_any_key(), lengths),
            _ => self.items(key, lengths),
        }
    }

    fn items(&mut self, item: &Domain, lengths: &Lengths) -> Vec<Value> {
        let length = self.length(lengths);
        // Code that takes a mixed list mostly gets items of one kind.
        let item = match item {
            Domain::Any if self.chance(70) => &[Domain::Int(None), Domain::String(None, None)][self.one_of(&[0, 0, 1])],
            _ => item,
        };
        let only_choice = match item {
            Domain::Union(choices) if self.chance(40) => choices.choose(&mut self.generator),
            _ => None,
        };
        self.depth += 1;
        let draw = |_| match only_choice {
            Some(choice) => self.value(choice).as_choice(&choice.type_of()),
            None => self.value(item),
        };
        let mut items = (0..length).map(draw).collect_vec();
        self.depth -= 1;
        if matches!(item, Domain::Int(_)) && self.chance(8) {
            let (start, step) = (items.first().map_or(0, |first| first.ints()[0]), self.one_of(&[1, 1, -1, 2]));
            items = (0..length as i64).map(|at| Value::Int(start.saturating_add(at * step))).collect();
        }
        self.arrange(&mut items);
        items
    }

    fn length(&mut self, lengths: &Lengths) -> usize {
        let (min, max) = lengths.clone().unwrap_or(self.space.lengths.clone()).into_inner();
        let is_nested = self.depth > 0;
        let earlier = self.earlier_lengths.choose(&mut self.generator).copied();
        let constant = self.constants.int(&mut self.generator).and_then(|number| usize::try_from(number).ok());
        let length = match (self.generator.random_range(0..100), earlier, constant) {
            _ if self.parts > MAX_PARTS => min,
            // Two lists that are walked together, or the rows of a matrix, need one length.
            (..25, Some(earlier), _) => earlier,
            (25..31, _, Some(constant)) if constant <= max && !is_nested => {
                (constant + self.generator.random_range(0..=2)).saturating_sub(1)
            }
            (..60, ..) => min + self.generator.random_range(0..=4),
            _ if is_nested => min + self.generator.random_range(0..=6),
            (..88, ..) => min + self.generator.random_range(0..=12),
            (..99, ..) => min + self.generator.random_range(0..=40),
            _ if self.chance(20) => max,
            _ => min + self.generator.random_range(0..=200),
        };
        let length = length.clamp(min, max);
        self.earlier_lengths.push(length);
        length
    }

    /// Half the time, gives the items an order or a repetition that independent draws almost never have.
    pub fn arrange<T: Clone + Ord>(&mut self, items: &mut [T]) {
        let length = items.len();
        if length < 2 {
            return;
        }
        let [first, second] = [(); 2].map(|()| self.generator.random_range(..length));
        match self.generator.random_range(0..16) {
            0 | 1 => items.sort(),
            2 => items.sort_by(|a, b| b.cmp(a)),
            3 => items.fill(items[first].clone()),
            4 => {
                let item = items[first].clone();
                items[first.min(second)..=first.max(second)].fill(item);
            }
            5 => (0..length / 2).for_each(|at| items[length - 1 - at] = items[at].clone()),
            6 => {
                let period = 1 + first.min(second);
                (period..length).for_each(|at| items[at] = items[at - period].clone());
            }
            7 => {
                items.sort();
                items.rotate_left(first);
            }
            _ => return,
        }
        // An order that is broken in one place tells apart code that checks all of it from code that checks most.
        if self.chance(30) {
            items.swap(first, self.generator.random_range(..length));
        }
    }
}
