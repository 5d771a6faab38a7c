//! QuickJS, driven through the C interface of the quickjs-wasi package. A value is a handle, which must be freed.

use std::path::Path;

use nxlab_core::error::{Doing, Result};
use nxlab_core::event::Listener;
use wasmtime::{Caller, Engine, Extern, Instance, InstancePre, Linker, Memory, Module, Store, Trap, TypedFunc};

use super::scripts::{Driver, Interpreter};
use super::{Host, compiled};
use crate::substrate::Failure;

const WASI: &str = "wasi_snapshot_preview1";
/// 2020-01-01, as natively.
const NOW_NANOS: u64 = 1_577_836_800_000_000_000;
/// Half of the stack that the module has in its memory.
const STACK_BYTES: u32 = 512 << 10;

pub struct QuickJs {
    module: InstancePre<Host>,
    driver: String,
}

pub struct Exports {
    memory: Memory,
    allocate: TypedFunc<u32, u32>,
    free: TypedFunc<u32, ()>,
    free_value: TypedFunc<u32, ()>,
    new_buffer: TypedFunc<(u32, u32), u32>,
    read_buffer: TypedFunc<(u32, u32), u32>,
    call: TypedFunc<(u32, u32, u32, u32), u32>,
    /// Room for one argument's handle, or one length.
    word: u32,
    /// The driver's: take the job, load, answer.
    functions: [u32; 3],
}

impl QuickJs {
    pub fn open(engine: &Engine, path: &Path, driver: String, listener: Listener) -> Result<Self> {
        // SAFETY: the file is one that wasmtime wrote into nxlab's own cache.
        let read = |file: &Path| unsafe { Module::deserialize_file(engine, file) };
        let module = compiled::cached(engine, path, Engine::precompile_module, read, listener)?;
        Ok(Self { module: link(&module).on_file("link", path)?, driver })
    }
}

/// The clock stands still, in UTC, and the random source gives zeros.
fn link(module: &Module) -> wasmtime::Result<InstancePre<Host>> {
    fn give(mut caller: Caller<Host>, address: u32, bytes: &[u8]) -> wasmtime::Result<u32> {
        let memory = caller.get_export("memory").and_then(Extern::into_memory).ok_or(Trap::MemoryOutOfBounds)?;
        memory.write(caller, address as usize, bytes).map_err(|_| Trap::MemoryOutOfBounds)?;
        Ok(0)
    }
    let mut linker = Linker::new(module.engine());
    for import in module.imports() {
        let lacking = |_: Caller<Host>, _: &_, _: &mut _| Err(Trap::UnreachableCodeReached.into());
        linker.func_new(import.module(), import.name(), import.ty().unwrap_func().clone(), lacking)?;
    }
    linker.allow_shadowing(true);
    linker.func_wrap(WASI, "clock_time_get", |caller: Caller<Host>, _: u32, _: u64, at: u32| {
        give(caller, at, &NOW_NANOS.to_le_bytes())
    })?;
    linker.func_wrap(WASI, "random_get", |caller: Caller<Host>, at: u32, length: u32| {
        give(caller, at, &vec![0; length as usize])
    })?;
    linker.func_wrap("env", "host_get_timezone_offset", |_: u32, _: u32| 0)?;
    linker.instantiate_pre(module)
}

impl Interpreter for QuickJs {
    type Instance = Exports;

    fn engine(&self) -> &Engine {
        self.module.module().engine()
    }

