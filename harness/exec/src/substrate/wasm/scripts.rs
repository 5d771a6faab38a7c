//! Runs a script in an interpreter that is itself Wasm.

use bytes::Bytes;
use nxlab_core::error::{Doing, Result};
use wasmtime::Store;

use super::{HostState, failure_of, new_store};
use crate::language::Binding;
use crate::substrate::batch::time_of;
use crate::substrate::channel::tag;
use crate::substrate::{Batch, Budget, Failure, LoadResult, LoadedVersion, Outcome, Substrate, script};

/// The fuel for one run of a version's top level, which is apart from any call's budget.
const TOP_LEVEL_FUEL: u64 = 50_000_000_000;

/// An interpreter with the driver in it.
pub trait InterpreterModule: Sync {
    type Driver: ScriptDriver;

    fn engine(&self) -> &wasmtime::Engine;

    /// Starts an instance, and gives its driver the job. No code of the version runs yet.
    fn start(&self, store: &mut Store<HostState>, job: &[u8]) -> wasmtime::Result<Self::Driver>;
}

/// The driver in one instance of an interpreter. Each result is a frame: a tag, then its bytes.
pub trait ScriptDriver {
    /// Runs the version's top level.
    fn load(&self, store: &mut Store<HostState>) -> wasmtime::Result<Vec<u8>>;

    /// Calls the version on one input.
    fn answer(&self, store: &mut Store<HostState>, input: &[u8]) -> wasmtime::Result<Vec<u8>>;
}

/// The Wasm substrate of an interpreted language.
pub struct WasmScriptSubstrate<I>(pub I);

struct WasmScript<'a, I> {
    interpreter: &'a I,
    job: Vec<u8>,
}

struct InterpreterInstance<D> {
    store: Store<HostState>,
    driver: D,
}

/// A frame, or why the instance gave none and can't be used again.
type FrameResult = Result<Bytes, Failure>;

impl<I: InterpreterModule> Substrate for WasmScriptSubstrate<I> {
    fn load(&self, source: &str, binding: &Binding) -> Result<LoadResult<'_>> {
        let script = WasmScript { interpreter: &self.0, job: script::job(source, binding) };
        let top_level = script.start()?.load()?;
        Ok(match script::rejection(split_frame(&top_level)) {
            Some(rejection) => LoadResult::Rejected(rejection),
            None => LoadResult::Ready(Box::new(script)),
        })
    }
}

impl<I: InterpreterModule> WasmScript<'_, I> {
    /// No code of the version has run yet, so a failure here is the lab's.
    fn start(&self) -> Result<InterpreterInstance<I::Driver>> {
        const ACTION: &str = "start an interpreter in wasmtime";
        let mut store = new_store(self.interpreter.engine());
        store.set_fuel(u64::MAX).doing(ACTION)?;
        let driver = self.interpreter.start(&mut store, &self.job).doing(ACTION)?;
        Ok(InterpreterInstance { store, driver })
    }

    fn start_and_load(&self) -> Result<InterpreterInstance<I::Driver>> {
        let mut instance = self.start()?;
        if !is_a_value(&instance.load()?) {
            return Err(script::failed_to_load_again());
        }
        Ok(instance)
    }
}

impl<I: InterpreterModule> LoadedVersion for WasmScript<'_, I> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let mut batch = Batch::for_inputs(inputs);
        let mut reusable = None;
        while let Some(rest) = batch.rest(inputs, budget) {
            let is_fresh = reusable.is_none();
            let mut instance = match reusable.take() {
                Some(instance) => instance,
                None => self.start_and_load()?,
            };
            let frame = instance.call(budget.fuel, |driver, store| driver.answer(store, rest[0]))?;
            let fuel_left = instance.store.get_fuel().doing("read the fuel")?;
            let cost = time_of(budget.fuel - fuel_left);
            let outcome = outcome_of_frame(&frame, budget);
            let is_reusable = match &outcome {
                Ok(_) => true,
                // A fresh instance shows whether this input alone fills the memory.
                Err(Failure::Memory) if !is_fresh => continue,
                // An instance never gives memory back.
                Err(Failure::Memory) => false,
                // Not every top level can run twice in one interpreter.
                Err(_) => frame.is_ok() && rest.len() > 1 && is_a_value(&instance.load()?),
            };
            if is_reusable {
                reusable = Some(instance);
            }
            batch.push(outcome, cost);
        }
        Ok(batch)
    }
}

impl<D: ScriptDriver> InterpreterInstance<D> {
    fn load(&mut self) -> Result<FrameResult> {
        self.call(TOP_LEVEL_FUEL, D::load)
    }

    fn call(
        &mut self,
        fuel: u64,
        function: impl FnOnce(&D, &mut Store<HostState>) -> wasmtime::Result<Vec<u8>>,
    ) -> Result<FrameResult> {
        self.store.data_mut().failure = None;
        self.store.set_fuel(fuel).doing("set the fuel")?;
        let error = match function(&self.driver, &mut self.store) {
            Ok(frame) => return Ok(Ok(frame.into())),
            Err(error) => error,
        };
        match failure_of(error, self.store.data_mut())? {
            // The drivers report an abort by the version themselves, so this trap stands for a system call.
            Failure::Abort => Ok(Err(Failure::Unsupported)),
            failure => Ok(Err(failure)),
        }
    }
}

/// Splits a frame into its tag and its bytes.
fn split_frame(frame: &FrameResult) -> Result<(u8, Bytes), Failure> {
    let frame = frame.as_ref().map_err(Failure::clone)?;
    match frame.first() {
        Some(&frame_tag) => Ok((frame_tag, frame.slice(1..))),
        None => Err(Failure::WrongType),
    }
}

fn is_a_value(frame: &FrameResult) -> bool {
    matches!(split_frame(frame), Ok((tag::VALUE, _)))
}

fn outcome_of_frame(frame: &FrameResult, budget: &Budget) -> Outcome {
    let (frame_tag, bytes) = split_frame(frame)?;
    if bytes.len() > budget.answer_bytes {
        return Err(Failure::Output);
    }
    script::outcome(frame_tag, bytes)
}
