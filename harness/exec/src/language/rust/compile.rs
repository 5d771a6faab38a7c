//! Wraps a version in the driver, and says how rustc is called on it.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use nxlab_core::value::described::TAGS_SOURCE;
use regex::Regex;
use serde::Deserialize;

use super::entry::entry_point;
use super::toolchain::{self, WASM_TARGET};
use crate::language::compiler::OUTPUT_FILE;
use crate::language::{Artifact, Binding, Compiler, CompilerError, Installation, Platform, STACK_BYTES};

pub(super) const ENTRY_FILE: &str = "entry.rs";
pub const VERSION_FILE: &str = "version.rs";
pub const KNOWN_GOOD: &str = "fn double(number: i64) -> i64 { number * 2 }";

/// Each of the first four can change a verdict, so every build has them.
const COMMON_FLAGS: [&str; 10] = [
    "--edition=2021",
    "-Copt-level=3",
    "-Coverflow-checks=on",
    "--cap-lints=allow",
    // A file from a crate without `std` names this one, which its crate's root has declared.
    "--extern=alloc",
    "-Ccodegen-units=1",
    "-Cstrip=symbols",
    "--crate-name=version",
    "--error-format=json",
    "main.rs",
];
/// The program is static, so that a running version needs no file. Its maths library still picks `sin`, `pow` and the
/// like by the processor, and their last bit differs with and without FMA.
pub(super) const NATIVE_FLAGS: [&str; 4] = [
    "--crate-type=bin",
    "-Ctarget-feature=+crt-static",
    "-Crelocation-model=static",
    "-Clink-arg=-Wl,--wrap=abort,--wrap=clock_gettime,--wrap=nanosleep,--wrap=clock_nanosleep",
];

/// The library is unoptimised, since optimising hides the comparisons that guide the fuzzer. `trace-pc` is the hook by
/// which the fuzzer ends a call that runs too long, and pruning would leave some loops without it.
pub(super) const COVERAGE_FLAGS: [&str; 9] = [
    "--crate-type=cdylib",
    "-Copt-level=0",
    "-Cdebug-assertions=off",
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=4",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters -sanitizer-coverage-pc-table",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
    "-Cllvm-args=-sanitizer-coverage-trace-pc -sanitizer-coverage-prune-blocks=0",
    "-Clink-arg=-Wl,--wrap=__sanitizer_cov_trace_pc,--wrap=abort,--wrap=exit",
];

/// A traced program is a native one with a flag for each basic block, and the tables that give each block its lines.
pub(super) const TRACING_FLAGS: [&str; 7] = [
    "-Copt-level=0",
    "-Cdebug-assertions=off",
    "-Cdebuginfo=line-tables-only",
    "-Cstrip=none",
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3 -sanitizer-coverage-prune-blocks=0",
    "-Cllvm-args=-sanitizer-coverage-inline-bool-flag -sanitizer-coverage-pc-table",
];

const DRIVER: [(&str, &str); 6] =
    driver_files!["rust": "main.rs", "wire.rs", "channel.rs", "native.rs", "pinned.rs", "wasm.rs"];

/// Only a version that is off the typed fast path needs these.
const DESCRIBING_DRIVER: [(&str, &str); 2] = driver_files!["rust": "described.rs", "results.rs"];

/// In a coverage library, this takes the place of `native.rs`.
const COVERAGE_DRIVER: [(&str, &str); 1] = driver_files!["rust": "steering.rs"];

/// In a traced program, this stands between `native.rs` and the entry point.
const TRACING_DRIVER: [(&str, &str); 1] = driver_files!["rust": "tracing.rs"];

/// How the standard library words an error for something that Wasm lacks.
const UNSUPPORTED_PHRASES: [&str; 3] = ["on this platform", "for the target platform", "kind: Unsupported"];

/// The folder that holds the standard library, after one of the arrows by which rustc points at a file.
static LIBRARY_FOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?<arrow>--> |::: )/.*/library/").expect("the pattern is valid"));

pub(super) fn wasm_stack_flag() -> String {
    format!("-Clink-arg=-zstack-size={STACK_BYTES}")
}

