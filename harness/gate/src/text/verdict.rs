//! A gate run, for people and as JSON. A pass never says more than that no counterexample was found.

use std::path::Path;

use itertools::Itertools;
use nxlab_core::problem::Signature;
use nxlab_core::text::word;
use nxlab_core::value::Value;
use nxlab_engine::diff::ShownAnswer;
use nxlab_report::findings::{coverage_json, coverage_notes, ending_of_a_pass};
use nxlab_report::promotion::Promotion;
use nxlab_report::prose::{call, counted, digits, label, printable};
use serde_json::{Value as Json, json};

use crate::evidence::{GateOutcome, GateRun};
use crate::gate::{CandidateResult, Counterexample, Disagreement, Selection, Status, what_it_does};
use crate::{Assessment, GateTarget};

const SURVIVORS_ARE_IGNORED: &str =
    "Git ignores the survivors' files. For a proof to commit, copy one into your project and gate that.";

pub struct VerdictReport<'a> {
    pub target: &'a GateTarget,
    pub run: &'a GateRun,
    pub assessment: &'a Assessment,
    pub selection: &'a Selection,
    /// This is the function, if `--function` named one.
    pub function: Option<&'a str>,
    /// This is where the proof of a pass was written.
    pub proof: Option<&'a Path>,
}

