//! Runs each problem's samples on our inputs and on the paper's kind, and keeps where each model's samples disagree.
//!
//! The reference and the contract run too. They say afterwards what a flag was worth, and have no part in our inputs.

use std::time::Duration;

use itertools::{Itertools, chain};
use nxlab_core::error::Result;
use nxlab_core::event::Event;
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;
use nxlab_engine::benchmark::{Benchmark, Sample};
use nxlab_engine::search::size;
use nxlab_engine::select::{AnswerTable, ModelSample, SelectionInputs, samples_by_problem};
use nxlab_exec::substrate::Runtime;
use nxlab_stats::mean;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::evaluation::{Evaluated, fetching, with_runtime};
use super::papers_inputs::mutated_input;
use super::stored::stored_or_made;
use crate::StudyContext;

const FILE: &str = "flags.json";
/// Each source gives this many.
const INPUTS: usize = 500;
/// The paper keeps only the inputs that the reference answers, so this many times as many are made.
const PAPERS_SURPLUS: usize = 6;
/// A sample gets this long for the inputs of both sources together.
const SAMPLE_TIME: Duration = Duration::from_millis(150);
/// The reference and the contract get longer, since every sample's figures rest on them.
const ORACLE_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum InputSource {
    Ours,
    Papers,
}

#[derive(Serialize, Deserialize)]
pub struct ProblemFlags {
    pub problem: String,
    pub cells: Vec<CellFlags>,
}

/// One model's samples on the inputs of one source.
#[derive(Serialize, Deserialize)]
pub struct CellFlags {
    pub model: String,
    pub source: InputSource,
    /// The chance that two of its samples differ on an input. It is `None` without inputs.
    pub incoherence: Option<f64>,
    /// The chance that one differs from the reference, on an input that the reference answers.
    pub error: Option<f64>,
    pub disagrees_within_the_contract: bool,
    pub errs_within_the_contract: bool,
    /// Whether a sample fails an example whose answer the prompt states.
    pub fails_an_example: bool,
}

/// One problem's answers. The table's last two samples are the reference and the contract.
struct SourcedAnswers<'a> {
    table: AnswerTable<'a>,
    /// There is one for each input.
    sources: Vec<InputSource>,
    reference: usize,
    contract: usize,
}

impl InputSource {
    pub const ALL: [Self; 2] = [Self::Ours, Self::Papers];
}

pub fn of_each_problem(evaluated: &Evaluated, context: &StudyContext, seed: u64) -> Result<Vec<ProblemFlags>> {
    stored_or_made(&evaluated.folder.join(FILE), seed, || make(evaluated, context, seed))
}

fn make(evaluated: &Evaluated, context: &StudyContext, seed: u64) -> Result<Vec<ProblemFlags>> {
    let folder = &evaluated.experiment.folder;
    let prompts = Benchmark::load_prompts(folder, &evaluated.files().problems, fetching(context), true)?;
    let sampled = samples_by_problem(&prompts, evaluated.models());
    with_runtime(context, |runtime| {
        (context.listener)(Event::Stage { name: "looking for incoherence", steps: sampled.len() });
        let of_problem = |(prompt, samples): &(&Problem, Vec<ModelSample>)| {
            let flags = of_one_problem(prompt, evaluated.problem(&prompt.name), samples, seed, runtime)?;
            (context.listener)(Event::Step);
            Ok(flags)
        };
        sampled.par_iter().with_max_len(1).map(of_problem).collect()
    })
}

