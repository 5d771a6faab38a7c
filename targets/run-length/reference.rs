pub fn run_length(text: String) -> String {
    text.as_bytes().chunk_by(|a, b| a == b).map(|run| format!("{}{}", run[0] as char, run.len())).collect()
}
