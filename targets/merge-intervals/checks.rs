/// Puts each interval's ends in order.
pub fn normalize(intervals: Vec<(i64, i64)>) -> Vec<(i64, i64)> {
    intervals.into_iter().map(|(a, b)| (a.min(b), a.max(b))).collect()
}

pub fn invariant_sorted_and_apart(_intervals: Vec<(i64, i64)>, result: Vec<(i64, i64)>) -> bool {
    result.iter().flat_map(|&(start, end)| [(start, false), (end, true)]).is_sorted_by(|earlier, later| earlier < later)
}

pub fn invariant_covers_the_input(intervals: Vec<(i64, i64)>, result: Vec<(i64, i64)>) -> bool {
    intervals.iter().all(|given| result.iter().any(|merged| merged.0 <= given.0 && given.1 <= merged.1))
}

pub fn vary_order(intervals: Vec<(i64, i64)>) -> Vec<(i64, i64)> {
    intervals.into_iter().rev().collect()
}
