//! Runs a version as a sandboxed process, under the CPU-time and wall-clock backstops.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use nxlab_core::error::{Doing, Result};

use super::channel::{self, Channel, tag};
use super::marshalled::MarshalledVersion;
use super::start::{InterpreterStarter, Starters, start_program};
use super::watch::{CHANNEL_USE, ProcessRun, watch};
use super::{Batch, Budget, Failure, Limits, LoadResult, LoadedVersion, MAX_MEMORY_BYTES, Outcome, Substrate, script};
use crate::cache::CachedFile;
use crate::language::{Artifact, Binding, Platform, VersionBuilder};
use crate::sandbox::Sandbox;

/// A driver that has several batches writes hundreds of answers at once. Where those take longer than this, a new process
/// for each batch adds little.
const MAX_TIME_BETWEEN_WRITES: Duration = Duration::from_millis(100);
/// A driver holds all its inputs at once.
const MAX_BYTES_OF_BATCHES: usize = 64 << 20;

/// The native substrate of a compiled language.
pub struct NativeProgramSubstrate<'a> {
    pub builder: Arc<VersionBuilder<'a>>,
    pub sandbox: &'a Sandbox,
}

/// The native substrate of an interpreted language.
pub struct NativeScriptSubstrate<'a> {
    pub starters: Starters<'a>,
    /// The time allowed for starting the interpreter and running a version's top level.
    pub max_load_time: Duration,
}

pub struct NativeProgram<'a> {
    pub sandbox: &'a Sandbox,
    pub executable: CachedFile,
}

struct NativeScript<'a> {
    starter: Arc<InterpreterStarter<'a>>,
    max_load_time: Duration,
    job: Vec<u8>,
    /// The script loads if its top level fits in this much memory.
    load_memory_bytes: u64,
}

impl Substrate for NativeProgramSubstrate<'_> {
    fn load(&self, source: &str, binding: &Binding) -> Result<LoadResult<'_>> {
        Ok(match self.builder.build(source, binding, Artifact::Program(Platform::Native))? {
            Ok(executable) => LoadResult::Ready(Box::new(NativeProgram { sandbox: self.sandbox, executable })),
            Err(rejection) => LoadResult::Rejected(rejection),
        })
    }
}

impl Substrate for NativeScriptSubstrate<'_> {
    fn startup_fault(&self) -> Option<String> {
        self.starters.of(None).ok()?.startup_fault()
    }

    fn load(&self, source: &str, binding: &Binding) -> Result<LoadResult<'_>> {
        let script = self.script(source, binding)?;
        let budget = Budget { interpreter_memory_bytes: script.load_memory_bytes, ..Limits::DEFAULT.budget() };
        let run = script.run_process(&[], &budget)?;
        let top_level = match run.frames.into_iter().next() {
            Some(frame) => Ok((frame.tag, frame.bytes)),
            None => Err(run.failure.unwrap_or(Failure::Exit)),
        };
        match script::rejection(top_level) {
            Some(rejection) => Ok(LoadResult::Rejected(rejection)),
            None => self.load_unchecked(source, binding),
        }
    }

    fn load_unchecked(&self, source: &str, binding: &Binding) -> Result<LoadResult<'_>> {
        let script = self.script(source, binding)?;
        let Some(binding) = binding.marshalled() else {
            return Ok(LoadResult::Ready(Box::new(script)));
        };
        let marshalled = self.script(source, &binding)?;
        Ok(LoadResult::Ready(Box::new(MarshalledVersion::new(marshalled, script, &binding.signature))))
    }
}

impl NativeScriptSubstrate<'_> {
    fn script(&self, source: &str, binding: &Binding) -> Result<NativeScript<'_>> {
        let is_of_a_benchmark = binding.signature.rules.benchmark_reading.is_some();
        let usual_bytes = Limits::DEFAULT.budget().interpreter_memory_bytes;
        let load_memory_bytes = if is_of_a_benchmark { MAX_MEMORY_BYTES } else { usual_bytes };
        let starter = self.starters.of(binding.module.as_ref().and_then(|module| module.project.as_ref()))?;
        let job = script::job(source, binding);
        Ok(NativeScript { starter, max_load_time: self.max_load_time, job, load_memory_bytes })
    }
}

