//! Records that a change went round the gate, so that the gate's health counts it.

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_core::event::Listener;

use super::warn_of_a_read_only_lab;
use crate::evidence::{Evidence, GateOutcome, GateRun};
use crate::{Assessment, GateSettings, GateTarget, Mode};

pub struct BypassRequest {
    /// The target's folder, or a built-in's name.
    pub target: PathBuf,
    /// The mode to record. By default it is the one that the risk calls for.
    pub mode: Option<Mode>,
    pub why: String,
}

pub struct BypassReport {
    /// The lab whose evidence store holds the run.
    pub lab: PathBuf,
    pub run: GateRun,
}

/// Enters a bypass in the evidence store. Nothing runs, and no proof is written.
pub fn record_bypass(request: &BypassRequest, listener: Listener) -> Result<BypassReport> {
    let target = GateTarget::open(&request.target)?;
    let settings = GateSettings::of_lab(&target.lab)?;
    warn_of_a_read_only_lab(&target.lab, listener)?;
    let assessment = Assessment::new(target.problem.tier, None, &settings);
    let mode = request.mode.unwrap_or(assessment.risk.mode());
    let mut run = GateRun::starting(&target.problem.name, mode, &assessment, None)?;
    run.outcome = GateOutcome::Bypass;
    run.note = Some(request.why.clone());
    Evidence::open(&target.lab)?.save(&mut run)?;
    Ok(BypassReport { lab: target.lab, run })
}
