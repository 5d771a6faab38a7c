//! What can be known of an experiment before any model is asked.

use std::collections::BTreeSet;

use itertools::Itertools;
use nxlab_core::error::{ErrorKind, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::Problem;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Runtime, Setup};
use nxlab_generate::{Generator, Lookup, Provider, ProviderClient, Quote, Store};
use rayon::prelude::*;
use serde::Serialize;

use super::weakness::BatteryWeakness;
use super::work::battery_of;
use crate::battery::Battery;
use crate::experiment::Experiment;

/// What `check` finds out about one target.
#[derive(Serialize)]
pub struct Inspection {
    pub target: String,
    pub tier: Option<u8>,
    /// This says why the target can't be run, if it can't.
    pub fault: Option<String>,
    #[serde(flatten)]
    pub battery: Option<BatterySummary>,
    #[serde(skip)]
    pub weakness: BatteryWeakness,
    /// Each says why the target can't be asked for in one language.
    pub refusals: Vec<String>,
}

/// How much a battery can tell apart.
#[derive(Serialize)]
pub struct BatterySummary {
    pub inputs: usize,
    pub distinct_inputs: usize,
    /// This is `None` without a reference.
    pub distinct_answers: Option<usize>,
    /// A version that always gives one answer can be right on this share of the inputs.
    pub commonest_answer: Option<f64>,
    /// These name the invariants and relations.
    pub checks: Vec<String>,
}

/// One generator's replies, and what the missing ones take.
#[derive(Serialize)]
pub struct ReplyCounts {
    pub generator: String,
    pub current: usize,
    pub stale: usize,
    pub missing: usize,
    /// This is `None` for a recording.
    pub calls: Option<usize>,
    #[serde(rename = "most_cost")]
    pub max_cost: Option<f64>,
    /// This says why the missing replies can't be asked for, if they can't.
    pub fault: Option<String>,
}

impl Inspection {
    /// Runs every reference on its battery. Call it within [`nxlab_core::workers::on_workers`].
    pub fn of(experiment: &Experiment, setup: &Setup, listener: Listener) -> Result<Vec<Self>> {
        let sources = experiment.problems.iter().flat_map(|problem| problem.references.iter().chain(&problem.checks));
        let languages = sources.map(Language::of).collect();
        let runtime = Runtime::new(&languages, setup, experiment.settings.compile_seconds, listener)?;
        listener(Event::Stage { name: "running the references", steps: experiment.problems.len() });
        experiment
            .problems
            .par_iter()
            .map(|problem| Self::of_problem(problem, experiment, &runtime, listener))
            .collect()
    }

    /// A fault of the target is part of the result. Only a fault of the lab is an error.
    fn of_problem(problem: &Problem, experiment: &Experiment, runtime: &Runtime, listener: Listener) -> Result<Self> {
        let (battery, fault) = match cross_checked_battery(problem, experiment, runtime, listener) {
            Ok(battery) => (Some(battery), None),
            Err(error) if error.kind == ErrorKind::Input => (None, Some(error.to_string())),
            Err(error) => return Err(error),
        };
        let mut refusals = Vec::new();
        // A benchmark is only ever asked for in Python.
        let languages = if problem.benchmark.is_some() { Vec::new() } else { Language::all().collect() };
        for language in languages {
            if let Err(error) = check_language(language, problem, battery.as_ref())
                && let Some(first_line) = error.to_string().lines().next()
            {
                refusals.push(format!("not for {}: {first_line}", language.name));
            }
        }
        let weakness =
            battery.as_ref().map(|it| BatteryWeakness::of(it, experiment.settings.seed, runtime)).transpose()?;
        Ok(Self {
            weakness: weakness.unwrap_or_default(),
            target: problem.name.clone(),
            tier: problem.tier,
            fault,
            battery: battery.as_ref().map(BatterySummary::of),
            refusals,
        })
    }
}

/// Makes the battery from the first reference, and checks that the others agree with it.
fn cross_checked_battery<'a>(
    problem: &'a Problem,
    experiment: &Experiment,
    runtime: &'a Runtime,
    listener: Listener,
) -> Result<Battery<'a>> {
    let battery = battery_of(problem, experiment, runtime, listener)?;
    for other in problem.references.iter().skip(1) {
        battery.check_against(other, runtime)?;
    }
    Ok(battery)
}

fn check_language(language: Language, problem: &Problem, battery: Option<&Battery>) -> Result<()> {
    language.check_problem(problem)?;
    if let Some(battery) = battery {
        battery.check_ints(language)?;
    }
    Ok(())
}

impl BatterySummary {
    fn of(battery: &Battery) -> Self {
        let inputs = battery.len();
        let answers = (0..inputs).filter_map(|index| battery.expected(index));
        let answer_counts = answers.counts_by(|answer| match answer.exception() {
            Some(exception) => format!("raises {}", exception.class),
            None => answer.to_string(),
        });
        let has_a_reference = battery.problem.reference().is_some();
        Self {
            inputs,
            distinct_inputs: BTreeSet::from_iter(battery.inputs(0..inputs)).len(),
            distinct_answers: has_a_reference.then_some(answer_counts.len()),
            commonest_answer: answer_counts.into_values().max().map(|count| count as f64 / inputs as f64),
            checks: battery.checks.names().map(str::to_owned).collect(),
        }
    }
}

impl ReplyCounts {
    pub fn of(experiment: &Experiment) -> Result<Vec<Self>> {
        experiment.generators.iter().map(|generator| Self::of_generator(generator, experiment)).collect()
    }

    fn of_generator(generator: &Generator, experiment: &Experiment) -> Result<Self> {
        let store = Store::read(&experiment.replies_path(generator))?;
        let unanswered = store.unanswered(experiment.prompts_of(generator), generator)?;
        let mut stale = 0;
        for prompt in &unanswered {
            if let Lookup::Stale { .. } = store.lookup(prompt, generator)? {
                stale += 1;
            }
        }
        let mut counts = Self {
            generator: generator.name.clone(),
            current: experiment.prompts_of(generator).len() - unanswered.len(),
            stale,
            missing: unanswered.len() - stale,
            calls: None,
            max_cost: None,
            fault: None,
        };
        if generator.provider == Provider::Recorded {
            return Ok(counts);
        }
        let quote = Quote::new(generator, &store, &unanswered);
        counts.calls = Some(quote.calls);
        counts.max_cost = quote.max_cost;
        if !unanswered.is_empty()
            && let Err(error) = ProviderClient::new(generator)
        {
            counts.fault = Some(error.to_string());
        }
        Ok(counts)
    }
}
