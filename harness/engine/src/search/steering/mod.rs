//! Runs libFuzzer on the Rust versions in the sandbox, and collects the inputs that it comes upon. They are only
//! suggestions: every verdict comes from running them again on the measured builds.

mod bytes;
pub mod fuzzer;
mod job;
mod matching_text;

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{create_folder, sha256};
use nxlab_core::problem::Problem;
use nxlab_core::text::excerpt;
use nxlab_core::value::Value;
use nxlab_exec::cache::CachedFile;
use nxlab_exec::language::{Binding, Language};
use nxlab_exec::sandbox::{Launch, Process, Profile};
use nxlab_exec::substrate::Runtime;
use rayon::prelude::*;
use tempfile::TempDir;

use super::{Steering, VersionSource};
use crate::battery::Checks;
use job::{BoundLibrary, FuzzJob};

const LOG: &str = "log";
/// One input that takes this long is asleep or in a deadlock, since steps are counted.
const MAX_STANDSTILL: Duration = Duration::from_secs(3);
/// The lab watches time, memory and crashes itself.
const FLAGS: &str = "-use_value_profile=1 -len_control=20 -verbosity=0 -print_funcs=0 -reload=0 -timeout=0 \
    -rss_limit_mb=0 -malloc_limit_mb=0 -detect_leaks=0 -handle_segv=0 -handle_bus=0 -handle_abrt=0 -handle_ill=0 \
    -handle_fpe=0 -handle_int=0 -handle_term=0 -handle_xfsz=0 -handle_usr1=0 -handle_usr2=0";

type BuiltLibrary = (CachedFile, Binding);

pub struct CoverageFuzzer<'a> {
    /// This field comes first, so that the process ends before its folder is removed.
    process: Option<Process>,
    folder: TempDir,
    runtime: &'a Runtime<'a>,
    problem: &'a Problem,
    job: FuzzJob,
    /// These keep the files that the job names in the cache.
    _libraries: Vec<BuiltLibrary>,
    /// Each start gets another, or the fuzzer would walk into the same crash again.
    seed: u32,
    known_files: HashSet<OsString>,
    notes: File,
    unread_notes: Vec<u8>,
    executions: u64,
    last_progress: Instant,
}

/// Inputs from the fuzzer. They are within the bounds, and not yet normalized.
pub struct FuzzerFinds {
    /// Each of these reached new code, or came closer in a comparison.
    pub advances: Vec<Value>,
    others: Vec<Value>,
}

impl FuzzerFinds {
    pub fn into_inputs(self) -> Vec<Value> {
        let mut inputs = self.advances;
        inputs.extend(self.others);
        inputs
    }
}

impl<'a> CoverageFuzzer<'a> {
    /// Returns `None` if no version is in Rust.
    pub fn new(
        versions: &[&VersionSource],
        problem: &'a Problem,
        checks: &Checks,
        runtime: &'a Runtime<'a>,
        seed: u64,
    ) -> Result<Option<Self>> {
        let mut libraries = build_versions(versions, problem, runtime)?;
        if libraries.is_empty() {
            return Ok(None);
        }
        let normalize = build_normalize(problem, checks, runtime)?;
        let bound =
            |(file, binding): &BuiltLibrary| BoundLibrary { path: file.to_path_buf(), binding: binding.clone() };
        let job = FuzzJob::new(problem, libraries.iter().map(bound).collect(), normalize.as_ref().map(bound));
        libraries.extend(normalize);
        let folder = create_job_folder(&job)?;
        let notes = File::open(folder.path().join(FuzzJob::NOTES)).on_file("read in", folder.path())?;
        Ok(Some(Self {
            process: None,
            folder,
            runtime,
            problem,
            job,
            _libraries: libraries,
            seed: seed as u32,
            known_files: HashSet::new(),
            notes,
            unread_notes: Vec::new(),
            executions: 0,
            last_progress: Instant::now(),
        }))
    }

    /// Gives the fuzzer inputs to start from. It reads them only when it starts.
    pub fn add_seeds(&mut self, seeds: &[Value]) -> Result<()> {
        for seed in seeds {
            let bytes = bytes::encode(seed, &self.problem.domain);
            let name = sha256(&bytes);
            let path = self.corpus_folder().join(&name);
            if bytes.len() <= FuzzJob::MAX_INPUT_BYTES && self.known_files.insert(name.into()) {
                fs::write(&path, bytes).on_file("write", &path)?;
            }
        }
        Ok(())
    }

    /// Returns what is new once the fuzzer has run for this long. It runs on until it is stopped or dropped.
    pub fn finds_after(&mut self, duration: Duration) -> Result<FuzzerFinds> {
        let end = Instant::now() + duration;
        let mut others = Vec::new();
        loop {
            let time_left = end.saturating_duration_since(Instant::now());
            others.extend(self.keep_running(time_left.min(MAX_STANDSTILL / 8))?);
            if Instant::now() >= end {
                break;
            }
        }
        let advances = self.read_new_corpus_files()?;
        others.extend(self.read_new_notes()?);
        Ok(FuzzerFinds { advances, others })
    }

    pub fn stop(self) -> Steering {
        Steering { sources: self.job.libraries.len(), executions: self.executions }
    }

    fn corpus_folder(&self) -> PathBuf {
        self.folder.path().join(FuzzJob::CORPUS)
    }

