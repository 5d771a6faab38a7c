//! One implementation that asks to pass: a user's file, or the code in a model's reply.

use std::path::Path;

use crate::error::Result;
use crate::files::sha256;
use crate::hunt::{Contender, Entrant};
use crate::problem::Problem;
use crate::ratchet::Mode;
use crate::substrate::Bench;

#[derive(Clone)]
pub struct Candidate {
    /// Its file, where it has one.
    pub name: String,
    /// Of the file's text.
    pub sha256: String,
    /// Or why there is nothing to build.
    pub entrant: Result<Entrant, String>,
}

impl Candidate {
    /// A file that can't be read is an error. One that lacks the function is a candidate that fails.
    pub fn read(path: &Path, function: Option<&str>, problem: &Problem) -> Result<Self> {
        let function = function.unwrap_or(&problem.signature.function);
        let (text, entrant) = Entrant::read(path, function, problem)?;
        let entrant = entrant.ok_or_else(|| format!("it defines no function `{function}`, or doesn't parse"));
        Ok(Self { sha256: sha256(&text.content), name: text.origin, entrant })
    }

    /// For the substrates that `tier` runs on. Or why it doesn't build.
    pub fn build<'a>(&self, problem: &Problem, bench: &'a Bench, tier: Mode) -> Result<Result<Contender<'a>, String>> {
        let entrant = match self.entrant.clone() {
            Ok(entrant) => entrant,
            Err(reason) => return Ok(Err(reason)),
        };
        let prepare = if tier == Mode::Light { Bench::prepare_measured } else { Bench::prepare };
        let program = prepare(bench, entrant.language, &entrant.source, &problem.signature.named(&entrant.function))?;
        Ok(program
            .map(|program| Contender::built(entrant, program))
            .map_err(|rejection| format!("it doesn't build: {rejection}")))
    }
}
