//! Rust: signatures, taking code out of a reply, compiling it, and finding the guest toolchain.

mod adapter;
mod build;
mod compile;
mod diagnose;
mod extract;
mod functions;
mod imports;
mod items;
mod prose;
mod signature;
mod syntax;
mod toolchain;

pub use build::Builder;
pub use compile::Product;

use super::{Definition, Toolchain};

pub static RUST: Definition = Definition {
    name: "rust",
    title: "Rust",
    extension: "rs",
    keywords: signature::KEYWORDS,
    exact_ints: i64::MIN..=i64::MAX,
    known_good: compile::KNOWN_GOOD,
    declaration: signature::declaration,
    extract: extract::extract,
    adopt: items::without_crate_attributes,
    functions: functions::functions,
    diagnose: diagnose::diagnose,
    diagnose_call: |_, _| None,
    tool: toolchain::RUSTC,
    engine: None,
    toolchain: |rustc, _| Ok(Toolchain::Compiler(rustc)),
};
