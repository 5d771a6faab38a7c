//! Calls a compiled version on a batch, with a new instance after each failure.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytes::Bytes;
use rayon::prelude::*;
use wasmtime::{InstancePre, Memory, Store, Trap, TypedFunc};

use super::{Host, LOADING_FUEL, failure_of, new_store};
use crate::error::{Doing, Result};
use crate::substrate::{Batch, Failure, Limits, Loaded};

/// What one instance does, up to its first failure.
struct Stint<'a> {
    instance: Result<Instance, Failure>,
    limits: &'a Limits,
    /// One after another.
    answers: Vec<u8>,
    lengths: Vec<usize>,
    most_work: u64,
}

struct Instance {
    store: Store<Host>,
    memory: Memory,
    answer: TypedFunc<(), u64>,
    input_address: usize,
}

impl Loaded for InstancePre<Host> {
    fn run(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Batch> {
        let longest_input = inputs.iter().map(|input| input.len()).max().unwrap_or(0);
        let start = || Stint::new(self, longest_input, limits);
        let mut batch = Batch { outcomes: Vec::with_capacity(inputs.len()), most_work: 0 };
        let mut follows_a_time_out = false;
        while batch.outcomes.len() < inputs.len() && !limits.stops_after(&batch.outcomes) {
            let rest = &inputs[batch.outcomes.len()..];
            let begun = if follows_a_time_out { begin_each(rest, start)? } else { vec![start()?] };
            for mut stint in begun {
                stint.answer(&inputs[batch.outcomes.len()..])?;
                follows_a_time_out = matches!(stint.instance, Err(Failure::Fuel));
                stint.add_to(&mut batch);
            }
        }
        Ok(batch)
    }
}

/// A call after a failure starts afresh, so while time-outs follow one another, idle threads can take the next ones.
/// Returns a stint for each of the first few inputs. All but the last have failed on theirs.
fn begin_each<'a>(inputs: &[&[u8]], start: impl Fn() -> Result<Stint<'a>> + Sync) -> Result<Vec<Stint<'a>>> {
    let first_answered = AtomicUsize::new(usize::MAX);
    let begin = |(at, input)| {
        if first_answered.load(Relaxed) < at {
            return None;
        }
        let stint = start().and_then(|mut stint| stint.answer(&[input]).map(|()| stint));
        if stint.as_ref().is_ok_and(|stint| stint.instance.is_ok()) {
            first_answered.fetch_min(at, Relaxed);
        }
        Some(stint)
    };
    let ahead = &inputs[..inputs.len().min(rayon::current_num_threads())];
    let begun: Vec<_> = ahead.par_iter().copied().enumerate().map(begin).collect();
    begun.into_iter().take(first_answered.into_inner().saturating_add(1)).flatten().collect()
}

impl<'a> Stint<'a> {
    fn new(program: &InstancePre<Host>, longest_input: usize, limits: &'a Limits) -> Result<Self> {
        let instance = Instance::new(program, longest_input)?;
        Ok(Self { instance, limits, answers: Vec::new(), lengths: Vec::new(), most_work: 0 })
    }

    /// Goes on through `inputs`, which start with its first, until one fails.
    fn answer(&mut self, inputs: &[&[u8]]) -> Result<()> {
        let Ok(instance) = &mut self.instance else { return Ok(()) };
        for input in &inputs[self.lengths.len()..] {
            let length = instance.call(input, self.limits, &mut self.answers)?;
            self.most_work = self.most_work.max(self.limits.fuel - instance.store.get_fuel().doing("read the fuel")?);
            match length {
                Ok(length) => self.lengths.push(length),
                Err(failure) => {
                    self.instance = Err(failure);
                    break;
                }
            }
        }
        Ok(())
    }

    fn add_to(self, batch: &mut Batch) {
        let mut answers = Bytes::from(self.answers);
        let answers = self.lengths.into_iter().map(|length| Ok(answers.split_to(length)));
        batch.outcomes.extend(answers.chain(self.instance.err().map(Err)));
        batch.most_work = batch.most_work.max(self.most_work);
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

    /// Adds its answer to `answers`, and gives its length.
    fn call(&mut self, input: &[u8], limits: &Limits, answers: &mut Vec<u8>) -> Result<Result<usize, Failure>> {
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
        Ok(answer.map(|answer| answers.extend_from_slice(answer)).map(|()| length).ok_or(Failure::WrongType))
    }
}
