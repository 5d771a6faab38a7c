pub fn money_split(total: i64, parts: i64) -> Vec<i64> {
    (0..parts).map(|share| total / parts + i64::from(share < total % parts)).collect()
}
