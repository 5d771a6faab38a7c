//! JavaScript: node natively, and QuickJS on Wasm.

mod classes;
mod exports;
mod functions;
mod grammar;
mod head;
mod jsdoc;
mod modules;
pub(super) mod project;
mod signature;
mod toolchain;
mod top_level;
mod types;
pub(super) mod typescript;

use super::reply::Passage;
use super::script::diagnose::ErrorPatterns;
use super::{Code, Death, Definition, ReplyEnding, script};

const LARGEST_SAFE_INTEGER: i64 = (1 << 53) - 1;
const ERROR_PATTERNS: ErrorPatterns = ErrorPatterns {
    missing_package: r"^Error: Cannot find module '([^']+)'",
    undefined_name: r"^ReferenceError: (\w+) is not defined",
};

pub static JAVASCRIPT: Definition = Definition {
    name: "javascript",
    title: "JavaScript",
    extension: "js",
    keywords: signature::KEYWORDS,
    parse: |source| super::syntax::parse(tree_sitter_javascript::LANGUAGE, source),
    exact_ints: -LARGEST_SAFE_INTEGER..=LARGEST_SAFE_INTEGER,
    known_good: "function double(number) { if (number > 1000) throw new Error('large'); return number * 2; }",
    declaration: signature::declaration,
    cannot_hold: signature::cannot_hold,
    slips: &["ReferenceError", "TypeError", "InternalError"],
    extract,
    adopt: modules::as_script,
    outline: functions::outline,
    top_level: top_level::top_level,
    diagnose: |code, rejection| ERROR_PATTERNS.diagnose(code, rejection),
    diagnose_call: |code, message| ERROR_PATTERNS.diagnose_call(code, message),
    missing_package: Some("Error: Cannot find module"),
    tool: toolchain::NODE,
    engine: Some(toolchain::ENGINE),
    toolchain: toolchain::toolchain,
};

fn extract(passages: &[Passage], function: &str, ending: ReplyEnding) -> Result<Code, Death> {
    let mut code = script::extract::extract(passages, function, ending, &grammar::GRAMMAR)?;
    for reading in &mut code.first_tries {
        *reading = modules::as_script(reading);
    }
    code.source = modules::as_script(&code.source);
    Ok(code)
}
