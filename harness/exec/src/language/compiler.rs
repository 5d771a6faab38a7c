//! What a compiled language tells the lab about its compiler. [`VersionBuilder`](super::VersionBuilder) does the rest:
//! it confines the compiler, caches its results, and tells a fault of the code from a fault of the machine.

use std::path::PathBuf;
use std::process::Command;

use super::{Binding, CompilerError, Installation, Platform};

/// The file that a compiler's command writes, in the folder where it runs.
pub const OUTPUT_FILE: &str = "program";

/// What a version is built into.
#[derive(Clone, Copy, PartialEq)]
pub enum Artifact {
    /// The version inside its driver, for this platform's substrate.
    Program(Platform),
    /// A library that reports its coverage to the fuzzer. Nothing is measured on it.
    CoverageLibrary,
    /// A native program that answers with the code that ran. Nothing is measured on it either.
    TracedProgram,
}

impl Artifact {
    /// What the artifact is for, as a message words it.
    pub fn purpose(self) -> &'static str {
        match self {
            Self::Program(platform) => platform.name(),
            Self::CoverageLibrary => "the fuzzer",
            Self::TracedProgram => "tracing",
        }
    }
}

/// An installed compiler, and the driver that goes round a version.
///
/// The cache's key is made of the installation's identity, the files and the command, so nothing else may decide
/// what a build gives.
pub trait Compiler: Send + Sync {
    fn installation(&self) -> &Installation;

    /// The name and content of every file of a build.
    fn files(&self, source: &str, binding: &Binding, artifact: Artifact) -> Vec<(&'static str, String)>;

    /// The command that builds `OUTPUT_FILE`, in a folder that holds [`Self::files`]. It gets only the variables
    /// that are set on it, and exits with 1 if the code has errors.
    fn command(&self, artifact: Artifact) -> Command;

    /// What the compiler may read and execute, besides the system's libraries.
    fn readable_folders(&self) -> Vec<PathBuf>;

    /// The errors in the compiler's standard error, without anything that is particular to this machine.
    fn errors(&self, stderr: &str) -> Vec<CompilerError>;

    /// Whether it can build [`Artifact::CoverageLibrary`] and [`Artifact::TracedProgram`].
    fn supports_coverage(&self) -> bool;

    /// A panic on Wasm whose message holds one of these phrases means that Wasm lacks a facility.
    fn unsupported_phrases(&self) -> &'static [&'static str];
}
