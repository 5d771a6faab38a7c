//! Takes code out of a reply, builds it, and runs it in a sandbox: natively, or on Wasm.
//!
//! Internal to nxlab. The supported interface is the `nxlab` crate.

pub mod cache;
pub mod language;
pub mod machine;
pub mod sandbox;
pub mod substrate;
