//! Runs a version that is compiled to Wasm.

use wasmtime::{Caller, InstancePre, Linker, Memory, Store, Trap, TypedFunc};

use super::{Host, LOADING_FUEL, compiled, failure_of, new_engine, new_store};
use crate::error::{Doing, Result};
use crate::language::{Builder, Platform, Product};
use crate::problem::Signature;
use crate::substrate::{Batch, Failure, Limits, Loaded, Outcome, Prepared, Substrate};

/// wasmtime compiles in the lab's own process, so a module's size is what bounds that.
const MOST_MODULE_BYTES: usize = 16 << 20;
/// How the standard library words an error for something that Wasm lacks.
const UNSUPPORTED: [&str; 3] = ["on this platform", "for the target platform", "kind: Unsupported"];

pub struct WasmPrograms<'a> {
    builder: Builder<'a>,
    linker: Linker<Host>,
}

struct Instance {
    store: Store<Host>,
    memory: Memory,
    answer: TypedFunc<(), u64>,
    input_address: usize,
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
        let module = (bytes.len() <= MOST_MODULE_BYTES)
            .then(|| compiled::module(self.linker.engine(), &bytes, &self.builder.cache));
        let module = module.transpose()?.flatten();
        let program = module.and_then(|module| self.linker.instantiate_pre(&module).ok());
        Ok(program.map_or(Prepared::Unloadable, |program| Prepared::Ready(Box::new(program))))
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
        let mut store = new_store(program.module().engine());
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
