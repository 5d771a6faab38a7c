//! `nxlab corpus`

use std::path::{Path, PathBuf};

use nxlab_core::error::Result;
use nxlab_gate::corpus::{self, AddCheckRequest, AddCheckStatus, CorpusLog, ExportRequest};
use nxlab_gate::text::corpus as text;
use nxlab_report::findings::written_tests_text;

use super::exit::Exit;
use super::machine::MachineFlags;
use super::progress::with_progress;
use super::project::ProjectFlags;
use super::{print, reason};

/// Add to a target's corpus of checks, list it, export it as tests, or retire a check
#[derive(clap::Args)]
pub struct Corpus {
    #[command(subcommand)]
    action: CorpusAction,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum CorpusAction {
    Add(Add),
    Export(Export),
    /// Show every check and release. Fails if a line was edited or deleted
    List {
        /// The target's folder
        target: PathBuf,
    },
    /// Retire a check, by appending which kind of regression is let back in
    Release {
        /// The target's folder
        target: PathBuf,
        /// The check's ID, or the start of it
        id: String,
        /// Which kind of regression may now come back, and why that is acceptable
        #[arg(long, value_name = "TEXT", value_parser = reason)]
        why: String,
    },
}

/// Append a check. It is refused unless it fails on an implementation
#[derive(clap::Args)]
struct Add {
    /// The target's folder
    target: PathBuf,
    /// A JSON array of the arguments
    #[arg(long, value_name = "JSON", allow_negative_numbers = true)]
    input: String,
    /// The right answer, which the check records [default: the reference's]
    #[arg(long, value_name = "JSON", allow_negative_numbers = true)]
    expect: Option<String>,
    /// What the check guards against
    #[arg(long, value_name = "TEXT", value_parser = reason)]
    why: String,
    /// An implementation that fails it. Of several, one is enough
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    fails_on: Vec<PathBuf>,
    /// What the function is called there [default: as in the target]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

/// Write the checks as tests of your own file, for pytest, node's runner or cargo
#[derive(clap::Args)]
struct Export {
    /// The target's folder
    target: PathBuf,
    /// The implementation that the tests are to call
    file: PathBuf,
    /// The new file of tests
    #[arg(long, value_name = "FILE")]
    emit_test: PathBuf,
    /// What the function is called there [default: as in the target]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Corpus {
    pub fn execute(self) -> Result<Exit> {
        let (CorpusAction::Add(Add { target, .. })
        | CorpusAction::Export(Export { target, .. })
        | CorpusAction::List { target }
        | CorpusAction::Release { target, .. }) = &self.action;
        with_progress(|listener| nxlab_core::git::warn_if_unreadable(target, listener));
        match &self.action {
            CorpusAction::Add(flags) => self.add(flags),
            CorpusAction::Export(flags) => self.export(flags),
            CorpusAction::List { target } => self.list(target),
            CorpusAction::Release { target, id, why } => self.release(target, id, why),
        }
    }

    fn add(&self, flags: &Add) -> Result<Exit> {
        let request = AddCheckRequest {
            target: flags.target.clone(),
            input: flags.input.clone(),
            expect: flags.expect.clone(),
            why: flags.why.clone(),
            fails_on: flags.fails_on.clone(),
            function: flags.function.clone(),
            project: flags.project.options(),
            machine: flags.machine.options(),
        };
        let report = with_progress(|listener| corpus::add_check(&request, listener))?;
        if self.json {
            print(text::addition_json(&report))?;
        } else {
            print(text::addition_text(&report))?;
        }
        Ok(match report.status {
            AddCheckStatus::Stored { .. } => Exit::Done,
            AddCheckStatus::Refused { .. } => Exit::CheckFailed,
        })
    }

    fn export(&self, flags: &Export) -> Result<Exit> {
        let request = ExportRequest {
            target: flags.target.clone(),
            file: flags.file.clone(),
            test_file: flags.emit_test.clone(),
            function: flags.function.clone(),
            project: flags.project.options(),
            machine: flags.machine.options(),
        };
        let written = with_progress(|listener| corpus::export(&request, listener))?;
        if self.json {
            print(serde_json::json!({"tests": written.tests, "left_out": written.left_out}))?;
        } else {
            print(written_tests_text(&written))?;
        }
        Ok(if written.tests > 0 { Exit::Done } else { Exit::CouldNotFindOut })
    }

    fn list(&self, target: &Path) -> Result<Exit> {
        let log = CorpusLog::open(target)?;
        let listing = if self.json { text::list_json(&log).to_string() } else { text::list_text(&log) };
        let exit = if log.is_intact() { Exit::Done } else { Exit::CheckFailed };
        // A slow reader of the list must not keep the corpus locked.
        drop(log);
        print(listing)?;
        Ok(exit)
    }

    fn release(&self, target: &Path, id: &str, why: &str) -> Result<Exit> {
        let whole_id = CorpusLog::open(target)?.release(id, why)?;
        if self.json {
            print(text::release_json(&whole_id))?;
        } else {
            print(text::release_text(&whole_id))?;
        }
        Ok(Exit::Done)
    }
}
