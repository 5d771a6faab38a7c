//! Draws integers of any size, favouring those at which a fixed width overflows or a float rounds.

use std::ops::RangeInclusive;

use num_bigint::BigInt;
use proptest::prelude::*;
use proptest::sample::select;

/// Without a range, integers have up to this many bits.
const DEFAULT_BITS: u64 = 256;
const BOUNDARY_BITS: [u32; 6] = [32, 53, 63, 64, 127, 128];
const BOUNDARY_DIGITS: RangeInclusive<u32> = 15..=40;

pub fn big_ints(range: Option<RangeInclusive<BigInt>>) -> BoxedStrategy<BigInt> {
    let largest = BigInt::from(1) << DEFAULT_BITS;
    let range = range.unwrap_or(-&largest..=largest);
    let max_bits = range.start().bits().max(range.end().bits()) as usize;
    let ends = select(vec![range.start().clone(), range.end().clone()]);
    let powers = prop_oneof![
        select(BOUNDARY_BITS.to_vec()).prop_map(|bits| BigInt::from(1) << bits),
        BOUNDARY_DIGITS.prop_map(|digits| BigInt::from(10).pow(digits)),
    ];
    let beside_a_power = (powers, -1..=1, select(vec![1, -1])).prop_map(|(power, step, sign)| (power + step) * sign);
    let of_any_length = prop::collection::vec(any::<u8>(), 1..=max_bits / 8 + 1);
    let preferred = prop_oneof![
        1 => ends,
        4 => (-10..=10).prop_map(BigInt::from),
        3 => beside_a_power,
        6 => of_any_length.prop_map(|bytes| BigInt::from_signed_bytes_le(&bytes)),
    ];
    preferred.prop_map(move |number| wrapped_into(&range, number)).boxed()
}

/// A number within the range stays as it is.
pub fn wrapped_into(range: &RangeInclusive<BigInt>, number: BigInt) -> BigInt {
    let width = range.end() - range.start() + 1;
    range.start() + ((number - range.start()) % &width + &width) % &width
}
