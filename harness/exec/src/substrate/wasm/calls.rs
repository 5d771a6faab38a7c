//! Calls a compiled version on a batch, with a new instance after each failure.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use nxlab_core::error::{Doing, Result};
use rayon::prelude::*;
use wasmtime::{InstancePre, Memory, Store, Trap, TypedFunc};

use super::{HostState, failure_of, new_store};
use crate::substrate::batch::time_of;
use crate::substrate::{Batch, Budget, Failure, LoadedVersion};

/// The fuel for starting an instance, which is apart from any call's budget.
const START_FUEL: u64 = 1_000_000_000;

/// What one instance does, up to its first failure.
struct InstanceRun<'a> {
    /// The instance, or the failure that ended it.
    instance: Result<ProgramInstance, Failure>,
    budget: &'a Budget,
    /// The answers so far, one after another.
    answers: Vec<u8>,
    answer_lengths: Vec<usize>,
    /// The cost of each call, the one that failed included.
    costs: Vec<Duration>,
}

struct ProgramInstance {
    store: Store<HostState>,
    exports: ProgramExports,
}

struct ProgramExports {
    memory: Memory,
    /// Answers the input at `input_address`. The result's high half is the answer's address, and its low half the
    /// answer's length.
    answer: TypedFunc<(), u64>,
    input_address: usize,
}

impl LoadedVersion for InstancePre<HostState> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let longest_input = inputs.iter().map(|input| input.len()).max().unwrap_or(0);
        let start = || InstanceRun::new(self, longest_input, budget);
        let mut batch = Batch::for_inputs(inputs);
        let mut follows_a_time_out = false;
        while let Some(rest) = batch.rest(inputs, budget) {
            let runs = if follows_a_time_out { start_in_parallel(rest, start)? } else { vec![start()?] };
            for mut run in runs {
                // The number of threads must not decide where the batch ends.
                let Some(rest) = batch.rest(inputs, budget) else { break };
                run.answer(rest, batch.until_pause(budget))?;
                follows_a_time_out = matches!(run.instance, Err(Failure::Fuel));
                run.add_to(&mut batch);
            }
        }
        Ok(batch)
    }
}

/// A call after a failure starts afresh, so while time-outs follow one another, idle threads can take the next ones.
/// Returns a run for each of the first few inputs. All but the last have failed on theirs.
fn start_in_parallel<'a>(
    inputs: &[&[u8]],
    start: impl Fn() -> Result<InstanceRun<'a>> + Sync,
) -> Result<Vec<InstanceRun<'a>>> {
    let first_answered = AtomicUsize::new(usize::MAX);
    let run_one = |index: usize, input: &[u8]| -> Result<Option<InstanceRun<'a>>> {
        if first_answered.load(Relaxed) < index {
            return Ok(None);
        }
        let mut run = start()?;
        run.answer(&[input], Duration::MAX)?;
        if run.instance.is_ok() {
            first_answered.fetch_min(index, Relaxed);
        }
        Ok(Some(run))
    };
    let ahead = &inputs[..inputs.len().min(rayon::current_num_threads())];
    let results: Vec<_> = ahead.par_iter().enumerate().map(|(index, input)| run_one(index, input)).collect();

    // The inputs after the first answer belong to the instance that gave it, so their runs are dropped.
    let usable = first_answered.into_inner().saturating_add(1);
    let mut runs = Vec::new();
    for result in results.into_iter().take(usable) {
        runs.extend(result?);
    }
    Ok(runs)
}

impl<'a> InstanceRun<'a> {
    fn new(program: &InstancePre<HostState>, longest_input: usize, budget: &'a Budget) -> Result<Self> {
        let instance = ProgramInstance::new(program, longest_input)?;
        Ok(Self { instance, budget, answers: Vec::new(), answer_lengths: Vec::new(), costs: Vec::new() })
    }

