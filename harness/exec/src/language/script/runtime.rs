//! What the substrates need in order to run a script.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::slice;
use std::time::Duration;

use nxlab_core::error::{Error, Result};
use nxlab_core::event::Event;
use nxlab_core::files::{sha256, write_whole};
use nxlab_core::problem::Signature;
use nxlab_core::value::{Type, Value, wire};

use crate::language::install::{self, Installer};
use crate::language::tool::{Installation, Search, output_of};

/// A native runtime, with the arguments that start the driver in it.
pub struct Interpreter {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub variables: &'static [(&'static str, &'static str)],
    /// What it may read, besides the system's libraries.
    pub readable: Vec<PathBuf>,
    /// What the runtime needs beyond a version's own memory.
    pub spare_bytes: u64,
    /// Whether running out of memory is what ends it with a signal.
    pub aborts_when_full: bool,
}

/// An interpreter compiled to Wasm.
pub enum Guest {
    /// A component that exports drivers/python/driver.wit.
    Component(PathBuf),
    /// QuickJS, and a script whose value is an array of the same three functions.
    QuickJs(PathBuf, String),
}

/// The package that a [`Guest`] comes from.
pub struct Engine {
    pub package: &'static str,
    pub release: &'static str,
    pub title: &'static str,
    pub installer: &'static str,
}

impl Engine {
    fn folder(&self) -> Result<PathBuf> {
        Ok(install::home()?.join(format!("{}-{}", self.package, self.release)))
    }

    /// Its folder, if it has been fetched.
    pub fn installed(&self) -> Result<Option<PathBuf>> {
        Ok(Some(self.folder()?).filter(|folder| install::is_finished(folder)))
    }

    /// Its folder. `command` fetches it into that, if need be.
    pub fn fetch(&self, search: Search, command: impl FnOnce(&Path) -> Result<Command>) -> Result<PathBuf> {
        let (folder, name) = (self.folder()?, format!("{} {}", self.package, self.release));
        if install::is_finished(&folder) {
            return Ok(folder);
        }
        let missing = |reason: String, advice: &str| {
            let fault = format!("{} on Wasm needs {name}, and {reason}", self.title);
            Error::lab(fault, format!("{advice}, or pass `--substrates native`"))
        };
        if !search.may_install {
            return Err(missing("--no-install forbids fetching it".to_owned(), "run once without --no-install"));
        }
        let turn = Installer::wait_for_turn()?;
        if !install::is_finished(&folder) {
            (search.listener)(Event::Notice(&format!(
                "fetching {name} with {} into {}",
                self.installer,
                folder.display()
            )));
            if !turn.fill(&folder, || command(&folder))? {
                let reason = format!("fetching it failed (see {})", turn.log_path.display());
                return Err(missing(reason, &format!("check that {} works here", self.installer)));
            }
        }
        Ok(folder)
    }
}

/// Asks an interpreter, which is to print its release, its program and its prefix on its first lines, or fail if too old.
pub fn examine(command: &mut Command) -> Option<Installation> {
    let identity = output_of(command)?;
    let [release, program, prefix] = identity.lines().take(3).collect::<Vec<_>>().try_into().ok()?;
    let (release, program, prefix) = (release.to_owned(), program.into(), prefix.into());
    Some(Installation { release, program, prefix, identity, lacks_wasm_target: false })
}

/// Writes a driver's files into a folder that is named by their content.
pub fn driver_folder(files: &[(&str, &str)]) -> Result<PathBuf> {
    let folder = install::home()?.join("drivers").join(&sha256(format!("{files:?}"))[..16]);
    for (name, content) in files {
        if !std::fs::read(folder.join(name)).is_ok_and(|found| found == content.as_bytes()) {
            write_whole(&folder.join(name), content)?;
        }
    }
    Ok(folder)
}

/// What a driver is told before its inputs, in the wire encoding.
pub fn job(source: &str, signature: &Signature, most_sleep: Duration) -> Vec<u8> {
    let text = |text: &str| (Value::String(text.to_owned()), Type::String);
    let words = |of: &Type| (Value::List(describe(of)), Type::List(Type::String.into()));
    let sleep = (Value::float(most_sleep.as_secs_f64()), Type::Float);
    let fields =
        [text(source), text(&signature.function), words(&signature.input_type()), words(&signature.returns), sleep];
    fields.iter().flat_map(|(value, of)| wire::encode(value, of)).collect()
}

/// Its name and the number of types that it holds, and then each of those.
fn describe(of: &Type) -> Vec<Value> {
    let (name, held) = match of {
        Type::Bool | Type::Int | Type::Float | Type::String => (&*of.to_string(), &[][..]),
        Type::List(item) => ("list", slice::from_ref(&**item)),
        Type::Option(content) => ("option", slice::from_ref(&**content)),
        Type::Map(item) => ("map", slice::from_ref(&**item)),
        Type::Tuple(fields) => ("tuple", &fields[..]),
    };
    let own = [name.to_owned(), held.len().to_string()].map(Value::String);
    own.into_iter().chain(held.iter().flat_map(describe)).collect()
}
