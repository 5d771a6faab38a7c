//! QuickJS, driven through the C interface of the quickjs-wasi package. A value is a handle, which must be freed.

use std::path::Path;

use nxlab_core::error::{Doing, Result};
use nxlab_core::event::Listener;
use wasmtime::{Caller, Engine, Extern, Instance, InstancePre, Linker, Memory, Module, Store, Trap, TypedFunc};

use super::scripts::{InterpreterModule, ScriptDriver};
use super::{HostState, machine_code};
use crate::substrate::Failure;
use crate::substrate::channel::tag;

const WASI: &str = "wasi_snapshot_preview1";
/// The clock shows 2020-01-01, as it does natively.
const NOW_NANOS: u64 = 1_577_836_800_000_000_000;
/// This is half of the stack that the module has in its memory.
const STACK_BYTES: u32 = 512 << 10;

pub struct QuickJs {
    module: InstancePre<HostState>,
    /// A script whose value is an array of the driver's functions.
    driver_source: String,
}

/// The driver's functions in one instance, as handles.
pub struct QuickJsDriver {
    exports: QuickJsExports,
    load: u32,
    answer: u32,
    resume: u32,
}

/// The part of the C interface that each call needs.
struct QuickJsExports {
    memory: Memory,
    allocate: TypedFunc<u32, u32>,
    free: TypedFunc<u32, ()>,
    free_value: TypedFunc<u32, ()>,
    new_buffer: TypedFunc<(u32, u32), u32>,
    read_buffer: TypedFunc<(u32, u32), u32>,
    call: TypedFunc<(u32, u32, u32, u32), u32>,
    /// It runs one job of a promise, and gives 0 if none was waiting.
    run_a_job: TypedFunc<(), i32>,
    /// The address of four bytes, which hold one argument's handle or one length.
    scratch: u32,
}

impl QuickJs {
    pub fn open(engine: &Engine, path: &Path, driver_source: String, listener: Listener) -> Result<Self> {
        // SAFETY: the file is one that wasmtime wrote into nxlab's cache.
        let read = |file: &Path| unsafe { Module::deserialize_file(engine, file) };
        let module = machine_code::load_interpreter(engine, path, Engine::precompile_module, read, listener)?;
        Ok(Self { module: link(&module).on_file("link", path)?, driver_source })
    }
}

/// The clock stands still, in UTC, and the random source gives zeros. Every other import traps.
fn link(module: &Module) -> wasmtime::Result<InstancePre<HostState>> {
    let mut linker = Linker::new(module.engine());
    for import in module.imports() {
        let trap = |_: Caller<HostState>, _: &_, _: &mut _| Err(Trap::UnreachableCodeReached.into());
        linker.func_new(import.module(), import.name(), import.ty().unwrap_func().clone(), trap)?;
    }
    linker.allow_shadowing(true);
    linker.func_wrap(WASI, "clock_time_get", |caller: Caller<HostState>, _: u32, _: u64, address: u32| {
        write_wasi_result(caller, address, &NOW_NANOS.to_le_bytes())
    })?;
    linker.func_wrap(WASI, "random_get", |caller: Caller<HostState>, address: u32, length: u32| {
        write_wasi_result(caller, address, &vec![0; length as usize])
    })?;
    linker.func_wrap("env", "host_get_timezone_offset", |_: u32, _: u32| 0)?;
    linker.instantiate_pre(module)
}

/// Writes a system call's result into the caller's memory, and returns WASI's code for success.
fn write_wasi_result(mut caller: Caller<HostState>, address: u32, bytes: &[u8]) -> wasmtime::Result<u32> {
    let memory = caller.get_export("memory").and_then(Extern::into_memory).ok_or(Trap::MemoryOutOfBounds)?;
    memory.write(caller, address as usize, bytes).map_err(|_| Trap::MemoryOutOfBounds)?;
    Ok(0)
}

impl InterpreterModule for QuickJs {
    type Driver = QuickJsDriver;

    fn engine(&self) -> &Engine {
        self.module.module().engine()
    }

