//! One gate run, from its row in the evidence store to its proof.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::git;
use nxlab_core::workers::on_workers;
use nxlab_exec::language::{Language, ProjectOptions};
use nxlab_exec::machine::Machine;
use nxlab_exec::substrate::Releases;

use super::read_candidates;
use crate::evidence::{Evidence, GateOutcome, GateRun};
use crate::gate::{self, Candidate, CandidateOrder, GatePlan, Selection};
use crate::proof::{Proof, ProofContext};
use crate::{Assessment, GateSettings, GateTarget, Mode};

/// A gate run whose request has been read and found sound.
pub struct GateJob {
    pub target: GateTarget,
    pub settings: GateSettings,
    pub assessment: Assessment,
    pub mode: Mode,
    pub candidates: JobCandidates,
    /// Where a pass writes its proof. The rerun of a proof writes none.
    pub proof: Option<PathBuf>,
    pub machine: Machine,
    /// The run's time counts from here.
    pub start: Instant,
}

pub enum JobCandidates {
    Files { candidates: Vec<Candidate>, function: Option<String>, project: ProjectOptions },
    Generated(Box<CandidateOrder>),
}

/// A gate run that has ended.
pub struct GateReport {
    pub target: GateTarget,
    pub run: GateRun,
    pub assessment: Assessment,
    pub selection: Selection,
    /// What the function is called in the files, if not as in the target.
    pub function: Option<String>,
    /// Where the proof was written, if one was.
    pub proof: Option<PathBuf>,
}

impl JobCandidates {
    pub fn read(
        files: &[PathBuf],
        function: Option<String>,
        project: ProjectOptions,
        target: &GateTarget,
    ) -> Result<Self> {
        nxlab_engine::search::check_files(files)?;
        let candidates = read_candidates(files, function.as_deref(), &project, &target.problem)?;
        Ok(Self::Files { candidates, function, project })
    }

    fn project(&self) -> ProjectOptions {
        match self {
            Self::Files { project, .. } => project.clone(),
            Self::Generated(_) => ProjectOptions::default(),
        }
    }

    fn function(&self) -> Option<&str> {
        match self {
            Self::Files { function, .. } => function.as_deref(),
            Self::Generated(_) => None,
        }
    }

    fn generator(&self) -> Option<&str> {
        match self {
            Self::Files { .. } => None,
            Self::Generated(order) => Some(&order.generator.name),
        }
    }
}

impl GateJob {
    pub fn run(self, listener: Listener) -> Result<GateReport> {
        let evidence = Evidence::open(&self.target.lab)?;
        git::warn_if_unreadable(&self.target.lab, listener);
        let commit = git::head(&self.target.lab);
        let generator = self.candidates.generator();
        let mut run = GateRun::starting(&self.target.problem.name, self.mode, &self.assessment, generator)?;
        evidence.save(&mut run)?;

        let (mut selection, toolchains) = match self.select(listener) {
            Ok(selected) => selected,
            Err(error) => (Selection::hindered(error), Releases::new()),
        };
        if let JobCandidates::Generated(order) = &self.candidates {
            run.cost = order.cost()?;
        }

        let mut proof = None;
        if let Some(path) = &self.proof
            && selection.outcome() == GateOutcome::Pass
        {
            let context = ProofContext {
                run: &run,
                settings: &self.settings,
                function: self.candidates.function(),
                project: self.candidates.project(),
                languages: &self.languages(),
                toolchains: &toolchains,
                commit,
            };
            match Proof::write(path, &self.target, &selection, &context) {
                Ok(()) => proof = Some(path.clone()),
                // A run that can't leave its proof is no pass.
                Err(error) => selection = Selection::hindered(error),
            }
        }

        run.end(&selection, self.start.elapsed());
        evidence.save(&mut run)?;
        // A check that the reference has not yet agreed with may still be corrected.
        if run.outcome != GateOutcome::Inconclusive {
            self.target.remember_corpus()?;
        }
        let function = self.candidates.function().map(str::to_owned);
        Ok(GateReport { target: self.target, run, assessment: self.assessment, selection, function, proof })
    }

    /// Returns what became of the candidates, and the releases of the toolchains that ran them.
    fn select(&self, listener: Listener) -> Result<(Selection, Releases)> {
        let target = &self.target;
        let plan = GatePlan::new(self.mode, &self.settings);
        gate::insist_on_a_whole_corpus(target).map_err(Error::lab_without_advice)?;
        let sandbox = self.machine.sandbox(listener)?;
        let setup = self.machine.setup(&sandbox, gate::platforms(self.mode));
        on_workers(self.machine.jobs, || {
            let runtime = gate::runtime(&self.languages(), &setup, listener)?;
            let candidates = match &self.candidates {
                JobCandidates::Files { candidates, .. } => candidates.clone(),
                JobCandidates::Generated(order) => order.generate(target, plan, &runtime, listener)?,
            };
            let selection = gate::select(target, &candidates, plan, &runtime, listener);
            Ok((selection, runtime.toolchains()))
        })
    }

    /// Returns the languages of the candidates, and of the target's reference and checks.
    fn languages(&self) -> BTreeSet<Language> {
        match &self.candidates {
            JobCandidates::Files { candidates, .. } => gate::languages(&self.target.problem, candidates),
            JobCandidates::Generated(order) => {
                let mut languages = gate::languages(&self.target.problem, &[]);
                languages.insert(order.language);
                languages
            }
        }
    }
}
