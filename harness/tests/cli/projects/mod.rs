//! Code where it lives: packages, crates, classes, revisions, and the tests that findings become.

mod classes;
mod crates;
mod emitted_tests;
mod gating;
mod inferred_types;
mod javascript;
mod python;
mod since;

use crate::gate::{commit, git};
use crate::lab::{Exit, Lab};

/// Few inputs on one substrate keep a test quick.
const QUICKLY: &str = "--inputs 200 --substrates native";

impl Lab {
    /// Commits all that is there, on the branch `main`.
    pub fn commit(&self) -> &Self {
        git(self, "init --initial-branch=main");
        commit(self);
        self
    }

    /// Writes each file twice: under `old/` and under `new/`.
    pub fn two_copies(files: &[(&str, &str)]) -> Self {
        let lab = Self::new();
        for (name, content) in files {
            lab.write(&format!("old/{name}"), content).write(&format!("new/{name}"), content);
        }
        lab
    }

    pub fn diff_copies(&self, file: &str, flags: &str) -> Exit {
        self.nxlab(&format!("diff old/{file} new/{file} --inputs 200 {flags}"))
    }

    /// Returns the path of a toolchain that an earlier command has installed.
    fn toolchain(&self, name: &str) -> std::path::PathBuf {
        let doctor = self.nxlab("doctor --json").json();
        let tool = doctor["toolchains"].as_array().unwrap().iter().find(|tool| tool["name"] == name);
        tool.unwrap()["path"].as_str().unwrap().into()
    }
}
