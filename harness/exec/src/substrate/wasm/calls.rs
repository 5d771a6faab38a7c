//! Calls a compiled version on a batch, with a new instance after each failure.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use nxlab_core::error::{Doing, Result};
use rayon::prelude::*;
use wasmtime::{InstancePre, Memory, Store, Trap, TypedFunc};

use super::{Host, LOADING_FUEL, failure_of, new_store};
use crate::substrate::batch::time_of;
use crate::substrate::{Batch, Budget, Failure, Loaded};

/// What one instance does, up to its first failure.
struct Stint<'a> {
    instance: Result<Instance, Failure>,
    budget: &'a Budget,
    /// One after another.
    answers: Vec<u8>,
    lengths: Vec<usize>,
    /// One for each call, the one that failed included.
    costs: Vec<Duration>,
}

struct Instance {
    store: Store<Host>,
    memory: Memory,
    answer: TypedFunc<(), u64>,
    input_address: usize,
}

impl Loaded for InstancePre<Host> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let longest_input = inputs.iter().map(|input| input.len()).max().unwrap_or(0);
        let start = || Stint::new(self, longest_input, budget);
        let mut batch = Batch::for_inputs(inputs);
        let mut follows_a_time_out = false;
        while let Some(rest) = batch.rest(inputs, budget) {
            let begun = if follows_a_time_out { begin_each(rest, start)? } else { vec![start()?] };
            for mut stint in begun {
                // The number of threads must not decide where the batch ends.
                let Some(rest) = batch.rest(inputs, budget) else { break };
                stint.answer(rest, batch.until_pause(budget))?;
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
        let stint = start().and_then(|mut stint| stint.answer(&[input], Duration::MAX).map(|()| stint));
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
    fn new(program: &InstancePre<Host>, longest_input: usize, budget: &'a Budget) -> Result<Self> {
        let instance = Instance::new(program, longest_input)?;
        Ok(Self { instance, budget, answers: Vec::new(), lengths: Vec::new(), costs: Vec::new() })
    }

    /// Goes on through `inputs`, which start with its first, until one fails or it has cost more than `pause_after`.
    fn answer(&mut self, inputs: &[&[u8]], pause_after: Duration) -> Result<()> {
        let Ok(instance) = &mut self.instance else { return Ok(()) };
        let mut total_cost: Duration = self.costs.iter().sum();
        for input in &inputs[self.lengths.len()..] {
            if total_cost > pause_after {
                break;
            }
            let length = instance.call(input, self.budget, &mut self.answers)?;
            let cost = time_of(self.budget.fuel - instance.store.get_fuel().doing("read the fuel")?);
            total_cost += cost;
            self.costs.push(cost);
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
        for (&length, &cost) in self.lengths.iter().zip(&self.costs) {
            batch.push(Ok(answers.split_to(length)), cost);
        }
        match self.instance {
            Ok(_) => {}
            // The next instance starts with this input, and shows whether the lack of memory is its own.
            Err(Failure::Memory) if !self.lengths.is_empty() => {}
            Err(failure) => batch.push(Err(failure), self.costs.get(self.lengths.len()).copied().unwrap_or_default()),
        }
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
    fn call(&mut self, input: &[u8], budget: &Budget, answers: &mut Vec<u8>) -> Result<Result<usize, Failure>> {
        self.store.data_mut().failure = None;
        self.store.set_fuel(budget.fuel).doing("set the fuel")?;
        if self.memory.write(&mut self.store, self.input_address, input).is_err() {
            return Ok(Err(Failure::Stack));
        }
        let (address, length) = match self.answer.call(&mut self.store, ()) {
            Ok(place) => ((place >> 32) as usize, place as u32 as usize),
            Err(error) => return failure_of(error, self.store.data_mut()).map(Err),
        };
        if length > budget.answer_bytes {
            return Ok(Err(Failure::Output));
        }
        let answer = self.memory.data(&self.store).get(address..address + length);
        Ok(answer.map(|answer| answers.extend_from_slice(answer)).map(|()| length).ok_or(Failure::WrongType))
    }
}
