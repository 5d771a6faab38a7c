//! The guest's half of the encoding in which a value describes itself. The lab has checked each argument's type.
#![allow(dead_code)]

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::tag;
use crate::__nxlab_driver::wire::Wire;

pub trait Take {
    fn take(bytes: &mut &[u8]) -> Self;
}

pub trait Put {
    fn put(&self, out: &mut Vec<u8>);
}

/// Skips the names of containers, which only scripts need.
pub fn take_tag(bytes: &mut &[u8]) -> u8 {
    loop {
        match <u8 as Wire>::take(bytes) {
            tag::CONTAINED => take_text(bytes),
            found => return found,
        };
    }
}

pub fn take_count(bytes: &mut &[u8]) -> usize {
    <u32 as Wire>::take(bytes) as usize
}

pub fn take_text<'a>(bytes: &mut &'a [u8]) -> &'a str {
    let length = take_count(bytes);
    let (text, rest) = bytes.split_at(length);
    *bytes = rest;
    std::str::from_utf8(text).unwrap()
}

/// Returns the name of a record or of an enum's member. A record's fields follow, in the order of their declaration.
pub fn take_name<'a>(bytes: &mut &'a [u8]) -> &'a str {
    let is_a_member = take_tag(bytes) == tag::MEMBER;
    let name = take_text(bytes);
    if is_a_member {
        return take_text(bytes);
    }
    take_count(bytes);
    name
}

pub fn take_field<T: Take>(bytes: &mut &[u8]) -> T {
    take_text(bytes);
    T::take(bytes)
}

fn take_items<T: Take, C: FromIterator<T>>(bytes: &mut &[u8]) -> C {
    let is_bytes = take_tag(bytes) == tag::BYTES;
    let as_an_item = |byte: u8| T::take(&mut &[tag::INT, byte, 0, 0, 0, 0, 0, 0, 0][..]);
    (0..take_count(bytes)).map(|_| if is_bytes { as_an_item(Wire::take(bytes)) } else { T::take(bytes) }).collect()
}

fn take_entries<K: Take, T: Take, C: FromIterator<(K, T)>>(bytes: &mut &[u8]) -> C {
    take_tag(bytes);
    (0..take_count(bytes)).map(|_| (K::take(bytes), T::take(bytes))).collect()
}

pub fn put_count(count: usize, out: &mut Vec<u8>) {
    Wire::put(&(count as u32), out);
}

pub fn put_text(text: &str, out: &mut Vec<u8>) {
    put_count(text.len(), out);
    out.extend_from_slice(text.as_bytes());
}

pub fn put_texts(tag: u8, texts: &[&str], out: &mut Vec<u8>) {
    out.push(tag);
    texts.iter().for_each(|text| put_text(text, out));
}

pub fn put_fields(fields: &[(&str, &dyn Put)], out: &mut Vec<u8>) {
    put_count(fields.len(), out);
    for (name, field) in fields {
        put_text(name, out);
        field.put(out);
    }
}

pub fn put_record(name: &str, fields: &[(&str, &dyn Put)], out: &mut Vec<u8>) {
    put_texts(tag::RECORD, &[name], out);
    put_fields(fields, out);
}

