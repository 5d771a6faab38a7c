type Words = Vec<(String, i64)>;

pub fn invariant_in_order(_text: String, count: i64, result: Words) -> bool {
    let keys = result.iter().map(|(word, times)| (-times, word));
    result.len() as i64 <= count && keys.is_sorted_by(|earlier, later| earlier < later)
}

pub fn invariant_from_the_text(text: String, _count: i64, result: Words) -> bool {
    let occurrences = |word: &str| text.to_lowercase().matches(word).count() as i64;
    result.iter().all(|(word, times)| !word.is_empty() && (1..=occurrences(word)).contains(times))
}

pub fn vary_one_fewer(text: String, count: i64) -> (String, i64) {
    (text, (count - 1).max(0))
}

pub fn relate_one_fewer(_text: String, count: i64, result: Words, varied_result: Words) -> bool {
    result.into_iter().take((count - 1).max(0) as usize).eq(varied_result)
}
