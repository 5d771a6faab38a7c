//! The disputes of a contest, with the same-model and the cross-model pairings apart.

use itertools::Itertools;
use nxlab_core::problem::Signature;
use nxlab_core::text::escaped;
use nxlab_engine::contest::{ContestReport, ContestSide, Dispute, Expectation, Pairing};
use serde_json::{Value as Json, json};

use super::prose::{call, counted, label};

const CAUTION: &str = "A dispute is a place where the spec needs a person, or a model's slip. \
                       Agreement shows only that both sides read it alike.";

fn same_model(report: &ContestReport) -> impl Iterator<Item = &Pairing> {
    report.pairings.iter().filter(|pairing| pairing.is_same_model())
}

fn cross_model(report: &ContestReport) -> impl Iterator<Item = &Pairing> {
    report.pairings.iter().filter(|pairing| !pairing.is_same_model())
}

pub fn json(report: &ContestReport) -> Json {
    json!({
        "target": report.target,
        "same_model": same_model(report).map(|pairing| pairing_json(pairing, &report.signature)).collect_vec(),
        "cross_model": cross_model(report).map(|pairing| pairing_json(pairing, &report.signature)).collect_vec(),
    })
}

fn pairing_json(pairing: &Pairing, signature: &Signature) -> Json {
    json!({
        "confirm": pairing.confirming,
        "break": pairing.breaking,
        "compared": pairing.compared,
        "unanswered": pairing.unanswered,
        "unusable_examples": pairing.unusable_examples,
        "disputes": pairing.disputes.iter().map(|dispute| dispute_json(dispute, signature)).collect_vec(),
    })
}

fn dispute_json(dispute: &Dispute, signature: &Signature) -> Json {
    json!({
        "input": signature.input_json(&dispute.input),
        "confirm": expectation_json(&dispute.confirming, signature),
        "break": expectation_json(&dispute.breaking, signature),
    })
}

fn expectation_json(expectation: &Expectation, signature: &Signature) -> Json {
    json!({
        "expect": expectation.result.as_ref().map(|result| signature.answer_json(result)),
        "error": expectation.result.is_none(),
        "why": expectation.why,
    })
}

pub fn text(report: &ContestReport) -> String {
    let mut paragraphs = vec!["Same-model contests".to_owned()];
    paragraphs.extend(same_model(report).map(|pairing| pairing_text(&report.signature, pairing)));
    if cross_model(report).next().is_none() {
        paragraphs.push("Cross-model contests: none, since they need a second --generator.".to_owned());
    } else {
        paragraphs.push("Cross-model contests".to_owned());
        paragraphs.extend(cross_model(report).map(|pairing| pairing_text(&report.signature, pairing)));
    }
    paragraphs.push(CAUTION.to_owned());
    paragraphs.join("\n\n")
}

fn pairing_text(signature: &Signature, pairing: &Pairing) -> String {
    let mut lines =
        vec![format!("  {} confirms, {} breaks: {}.", pairing.confirming, pairing.breaking, summary(pairing))];
    for dispute in &pairing.disputes {
        lines.push(format!("    {}", call(signature, &dispute.input)));
        lines.push(expectation_line(ContestSide::Confirm, &dispute.confirming));
        lines.push(expectation_line(ContestSide::Break, &dispute.breaking));
    }
    lines.join("\n")
}

fn summary(pairing: &Pairing) -> String {
    let mut text = match pairing.compared {
        0 => "inconclusive, since no input was answered by both".to_owned(),
        compared => format!("they differ on {} of {}", pairing.disputes.len(), counted(compared, "input")),
    };
    if pairing.unanswered > 0 {
        text += &format!("; {} answered by one side only", counted(pairing.unanswered, "input"));
    }
    if pairing.unusable_examples > 0 {
        text += &format!("; {} unusable", counted(pairing.unusable_examples, "example"));
    }
    text
}

fn expectation_line(side: ContestSide, expectation: &Expectation) -> String {
    let result = match &expectation.result {
        Some(result) => label(&escaped(&result.to_string()), 500),
        None => "an error".to_owned(),
    };
    let mut line = format!("      {:7}  {result}", side.name());
    if let Some(why) = &expectation.why {
        line += &format!("  ({})", label(why, 120));
    }
    line
}