    fn read_new_corpus_files(&mut self) -> Result<Vec<Value>> {
        let corpus = self.corpus_folder();
        let mut inputs = Vec::new();
        for entry in corpus.read_dir().on_file("list", &corpus)?.flatten() {
            if self.known_files.contains(&entry.file_name()) {
                continue;
            }
            // libFuzzer may be about to fill the file, or may have replaced it with a shorter one.
            let bytes = fs::read(entry.path()).unwrap_or_default();
            if !bytes.is_empty() {
                self.known_files.insert(entry.file_name());
                inputs.extend(bytes::decode(&bytes, &self.problem.domain));
            }
        }
        Ok(inputs)
    }

    fn read_new_notes(&mut self) -> Result<Vec<Value>> {
        self.notes.read_to_end(&mut self.unread_notes).on_file("read in", self.folder.path())?;
        let mut inputs = Vec::new();
        let mut unread = &self.unread_notes[..];
        while let Some((note, rest)) = FuzzJob::split_note(unread) {
            inputs.extend(bytes::decode(note, &self.problem.domain));
            unread = rest;
        }
        self.unread_notes = unread.to_vec();
        Ok(inputs)
    }

    /// Keeps the fuzzer going for a moment. If an input has ended it, returns that input.
    fn keep_running(&mut self, moment: Duration) -> Result<Option<Value>> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.start()?,
        };
        let has_ended = process.wait(moment)?.is_some();
        let status = fs::read(self.folder.path().join(FuzzJob::STATUS)).on_file("read in", self.folder.path())?;
        let (count, current) = status.split_first_chunk().unwrap_or((&[0; 8], &[]));
        let executions = u64::from_le_bytes(*count);
        if executions != self.executions {
            self.executions = executions;
            self.last_progress = Instant::now();
        }
        let is_stuck = executions > 0 && self.last_progress.elapsed() >= MAX_STANDSTILL;
        if !has_ended && !is_stuck {
            self.process = Some(process);
            return Ok(None);
        }
        if executions == 0 {
            return Err(failure_to_start(self.folder.path()));
        }
        let (fatal_input, _) = FuzzJob::split_note(current).unwrap_or_default();
        // If it was a seed, it would end every start.
        let _ = fs::remove_file(self.corpus_folder().join(sha256(fatal_input)));
        Ok(bytes::decode(fatal_input, &self.problem.domain))
    }

    fn start(&mut self) -> Result<Process> {
        // To libFuzzer, 0 means a seed from the clock.
        self.seed = self.seed.wrapping_add(1).max(1);
        self.last_progress = Instant::now();
        let folder = self.folder.path();
        let mut command = Command::new(std::env::current_exe().doing("find nxlab's own program")?);
        command.args(FLAGS.split_whitespace());
        command.arg(format!("-seed={}", self.seed));
        command.arg(format!("-max_len={}", FuzzJob::MAX_INPUT_BYTES));
        command.arg(FuzzJob::CORPUS);
        command.current_dir(folder);
        let log = File::create(folder.join(LOG)).on_file("write in", folder)?;
        let libraries =
            self.job.libraries.iter().chain(&self.job.normalize).map(|library| library.path.clone()).collect_vec();
        let launch = Launch { command, name: Some(fuzzer::NAME), log: Some(log) };
        self.runtime.sandbox.spawn(launch, Profile::Fuzzing { libraries: &libraries, folder })
    }
}

/// Builds a library of each distinct source that can steer.
fn build_versions(versions: &[&VersionSource], problem: &Problem, runtime: &Runtime) -> Result<Vec<BuiltLibrary>> {
    let distinct =
        versions.iter().unique_by(|it| (&it.source, it.module.as_ref().map(|module| module.digest()))).collect_vec();
    let libraries = distinct
        .into_par_iter()
        .map(|version| runtime.build_coverage_library(&version.source, version.binding(problem)));
    let libraries: Vec<Option<BuiltLibrary>> = libraries.collect::<Result<_>>()?;
    Ok(libraries.into_iter().flatten().collect())
}

/// Returns `None` unless the target has a `normalize` in Rust.
fn build_normalize(problem: &Problem, checks: &Checks, runtime: &Runtime) -> Result<Option<BuiltLibrary>> {
    let (Some(source), Some(normalize)) = (&problem.checks, &checks.normalize) else {
        return Ok(None);
    };
    let language = Language::of(source);
    let source = (language.adopt)(&source.text.content);
    runtime.build_coverage_library(&source, Binding::new(language, &source, &normalize.signature))
}

fn create_job_folder(job: &FuzzJob) -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("nxlab-fuzz-").tempdir().doing("create a temporary folder")?;
    let write =
        |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).on_file("write in", folder.path());
    write(FuzzJob::FILE, &serde_json::to_vec(job).doing("encode the fuzzer's job")?)?;
    write(FuzzJob::STATUS, &[0; FuzzJob::STATUS_BYTES])?;
    write(FuzzJob::NOTES, &[])?;
    create_folder(&folder.path().join(FuzzJob::CORPUS))?;
    Ok(folder)
}

fn failure_to_start(folder: &Path) -> Error {
    let log = fs::read(folder.join(LOG)).unwrap_or_default();
    let log = excerpt(&String::from_utf8_lossy(&log), 1000);
    Error::lab(format!("the fuzzer ended before its first input: {log}"), "search at random with `nxlab diff`")
}
