//! JavaScript: node natively, and QuickJS on Wasm.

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
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    exact_ints: -LARGEST_SAFE_INTEGER..=LARGEST_SAFE_INTEGER,
    known_good: "function double(number) { if (number > 1000) throw new Error('large'); return number * 2; }",
    declaration: signature::declaration,
    extract: |passages, function, ending| {
        let code = extract(passages, function, ending, &grammar::GRAMMAR)?;
        let first_try = code.first_try.as_deref().map(modules::as_script);
        Ok(Code { first_try, source: modules::as_script(&code.source), ..code })
    },
    adopt: modules::as_script,
    functions: functions::functions,
    diagnose: |code, rejection| WORDING.diagnose(code, rejection),
    diagnose_call: |code, message| WORDING.diagnose_call(code, message),
    tool: toolchain::NODE,
    engine: Some(toolchain::ENGINE),
    toolchain: toolchain::toolchain,
};
