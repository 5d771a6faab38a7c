//! Makes text that is fit to print.

/// Shortens a model's text to one line that is safe to print in a terminal.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let mut short: String = text.chars().take(max_chars).map(printable).collect();
    if text.chars().nth(max_chars).is_some() {
        short.push('…');
    }
    short
}

/// Returns compact JSON in which every character can be seen.
pub fn visible(json: &serde_json::Value) -> String {
    escaped(&json.to_string())
}

/// Spells each character that can't be seen as JSON would, since those are often what a finding is about.
pub fn escaped(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars() {
        let is_visible = c.is_ascii_graphic() || c.escape_debug().len() == 1;
        if is_visible {
            shown.push(c);
            continue;
        }
        for unit in c.encode_utf16(&mut [0; 2]) {
            shown += &format!("\\u{unit:04x}");
        }
    }
    shown
}

/// Returns the name of an enum's variant, as files spell it. Panics if the variant has fields.
pub fn word(variant: impl serde::Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name,
        _ => panic!("a variant without fields"),
    }
}
