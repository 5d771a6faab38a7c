//! Studies: experiments that ask their question of a finished run, rather than of models.
//!
//! Their `experiment.toml` has a `study` key. Each is a client of the library: it reads its run with `analyze`, and
//! gives `verify` its tables. Internal to nxlab.

mod folder;
mod gate_cost;
mod gate_payoff;
mod line_chart;
mod public_samples;
mod recorded;
mod revival;

use std::path::{Path, PathBuf};

use nxlab_api::workflow::stored::find_experiment;
use nxlab_api::workflow::verify::{Rerun, VerifyRequest};
use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::files::folder_of;
use nxlab_core::text::Text;
use nxlab_engine::record::check_is_empty;
use nxlab_exec::machine::Machine;
use nxlab_report::{Formats, Product};
use serde::{Deserialize, Serialize};

use folder::StudyManifest;

const MANUAL: &str = "docs/study.md";

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum StudyKind {
    Revival,
    GateCost,
    GatePayoff,
    PublicSamples,
}

/// How much of a study to run.
#[derive(Clone, Copy, PartialEq)]
enum Portion {
    Whole,
    /// A study that runs code stops once it has the first rows of its first table.
    FirstPart,
}

/// What a study is given besides its own file.
struct StudyContext<'a> {
    formats: &'a Formats,
    portion: Portion,
    machine: Machine,
    /// Only the study of public samples takes a Python of the user's own.
    python: Option<&'a Path>,
    listener: Listener<'a>,
}

pub struct Study {
    kind: StudyKind,
    folder: PathBuf,
    /// Its `experiment.toml`.
    text: Text,
}

impl Study {
    /// `None` for any other kind of experiment. `path` is its folder, or its `experiment.toml`.
    pub fn at(path: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct StudyKey {
            study: Option<StudyKind>,
        }
        let folder = folder_of(path);
        let Some(text) = Text::read(&folder.join("experiment.toml"))? else {
            return Ok(None);
        };
        let key: StudyKey = text.toml(MANUAL)?;
        Ok(key.study.map(|kind| Self { kind, folder, text }))
    }

    /// Runs the whole study into a new folder, which it returns.
    pub fn run(
        &self,
        out: Option<PathBuf>,
        formats: &Formats,
        machine: Machine,
        python: Option<&Path>,
        listener: Listener,
    ) -> Result<(PathBuf, Product)> {
        if python.is_some() && !matches!(self.kind, StudyKind::PublicSamples) {
            let cause = "this is a study of a finished run, which keeps the pinned Python";
            return Err(Error::input(self.folder.display(), cause, "leave out --python"));
        }
        // A study may take an hour, so a folder that is in use is refused first.
        if let Some(out) = &out {
            check_is_empty(out)?;
        }
        let product = self.product(&StudyContext { formats, portion: Portion::Whole, machine, python, listener })?;
        let sandboxed = !self.runs_code() || machine.sandbox(&|_| ())?.lacks().is_none();
        let out = folder::write(self, &product, out, sandboxed)?;
        Ok((out, product))
    }

    /// Runs enough of the study to show that it works, and writes nothing.
    pub fn check(&self, machine: Machine, listener: Listener) -> Result<()> {
        let formats = &Formats::default();
        self.product(&StudyContext { formats, portion: Portion::FirstPart, machine, python: None, listener })?;
        Ok(())
    }

    fn runs_code(&self) -> bool {
        !matches!(self.kind, StudyKind::Revival)
    }

    fn product(&self, context: &StudyContext) -> Result<Product> {
        match self.kind {
            StudyKind::Revival => revival::run(&self.text, &self.folder, context.formats),
            StudyKind::GateCost => gate_cost::run(&self.text, &self.folder, context),
            StudyKind::GatePayoff => gate_payoff::run(&self.text, &self.folder, context),
            StudyKind::PublicSamples => public_samples::run(&self.text, &self.folder, context),
        }
    }
}

/// Makes the tables of a result again, whether a study or an experiment made them.
pub fn rerun(request: &VerifyRequest, listener: Listener) -> Result<Rerun> {
    let Some(manifest) = StudyManifest::read(&request.results)? else {
        return Rerun::of_experiment(request, listener);
    };
    let given = request.moved.experiment.as_deref();
    let folder = find_experiment(given, &request.results, &manifest.provenance, &manifest.experiment)?;
    let Some(study) = Study::at(&folder)? else {
        return Err(Error::input(folder.display(), "this is no study's folder", "say where it is with --experiment"));
    };

    let is_partial = match study.kind {
        StudyKind::Revival => false,
        StudyKind::GateCost | StudyKind::GatePayoff => request.quick,
        // Outside its slice, a clock decides some time-outs, and so the last digits of every figure.
        StudyKind::PublicSamples => true,
    };
    let context = StudyContext {
        formats: &Formats::default(),
        portion: if is_partial { Portion::FirstPart } else { Portion::Whole },
        machine: request.machine,
        python: request.moved.python.as_deref(),
        listener,
    };
    let mut tables = study.product(&context)?.tables;
    if is_partial && !matches!(study.kind, StudyKind::PublicSamples) {
        tables.truncate(1);
    }
    Ok(Rerun::of_tables(tables, is_partial))
}
