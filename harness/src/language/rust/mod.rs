//! Rust: signatures, taking code out of a reply, compiling it, and finding the guest toolchain.

pub mod compile;
pub mod diagnose;
pub mod extract;
mod imports;
mod install;
pub mod items;
mod prose;
pub mod signature;
mod syntax;
mod toolchain;

pub use toolchain::{PINNED_RELEASE, Toolchain};
