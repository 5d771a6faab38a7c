//! What the substrates need in order to run a script.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use nxlab_core::error::Result;
use nxlab_core::files::{sha256, write_whole};
use nxlab_core::value::{Type, Value, wire};

use crate::language::tool::{Installation, output_of};
use crate::language::{Binding, install};

/// A native runtime, with the arguments that start the driver in it.
#[derive(Clone)]
pub struct NativeInterpreter {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    /// These take their place for a file that runs in its project. A release that can't load one has none.
    pub arguments_in_a_project: Option<Vec<OsString>>,
    /// With these it starts, and ends at once.
    pub idle_arguments: &'static [&'static str],
    pub variables: &'static [(&'static str, &'static str)],
    /// Where it finds its shared libraries, if it needs to be told.
    pub library_path: Option<OsString>,
    /// What it may read, besides the system's libraries.
    pub readable: Vec<PathBuf>,
    /// What the runtime needs beyond a version's own memory.
    pub spare_bytes: u64,
    /// Whether running out of memory is what ends it with a signal.
    pub aborts_when_full: bool,
    /// Whether its driver can serve as a fork server.
    pub can_fork: bool,
    /// Whether its driver can answer several batches in one process.
    pub takes_several_batches: bool,
}

impl NativeInterpreter {
    /// Returns the command that starts it, without any arguments.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.envs(self.variables.iter().copied()).current_dir("/");
        if let Some(path) = &self.library_path {
            command.env(super::SEARCH_PATH_VARIABLE, path);
        }
        command
    }
}

/// An interpreter compiled to Wasm.
pub enum WasmInterpreter {
    /// A component that exports drivers/python/driver.wit.
    Component(PathBuf),
    /// QuickJS, and a script whose value is an array of the same three functions, and one that resumes a call.
    QuickJs(PathBuf, String),
}

/// Runs a command that makes an interpreter print its release, its program and its prefix on its first three lines.
/// The command is to fail if the interpreter is too old.
pub fn examine(command: &mut Command) -> Option<Installation> {
    let identity = output_of(command)?;
    let mut lines = identity.lines();
    let release = lines.next()?.to_owned();
    let program = PathBuf::from(lines.next()?);
    let prefix = PathBuf::from(lines.next()?);
    Some(Installation { release, program, prefix, identity, lacks_wasm_target: false })
}

/// Writes a driver's files into a folder that is named by their content.
pub fn driver_folder(files: &[(&str, &str)]) -> Result<PathBuf> {
    let hash = sha256(format!("{files:?}"));
    let folder = install::home()?.join("drivers").join(&hash[..16]);
    for (name, content) in files {
        let path = folder.join(name);
        let is_written = std::fs::read(&path).is_ok_and(|found| found == content.as_bytes());
        if !is_written {
            write_whole(&path, content)?;
        }
    }
    Ok(folder)
}

/// Returns what a driver is told before its inputs, in the wire encoding.
pub fn job(source: &str, binding: &Binding, max_sleep: Duration) -> Vec<u8> {
    let (input, result) = binding.typed_input_and_result();
    let fields = [
        encode_text(source),
        encode_text(binding.name_to_load()),
        encode_type(&input),
        encode_type(&result),
        wire::encode(&Value::float(max_sleep.as_secs_f64()), &Type::Float),
        wire::encode(&Value::Bool(!binding.is_typed), &Type::Bool),
        if binding.is_typed { Vec::new() } else { binding.settings() },
    ];
    fields.concat()
}

fn encode_text(text: &str) -> Vec<u8> {
    wire::encode(&Value::String(text.to_owned()), &Type::String)
}

fn encode_type(of: &Type) -> Vec<u8> {
    let words = describe(of).into_iter().map(Value::String).collect();
    wire::encode(&Value::List(words), &Type::List(Box::new(Type::String)))
}

/// Spells a basic type as words: its name, the number of types that it holds, and then each of those.
fn describe(of: &Type) -> Vec<String> {
    let (name, held): (&str, Vec<&Type>) = match of {
        Type::List(item) => ("list", vec![item]),
        Type::Option(content) => ("option", vec![content]),
        Type::Map(_, item) => ("map", vec![item]),
        Type::Tuple(fields) => ("tuple", fields.iter().collect()),
        _ => (&of.to_string(), Vec::new()),
    };
    let mut words = vec![name.to_owned(), held.len().to_string()];
    words.extend(held.into_iter().flat_map(describe));
    words
}
