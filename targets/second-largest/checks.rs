pub fn invariant_a_value_below_the_largest(values: Vec<i64>, result: Option<i64>) -> bool {
    result.is_none_or(|second| values.contains(&second) && values.iter().any(|&value| value > second))
}

pub fn vary_order(values: Vec<i64>) -> Vec<i64> {
    values.into_iter().rev().collect()
}

pub fn vary_with_the_largest_again(values: Vec<i64>) -> Vec<i64> {
    values.iter().chain(values.iter().max()).take(10).copied().collect()
}
