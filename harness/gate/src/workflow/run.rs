//! Gates the user's files, or a generator's replies.

use std::path::PathBuf;
use std::time::Instant;

use nxlab_core::error::Result;
use nxlab_core::event::Listener;
use nxlab_exec::language::{Language, ProjectOptions};
use nxlab_exec::machine::Machine;
use nxlab_generate::Spending;

use super::job::{GateJob, GateReport, JobCandidates};
use super::warn_of_a_read_only_lab;
use crate::gate::CandidateOrder;
use crate::proof::Proof;
use crate::{Assessment, GateSettings, GateTarget, Mode};

const DEFAULT_CANDIDATES: u32 = 4;

pub struct GateRequest {
    /// The target's folder, or a built-in's name.
    pub target: PathBuf,
    pub candidates: CandidateSource,
    /// By default the mode is the one that the risk calls for.
    pub mode: Option<Mode>,
    /// Where a pass writes its proof. By default it goes among the gate's state.
    pub proof: Option<PathBuf>,
    pub machine: Machine,
}

pub enum CandidateSource {
    Files {
        files: Vec<PathBuf>,
        /// What the function is called in the files, if not as in the target.
        function: Option<String>,
        project: ProjectOptions,
    },
    Generator(GeneratorRequest),
}

pub struct GeneratorRequest {
    pub name: String,
    /// The name of the language to ask for. By default it is Rust.
    pub language: Option<String>,
    /// How many candidates to ask for. By default it is four.
    pub count: Option<u32>,
    pub spending: Spending,
}

/// Selects among the candidates, records the run, and writes a proof if it passes.
///
/// A faulty request is an error, and records no run. Whatever keeps the checks from running after that makes the run
/// inconclusive.
pub fn run_gate(request: &GateRequest, listener: Listener) -> Result<GateReport> {
    let start = Instant::now();
    let target = GateTarget::open(&request.target)?;
    let settings = GateSettings::of_lab(&target.lab)?;
    warn_of_a_read_only_lab(&target.lab, listener)?;
    let proof = match &request.proof {
        Some(path) => path.clone(),
        None => Proof::default_path(&target)?,
    };
    Proof::check_replaceable(&proof)?;

    let tier = target.problem.tier;
    let assessment;
    let candidates;
    match &request.candidates {
        CandidateSource::Files { files, function, project } => {
            assessment = Assessment::new(tier, None, &settings);
            candidates = JobCandidates::read(files, function.clone(), project.clone(), &target)?;
        }
        CandidateSource::Generator(generator) => {
            let language = generator.language()?;
            assessment = Assessment::of_generator(&generator.name, language, tier, &target.lab, &settings)?;
            let count = generator.count.unwrap_or(DEFAULT_CANDIDATES);
            let order = CandidateOrder::new(&target, &generator.name, language, count, generator.spending)?;
            candidates = JobCandidates::Generated(Box::new(order));
        }
    }
    let mode = request.mode.unwrap_or(assessment.risk.mode());
    let machine = request.machine;
    let job = GateJob { target, settings, assessment, mode, candidates, proof: Some(proof), machine, start };
    job.run(listener)
}

impl GeneratorRequest {
    fn language(&self) -> Result<Language> {
        match &self.language {
            Some(name) => Language::named(name, "--language"),
            None => Ok(Language::RUST),
        }
    }
}
