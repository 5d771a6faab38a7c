//! What `nxlab select` writes and prints.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::text::escaped;
use nxlab_engine::judge::Answer;
use nxlab_engine::select::Selection;
use serde_json::json;

use crate::prose::{counted, label, rounded};
use crate::{File, Table, TableBuilder};

pub const SAMPLES: &str = "samples.jsonl";
const TABLE: &str = "selection.csv";
/// The format of a line of `samples.jsonl`.
const FORMAT: u32 = 1;
const MAX_SPLITS_SHOWN: usize = 5;
const MAX_CHARS: usize = 160;

/// `samples.jsonl` comes last, so a folder that has it is whole.
pub fn files(selections: &[Selection]) -> Result<Vec<File>> {
    let lines: String = selections.iter().filter(|selection| !selection.abstains).map(line).collect();
    Ok(vec![(TABLE.to_owned(), table(selections).csv()?), (SAMPLES.to_owned(), lines.into_bytes())])
}

fn line(selection: &Selection) -> String {
    let line = json!({
        "task_id": selection.problem,
        "solution": selection.code,
        "format": FORMAT,
        "model": selection.picked.model,
        "sample": selection.picked.sample.reply.sample,
        "agreement": selection.pick.agreement,
        "samples": selection.samples,
        "inputs": selection.inputs,
        "examples": selection.examples,
        "examples_passed": selection.pick.examples_passed,
        "split": split_call(selection),
    });
    format!("{line}\n")
}

/// It has a row for each problem, also where the selection abstains.
pub fn table(selections: &[Selection]) -> Table {
    let answer = |selection: &Selection, side: usize| Some(answer_text(&selection.split.as_ref()?.1.answers[side]));
    TableBuilder::new(TABLE, selections)
        .column("problem", |selection| selection.problem)
        .column("status", |selection| if selection.abstains { "abstained" } else { "picked" })
        .column("version", |selection| selection.picked.version())
        .column("agreement", |selection| selection.pick.agreement)
        .column("samples", |selection| selection.samples)
        .column("inputs", |selection| selection.inputs)
        .column("examples", |selection| selection.examples)
        .column("examples_passed", |selection| selection.pick.examples_passed)
        .column("runner_up", |selection| Some(selection.split.as_ref()?.0.version()))
        .column("split", split_call)
        .column("answer", |selection| answer(selection, 0))
        .column("runner_up_answer", |selection| answer(selection, 1))
        .finish()
}

fn split_call(selection: &Selection) -> Option<String> {
    let (_, split) = selection.split.as_ref()?;
    Some(selection.signature.call_text(&split.input))
}

fn answer_text(answer: &Answer) -> String {
    match answer {
        Ok(value) => value.to_string(),
        Err(failure) if failure.is_timeout() => "runs out of time".to_owned(),
        Err(failure) => failure.message().map_or_else(|| failure.to_string(), |message| format!("raises {message}")),
    }
}

pub fn summary(selections: &[Selection]) -> String {
    let count = |holds: fn(&Selection) -> bool| selections.iter().filter(|selection| holds(selection)).count();
    let picked = count(|selection| !selection.abstains);
    let mut lines = vec![format!("Picked a sample for {picked} of {}.", counted(selections.len(), "problem"))];
    let findings = [
        ("Abstained", selections.len() - picked),
        ("Every sample agrees", count(|selection| selection.pick.agreement == Some(1.0))),
        ("The samples split", count(|selection| selection.split.is_some())),
        (
            "Even the best sample fails an example in the prompt",
            count(|selection| selection.loads && selection.pick.fails_an_example),
        ),
        ("No sample loads", count(|selection| !selection.loads)),
        ("There is only one sample", count(|selection| selection.samples == 1)),
        ("The prompt gives no input to compare them on", count(|selection| selection.inputs == 0)),
    ];
    let found = findings.into_iter().filter(|&(_, problems)| problems > 0);
    lines.extend(found.map(|(finding, problems)| format!("  {finding}: {}", counted(problems, "problem"))));
    lines.push("Samples that agree may all be wrong.".to_owned());

    let agreement = |selection: &Selection| selection.pick.agreement.unwrap_or_default();
    let weakest_first = selections.iter().sorted_by(|a, b| agreement(a).total_cmp(&agreement(b)));
    let splits = weakest_first.filter_map(split_text).take(MAX_SPLITS_SHOWN).collect_vec();
    if !splits.is_empty() {
        lines.push(format!(
            "\nThe smallest input on which the leaders split, where agreement is weakest. {TABLE} has all."
        ));
        lines.extend(splits);
    }
    lines.join("\n")
}

fn split_text(selection: &Selection) -> Option<String> {
    let (runner_up, split) = selection.split.as_ref()?;
    let shown = |text: &str| label(&escaped(text), MAX_CHARS);
    let [own, other] = split.answers.each_ref().map(|answer| shown(&answer_text(answer)));
    Some(format!(
        "\n{}, agreement {}: {}\n  {own}  from {}\n  {other}  from {}",
        selection.problem,
        rounded(selection.pick.agreement?),
        label(&split_call(selection)?, MAX_CHARS),
        selection.picked.version(),
        runner_up.version(),
    ))
}
