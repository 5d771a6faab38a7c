//! JavaScript: node natively, and QuickJS on Wasm.

mod exports;
mod functions;
mod grammar;
mod modules;
mod signature;
mod toolchain;

use super::script::diagnose::Wording;
use super::script::extract::extract;
use super::{Code, Definition};

const LARGEST_SAFE_INTEGER: i64 = (1 << 53) - 1;
const WORDING: Wording = Wording {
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
    extract: |passages, function, ending| {
        let code = extract(passages, function, ending, &grammar::GRAMMAR)?;
        let first_tries = code.first_tries.iter().map(|reading| modules::as_script(reading)).collect();
        Ok(Code { first_tries, source: modules::as_script(&code.source), ..code })
    },
    adopt: modules::as_script,
    functions: functions::functions,
    diagnose: |code, rejection| WORDING.diagnose(code, rejection),
    diagnose_call: |code, message| WORDING.diagnose_call(code, message),
    missing_package: Some("Error: Cannot find module"),
    tool: toolchain::NODE,
    engine: Some(toolchain::ENGINE),
    toolchain: toolchain::toolchain,
};