    /// Goes on through `inputs`, which start with this run's first, until one fails or the run has cost more than
    /// `pause_after`.
    fn answer(&mut self, inputs: &[&[u8]], pause_after: Duration) -> Result<()> {
        let Ok(instance) = &mut self.instance else { return Ok(()) };
        let mut total_cost: Duration = self.costs.iter().sum();
        for input in &inputs[self.answer_lengths.len()..] {
            if total_cost > pause_after {
                break;
            }
            let failure = match instance.call(input, self.budget)? {
                Ok(answer) => {
                    self.answers.extend_from_slice(answer);
                    self.answer_lengths.push(answer.len());
                    None
                }
                Err(failure) => Some(failure),
            };
            let fuel_left = instance.store.get_fuel().doing("read the fuel")?;
            let cost = time_of(self.budget.fuel - fuel_left);
            total_cost += cost;
            self.costs.push(cost);
            if let Some(failure) = failure {
                self.instance = Err(failure);
                break;
            }
        }
        Ok(())
    }

    fn add_to(self, batch: &mut Batch) {
        let answered = self.answer_lengths.len();
        let mut answers = Bytes::from(self.answers);
        for (&length, &cost) in self.answer_lengths.iter().zip(&self.costs) {
            batch.push(Ok(answers.split_to(length)), cost);
        }
        match self.instance {
            Ok(_) => {}
            // The next instance starts with this input, and shows whether the input alone fills the memory.
            Err(Failure::Memory) if answered > 0 => {}
            // An instance that failed to start has made no call, and so has no cost.
            Err(failure) => batch.push(Err(failure), self.costs.get(answered).copied().unwrap_or_default()),
        }
    }
}

impl ProgramInstance {
    fn new(program: &InstancePre<HostState>, longest_input: usize) -> Result<Result<Self, Failure>> {
        let mut store = new_store(program.module().engine());
        Ok(match instantiate(program, &mut store, longest_input) {
            Ok(exports) => Ok(Self { store, exports }),
            Err(error) => Err(failure_of(error, store.data_mut())?),
        })
    }

    /// The answer is borrowed from the instance's memory.
    fn call(&mut self, input: &[u8], budget: &Budget) -> Result<Result<&[u8], Failure>> {
        let ProgramExports { memory, answer, input_address } = &self.exports;
        self.store.data_mut().failure = None;
        self.store.set_fuel(budget.fuel).doing("set the fuel")?;
        if memory.write(&mut self.store, *input_address, input).is_err() {
            return Ok(Err(Failure::Stack));
        }
        let address_and_length = match answer.call(&mut self.store, ()) {
            Ok(result) => result,
            Err(error) => return Ok(Err(failure_of(error, self.store.data_mut())?)),
        };
        let address = (address_and_length >> 32) as usize;
        let length = address_and_length as u32 as usize;
        if length > budget.answer_bytes {
            return Ok(Err(Failure::Output));
        }
        Ok(memory.data(&self.store).get(address..address + length).ok_or(Failure::WrongType))
    }
}

/// Starts the driver, and has it reserve room for the longest input.
fn instantiate(
    program: &InstancePre<HostState>,
    store: &mut Store<HostState>,
    longest_input: usize,
) -> wasmtime::Result<ProgramExports> {
    store.set_fuel(START_FUEL)?;
    let instance = program.instantiate(&mut *store)?;
    let start = instance.get_typed_func::<(), ()>(&mut *store, "nxlab_start")?;
    start.call(&mut *store, ())?;
    let reserve = instance.get_typed_func::<u32, u32>(&mut *store, "nxlab_reserve")?;
    let input_address = reserve.call(&mut *store, u32::try_from(longest_input)?)? as usize;
    let memory = instance.get_memory(&mut *store, "memory").ok_or(Trap::MemoryOutOfBounds)?;
    let answer = instance.get_typed_func(&mut *store, "nxlab_answer")?;
    Ok(ProgramExports { memory, answer, input_address })
}
