//! One gate run, from its row in the evidence store to its proof.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::git;
use nxlab_core::workers::on_workers;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Releases, Runtime};
use nxlab_gate::evidence::{Evidence, Outcome, Run};
use nxlab_gate::gate::{self, Candidate, CandidateOrder, Judge, Plan, Selection};
use nxlab_gate::health::{Health, WINDOW};
use nxlab_gate::text::{self as report, Verdict};
use nxlab_gate::{Assessment, Grounds, Mode, Proof, Settings, Target};
use nxlab_generate::Spending;
use serde_json::Value as Json;

use super::Gate;
use crate::commands::progress::Progress;
use crate::commands::{print, tell};

pub enum Source {
    Files(Vec<Candidate>),
    Generator(Box<CandidateOrder>),
}

pub struct GateRequest<'a> {
    pub target: Target,
    pub settings: Settings,
    pub assessment: Assessment,
    pub mode: Mode,
    pub source: Source,
    pub function: Option<&'a str>,
    pub start: Instant,
}

pub struct Heard {
    pub run: Run,
    /// A pass only if every candidate survived.
    pub outcome_for_all: Outcome,
    pub text: String,
    pub json: Json,
}

impl GateRequest<'_> {
    fn commission(&self) -> Option<&CandidateOrder> {
        if let Source::Generator(commission) = &self.source { Some(commission) } else { None }
    }

    fn languages(&self) -> BTreeSet<Language> {
        match &self.source {
            Source::Files(candidates) => gate::languages(&self.target.problem, candidates),
            Source::Generator(it) => &gate::languages(&self.target.problem, &[]) | &[it.language].into(),
        }
    }
}

impl Gate {
    /// A pass writes its proof to `proof`, if there is one.
    pub(super) fn hear(&self, hearing: &GateRequest, proof: Option<&Path>) -> Result<Heard> {
        let GateRequest { target, settings, assessment, mode, function, .. } = hearing;
        let (evidence, commit) = (Evidence::open(&target.lab)?, git::head(&target.lab));
        let generator = hearing.commission().map(|commission| commission.generator.name.as_str());
        let mut run = Run::starting(&target.problem.name, *mode, assessment, generator)?;
        evidence.save(&mut run)?;
        let (mut selection, releases) =
            self.select(hearing).unwrap_or_else(|error| (Selection::hindered(error), Releases::new()));
        run.cost = hearing.commission().map_or(Ok(None), CandidateOrder::cost)?;
        let languages = &hearing.languages();
        let grounds = Grounds { run: &run, settings, function: *function, languages, releases: &releases, commit };
        // No proof, no close.
        if let Some(path) = proof.filter(|_| selection.outcome() == Outcome::Pass)
            && let Err(error) = Proof::write(path, target, &selection, &grounds)
        {
            selection = Selection::hindered(error);
        }
        run.end(&selection, hearing.start.elapsed());
        evidence.save(&mut run)?;
        // A check that the reference has not yet agreed with may still be corrected.
        (run.outcome != Outcome::Inconclusive).then(|| target.remember_its_corpus()).transpose()?;
        let proof = proof.filter(|_| run.outcome == Outcome::Pass);
        let verdict = Verdict { target, run: &run, assessment, selection: &selection, function: *function, proof };
        Ok(Heard { text: verdict.text(), json: verdict.json(), outcome_for_all: selection.outcome_for_all(), run })
    }

    fn select(&self, hearing: &GateRequest) -> Result<(Selection, Releases)> {
        let progress = Progress::new();
        let listener = &|event: Event| progress.show(event);
        let (target, plan) = (&hearing.target, Plan::new(hearing.mode, &hearing.settings));
        gate::insist_on_a_whole_corpus(target).map_err(Error::lab_without_advice)?;
        let sandbox = self.machine.sandbox(listener)?;
        let setup = self.machine.setup(&sandbox, gate::platforms(hearing.mode));
        on_workers(self.machine.jobs, || {
            let runtime = gate::runtime(&hearing.languages(), &setup, listener)?;
            let candidates = match &hearing.source {
                Source::Files(candidates) => candidates.clone(),
                Source::Generator(commission) => self.generate(commission, target, plan, &runtime, listener)?,
            };
            Ok((gate::select(target, &candidates, plan, &runtime, listener), runtime.toolchains()))
        })
    }

    fn generate(
        &self,
        commission: &CandidateOrder,
        target: &Target,
        plan: Plan,
        runtime: &Runtime,
        listener: Listener,
    ) -> Result<Vec<Candidate>> {
        let spending = Spending::at_most(self.max_cost);
        let wish = (&commission.generator, &commission.prompts[..], commission.store());
        let rehearse = || Judge::new(&target.problem, plan, runtime, &|_| ())?.admit(commission.language);
        spending.ask([wish].into_iter(), commission.seed(plan.seed), &mut spending.budget(), rehearse, listener)?;
        commission.candidates(target, runtime)
    }
}

/// All of it after every tenth run, and otherwise its signals. Nothing here may change the verdict's exit code.
pub fn report_health(lab: &Path, run: usize, is_stdout_json: bool) {
    let shown = Evidence::open(lab).and_then(|evidence| {
        let health = Health::of_lab(lab, &evidence.runs()?)?;
        match (run.is_multiple_of(WINDOW), is_stdout_json) {
            (true, false) => {
                print(format_args!("\nThe gate's health after run {run}:\n\n{}", report::health::text(&health)))?
            }
            (true, true) => {
                tell(format_args!("The gate's health after run {run}:\n\n{}", report::health::text(&health)))
            }
            (false, _) => health.signals.iter().map(report::health::signal).for_each(tell),
        }
        Ok(())
    });
    shown.unwrap_or_else(|error| crate::commands::warn(format!("the gate's health can't be told: {error}")));
}
