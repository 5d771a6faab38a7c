//! Runs `select` on a benchmark's samples, for each model and for all together, and on each kind of evidence.
//!
//! The answers to its inputs also say what peer fuzzing finds. The reference runs on them too, but has no part in a pick.

use std::collections::HashMap;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::Event;
use nxlab_core::problem::Problem;
use nxlab_engine::benchmark::{Benchmark, Sample};
use nxlab_engine::select::{
    AnswerTable, DEFAULT_INPUTS, Evidence, ModelSample, Pick, SelectionInputs, samples_by_problem,
};
use nxlab_exec::substrate::Runtime;
use nxlab_stats::{Use, Version};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::evaluation::{Evaluated, fetching, passes, with_runtime};
use super::stored::stored_or_made;
use crate::StudyContext;

/// The number changes with `select`'s inputs, so that the study doesn't resume from picks that others gave.
const FILE: &str = "picks-2.json";
pub const THRESHOLDS: [f64; 2] = [0.5, 1.0];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grounds {
    Default,
    WithBaseInputs,
    OnlyExamples,
    OnlyAgreement,
}

#[derive(Serialize, Deserialize)]
pub struct ProblemPicks {
    pub problem: String,
    /// How many of the prompt's examples state an answer.
    pub examples: usize,
    /// How many inputs the prompt gave.
    pub inputs: usize,
    pub picks: Vec<JudgedPick>,
    /// What peer fuzzing did on each live version that has a peer, by its name.
    pub peer_uses: Vec<(String, Use)>,
}

#[derive(Serialize, Deserialize)]
pub struct JudgedPick {
    /// It is `None` for a pick among all models' samples.
    pub model: Option<String>,
    pub grounds: Grounds,
    /// The share of the samples that pass, which is what a pick at random gives.
    pub pass_rate: f64,
    pub is_right: bool,
    pub agreement: Option<f64>,
    /// There is one for each of [`THRESHOLDS`].
    pub meets: [bool; THRESHOLDS.len()],
}

/// One problem's answers, with the verdicts that the evaluation gave its samples.
struct JudgedAnswers<'a> {
    table: AnswerTable<'a>,
    /// There is one for each sample of the table but the last, which is the reference.
    versions: Vec<&'a Version>,
}

impl Grounds {
    pub const ALL: [Self; 4] = [Self::Default, Self::WithBaseInputs, Self::OnlyExamples, Self::OnlyAgreement];

    fn evidence(self, inputs: &SelectionInputs) -> Evidence {
        match self {
            Self::Default => Evidence { uses_stated_answers: true, inputs: inputs.from_the_prompt },
            Self::WithBaseInputs => Evidence { uses_stated_answers: true, inputs: inputs.values.len() },
            Self::OnlyExamples => Evidence { uses_stated_answers: true, inputs: 0 },
            Self::OnlyAgreement => Evidence { uses_stated_answers: false, inputs: inputs.from_the_prompt },
        }
    }
}

pub fn of_each_problem(evaluated: &Evaluated, context: &StudyContext, seed: u64) -> Result<Vec<ProblemPicks>> {
    stored_or_made(&evaluated.folder.join(FILE), seed, || make(evaluated, context, seed))
}

fn make(evaluated: &Evaluated, context: &StudyContext, seed: u64) -> Result<Vec<ProblemPicks>> {
    let listener = context.listener;
    let experiment = &evaluated.experiment;
    let prompts = Benchmark::load_prompts(&experiment.folder, &evaluated.files().problems, fetching(context), true)?;
    let sampled = samples_by_problem(&prompts, evaluated.models());
    let versions: HashMap<&str, &Version> =
        evaluated.matrix.versions.iter().map(|version| (&*version.name, version)).collect();

    with_runtime(context, |runtime| {
        listener(Event::Stage { name: "comparing each problem's samples", steps: sampled.len() });
        let of_problem = |(prompt, samples): &(&Problem, Vec<ModelSample>)| {
            let reference = evaluated.problem(&prompt.name).reference().expect("a benchmark's problem has a reference");
            let versions = samples.iter().map(|sample| versions[&*sample.version()]).collect();
            let picks = ProblemPicks::new(prompt, samples, versions, &reference.text.content, seed, runtime)?;
            listener(Event::Step);
            Ok(picks)
        };
        sampled.par_iter().with_max_len(1).map(of_problem).collect()
    })
}

impl ProblemPicks {
    fn new(
        prompt: &Problem,
        samples: &[ModelSample],
        versions: Vec<&Version>,
        reference: &str,
        seed: u64,
        runtime: &Runtime,
    ) -> Result<Self> {
        let inputs = SelectionInputs::new(prompt, DEFAULT_INPUTS, seed);
        let reference = Sample::of_code(reference);
        let all = samples.iter().map(|found| found.sample).chain([&reference]).collect_vec();
        let answers = JudgedAnswers { table: AnswerTable::new(&inputs, &all, runtime)?, versions };

        let positions = (0..samples.len()).collect_vec();
        let mut picks = answers.picks(None, &positions);
        let mut peer_uses = Vec::new();
        for cell in positions.chunk_by(|&a, &b| samples[a].model == samples[b].model) {
            picks.extend(answers.picks(Some(samples[cell[0]].model), cell));
            peer_uses.extend(answers.peer_uses(cell));
        }
        Ok(Self {
            problem: prompt.name.clone(),
            examples: inputs.examples(),
            inputs: inputs.from_the_prompt,
            picks,
            peer_uses,
        })
    }
}

impl JudgedAnswers<'_> {
    fn picks(&self, model: Option<&str>, samples: &[usize]) -> Vec<JudgedPick> {
        let passing = samples.iter().filter(|&&sample| passes(self.versions[sample])).count();
        let pick_on = |grounds: Grounds| {
            let pick = Pick::among(samples, &self.table, grounds.evidence(self.table.inputs));
            JudgedPick {
                model: model.map(str::to_owned),
                grounds,
                pass_rate: passing as f64 / samples.len() as f64,
                is_right: passes(self.versions[pick.sample]),
                agreement: pick.agreement,
                meets: THRESHOLDS.map(|threshold| pick.meets(threshold)),
            }
        };
        Grounds::ALL.map(pick_on).into()
    }

    /// A peer exposes a defective version where the two split, and the reference's value is not the version's.
    fn peer_uses(&self, cell: &[usize]) -> Vec<(String, Use)> {
        let table = &self.table;
        let end = table.inputs.from_the_prompt;
        let reference = self.versions.len();
        let live = cell.iter().copied().filter(|&sample| self.versions[sample].is_live).collect_vec();
        if live.len() < 2 || end == 0 {
            return Vec::new();
        }
        let use_on = |&sample: &usize| {
            let version = self.versions[sample];
            let wrong_inputs =
                table.splits(sample, reference, end).filter(|&input| table.has_a_value(reference, input)).collect_vec();
            let mut used = Use { pool: live.len() - 1, drawn: 1, ..Use::default() };
            for &peer in live.iter().filter(|&&peer| peer != sample) {
                let splits = table.splits(sample, peer, end).collect_vec();
                used.splitting += usize::from(!splits.is_empty());
                used.exposing +=
                    usize::from(!passes(version) && splits.iter().any(|input| wrong_inputs.contains(input)));
            }
            (version.name.clone(), used)
        };
        live.iter().map(use_on).collect()
    }
}
