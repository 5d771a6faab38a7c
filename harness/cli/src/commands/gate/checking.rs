//! `nxlab gate --check`

use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::Event;
use nxlab_core::text::word;
use nxlab_core::workers::on_workers;
use nxlab_gate::evidence::Outcome;
use nxlab_gate::{Assessment, Proof, Settings, Target, gate};
use serde_json::json;

use super::judging::{GateRequest, Heard, report_health};
use super::{Gate, exit_of, read_files};
use crate::commands::exit::Exit;
use crate::commands::print;
use crate::commands::progress::Progress;

impl Gate {
    pub(super) fn check_proof(&self, path: &Path, start: Instant) -> Result<Exit> {
        let proof = match Proof::read(path)? {
            Ok(proof) => proof,
            Err(fault) => return self.refuse(path, &[fault]),
        };
        let mut changes = proof.changed_files(path);
        changes.extend(proof.changed_commit(path).filter(|_| !self.any_commit));
        if !self.rerun {
            changes.extend(proof.refutations(path)?);
        }
        if let Some(least) = self.mode.filter(|&least| least > proof.mode && !self.rerun) {
            changes.push(format!("it is of {} mode, and --mode asks for {}", word(proof.mode), word(least)));
        }
        if changes.is_empty() {
            changes = self.changed_tools(&proof, path)?;
        }
        if !changes.is_empty() {
            return self.refuse(path, &changes);
        } else if self.rerun {
            return self.rerun(&proof, path, start);
        }
        let files = proof.files(path).iter().map(|file| file.display().to_string()).join(", ");
        let dispute = if proof.disagreements > 0 { " They disagree with each other." } else { "" };
        if self.mode.is_none() && proof.mode < proof.risk.mode() {
            crate::commands::warn(format!(
                "the risk called for {0} mode. --mode {0} demands it.",
                word(proof.risk.mode())
            ));
        }
        let text = format!(
            "{} holds: nothing has changed since {} mode found no counterexample in {} inputs for {files}.{dispute}",
            path.display(),
            word(proof.mode),
            proof.inputs
        );
        print(if self.json {
            json!({"verdict": Outcome::Pass, "changed": [], "rerun": null}).to_string()
        } else {
            text
        })?;
        Ok(Exit::Done)
    }

    fn refuse(&self, path: &Path, changes: &[String]) -> Result<Exit> {
        let text =
            format!("fail: {} doesn't hold.\n  {}\n  help: run the gate again", path.display(), changes.join("\n  "));
        print(if self.json {
            json!({"verdict": Outcome::Fail, "changed": changes, "rerun": null}).to_string()
        } else {
            text
        })?;
        Ok(Exit::CheckFailed)
    }

    fn changed_tools(&self, proof: &Proof, path: &Path) -> Result<Vec<String>> {
        let progress = Progress::new();
        let listener = &|event: Event| progress.show(event);
        let (sandbox, languages) = (self.machine.sandbox(listener)?, proof.languages(path)?);
        let setup = self.machine.setup(&sandbox, gate::platforms(proof.mode));
        on_workers(self.machine.jobs, || {
            Ok(proof.changed_tools(&gate::runtime(&languages, &setup, listener)?.toolchains()))
        })
    }

    /// With the lab's settings, in no lighter mode than the risk or `--mode` calls for. All candidates must survive.
    fn rerun(&self, proof: &Proof, path: &Path, start: Instant) -> Result<Exit> {
        let (target, function) = (Target::open(&proof.target(path))?, proof.function.as_deref());
        let settings = Settings::of_lab(&target.lab)?;
        let assessment = Assessment::new(target.problem.tier, None, &settings);
        let mode = proof.mode.max(self.mode.unwrap_or(assessment.risk.mode()));
        let source = read_files(&proof.files(path), function, &target)?;
        let hearing = GateRequest { target, settings, assessment, mode, source, function, start };
        let Heard { run, outcome_for_all: outcome, text, json } = self.hear(&hearing, None)?;
        let last = match outcome {
            Outcome::Pass => format!("{} holds, and the rerun bears it out.", path.display()),
            Outcome::Fail => format!("fail: {} doesn't hold, since a candidate that it names fails.", path.display()),
            _ => format!("inconclusive: {} could not be borne out.", path.display()),
        };
        print(if self.json {
            json!({"verdict": outcome, "changed": [], "rerun": json}).to_string()
        } else {
            format!("{text}\n{last}")
        })?;
        report_health(&hearing.target.lab, run.id, self.json);
        Ok(exit_of(outcome))
    }
}
