//! Runs the fuzzer in the sandbox, and collects the inputs that it comes upon. They are only suggestions: every
//! verdict comes from running them again on the measured builds.

mod bytes;
pub mod fuzzer;
mod job;

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::process::Command;
use std::time::{Duration, Instant};

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{create_folder, sha256};
use nxlab_core::problem::Problem;
use nxlab_core::text::excerpt;
use nxlab_core::value::Value;
use nxlab_exec::cache::Kept;
use nxlab_exec::language::Language;
use nxlab_exec::sandbox::{Launch, Process, Profile};
use nxlab_exec::substrate::Runtime;
use rayon::prelude::*;
use tempfile::TempDir;

use super::VersionSource;
use crate::battery::Checks;
use job::Job;

const LOG: &str = "log";
/// One input that takes this long is asleep or in a deadlock, since steps are counted.
const MAX_STANDSTILL: Duration = Duration::from_secs(3);
/// The lab watches time, memory and crashes itself.
const FLAGS: &str = "-use_value_profile=1 -len_control=20 -verbosity=0 -print_funcs=0 -reload=0 -timeout=0 \
    -rss_limit_mb=0 -malloc_limit_mb=0 -detect_leaks=0 -handle_segv=0 -handle_bus=0 -handle_abrt=0 -handle_ill=0 \
    -handle_fpe=0 -handle_int=0 -handle_term=0 -handle_xfsz=0 -handle_usr1=0 -handle_usr2=0";

pub struct CoverageFuzzer<'a> {
    /// Ended before its folder is removed.
    process: Option<Process>,
    folder: TempDir,
    runtime: &'a Runtime<'a>,
    problem: &'a Problem,
    job: Job,
    /// The files that the job names.
    _libraries: Vec<Kept>,
    /// Another for each start, or the fuzzer would walk into the same crash again.
    seed: u32,
    known_files: HashSet<OsString>,
    notes: File,
    unread_notes: Vec<u8>,
    pub executions: u64,
    last_progress: Instant,
}

/// Inputs within the bounds, before `normalize`.
#[derive(Default)]
pub struct Harvest {
    /// Each reached new code, or came closer in a comparison.
    pub advances: Vec<Value>,
    pub others: Vec<Value>,
}

