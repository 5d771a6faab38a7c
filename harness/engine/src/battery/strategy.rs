//! Proptest strategies for a domain, favouring boundaries and small values, where faults gather.
//!
//! A change to how a type is drawn changes every battery that has it, and so the published tables.

use std::ops::RangeInclusive;

use nxlab_core::problem::{DEFAULT_FLOATS, DEFAULT_LENGTHS, Domain, Lengths, Pattern};
use nxlab_core::value::{Float, KeyOrder, Record, Value};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;
use proptest::string::string_regex_parsed;
use regex_syntax::hir::{Hir, HirKind};

use super::big_ints::big_ints;

pub const DEFAULT_INTS: RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;
/// Integer types overflow, and floats stop being exact, at two to these powers.
const BOUNDARY_BITS: [u32; 7] = [7, 8, 15, 16, 31, 32, 53];
/// These cover white space, quotes, changes of length under case mapping, a combining mark, and each width of UTF-8.
const AWKWARD_CHARS: [char; 18] = [
    ' ', ' ', '\t', '\n', '\r', '\0', '"', '\'', '\\', ',', 'é', 'ß', 'İ', '\u{301}', '\u{a0}', '中', '\u{200d}', '😀',
];

pub fn values(domain: &Domain) -> BoxedStrategy<Value> {
    match domain {
        Domain::Bool => any::<bool>().prop_map(Value::Bool).boxed(),
        Domain::Int(range) => ints(range.clone().unwrap_or(DEFAULT_INTS)).prop_map(Value::Int).boxed(),
        Domain::Float(range) => floats(range.clone().unwrap_or(DEFAULT_FLOATS)).prop_map(Value::float).boxed(),
        Domain::String(pattern, lengths) => strings(pattern.as_ref(), lengths).prop_map(Value::String).boxed(),
        Domain::List(item, lengths) if matches!(**item, Domain::Any) => lists_of_anything(lengths),
        Domain::List(item, lengths) => sequences(values(item), lengths).prop_map(Value::List).boxed(),
        Domain::Option(content) => prop_oneof![1 => Just(Value::Null), 3 => values(content)].boxed(),
        Domain::Tuple(fields) => fields.iter().map(values).collect::<Vec<_>>().prop_map(Value::List).boxed(),
        Domain::Map { key, item, lengths } => maps(key, item, lengths),
        Domain::BigInt(range) => big_ints(range.clone()).prop_map(Value::integer).boxed(),
        Domain::Complex(range) => {
            let part = || floats(range.clone().unwrap_or(DEFAULT_FLOATS)).prop_map(Float);
            (part(), part()).prop_map(|(real, imaginary)| Value::Complex(real, imaginary)).boxed()
        }
        Domain::Bytes(lengths) => bytes(lengths).prop_map(Value::Bytes).boxed(),
        Domain::Literal(literals) if literals.is_empty() => Just(Value::Omitted).boxed(),
        Domain::Literal(literals) => select(literals.clone()).boxed(),
        Domain::Enum(of) => select(of.members.clone()).prop_map(Value::Member).boxed(),
        Domain::Any => values(Domain::drawn_for_any()),
        Domain::Set(item, lengths) => with_distinct_parts(sequences(keys(item), lengths).prop_map(Value::Set), lengths),
        Domain::Record(record) => records(record),
        Domain::Union(choices) => Union::new(choices.iter().map(choice)).boxed(),
        Domain::Contained(_, inner) => values(inner),
        Domain::Omissible(content) => prop_oneof![1 => Just(Value::Omitted), 2 => values(content)].boxed(),
    }
}

fn choice(domain: &Domain) -> BoxedStrategy<Value> {
    let of = domain.type_of();
    values(domain).prop_map(move |value| value.as_choice(&of)).boxed()
}

/// Code that takes a bare `list` mostly needs items of one kind.
fn lists_of_anything(lengths: &Lengths) -> BoxedStrategy<Value> {
    let of = |item: Domain| sequences(values(&item), lengths).prop_map(Value::List);
    prop_oneof![
        4 => of(Domain::Int(None)),
        2 => of(Domain::String(None, None)),
        1 => of(Domain::Float(None)),
        1 => of(Domain::list(Domain::Int(None))),
        3 => of(Domain::Any),
    ]
    .boxed()
}

