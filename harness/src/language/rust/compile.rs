//! Wraps a version in the driver, and says how rustc is called on it.

use std::process::Command;

use serde::Deserialize;

use super::signature::spell;
use super::toolchain::{WASM_TARGET, linker, search_path};
use crate::language::rejection::CompilerError;
use crate::language::{Installation, Platform, STACK_BYTES};
use crate::problem::Signature;

const ENTRY_FILE: &str = "entry.rs";
const VERSION_FILE: &str = "version.rs";
pub const PROGRAM_FILE: &str = "program";
pub const KNOWN_GOOD: &str = "fn double(number: i64) -> i64 { number * 2 }";

/// Each of the first four can change a verdict, so every build has them.
const COMMON_FLAGS: [&str; 9] = [
    "--edition=2021",
    "-Copt-level=3",
    "-Coverflow-checks=on",
    "--cap-lints=allow",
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

const DRIVER: [(&str, &str); 6] =
    driver_files!["rust": "main.rs", "wire.rs", "channel.rs", "native.rs", "pinned.rs", "wasm.rs"];

/// The name and content of every file of a build.
pub fn files(source: &str, signature: &Signature) -> Vec<(&'static str, String)> {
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
    let driver = DRIVER.map(|(name, content)| (name, content.to_owned()));
    driver.into_iter().chain([(ENTRY_FILE, entry), (VERSION_FILE, source.to_owned())]).collect()
}

/// To be run in the folder that holds [`files`].
pub fn command(toolchain: &Installation, platform: Platform) -> Command {
    let mut rustc = Command::new(&toolchain.program);
    rustc.args(COMMON_FLAGS).args(["-o", PROGRAM_FILE]).env("TMPDIR", ".").env("PATH", search_path(toolchain));
    match platform {
        Platform::Native => {
            rustc.args(NATIVE_FLAGS).args(linker(toolchain).map(|linker| format!("-Clinker={}", linker.display())))
        }
        Platform::Wasm => rustc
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
