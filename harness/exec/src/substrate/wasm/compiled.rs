//! Keeps the machine code that wasmtime makes, since an interpreter's takes many seconds, and a version's a tenth of one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use nxlab_core::error::{Doing, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::{open_for_appending, sha256, write_whole};
use wasmtime::{Engine, Module};

use super::prices;
use crate::cache::Cache;

/// All else that decides the machine code. It covers the processor, since different machines may share a cache.
fn settings(engine: &Engine) -> String {
    let mut settings = DefaultHasher::new();
    (engine.precompile_compatibility_hash(), prices()).hash(&mut settings);
    format!("{:016x}", settings.finish())
}

/// A version's, in the build cache. `None` if wasmtime refuses it.
pub fn module(engine: &Engine, wasm: &[u8], cache: &Cache) -> Result<Option<Module>> {
    const FILE: &str = "module.cwasm";
    let key = format!("{}-{}", sha256(wasm), settings(engine));
    let code = match cache.recall::<()>(&key) {
        Some(Ok(kept)) => std::fs::read(&kept).on_file("read", &kept)?,
        _ => {
            let Ok(code) = engine.precompile_module(wasm) else { return Ok(None) };
            drop(cache.keep::<()>(&key, Ok(&cache.folder_with(&[(FILE, &code)])?.path().join(FILE)))?);
            code
        }
    };
    // SAFETY: wasmtime wrote these bytes, and the cache has checked their hash.
    unsafe { Module::deserialize(engine, code) }.doing("load a version into wasmtime").map(Some)
}

/// An interpreter's, beside its file.
pub fn cached<T>(
    engine: &Engine,
    path: &Path,
    compile: fn(&Engine, &[u8]) -> wasmtime::Result<Vec<u8>>,
    read: impl Fn(&Path) -> wasmtime::Result<T>,
    listener: Listener,
) -> Result<T> {
    let (cached, lock) = (path.with_extension(settings(engine) + ".cwasm"), path.with_extension("lock"));
    // Another nxlab may be compiling it. NFS locks only a file that is open for writing.
    let turn = open_for_appending(&lock)?;
    turn.lock().on_file("lock", &lock)?;
    read(&cached).or_else(|_| {
        listener(Event::Notice(&format!(
            "compiling {} for this machine, once",
            path.file_name().unwrap_or_default().display()
        )));
        write_whole(&cached, compile(engine, &std::fs::read(path).on_file("read", path)?).on_file("compile", path)?)?;
        read(&cached).on_file("load", &cached)
    })
}
