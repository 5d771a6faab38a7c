//! A gate run, for people and as JSON. A pass never says more than that no counterexample was found.

use std::path::Path;

use itertools::Itertools;
use nxlab_core::text::word;
use nxlab_core::value::Value;
use nxlab_report::findings::Ending;
use nxlab_report::promotion::promotion;
use nxlab_report::prose::{call, counted, digits, label, printable};
use serde_json::{Value as Json, json};

use crate::evidence::{Outcome, Run};
use crate::gate::{CandidateResult, Counterexample, Disagreement, Selection, Status, shown};
use crate::{Assessment, Target};

pub struct Verdict<'a> {
    pub target: &'a Target,
    pub run: &'a Run,
    pub assessment: &'a Assessment,
    pub selection: &'a Selection,
    /// Where `--function` named one.
    pub function: Option<&'a str>,
    /// After a pass.
    pub proof: Option<&'a Path>,
}

impl Verdict<'_> {
    pub fn json(&self) -> Json {
        let Self { run, selection, .. } = self;
        let disagreement = |found: &Disagreement| {
            let answers =
                found.answers.iter().map(|(file, answer)| json!({"file": file, "answer": Ending::of(answer)}));
            json!({"input": found.input.to_json(), "answers": answers.collect_vec(), "promote": self.settling(found)})
        };
        json!({
            "verdict": run.outcome,
            "target": run.target,
            "run": run.id,
            "mode": run.mode,
            "risk": self.assessment,
            "inputs": (run.outcome == Outcome::Pass).then_some(selection.inputs),
            "seconds": run.seconds,
            "cost": run.cost,
            "agreement": run.agreement,
            "survivors": selection.survivors().map(|fate| &fate.candidate.name).collect_vec(),
            "candidates": selection.fates.iter().map(|fate| self.fate_json(fate)).collect_vec(),
            "disagreements": selection.disagreements.iter().map(disagreement).collect_vec(),
            "obstacle": selection.obstacle,
            "notes": selection.notes,
            "proof": self.proof.map(Path::to_string_lossy),
        })
    }

    fn fate_json(&self, fate: &CandidateResult) -> Json {
        let (status, reason, found) = match &fate.standing {
            Status::Survives => ("survived", None, None),
            Status::Dead(reason) => ("failed", Some(reason.clone()), None),
            Status::Fails(_, found) => ("failed", Some(found.how(&self.target.problem)), Some(found)),
            Status::Unjudged(reason) => ("inconclusive", Some(reason.clone()), None),
        };
        let counterexample = found.map(|found| {
            json!({
                "input": found.input.to_json(),
                "kind": found.kind,
                "answer": Ending::of(&found.said.measured),
                "expected": found.expected.as_ref().map(Value::to_json),
                "place": found.place,
                "depends_on_order": found.depends_on_order,
                "promote": self.keeping(fate, found),
            })
        });
        let CandidateResult { candidate, checks, .. } = fate;
        json!({
            "file": candidate.name,
            "status": status,
            "checks": checks,
            "reason": reason,
            "counterexample": counterexample,
        })
    }

    fn keeping(&self, fate: &CandidateResult, found: &Counterexample) -> Option<String> {
        let folder = self.target.folder.as_deref().filter(|_| found.place.is_none() && !found.depends_on_order)?;
        let why = format!("found by gate run {}", self.run.id);
        Some(promotion(folder, &found.input.to_json(), &why, &[&fate.candidate.name], self.function, false))
    }

    fn settling(&self, found: &Disagreement) -> Option<String> {
        let (files, why) = (
            found.answers.iter().map(|(file, _)| file.as_str()).collect_vec(),
            format!("survivors of gate run {} disagreed", self.run.id),
        );
        Some(promotion(self.target.folder.as_deref()?, &found.input.to_json(), &why, &files, self.function, true))
    }

    pub fn text(&self) -> String {
        let Self { run, selection, .. } = self;
        let fates = selection.fates.iter().map(|fate| self.fate_text(fate)).join("\n");
        let disagreements = selection.disagreements.iter().map(|found| self.disagreement_text(found));
        let survivors = selection.survivors().map(|fate| label(&fate.candidate.name, 200)).collect_vec();
        let headline = match (run.outcome, &selection.obstacle) {
            (Outcome::Pass, _) => format!(
                "pass: no counterexample in {}{}. {}: {}",
                counted(selection.inputs, "input"),
                if selection.disagreements.is_empty() { "" } else { ", but the survivors disagree" },
                if survivors.len() == 1 { "Survivor" } else { "Survivors" },
                survivors.join(", ")
            ),
            (Outcome::Fail, _) => "fail: no candidate survives.".to_owned(),
            (_, Some(obstacle)) => format!("inconclusive: {obstacle}"),
            (_, None) => "inconclusive: a check couldn't run on the candidates that are left.".to_owned(),
        };
        let proof = self.proof.map(|path| format!("The proof is in {}", path.display()));
        let remarks = [
            self.target
                .folder
                .is_none()
                .then(|| format!("The target is the built-in {}, which has no corpus.", run.target)),
            (run.generator.is_some() && run.outcome == Outcome::Pass).then(|| {
                "Git ignores the survivors' files. For a proof to commit, copy one into your project and gate that."
                    .to_owned()
            }),
        ];
        let last = selection
            .notes
            .iter()
            .cloned()
            .chain(remarks.into_iter().flatten())
            .chain([headline, self.circumstances()])
            .chain(proof)
            .join("\n");
        [fates].into_iter().chain(disagreements).chain([last]).filter(|part| !part.is_empty()).join("\n\n")
    }

    fn circumstances(&self) -> String {
        let (run, Assessment { risk, tier, lambda, lambda_from }) = (self.run, self.assessment);
        let tier = tier.map_or("no tier".to_owned(), |tier| format!("tier {tier}"));
        let measured =
            lambda.zip(lambda_from.as_ref()).map(|(lambda, file)| format!(", λ {} from {file}", digits(lambda, 2)));
        let lambda = measured.or(run.generator.as_ref().map(|_| ", λ unknown".to_owned())).unwrap_or_default();
        let cost = run.cost.map(|cost| format!(", at a model cost of {}", digits(cost, 3))).unwrap_or_default();
        let seconds = run.seconds.unwrap_or_default();
        format!(
            "Run {} took {seconds:.1} s in {} mode{cost}. The risk is {} ({tier}{lambda}).",
            run.id,
            word(run.mode),
            word(risk)
        )
    }

    fn fate_text(&self, fate: &CandidateResult) -> String {
        let (name, problem) = (label(&fate.candidate.name, 200), &self.target.problem);
        match &fate.standing {
            Status::Survives => format!("{name} survives."),
            Status::Dead(reason) => format!("{name} fails: {}", label(reason, 300)),
            Status::Unjudged(reason) => format!("{name} could not be judged: {reason}"),
            Status::Fails(_, found) => {
                let check = fate.failed_check().map(word).unwrap_or_default().replace('_', " ");
                let sequel = match (&found.place, self.keeping(fate, found)) {
                    (Some(place), _) => format!("\n   The input is at {place}"),
                    (_, Some(command)) => format!("\n   To keep it: {}", printable(command)),
                    _ if found.depends_on_order => {
                        "\n   It depends on the order of calls, and doesn't show alone.".to_owned()
                    }
                    _ => String::new(),
                };
                format!(
                    "{name} fails ({check}): {} {}{sequel}",
                    call(&problem.signature.function, &found.input.to_json()),
                    found.how(problem)
                )
            }
        }
    }

    fn disagreement_text(&self, found: &Disagreement) -> String {
        let head = format!(
            "The survivors disagree on {}:",
            call(&self.target.problem.signature.function, &found.input.to_json())
        );
        let answers =
            found.answers.iter().map(|(file, answer)| format!("   {} gives {}", label(file, 200), shown(answer)));
        let settle = self.settling(found).map(|command| format!("   To settle it: {}", printable(command)));
        [head].into_iter().chain(answers).chain(settle).join("\n")
    }
}
