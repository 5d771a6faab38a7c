//! Runs one problem's samples on its inputs, and groups their answers.

use std::collections::HashMap;
use std::time::Duration;

use indexmap::IndexSet;
use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::value::{Value, wire};
use nxlab_exec::language::{Code, Language};
use nxlab_exec::substrate::{Budget, Limits, LoadCheck, MAX_MEMORY_BYTES, Outcome, Program, Runtime, Stop};
use rayon::prelude::*;

use super::SelectionInputs;
use crate::benchmark::{ANSWER_BYTES, Sample};

/// A sample gets this long for all of the inputs together. They are about as small as the prompt's examples.
pub(super) const SAMPLE_TIME: Duration = Duration::from_millis(500);

/// What each sample of one problem answers. A sample is known by its position among those that were given.
pub struct AnswerTable<'a> {
    pub inputs: &'a SelectionInputs,
    /// Samples with the same text share a row.
    rows: Vec<SampleAnswers>,
    row_of: Vec<usize>,
}

pub(super) struct SampleAnswers {
    /// The code that ran, or the sample's text if it holds none.
    pub code: String,
    pub loads: bool,
    /// They end where its time ran out.
    pub outcomes: Vec<Outcome>,
    /// There is one for each outcome. On one input, equal numbers mean agreement, and `None` is a failure.
    pub labels: Vec<Option<u32>>,
    pub examples_passed: usize,
}

impl<'a> AnswerTable<'a> {
    pub fn new(inputs: &'a SelectionInputs, samples: &[&Sample], runtime: &Runtime) -> Result<Self> {
        Self::within(inputs, &samples.iter().map(|&sample| (sample, SAMPLE_TIME)).collect_vec(), runtime)
    }

    /// Gives each sample its own time for all of the inputs together.
    pub fn within(inputs: &'a SelectionInputs, samples: &[(&Sample, Duration)], runtime: &Runtime) -> Result<Self> {
        let mut texts = IndexSet::new();
        let mut distinct = Vec::new();
        let mut row_of = Vec::new();
        for &(sample, time) in samples {
            let (row, is_new) = texts.insert_full((&sample.reply.reply, sample.runs_as_it_stands, time));
            row_of.push(row);
            if is_new {
                distinct.push((sample, time));
            }
        }
        let encoded = encode(inputs, &inputs.values);
        let run = |(sample, time): (&Sample, Duration)| {
            let run_with = |check| SampleAnswers::run(sample, time, check, inputs, &encoded, runtime);
            // Only a call shows that a sample doesn't load.
            if sample.runs_as_it_stands && !encoded.is_empty() {
                return LoadCheck::only_after_an_error(run_with);
            }
            run_with(LoadCheck::Made)
        };
        let mut rows: Vec<SampleAnswers> = distinct.into_par_iter().with_max_len(1).map(run).collect::<Result<_>>()?;
        for input in 0..encoded.len() {
            label_answers(&mut rows, input, inputs);
        }
        Ok(Self { inputs, rows, row_of })
    }

    pub(super) fn row(&self, sample: usize) -> &SampleAnswers {
        &self.rows[self.row_of[sample]]
    }

    pub fn code(&self, sample: usize) -> &str {
        &self.row(sample).code
    }

    /// The inputs before `end` that both samples reached, and on which they differ. Two failures don't differ.
    pub fn splits(&self, first: usize, second: usize, end: usize) -> impl Iterator<Item = usize> {
        let pairs = self.row(first).labels.iter().zip(&self.row(second).labels);
        pairs.take(end).positions(|(first, second)| first != second)
    }

    /// Equal numbers mean agreement, and `Some(None)` is a failure. It is `None` where the sample's time ran out.
    pub fn answer(&self, sample: usize, input: usize) -> Option<Option<u32>> {
        let row = self.row(sample);
        match row.outcomes.get(input) {
            _ if !row.loads => Some(None),
            Some(Err(failure)) if failure.is_timeout() => None,
            _ => row.labels.get(input).copied(),
        }
    }

    pub fn fails_an_example(&self, sample: usize) -> bool {
        self.row(sample).examples_passed < self.inputs.examples()
    }

    pub fn has_a_value(&self, sample: usize, input: usize) -> bool {
        matches!(self.row(sample).labels.get(input), Some(Some(_)))
    }
}

