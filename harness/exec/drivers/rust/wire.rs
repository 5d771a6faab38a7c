//! The guest's half of the wire encoding, which `harness/core/src/value/wire.rs` describes.

use std::collections::BTreeMap;

pub trait Wire {
    fn take(bytes: &mut &[u8]) -> Self;
    fn put(&self, out: &mut Vec<u8>);
}

fn take_bytes<'a>(bytes: &mut &'a [u8], count: usize) -> &'a [u8] {
    let (taken, rest) = bytes.split_at(count);
    *bytes = rest;
    taken
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Wire for $number {
            fn take(bytes: &mut &[u8]) -> Self {
                Self::from_le_bytes(take_bytes(bytes, std::mem::size_of::<Self>()).try_into().unwrap())
            }
            fn put(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}
numbers!(u8, u32, i64, f64);

impl Wire for bool {
    fn take(bytes: &mut &[u8]) -> Self {
        u8::take(bytes) == 1
    }
    fn put(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }
}

impl Wire for String {
    fn take(bytes: &mut &[u8]) -> Self {
        let length = u32::take(bytes) as usize;
        String::from_utf8(take_bytes(bytes, length).to_vec()).unwrap()
    }
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        out.extend_from_slice(self.as_bytes());
    }
}

impl<T: Wire> Wire for Option<T> {
    fn take(bytes: &mut &[u8]) -> Self {
        bool::take(bytes).then(|| T::take(bytes))
    }
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|content| content.put(out));
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn take(bytes: &mut &[u8]) -> Self {
        (0..u32::take(bytes)).map(|_| T::take(bytes)).collect()
    }
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        self.iter().for_each(|item| item.put(out));
    }
}

impl<T: Wire> Wire for BTreeMap<String, T> {
    fn take(bytes: &mut &[u8]) -> Self {
        Vec::<(String, T)>::take(bytes).into_iter().collect()
    }
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        for (key, value) in self {
            key.put(out);
            value.put(out);
        }
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Wire, $($rest: Wire),*> Wire for ($first, $($rest),*) {
            fn take(bytes: &mut &[u8]) -> Self {
                ($first::take(bytes), $($rest::take(bytes)),*)
            }
            #[allow(non_snake_case)]
            fn put(&self, out: &mut Vec<u8>) {
                let ($first, $($rest),*) = self;
                $first.put(out);
                $($rest.put(out);)*
            }
        }
        tuples!($($rest)*);
    };
}
// A relation takes two results after the twelve arguments.
tuples!(A B C D E F G H I J K L M N);
