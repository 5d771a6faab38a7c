//! Builds a version in the sandbox, once: results are cached by everything that goes into them.

use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::process::ExitStatus;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::files::sha256;
use nxlab_core::text::excerpt;
use rustix::fs::{MemfdFlags, memfd_create, statvfs};
use tempfile::TempDir;

use super::compiler::{Artifact, Compiler, OUTPUT_FILE};
use super::rust::CargoBuild;
use super::{Binding, CompilerError, Language, Rejection};
use crate::cache::{BuildCache, CachedFile, FULL_DISK_ADVICE};
use crate::sandbox::{COMPILER_BYTES, Launch, Profile, Sandbox, memory_ceiling};

const MAX_ERRORS: usize = 50;
/// Each process of a build by cargo may take this long. A crate is far larger than a version.
const CARGO_CPU_SECONDS: u64 = 900;
/// A disk with less free space than this counts as full.
const MIN_FREE_BYTES: u64 = 16 << 20;
const FULL_DISK_PHRASES: [&str; 2] = ["No space left on device", "Disk quota exceeded"];
const OTHER_MACHINE_FAULT_PHRASES: [&str; 3] = ["Resource temporarily unavailable", "[Killed]", "[Terminated]"];

/// Builds the versions of one compiled language.
pub struct VersionBuilder<'a> {
    language: Language,
    compiler: Box<dyn Compiler>,
    sandbox: &'a Sandbox,
    cpu_seconds: u64,
    /// cargo builds in this folder, one package at a time. It comes before the cache, whose working folder holds it.
    cargo_folder: Mutex<Option<TempDir>>,
    cache: BuildCache<'a>,
}

/// One run of the compiler.
struct Compilation {
    folder: TempDir,
    status: ExitStatus,
    stderr: String,
    errors: Vec<CompilerError>,
}

impl<'a> VersionBuilder<'a> {
    pub fn new(
        language: Language,
        compiler: Box<dyn Compiler>,
        sandbox: &'a Sandbox,
        cpu_seconds: u64,
        listener: Listener<'a>,
    ) -> Result<Self> {
        Ok(Self {
            language,
            compiler,
            sandbox,
            cpu_seconds,
            cargo_folder: Mutex::default(),
            cache: BuildCache::open(listener)?,
        })
    }

    pub fn compiler(&self) -> &dyn Compiler {
        &*self.compiler
    }

