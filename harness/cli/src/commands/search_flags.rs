//! The flags that `diff` and `fuzz` share, and the printing of what they find.

use std::path::PathBuf;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::text::word;
use nxlab_core::value::ExceptionMatch;
use nxlab_engine::diff::{
    DEFAULT_SEARCH_SECONDS, DiffRequest, FindingTests, MAX_SEARCH_SECONDS, SearchKind, TestFileRequest, diff,
};
use nxlab_engine::experiment::{DEFAULT_SEED, FUEL};
use nxlab_exec::language::Platform;
use nxlab_exec::substrate::DEFAULT_FUEL;
use nxlab_gate::GateTarget;
use nxlab_report::findings::{DiffReport, written_tests_text};

use super::exit::Exit;
use super::machine::MachineFlags;
use super::progress::with_progress;
use super::project::ProjectFlags;
use super::{print, tell};

#[derive(clap::Args)]
pub struct SearchFlags {
    /// The function, the Class.method or the class to compare, where the files define several
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Take the types, bounds, edge cases and checks from this target: a folder, or a built-in's name
    #[arg(long, value_name = "DIR")]
    target: Option<PathBuf>,
    /// The types, where the files declare none, in Python's syntax: '(n: int, s: str) -> str'
    #[arg(long, value_name = "HEAD", conflicts_with = "target")]
    signature: Option<String>,
    /// What two exceptions of one language must share in order to agree
    #[arg(long, value_name = "WHAT", default_value = "class", value_parser = super::words::exception_match())]
    exceptions: ExceptionMatch,
    /// Compare only the results, and not the arguments after the call
    #[arg(long)]
    ignore_effects: bool,
    /// Compare the target's reference too
    #[arg(long, requires = "target")]
    reference: bool,
    /// Floats within this share of each other, or of 1, agree [default: the target's, or else none]
    #[arg(long, value_name = "SHARE", value_parser = tolerance, allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Stop searching after this long [default: 60, or with --since 3 for each function]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=MAX_SEARCH_SECONDS))]
    pub seconds: Option<u64>,
    /// Stop at the first finding
    #[arg(long)]
    stop_at_first: bool,
    /// Another seed gives other inputs
    #[arg(long, default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Raises the time for one call, which is 2 s or else 20 ns for each unit of this
    #[arg(long, default_value_t = DEFAULT_FUEL, value_parser = clap::value_parser!(u64).range(FUEL))]
    fuel: u64,
    /// Where the files run. Name wasm to make a script's other answer there a finding [default: native,wasm]
    #[arg(long, value_delimiter = ',', value_parser = super::words::platform())]
    substrates: Option<Vec<Platform>>,
    /// Print the findings as JSON
    #[arg(long)]
    pub json: bool,
    /// Write the findings to this new file, as tests for pytest, node's runner or cargo
    #[arg(long, value_name = "FILE")]
    emit_test: Option<PathBuf>,
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(share) if (0.0..1.0).contains(&share) => Ok(share),
        _ => Err("give a number from 0 to below 1, such as 1e-9"),
    }
}

impl SearchFlags {
    pub fn request(&self, files: Vec<PathBuf>, search: SearchKind) -> DiffRequest {
        DiffRequest {
            files,
            project: self.project.options(),
            function: self.function.clone(),
            target: self.target.clone(),
            signature: self.signature.clone(),
            exceptions: self.exceptions,
            ignores_effects: self.ignore_effects,
            reference: self.reference,
            tolerance: self.tolerance,
            exact: false,
            search,
            seed: self.seed,
            seconds: self.seconds.unwrap_or(DEFAULT_SEARCH_SECONDS),
            stop_at_first: self.stop_at_first,
            fuel: self.fuel,
            platforms: self.substrates.clone(),
            machine: self.machine.options(),
        }
    }

    /// Call this before the search, so that a file that can't be written is refused at once.
    pub fn test_file(&self) -> Result<Option<TestFileRequest>> {
        self.emit_test.as_deref().map(TestFileRequest::new).transpose()
    }

    /// Standard output holds nothing but the result, so this tells of the file on the other stream.
    pub fn write_tests(&self, file: Option<TestFileRequest>, tests: &FindingTests) -> Result<()> {
        if let Some(file) = file {
            tell(written_tests_text(&file.write(tests)?));
        }
        Ok(())
    }

    /// Runs the search, and prints what it finds.
    pub fn execute(&self, request: &DiffRequest) -> Result<Exit> {
        let test_file = self.test_file()?;
        let results = with_progress(|listener| diff(request, listener))?;

        // No check of a corpus computes on exact fractions, so such a finding can't become one.
        let target_folder =
            if request.exact { None } else { request.target.as_deref().and_then(GateTarget::folder_at) };
        let report = DiffReport {
            results: &results,
            replay_command: &replay_command(request),
            target_folder: target_folder.as_deref(),
            files: &request.files,
            function: request.function.as_deref(),
        };
        if self.json {
            let mut printed = report.json();
            printed["text"] = report.text().into();
            print(printed)?;
        } else {
            print(report.text())?;
        }
        self.write_tests(test_file, &results.tests)?;
        Ok(results.verdict().into())
    }
}

/// The `nxlab diff` command with every flag that bears on one input's verdict.
pub fn replay_command(request: &DiffRequest) -> String {
    let mut words = request.files.iter().map(|file| file.to_string_lossy().into_owned()).collect_vec();
    if let Some(function) = &request.function {
        words.extend(["--function".to_owned(), function.clone()]);
    }
    for root in &request.project.roots {
        words.extend(["--root".to_owned(), root.to_string_lossy().into_owned()]);
    }
    if let Some(python) = &request.project.python {
        words.extend(["--python".to_owned(), python.to_string_lossy().into_owned()]);
    }
    if let Some(target) = &request.target {
        words.extend(["--target".to_owned(), target.to_string_lossy().into_owned()]);
    }
    if let Some(share) = request.tolerance {
        words.extend(["--tolerance".to_owned(), format!("{share:e}")]);
    }
    if request.fuel != DEFAULT_FUEL {
        words.extend(["--fuel".to_owned(), request.fuel.to_string()]);
    }
    if let Some(platforms) = &request.platforms {
        words.extend(["--substrates".to_owned(), platforms.iter().map(|platform| platform.name()).join(",")]);
    }
    if let Some(signature) = &request.signature {
        words.extend(["--signature".to_owned(), signature.clone()]);
    }
    if request.exceptions != ExceptionMatch::Class {
        words.extend(["--exceptions".to_owned(), word(request.exceptions)]);
    }
    if request.ignores_effects {
        words.push("--ignore-effects".to_owned());
    }
    if request.reference {
        words.push("--reference".to_owned());
    }
    if request.exact {
        words.push("--exact".to_owned());
    }
    format!("nxlab diff {}", shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())
}
