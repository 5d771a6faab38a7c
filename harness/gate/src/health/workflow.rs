//! What `nxlab health` does with a lab's evidence store: it reports on the gate, or marks a run.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::git;
use nxlab_generate::Spending;

use super::opinion::ask_for_opinions;
use super::{Health, HealthSignal, Opinion, WINDOW};
use crate::clock::now;
use crate::evidence::{Evidence, GateRun, MarkKind};
use crate::{GateSettings, state};

pub struct HealthRequest {
    /// By default the lab is the nearest folder that has a `.nxlab`, from the current one up.
    pub lab: Option<PathBuf>,
    /// The generators to ask for a second opinion.
    pub generators: Vec<String>,
    pub spending: Spending,
}

pub struct HealthReport {
    pub health: Health,
    pub opinions: Vec<Opinion>,
}

pub struct MarkRequest {
    /// By default the lab is the nearest folder that has a `.nxlab`, from the current one up.
    pub lab: Option<PathBuf>,
    /// The run's number.
    pub run: usize,
    pub kind: MarkKind,
    pub why: String,
}

pub struct MarkReport {
    /// The run's number.
    pub run: usize,
    pub kind: MarkKind,
    /// The signals that are raised with the mark in place.
    pub signals: Vec<HealthSignal>,
}

/// What the user is told of the gate's health when a run has ended.
pub enum HealthUpdate {
    /// Every tenth run is followed by the whole report.
    Retrospective(Box<Health>),
    Signals(Vec<HealthSignal>),
}

impl HealthReport {
    /// Tells whether a model was asked and gave no opinion.
    pub fn lacks_an_opinion(&self) -> bool {
        self.opinions.iter().any(|opinion| opinion.error.is_some())
    }
}

impl Health {
    /// Measures `runs` against the lab's settings and commits, as of now.
    pub fn of_lab(lab: &Path, runs: &[GateRun]) -> Result<Self> {
        let commits = latest_commit_times(lab);
        let settings = GateSettings::of_lab(lab)?;
        Ok(Self::new(runs, &settings, now()?, &commits))
    }
}

/// Measures the gate of a lab, and gathers the second opinions. It creates no evidence store.
pub fn review(request: &HealthRequest, listener: Listener) -> Result<HealthReport> {
    let lab = find_lab(request.lab.as_deref())?;
    git::warn_if_unreadable(&lab, listener);
    let runs = match Evidence::existing(&lab)? {
        Some(evidence) => evidence.runs()?,
        None => Vec::new(),
    };
    let health = Health::of_lab(&lab, &runs)?;
    let opinions = ask_for_opinions(&lab, &request.generators, &runs, request.spending, listener)?;
    Ok(HealthReport { health, opinions })
}

/// Records what a person later learned of a run.
pub fn mark_run(request: &MarkRequest) -> Result<MarkReport> {
    let lab = find_lab(request.lab.as_deref())?;
    let evidence = Evidence::existing(&lab)?;
    let run = match &evidence {
        Some(evidence) => evidence.runs()?.into_iter().find(|run| run.id == request.run),
        None => None,
    };
    // The settings are checked before the mark is written, so that an error means that it wasn't.
    GateSettings::of_lab(&lab)?;
    let (Some(evidence), Some(run)) = (evidence, run) else {
        let place = format!("run {}", request.run);
        return Err(Error::input(place, "this lab has no such run", "`nxlab health` lists the last ten"));
    };
    evidence.mark(&run, request.kind, &request.why)?;
    let health = Health::of_lab(&lab, &evidence.runs()?)?;
    Ok(MarkReport { run: run.id, kind: request.kind, signals: health.signals })
}

/// Measures the gate once the run with this number has ended.
pub fn after_run(lab: &Path, run: usize) -> Result<HealthUpdate> {
    let runs = Evidence::open(lab)?.runs()?;
    let health = Health::of_lab(lab, &runs)?;
    if run.is_multiple_of(WINDOW) {
        Ok(HealthUpdate::Retrospective(Box::new(health)))
    } else {
        Ok(HealthUpdate::Signals(health.signals))
    }
}

fn find_lab(given: Option<&Path>) -> Result<PathBuf> {
    match given {
        Some(lab) if lab.is_dir() => Ok(lab.to_owned()),
        Some(lab) => Err(Error::input(lab.display(), "this is not a folder", "give the lab's, which holds .nxlab")),
        None => Ok(state::nearest_lab()),
    }
}

/// Outside git there are none.
fn latest_commit_times(lab: &Path) -> Vec<Timestamp> {
    let arguments = git::LOG.into_iter().chain(["-100", "--format=%ct", "--", "."]);
    let log = git::text(lab, arguments).unwrap_or_default();
    log.lines().filter_map(parse_unix_time).collect()
}

fn parse_unix_time(text: &str) -> Option<Timestamp> {
    let seconds = text.parse().ok()?;
    Timestamp::from_second(seconds).ok()
}
