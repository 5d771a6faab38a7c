//! Runs a version in wasmtime, where fuel decides time-outs.

use std::path::Path;

use wasmtime::{
    Caller, Config, Engine, InstancePre, Linker, Memory, Module, OperatorCost, ResourceLimiter, Store, Trap, TypedFunc,
};

use super::{Batch, Failure, Limits, Loaded, MEMORY_BYTES, Outcome, Substrate};
use crate::error::{Doing, Result};
use crate::language::{Platform, STACK_BYTES};

pub const ENGINE_VERSION: &str = wasmtime_environ::VERSION;

/// For starting an instance, apart from any call's budget.
const LOADING_FUEL: u64 = 1_000_000_000;
/// wasmtime compiles in the lab's own process, so a module's size is what bounds that.
const MOST_MODULE_BYTES: usize = 16 << 20;
const MOST_TABLE_ELEMENTS: usize = 1 << 20;
/// How the standard library words an error for something that Wasm lacks.
const UNSUPPORTED: [&str; 3] = ["on this platform", "for the target platform", "kind: Unsupported"];

/// Its threads need a stack well above [`STACK_BYTES`].
pub struct Wasm(Linker<Host>);

#[derive(Default)]
struct Host {
    /// Why the call in progress is about to trap, where the host knows better than the trap.
    failure: Option<Failure>,
}

struct Instance {
    store: Store<Host>,
    memory: Memory,
    answer: TypedFunc<(), u64>,
    input_address: usize,
}

impl Wasm {
    pub fn new() -> Result<Self> {
        let mut config = Config::new();
        config
            .consume_fuel(true)
            .operator_cost(prices())
            .max_wasm_stack(STACK_BYTES)
            .async_stack_size(2 * STACK_BYTES)
            .wasm_backtrace_max_frames(None)
            .relaxed_simd_deterministic(true);
        let mut linker = Linker::new(&Engine::new(&config).doing("start wasmtime")?);
        linker.func_wrap("nxlab", "panicked", panicked).doing("start wasmtime")?;
        Ok(Self(linker))
    }
}

/// At wasmtime's flat price of 1, an empty loop or a chain of divisions takes many times as long to run out of
/// fuel as other code. A change here can change a verdict.
fn prices() -> OperatorCost {
    const SLOW: u8 = 10;
    OperatorCost {
        Br: 4,
        F32Div: SLOW,
        F64Div: SLOW,
        F32Sqrt: SLOW,
        F64Sqrt: SLOW,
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

impl ResourceLimiter for Host {
    fn memory_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        // The stack is part of a module's memory, and natively it is counted apart.
        let fits = desired <= MEMORY_BYTES + STACK_BYTES;
        if !fits {
            self.failure = Some(Failure::Memory);
        }
        Ok(fits)
    }

    fn table_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        Ok(desired <= MOST_TABLE_ELEMENTS)
    }
}

impl Substrate for Wasm {
    fn platform(&self) -> Platform {
        Platform::Wasm
    }

    fn load<'a>(&'a self, program: &Path) -> Result<Option<Box<dyn Loaded + 'a>>> {
        let bytes = std::fs::read(program).on_file("read", program)?;
        if bytes.len() > MOST_MODULE_BYTES {
            return Ok(None);
        }
        let Ok(module) = Module::new(self.0.engine(), bytes) else {
            return Ok(None);
        };
        Ok(self.0.instantiate_pre(&module).ok().map(|program| Box::new(program) as _))
    }
}

impl Loaded for InstancePre<Host> {
    fn run(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Batch> {
        let longest_input = inputs.iter().map(|input| input.len()).max().unwrap_or(0);
        let mut batch = Batch { outcomes: Vec::with_capacity(inputs.len()), most_work: 0 };
        let mut healthy = None;
        for input in inputs {
            let instance =
                healthy.take().map_or_else(|| Instance::new(self, longest_input), |instance| Ok(Ok(instance)))?;
            let outcome = match instance {
                Ok(mut instance) => {
                    let outcome = instance.call(input, limits)?;
                    batch.most_work =
                        batch.most_work.max(limits.fuel - instance.store.get_fuel().doing("read the fuel")?);
                    healthy = outcome.is_ok().then_some(instance);
                    outcome
                }
                Err(failure) => Err(failure),
            };
            batch.outcomes.push(outcome);
            if limits.stops_after(&batch.outcomes[batch.outcomes.len() - 1..]) {
                break;
            }
        }
        Ok(batch)
    }
}

impl Instance {
    fn new(program: &InstancePre<Host>, longest_input: usize) -> Result<Result<Self, Failure>> {
        let mut store = Store::new(program.module().engine(), Host::default());
        store.limiter(|host| host);
        let mut start = || -> wasmtime::Result<_> {
            store.set_fuel(LOADING_FUEL)?;
            let instance = program.instantiate(&mut store)?;
            instance.get_typed_func::<(), ()>(&mut store, "nxlab_start")?.call(&mut store, ())?;
            let reserve = instance.get_typed_func::<u32, u32>(&mut store, "nxlab_reserve")?;
            let input_address = reserve.call(&mut store, u32::try_from(longest_input)?)? as usize;
            let memory = instance.get_memory(&mut store, "memory").ok_or(Trap::MemoryOutOfBounds)?;
            Ok((memory, instance.get_typed_func(&mut store, "nxlab_answer")?, input_address))
        };
        Ok(match start() {
            Ok((memory, answer, input_address)) => Ok(Self { store, memory, answer, input_address }),
            Err(error) => Err(failure_of(error, store.data_mut())?),
        })
    }

    fn call(&mut self, input: &[u8], limits: &Limits) -> Result<Outcome> {
        self.store.data_mut().failure = None;
        self.store.set_fuel(limits.fuel).doing("set the fuel")?;
        if self.memory.write(&mut self.store, self.input_address, input).is_err() {
            return Ok(Err(Failure::Stack));
        }
        let (address, length) = match self.answer.call(&mut self.store, ()) {
            Ok(place) => ((place >> 32) as usize, place as u32 as usize),
            Err(error) => return failure_of(error, self.store.data_mut()).map(Err),
        };
        if length > limits.answer_bytes {
            return Ok(Err(Failure::Output));
        }
        let answer = self.memory.data(&self.store).get(address..address + length);
        Ok(answer.map(<[u8]>::to_vec).ok_or(Failure::WrongType))
    }
}

/// An error that is neither a trap nor a refusal of ours is the lab's.
fn failure_of(error: wasmtime::Error, host: &mut Host) -> Result<Failure> {
    match (error.downcast_ref::<Trap>(), host.failure.take()) {
        (Some(Trap::OutOfFuel), _) => Ok(Failure::Fuel),
        (_, Some(known)) => Ok(known),
        (Some(Trap::StackOverflow | Trap::MemoryOutOfBounds), _) => Ok(Failure::Stack),
        (Some(_), _) => Ok(Failure::Abort),
        (None, None) => Err(error).doing("run a version in wasmtime"),
    }
}
