/// Puts each interval's ends in order.
pub fn normalize(intervals: Vec<(i64, i64)>) -> Vec<(i64, i64)> {
    intervals.into_iter().map(|(a, b)| (a.min(b), a.max(b))).collect()
}