impl<'a> CoverageFuzzer<'a> {
    /// `None` where no entrant is in Rust.
    pub fn new(
        entrants: &[&VersionSource],
        problem: &'a Problem,
        checks: &Checks,
        runtime: &'a Runtime<'a>,
        seed: u64,
    ) -> Result<Option<Self>> {
        let distinct = entrants.iter().unique_by(|entrant| &entrant.source).collect_vec();
        let libraries = distinct.into_par_iter().map(|entrant| {
            runtime.build_for_steering(entrant.language, &entrant.source, &problem.signature.named(&entrant.function))
        });
        let libraries: Vec<Kept> = libraries.filter_map(Result::transpose).collect::<Result<_>>()?;
        if libraries.is_empty() {
            return Ok(None);
        }
        let normalize = problem.checks.as_ref().zip(checks.normalize.as_ref()).map(|(source, function)| {
            let language = Language::of(source);
            runtime.build_for_steering(language, &(language.adopt)(&source.text.content), &function.signature)
        });
        let (normalize, path) = (normalize.transpose()?.flatten(), |library: &Kept| library.to_path_buf());
        let job = Job::new(problem, libraries.iter().map(path).collect(), normalize.as_ref().map(path));
        let folder = tempfile::Builder::new().prefix("nxlab-fuzz-").tempdir().doing("create a temporary folder")?;
        let write =
            |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).on_file("write in", folder.path());
        write(Job::FILE, &serde_json::to_vec(&job).doing("encode the fuzzer's job")?)?;
        write(Job::STATUS, &[0; Job::STATUS_BYTES])?;
        write(Job::NOTES, &[])?;
        create_folder(&folder.path().join(Job::CORPUS))?;
        let notes = File::open(folder.path().join(Job::NOTES)).on_file("read in", folder.path())?;
        let (process, known_files, unread_notes, executions) = Default::default();
        let (seed, last_progress) = (seed as u32, Instant::now());
        Ok(Some(Self {
            process,
            folder,
            runtime,
            problem,
            job,
            _libraries: libraries.into_iter().chain(normalize).collect(),
            seed,
            known_files,
            notes,
            unread_notes,
            executions,
            last_progress,
        }))
    }

    pub fn libraries(&self) -> usize {
        self.job.libraries.len()
    }

    /// To be called before the first harvest.
    pub fn sow(&mut self, seeds: &[Value]) -> Result<()> {
        for bytes in seeds.iter().map(|seed| bytes::encode(seed, &self.problem.domain)) {
            let name = sha256(&bytes);
            let path = self.folder.path().join(Job::CORPUS).join(&name);
            if bytes.len() <= Job::MAX_INPUT_BYTES && self.known_files.insert(name.into()) {
                fs::write(&path, bytes).on_file("write", &path)?;
            }
        }
        Ok(())
    }

    /// What is new once the fuzzer has run for this long. It runs on until it is dropped.
    pub fn harvest(&mut self, duration: Duration) -> Result<Harvest> {
        let (end, mut harvest) = (Instant::now() + duration, Harvest::default());
        loop {
            harvest.others.extend(self.tend(end.saturating_duration_since(Instant::now()).min(MAX_STANDSTILL / 8))?);
            if Instant::now() >= end {
                break;
            }
        }
        let corpus = self.folder.path().join(Job::CORPUS);
        for entry in corpus.read_dir().on_file("list", &corpus)?.flatten() {
            // libFuzzer may be about to fill the file, or may have replaced it with a shorter one.
            let is_new = !self.known_files.contains(&entry.file_name());
            if let Some(bytes) = is_new.then(|| fs::read(entry.path()).ok()).flatten().filter(|bytes| !bytes.is_empty())
            {
                self.known_files.insert(entry.file_name());
                harvest.advances.extend(bytes::decode(&bytes, &self.problem.domain));
            }
        }
        self.notes.read_to_end(&mut self.unread_notes).on_file("read in", self.folder.path())?;
        let mut rest = &self.unread_notes[..];
        let notes = std::iter::from_fn(|| Job::take_note(&mut rest));
        harvest.others.extend(notes.filter_map(|note| bytes::decode(note, &self.problem.domain)));
        self.unread_notes = rest.to_vec();
        Ok(harvest)
    }

    /// Keeps the fuzzer going for a moment. If an input has ended it, returns that input.
    fn tend(&mut self, moment: Duration) -> Result<Option<Value>> {
        let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
        let has_ended = process.wait(moment)?.is_some();
        let status = fs::read(self.folder.path().join(Job::STATUS)).on_file("read in", self.folder.path())?;
        let (count, mut current) = status.split_first_chunk().unwrap_or((&[0; 8], &[]));
        if std::mem::replace(&mut self.executions, u64::from_le_bytes(*count)) != self.executions {
            self.last_progress = Instant::now();
        }
        if !has_ended && (self.last_progress.elapsed() < MAX_STANDSTILL || self.executions == 0) {
            self.process = Some(process);
            return Ok(None);
        }
        if self.executions == 0 {
            let log = fs::read(self.folder.path().join(LOG)).unwrap_or_default();
            let fault =
                format!("the fuzzer ended before its first input: {}", excerpt(&String::from_utf8_lossy(&log), 1000));
            return Err(Error::lab(fault, "search at random with `nxlab diff`"));
        }
        let fatal = Job::take_note(&mut current).unwrap_or_default();
        // If it was a seed, it would end every start.
        let _ = fs::remove_file(self.folder.path().join(Job::CORPUS).join(sha256(fatal)));
        Ok(bytes::decode(fatal, &self.problem.domain))
    }

    fn start(&mut self) -> Result<Process> {
        // To libFuzzer, 0 means a seed from the clock.
        (self.seed, self.last_progress) = (self.seed.wrapping_add(1).max(1), Instant::now());
        let program = std::env::current_exe().doing("find nxlab's own program")?;
        let (folder, mut command) = (self.folder.path(), Command::new(program));
        command.args(FLAGS.split_whitespace()).arg(format!("-seed={}", self.seed));
        command.arg(format!("-max_len={}", Job::MAX_INPUT_BYTES)).arg(Job::CORPUS);
        command.current_dir(folder);
        let log = Some(File::create(folder.join(LOG)).on_file("write in", folder)?);
        let libraries = self.job.libraries.iter().chain(&self.job.normalize).cloned().collect_vec();
        self.runtime.sandbox.spawn(
            Launch { command, name: Some(fuzzer::NAME), log },
            Profile::Fuzzing { libraries: &libraries, folder },
        )
    }
}
