//! A warm interpreter that forks a copy of itself for each run, and never runs a version itself.
//!
//! It is confined like any interpreter, except that it may fork. Each copy applies a second filter that takes that
//! away, and is the lab's own child. drivers/python/forking.py is the other half.

use std::io::{Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use nxlab_core::error::{Doing, Error, Result};
use rustix::process::Pid;

use super::{Process, Sandbox, require_memory};

/// Only a copy that is ended from outside before it has answered makes the lab wait this long.
const MAX_WAIT: Duration = Duration::from_secs(120);
const ACTION: &str = "talk to an interpreter";

/// The server and its copies end with the thread that started it, so only that thread may use it.
pub struct ForkServer {
    _server: Process,
    socket: UnixStream,
}

impl Sandbox {
    /// The arguments that make a driver a fork server. There are none on a system without seccomp.
    pub fn fork_arguments(&self) -> Option<[String; 3]> {
        let mut instructions = Vec::new();
        for instruction in &self.filters.as_ref()?.after_forking {
            instructions.extend(instruction.code.to_ne_bytes());
            instructions.extend([instruction.jt, instruction.jf]);
            instructions.extend(instruction.k.to_ne_bytes());
        }
        Some(["--fork".to_owned(), libc::SYS_clone.to_string(), hex::encode(instructions)])
    }
}

impl ForkServer {
    /// `spawn` starts the server, with the descriptor that it is given as its `fork_requests`.
    pub fn start(spawn: impl FnOnce(BorrowedFd) -> Result<Process>) -> Result<Self> {
        let (socket, servers_end) = UnixStream::pair().doing(ACTION)?;
        socket.set_read_timeout(Some(MAX_WAIT)).doing(ACTION)?;
        Ok(Self { _server: spawn(servers_end.as_fd())?, socket })
    }

    /// Returns a copy that is fully confined, and about to read its channel. It can't have more memory than the server.
    pub fn fork(&self, memory_bytes: u64) -> Result<Process> {
        require_memory(memory_bytes)?;
        let mut answer = [0; 4];
        let exchange =
            (&self.socket).write_all(&memory_bytes.to_le_bytes()).and_then(|()| (&self.socket).read_exact(&mut answer));
        match (exchange, Pid::from_raw(i32::from_le_bytes(answer))) {
            (Ok(()), Some(id)) => Ok(Process::new(id, None)),
            _ => Err(Error::lab(
                "the interpreter could not start a process for a version",
                "check that the machine has memory and processes to spare, and that the cache folder (NXLAB_CACHE) \
                 allows programs to run. Then run again to resume",
            )),
        }
    }
}
