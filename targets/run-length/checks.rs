pub fn invariant_expands_to_the_text(text: String, result: String) -> bool {
    let lengths = result.split(|c: char| c.is_ascii_lowercase()).skip(1).map(|digits| digits.parse::<u8>().ok());
    let runs = result.matches(|c: char| c.is_ascii_lowercase()).zip(lengths);
    runs.map(|(letter, length)| Some(letter.repeat(length?.into()))).collect::<Option<String>>() == Some(text)
}

pub fn invariant_runs_are_whole(_text: String, result: String) -> bool {
    result.chars().filter(char::is_ascii_lowercase).is_sorted_by(|earlier, later| earlier != later)
}
