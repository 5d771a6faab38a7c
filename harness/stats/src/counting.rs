//! Ways to draw a unit: exact for figures, and in floats for their intervals.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub fn choose(from: usize, take: usize) -> BigUint {
    if take > from { BigUint::ZERO } else { num_integer::binomial(BigUint::from(from), BigUint::from(take)) }
}

pub fn share(part: BigUint, whole: &BigUint) -> f64 {
    // A float ends at 2¹⁰²⁴.
    let excess = whole.bits().saturating_sub(1000);
    let float = |count: &BigUint| (count >> excess).to_f64().expect("every count has a nearest float");
    float(&part) / float(whole)
}

/// The chance that `draws` from `pool` all come from a group of `size`. `draws` is at most `pool`.
pub fn all_from(size: usize, pool: usize, draws: usize) -> f64 {
    (0..draws).map(|drawn| size.saturating_sub(drawn) as f64 / (pool - drawn) as f64).product()
}

/// The chance that exactly `hits` of them do.
pub fn exactly_from(size: usize, pool: usize, draws: usize, hits: usize) -> f64 {
    orders(draws, hits) * all_from(size, pool, hits) * all_from(pool - size, pool - hits, draws - hits)
}

/// [`choose`], for a `from` no larger than a unit.
pub fn orders(from: usize, take: usize) -> f64 {
    (0..take).fold(1.0, |ways, taken| ways * from.saturating_sub(taken) as f64 / (taken + 1) as f64)
}