pub struct Rustc(pub Installation);

impl Compiler for Rustc {
    fn installation(&self) -> &Installation {
        &self.0
    }

    fn files(&self, source: &str, binding: &Binding, artifact: Artifact) -> Vec<(&'static str, String)> {
        let mut files = Vec::new();
        for (name, content) in DRIVER {
            let content = match (name, artifact) {
                ("native.rs", Artifact::CoverageLibrary) => COVERAGE_DRIVER[0].1.to_owned(),
                ("native.rs", Artifact::TracedProgram) => {
                    files.extend(TRACING_DRIVER.map(|(name, content)| (name, content.to_owned())));
                    content.replace("mod entry;", "#[path = \"tracing.rs\"]\nmod entry;")
                }
                _ => content.to_owned(),
            };
            files.push((name, content));
        }
        if !binding.is_typed {
            files.extend(DESCRIBING_DRIVER.map(|(name, content)| (name, content.to_owned())));
            files.push(("tag.rs", TAGS_SOURCE.to_owned()));
        }
        files.push((ENTRY_FILE, entry_point(source, binding)));
        files.push((VERSION_FILE, source.to_owned()));
        files
    }

    fn command(&self, artifact: Artifact) -> Command {
        let mut rustc = Command::new(&self.0.program);
        rustc.args(COMMON_FLAGS).args(["-o", OUTPUT_FILE]);
        rustc.env("TMPDIR", ".").env("PATH", toolchain::search_path(&self.0));
        let linker_flag = toolchain::bundled_linker(&self.0).map(|linker| format!("-Clinker={}", linker.display()));
        match artifact {
            Artifact::Program(Platform::Native) => rustc.args(NATIVE_FLAGS).args(linker_flag),
            Artifact::TracedProgram => rustc.args(NATIVE_FLAGS).args(TRACING_FLAGS).args(linker_flag),
            Artifact::CoverageLibrary => rustc.args(COVERAGE_FLAGS).args(linker_flag),
            Artifact::Program(Platform::Wasm) => {
                rustc.args(["--crate-type=cdylib", "--target", WASM_TARGET]).arg(wasm_stack_flag())
            }
        };
        rustc
    }

    fn readable_folders(&self) -> Vec<PathBuf> {
        toolchain::readable_folders(&self.0)
    }

    fn errors(&self, stderr: &str) -> Vec<CompilerError> {
        let diagnostics = stderr.lines().filter_map(|line| serde_json::from_str::<RustcDiagnostic>(line).ok());
        diagnostics.filter(RustcDiagnostic::is_an_error).map(RustcDiagnostic::into_error).collect()
    }

    fn supports_coverage(&self) -> bool {
        true
    }

    fn unsupported_phrases(&self) -> &'static [&'static str] {
        &UNSUPPORTED_PHRASES
    }
}

/// One line of what rustc prints under `--error-format=json`.
#[derive(Deserialize)]
struct RustcDiagnostic {
    message: String,
    level: String,
    rendered: Option<String>,
    spans: Vec<RustcSpan>,
}

#[derive(Deserialize)]
struct RustcSpan {
    file_name: String,
    line_start: usize,
    is_primary: bool,
}

impl RustcDiagnostic {
    fn is_an_error(&self) -> bool {
        self.level == "error" && !self.message.starts_with("aborting due to")
    }

    /// Leaves out the linker's command and the folder of the standard library, which differ between machines.
    fn into_error(self) -> CompilerError {
        if self.message.starts_with("linking with") {
            return CompilerError::new(None, None, "the linker rejected it".to_owned());
        }
        let error = match self.spans.iter().find(|span| span.is_primary) {
            None => CompilerError::new(None, None, self.message),
            Some(span) if span.file_name.contains('/') => CompilerError::new(Some("std"), None, self.message),
            Some(span) => CompilerError::new(Some(&span.file_name), Some(span.line_start), self.message),
        };
        let rendered = self.rendered.map(|text| LIBRARY_FOLDER.replace_all(text.trim_end(), "$arrow").into_owned());
        CompilerError { rendered, ..error }
    }
}