    fn start(&self, store: &mut Store<HostState>, job: &[u8]) -> wasmtime::Result<QuickJsDriver> {
        let instance = self.module.instantiate(&mut *store)?;
        instance.get_typed_func::<(), ()>(&mut *store, "_initialize")?.call(&mut *store, ())?;
        instance.get_typed_func::<(), u32>(&mut *store, "qjs_init")?.call(&mut *store, ())?;
        instance.get_typed_func::<u32, ()>(&mut *store, "qjs_set_max_stack_size")?.call(&mut *store, STACK_BYTES)?;
        let exports = QuickJsExports::new(&instance, store)?;

        let source = exports.copy_in(store, format!("{}\0", self.driver_source).as_bytes())?;
        let length = self.driver_source.len() as u32;
        // The source's terminator serves as its empty file name too.
        let file_name = source + length;
        let evaluate = instance.get_typed_func::<(u32, u32, u32, u32), u32>(&mut *store, "qjs_eval")?;
        let functions = evaluate.call(&mut *store, (source, length, file_name, 0))?;

        let get_item = instance.get_typed_func::<(u32, u32), u32>(&mut *store, "qjs_get_prop_uint32")?;
        let take_job = get_item.call(&mut *store, (functions, 0))?;
        let load = get_item.call(&mut *store, (functions, 1))?;
        let answer = get_item.call(&mut *store, (functions, 2))?;
        let resume = get_item.call(&mut *store, (functions, 3))?;
        exports.call_with_bytes(store, take_job, job)?;
        Ok(QuickJsDriver { exports, load, answer, resume })
    }
}

impl ScriptDriver for QuickJsDriver {
    fn load(&self, store: &mut Store<HostState>) -> wasmtime::Result<Vec<u8>> {
        self.exports.call_with_bytes(store, self.load, &[])
    }

    fn answer(&self, store: &mut Store<HostState>, input: &[u8]) -> wasmtime::Result<Vec<u8>> {
        let mut frame = self.exports.call_with_bytes(store, self.answer, input)?;
        while frame.first() == Some(&tag::PENDING) {
            while self.exports.run_a_job.call(&mut *store, ())? != 0 {}
            frame = self.exports.call_with_bytes(store, self.resume, &[])?;
        }
        Ok(frame)
    }
}

impl QuickJsExports {
    fn new(instance: &Instance, store: &mut Store<HostState>) -> wasmtime::Result<Self> {
        let allocate = instance.get_typed_func(&mut *store, "wasm_malloc")?;
        Ok(Self {
            memory: instance.get_memory(&mut *store, "memory").ok_or(Trap::MemoryOutOfBounds)?,
            scratch: allocate.call(&mut *store, 4)?,
            allocate,
            free: instance.get_typed_func(&mut *store, "wasm_free")?,
            free_value: instance.get_typed_func(&mut *store, "qjs_free_value")?,
            new_buffer: instance.get_typed_func(&mut *store, "qjs_new_array_buffer")?,
            read_buffer: instance.get_typed_func(&mut *store, "qjs_get_array_buffer")?,
            call: instance.get_typed_func(&mut *store, "qjs_call")?,
            run_a_job: instance.get_typed_func(&mut *store, "qjs_execute_pending_job")?,
        })
    }

    /// Copies the bytes into the instance's memory, and returns their address.
    fn copy_in(&self, store: &mut Store<HostState>, bytes: &[u8]) -> wasmtime::Result<u32> {
        let address = self.allocate.call(&mut *store, u32::try_from(bytes.len())? + 1)?;
        self.memory.write(store, trap_on_null(address)? as usize, bytes)?;
        Ok(address)
    }

    /// Copies out the bytes of the ArrayBuffer that has this handle.
    fn copy_out(&self, store: &mut Store<HostState>, buffer: u32) -> wasmtime::Result<Vec<u8>> {
        let start = trap_on_null(self.read_buffer.call(&mut *store, (buffer, self.scratch))?)? as usize;
        let mut length = [0; 4];
        self.memory.read(&mut *store, self.scratch as usize, &mut length)?;
        let length = u32::from_le_bytes(length) as usize;
        let bytes = self.memory.data(&*store).get(start..start + length).ok_or(Trap::MemoryOutOfBounds)?;
        Ok(bytes.to_vec())
    }

    /// Calls a function from one ArrayBuffer to another.
    fn call_with_bytes(&self, store: &mut Store<HostState>, function: u32, bytes: &[u8]) -> wasmtime::Result<Vec<u8>> {
        let address = self.copy_in(store, bytes)?;
        let argument = self.new_buffer.call(&mut *store, (address, bytes.len() as u32))?;
        self.free.call(&mut *store, address)?;
        self.memory.write(&mut *store, self.scratch as usize, &argument.to_le_bytes())?;
        let result = self.call.call(&mut *store, (function, function, 1, self.scratch))?;
        let frame = self.copy_out(store, result)?;
        self.free_value.call(&mut *store, argument)?;
        self.free_value.call(&mut *store, result)?;
        // With no memory left for an error, QuickJS throws `null`.
        if store.data().failure == Some(Failure::Memory) && frame.first() != Some(&tag::VALUE) {
            return Err(Trap::UnreachableCodeReached.into());
        }
        Ok(frame)
    }
}

/// The driver catches every exception, so only a lack of memory gives null. The host has noted that.
fn trap_on_null(address: u32) -> Result<u32, Trap> {
    if address == 0 { Err(Trap::UnreachableCodeReached) } else { Ok(address) }
}
