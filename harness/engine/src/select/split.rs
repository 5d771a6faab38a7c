//! The smallest input on which the pick and the runner-up split.

use itertools::{Itertools, izip};
use nxlab_core::error::Result;
use nxlab_core::value::{KeyOrder, Value};
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Failure, Outcome, Program, Runtime};

use super::answers::{SAMPLE_TIME, call, encode, value_of};
use super::{AnswerTable, SelectionInputs};
use crate::judge::Answer;
use crate::search::{simpler, size};

const MAX_STEPS: usize = 30;
const MAX_TRIED_AT_ONCE: usize = 300;
/// A large input has very many simpler ones, of which the shape may admit few.
const MAX_CONSIDERED: usize = 20_000;

pub struct Split {
    pub input: Value,
    /// The pick's answer, and the runner-up's.
    pub answers: [Answer; 2],
}

impl Split {
    /// Shrinks the smallest input on which the two samples differ, within what the examples allow.
    pub fn between(samples: [usize; 2], table: &AnswerTable, runtime: &Runtime) -> Result<Option<Self>> {
        let inputs = table.inputs;
        let splits = table.splits(samples[0], samples[1], inputs.values.len());
        let Some(index) = splits.min_by_key(|&index| size(&inputs.values[index])) else { return Ok(None) };
        let outcomes = samples.map(|sample| &table.row(sample).outcomes[index]);
        let mut split = Self::new(&inputs.values[index], outcomes, inputs);

        let prepare = |sample: usize| runtime.prepare_measured(Language::PYTHON, table.code(sample), &inputs.signature);
        let (Ok(first), Ok(second)) = (prepare(samples[0])?, prepare(samples[1])?) else { return Ok(Some(split)) };
        for _ in 0..MAX_STEPS {
            match split.smaller([&first, &second], inputs)? {
                Some(smaller) => split = smaller,
                None => break,
            }
        }
        Ok(Some(split))
    }

    fn new(input: &Value, outcomes: [&Outcome; 2], inputs: &SelectionInputs) -> Self {
        let answer = |outcome: &Outcome| {
            value_of(outcome, inputs).ok_or_else(|| outcome.clone().err().unwrap_or(Failure::WrongType))
        };
        Self { input: input.clone(), answers: outcomes.map(answer) }
    }

    fn smaller(&self, programs: [&Program; 2], inputs: &SelectionInputs) -> Result<Option<Self>> {
        // Each try of a hang would cost a sample's whole time.
        let hangs = self.answers.iter().any(|answer| answer.as_ref().is_err_and(Failure::is_exhaustion));
        let Some(shape) = inputs.shape.as_ref().filter(|_| !hangs) else { return Ok(None) };
        let own_size = size(&self.input);
        let tidied = simpler(&self.input, &[]).take(MAX_CONSIDERED).map(|input| input.tidy(KeyOrder::AsGiven));
        let admitted = tidied.filter(|input| shape.admits(input) && size(input) < own_size).unique();
        let tried = admitted.take(MAX_TRIED_AT_ONCE).sorted_by_cached_key(size).collect_vec();

        let encoded = encode(inputs, &tried);
        let [first, second] = [call(programs[0], &encoded, SAMPLE_TIME)?, call(programs[1], &encoded, SAMPLE_TIME)?];
        let mut splits =
            izip!(&tried, &first, &second).map(|(input, first, second)| Self::new(input, [first, second], inputs));
        Ok(splits.find(|split| match &split.answers {
            [Ok(first), Ok(second)] => !inputs.equality.equal(first, second),
            [first, second] => first.is_ok() != second.is_ok(),
        }))
    }
}