fn keys(domain: &Domain) -> BoxedStrategy<Value> {
    if matches!(domain, Domain::Any) { values(&Domain::drawn_for_any_key()) } else { values(domain) }
}

fn maps(key: &Domain, item: &Domain, lengths: &Lengths) -> BoxedStrategy<Value> {
    let Domain::String(pattern, key_lengths) = key else {
        let entries = sequences((keys(key), values(item)).boxed(), lengths);
        return with_distinct_parts(entries.prop_map(Value::Map), lengths);
    };
    let keys = strings(pattern.as_ref(), key_lengths);
    let items = values(item);
    let min_count = lengths.as_ref().map_or(0, |lengths| *lengths.start());
    counts(lengths)
        .prop_flat_map(move |count| prop::collection::btree_map(keys.clone(), items.clone(), min_count..=count))
        .prop_map(|entries| Value::Map(entries.into_iter().map(|(key, item)| (Value::String(key), item)).collect()))
        .boxed()
}

/// Drops the repeats from each set or map, and then those that have become too short.
fn with_distinct_parts(drawn: impl Strategy<Value = Value> + 'static, lengths: &Lengths) -> BoxedStrategy<Value> {
    let min_count = lengths.as_ref().map_or(0, |lengths| *lengths.start());
    let count = |value: &Value| if let Value::Map(entries) = value { entries.len() } else { value.parts().len() };
    let tidied = drawn.prop_map(|value| value.tidy(KeyOrder::Sorted));
    tidied.prop_filter("`len` distinct items", move |value| count(value) >= min_count).boxed()
}

fn records(record: &Record<Domain>) -> BoxedStrategy<Value> {
    let names = record.with_fields(record.parts().map(drop));
    let make = move |parts: Vec<Value>| names.with_fields(parts).into_value();
    record.parts().map(values).collect::<Vec<_>>().prop_map(make).boxed()
}

fn bytes(lengths: &Lengths) -> BoxedStrategy<Vec<u8>> {
    let awkward = select(vec![0, 0, 1, b'\n', b' ', b'a', 0x7f, 0x80, 0xc3, 0xff]);
    let of = |byte: BoxedStrategy<u8>| sequences(byte, lengths);
    prop_oneof![of(awkward.boxed()), of((b' '..=b'~').boxed()), of(any::<u8>().boxed())].boxed()
}

fn ints(range: RangeInclusive<i64>) -> BoxedStrategy<i64> {
    let min = *range.start();
    let max = *range.end();
    // Small values are those near the origin, which is the value in the range that is nearest to zero.
    let origin = 0.clamp(min, max);
    let range_edges = neighbours_within(&range, origin, [min, max, origin].map(i128::from));
    let powers_of_two = BOUNDARY_BITS.into_iter().flat_map(|bits| [1 << bits, -(1 << bits)]);
    let type_edges = neighbours_within(&range, origin, powers_of_two);
    let near_origin = move |reach: i64| origin.saturating_sub(reach).max(min)..=origin.saturating_add(reach).min(max);
    let max_reach = max.abs_diff(origin).max(origin.abs_diff(min));
    let max_bits = max_reach.max(1).ilog2().min(62);
    prop_oneof![
        3 => select(range_edges),
        1 => select(type_edges),
        7 => near_origin(10),
        4 => (0..=max_bits).prop_flat_map(move |bits| near_origin(1 << bits)),
        5 => range,
    ]
    .boxed()
}

/// Lists each centre and its two neighbours, if they are in the range. `origin` is added, so the list is never empty.
fn neighbours_within(range: &RangeInclusive<i64>, origin: i64, centres: impl IntoIterator<Item = i128>) -> Vec<i64> {
    let mut numbers = Vec::new();
    for centre in centres {
        for neighbour in [centre - 1, centre, centre + 1] {
            if let Ok(number) = i64::try_from(neighbour)
                && range.contains(&number)
            {
                numbers.push(number);
            }
        }
    }
    numbers.push(origin);
    numbers
}

