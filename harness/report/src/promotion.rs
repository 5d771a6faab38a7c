//! The command that turns a finding into a check of the corpus.

use std::path::Path;

use nxlab_core::text::visible;
use serde_json::Value as Json;

/// The command that makes a finding a check. With `needs_an_answer`, its user is to fill in the right one.
pub fn promotion(
    target: &Path,
    input: &Json,
    why: &str,
    files: &[&str],
    function: Option<&str>,
    needs_an_answer: bool,
) -> String {
    let (target, input) = (target.to_string_lossy(), visible(input));
    let words = [&*target, "--input", &input, "--why", why, "--fails-on"].into_iter().chain(files.iter().copied());
    let words = words.chain(function.into_iter().flat_map(|name| ["--function", name]));
    let answer = if needs_an_answer { " --expect RIGHT_ANSWER" } else { "" };
    format!("nxlab corpus add {}{answer}", shlex::try_join(words).unwrap_or_default())
}
