//! The tags of values that describe themselves. The lab and the Rust driver both compile this file, and the drivers
//! of scripts repeat its order.
#![allow(dead_code)]

pub const NULL: u8 = 0;
pub const FALSE: u8 = 1;
pub const TRUE: u8 = 2;
pub const INT: u8 = 3;
pub const BIG_INT: u8 = 4;
pub const FLOAT: u8 = 5;
pub const COMPLEX: u8 = 6;
pub const STRING: u8 = 7;
pub const BYTES: u8 = 8;
pub const LIST: u8 = 9;
pub const TUPLE: u8 = 10;
pub const SET: u8 = 11;
pub const MAP: u8 = 12;
pub const RECORD: u8 = 13;
pub const MEMBER: u8 = 14;
pub const ITERATOR: u8 = 15;
pub const OMITTED: u8 = 16;
pub const RAISED: u8 = 17;
pub const WITH_EFFECTS: u8 = 18;
/// Only the lab sends this. The name of a container follows, and then what to put in it.
pub const CONTAINED: u8 = 19;
