//! Builds a version for Wasm, and links it.

use nxlab_core::error::{Doing, Result};
use nxlab_core::problem::Signature;
use wasmtime::{Caller, Linker, Trap};

use super::{Host, compiled, new_engine};
use crate::language::{Builder, Platform, Product};
use crate::substrate::{Failure, Prepared, Substrate};

/// wasmtime compiles in the lab's own process, so a module's size is what bounds that.
const MAX_MODULE_BYTES: usize = 16 << 20;
/// How the standard library words an error for something that Wasm lacks.
const UNSUPPORTED: [&str; 3] = ["on this platform", "for the target platform", "kind: Unsupported"];

pub struct WasmPrograms<'a> {
    builder: Builder<'a>,
    linker: Linker<Host>,
}

impl<'a> WasmPrograms<'a> {
    pub fn new(builder: Builder<'a>) -> Result<Self> {
        let mut linker = Linker::new(&new_engine()?);
        linker.func_wrap("nxlab", "panicked", panicked).doing("start wasmtime")?;
        Ok(Self { builder, linker })
    }
}

fn panicked(mut caller: Caller<Host>, address: u32, length: u32, in_platform_layer: u32) -> wasmtime::Result<()> {
    let memory = caller.get_export("memory").and_then(|export| export.into_memory());
    let message = memory.and_then(|memory| memory.data(&caller).get(address as usize..)?.get(..length as usize));
    let failure = match Failure::panic(message.unwrap_or_default()) {
        Failure::Panic(text) if in_platform_layer != 0 || UNSUPPORTED.iter().any(|words| text.contains(words)) => {
            Failure::Unsupported
        }
        panic => panic,
    };
    caller.data_mut().failure = Some(failure);
    Err(Trap::UnreachableCodeReached.into())
}

impl Substrate for WasmPrograms<'_> {
    fn prepare(&self, source: &str, signature: &Signature) -> Result<Prepared<'_>> {
        let bytes = match self.builder.build(source, signature, Product::Program(Platform::Wasm))? {
            Ok(path) => std::fs::read(&path).on_file("read", &path)?,
            Err(rejection) => return Ok(Prepared::Rejected(rejection)),
        };
        let module = (bytes.len() <= MAX_MODULE_BYTES)
            .then(|| compiled::module(self.linker.engine(), &bytes, &self.builder.cache));
        let module = module.transpose()?.flatten();
        let program = module.and_then(|module| self.linker.instantiate_pre(&module).ok());
        Ok(program.map_or(Prepared::Unloadable, |program| Prepared::Ready(Box::new(program))))
    }
}
