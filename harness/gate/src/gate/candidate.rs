//! One implementation that asks to pass: a user's file, or the code in a model's reply.

use std::path::Path;

use nxlab_core::error::Result;
use nxlab_core::files::sha256;
use nxlab_core::problem::Problem;
use nxlab_engine::search::{BuiltVersion, VersionSource};
use nxlab_exec::substrate::Runtime;

use crate::Mode;

#[derive(Clone)]
pub struct Candidate {
    /// Its file, where it has one.
    pub name: String,
    /// Of the file's text.
    pub sha256: String,
    /// Or why there is nothing to build.
    pub entrant: Result<VersionSource, String>,
}

impl Candidate {
    /// A file that can't be read is an error. One that lacks the function is a candidate that fails.
    pub fn read(path: &Path, function: Option<&str>, problem: &Problem) -> Result<Self> {
        let function = function.unwrap_or(&problem.signature.function);
        let (text, entrant) = VersionSource::read(path, function, problem)?;
        let entrant = entrant.ok_or_else(|| format!("it defines no function `{function}`, or doesn't parse"));
        Ok(Self { sha256: sha256(&text.content), name: text.origin, entrant })
    }

    /// For the substrates that `tier` runs on. Or why it doesn't build.
    pub fn build<'a>(
        &self,
        problem: &Problem,
        runtime: &'a Runtime,
        tier: Mode,
    ) -> Result<Result<BuiltVersion<'a>, String>> {
        let entrant = match self.entrant.clone() {
            Ok(entrant) => entrant,
            Err(reason) => return Ok(Err(reason)),
        };
        let prepare = if tier == Mode::Light { Runtime::prepare_measured } else { Runtime::prepare };
        let program = prepare(runtime, entrant.language, &entrant.source, &problem.signature.named(&entrant.function))?;
        Ok(program
            .map(|program| BuiltVersion::built(entrant, program))
            .map_err(|rejection| format!("it doesn't build: {rejection}")))
    }
}