pub fn put_items<'a, T: Put + 'a>(tag: u8, items: impl ExactSizeIterator<Item = &'a T>, out: &mut Vec<u8>) {
    out.push(tag);
    put_count(items.len(), out);
    items.for_each(|item| item.put(out));
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Take for $integer {
            fn take(bytes: &mut &[u8]) -> Self {
                let fitting = match take_tag(bytes) {
                    tag::INT => Self::try_from(<i64 as Wire>::take(bytes)).ok(),
                    _ => Self::from_str_radix(take_text(bytes), 16).ok(),
                };
                fitting.expect(concat!("an argument doesn't fit ", stringify!($integer)))
            }
        }
        impl Put for $integer {
            #[allow(unused_comparisons, irrefutable_let_patterns, clippy::absurd_extreme_comparisons)]
            #[allow(clippy::unnecessary_fallible_conversions)]
            fn put(&self, out: &mut Vec<u8>) {
                if let Ok(small) = i64::try_from(*self) {
                    out.push(tag::INT);
                    return Wire::put(&small, out);
                }
                let sign = if *self < 0 { "-" } else { "" };
                put_texts(tag::BIG_INT, &[&format!("{sign}{:x}", self.abs_diff(0))], out);
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

/// Implements both traits for each type, from one expression for each.
macro_rules! both {
    ($([$($generics:tt)*] $type:ty: |$bytes:ident| $take:expr, |$value:ident, $out:ident| $put:expr;)*) => {$(
        impl<$($generics)*> Take for $type {
            fn take($bytes: &mut &[u8]) -> Self {
                $take
            }
        }
        impl<$($generics)*> Put for $type {
            fn put(&self, $out: &mut Vec<u8>) {
                let $value = self;
                $put
            }
        }
    )*};
}

both! {
    [] (): |bytes| { take_tag(bytes); }, |_unit, out| out.push(tag::NULL);
    [] bool: |bytes| take_tag(bytes) == tag::TRUE, |flag, out| out.push(if *flag { tag::TRUE } else { tag::FALSE });
    [] f64: |bytes| { take_tag(bytes); Wire::take(bytes) }, |number, out| { out.push(tag::FLOAT); Wire::put(number, out) };
    [] f32: |bytes| <f64 as Take>::take(bytes) as f32, |number, out| Put::put(&f64::from(*number), out);
    [] String: |bytes| <&str>::take(bytes).to_owned(), |text, out| Put::put(text.as_str(), out);
    [] Cow<'_, str>: |bytes| <&str>::take(bytes).into(), |text, out| Put::put(&**text, out);
    [] char: |bytes| <&str>::take(bytes).chars().next().expect("an argument holds no character"),
        |character, out| Put::put(&character.to_string(), out);
    [] Duration: |bytes| { take_name(bytes); Duration::new(take_field(bytes), take_field(bytes)) },
        |time, out| put_record("Duration", &[("secs", &time.as_secs()), ("nanos", &time.subsec_nanos())], out);
    [] SystemTime: |bytes| UNIX_EPOCH + Duration::take(bytes), |time, out| put_system_time(*time, out);
    [] Ordering: |bytes| take_ordering(bytes),
        |order, out| put_texts(tag::MEMBER, &["Ordering", &format!("{order:?}")], out);
    [T: Take + Put] Vec<T>: |bytes| take_items(bytes), |items, out| put_items(tag::LIST, items.iter(), out);
    [T: Take + Put] VecDeque<T>: |bytes| take_items(bytes), |items, out| put_items(tag::LIST, items.iter(), out);
    [T: Take + Put] LinkedList<T>: |bytes| take_items(bytes), |items, out| put_items(tag::LIST, items.iter(), out);
    [T: Take + Put + Ord] BinaryHeap<T>: |bytes| take_items(bytes), |items, out| put_sorted(items, out);
    [T: Take + Put + Ord] BTreeSet<T>: |bytes| take_items(bytes), |items, out| put_items(tag::SET, items.iter(), out);
    [T: Take + Put + Hash + Eq] HashSet<T>: |bytes| take_items(bytes),
        |items, out| put_items(tag::SET, items.iter(), out);
    [T: Take + Put, const N: usize] [T; N]: |bytes| take_items::<T, Vec<T>>(bytes).try_into().ok().expect(WRONG_LENGTH),
        |items, out| put_items(tag::LIST, items.iter(), out);
    [K: Take + Put + Ord, T: Take + Put] BTreeMap<K, T>: |bytes| take_entries(bytes),
        |entries, out| put_entries(entries.iter(), out);
    [K: Take + Put + Hash + Eq, T: Take + Put] HashMap<K, T>: |bytes| take_entries(bytes),
        |entries, out| put_entries(entries.iter(), out);
    [T: Take + Put] Option<T>: |bytes| take_option(bytes),
        |option, out| if let Some(content) = option { content.put(out) } else { out.push(tag::NULL) };
    [T: Take + Put] Box<T>: |bytes| Box::new(T::take(bytes)), |content, out| T::put(content, out);
    [T: Take + Put] Rc<T>: |bytes| Rc::new(T::take(bytes)), |content, out| T::put(content, out);
    [T: Take + Put] Arc<T>: |bytes| Arc::new(T::take(bytes)), |content, out| T::put(content, out);
    [T: Take + Put] Box<[T]>: |bytes| take_items(bytes), |items, out| put_items(tag::LIST, items.iter(), out);
    [T: Take + Put] Rc<[T]>: |bytes| take_items(bytes), |items, out| put_items(tag::LIST, items.iter(), out);
    [T: Take + Put] Arc<[T]>: |bytes| take_items(bytes), |items, out| put_items(tag::LIST, items.iter(), out);
    [T: Take + Put + Clone] Cow<'_, [T]>: |bytes| take_items(bytes), |items, out| put_items(tag::LIST, items.iter(), out);
    [T: Take + Put + Clone] Cow<'_, T>: |bytes| Cow::Owned(T::take(bytes)), |content, out| T::put(content, out);
    [] Box<str>: |bytes| <&str>::take(bytes).into(), |text, out| Put::put(&**text, out);
    [] Rc<str>: |bytes| <&str>::take(bytes).into(), |text, out| Put::put(&**text, out);
    [] Arc<str>: |bytes| <&str>::take(bytes).into(), |text, out| Put::put(&**text, out);
}

const WRONG_LENGTH: &str = "an argument is not as long as its array";

/// Only times from 1970 on are drawn, but a result may be earlier.
fn put_system_time(time: SystemTime, out: &mut Vec<u8>) {
    const NANOSECONDS_PER_SECOND: i128 = 1_000_000_000;
    let nanoseconds = match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos() as i128,
        Err(before) => -(before.duration().as_nanos() as i128),
    };
    let whole = nanoseconds.div_euclid(NANOSECONDS_PER_SECOND);
    let rest = nanoseconds.rem_euclid(NANOSECONDS_PER_SECOND);
    put_record("SystemTime", &[("secs", &whole), ("nanos", &rest)], out);
}

fn take_ordering(bytes: &mut &[u8]) -> Ordering {
    match take_name(bytes) {
        "Less" => Ordering::Less,
        "Equal" => Ordering::Equal,
        _ => Ordering::Greater,
    }
}

fn take_option<T: Take>(bytes: &mut &[u8]) -> Option<T> {
    if bytes[0] != tag::NULL {
        return Some(T::take(bytes));
    }
    take_tag(bytes);
    None
}

fn put_sorted<T: Put + Ord>(heap: &BinaryHeap<T>, out: &mut Vec<u8>) {
    let mut items: Vec<&T> = heap.iter().collect();
    items.sort();
    put_items(tag::LIST, items.into_iter(), out);
}

fn put_entries<'a, K: Put + 'a, T: Put + 'a>(
    entries: impl ExactSizeIterator<Item = (&'a K, &'a T)>,
    out: &mut Vec<u8>,
) {
    out.push(tag::MAP);
    put_count(entries.len(), out);
    for (key, item) in entries {
        key.put(out);
        item.put(out);
    }
}

impl Take for &str {
    fn take(bytes: &mut &[u8]) -> Self {
        take_tag(bytes);
        // SAFETY: the input outlives the call, and its answer.
        unsafe { &*(take_text(bytes) as *const str) }
    }
}

/// Nothing could own what is borrowed inside an argument, so it is leaked.
impl<T: Take> Take for &[T] {
    fn take(bytes: &mut &[u8]) -> Self {
        take_items::<T, Vec<T>>(bytes).leak()
    }
}

impl<T: Take> Take for &T {
    fn take(bytes: &mut &[u8]) -> Self {
        Box::leak(Box::new(T::take(bytes)))
    }
}

impl<T: Take> Take for &mut [T] {
    fn take(bytes: &mut &[u8]) -> Self {
        take_items::<T, Vec<T>>(bytes).leak()
    }
}

impl<T: Take> Take for &mut T {
    fn take(bytes: &mut &[u8]) -> Self {
        Box::leak(Box::new(T::take(bytes)))
    }
}

impl Put for str {
    fn put(&self, out: &mut Vec<u8>) {
        put_texts(tag::STRING, &[self], out);
    }
}

impl<T: Put> Put for [T] {
    fn put(&self, out: &mut Vec<u8>) {
        put_items(tag::LIST, self.iter(), out);
    }
}

impl<T: Put + ?Sized> Put for &T {
    fn put(&self, out: &mut Vec<u8>) {
        T::put(self, out);
    }
}

impl<T: Put + ?Sized> Put for &mut T {
    fn put(&self, out: &mut Vec<u8>) {
        T::put(self, out);
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Take, $($rest: Take),*> Take for ($first, $($rest),*) {
            fn take(bytes: &mut &[u8]) -> Self {
                take_tag(bytes);
                take_count(bytes);
                ($first::take(bytes), $($rest::take(bytes)),*)
            }
        }
        impl<$first: Put, $($rest: Put),*> Put for ($first, $($rest),*) {
            #[allow(non_snake_case)]
            fn put(&self, out: &mut Vec<u8>) {
                let ($first, $($rest),*) = self;
                put_items::<&dyn Put>(tag::TUPLE, [$first as &dyn Put, $($rest),*].iter(), out);
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L);
