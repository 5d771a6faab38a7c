//! Python: CPython, natively and as a Wasm component.

mod classes;
pub mod exact;
mod fingerprint;
mod functions;
mod grammar;
mod hints;
mod literal;
mod methods;
pub(super) mod project;
mod signature;
pub(super) mod standard_classes;
mod toolchain;
mod top_level;
mod users_python;
mod venv;

pub use fingerprint::fingerprint;
pub use functions::typed_head;
pub use literal::{leading_arguments, leading_literal};
pub use users_python::UsersPython;
pub(super) use venv::find_venv;

use super::Definition;
use super::script::diagnose::ErrorPatterns;
use super::script::extract::extract;

const ERROR_PATTERNS: ErrorPatterns = ErrorPatterns {
    missing_package: r"^ModuleNotFoundError: No module named '([^'.]+)",
    undefined_name: r"^NameError: name '(\w+)' is not defined",
};

pub static PYTHON: Definition = Definition {
    name: "python",
    title: "Python",
    extension: "py",
    keywords: signature::KEYWORDS,
    parse: |source| super::syntax::parse(tree_sitter_python::LANGUAGE, source),
    exact_ints: i64::MIN..=i64::MAX,
    known_good: "def double(number):\n    assert number < 1000\n    return number * 2\n",
    declaration: signature::declaration,
    cannot_hold: signature::cannot_hold,
    slips: &["NameError", "AttributeError", "TypeError", "LookupError"],
    extract: |passages, function, ending| extract(passages, function, ending, &grammar::GRAMMAR),
    adopt: str::to_owned,
    outline: functions::outline,
    top_level: top_level::top_level,
    diagnose: |code, rejection| ERROR_PATTERNS.diagnose(code, rejection),
    diagnose_call: |code, message| ERROR_PATTERNS.diagnose_call(code, message),
    missing_package: Some("ModuleNotFoundError: No module named"),
    tool: toolchain::CPYTHON,
    engine: Some(toolchain::ENGINE),
    toolchain: toolchain::toolchain,
};