    pub fn cache(&self) -> &BuildCache<'a> {
        &self.cache
    }

    /// Gives the artifact, or the compiler's objections to the code. The outer error is a fault of the machine.
    pub fn build(&self, source: &str, binding: &Binding, artifact: Artifact) -> Result<Result<CachedFile, Rejection>> {
        let files = self.compiler.files(source, binding, artifact);
        if let Some(module) = &binding.module
            && let Some(build) = CargoBuild::new(module, self.compiler.installation(), files.clone(), artifact)
        {
            return self.build_with_cargo(&build);
        }
        let key = self.cache_key(&files, artifact);
        if let Some(cached) = self.cache.get(&key) {
            return Ok(cached);
        }
        let mut compilation = self.compile_on_a_sound_machine(&files, artifact)?;
        // A fault of the machine may have passed before it could be seen, so the code gets a second try.
        if compilation.is_unexplained() && !compilation.ran_out_of_time() {
            compilation = self.compile_on_a_sound_machine(&files, artifact)?;
        }
        if compilation.status.success() {
            let output = compilation.folder.path().join(OUTPUT_FILE);
            return Ok(Ok(self.cache.insert_file(&key, &output)?));
        }
        let rejection = self.rejection(compilation);
        self.cache.insert_rejection(&key, &rejection)?;
        Ok(Err(rejection))
    }

    /// A rejection isn't cached, since fetching a dependency may mend it.
    fn build_with_cargo(&self, build: &CargoBuild) -> Result<Result<CachedFile, Rejection>> {
        let mut folder = self.cargo_folder.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(cached) = self.cache.get(&build.key) {
            return Ok(cached);
        }
        let folder = match &mut *folder {
            Some(folder) => folder.path(),
            empty => empty.insert(self.cache.empty_folder()?).path(),
        };
        let toolchain = &[self.compiler.readable_folders(), build.readable(folder)].concat();
        let profile = Profile::Compiling { toolchain, folder, cpu_seconds: CARGO_CPU_SECONDS };
        let (status, stderr) = self.run_confined(build.prepare(folder)?, profile, CARGO_CPU_SECONDS)?;
        if !status.success() {
            return Ok(Err(build.rejection(&stderr)));
        }
        Ok(Ok(self.cache.insert_file(&build.key, &build.output(folder))?))
    }

    fn cache_key(&self, files: &[(&str, String)], artifact: Artifact) -> String {
        let identity = &self.compiler.installation().identity;
        let command = self.compiler.command(artifact);
        sha256(format!("{:?}", (identity, command, self.cpu_seconds, self.sandbox.lacks(), files)))
    }

    /// The code is blamed for an unexplained failure only once the machine is ruled out.
    fn compile_on_a_sound_machine(&self, files: &[(&str, String)], artifact: Artifact) -> Result<Compilation> {
        let compilation = self.compile(files, artifact)?;
        if compilation.is_unexplained() {
            self.rule_out_the_machine(&compilation, artifact)?;
        }
        Ok(compilation)
    }

    fn compile(&self, files: &[(&str, String)], artifact: Artifact) -> Result<Compilation> {
        let folder = self.cache.folder_with(files)?;
        let mut command = self.compiler.command(artifact);
        command.current_dir(folder.path());
        let profile = Profile::Compiling {
            toolchain: &self.compiler.readable_folders(),
            folder: folder.path(),
            cpu_seconds: self.cpu_seconds,
        };
        let (status, stderr) = self.run_confined(command, profile, self.cpu_seconds)?;
        let mut errors = self.compiler.errors(&stderr);
        errors.truncate(MAX_ERRORS);
        Ok(Compilation { folder, status, stderr, errors })
    }

    /// Returns how the command ended, and its standard error.
    fn run_confined(&self, command: Command, profile: Profile, cpu_seconds: u64) -> Result<(ExitStatus, String)> {
        const LOG_USE: &str = "take the compiler's messages";
        // The log is in memory, or a full disk would swallow the very message that tells of it.
        let mut log = File::from(memfd_create("stderr", MemfdFlags::CLOEXEC).doing(LOG_USE)?);
        let launch = Launch { command, name: None, log: Some(log.try_clone().doing(LOG_USE)?) };
        let timeout = Duration::from_secs(300 + 20 * cpu_seconds);
        let Some(status) = self.sandbox.spawn(launch, profile)?.wait(timeout)? else {
            let fault = "the compiler got too little CPU time to finish";
            return Err(Error::lab(fault, "run again when the machine is less busy"));
        };

        let mut stderr = Vec::new();
        log.rewind().doing(LOG_USE)?;
        log.read_to_end(&mut stderr).doing(LOG_USE)?;
        Ok((status, String::from_utf8_lossy(&stderr).into_owned()))
    }

    fn rejection(&self, failed: Compilation) -> Rejection {
        let message = if failed.ran_out_of_time() {
            format!("the compiler needed more than {} CPU seconds", self.cpu_seconds)
        } else if failed.errors.is_empty() {
            "the compiler crashed, or ran out of memory or file size".to_owned()
        } else {
            return Rejection { errors: failed.errors };
        };
        Rejection { errors: vec![CompilerError::new(None, None, message)] }
    }

    /// Fails if the compilation shows a fault of the machine, or if known-good code doesn't build either.
    fn rule_out_the_machine(&self, failed: &Compilation, artifact: Artifact) -> Result<()> {
        if failed.shows_a_machine_fault() {
            return Err(self.machine_fault(failed, artifact));
        }
        let (source, signature) = self.language.known_good();
        let binding = Binding::new(self.language, source, &signature);
        let control = self.compile(&self.compiler.files(source, &binding, artifact), artifact)?;
        if !control.status.success() {
            return Err(self.machine_fault(&control, artifact));
        }
        Ok(())
    }

    fn machine_fault(&self, failed: &Compilation, artifact: Artifact) -> Error {
        if failed.lacked_disk_space() {
            let fault = format!("could not build in {}: {}", failed.folder.path().display(), FULL_DISK_PHRASES[0]);
            return Error::lab(fault, FULL_DISK_ADVICE);
        }
        let fault = format!(
            "{} {} failed to build for {} through no fault of the code ({}): {}",
            self.language.tool.title,
            self.compiler.installation().release,
            artifact.purpose(),
            failed.status,
            excerpt(&failed.stderr, 2000),
        );
        let advice = "check for free disk space and memory, and for a C linker with the static C library; then run \
                      again to resume";
        Error::lab(fault, advice)
    }
}

impl Compilation {
    /// Whether it failed, and not through errors that each point at a file.
    fn is_unexplained(&self) -> bool {
        let errors_are_located = !self.errors.is_empty() && self.errors.iter().all(|error| error.file.is_some());
        let is_a_rejection = self.status.code() == Some(1) && errors_are_located;
        !self.status.success() && !is_a_rejection
    }

    fn ran_out_of_time(&self) -> bool {
        self.status.signal() == Some(libc::SIGXCPU)
    }

    fn shows_a_machine_fault(&self) -> bool {
        self.was_killed_from_outside()
            || self.lacked_memory()
            || self.lacked_disk_space()
            || self.mentions_any(&OTHER_MACHINE_FAULT_PHRASES)
    }

    fn was_killed_from_outside(&self) -> bool {
        matches!(self.status.signal(), Some(libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP))
    }

    /// Whether it crashed on a system that allows it less memory than the lab does.
    fn lacked_memory(&self) -> bool {
        let has_crashed = !self.ran_out_of_time() && self.errors.is_empty();
        has_crashed && memory_ceiling().is_some_and(|ceiling| ceiling < COMPILER_BYTES)
    }

    /// A linker that maps its output dies of a full disk without a word, so this looks at the disk too.
    fn lacked_disk_space(&self) -> bool {
        let disk_is_full = statvfs(self.folder.path())
            .is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < MIN_FREE_BYTES);
        disk_is_full || self.mentions_any(&FULL_DISK_PHRASES)
    }

    fn mentions_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.stderr.contains(phrase))
    }
}
