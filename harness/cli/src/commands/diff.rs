//! `nxlab diff`

use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Result};
use nxlab_core::files::write_whole;
use nxlab_engine::diff::{DEFAULT_DIFF_INPUTS, DiffRequest, FindingTests, SearchKind};
use nxlab_engine::since::{DEFAULT_SECONDS_PER_FUNCTION, Outcome, Status, since};
use nxlab_report::findings::SinceReport;

use super::exit::Exit;
use super::print;
use super::progress::with_progress;
use super::search_flags::{SearchFlags, replay_command};

/// Find and shrink disagreements among your own implementations, or between your code and an earlier revision
#[derive(clap::Args)]
#[command(override_usage = "nxlab diff [OPTIONS] FILE...\n       nxlab diff [OPTIONS] --since REV [PATH]...")]
pub struct Diff {
    /// The implementations: .rs, .py, .js or .ts files, REV:path or FILE::function. With --since, the paths to keep to
    #[arg(required_unless_present = "since", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Compare every function that changed since this git revision, and those that call it, with what it was
    #[arg(long, value_name = "REV", conflicts_with_all = ["target", "signature", "input", "exact"])]
    since: Option<String>,
    /// With --since: also write the result as JUnit XML
    #[arg(long, value_name = "FILE", requires = "since")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    flags: SearchFlags,
    /// How many inputs to make: half at random, and half from the code and its coverage
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DIFF_INPUTS, value_parser = clap::value_parser!(u32).range(..=100_000_000))]
    inputs: u32,
    /// Run this input alone, as a JSON array of the arguments
    #[arg(long, value_name = "JSON", conflicts_with = "inputs")]
    input: Option<String>,
    /// Set each Python file against itself on exact fractions. That finds rounding errors, never a wrong formula
    #[arg(long, conflicts_with = "reference")]
    exact: bool,
}

impl Diff {
    pub fn execute(self) -> Result<Exit> {
        let search = match self.input {
            Some(input) => SearchKind::OneInput(input),
            None => SearchKind::Random { inputs: self.inputs as usize },
        };
        match &self.since {
            Some(revision) => {
                execute_since(revision, &self.flags, self.flags.request(self.files, search), self.junit.as_deref())
            }
            None => self.flags.execute(&DiffRequest { exact: self.exact, ..self.flags.request(self.files, search) }),
        }
    }
}

fn execute_since(revision: &str, flags: &SearchFlags, request: DiffRequest, junit: Option<&Path>) -> Result<Exit> {
    let test_file = flags.test_file()?;
    // A line shows one finding, so the search need not go on for more.
    let seconds = flags.seconds.unwrap_or(DEFAULT_SECONDS_PER_FUNCTION);
    let request = DiffRequest { seconds, stop_at_first: true, ..request };
    let results = with_progress(|listener| since(revision, &request, listener))?;

    let replay = |files: &[String; 2], function: &str| {
        let files = files.iter().map(PathBuf::from).collect();
        replay_command(&DiffRequest { files, function: Some(function.to_owned()), ..request.clone() })
    };
    let report = SinceReport { results: &results, revision, replay_command: &replay };
    print(if flags.json { report.json().to_string() } else { report.text() })?;
    if let Some(path) = junit {
        write_whole(path, report.junit().doing("write JUnit XML")?)?;
    }
    let verdict = results.verdict();
    let mut tests = FindingTests::default();
    for function in results.functions.into_iter().filter(|function| function.status() == Status::Differs) {
        if let Outcome::Compared { results, .. } = function.outcome {
            tests.add(results.tests);
        }
    }
    flags.write_tests(test_file, &tests)?;
    Ok(verdict.into())
}
