//! Builds a version for Wasm, and links it.
//!
//! The module may import only `nxlab.panicked`. It exports the functions that [`super::calls`] uses.

use std::sync::Arc;

use nxlab_core::error::{Doing, Result};
use wasmtime::{Caller, Linker, Trap};

use super::{HostState, machine_code, new_engine};
use crate::language::{Artifact, Binding, Platform, VersionBuilder};
use crate::substrate::{Failure, LoadResult, Substrate};

/// wasmtime compiles inside the lab's process, so a module's size is what bounds that.
const MAX_MODULE_BYTES: usize = 16 << 20;

/// The Wasm substrate of a compiled language.
pub struct WasmProgramSubstrate<'a> {
    builder: Arc<VersionBuilder<'a>>,
    linker: Linker<HostState>,
}

impl<'a> WasmProgramSubstrate<'a> {
    pub fn new(builder: Arc<VersionBuilder<'a>>) -> Result<Self> {
        let unsupported_phrases = builder.compiler().unsupported_phrases();
        let panicked = move |mut caller: Caller<HostState>, address: u32, length: u32, in_platform_layer: u32| {
            let panic = Failure::panic(read_memory(&mut caller, address, length).unwrap_or_default());
            let message = panic.message().unwrap_or_default();
            let is_unsupported =
                in_platform_layer != 0 || unsupported_phrases.iter().any(|phrase| message.contains(phrase));
            caller.data_mut().failure = Some(if is_unsupported { Failure::Unsupported } else { panic });
            wasmtime::Result::<()>::Err(Trap::UnreachableCodeReached.into())
        };
        let mut linker = Linker::new(&new_engine()?);
        linker.func_wrap("nxlab", "panicked", panicked).doing("start wasmtime")?;
        Ok(Self { builder, linker })
    }
}

/// Gives `None` if the bytes are not all inside the caller's memory.
fn read_memory<'a>(caller: &'a mut Caller<HostState>, address: u32, length: u32) -> Option<&'a [u8]> {
    let memory = caller.get_export("memory")?.into_memory()?;
    memory.data(caller).get(address as usize..)?.get(..length as usize)
}

impl Substrate for WasmProgramSubstrate<'_> {
    fn load(&self, source: &str, binding: &Binding) -> Result<LoadResult<'_>> {
        let wasm = match self.builder.build(source, binding, Artifact::Program(Platform::Wasm))? {
            Ok(path) => std::fs::read(&path).on_file("read", &path)?,
            Err(rejection) => return Ok(LoadResult::Rejected(rejection)),
        };
        if wasm.len() > MAX_MODULE_BYTES {
            return Ok(LoadResult::Unloadable);
        }
        let Some(module) = machine_code::load_version(self.linker.engine(), &wasm, self.builder.cache())? else {
            return Ok(LoadResult::Unloadable);
        };
        Ok(match self.linker.instantiate_pre(&module) {
            Ok(program) => LoadResult::Ready(Box::new(program)),
            Err(_) => LoadResult::Unloadable,
        })
    }
}
