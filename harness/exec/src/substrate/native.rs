//! Runs a version as a sandboxed process, under the CPU-time and wall-clock backstops.

use std::process::Command;
use std::time::Duration;

use bytes::Bytes;
use nxlab_core::error::{Doing, Result};
use nxlab_core::problem::Signature;

use super::channel::{self, Channel, tag};
use super::watch::{CHANNEL_USE, Stint, watch};
use super::{Batch, Budget, Failure, Limits, Loaded, MEMORY_BYTES, Outcome, Prepared, Substrate, script};
use crate::cache::Kept;
use crate::language::{Builder, Interpreter, Platform, Product, STACK_BYTES};
use crate::sandbox::{Launch, Process, Profile, Sandbox};

pub struct NativePrograms<'a> {
    pub builder: Builder<'a>,
    pub sandbox: &'a Sandbox,
}

pub struct NativeScripts<'a> {
    pub interpreter: Interpreter,
    pub sandbox: &'a Sandbox,
    /// For starting the interpreter and running a version's top level.
    pub most_loading: Duration,
}

struct Program<'a> {
    sandbox: &'a Sandbox,
    path: Kept,
}

struct Script<'a> {
    substrate: &'a NativeScripts<'a>,
    job: Vec<u8>,
}

impl Substrate for NativePrograms<'_> {
    fn prepare(&self, source: &str, signature: &Signature) -> Result<Prepared<'_>> {
        Ok(match self.builder.build(source, signature, Product::Program(Platform::Native))? {
            Ok(path) => Prepared::Ready(Box::new(Program { sandbox: self.sandbox, path })),
            Err(rejection) => Prepared::Rejected(rejection),
        })
    }
}

impl Substrate for NativeScripts<'_> {
    fn prepare(&self, source: &str, signature: &Signature) -> Result<Prepared<'_>> {
        let script = Script { substrate: self, job: script::job(source, signature) };
        let Stint { frames, failure } = script.stint(&[], &Limits::DEFAULT.budget())?;
        let loading = match frames.into_iter().next() {
            Some((frame, _)) => Ok((frame.kind, frame.bytes)),
            None => Err(failure.map_or(Failure::Exit, |(failure, _)| failure)),
        };
        Ok(script::rejection(loading).map_or_else(|| Prepared::Ready(Box::new(script)), Prepared::Rejected))
    }
}

impl Loaded for Program<'_> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        run_in_stints(inputs, budget, channel::outcome, |rest, budget| {
            let channel = Channel::new(rest, budget).doing(CHANNEL_USE)?;
            let process = start(self.sandbox, Command::new(&self.path), &channel, None)?;
            watch(process, &channel, budget, None)
        })
    }
}

impl Loaded for Script<'_> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        run_in_stints(inputs, budget, script::outcome, |rest, budget| {
            let mut stint = self.stint(rest, budget)?;
            if stint.frames.first().is_none_or(|(loading, _)| loading.kind != tag::VALUE) {
                return Err(script::failed_to_load_again());
            }
            stint.frames.remove(0);
            Ok(stint)
        })
    }
}

impl Script<'_> {
    /// The first frame is that of loading.
    fn stint(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Stint> {
        let NativeScripts { interpreter, sandbox, most_loading } = self.substrate;
        let channel = Channel::new(&[&[self.job.as_slice()], inputs].concat(), budget).doing(CHANNEL_USE)?;
        let mut command = Command::new(&interpreter.program);
        command.args(&interpreter.arguments).envs(interpreter.variables.iter().copied());
        let process = start(sandbox, command, &channel, Some(interpreter))?;
        let mut stint = watch(process, &channel, budget, Some(*most_loading))?;
        if let Some((failure @ (Failure::Stack | Failure::Abort), _)) = &mut stint.failure
            && interpreter.aborts_when_full
        {
            *failure = Failure::Memory;
        }
        Ok(stint)
    }
}

/// Starts a process on the inputs that are left, until none are.
fn run_in_stints(
    inputs: &[&[u8]],
    budget: &Budget,
    outcome: impl Fn(u8, Bytes) -> Outcome,
    stint: impl Fn(&[&[u8]], &Budget) -> Result<Stint>,
) -> Result<Batch> {
    let mut batch = Batch::for_inputs(inputs);
    while let Some(rest) = batch.rest(inputs, budget) {
        let Stint { frames, failure } = stint(rest, &Budget { pause_after: batch.until_pause(budget), ..*budget })?;
        let answered = frames.into_iter().map(|(frame, cost)| (outcome(frame.kind, frame.bytes), cost));
        let failed = failure.map(|(failure, cost)| (Err(failure), cost));
        for (position, (outcome, cost)) in answered.chain(failed).enumerate() {
            // The next process starts with this input, and shows whether the lack of memory is its own.
            if position > 0 && outcome == Err(Failure::Memory) {
                break;
            }
            batch.push(outcome, cost);
        }
    }
    Ok(batch)
}

fn start(
    sandbox: &Sandbox,
    mut command: Command,
    channel: &Channel,
    interpreter: Option<&Interpreter>,
) -> Result<Process> {
    command.current_dir("/");
    let profile = Profile::Running {
        runtime: interpreter.map(|interpreter| interpreter.readable.as_slice()),
        channel: channel.descriptor(),
        channel_as: channel::DESCRIPTOR,
        memory_bytes: MEMORY_BYTES as u64 + interpreter.map_or(0, |interpreter| interpreter.spare_bytes),
        stack_bytes: STACK_BYTES as u64,
    };
    sandbox.spawn(Launch { command, name: interpreter.is_none().then_some("version"), log: None }, profile)
}
