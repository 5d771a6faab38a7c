//! Builds a version in the sandbox, once: results are cached by everything that goes into them.

use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::files::sha256;
use nxlab_core::problem::Signature;
use nxlab_core::text::excerpt;
use rustix::fs::{MemfdFlags, memfd_create, statvfs};
use tempfile::TempDir;

use super::compile::{self, PROGRAM_FILE, Product};
use super::toolchain::folders;
use crate::cache::{Cache, FULL_DISK_ADVICE, Kept};
use crate::language::rejection::{CompilerError, Rejection};
use crate::language::{Installation, Language};
use crate::sandbox::{COMPILER_BYTES, Launch, Profile, Sandbox, memory_ceiling};

const MAX_ERRORS: usize = 50;
const MIN_ROOM: u64 = 16 << 20;
const FULL_DISK: [&str; 2] = ["No space left on device", "Disk quota exceeded"];
const OTHER_MACHINE_FAULTS: [&str; 3] = ["Resource temporarily unavailable", "[Killed]", "[Terminated]"];

/// The program, or the compiler's objections.
pub type Built = Result<Kept, Rejection>;

#[derive(Clone)]
pub struct Builder<'a> {
    toolchain: Installation,
    sandbox: &'a Sandbox,
    cpu_seconds: u64,
    pub cache: Arc<Cache<'a>>,
}

struct Compilation {
    folder: TempDir,
    status: ExitStatus,
    stderr: String,
}

impl Compilation {
    fn errors(&self) -> Vec<CompilerError> {
        compile::errors(&self.stderr).into_iter().take(MAX_ERRORS).collect()
    }

    /// Whether it failed, and not through errors that each point at a file.
    fn is_unexplained(&self) -> bool {
        let errors = self.errors();
        let are_located = !errors.is_empty() && errors.iter().all(|error| error.file.is_some());
        !(self.status.success() || (self.status.code() == Some(1) && are_located))
    }

    fn ran_out_of_time(&self) -> bool {
        self.status.signal() == Some(libc::SIGXCPU)
    }

    /// A linker that maps its output dies of a full disk without a word.
    fn lacked_room(&self) -> bool {
        let disk = statvfs(self.folder.path()).ok().filter(|disk| disk.f_blocks > 0);
        disk.is_some_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < MIN_ROOM)
            || FULL_DISK.iter().any(|words| self.stderr.contains(words))
    }
}

impl<'a> Builder<'a> {
    pub fn new(
        toolchain: Installation,
        sandbox: &'a Sandbox,
        cpu_seconds: u64,
        listener: Listener<'a>,
    ) -> Result<Self> {
        Ok(Self { toolchain, sandbox, cpu_seconds, cache: Cache::open(listener)?.into() })
    }

    pub fn build(&self, source: &str, signature: &Signature, product: Product) -> Result<Built> {
        let files = compile::files(source, signature, product);
        let command = compile::command(&self.toolchain, product);
        let key = sha256(format!(
            "{:?}",
            (&self.toolchain.identity, command, self.cpu_seconds, self.sandbox.lacks(), &files)
        ));
        if let Some(built) = self.cache.recall(&key) {
            return Ok(built);
        }
        // The code is blamed only once the machine is ruled out, and a fault of the machine may have passed since.
        let attempt = || {
            let compilation = self.compile(&files, product)?;
            compilation.is_unexplained().then(|| self.rule_out_the_machine(&compilation, product)).transpose()?;
            Ok(compilation)
        };
        let first: Compilation = attempt()?;
        let compilation = if first.is_unexplained() && !first.ran_out_of_time() { attempt()? } else { first };
        match compilation.status.success() {
            true => self.cache.keep(&key, Ok(&compilation.folder.path().join(PROGRAM_FILE))),
            false => self.cache.keep(&key, Err(self.rejection(&compilation))),
        }
    }

    fn compile(&self, files: &[(&str, String)], product: Product) -> Result<Compilation> {
        const LOG_USE: &str = "take the compiler's messages";
        let folder = self.cache.folder_with(files)?;
        // In memory, or a full disk would swallow the very message that tells of it.
        let mut log = File::from(memfd_create("stderr", MemfdFlags::CLOEXEC).doing(LOG_USE)?);
        let mut command = compile::command(&self.toolchain, product);
        command.current_dir(folder.path());
        let launch = Launch { command, name: None, log: Some(log.try_clone().doing(LOG_USE)?) };
        let profile = Profile::Compiling {
            toolchain: &folders(&self.toolchain),
            folder: folder.path(),
            cpu_seconds: self.cpu_seconds,
        };
        let patience = Duration::from_secs(300 + 20 * self.cpu_seconds);
        let status = self.sandbox.spawn(launch, profile)?.wait(patience)?;
        let status = status.ok_or_else(|| {
            Error::lab("the compiler got too little CPU time to finish", "run again when the machine is less busy")
        })?;
        let mut stderr = Vec::new();
        log.rewind().and_then(|()| log.read_to_end(&mut stderr)).doing(LOG_USE)?;
        Ok(Compilation { folder, status, stderr: String::from_utf8_lossy(&stderr).into_owned() })
    }

    fn rejection(&self, failed: &Compilation) -> Rejection {
        let mut errors = failed.errors();
        let unlocated = |message: String| CompilerError { file: None, line: None, message };
        if failed.ran_out_of_time() {
            errors = vec![unlocated(format!("the compiler needed more than {} CPU seconds", self.cpu_seconds))];
        } else if errors.is_empty() {
            errors.push(unlocated("the compiler crashed, or ran out of memory or file size".to_owned()));
        }
        Rejection { errors }
    }

    fn rule_out_the_machine(&self, failed: &Compilation, product: Product) -> Result<()> {
        let broken = |compilation: &Compilation| {
            if compilation.lacked_room() {
                let fault = format!("could not build in {}: {}", compilation.folder.path().display(), FULL_DISK[0]);
                return Error::lab(fault, FULL_DISK_ADVICE);
            }
            let output = excerpt(&compilation.stderr, 2000);
            Error::lab(
                format!(
                    "Rust {} failed to build for {} through no fault of the code ({}): {output}",
                    self.toolchain.release,
                    product.name(),
                    compilation.status
                ),
                "check for free disk space and memory, and for a C linker with the static C library; then run again to resume",
            )
        };
        let from_outside =
            matches!(failed.status.signal(), Some(libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP));
        let has_crashed = !failed.ran_out_of_time() && failed.errors().is_empty();
        let lacked_memory = has_crashed && memory_ceiling().is_some_and(|ceiling| ceiling < COMPILER_BYTES);
        if from_outside
            || lacked_memory
            || failed.lacked_room()
            || OTHER_MACHINE_FAULTS.iter().any(|it| failed.stderr.contains(it))
        {
            return Err(broken(failed));
        }
        let (source, signature) = Language::RUST.known_good();
        let control = self.compile(&compile::files(source, &signature, product), product)?;
        if control.status.success() { Ok(()) } else { Err(broken(&control)) }
    }
}