impl LoadedVersion for NativeProgram<'_> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        run_in_processes(inputs, budget, channel::outcome, |rest, budget| {
            let channel = Channel::new(rest, budget).doing(CHANNEL_USE)?;
            let process = start_program(self.sandbox, Path::new(&self.executable), &channel)?;
            watch(process, &channel, budget, None)
        })
    }
}

impl LoadedVersion for NativeScript<'_> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        run_in_processes(inputs, budget, script::outcome, |rest, budget| {
            let mut run = self.run_process(rest, budget)?;
            let has_loaded = run.frames.first().is_some_and(|top_level| top_level.tag == tag::VALUE);
            if !has_loaded && budget.interpreter_memory_bytes < self.load_memory_bytes {
                // No input can run in this little memory, so trying one uses up the budget.
                let unfinished_cost = budget.pause_after;
                return Ok(ProcessRun { frames: Vec::new(), failure: Some(Failure::Memory), unfinished_cost });
            }
            if !has_loaded {
                return Err(script::failed_to_load_again());
            }
            run.frames.remove(0);
            Ok(run)
        })
    }

    fn starts_slowly(&self) -> bool {
        self.starter.interpreter.takes_several_batches
    }

    fn run_batches(&self, inputs: &[&[u8]], batch: usize, budget: &Budget) -> Result<Option<Vec<Bytes>>> {
        if inputs.iter().map(|input| input.len()).sum::<usize>() > MAX_BYTES_OF_BATCHES {
            return Ok(None);
        }
        let run = self.run_process(inputs, &Budget { batch: Some(batch), time: MAX_TIME_BETWEEN_WRITES, ..*budget })?;
        let is_whole = run.frames.len() == 1 + inputs.len() && run.frames.iter().all(|frame| frame.tag == tag::VALUE);
        Ok(is_whole.then(|| run.frames.into_iter().skip(1).map(|frame| frame.bytes).collect()))
    }
}

impl NativeScript<'_> {
    /// The first frame of the result is that of the script's top level.
    fn run_process(&self, inputs: &[&[u8]], budget: &Budget) -> Result<ProcessRun> {
        let Self { starter, max_load_time, .. } = self;
        let job_and_inputs = [&[self.job.as_slice()], inputs].concat();
        let (process, channel) = starter.start(&job_and_inputs, budget)?;
        let mut run = watch(process, &channel, budget, Some(*max_load_time))?;
        if starter.interpreter.aborts_when_full && matches!(run.failure, Some(Failure::Stack | Failure::Abort)) {
            run.failure = Some(Failure::Memory);
        }
        Ok(run)
    }
}

/// Starts a process on the inputs that are left, until none are.
fn run_in_processes(
    inputs: &[&[u8]],
    budget: &Budget,
    outcome_of_frame: impl Fn(u8, Bytes) -> Outcome,
    run_process: impl Fn(&[&[u8]], &Budget) -> Result<ProcessRun>,
) -> Result<Batch> {
    let mut batch = Batch::for_inputs(inputs);
    while let Some(rest) = batch.rest(inputs, budget) {
        let run = run_process(rest, &Budget { pause_after: batch.until_pause(budget), ..*budget })?;
        let answered = run.frames.into_iter().map(|frame| (outcome_of_frame(frame.tag, frame.bytes), frame.cost));
        let failed = run.failure.map(|failure| (Err(failure), run.unfinished_cost));
        for (position, (outcome, cost)) in answered.chain(failed).enumerate() {
            // The next process starts with this input, and shows whether the input alone fills the memory.
            if position > 0 && outcome == Err(Failure::Memory) {
                break;
            }
            batch.push(outcome, cost);
        }
    }
    Ok(batch)
}