/// `prompt` is `problem` without its reference and its plus inputs.
fn of_one_problem(
    prompt: &Problem,
    problem: &Problem,
    samples: &[ModelSample],
    seed: u64,
    runtime: &Runtime,
) -> Result<ProblemFlags> {
    let reference = &problem.reference().expect("a benchmark's problem has a reference").text.content;
    let oracles = [Sample::of_code(reference), Sample::of_code(&contract_code(problem, reference))];
    let mut inputs = SelectionInputs::wide(prompt, INPUTS, seed);
    let examples = inputs.examples();
    let ours = inputs.values.drain(examples..).take(inputs.from_the_prompt - examples).collect_vec();
    let papers = papers_inputs(prompt, &oracles[0], seed, runtime)?;

    // They take turns, so that a sample whose time runs out has had as many of each.
    let ours = ours.into_iter().map(|input| (InputSource::Ours, input));
    let by_turns = ours.interleave(papers.into_iter().map(|input| (InputSource::Papers, input)));
    let (sources, values): (Vec<_>, Vec<_>) = by_turns.unzip();
    inputs.values.extend(values);
    let timed = samples.iter().map(|found| (found.sample, SAMPLE_TIME));
    let all = chain!(timed, oracles.iter().map(|oracle| (oracle, ORACLE_TIME))).collect_vec();
    let answers = SourcedAnswers {
        table: AnswerTable::within(&inputs, &all, runtime)?,
        sources: chain!(vec![InputSource::Ours; examples], sources).collect(),
        reference: samples.len(),
        contract: samples.len() + 1,
    };

    let positions = (0..samples.len()).collect_vec();
    let mut cells = Vec::new();
    for cell in positions.chunk_by(|&a, &b| samples[a].model == samples[b].model) {
        cells.extend(InputSource::ALL.map(|source| answers.flags(samples[cell[0]].model, cell, source)));
    }
    Ok(ProblemFlags { problem: prompt.name.clone(), cells })
}

/// Returns code whose function answers exactly the inputs that the problem's contract allows.
fn contract_code(problem: &Problem, reference: &str) -> String {
    let contract = problem.benchmark.as_ref().map_or("", |task| &task.contract);
    let assertions = textwrap::indent(&textwrap::dedent(contract), "    ");
    let parameters = problem.signature.arguments.iter().map(|argument| &argument.name).join(", ");
    // Some problems' answers are read as sets, and a list can be.
    format!("{reference}\n\ndef {}({parameters}):\n{assertions}\n    return []\n", problem.signature.function)
}

fn papers_inputs(prompt: &Problem, reference: &Sample, seed: u64, runtime: &Runtime) -> Result<Vec<Value>> {
    let generator = &mut nxlab_stats::generator(seed, &format!("the paper's inputs for {}", prompt.name));
    let base_inputs = prompt.cases.iter().map(|case| &case.input).collect_vec();
    let mut made = SelectionInputs::new(prompt, 0, seed);
    made.values = (0..INPUTS * PAPERS_SURPLUS).map(|_| mutated_input(&base_inputs, generator)).collect();
    let mut answered = Vec::new();
    // One input that hangs the reference must not cost all those after it.
    for chunk in std::mem::take(&mut made.values).chunks(INPUTS / 2) {
        made.values = chunk.to_vec();
        let table = AnswerTable::within(&made, &[(reference, SAMPLE_TIME)], runtime)?;
        answered.extend((0..chunk.len()).filter(|&at| table.has_a_value(0, at)).map(|at| chunk[at].clone()));
        if answered.len() >= INPUTS {
            break;
        }
    }
    Ok(answered.into_iter().take(INPUTS).sorted_by_cached_key(size).collect())
}

impl SourcedAnswers<'_> {
    fn flags(&self, model: &str, cell: &[usize], source: InputSource) -> CellFlags {
        let table = &self.table;
        let (mut incoherences, mut errors) = (Vec::new(), Vec::new());
        let (mut disagrees_within_the_contract, mut errs_within_the_contract) = (false, false);
        for input in self.sources.iter().positions(|&own| own == source) {
            let answers = cell.iter().filter_map(|&sample| table.answer(sample, input)).collect_vec();
            let incoherence = mean(answers.iter().tuple_combinations().map(|(a, b)| f64::from(a != b)));
            let expected = table.answer(self.reference, input).filter(Option::is_some);
            let error = expected.and_then(|expected| mean(answers.iter().map(|&answer| f64::from(answer != expected))));
            if table.has_a_value(self.contract, input) {
                disagrees_within_the_contract |= incoherence > Some(0.0);
                errs_within_the_contract |= error > Some(0.0);
            }
            incoherences.extend(incoherence);
            errors.extend(error);
        }
        CellFlags {
            model: model.to_owned(),
            source,
            incoherence: mean(incoherences),
            error: mean(errors),
            disagrees_within_the_contract,
            errs_within_the_contract,
            fails_an_example: cell.iter().any(|&sample| table.fails_an_example(sample)),
        }
    }
}
