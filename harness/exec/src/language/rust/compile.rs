//! Wraps a version in the driver, and says how rustc is called on it.

use std::process::Command;

use nxlab_core::problem::Signature;
use serde::Deserialize;

use super::signature::spell;
use super::toolchain::{WASM_TARGET, linker, search_path};
use crate::language::rejection::CompilerError;
use crate::language::{Installation, Platform, STACK_BYTES};

const ENTRY_FILE: &str = "entry.rs";
const VERSION_FILE: &str = "version.rs";
pub const PROGRAM_FILE: &str = "program";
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
/// Static, so that a running version needs no file, and no system's maths library changes an answer.
const NATIVE_FLAGS: [&str; 4] = [
    "--crate-type=bin",
    "-Ctarget-feature=+crt-static",
    "-Crelocation-model=static",
    "-Clink-arg=-Wl,--wrap=abort,--wrap=clock_gettime,--wrap=nanosleep,--wrap=clock_nanosleep",
];

/// Unoptimised, since optimising hides the comparisons that guide the fuzzer. `trace-pc` is the hook by which the
/// fuzzer ends a call that runs too long, and pruning would leave some loops without it.
const STEERING_FLAGS: [&str; 9] = [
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

const DRIVER: [(&str, &str); 6] =
    driver_files!["rust": "main.rs", "wire.rs", "channel.rs", "native.rs", "pinned.rs", "wasm.rs"];

/// It takes the place of `native.rs`.
const STEERING_DRIVER: [(&str, &str); 1] = driver_files!["rust": "steering.rs"];

#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Program(Platform),
    /// A library that steers the fuzzer. Nothing is measured on it.
    Steering,
}

impl Product {
    pub fn name(self) -> &'static str {
        match self {
            Self::Program(platform) => platform.name(),
            Self::Steering => "the fuzzer",
        }
    }
}

/// The name and content of every file of a build.
pub fn files(source: &str, signature: &Signature, product: Product) -> Vec<(&'static str, String)> {
    let names: String = (0..signature.arguments.len()).map(|index| format!("argument{index}, ")).collect();
    let entry = format!(
        "use super::wire::Wire;\n\
         pub fn answer(mut input: &[u8], out: &mut Vec<u8>) {{\n\
         let ({names}): {} = Wire::take(&mut input);\n\
         let result: {} = crate::{}({names});\n\
         result.put(out);\n\
         }}\n",
        spell(&signature.input_type()),
        spell(&signature.returns),
        signature.function,
    );
    let driver = DRIVER.map(|(name, content)| match (name, product) {
        ("native.rs", Product::Steering) => (name, STEERING_DRIVER[0].1.to_owned()),
        _ => (name, content.to_owned()),
    });
    driver.into_iter().chain([(ENTRY_FILE, entry), (VERSION_FILE, source.to_owned())]).collect()
}

/// To be run in the folder that holds [`files`].
pub fn command(toolchain: &Installation, product: Product) -> Command {
    let mut rustc = Command::new(&toolchain.program);
    rustc.args(COMMON_FLAGS).args(["-o", PROGRAM_FILE]).env("TMPDIR", ".").env("PATH", search_path(toolchain));
    let linker = linker(toolchain).map(|linker| format!("-Clinker={}", linker.display()));
    match product {
        Product::Program(Platform::Native) => rustc.args(NATIVE_FLAGS).args(linker),
        Product::Steering => rustc.args(STEERING_FLAGS).args(linker),
        Product::Program(Platform::Wasm) => rustc
            .args(["--crate-type=cdylib", "--target", WASM_TARGET])
            .arg(format!("-Clink-arg=-zstack-size={STACK_BYTES}")),
    };
    rustc
}

#[derive(Deserialize)]
struct Diagnostic {
    message: String,
    level: String,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    line_start: usize,
    is_primary: bool,
}

/// The errors in rustc's stderr, without anything that is particular to this machine.
pub fn errors(stderr: &str) -> Vec<CompilerError> {
    let diagnostics = stderr.lines().filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
    diagnostics
        .filter(|found| found.level == "error" && !found.message.starts_with("aborting due to"))
        .map(|found| {
            let span = found.spans.into_iter().find(|span| span.is_primary);
            let is_ours = |span: &&Span| !span.file_name.contains('/');
            CompilerError {
                file: span
                    .as_ref()
                    .map(|span| Some(span).filter(is_ours).map_or("std", |span| &span.file_name).to_owned()),
                line: span.as_ref().filter(is_ours).map(|span| span.line_start),
                message: if found.message.starts_with("linking with") {
                    "the linker rejected it".to_owned()
                } else {
                    found.message
                },
            }
        })
        .collect()
}
