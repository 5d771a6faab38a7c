//! Runs a version in wasmtime, where fuel decides time-outs. Its threads need a stack well above [`STACK_BYTES`].

mod calls;
mod component;
mod machine_code;
mod programs;
mod quickjs;
mod scripts;

use nxlab_core::error::{Doing, Result};
use nxlab_core::event::Listener;
use nxlab_core::workers::address_space_limit;
use wasmtime::{Config, Engine, OperatorCost, ResourceLimiter, Store, Trap};

pub use programs::WasmProgramSubstrate;
use quickjs::QuickJs;
use scripts::WasmScriptSubstrate;

use super::{Failure, MEMORY_BYTES, Substrate};
use crate::language::{STACK_BYTES, WasmInterpreter};

/// The release of wasmtime.
pub const ENGINE_VERSION: &str = wasmtime_environ::VERSION;

const MAX_TABLE_ELEMENTS: usize = 1 << 20;
/// The stack is part of a module's memory, and natively it is counted apart.
const INSTANCE_BYTES: usize = MEMORY_BYTES + STACK_BYTES;
const GUARD_BYTES: u64 = 64 << 10;

/// What the lab keeps for one instance.
#[derive(Default)]
pub struct HostState {
    /// Why the call in progress is about to trap, where the host knows better than the trap.
    failure: Option<Failure>,
}

/// Gives the Wasm substrate of an interpreted language.
pub fn script_substrate(guest: WasmInterpreter, listener: Listener) -> Result<Box<dyn Substrate>> {
    let engine = new_engine()?;
    Ok(match guest {
        WasmInterpreter::Component(path) => Box::new(WasmScriptSubstrate(component::open(&engine, &path, listener)?)),
        WasmInterpreter::QuickJs(path, driver) => {
            Box::new(WasmScriptSubstrate(QuickJs::open(&engine, &path, driver, listener)?))
        }
    })
}

fn new_engine() -> Result<Engine> {
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .operator_cost(fuel_costs())
        .max_wasm_stack(STACK_BYTES)
        .async_stack_size(2 * STACK_BYTES)
        .wasm_backtrace_max_frames(None)
        // The sign of a NaN would otherwise depend on the processor.
        .cranelift_nan_canonicalization(true)
        .relaxed_simd_deterministic(true);
    // wasmtime reserves over 4 GiB of addresses for each instance, to save checking bounds. Fuel is the same without.
    if address_space_limit().is_some() {
        config.memory_reservation(INSTANCE_BYTES as u64).memory_guard_size(GUARD_BYTES).memory_may_move(false);
    }
    Engine::new(&config).doing("start wasmtime")
}

fn new_store(engine: &Engine) -> Store<HostState> {
    let mut store = Store::new(engine, HostState::default());
    store.limiter(|host| host);
    store
}

/// At wasmtime's flat price of 1, an empty loop or a chain of divisions takes many times as long to run out of
/// fuel as other code. A change here can change a verdict.
fn fuel_costs() -> OperatorCost {
    const SLOW: u8 = 10;
    const SLOWER: u8 = 25;
    OperatorCost {
        Br: 4,
        F32Div: SLOWER,
        F64Div: SLOWER,
        F32Sqrt: SLOWER,
        F64Sqrt: SLOWER,
        I32DivS: SLOW,
        I32DivU: SLOW,
        I32RemS: SLOW,
        I32RemU: SLOW,
        I64DivS: SLOW,
        I64DivU: SLOW,
        I64RemS: SLOW,
        I64RemU: SLOW,
        ..OperatorCost::default()
    }
}

impl ResourceLimiter for HostState {
    fn memory_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        let fits = desired <= INSTANCE_BYTES;
        if !fits {
            self.failure = Some(Failure::Memory);
        }
        Ok(fits)
    }

    fn table_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        Ok(desired <= MAX_TABLE_ELEMENTS)
    }
}

/// Says how a call failed. An error that is neither a trap nor a refusal of ours is the lab's.
fn failure_of(error: wasmtime::Error, host: &mut HostState) -> Result<Failure> {
    match (error.downcast_ref::<Trap>(), host.failure.take()) {
        (Some(Trap::OutOfFuel), _) => Ok(Failure::Fuel),
        (_, Some(known)) => Ok(known),
        (Some(Trap::StackOverflow | Trap::MemoryOutOfBounds), _) => Ok(Failure::Stack),
        (Some(_), _) => Ok(Failure::Abort),
        (None, None) => Err(error).doing("run a version in wasmtime"),
    }
}