    fn start(&self, store: &mut Store<Host>, job: &[u8]) -> wasmtime::Result<Exports> {
        let instance = self.module.instantiate(&mut *store)?;
        instance.get_typed_func::<(), ()>(&mut *store, "_initialize")?.call(&mut *store, ())?;
        instance.get_typed_func::<(), u32>(&mut *store, "qjs_init")?.call(&mut *store, ())?;
        instance.get_typed_func::<u32, ()>(&mut *store, "qjs_set_max_stack_size")?.call(&mut *store, STACK_BYTES)?;
        let mut exports = Exports::of(&instance, store)?;
        // The script's terminator serves as its empty file name too.
        let (script, length) =
            (exports.copy_in(store, format!("{}\0", self.driver).as_bytes())?, self.driver.len() as u32);
        let evaluate = instance.get_typed_func::<(u32, u32, u32, u32), u32>(&mut *store, "qjs_eval")?;
        let array = evaluate.call(&mut *store, (script, length, script + length, 0))?;
        let item = instance.get_typed_func::<(u32, u32), u32>(&mut *store, "qjs_get_prop_uint32")?;
        for (index, function) in (0..).zip(&mut exports.functions) {
            *function = item.call(&mut *store, (array, index))?;
        }
        exports.exchange(store, exports.functions[0], job)?;
        Ok(exports)
    }
}

impl Exports {
    fn of(instance: &Instance, store: &mut Store<Host>) -> wasmtime::Result<Self> {
        let allocate = instance.get_typed_func(&mut *store, "wasm_malloc")?;
        Ok(Self {
            memory: instance.get_memory(&mut *store, "memory").ok_or(Trap::MemoryOutOfBounds)?,
            word: allocate.call(&mut *store, 4)?,
            allocate,
            free: instance.get_typed_func(&mut *store, "wasm_free")?,
            free_value: instance.get_typed_func(&mut *store, "qjs_free_value")?,
            new_buffer: instance.get_typed_func(&mut *store, "qjs_new_array_buffer")?,
            read_buffer: instance.get_typed_func(&mut *store, "qjs_get_array_buffer")?,
            call: instance.get_typed_func(&mut *store, "qjs_call")?,
            functions: [0; 3],
        })
    }

    fn copy_in(&self, store: &mut Store<Host>, bytes: &[u8]) -> wasmtime::Result<u32> {
        let address = self.allocate.call(&mut *store, u32::try_from(bytes.len())? + 1)?;
        self.memory.write(store, or_out_of_memory(address)? as usize, bytes)?;
        Ok(address)
    }

    /// Calls a function from one ArrayBuffer to another.
    fn exchange(&self, store: &mut Store<Host>, function: u32, bytes: &[u8]) -> wasmtime::Result<Vec<u8>> {
        let address = self.copy_in(store, bytes)?;
        let argument = self.new_buffer.call(&mut *store, (address, bytes.len() as u32))?;
        self.free.call(&mut *store, address)?;
        self.memory.write(&mut *store, self.word as usize, &argument.to_le_bytes())?;
        let result = self.call.call(&mut *store, (function, function, 1, self.word))?;
        let start = or_out_of_memory(self.read_buffer.call(&mut *store, (result, self.word))?)?;
        let mut length = [0; 4];
        self.memory.read(&mut *store, self.word as usize, &mut length)?;
        let frame = self
            .memory
            .data(&*store)
            .get(start as usize..)
            .and_then(|rest| rest.get(..u32::from_le_bytes(length) as usize));
        let frame = frame.ok_or(Trap::MemoryOutOfBounds)?.to_vec();
        [argument, result].into_iter().try_for_each(|handle| self.free_value.call(&mut *store, handle))?;
        // With no memory left for an error, QuickJS throws `null`.
        match store.data().failure == Some(Failure::Memory) && frame.first() != Some(&0) {
            true => Err(Trap::UnreachableCodeReached.into()),
            false => Ok(frame),
        }
    }
}

/// The driver catches every exception, so only a lack of memory gives null. The host has noted that.
fn or_out_of_memory(address: u32) -> Result<u32, Trap> {
    Some(address).filter(|&address| address != 0).ok_or(Trap::UnreachableCodeReached)
}

impl Driver for Exports {
    fn load(&self, store: &mut Store<Host>) -> wasmtime::Result<Vec<u8>> {
        self.exchange(store, self.functions[1], &[])
    }

    fn answer(&self, store: &mut Store<Host>, input: &[u8]) -> wasmtime::Result<Vec<u8>> {
        self.exchange(store, self.functions[2], input)
    }
}
