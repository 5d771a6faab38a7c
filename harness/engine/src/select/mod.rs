//! `nxlab select`: picks one sample for each problem from what its prompt shows. docs/evaluate.md describes the method.
//!
//! The problems come from [`Benchmark::load_prompts`], so nothing here can see a reference or a hidden input.

mod answers;
mod examples;
mod hinted;
mod inputs;
mod mutation;
mod pick;
mod shape;
mod shaped;
mod split;

use std::collections::BTreeSet;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::{Problem, Signature};
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Runtime, Setup};
use rayon::prelude::*;

pub use answers::AnswerTable;
pub use inputs::SelectionInputs;
pub use pick::{Evidence, Pick};
pub use split::Split;

use crate::benchmark::{Benchmark, ModelSamples, Sample};
use crate::experiment::ExperimentSettings;

pub const DEFAULT_INPUTS: usize = 200;

#[derive(Clone, Copy)]
pub struct SelectSettings {
    /// How many inputs to make for each problem.
    pub inputs: usize,
    pub seed: u64,
    /// Without one, every problem gets a pick.
    pub min_agreement: Option<f64>,
}

/// A sample, with the name of its model.
#[derive(Clone, Copy)]
pub struct ModelSample<'a> {
    pub model: &'a str,
    pub sample: &'a Sample,
}

/// What was picked for one problem, and on what grounds.
pub struct Selection<'a> {
    pub problem: &'a str,
    pub signature: Signature,
    pub samples: usize,
    pub inputs: usize,
    /// How many of the prompt's examples state an answer.
    pub examples: usize,
    pub picked: ModelSample<'a>,
    pub code: String,
    pub loads: bool,
    pub pick: Pick,
    pub abstains: bool,
    /// The runner-up, and where it differs from the pick.
    pub split: Option<(ModelSample<'a>, Split)>,
}

/// Gives a selection for each problem that has a sample, in the benchmark's order. It must be called on the workers.
pub fn select<'a>(
    benchmark: &'a Benchmark,
    models: &'a [ModelSamples],
    settings: SelectSettings,
    setup: &Setup,
    listener: Listener,
) -> Result<Vec<Selection<'a>>> {
    let runtime = python_runtime(setup, listener)?;
    let sampled = samples_by_problem(benchmark, models);
    listener(Event::Stage { name: "comparing each problem's samples", steps: sampled.len() });
    let select_one = |(problem, samples): (&'a Problem, Vec<ModelSample<'a>>)| {
        let selection = Selection::new(problem, &samples, settings, &runtime)?;
        listener(Event::Step);
        Ok(selection)
    };
    sampled.into_par_iter().with_max_len(1).map(select_one).collect()
}

/// The runtime in which samples get as long to load as `evaluate` gives them.
pub fn python_runtime<'a>(setup: &Setup<'a>, listener: Listener<'a>) -> Result<Runtime<'a>> {
    let load_seconds = ExperimentSettings::FOR_A_BENCHMARK.compile_seconds;
    Runtime::new(&BTreeSet::from([Language::PYTHON]), setup, load_seconds, listener)
}

/// Each problem that has samples, with those in the order of the models.
pub fn samples_by_problem<'a>(
    benchmark: &'a Benchmark,
    models: &'a [ModelSamples],
) -> Vec<(&'a Problem, Vec<ModelSample<'a>>)> {
    let of_model =
        |model: &'a ModelSamples| model.samples.iter().map(|sample| ModelSample { model: &model.model, sample });
    let mut by_problem =
        models.iter().flat_map(of_model).into_group_map_by(|found| found.sample.reply.problem.as_str());
    benchmark.problems.iter().filter_map(|problem| Some((problem, by_problem.remove(problem.name.as_str())?))).collect()
}

impl ModelSample<'_> {
    /// Its name in the `version` column of an evaluation.
    pub fn version(&self) -> String {
        self.sample.reply.slot().version_by(self.model)
    }
}

impl<'a> Selection<'a> {
    fn new(
        problem: &'a Problem,
        samples: &[ModelSample<'a>],
        settings: SelectSettings,
        runtime: &Runtime,
    ) -> Result<Self> {
        let inputs = SelectionInputs::new(problem, settings.inputs, settings.seed);
        let table = AnswerTable::new(&inputs, &samples.iter().map(|found| found.sample).collect_vec(), runtime)?;
        let evidence = Evidence { uses_stated_answers: true, inputs: inputs.values.len() };
        let pick = Pick::among(&(0..samples.len()).collect_vec(), &table, evidence);
        let mut split = None;
        if let Some(runner_up) = pick.runner_up {
            split = Split::between([pick.sample, runner_up], &table, runtime)?.map(|split| (samples[runner_up], split));
        }
        Ok(Self {
            problem: &problem.name,
            signature: inputs.signature.clone(),
            samples: samples.len(),
            inputs: inputs.values.len(),
            examples: inputs.examples(),
            picked: samples[pick.sample],
            code: table.code(pick.sample).to_owned(),
            loads: table.row(pick.sample).loads,
            abstains: settings.min_agreement.is_some_and(|min| !pick.meets(min)),
            pick,
            split,
        })
    }
}
