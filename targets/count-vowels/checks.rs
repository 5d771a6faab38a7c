pub fn invariant_at_most_the_letters(text: String, result: i64) -> bool {
    (0..=text.chars().filter(char::is_ascii_alphabetic).count() as i64).contains(&result)
}

pub fn vary_case(text: String) -> String {
    text.chars().map(|c| if c.is_ascii_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }).collect()
}

pub fn vary_order(text: String) -> String {
    text.chars().rev().collect()
}
