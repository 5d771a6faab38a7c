//! What can be known of an experiment before any model is asked.

use std::collections::BTreeSet;

use itertools::Itertools;
use nxlab_core::error::{ErrorKind, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::Problem;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Runtime, Setup};
use nxlab_generate::{Client, Lookup, Provider, Quote, Store};
use rayon::prelude::*;
use serde::Serialize;

use super::work::battery_of;
use crate::battery::Battery;
use crate::experiment::Experiment;

/// Of one target.
#[derive(Serialize)]
pub struct Inspection {
    pub target: String,
    pub tier: Option<u8>,
    /// Why it can't be run, if so.
    pub fault: Option<String>,
    #[serde(flatten)]
    pub battery: Option<Spread>,
    /// Why it can't be put to some language.
    pub refusals: Vec<String>,
}

/// How much a battery can tell apart.
#[derive(Serialize)]
pub struct Spread {
    pub inputs: usize,
    pub distinct_inputs: usize,
    /// `None` without a reference.
    pub distinct_answers: Option<usize>,
    /// The share of inputs on which a version that always gives one answer can be right.
    pub commonest_answer: Option<f64>,
    /// The invariants and relations.
    pub checks: Vec<String>,
}

/// One generator's replies, and what the missing ones take.
#[derive(Serialize)]
pub struct Supply {
    pub generator: String,
    pub current: usize,
    pub stale: usize,
    pub missing: usize,
    /// `None` for a recording.
    pub calls: Option<usize>,
    pub most_cost: Option<f64>,
    /// Why the missing replies can't be asked for, if so.
    pub fault: Option<String>,
}

impl Inspection {
    /// Runs every reference on its battery. To be called [`nxlab_core::workers::on_workers`].
    pub fn of(experiment: &Experiment, setup: &Setup, listener: Listener) -> Result<Vec<Self>> {
        let sources = experiment.problems.iter().flat_map(|problem| problem.references.iter().chain(&problem.checks));
        let runtime =
            Runtime::new(&sources.map(Language::of).collect(), setup, experiment.settings.compile_seconds, listener)?;
        listener(Event::Stage { name: "running the references", steps: experiment.problems.len() });
        let inspect = |problem: &Problem| {
            let battery = battery_of(problem, experiment, &runtime, listener).and_then(|battery| {
                problem
                    .references
                    .iter()
                    .skip(1)
                    .try_for_each(|other| battery.check_against(other, &runtime))
                    .map(|()| battery)
            });
            let (battery, fault) = match battery {
                Ok(battery) => (Some(battery), None),
                Err(error) if error.kind == ErrorKind::Input => (None, Some(error.to_string())),
                Err(error) => return Err(error),
            };
            let refusal = |language: Language| {
                let ints = || battery.as_ref().map_or(Ok(()), |battery| battery.check_ints(language));
                let error = language.check_problem(problem).and_then(|()| ints()).err()?.to_string();
                Some(format!("not for {}: {}", language.name, error.lines().next()?))
            };
            let refusals = Language::all().filter_map(refusal).collect();
            Ok(Self {
                target: problem.name.clone(),
                tier: problem.tier,
                fault,
                battery: battery.as_ref().map(Spread::of),
                refusals,
            })
        };
        experiment.problems.par_iter().map(inspect).collect()
    }
}

impl Spread {
    fn of(battery: &Battery) -> Self {
        let answers =
            (0..battery.len()).filter_map(|index| battery.expected(index)).counts_by(|answer| answer.to_string());
        Self {
            inputs: battery.len(),
            distinct_inputs: BTreeSet::from_iter(battery.inputs(0..battery.len())).len(),
            distinct_answers: battery.problem.reference().map(|_| answers.len()),
            commonest_answer: answers.into_values().max().map(|count| count as f64 / battery.len() as f64),
            checks: battery.checks.names().map(str::to_owned).collect(),
        }
    }
}

impl Supply {
    pub fn of(experiment: &Experiment) -> Result<Vec<Self>> {
        let supply = |generator| {
            let store = Store::read(&experiment.replies_path(generator))?;
            let wanted = store.unanswered(&experiment.prompts, generator)?;
            let stale = wanted
                .iter()
                .filter(|prompt| matches!(store.lookup(prompt, generator), Ok(Lookup::Stale { .. })))
                .count();
            let quote = (generator.provider != Provider::Recorded).then(|| Quote::new(generator, &wanted));
            let must_ask = quote.is_some() && !wanted.is_empty();
            Ok(Self {
                generator: generator.name.clone(),
                current: experiment.prompts.len() - wanted.len(),
                stale,
                missing: wanted.len() - stale,
                calls: quote.as_ref().map(|quote| quote.calls),
                most_cost: quote.and_then(|quote| quote.most_cost),
                fault: must_ask.then(|| Client::new(generator).err()).flatten().map(|error| error.to_string()),
            })
        };
        experiment.generators.iter().map(supply).collect()
    }
}
