//! Makes a Python function compute on exact fractions rather than floats.

const DRIVER: [(&str, &str); 1] = driver_files!["python": "exact.py"];
/// What the source from [`rewritten`] defines.
pub const FUNCTION: &str = "on_fractions";

pub fn rewritten(source: &str, function: &str) -> String {
    // JSON's spelling of a string is Python's too.
    let [source, function] = [source, function].map(serde_json::Value::from);
    format!("{}\n{FUNCTION} = exactly({source}, {function})\n", DRIVER[0].1)
}

/// What took a call out of the rationals, if its exception's `message` says that something did.
pub fn departure(message: &str) -> Option<&str> {
    message.strip_prefix("LeftTheRationals: ")
}
