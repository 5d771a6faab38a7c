//! What the library's functions have in common: where code runs, and what becomes of warnings.

use std::sync::{Mutex, PoisonError};

use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_exec::language::Platform;

/// Where code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Substrate {
    /// In a sandboxed process.
    Native,
    /// In wasmtime, where fuel decides the time-outs.
    Wasm,
}

pub(crate) const BOTH_SUBSTRATES: [Substrate; 2] = [Substrate::Native, Substrate::Wasm];

pub(crate) fn platforms(substrates: &[Substrate]) -> Result<Vec<Platform>> {
    if substrates.is_empty() {
        return Err(Error::input("substrates", "the list is empty", "give `Native`, `Wasm` or both"));
    }
    let platform = |substrate: &Substrate| match substrate {
        Substrate::Native => Platform::Native,
        Substrate::Wasm => Platform::Wasm,
    };
    Ok(substrates.iter().map(platform).collect())
}

/// Runs `work`, and returns its result with the warnings that the command line would have printed.
pub(crate) fn collecting_warnings<T>(work: impl FnOnce(Listener) -> Result<T>) -> Result<(T, Vec<String>)> {
    let warnings = Mutex::new(Vec::new());
    let result = work(&|event| {
        if let Event::Warning(text) = event {
            warnings.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_owned());
        }
    })?;
    Ok((result, warnings.into_inner().unwrap_or_else(PoisonError::into_inner)))
}
