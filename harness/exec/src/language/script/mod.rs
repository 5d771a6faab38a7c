//! What the interpreted languages share: taking code out of a reply, and describing their runtimes to the substrates.

mod block;
pub mod diagnose;
mod engine;
pub mod extract;
mod grammar;
mod libraries;
mod names;
mod needs;
mod passage;
mod runtime;
mod statements;

pub use engine::Engine;
pub use grammar::{Grammar, NodeRole, Scope, StatementKind, changed_variable};
pub use libraries::{SEARCH_PATH_VARIABLE, SharedLibraries};
pub use runtime::{NativeInterpreter, WasmInterpreter, driver_folder, examine, job};
