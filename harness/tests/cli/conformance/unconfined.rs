//! Runs a version's source with the lab's toolchain but outside its sandbox. That is the control for a probe: one that
//! can't get through here shows nothing by failing inside.

use std::path::PathBuf;
use std::process::Command;

use super::phrases::{Phrases, RUST};
use crate::lab::{Exit, Lab};

/// Probes look for this variable, which the tests set on nxlab and on the controls alike.
pub const SECRET_VARIABLE: &str = "LAB_SECRET";
pub const SECRET: &str = "hunter2";

/// A language's compiler or interpreter, and a folder to work in.
pub struct UnconfinedToolchain {
    phrases: &'static Phrases,
    program: PathBuf,
    folder: Lab,
}

impl UnconfinedToolchain {
    /// Finds the toolchain that nxlab uses. Call this after a run, which installs it if need be.
    pub fn find(phrases: &'static Phrases) -> Self {
        let folder = Lab::new();
        let report = folder.nxlab("doctor --json").json();
        let toolchains = report["toolchains"].as_array().unwrap();
        let native =
            toolchains.iter().find(|tool| tool["language"] == phrases.language && tool["substrate"] == "native");
        let program = PathBuf::from(native.unwrap()["path"].as_str().unwrap());
        Self { phrases, program, folder }
    }

    pub fn rustc() -> Self {
        Self::find(&RUST)
    }

    /// Gives what `twice`, which `source` defines, returns for 3.
    #[track_caller]
    pub fn answer_to_three(&self, source: &str) -> String {
        let mut exit = self.invoke(source).expect(0, &[]);
        if self.phrases.compiler_flags.is_some() {
            exit = Exit::of(&mut self.command(self.folder.path("probe"))).expect(0, &[]);
        }
        exit.stdout.trim().to_owned()
    }

    /// Starts the compiler or the interpreter on `source`, with code added that prints `twice(3)`.
    pub fn invoke(&self, source: &str) -> Exit {
        let file = format!("probe.{}", self.phrases.extension);
        self.folder.write(&file, format!("{source}\n{}\n", self.phrases.print_answer_to_three));
        let flags = self.phrases.compiler_flags.unwrap_or_default();
        Exit::of(self.command(self.program.clone()).arg(file).args(flags))
    }

    fn command(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path(".")).env(SECRET_VARIABLE, SECRET);
        command
    }
}
