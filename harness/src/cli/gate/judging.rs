//! One gate run, from its row in the evidence store to its proof.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use serde_json::Value as Json;

use super::Gate;
use crate::cli::progress::Progress;
use crate::cli::spending::Spending;
use crate::cli::{print, tell};
use crate::error::{Error, Result};
use crate::event::{Event, Listener};
use crate::git;
use crate::language::Language;
use crate::ratchet::evidence::{Evidence, Outcome, Run};
use crate::ratchet::gate::{self, Candidate, Commission, Judge, Plan, Selection};
use crate::ratchet::health::{Health, WINDOW};
use crate::ratchet::{Assessment, Grounds, Mode, Proof, Settings, Target};
use crate::report::{self, Verdict};
use crate::substrate::{Bench, Releases};
use crate::workers::on_workers;

pub enum Source {
    Files(Vec<Candidate>),
    Generator(Box<Commission>),
}

pub struct Hearing<'a> {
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

impl Hearing<'_> {
    fn commission(&self) -> Option<&Commission> {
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
    pub(super) fn hear(&self, hearing: &Hearing, proof: Option<&Path>) -> Result<Heard> {
        let Hearing { target, settings, assessment, mode, function, .. } = hearing;
        let (evidence, commit) = (Evidence::open(&target.lab)?, git::head(&target.lab));
        let generator = hearing.commission().map(|commission| commission.generator.name.as_str());
        let mut run = Run::starting(&target.problem.name, *mode, assessment, generator)?;
        evidence.save(&mut run)?;
        let (mut selection, releases) =
            self.select(hearing).unwrap_or_else(|error| (Selection::hindered(error), Releases::new()));
        run.cost = hearing.commission().map_or(Ok(None), Commission::cost)?;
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

    fn select(&self, hearing: &Hearing) -> Result<(Selection, Releases)> {
        let progress = Progress::new();
        let listener = &|event: Event| progress.show(event);
        let (target, plan) = (&hearing.target, Plan::new(hearing.mode, &hearing.settings));
        gate::insist_on_a_whole_corpus(target).map_err(Error::Lab)?;
        let sandbox = self.machine.sandbox(listener)?;
        let setup = self.machine.setup(&sandbox, gate::platforms(hearing.mode));
        on_workers(self.machine.jobs, || {
            let bench = gate::bench(&hearing.languages(), &setup, listener)?;
            let candidates = match &hearing.source {
                Source::Files(candidates) => candidates.clone(),
                Source::Generator(commission) => self.generate(commission, target, plan, &bench, listener)?,
            };
            Ok((gate::select(target, &candidates, plan, &bench, listener), bench.toolchains()))
        })
    }

    fn generate(
        &self,
        commission: &Commission,
        target: &Target,
        plan: Plan,
        bench: &Bench,
        listener: Listener,
    ) -> Result<Vec<Candidate>> {
        let spending = Spending::at_most(self.max_cost);
        let wish = (&commission.generator, &commission.prompts[..], commission.store());
        let rehearse = || Judge::new(&target.problem, plan, bench, &|_| ())?.admit(commission.language);
        spending.ask([wish].into_iter(), commission.seed(plan.seed), &mut spending.purse(), rehearse, listener)?;
        commission.candidates(target, bench)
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
    shown.unwrap_or_else(|error| crate::cli::warn(format!("the gate's health can't be told: {error}")));
}
