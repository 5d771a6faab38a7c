//! Runs a script in an interpreter that is itself Wasm.

use bytes::Bytes;
use wasmtime::Store;

use super::{Host, LOADING_FUEL, failure_of, new_store};
use crate::error::{Doing, Result};
use crate::problem::Signature;
use crate::substrate::script::{self, SLOWDOWN};
use crate::substrate::{Batch, Failure, Limits, Loaded, Outcome, Prepared, Substrate};

/// A script's budget takes a good part of a second to use up. After this many time-outs in a batch, a call gets
/// what compiled code would, or [`HEADROOM`] times the dearest call that has returned if that is more.
const PATIENT_TIME_OUTS: usize = 8;
const HEADROOM: u64 = 4;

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
}

impl<I: Interpreter> Loaded for Script<'_, I> {
    fn run(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Batch> {
        let mut outcomes: Vec<Outcome> = Vec::with_capacity(inputs.len());
        let (mut reusable, mut dearest, mut time_outs) = (None, 0, 0);
        for input in inputs {
            let full = SLOWDOWN * limits.fuel;
            let budget =
                if time_outs < PATIENT_TIME_OUTS { full } else { (HEADROOM * dearest).clamp(limits.fuel, full) };
            let mut session = reusable.take().map_or_else(|| self.start(), Ok)?;
            let loading = if outcomes.last().is_some_and(Result::is_ok) { None } else { Some(session.load()?) };
            let reply = match loading.filter(|reply| outcome(reply, limits).is_err()) {
                Some(failed) => failed,
                None => session.call(budget, |driver, store| driver.answer(store, input))?,
            };
            let outcome = outcome(&reply, limits);
            if outcome.is_ok() {
                dearest = dearest.max(budget - session.store.get_fuel().doing("read the fuel")?);
            }
            time_outs += usize::from(outcome == Err(Failure::Fuel));
            // An instance never gives memory back.
            reusable = (reply.is_ok() && outcome != Err(Failure::Memory)).then_some(session);
            outcomes.push(outcome);
            if limits.stops_after(&outcomes[outcomes.len() - 1..]) {
                break;
            }
        }
        Ok(Batch { outcomes, most_work: dearest / SLOWDOWN })
    }
}

impl<D: Driver> Session<D> {
    fn load(&mut self) -> Result<Reply> {
        self.call(SLOWDOWN * LOADING_FUEL, D::load)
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

fn outcome(reply: &Reply, limits: &Limits) -> Outcome {
    let (kind, bytes) = split(reply)?;
    if bytes.len() > limits.answer_bytes { Err(Failure::Output) } else { script::outcome(kind, bytes) }
}
