//! Ways to draw a unit: exact for figures, and in floats for their intervals.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// The binomial coefficient, which is 0 where `take` exceeds `from`.
pub fn choose(from: usize, take: usize) -> BigUint {
    if take > from {
        return BigUint::ZERO;
    }
    num_integer::binomial(BigUint::from(from), BigUint::from(take))
}

/// [`choose`] as a float, for a `from` no larger than a unit.
pub fn choose_f64(from: usize, take: usize) -> f64 {
    let mut ways = 1.0;
    for taken in 0..take {
        ways = ways * from.saturating_sub(taken) as f64 / (taken + 1) as f64;
    }
    ways
}

/// `part` / `whole`, for counts of any size.
pub fn share(part: BigUint, whole: &BigUint) -> f64 {
    // A float ends at 2¹⁰²⁴, so both counts are scaled down to below that.
    let excess_bits = whole.bits().saturating_sub(1000);
    let to_float = |count: &BigUint| (count >> excess_bits).to_f64().expect("every count has a nearest float");
    to_float(&part) / to_float(whole)
}

/// The chance that `draws` from `population`, without replacement, all come from a group of `group_size`.
///
/// `draws` must be at most `population`.
pub fn chance_all_from(group_size: usize, population: usize, draws: usize) -> f64 {
    (0..draws).map(|drawn| group_size.saturating_sub(drawn) as f64 / (population - drawn) as f64).product()
}

/// The chance that exactly `hits` of `draws` from `population`, without replacement, come from a group of `group_size`.
pub fn hypergeometric_pmf(group_size: usize, population: usize, draws: usize, hits: usize) -> f64 {
    let hits_first = chance_all_from(group_size, population, hits);
    let then_misses = chance_all_from(population - group_size, population - hits, draws - hits);
    choose_f64(draws, hits) * hits_first * then_misses
}

/// The chance of at most `max_hits` in `trials` independent trials.
pub fn binomial_cdf(max_hits: usize, version_results: usize, chance: f64) -> f64 {
    let pmf = |hits: usize| {
        choose_f64(version_results, hits) * power(chance, hits) * power(1.0 - chance, version_results - hits)
    };
    (0..=max_hits.min(version_results)).map(pmf).sum()
}

pub fn power(base: f64, exponent: usize) -> f64 {
    base.powi(exponent as i32)
}

/// The number of partitions of `n` things, by Bell's triangle.
pub fn bell_number(n: usize) -> f64 {
    let mut row = vec![1.0];
    for _ in 0..n {
        let mut sum = row[row.len() - 1];
        let mut next_row = vec![sum];
        for above in row {
            sum += above;
            next_row.push(sum);
        }
        row = next_row;
    }
    row[0]
}
