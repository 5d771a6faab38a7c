//! Caches the machine code that wasmtime makes, since an interpreter's takes many seconds, and a version's a tenth of
//! one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use nxlab_core::error::{Doing, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::{open_for_appending, sha256, write_whole};
use wasmtime::{Engine, Module};

use super::fuel_costs;
use crate::cache::BuildCache;

/// Hashes all that decides the machine code, apart from the Wasm. That covers the processor, since different machines
/// may share a cache.
fn settings_hash(engine: &Engine) -> String {
    let mut hasher = DefaultHasher::new();
    (engine.precompile_compatibility_hash(), fuel_costs()).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Loads a version's module, by way of the build cache. Gives `None` if wasmtime refuses it.
pub fn load_version(engine: &Engine, wasm: &[u8], cache: &BuildCache) -> Result<Option<Module>> {
    const FILE: &str = "module.cwasm";
    let key = format!("{}-{}", sha256(wasm), settings_hash(engine));
    let code = match cache.get::<()>(&key) {
        Some(Ok(file)) => std::fs::read(&file).on_file("read", &file)?,
        _ => {
            let Ok(code) = engine.precompile_module(wasm) else { return Ok(None) };
            let folder = cache.folder_with(&[(FILE, &code)])?;
            cache.insert_file(&key, &folder.path().join(FILE))?;
            code
        }
    };
    // SAFETY: wasmtime wrote these bytes, and the cache has checked their hash.
    let module = unsafe { Module::deserialize(engine, code) };
    Ok(Some(module.doing("load a version into wasmtime")?))
}

/// Loads the interpreter at `path`, whose machine code is cached beside it. `read` reads what `compile` gives.
pub fn load_interpreter<T>(
    engine: &Engine,
    path: &Path,
    compile: fn(&Engine, &[u8]) -> wasmtime::Result<Vec<u8>>,
    read: impl Fn(&Path) -> wasmtime::Result<T>,
    listener: Listener,
) -> Result<T> {
    let code_path = path.with_extension(settings_hash(engine) + ".cwasm");
    let lock_path = path.with_extension("lock");
    // Another nxlab may be compiling it. NFS locks only a file that is open for writing.
    let lock = open_for_appending(&lock_path)?;
    lock.lock().on_file("lock", &lock_path)?;
    if let Ok(interpreter) = read(&code_path) {
        return Ok(interpreter);
    }
    let name = path.file_name().unwrap_or_default().display();
    listener(Event::Notice(&format!("compiling {name} for this machine, once")));
    let wasm = std::fs::read(path).on_file("read", path)?;
    write_whole(&code_path, compile(engine, &wasm).on_file("compile", path)?)?;
    read(&code_path).on_file("load", &code_path)
}
