//! Starts the confined process in which a version runs natively.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use nxlab_core::error::{Doing, Result};
use nxlab_core::text::excerpt;

use super::channel::{self, Channel};
use super::watch::CHANNEL_USE;
use super::{Budget, MAX_MEMORY_BYTES, MEMORY_BYTES};
use crate::language::{NativeInterpreter, Project, STACK_BYTES};
use crate::sandbox::{ForkServer, Launch, Process, Profile, Sandbox};

const MAX_IDLE_RUN: Duration = Duration::from_secs(30);

/// What an interpreter may read is fixed when it starts, so each project needs a starter of its own.
pub struct Starters<'a> {
    usual: Arc<InterpreterStarter<'a>>,
    of_projects: Mutex<HashMap<Vec<PathBuf>, Arc<InterpreterStarter<'a>>>>,
}

/// Gives each run of a script an interpreter that no version has touched.
pub struct InterpreterStarter<'a> {
    pub interpreter: NativeInterpreter,
    sandbox: &'a Sandbox,
    /// Without these, each run starts the interpreter anew.
    fork_arguments: Option<[String; 3]>,
    warm_interpreters: Mutex<HashMap<ThreadId, Arc<WarmInterpreter>>>,
}

/// One thread's fork server. The thread runs one copy at a time, so they can all have the same memory as their channel.
struct WarmInterpreter {
    server: ForkServer,
    memory: File,
}

pub fn start_program(sandbox: &Sandbox, executable: &Path, channel: &Channel) -> Result<Process> {
    let mut command = Command::new(executable);
    command.current_dir("/");
    let profile = Profile::Running {
        runtime: None,
        fork_requests: None,
        channel: channel.descriptor(),
        channel_as: channel::DESCRIPTOR,
        memory_bytes: MEMORY_BYTES as u64,
        stack_bytes: STACK_BYTES as u64,
    };
    sandbox.spawn(Launch { command, name: Some("version"), log: None }, profile)
}

impl<'a> Starters<'a> {
    pub fn new(interpreter: NativeInterpreter, sandbox: &'a Sandbox) -> Self {
        Self { usual: Arc::new(InterpreterStarter::new(interpreter, sandbox)), of_projects: Mutex::default() }
    }

    pub fn of(&self, project: Option<&Project>) -> Result<Arc<InterpreterStarter<'a>>> {
        let Some(project) = project else { return Ok(self.usual.clone()) };
        let mut all = self.of_projects.lock().unwrap_or_else(PoisonError::into_inner);
        let key = project.interpreter_key();
        if !all.contains_key(&key) {
            let starter = InterpreterStarter::new(project.interpreter(&self.usual.interpreter)?, self.usual.sandbox);
            all.insert(key.clone(), Arc::new(starter));
        }
        Ok(all[&key].clone())
    }
}

impl<'a> InterpreterStarter<'a> {
    fn new(interpreter: NativeInterpreter, sandbox: &'a Sandbox) -> Self {
        let fork_arguments = if interpreter.can_fork { sandbox.fork_arguments() } else { None };
        Self { interpreter, sandbox, fork_arguments, warm_interpreters: Mutex::default() }
    }

    /// Returns a process that is running these inputs, and its channel.
    pub fn start(&self, inputs: &[&[u8]], budget: &Budget) -> Result<(Process, Channel)> {
        let memory_bytes = budget.interpreter_memory_bytes + self.interpreter.spare_bytes;
        if self.fork_arguments.is_none() {
            let channel = Channel::new(inputs, budget).doing(CHANNEL_USE)?;
            return Ok((self.spawn(channel.descriptor(), None, memory_bytes)?, channel));
        }
        let warm = self.warm_interpreter()?;
        let channel = Channel::reusing(&warm.memory, inputs, budget).doing(CHANNEL_USE)?;
        Ok((warm.server.fork(memory_bytes)?, channel))
    }

    /// Returns this thread's, which it starts the first time.
    fn warm_interpreter(&self) -> Result<Arc<WarmInterpreter>> {
        let thread = thread::current().id();
        let mut all = self.warm_interpreters.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(warm) = all.get(&thread) {
            return Ok(warm.clone());
        }
        let memory = channel::shared_memory().doing(CHANNEL_USE)?;
        let max_bytes = MAX_MEMORY_BYTES + self.interpreter.spare_bytes;
        let server = ForkServer::start(|requests| self.spawn(memory.as_fd(), Some(requests), max_bytes))?;
        let warm = Arc::new(WarmInterpreter { server, memory });
        all.insert(thread, warm.clone());
        Ok(warm)
    }

    /// Returns what the interpreter says in the sandbox, if it fails there even with nothing to run.
    pub fn startup_fault(&self) -> Option<String> {
        let mut log = channel::shared_memory().ok()?;
        let mut command = self.interpreter.command();
        command.args(self.interpreter.idle_arguments);
        let launch = Launch { command, name: None, log: Some(log.try_clone().ok()?) };
        let memory_bytes = MEMORY_BYTES as u64 + self.interpreter.spare_bytes;
        let status = self.confine(launch, log.as_fd(), None, memory_bytes).ok()?.wait(MAX_IDLE_RUN).ok()??;
        if status.success() {
            return None;
        }
        let mut said = String::new();
        log.rewind().and_then(|()| log.read_to_string(&mut said)).ok()?;
        let program = self.interpreter.program.display();
        Some(format!("{program} doesn't start in the sandbox ({status}): {}", excerpt(said.trim(), 1000)))
    }

    fn spawn(&self, channel: BorrowedFd, fork_requests: Option<BorrowedFd>, memory_bytes: u64) -> Result<Process> {
        let mut command = self.interpreter.command();
        command.args(&self.interpreter.arguments).args(self.fork_arguments.iter().flatten());
        self.confine(Launch { command, name: None, log: None }, channel, fork_requests, memory_bytes)
    }

    fn confine(
        &self,
        launch: Launch,
        channel: BorrowedFd,
        fork_requests: Option<BorrowedFd>,
        memory_bytes: u64,
    ) -> Result<Process> {
        let profile = Profile::Running {
            runtime: Some(&self.interpreter.readable),
            fork_requests,
            channel,
            channel_as: channel::DESCRIPTOR,
            memory_bytes,
            stack_bytes: STACK_BYTES as u64,
        };
        self.sandbox.spawn(launch, profile)
    }
}
