pub fn sum_array(values: Vec<i64>) -> i64 {
    values.iter().sum()
}
