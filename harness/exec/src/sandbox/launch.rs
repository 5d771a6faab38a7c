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

use itertools::Itertools;
use rustix::process::{Pid, WaitOptions, waitpid};

const CHILD_STACK_BYTES: usize = 256 << 10;

pub struct Launch {
    /// Only its program's path, its arguments, the variables set on it and its folder count.
    pub command: Command,
    /// Its first argument, in place of the path.
    pub name: Option<&'static str>,
    /// Takes its standard error. All other output is dropped.
    pub log: Option<File>,
}

/// All that the child needs, since it may not allocate.
struct Child<'a> {
    program: CString,
    arguments: Vec<*const c_char>,
    variables: Vec<*const c_char>,
    folder: Option<CString>,
    streams: [c_int; 3],
    prepare: &'a dyn Fn() -> io::Result<()>,
    error: Option<io::Error>,
}

pub fn check(returned: impl Into<libc::c_long>) -> io::Result<()> {
    if returned.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

impl Launch {
    /// # Safety
    ///
    /// `prepare` runs in the child, on the lab's memory. It may only make system calls.
    pub unsafe fn start(&self, prepare: &dyn Fn() -> io::Result<()>) -> io::Result<Pid> {
        let (command, text) = (&self.command, |text: &OsStr| CString::new(text.as_bytes()));
        let name = self.name.map_or(command.get_program(), OsStr::new);
        let arguments: Vec<CString> = [name].into_iter().chain(command.get_args()).map(text).try_collect()?;
        let variables =
            command.get_envs().filter_map(|(name, value)| Some(text(&[name, value?].join(OsStr::new("=")))));
        let variables: Vec<CString> = variables.try_collect()?;
        let pointers = |all: &[CString]| all.iter().map(|one| one.as_ptr()).chain([std::ptr::null()]).collect();
        let nothing = File::options().read(true).write(true).open("/dev/null")?;
        let mut child = Child {
            program: text(command.get_program())?,
            arguments: pointers(&arguments),
            variables: pointers(&variables),
            folder: command.get_current_dir().map(|folder| text(folder.as_os_str())).transpose()?,
            streams: [&nothing, &nothing, self.log.as_ref().unwrap_or(&nothing)].map(AsRawFd::as_raw_fd),
            prepare,
            error: None,
        };
        let mut stack = Vec::<u128>::with_capacity(CHILD_STACK_BYTES / size_of::<u128>());
        let top = stack.spare_capacity_mut().as_mut_ptr_range().end;
        // SAFETY: this thread sleeps until the child has executed or ended, so all that the child borrows outlives it.
        let id = unsafe {
            libc::clone(
                run_child,
                top.cast(),
                libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD,
                (&raw mut child).cast(),
            )
        };
        let id = check(id).map(|()| Pid::from_raw(id).expect("a child's id is positive"))?;
        child.error.map_or(Ok(id), |error| waitpid(Some(id), WaitOptions::empty()).map_err(Into::into).and(Err(error)))
    }
}

extern "C" fn run_child(child: *mut c_void) -> c_int {
    // SAFETY: `start` passes its own `Child`, and sleeps meanwhile.
    let child = unsafe { &mut *child.cast::<Child>() };
    child.error = child.execute().err();
    1
}

impl Child<'_> {
    /// Returns only if it fails.
    fn execute(&self) -> io::Result<()> {
        // SAFETY: the strings and the lists end in a null.
        unsafe {
            // Rust ignores this signal, and a program would inherit that.
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            (0..).zip(self.streams).try_for_each(|(to, from)| check(libc::dup2(from, to)))?;
            self.folder.iter().try_for_each(|folder| check(libc::chdir(folder.as_ptr())))?;
            (self.prepare)()?;
            check(libc::execve(self.program.as_ptr(), self.arguments.as_ptr(), self.variables.as_ptr()))
        }
    }
}