impl VerdictReport<'_> {
    pub fn json(&self) -> Json {
        let Self { run, selection, .. } = self;
        let inputs = if run.outcome == GateOutcome::Pass { Some(selection.inputs) } else { None };
        json!({
            "verdict": run.outcome,
            "target": run.target,
            "run": run.id,
            "mode": run.mode,
            "risk": self.assessment,
            "inputs": inputs,
            "seconds": run.seconds,
            "cost": run.cost,
            "agreement": run.agreement,
            "survivors": selection.survivors().map(|result| &result.candidate.name).collect_vec(),
            "candidates": selection.candidates.iter().map(|result| self.candidate_json(result)).collect_vec(),
            "disagreements": selection.disagreements.iter().map(|found| self.disagreement_json(found)).collect_vec(),
            "obstacle": selection.obstacle,
            "coverage": coverage_json(&selection.coverage),
            "notes": selection.notes,
            "proof": self.proof.map(Path::to_string_lossy),
        })
    }

    pub fn text(&self) -> String {
        let selection = self.selection;
        let mut paragraphs = Vec::new();
        if !selection.candidates.is_empty() {
            paragraphs.push(selection.candidates.iter().map(|result| self.candidate_text(result)).join("\n"));
        }
        paragraphs.extend(selection.disagreements.iter().map(|found| self.disagreement_text(found)));
        paragraphs.push(self.summary());
        paragraphs.join("\n\n")
    }

    fn candidate_json(&self, result: &CandidateResult) -> Json {
        let mut counterexample = None;
        let (status, reason) = match &result.status {
            Status::Survives => ("survived", None),
            Status::Dead(reason) => ("failed", Some(reason.clone())),
            Status::Unjudged(reason) => ("inconclusive", Some(reason.clone())),
            Status::Fails(_, found) => {
                counterexample = Some(self.counterexample_json(result, found));
                ("failed", Some(found.how(&self.target.problem)))
            }
        };
        json!({
            "file": result.candidate.name,
            "status": status,
            "checks": result.checks,
            "reason": reason,
            "counterexample": counterexample,
        })
    }

    fn counterexample_json(&self, result: &CandidateResult, found: &Counterexample) -> Json {
        json!({
            "input": self.signature().input_json(&found.input),
            "kind": found.fault,
            "answer": ShownAnswer::new(&found.observation.measured, self.signature()),
            "expected": found.expected.as_ref().map(|answer| self.signature().answer_json(answer)),
            "place": found.place,
            "depends_on_order": found.depends_on_order,
            "promote": self.command_to_keep(result, found),
        })
    }

    fn disagreement_json(&self, found: &Disagreement) -> Json {
        let mut answers = Vec::new();
        for (file, answer) in &found.answers {
            answers.push(json!({"file": file, "answer": ShownAnswer::new(answer, self.signature())}));
        }
        json!({"input": self.signature().input_json(&found.input), "answers": answers, "promote": self.command_to_settle(found)})
    }

    /// There is none for an input that is written down already, or that doesn't fail alone.
    fn command_to_keep(&self, result: &CandidateResult, found: &Counterexample) -> Option<String> {
        if found.place.is_some() || found.depends_on_order {
            return None;
        }
        let promotion = Promotion {
            target: self.target.folder.as_deref()?,
            input: &self.signature().input_json(&found.input),
            why: &format!("found by gate run {}", self.run.id),
            files: &[&result.candidate.name],
            function: self.function,
            needs_an_answer: false,
        };
        Some(promotion.command())
    }

    fn command_to_settle(&self, found: &Disagreement) -> Option<String> {
        let promotion = Promotion {
            target: self.target.folder.as_deref()?,
            input: &self.signature().input_json(&found.input),
            why: &format!("survivors of gate run {} disagreed", self.run.id),
            files: &found.answers.iter().map(|(file, _)| file.as_str()).collect_vec(),
            function: self.function,
            needs_an_answer: true,
        };
        Some(promotion.command())
    }

    fn summary(&self) -> String {
        let run = self.run;
        let mut lines = self.selection.notes.clone();
        if self.target.folder.is_none() {
            lines.push(format!("The target is the built-in {}, which has no corpus.", run.target));
        }
        if run.generator.is_some() && run.outcome == GateOutcome::Pass {
            lines.push(SURVIVORS_ARE_IGNORED.to_owned());
        }
        lines.push(self.headline());
        lines.extend(coverage_notes(&self.selection.coverage));
        lines.push(self.circumstances());
        if let Some(proof) = self.proof {
            lines.push(format!("The proof is in {}", proof.display()));
        }
        lines.join("\n")
    }

    fn headline(&self) -> String {
        let selection = self.selection;
        match (self.run.outcome, &selection.obstacle) {
            (GateOutcome::Pass, _) => {
                let inputs = counted(selection.inputs, "input");
                let caveat = if selection.disagreements.is_empty() { "" } else { ", but the survivors disagree" };
                let names = selection.survivors().map(|result| label(&result.candidate.name, 200)).collect_vec();
                let noun = if names.len() == 1 { "Survivor" } else { "Survivors" };
                let ending = ending_of_a_pass(&selection.coverage);
                format!("pass: no counterexample in {inputs}{caveat}{ending} {noun}: {}", names.join(", "))
            }
            (GateOutcome::Fail, _) => "fail: no candidate survives.".to_owned(),
            (_, Some(obstacle)) => format!("inconclusive: {obstacle}"),
            (_, None) => "inconclusive: a check couldn't run on the candidates that are left.".to_owned(),
        }
    }

    fn circumstances(&self) -> String {
        let run = self.run;
        let assessment = self.assessment;
        let tier = match assessment.tier {
            Some(tier) => format!("tier {tier}"),
            None => "no tier".to_owned(),
        };
        let lambda = match (assessment.lambda, &assessment.lambda_from) {
            (Some(lambda), Some(file)) => format!(", λ {} from {file}", digits(lambda, 2)),
            _ if run.generator.is_some() => ", λ unknown".to_owned(),
            _ => String::new(),
        };
        let cost = match run.cost {
            Some(cost) => format!(", at a model cost of {}", digits(cost, 3)),
            None => String::new(),
        };
        let seconds = run.seconds.unwrap_or_default();
        let mode = word(run.mode);
        let risk = word(assessment.risk);
        format!("Run {} took {seconds:.1} s in {mode} mode{cost}. The risk is {risk} ({tier}{lambda}).", run.id)
    }

    fn candidate_text(&self, result: &CandidateResult) -> String {
        let name = label(&result.candidate.name, 200);
        let found = match &result.status {
            Status::Survives => return format!("{name} survives."),
            Status::Dead(reason) => return format!("{name} fails: {}", label(reason, 300)),
            Status::Unjudged(reason) => return format!("{name} could not be judged: {reason}"),
            Status::Fails(_, found) => found,
        };
        let check = result.failed_check().map(word).unwrap_or_default().replace('_', " ");
        let how = found.how(&self.target.problem);
        let mut lines = vec![format!("{name} fails ({check}): {} {how}", self.call_text(&found.input))];
        if found.is_only_about_effects(&self.target.problem) {
            lines.push(
                "   Its result is right. To compare results alone, set `effects = false` in problem.toml.".to_owned(),
            );
        }
        if let Some(place) = &found.place {
            lines.push(format!("   The input is at {place}"));
        } else if let Some(command) = self.command_to_keep(result, found) {
            lines.push(format!("   To keep it: {}", printable(command)));
        } else if found.depends_on_order {
            lines.push("   It depends on the order of calls, and doesn't show alone.".to_owned());
        }
        lines.join("\n")
    }

    fn disagreement_text(&self, found: &Disagreement) -> String {
        let mut lines = vec![format!("The survivors disagree on {}:", self.call_text(&found.input))];
        for (file, answer) in &found.answers {
            lines.push(format!("   {} {}", label(file, 200), what_it_does(answer)));
        }
        if let Some(command) = self.command_to_settle(found) {
            lines.push(format!("   To settle it: {}", printable(command)));
        }
        lines.join("\n")
    }

    fn call_text(&self, input: &Value) -> String {
        call(self.signature(), input)
    }

    fn signature(&self) -> &Signature {
        &self.target.problem.signature
    }
}
