pub fn invariant_same_characters(text: String, result: String) -> bool {
    let sorted = |text: String| {
        let mut chars: Vec<char> = text.chars().collect();
        chars.sort_unstable();
        chars
    };
    sorted(text) == sorted(result)
}

pub fn vary_without_the_first(text: String) -> String {
    text.chars().skip(1).collect()
}

pub fn relate_without_the_first(text: String, result: String, varied_result: String) -> bool {
    result.chars().eq(varied_result.chars().chain(text.chars().take(1)))
}
