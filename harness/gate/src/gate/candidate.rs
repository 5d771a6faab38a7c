//! One candidate: a user's file, or the code in a model's reply.

use std::path::Path;

use nxlab_core::error::Result;
use nxlab_core::files::sha256;
use nxlab_core::problem::Problem;
use nxlab_engine::search::{BuiltVersion, VersionSource};
use nxlab_exec::substrate::Runtime;

use crate::Mode;

#[derive(Clone)]
pub struct Candidate {
    /// This is its file, where it has one.
    pub name: String,
    /// This is the hash of the file's text.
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
    /// A file that can't be read is an error. One that lacks the function is a candidate that fails.
    pub fn read(path: &Path, function: Option<&str>, problem: &Problem) -> Result<Self> {
        let function = function.unwrap_or(&problem.signature.function);
        let (text, source) = VersionSource::read(path, function)?;
        let source = source.ok_or_else(|| format!("it defines no function `{function}`, or doesn't parse"));
        Ok(Self { sha256: sha256(&text.content), name: text.origin, source })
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
        let signature = problem.signature.named(&source.function);
        let prepared = if tier == Mode::Light {
            runtime.prepare_measured(source.language, &source.source, &signature)?
        } else {
            runtime.prepare(source.language, &source.source, &signature)?
        };
        Ok(match prepared {
            Ok(program) => Ok(BuiltVersion::new(source, program)),
            Err(rejection) => Err(match source.language.hindrance(&source.source, &rejection) {
                Some(hindrance) => NotBuilt::Hindered(hindrance),
                None => NotBuilt::Faulty(format!("it doesn't build: {rejection}")),
            }),
        })
    }
}
