pub fn count_vowels(text: String) -> i64 {
    text.chars().filter(|&letter| "aeiouAEIOU".contains(letter)).count() as i64
}
