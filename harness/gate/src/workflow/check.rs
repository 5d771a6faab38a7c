//! Checks that a proof still holds, and on request gates its candidates again.

use std::path::PathBuf;
use std::time::Instant;

use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::workers::on_workers;
use nxlab_exec::machine::Machine;

use super::job::{GateJob, GateReport, JobCandidates};
use crate::evidence::GateOutcome;
use crate::proof::{Proof, ProofFault};
use crate::{Assessment, GateSettings, GateTarget, Mode, gate, text};

pub struct ProofRequest {
    /// The proof's file.
    pub path: PathBuf,
    /// The lightest mode that is accepted.
    pub min_mode: Option<Mode>,
    /// Whether to trust nothing in the proof, and gate its candidates again.
    pub rerun: bool,
    /// Whether to accept a proof from another commit, if all else is unchanged.
    pub any_commit: bool,
    pub machine: Machine,
}

pub struct ProofReport {
    /// The proof's file.
    pub path: PathBuf,
    pub status: ProofStatus,
}

pub enum ProofStatus {
    /// The proof doesn't hold, for at least one reason.
    Refused(Vec<ProofFault>),
    /// Nothing that the proof names has changed.
    Holds(ProofSummary),
    /// Nothing that the proof names has changed, and its candidates were gated again.
    Rerun(Box<GateReport>),
}

/// What a proof says of the run that passed.
pub struct ProofSummary {
    pub mode: Mode,
    pub inputs: usize,
    /// The survivors' files.
    pub files: Vec<PathBuf>,
    pub survivors_disagree: bool,
}

impl ProofReport {
    /// A rerun passes only if every candidate that the proof names survives.
    pub fn outcome(&self) -> GateOutcome {
        match &self.status {
            ProofStatus::Refused(_) => GateOutcome::Fail,
            ProofStatus::Holds(_) => GateOutcome::Pass,
            ProofStatus::Rerun(rerun) => rerun.selection.outcome_for_all(),
        }
    }
}

/// Tells whether a proof holds. One that is missing or damaged is refused, and is no error.
pub fn check_proof(request: &ProofRequest, listener: Listener) -> Result<ProofReport> {
    nxlab_core::git::warn_if_unreadable(&nxlab_core::files::folder_of(&request.path), listener);
    let status = find_status(request, listener)?;
    Ok(ProofReport { path: request.path.clone(), status })
}

fn find_status(request: &ProofRequest, listener: Listener) -> Result<ProofStatus> {
    let start = Instant::now();
    let proof = match Proof::read(&request.path)? {
        Ok(proof) => proof,
        Err(fault) => return Ok(ProofStatus::Refused(vec![fault])),
    };
    let faults = find_faults(&proof, request, listener)?;
    if !faults.is_empty() {
        return Ok(ProofStatus::Refused(faults));
    }
    if request.rerun {
        let report = prepare_rerun(&proof, request, start)?.run(listener)?;
        return Ok(ProofStatus::Rerun(Box::new(report)));
    }
    if request.min_mode.is_none() && proof.mode < proof.risk.mode() {
        listener(Event::Warning(&text::proof::lighter_than_its_risk(proof.risk)));
    }
    Ok(ProofStatus::Holds(ProofSummary {
        mode: proof.mode,
        inputs: proof.inputs,
        files: proof.files(&request.path),
        survivors_disagree: proof.disagreements > 0,
    }))
}

fn find_faults(proof: &Proof, request: &ProofRequest, listener: Listener) -> Result<Vec<ProofFault>> {
    let path = &request.path;
    let mut faults = proof.changed_files(path);
    if !request.any_commit {
        faults.extend(proof.changed_commit(path));
    }
    // A rerun judges the candidates anew, and in a mode that is heavy enough.
    if !request.rerun {
        faults.extend(proof.refutations(path)?);
        if let Some(min_mode) = request.min_mode
            && proof.mode < min_mode
        {
            faults.push(ProofFault::ModeTooLight { mode: proof.mode, min_mode });
        }
    }
    // The toolchains come last, since finding their releases may mean installing them.
    if faults.is_empty() {
        return changed_toolchains(proof, request, listener);
    }
    Ok(faults)
}

fn changed_toolchains(proof: &Proof, request: &ProofRequest, listener: Listener) -> Result<Vec<ProofFault>> {
    let machine = &request.machine;
    let sandbox = machine.sandbox(listener)?;
    let languages = proof.languages(&request.path)?;
    let setup = machine.setup(&sandbox, gate::platforms(proof.mode));
    on_workers(machine.jobs, || {
        let runtime = gate::runtime(&languages, &setup, listener)?;
        Ok(proof.changed_toolchains(&runtime.toolchains()))
    })
}

/// The rerun takes the lab's settings. Its mode is no lighter than the proof's, nor than the one that the request or
/// else the risk calls for.
fn prepare_rerun(proof: &Proof, request: &ProofRequest, start: Instant) -> Result<GateJob> {
    let target = GateTarget::open(&proof.target(&request.path))?;
    let settings = GateSettings::of_lab(&target.lab)?;
    let assessment = Assessment::new(target.problem.tier, None, &settings);
    let min_mode = request.min_mode.unwrap_or(assessment.risk.mode());
    let mode = proof.mode.max(min_mode);
    let candidates = JobCandidates::read(
        &proof.files(&request.path),
        proof.function.clone(),
        proof.project(&request.path),
        &target,
    )?;
    Ok(GateJob { target, settings, assessment, mode, candidates, proof: None, machine: request.machine, start })
}
