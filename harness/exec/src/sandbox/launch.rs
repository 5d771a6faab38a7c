//! Starts a program without copying the lab's address space.
//!
//! `Command::pre_exec` forks, which takes time in proportion to the lab's memory. With a process for each batch, a
//! large battery then costs its size squared. Here the child borrows the memory instead, as in `posix_spawn`.

use std::ffi::{CString, OsStr, c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use rustix::process::{Pid, WaitOptions, waitpid};

const CHILD_STACK_BYTES: usize = 256 << 10;

/// A program to start.
pub struct Launch {
    /// Only the program's path, its arguments, the variables set on it and its folder count.
    pub command: Command,
    /// The program's first argument, in place of its path.
    pub name: Option<&'static str>,
    /// This file takes the standard error. All other output is dropped.
    pub log: Option<File>,
}

/// All that the child needs, since it may not allocate.
struct ChildState<'a> {
    program: CString,
    arguments: Vec<*const c_char>,
    variables: Vec<*const c_char>,
    folder: Option<CString>,
    /// The descriptors that become its standard input, output and error.
    streams: [c_int; 3],
    prepare: &'a dyn Fn() -> io::Result<()>,
    /// The child writes here why it could not execute the program.
    error: Option<io::Error>,
}

/// Turns a system call's negative result into its error.
pub fn check(returned: impl Into<libc::c_long>) -> io::Result<()> {
    if returned.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

impl Launch {
    /// Starts a child that calls `prepare` and then executes the program.
    ///
    /// # Safety
    ///
    /// `prepare` runs in the child, on the lab's memory. It may only make system calls.
    pub(super) unsafe fn start(&self, prepare: &dyn Fn() -> io::Result<()>) -> io::Result<Pid> {
        // The child's state points into these three, so they must live until it has executed.
        let arguments = self.arguments()?;
        let variables = self.variables()?;
        let dev_null = File::options().read(true).write(true).open("/dev/null")?;

        let stderr = self.log.as_ref().unwrap_or(&dev_null);
        let folder = match self.command.get_current_dir() {
            Some(folder) => Some(c_string(folder.as_os_str())?),
            None => None,
        };
        let mut child = ChildState {
            program: c_string(self.command.get_program())?,
            arguments: null_terminated_pointers(&arguments),
            variables: null_terminated_pointers(&variables),
            folder,
            streams: [dev_null.as_raw_fd(), dev_null.as_raw_fd(), stderr.as_raw_fd()],
            prepare,
            error: None,
        };

        // The items are `u128` so that the stack is aligned to 16 bytes.
        let mut stack = Vec::<u128>::with_capacity(CHILD_STACK_BYTES / size_of::<u128>());
        let stack_top = stack.spare_capacity_mut().as_mut_ptr_range().end;
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: this thread sleeps until the child has executed or ended, so all that the child borrows outlives it.
        let id = unsafe { libc::clone(run_child, stack_top.cast(), flags, (&raw mut child).cast()) };
        check(id)?;
        let id = Pid::from_raw(id).expect("a child's id is positive");
        if let Some(error) = child.error {
            waitpid(Some(id), WaitOptions::empty())?;
            return Err(error);
        }
        Ok(id)
    }

    fn arguments(&self) -> io::Result<Vec<CString>> {
        let name = self.name.map_or(self.command.get_program(), OsStr::new);
        [name].into_iter().chain(self.command.get_args()).map(c_string).collect()
    }

    /// Each variable is spelt `NAME=value`.
    fn variables(&self) -> io::Result<Vec<CString>> {
        let mut variables = Vec::new();
        for (name, value) in self.command.get_envs() {
            if let Some(value) = value {
                variables.push(c_string(&[name, value].join(OsStr::new("=")))?);
            }
        }
        Ok(variables)
    }
}

fn c_string(text: &OsStr) -> io::Result<CString> {
    Ok(CString::new(text.as_bytes())?)
}

fn null_terminated_pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}

extern "C" fn run_child(child: *mut c_void) -> c_int {
    // SAFETY: `start` passes a `ChildState` that it owns, and sleeps meanwhile.
    let child = unsafe { &mut *child.cast::<ChildState>() };
    child.error = child.execute().err();
    1
}

impl ChildState<'_> {
    /// Returns only if it fails.
    fn execute(&self) -> io::Result<()> {
        // SAFETY: the strings and the lists end in a null.
        unsafe {
            // Rust ignores this signal, and a program would inherit that.
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            for (standard_stream, descriptor) in (0..).zip(self.streams) {
                check(libc::dup2(descriptor, standard_stream))?;
            }
            if let Some(folder) = &self.folder {
                check(libc::chdir(folder.as_ptr()))?;
            }
            (self.prepare)()?;
            check(libc::execve(self.program.as_ptr(), self.arguments.as_ptr(), self.variables.as_ptr()))
        }
    }
}
