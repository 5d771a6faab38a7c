//! The classes of the standard library that are drawn as arguments. Each is a record of what its constructor takes.

use std::ops::RangeInclusive;

use nxlab_core::problem::{Domain, Pattern};
use nxlab_core::value::{Record, RecordForm};

/// Each field has its name, its range, and whether a call may leave it out.
type Fields = &'static [(&'static str, RangeInclusive<i64>, bool)];

const DATE: Fields = &[("year", 1..=9999, false), ("month", 1..=12, false), ("day", 1..=28, false)];
const TIME: Fields =
    &[("hour", 0..=23, true), ("minute", 0..=59, true), ("second", 0..=59, true), ("microsecond", 0..=999_999, true)];
const TIMEDELTA: Fields = &[
    ("days", -4000..=4000, true),
    ("seconds", -100_000..=100_000, true),
    ("microseconds", -999_999..=999_999, true),
    ("milliseconds", 0..=9999, true),
    ("minutes", 0..=1000, true),
    ("hours", 0..=100, true),
];
const FRACTION: Fields = &[("numerator", -100_000..=100_000, false), ("denominator", 1..=100_000, false)];

/// Returns the module that has the class. drivers/python/built_arguments.py has the same list.
pub fn module_of(class: &str) -> Option<&'static str> {
    match class {
        "date" | "datetime" | "time" | "timedelta" => Some("datetime"),
        "Decimal" => Some("decimal"),
        "Fraction" => Some("fractions"),
        _ => None,
    }
}

pub fn standard_class(name: &str) -> Option<Domain> {
    let fields = match name {
        "date" => integers(DATE),
        "datetime" => [integers(DATE), integers(TIME)].concat(),
        "time" => integers(TIME),
        "timedelta" => integers(TIMEDELTA),
        "Fraction" => integers(FRACTION),
        "Decimal" => {
            vec![("value".to_owned(), Domain::String(Pattern::new(r"-?[0-9]{1,9}(\.[0-9]{1,6})?").ok(), None))]
        }
        _ => return None,
    };
    Some(Domain::Record(Record { name: name.to_owned(), form: RecordForm::ObjectOnly, fields }))
}

fn integers(fields: Fields) -> Vec<(String, Domain)> {
    let field = |(name, range, is_optional): &(&str, RangeInclusive<i64>, bool)| {
        let domain = Domain::Int(Some(range.clone()));
        ((*name).to_owned(), if *is_optional { Domain::Omissible(Box::new(domain)) } else { domain })
    };
    fields.iter().map(field).collect()
}
