//! Rust: signatures, taking code out of a reply, compiling it, and finding the guest toolchain.

mod basic_blocks;
mod block;
mod borrow;
mod built_types;
mod cargo;
mod compile;
mod conversions;
mod crates;
mod declared;
mod demos;
mod diagnose;
mod entry;
mod extract;
mod functions;
mod imports;
mod inline_tests;
mod items;
mod methods;
mod module_tree;
mod prose;
mod signature;
mod syntax;
pub(super) mod test_file;
mod test_literals;
mod toolchain;
mod top_level;
mod types;

pub use basic_blocks::block_probes;
pub(super) use cargo::{CARGO_OBSTACLE, CargoBuild};
pub use compile::VERSION_FILE;
pub(super) use crates::Crate;
pub use inline_tests::{InlineTests, inline_tests};

use super::{Definition, Toolchain};

pub static RUST: Definition = Definition {
    name: "rust",
    title: "Rust",
    extension: "rs",
    keywords: signature::KEYWORDS,
    parse: syntax::parse,
    exact_ints: i64::MIN..=i64::MAX,
    known_good: compile::KNOWN_GOOD,
    declaration: signature::declaration,
    cannot_hold: signature::cannot_hold,
    slips: &[],
    extract: extract::extract,
    adopt: items::without_crate_attributes,
    outline: functions::outline,
    top_level: top_level::top_level,
    diagnose: diagnose::diagnose,
    diagnose_call: |_, _| None,
    missing_package: None,
    tool: toolchain::RUSTC,
    engine: None,
    toolchain: |installation, _| Ok(Toolchain::Compiler(Box::new(compile::Rustc(installation)))),
};
