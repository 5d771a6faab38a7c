//! The disputes of a contest, with same-model and cross-model bouts apart.

use itertools::Itertools;
use nxlab_core::text::visible;
use nxlab_core::value::Value;
use nxlab_engine::contest::{Bout, Dispute, Expectation, SIDES};
use serde_json::{Value as Json, json};

use super::prose::{call, counted, label};

fn by_kind<'a>(bouts: &'a [Bout]) -> (Vec<&'a Bout<'a>>, Vec<&'a Bout<'a>>) {
    bouts.iter().partition(|bout| bout.generators[0] == bout.generators[1])
}

pub fn json(target: &str, bouts: &[Bout]) -> Json {
    let expectation = |it: &Expectation| json!({"expect": it.result.as_ref().map(Value::to_json), "error": it.result.is_none(), "why": it.why});
    let dispute = |Dispute { input, expectations }: &Dispute| json!({"input": input.to_json(), SIDES[0]: expectation(&expectations[0]), SIDES[1]: expectation(&expectations[1])});
    let bout = |bout: &Bout| {
        json!({
            SIDES[0]: bout.generators[0],
            SIDES[1]: bout.generators[1],
            "compared": bout.compared,
            "unanswered": bout.unanswered,
            "unusable_examples": bout.unusable_examples,
            "disputes": bout.disputes.iter().map(dispute).collect_vec(),
        })
    };
    let (same, cross) = by_kind(bouts);
    json!({"target": target, "same_model": same.into_iter().map(bout).collect_vec(), "cross_model": cross.into_iter().map(bout).collect_vec()})
}

pub fn text(function: &str, bouts: &[Bout]) -> String {
    let (same, cross) = by_kind(bouts);
    let section = |heading: &str, bouts: Vec<&Bout>| {
        [heading.to_owned()].into_iter().chain(bouts.into_iter().map(|bout| bout_text(function, bout))).join("\n\n")
    };
    let cross_heading = if cross.is_empty() {
        "Cross-model contests: none, since they need a second --generator."
    } else {
        "Cross-model contests"
    };
    let caution = "A dispute is a place where the spec needs a person, or a model's slip. Agreement shows only that both sides read it alike.";
    [section("Same-model contests", same), section(cross_heading, cross), caution.to_owned()].join("\n\n")
}

fn bout_text(function: &str, bout: &Bout) -> String {
    let [confirming, breaking] = bout.generators;
    let outcome = match bout.compared {
        0 => "inconclusive, since no input was answered by both".to_owned(),
        compared => format!("they differ on {} of {}", bout.disputes.len(), counted(compared, "input")),
    };
    let gaps =
        [(bout.unanswered, "input", "answered by one side only"), (bout.unusable_examples, "example", "unusable")];
    let gaps: String = gaps
        .iter()
        .filter(|(count, ..)| *count > 0)
        .map(|(count, noun, fate)| format!("; {} {fate}", counted(*count, noun)))
        .collect();
    let disputes = bout.disputes.iter().flat_map(|dispute| {
        let sides = SIDES.iter().zip(&dispute.expectations).map(|(side, Expectation { result, why })| {
            let result =
                result.as_ref().map_or("an error".to_owned(), |result| label(&visible(&result.to_json()), 500));
            format!(
                "      {side:7}  {result}{}",
                why.as_ref().map(|why| format!("  ({})", label(why, 120))).unwrap_or_default()
            )
        });
        [format!("    {}", call(function, &dispute.input.to_json()))].into_iter().chain(sides)
    });
    [format!("  {confirming} confirms, {breaking} breaks: {outcome}{gaps}.")].into_iter().chain(disputes).join("\n")
}
