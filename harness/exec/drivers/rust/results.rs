//! Turns what a function returns into its answer: an `Err`, an iterator, a future, or a value that has only a text.
#![allow(dead_code)]

use std::cell::Cell;
use std::fmt::{Debug, Display};
use std::future::Future;
use std::task::{Context, Poll, Waker};

use super::described::{put_items, put_texts, Put};
use super::tag;

/// Gives an error's text through [`WithDebug`] if it has that, and else through [`WithoutDebug`].
///
/// A method is looked up on `&ErrorText` before `&&ErrorText`, which makes the choice at the place of the call.
pub struct ErrorText<'a, E>(pub &'a E);

pub trait WithDebug {
    fn text(&self) -> String;
}

pub trait WithoutDebug {
    fn text(&self) -> String;
}

impl<E: Debug> WithDebug for ErrorText<'_, E> {
    fn text(&self) -> String {
        format!("{:?}", self.0)
    }
}

impl<E> WithoutDebug for &ErrorText<'_, E> {
    fn text(&self) -> String {
        format!("{:?}", std::mem::discriminant(self.0)).replace("Discriminant(", "variant").replace(')', "")
    }
}

/// An error's class is its type, with the variant of an enum or the kind of an `io::Error`.
pub fn put_error<E>(_: &E, text: &str, out: &mut Vec<u8>) {
    let path = std::any::type_name::<E>().split('<').next().unwrap_or_default();
    let type_name = path.rsplit("::").next().unwrap_or_default();
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    let first_word = words.next().unwrap_or_default();
    let class = match type_name {
        "&str" | "String" | "Cow" => "String".to_owned(),
        _ if path.starts_with("std::io") => {
            let kind = words.find(|word| word.starts_with(char::is_uppercase));
            format!("io::Error::{}", kind.unwrap_or_default())
        }
        _ if first_word == type_name || !first_word.starts_with(char::is_alphabetic) => type_name.to_owned(),
        _ => format!("{type_name}::{first_word}"),
    };
    let says_more = class.rsplit("::").next() != Some(text);
    let message: String = text.chars().take(if says_more { 1000 } else { 0 }).collect();
    put_texts(tag::RAISED, &["rust", &class, &message], out);
}

pub fn put_iterator<T: Put>(iterator: impl IntoIterator<Item = T>, max_items: usize, out: &mut Vec<u8>) {
    let mut iterator = iterator.into_iter();
    let items: Vec<T> = iterator.by_ref().take(max_items).collect();
    put_items(tag::ITERATOR, items.iter(), out);
    out.push(u8::from(items.len() == max_items && iterator.next().is_some()));
}

/// Puts a result whose type the lab can't read: the text of each item if it is an iterator, or else its own text.
///
/// The call is made on `&&&Opaque`, so the implementation with the most references is tried first.
pub struct Opaque<T>(pub Cell<Option<T>>);

pub trait PutItems {
    fn put_opaque(&self, max_items: usize, out: &mut Vec<u8>);
}

pub trait PutDebug {
    fn put_opaque(&self, max_items: usize, out: &mut Vec<u8>);
}

pub trait PutDisplay {
    fn put_opaque(&self, max_items: usize, out: &mut Vec<u8>);
}

impl<T: Iterator<Item: Debug>> PutItems for &&Opaque<T> {
    fn put_opaque(&self, max_items: usize, out: &mut Vec<u8>) {
        put_iterator(self.0.take().unwrap().map(|item| format!("{item:?}")), max_items, out);
    }
}

impl<T: Debug> PutDebug for &Opaque<T> {
    fn put_opaque(&self, _: usize, out: &mut Vec<u8>) {
        format!("{:?}", self.0.take().unwrap()).put(out);
    }
}

impl<T: Display> PutDisplay for Opaque<T> {
    fn put_opaque(&self, _: usize, out: &mut Vec<u8>) {
        self.0.take().unwrap().to_string().put(out);
    }
}

/// There is no I/O to wait for, so polling again is all that a future can need.
pub fn finish<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    loop {
        if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}
