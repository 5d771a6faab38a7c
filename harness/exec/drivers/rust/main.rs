//! The root of every build. The version's items stand here, so they need no `pub`, and the driver
//! is a module declared before them, so none of their names or macros can reach it.
#![no_main]

#[cfg_attr(target_family = "wasm", path = "wasm.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod __nxlab_driver;

include!("version.rs");
