//! Proptest strategies for a domain, favouring boundaries and small values, where faults gather.
//!
//! Any change here changes every battery, and so every published table.

use std::ops::RangeInclusive;

use nxlab_core::problem::{DEFAULT_FLOATS, DEFAULT_LENGTHS, Domain, Lengths, Pattern};
use nxlab_core::value::Value;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::string::string_regex_parsed;
use regex_syntax::hir::HirKind;

const DEFAULT_INTS: RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;
/// White space, quotes, changes of length under case mapping, a combining mark, and each width of UTF-8.
const AWKWARD_CHARS: [char; 18] = [
    ' ', ' ', '\t', '\n', '\r', '\0', '"', '\'', '\\', ',', 'é', 'ß', 'İ', '\u{301}', '\u{a0}', '中', '\u{200d}', '😀',
];

pub fn values(domain: &Domain) -> BoxedStrategy<Value> {
    match domain {
        Domain::Bool => any::<bool>().prop_map(Value::Bool).boxed(),
        Domain::Int(range) => ints(range.clone().unwrap_or(DEFAULT_INTS)).prop_map(Value::Int).boxed(),
        Domain::Float(range) => floats(range.clone().unwrap_or(DEFAULT_FLOATS)).prop_map(Value::float).boxed(),
        Domain::String(pattern, lengths) => strings(pattern.as_ref(), lengths).prop_map(Value::String).boxed(),
        Domain::List(item, lengths) => sequences(values(item), lengths).prop_map(Value::List).boxed(),
        Domain::Option(content) => prop_oneof![1 => Just(Value::Null), 3 => values(content)].boxed(),
        Domain::Tuple(fields) => fields.iter().map(values).collect::<Vec<_>>().prop_map(Value::List).boxed(),
        Domain::Map { key, item, lengths } => {
            let Domain::String(pattern, key_lengths) = &**key else {
                unreachable!("a map's keys are strings");
            };
            let (keys, items) = (strings(pattern.as_ref(), key_lengths), values(item));
            let fewest = lengths.as_ref().map_or(0, |lengths| *lengths.start());
            let maps = counts(lengths)
                .prop_flat_map(move |count| prop::collection::btree_map(keys.clone(), items.clone(), fewest..=count));
            maps.prop_map(Value::Map).boxed()
        }
    }
}

fn ints(range: RangeInclusive<i64>) -> BoxedStrategy<i64> {
    let (min, max) = (*range.start(), *range.end());
    let home = 0.clamp(min, max);
    let inside = |numbers: Vec<i128>| {
        let numbers = numbers.into_iter().filter_map(|number| i64::try_from(number).ok());
        numbers.filter(|number| range.contains(number)).chain([home]).collect::<Vec<_>>()
    };
    let around = |centre: i128| [centre - 1, centre, centre + 1];
    let edges = inside([min, max, home].map(i128::from).into_iter().flat_map(around).collect());
    let widths = inside(
        [7, 8, 15, 16, 31, 32, 53].into_iter().flat_map(|bits| [1 << bits, -(1 << bits)]).flat_map(around).collect(),
    );
    let near = move |reach: i64| home.saturating_sub(reach).max(min)..=home.saturating_add(reach).min(max);
    let bits = max.abs_diff(home).max(home.abs_diff(min)).max(1).ilog2().min(62);
    prop_oneof![
        3 => select(edges),
        1 => select(widths),
        7 => near(10),
        4 => (0..=bits).prop_flat_map(move |bits| near(1 << bits)),
        5 => range,
    ]
    .boxed()
}

fn floats(range: RangeInclusive<f64>) -> BoxedStrategy<f64> {
    let (min, max) = (*range.start(), *range.end());
    let edges =
        [min, max, min.next_up(), max.next_down(), 0.0, -0.0, 1.0, -1.0, 0.1, 0.5, f64::EPSILON, f64::MIN_POSITIVE];
    // Weighted in this form because `max - min` may overflow.
    let anywhere = move |share: f64| min * (1.0 - share) + max * share;
    let or_anywhere = move |(number, share): (f64, f64)| {
        if range.contains(&number) { number } else { anywhere(share).clamp(min, max) }
    };
    let wish = prop_oneof![
        3 => select(edges.to_vec()),
        3 => (-20..=20).prop_map(|halves| f64::from(halves) / 2.0),
        4 => (-10_000..=10_000).prop_map(|cents| f64::from(cents) / 100.0),
        4 => (-1.0..1.0, -40..=40i64).prop_map(|(digits, power): (f64, i64)| digits * f64::from_bits(((1023 + power) as u64) << 52)),
        6 => Just(f64::NAN),
    ];
    (wish, 0.0..=1.0).prop_map(or_anywhere).boxed()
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
        let ascii = || prop::char::range(' ', '~');
        let text = |alphabet: BoxedStrategy<char>| sequences(alphabet, lengths).prop_map(String::from_iter);
        return prop_oneof![
            1 => text(select(vec!['a', 'b', 'A', ' ']).boxed()),
            2 => text(ascii().boxed()),
            2 => text(prop_oneof![3 => ascii(), 2 => select(AWKWARD_CHARS.to_vec()), 1 => any::<char>()].boxed()),
        ]
        .boxed();
    };
    let matching = |syntax| string_regex_parsed(syntax).expect("patterns hold no anchors").boxed();
    match (pattern.syntax.kind(), lengths.clone()) {
        // `[a-z]*` with a `len` is an alphabet. Filtering would never reach the long strings.
        (HirKind::Repetition(repeated), Some(lengths)) if matches!(repeated.sub.kind(), HirKind::Class(_)) => {
            let longest = repeated.max.map_or(*lengths.end(), |max| (*lengths.end()).min(max as usize));
            let shortest = (*lengths.start()).max(repeated.min as usize).min(longest);
            sequences(matching(&repeated.sub), &Some(shortest..=longest)).prop_map(String::from_iter).boxed()
        }
        (_, Some(lengths)) => {
            let fits = move |text: &String| lengths.contains(&text.chars().count());
            matching(&pattern.syntax).prop_filter("`len` and `pattern` together", fits).boxed()
        }
        (_, None) => matching(&pattern.syntax),
    }
}
