pub fn invariant_only_quotes_are_malformed(line: String, result: Option<Vec<String>>) -> bool {
    result.is_some() || line.contains('"')
}

pub fn invariant_fields_write_back(line: String, result: Option<Vec<String>>) -> bool {
    let (line, mut written) = (line + ",", String::new());
    for field in result.iter().flatten() {
        let is_quoted = line.get(written.len()..).is_some_and(|rest| rest.starts_with('"'));
        let needs_quotes = is_quoted || field.contains([',', '"']);
        written += &if needs_quotes { format!("\"{}\",", field.replace('"', "\"\"")) } else { format!("{field},") };
    }
    result.is_none() || written == line
}
