use std::cmp::Reverse;
use std::collections::BTreeMap;

pub fn top_words(text: String, count: i64) -> Vec<(String, i64)> {
    let text = text.to_ascii_lowercase();
    let pieces = text.split(|character: char| !character.is_ascii_alphanumeric() && character != '\'');
    let mut occurrences = BTreeMap::new();
    for word in pieces.map(|piece| piece.trim_matches('\'')).filter(|word| !word.is_empty()) {
        *occurrences.entry(word.to_owned()).or_insert(0) += 1;
    }
    let mut words: Vec<(String, i64)> = occurrences.into_iter().collect();
    words.sort_by_key(|&(_, times)| Reverse(times));
    words.truncate(count as usize);
    words
}