/// Draws a preferred value, and falls back to anywhere in the range if that is outside it.
fn floats(range: RangeInclusive<f64>) -> BoxedStrategy<f64> {
    let min = *range.start();
    let max = *range.end();
    let edges =
        [min, max, min.next_up(), max.next_down(), 0.0, -0.0, 1.0, -1.0, 0.1, 0.5, f64::EPSILON, f64::MIN_POSITIVE];
    let preferred = prop_oneof![
        3 => select(edges.to_vec()),
        3 => (-20..=20i32).prop_map(|halves| f64::from(halves) / 2.0),
        4 => (-10_000..=10_000i32).prop_map(|cents| f64::from(cents) / 100.0),
        4 => (-1.0..1.0f64, -40..=40i64).prop_map(|(digits, exponent)| digits * power_of_two(exponent)),
        // No range contains NaN, so this always falls back.
        6 => Just(f64::NAN),
    ];
    let within_range = move |(preferred, share): (f64, f64)| {
        if range.contains(&preferred) {
            return preferred;
        }
        // The ends are weighted in this form because `max - min` may overflow.
        let anywhere = min * (1.0 - share) + max * share;
        anywhere.clamp(min, max)
    };
    (preferred, 0.0..=1.0).prop_map(within_range).boxed()
}

/// The float is built from its bits, so it is the same on every platform.
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

fn counts(lengths: &Lengths) -> BoxedStrategy<usize> {
    let (min, max) = lengths.clone().unwrap_or(DEFAULT_LENGTHS).into_inner();
    prop_oneof![1 => Just(min), 1 => Just(max), 3 => min..=max.min(min + 3), 5 => min..=max].boxed()
}

fn sequences<T: std::fmt::Debug + 'static>(item: BoxedStrategy<T>, lengths: &Lengths) -> BoxedStrategy<Vec<T>> {
    counts(lengths).prop_flat_map(move |count| prop::collection::vec(item.clone(), count)).boxed()
}

fn strings(pattern: Option<&Pattern>, lengths: &Lengths) -> BoxedStrategy<String> {
    let Some(pattern) = pattern else {
        return strings_without_a_pattern(lengths);
    };
    let Some(lengths) = lengths.clone() else {
        return matching(&pattern.syntax);
    };
    // `[a-z]*` with a `len` is an alphabet. Filtering would never reach the long strings.
    if let HirKind::Repetition(repeated) = pattern.syntax.kind()
        && matches!(repeated.sub.kind(), HirKind::Class(_))
    {
        let (min_length, max_length) = lengths.into_inner();
        let longest = repeated.max.map_or(max_length, |max_repeats| max_length.min(max_repeats as usize));
        let shortest = min_length.max(repeated.min as usize).min(longest);
        return sequences(matching(&repeated.sub), &Some(shortest..=longest)).prop_map(String::from_iter).boxed();
    }
    let fits = move |text: &String| lengths.contains(&text.chars().count());
    matching(&pattern.syntax).prop_filter("`len` and `pattern` together", fits).boxed()
}

fn strings_without_a_pattern(lengths: &Lengths) -> BoxedStrategy<String> {
    let ascii = || prop::char::range(' ', '~');
    let text = |alphabet: BoxedStrategy<char>| sequences(alphabet, lengths).prop_map(String::from_iter);
    let few_letters = select(vec!['a', 'b', 'A', ' ']);
    let mixed = prop_oneof![3 => ascii(), 2 => select(AWKWARD_CHARS.to_vec()), 1 => any::<char>()];
    prop_oneof![1 => text(few_letters.boxed()), 2 => text(ascii().boxed()), 2 => text(mixed.boxed())].boxed()
}

fn matching(syntax: &Hir) -> BoxedStrategy<String> {
    string_regex_parsed(syntax).expect("patterns hold no anchors").boxed()
}
