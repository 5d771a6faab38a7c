//! Keeps an interpreter's machine code beside it, since compiling one takes many seconds.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use wasmtime::Engine;

use super::prices;
use crate::error::{Doing, Result};
use crate::event::{Event, Listener};
use crate::files::write_whole;

pub fn cached<T>(
    engine: &Engine,
    path: &Path,
    compile: fn(&Engine, &[u8]) -> wasmtime::Result<Vec<u8>>,
    read: impl Fn(&Path) -> wasmtime::Result<T>,
    listener: Listener,
) -> Result<T> {
    let mut settings = DefaultHasher::new();
    (engine.precompile_compatibility_hash(), prices()).hash(&mut settings);
    let cached = path.with_extension(format!("{:016x}.cwasm", settings.finish()));
    // Another nxlab may be compiling it.
    let source = std::fs::File::open(path).on_file("open", path)?;
    source.lock().on_file("lock", path)?;
    read(&cached).or_else(|_| {
        listener(Event::Notice(&format!(
            "compiling {} for this machine, once",
            path.file_name().unwrap_or_default().display()
        )));
        write_whole(&cached, compile(engine, &std::fs::read(path).on_file("read", path)?).on_file("compile", path)?)?;
        read(&cached).on_file("load", &cached)
    })
}
