//! One candidate: a user's file, or the code in a model's reply.

use std::path::Path;
use std::sync::Arc;

use nxlab_core::error::Result;
use nxlab_core::problem::Problem;
use nxlab_engine::search::{BuiltVersion, VersionSource};
use nxlab_exec::language::{Module, ModuleReader, ProjectOptions};
use nxlab_exec::substrate::Runtime;

use crate::Mode;

#[derive(Clone)]
pub struct Candidate {
    /// This is its file, where it has one.
    pub name: String,
    /// This is the hash of the file's text, with that of the files that it imports from its project.
    pub sha256: String,
    /// This is what to build, or the reason why there is nothing.
    pub source: Result<VersionSource, String>,
}

/// Why a candidate can't be run.
pub enum NotBuilt {
    Faulty(String),
    /// It needs something that the sandbox doesn't give, so nothing is known of it.
    Hindered(String),
}

impl Candidate {
    /// Reads a model's file, which must stand alone.
    pub fn read_alone(path: &Path, problem: &Problem) -> Result<Self> {
        let module = ModuleReader::new(&ProjectOptions::default(), &[])?.read_alone(path)?;
        Ok(Self::new(&module, None, problem))
    }

    /// A file that lacks the function is a candidate that fails.
    pub fn new(module: &Arc<Module>, function: Option<&str>, problem: &Problem) -> Self {
        let function = function.unwrap_or(&problem.signature.function);
        let source = VersionSource::of_module(module, function);
        let source = source.ok_or_else(|| format!("it defines no function `{function}`, or doesn't parse"));
        Self { sha256: module.digest(), name: module.text.origin.clone(), source }
    }

    /// Builds it for the substrates that `tier` runs on. The inner error says why it doesn't build.
    pub fn build<'a>(
        &self,
        problem: &Problem,
        runtime: &'a Runtime,
        tier: Mode,
    ) -> Result<Result<BuiltVersion<'a>, NotBuilt>> {
        let source = match self.source.clone() {
            Ok(source) => source,
            Err(reason) => return Ok(Err(NotBuilt::Faulty(reason))),
        };
        Ok(match BuiltVersion::try_to_build(&source, problem, runtime, tier == Mode::Light)? {
            Ok(built) => Ok(built),
            Err(rejection) => Err(match source.language.hindrance(&source.source, &rejection) {
                Some(hindrance) => NotBuilt::Hindered(hindrance),
                None => NotBuilt::Faulty(format!("it doesn't build: {rejection}")),
            }),
        })
    }
}
