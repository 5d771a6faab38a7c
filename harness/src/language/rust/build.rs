//! Builds a version in the sandbox, once: results are cached by everything that goes into them.

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use tempfile::TempDir;

use super::compile::{self, PROGRAM_FILE, Product};
use super::toolchain::folders;
use crate::error::{Doing, Error, Result};
use crate::files::{cache_folder, create_folder, sha256, write_whole};
use crate::language::rejection::{CompilerError, Rejection};
use crate::language::{Installation, Language};
use crate::problem::Signature;
use crate::sandbox::{Launch, Profile, Sandbox};
use crate::text::excerpt;

const MOST_ERRORS: usize = 50;
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// The program's path, or the compiler's objections.
pub type Built = Result<PathBuf, Rejection>;

/// A cache entry: the hash of the program beside it, or the rejection.
type Entry = Result<String, Rejection>;

#[derive(Clone)]
pub struct Builder<'a> {
    toolchain: Installation,
    sandbox: &'a Sandbox,
    cpu_seconds: u64,
    cache: PathBuf,
}

struct Compilation {
    folder: TempDir,
    status: ExitStatus,
    stderr: String,
}

impl<'a> Builder<'a> {
    pub fn new(toolchain: Installation, sandbox: &'a Sandbox, cpu_seconds: u64) -> Result<Self> {
        let cache = cache_folder()?.join("builds");
        create_folder(&cache.join("work"))?;
        // A killed run leaves its working folders behind.
        for folder in cache.join("work").read_dir().on_file("list", &cache)?.flatten() {
            if folder
                .metadata()
                .and_then(|data| data.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER))
            {
                let _ = fs::remove_dir_all(folder.path());
            }
        }
        Ok(Self { toolchain, sandbox, cpu_seconds, cache })
    }

    pub fn build(&self, source: &str, signature: &Signature, product: Product) -> Result<Built> {
        let files = compile::files(source, signature, product);
        let command = compile::command(&self.toolchain, product);
        let key = sha256(format!(
            "{:?}",
            (&self.toolchain.identity, command, self.cpu_seconds, self.sandbox.lacks(), &files)
        ));
        let (program, entry_path) = (self.cache.join(&key), self.cache.join(key + ".json"));
        let cached = fs::read(&entry_path).ok().and_then(|bytes| serde_json::from_slice::<Entry>(&bytes).ok());
        match cached {
            Some(Ok(hash)) if fs::read(&program).is_ok_and(|bytes| sha256(bytes) == hash) => return Ok(Ok(program)),
            Some(Err(rejection)) => return Ok(Err(rejection)),
            _ => {}
        }
        let compilation = self.compile(&files, product)?;
        let entry: Entry = if compilation.status.success() {
            let built = compilation.folder.path().join(PROGRAM_FILE);
            let hash = sha256(fs::read(&built).on_file("read", &built)?);
            fs::rename(&built, &program).on_file("write", &program)?;
            Ok(hash)
        } else {
            Err(self.rejection(&compilation, product)?)
        };
        write_whole(&entry_path, serde_json::to_vec(&entry).doing("encode a build")?)?;
        Ok(entry.map(|_| program))
    }

    fn compile(&self, files: &[(&str, String)], product: Product) -> Result<Compilation> {
        let folder = tempfile::tempdir_in(self.cache.join("work")).on_file("create a folder in", &self.cache)?;
        let at = |name: &str| folder.path().join(name);
        for (name, content) in files {
            fs::write(at(name), content).on_file("write", &at(name))?;
        }
        let log = at("stderr");
        let mut command = compile::command(&self.toolchain, product);
        command.current_dir(folder.path());
        let launch = Launch { command, name: None, log: Some(File::create(&log).on_file("write", &log)?) };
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
        let stderr = String::from_utf8_lossy(&fs::read(&log).on_file("read", &log)?).into_owned();
        Ok(Compilation { folder, status, stderr })
    }

    /// Blames the code only once the machine is ruled out.
    fn rejection(&self, failed: &Compilation, product: Product) -> Result<Rejection> {
        let mut errors = compile::errors(&failed.stderr);
        errors.truncate(MOST_ERRORS);
        let is_located =
            failed.status.code() == Some(1) && !errors.is_empty() && errors.iter().all(|error| error.file.is_some());
        if !is_located {
            self.rule_out_the_machine(failed, product)?;
        }
        let unlocated = |message: String| CompilerError { file: None, line: None, message };
        if failed.status.signal() == Some(libc::SIGXCPU) {
            errors = vec![unlocated(format!("the compiler needed more than {} CPU seconds", self.cpu_seconds))];
        } else if errors.is_empty() {
            errors.push(unlocated("the compiler crashed, or ran out of memory or file size".to_owned()));
        }
        Ok(Rejection { errors })
    }

    fn rule_out_the_machine(&self, failed: &Compilation, product: Product) -> Result<()> {
        const MACHINE_FAULTS: [&str; 5] = [
            "No space left on device",
            "Disk quota exceeded",
            "Resource temporarily unavailable",
            "[Killed]",
            "[Terminated]",
        ];
        let broken = |compilation: &Compilation| {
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
        if from_outside || MACHINE_FAULTS.iter().any(|words| failed.stderr.contains(words)) {
            return Err(broken(failed));
        }
        let (source, signature) = Language::RUST.known_good();
        let control = self.compile(&compile::files(source, &signature, product), product)?;
        if control.status.success() { Ok(()) } else { Err(broken(&control)) }
    }
}
