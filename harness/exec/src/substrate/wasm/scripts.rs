//! Runs a script in an interpreter that is itself Wasm.

use bytes::Bytes;
use nxlab_core::error::{Doing, Result};
use nxlab_core::problem::Signature;
use wasmtime::Store;

use super::{Host, failure_of, new_store};
use crate::substrate::batch::time_of;
use crate::substrate::channel::tag;
use crate::substrate::{Batch, Budget, Failure, Loaded, Outcome, Prepared, Substrate, script};

/// For one run of a version's top level, apart from any call's budget.
const TOP_LEVEL_FUEL: u64 = 50_000_000_000;

/// An interpreter with the driver in it.
pub trait Interpreter: Sync {
    type Instance: Driver;

    fn engine(&self) -> &wasmtime::Engine;
    fn start(&self, store: &mut Store<Host>, job: &[u8]) -> wasmtime::Result<Self::Instance>;
}

/// Each result is a tag, then its bytes.
pub trait Driver {
    fn load(&self, store: &mut Store<Host>) -> wasmtime::Result<Vec<u8>>;
    fn answer(&self, store: &mut Store<Host>, input: &[u8]) -> wasmtime::Result<Vec<u8>>;
}

pub struct WasmScripts<I>(pub I);

struct Script<'a, I> {
    interpreter: &'a I,
    job: Vec<u8>,
}

struct Session<D> {
    store: Store<Host>,
    driver: D,
}

/// A frame, or why the instance gave none and is spent.
type Reply = Result<Bytes, Failure>;

impl<I: Interpreter> Substrate for WasmScripts<I> {
    fn prepare(&self, source: &str, signature: &Signature) -> Result<Prepared<'_>> {
        let script = Script { interpreter: &self.0, job: script::job(source, signature) };
        let loading = script.start()?.load()?;
        let rejection = script::rejection(split(&loading));
        Ok(rejection.map_or_else(|| Prepared::Ready(Box::new(script)), Prepared::Rejected))
    }
}

impl<I: Interpreter> Script<'_, I> {
    /// No code of the version has run yet, so a failure here is the lab's.
    fn start(&self) -> Result<Session<I::Instance>> {
        let mut store = new_store(self.interpreter.engine());
        let started = store.set_fuel(u64::MAX).and_then(|()| self.interpreter.start(&mut store, &self.job));
        Ok(Session { driver: started.doing("start an interpreter in wasmtime")?, store })
    }

    fn start_and_load(&self) -> Result<Session<I::Instance>> {
        let mut session = self.start()?;
        if is_loaded(&session.load()?) { Ok(session) } else { Err(script::failed_to_load_again()) }
    }
}

impl<I: Interpreter> Loaded for Script<'_, I> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let mut batch = Batch::for_inputs(inputs);
        let mut used = None;
        while let Some(rest) = batch.rest(inputs, budget) {
            let is_fresh = used.is_none();
            let mut session = used.take().map_or_else(|| self.start_and_load(), Ok)?;
            let reply = session.call(budget.fuel, |driver, store| driver.answer(store, rest[0]))?;
            let cost = time_of(budget.fuel - session.store.get_fuel().doing("read the fuel")?);
            let outcome = outcome(&reply, budget);
            let can_go_on = match &outcome {
                Ok(_) => true,
                // A fresh instance shows whether the lack of memory is this input's own.
                Err(Failure::Memory) if !is_fresh => continue,
                // An instance never gives memory back.
                Err(Failure::Memory) => false,
                // Not every top level can run twice in one interpreter.
                Err(_) => reply.is_ok() && rest.len() > 1 && is_loaded(&session.load()?),
            };
            used = can_go_on.then_some(session);
            batch.push(outcome, cost);
        }
        Ok(batch)
    }
}

impl<D: Driver> Session<D> {
    fn load(&mut self) -> Result<Reply> {
        self.call(TOP_LEVEL_FUEL, D::load)
    }

    fn call(
        &mut self,
        fuel: u64,
        call: impl FnOnce(&D, &mut Store<Host>) -> wasmtime::Result<Vec<u8>>,
    ) -> Result<Reply> {
        self.store.data_mut().failure = None;
        self.store.set_fuel(fuel).doing("set the fuel")?;
        call(&self.driver, &mut self.store).map(|frame| Ok(frame.into())).or_else(|error| {
            match failure_of(error, self.store.data_mut())? {
                // The drivers report a version's own abort, so this trap stands for a system call.
                Failure::Abort => Ok(Err(Failure::Unsupported)),
                failure => Ok(Err(failure)),
            }
        })
    }
}

fn split(reply: &Reply) -> Result<(u8, Bytes), Failure> {
    let frame = reply.as_ref().map_err(Failure::clone)?;
    frame.first().map(|&kind| (kind, frame.slice(1..))).ok_or(Failure::WrongType)
}

fn is_loaded(reply: &Reply) -> bool {
    matches!(split(reply), Ok((tag::VALUE, _)))
}

fn outcome(reply: &Reply, budget: &Budget) -> Outcome {
    let (kind, bytes) = split(reply)?;
    if bytes.len() > budget.answer_bytes { Err(Failure::Output) } else { script::outcome(kind, bytes) }
}
