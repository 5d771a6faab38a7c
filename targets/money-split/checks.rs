pub fn invariant_parts_sum_to_the_total(total: i64, parts: i64, result: Vec<i64>) -> bool {
    result.len() as i64 == parts && result.iter().sum::<i64>() == total
}

pub fn invariant_within_a_cent(_total: i64, _parts: i64, result: Vec<i64>) -> bool {
    result.iter().max().zip(result.iter().min()).is_none_or(|(most, least)| most - least <= 1)
}

pub fn invariant_larger_first(_total: i64, _parts: i64, result: Vec<i64>) -> bool {
    result.is_sorted_by(|earlier, later| earlier >= later)
}
