//! Makes a Python function compute on exact fractions rather than floats.

const DRIVER: [(&str, &str); 1] = driver_files!["python": "exact.py"];
/// The name of the function that the source from [`rewritten`] defines.
pub const FUNCTION: &str = "on_fractions";

/// Returns a source that defines [`FUNCTION`], which is `function` computing on fractions.
pub fn rewritten(source: &str, function: &str) -> String {
    // JSON's spelling of a string is Python's too.
    let source = serde_json::Value::from(source);
    let function = serde_json::Value::from(function);
    let [(_, driver)] = DRIVER;
    format!("{driver}\n{FUNCTION} = exactly({source}, {function})\n")
}

/// Returns what took a call out of the rationals, if its exception's `message` says that something did.
pub fn departure(message: &str) -> Option<&str> {
    message.strip_prefix("LeftTheRationals: ")
}
