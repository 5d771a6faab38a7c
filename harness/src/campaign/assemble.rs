//! Turns the trials of one problem into rows of the record.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::attempts::Attempt;
use super::trial::Trial;
use crate::battery::Battery;
use crate::error::{Doing, Result};
use crate::record::{Failure, FailureKind, NotedInput, Record, Version, output_text};
use crate::text::excerpt;
use crate::value::Value;

/// For each input that the record keeps, the `output` text of each answer, by its JSON.
type Outputs = BTreeMap<usize, BTreeMap<String, String>>;

/// Adds the problem's versions to `record`. Returns a warning if it has no reference, or they cast doubt on it.
pub fn assemble(record: &mut Record, battery: &Battery, trials: &[(&Attempt, &Trial)]) -> Result<Option<String>> {
    let has_reference = battery.problem.reference().is_some();
    let mut outputs = group_answers(battery, trials)?;
    if !has_reference {
        let troubled: BTreeSet<usize> = trials.iter().flat_map(|(_, trial)| trial.facts.troubled_inputs()).collect();
        outputs.retain(|input, texts| troubled.contains(input) || !texts.values().all_equal());
    }
    let versions: Vec<Version> =
        trials.iter().map(|(attempt, trial)| version(attempt, trial, battery, &outputs)).collect();
    let failed = versions.iter().flat_map(|version| &version.failures).map(|failure| failure.input);
    let diverged = versions.iter().flat_map(|version| &version.divergences).map(|divergence| divergence.input);
    record.inputs.extend(failed.chain(diverged).collect::<BTreeSet<_>>().into_iter().map(|input| NotedInput {
        problem: battery.problem.name.clone(),
        input,
        arguments: battery.input(input).to_string(),
        expected: battery.expected(input).as_ref().map(output_text),
    }));
    let warning = match has_reference {
        true => doubt_the_reference(battery, &versions),
        false => Some(format!("{} has no reference, so the figures that need one are empty.", battery.problem.name)),
    };
    record.versions.extend(versions);
    Ok(warning)
}

fn group_answers(battery: &Battery, trials: &[(&Attempt, &Trial)]) -> Result<Outputs> {
    let problem = battery.problem;
    let mut answers: BTreeMap<usize, BTreeSet<Value>> = BTreeMap::new();
    for (input, answer) in trials.iter().flat_map(|(_, trial)| &trial.facts.failures) {
        let value = answer.as_ref().ok().map(|json| Value::from_json(json, &problem.signature.returns));
        answers.entry(*input).or_default().extend(value.transpose().doing("read the journal")?);
    }
    let texts = |values: &BTreeSet<Value>| {
        problem
            .equality
            .leaders(values)
            .into_iter()
            .map(|(value, leader)| (value.to_string(), output_text(leader)))
            .collect()
    };
    Ok(answers.iter().map(|(&input, values)| (input, texts(values))).collect())
}

fn version(attempt: &Attempt, trial: &Trial, battery: &Battery, outputs: &Outputs) -> Version {
    let facts = &trial.facts;
    let kept = facts.failures.iter().filter(|(input, _)| outputs.contains_key(input));
    let failures = kept.map(|&(input, ref answer)| match answer {
        Ok(json) => Failure {
            input,
            kind: FailureKind::Wrong,
            output: Some(outputs[&input][&json.to_string()].clone()),
            detail: None,
            broken: facts.broken.get(&input).cloned().unwrap_or_default(),
        },
        Err(failure) => Failure {
            input,
            kind: FailureKind::of(failure),
            output: None,
            detail: Some(failure.name()),
            broken: Vec::new(),
        },
    });
    let backstops =
        facts.failures.iter().filter(|(_, answer)| answer.as_ref().is_err_and(|failure| failure.is_backstop())).count();
    let notes = [
        trial.death.as_ref().map(|death| death.reason.clone()),
        facts.obstacle.clone(),
        (facts.unstable > 0).then(|| "it keeps state between calls, or is nondeterministic".to_owned()),
        (backstops > 0).then(|| "a native backstop decided some of its time-outs".to_owned()),
        attempt.same_as.map(|sample| format!("the same reply as sample {sample}")),
    ];
    Version {
        name: trial.version.clone(),
        problem: battery.problem.name.clone(),
        tier: battery.problem.tier,
        model: attempt.generator.name.clone(),
        rank: attempt.generator.rank,
        language: attempt.reply.language.clone(),
        framing: attempt.reply.framing.clone(),
        sample: attempt.reply.sample,
        // To the digits that the table keeps, so that an analysis of it starts from the same number.
        generation_cost: attempt.reply.cost.and_then(|cost| format!("{cost:.9e}").parse().ok()),
        cause: trial.death.as_ref().map(|death| death.cause),
        inputs: battery.len(),
        has_reference: battery.problem.reference().is_some(),
        is_checked: battery.checks.can_judge(),
        fell_to_the_fuzzer: None,
        failures: failures.collect(),
        divergences: facts.divergences.clone(),
        limits: facts.limits,
        backstops,
        unstable: facts.unstable,
        notes: notes.into_iter().flatten().collect(),
    }
}

/// Looks for inputs on which most live versions of the highest rank agree against the reference.
fn doubt_the_reference(battery: &Battery, versions: &[Version]) -> Option<String> {
    let top_rank = versions.iter().filter_map(|version| version.rank).reduce(f64::max);
    let strong: Vec<&Version> = versions
        .iter()
        .filter(|version| version.is_live() && (version.rank.is_none() || version.rank == top_rank))
        .collect();
    let mut votes: BTreeMap<(usize, &String), usize> = BTreeMap::new();
    for failure in strong.iter().flat_map(|version| &version.failures) {
        if let Some(output) = &failure.output {
            *votes.entry((failure.input, output)).or_default() += 1;
        }
    }
    votes.retain(|_, count| *count >= 2 && 2 * *count > strong.len());
    let (&(input, output), count) = votes.first_key_value()?;
    Some(format!(
        "check the reference and spec of {}: on {} inputs, most live versions of the strongest models agree against it. \
         On {}, {count} of {} give {} and it gives {}.",
        battery.problem.name,
        votes.len(),
        excerpt(&battery.input(input).to_string(), 300),
        strong.len(),
        excerpt(output, 300),
        excerpt(&battery.expected(input)?.to_string(), 300),
    ))
}
