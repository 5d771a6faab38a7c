pub fn invariant_nothing_sums_to_zero(values: Vec<i64>, result: i64) -> bool {
    !values.is_empty() || result == 0
}

pub fn vary_order(values: Vec<i64>) -> Vec<i64> {
    values.into_iter().rev().collect()
}

pub fn vary_without_the_first(values: Vec<i64>) -> Vec<i64> {
    values.into_iter().skip(1).collect()
}

pub fn relate_without_the_first(values: Vec<i64>, result: i64, varied_result: i64) -> bool {
    result == varied_result + values.first().unwrap_or(&0)
}