impl SampleAnswers {
    fn run(
        sample: &Sample,
        time: Duration,
        check: LoadCheck,
        inputs: &SelectionInputs,
        encoded: &[Vec<u8>],
        runtime: &Runtime,
    ) -> Result<Self> {
        let text = &sample.reply.reply;
        let mut answers =
            Self { code: text.clone(), loads: false, outcomes: Vec::new(), labels: Vec::new(), examples_passed: 0 };
        let code = if sample.runs_as_it_stands {
            Ok(Code::as_it_stands(text))
        } else {
            sample.reply.code(Language::PYTHON, &inputs.signature.function)
        };
        let Ok(code) = code else { return Ok(answers) };
        let prepare =
            |source: &str| runtime.prepare_with(check, Language::PYTHON, source, &inputs.signature_for(source));
        let (source, program) = code.first_that_builds(prepare)?;
        answers.code = source.to_owned();
        let Ok(program) = program else { return Ok(answers) };

        answers.loads = true;
        answers.outcomes = call(&program, encoded, time)?;
        let stated = answers.outcomes.iter().zip(&inputs.stated_answers);
        answers.examples_passed = stated.filter(|(outcome, stated)| is_as_stated(outcome, stated, inputs)).count();
        Ok(answers)
    }
}

pub(super) fn encode(inputs: &SelectionInputs, values: &[Value]) -> Vec<Vec<u8>> {
    let input_type = inputs.signature.input_type();
    values.iter().map(|input| wire::encode(input, &input_type)).collect()
}

/// Runs the inputs in order, for as long as the sample has time.
pub(super) fn call(program: &Program, encoded: &[Vec<u8>], time: Duration) -> Result<Vec<Outcome>> {
    let inputs = encoded.iter().map(Vec::as_slice).collect_vec();
    let mut outcomes = Vec::new();
    let mut time_left = time;
    while outcomes.len() < inputs.len() && !time_left.is_zero() {
        let budget = Budget {
            time,
            pause_after: time_left,
            stop: Stop::AtExhaustion,
            answer_bytes: ANSWER_BYTES,
            interpreter_memory_bytes: MAX_MEMORY_BYTES,
            ..Limits::DEFAULT.budget()
        };
        let batch = program.measured.run(&inputs[outcomes.len()..], &budget)?;
        time_left = time_left.saturating_sub(batch.total_cost);
        outcomes.extend(batch.outcomes);
    }
    Ok(outcomes)
}

/// The canonical value of an outcome, if it has one.
pub(super) fn value_of(outcome: &Outcome, inputs: &SelectionInputs) -> Option<Value> {
    Some(inputs.equality.canonical(inputs.signature.decode_answer(outcome.as_ref().ok()?)?))
}

/// Where either is a set, the order and the kind of container don't count.
fn is_as_stated(outcome: &Outcome, stated: &Value, inputs: &SelectionInputs) -> bool {
    let Some(answer) = value_of(outcome, inputs) else { return false };
    let has_a_set = [&answer, stated].into_iter().any(|value| matches!(value, Value::Set(_)));
    let compared = |value: &Value| match value.as_sequence() {
        Some(items) if has_a_set => Value::set(items.iter().unique().cloned().collect()),
        _ => value.clone(),
    };
    let equality = inputs.equality;
    equality.equal(&equality.canonical(compared(&answer)), &equality.canonical(compared(stated)))
}

/// Adds the label of this input to each row that reached it.
fn label_answers(rows: &mut [SampleAnswers], input: usize, inputs: &SelectionInputs) {
    let outcomes = rows.iter().filter_map(|row| row.outcomes.get(input)).unique();
    let values: HashMap<Outcome, Value> =
        outcomes.filter_map(|outcome| Some((outcome.clone(), value_of(outcome, inputs)?))).collect();
    let leaders = inputs.equality.leaders(values.values());
    let labels: IndexSet<&Value> = leaders.values().copied().collect();
    for row in rows {
        if let Some(outcome) = row.outcomes.get(input) {
            let label = values.get(outcome).and_then(|value| labels.get_index_of(leaders[value]));
            row.labels.push(label.map(|label| label as u32));
        }
    }
}
