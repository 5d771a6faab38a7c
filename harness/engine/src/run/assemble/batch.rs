//! Sets the findings of one problem's versions on one batch side by side.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use itertools::{Itertools, izip};
use nxlab_core::error::{Doing, Result};
use nxlab_core::problem::Problem;
use nxlab_core::text::excerpt;
use nxlab_core::value::Value;
use nxlab_stats::{Count, Miss};

use super::{ProblemVersions, TriedVersion};
use crate::battery::{BATCH, Battery};
use crate::record::{
    DivergenceRow, ExampleTable, FailingExample, FailureKind, FailureRow, Failures, InputFailure, InputIndex, InputRow,
    SpilledPart, output_text,
};
use crate::run::facts::{PartFindings, Suspect};

/// What a batch adds to the record.
#[derive(Default)]
pub struct BatchRecord {
    pub versions: Vec<VersionBatch>,
    pub input_rows: Option<SpilledPart<InputRow>>,
    pub splits: Splits,
    pub doubts: Doubts,
}

/// What a batch adds to one version's record.
pub struct VersionBatch {
    pub failures: Failures,
    pub divergences: usize,
    pub failure_rows: Option<SpilledPart<FailureRow>>,
    pub divergence_rows: Option<SpilledPart<DivergenceRow>>,
    pub smallest_failures: Vec<FailingExample>,
    pub smallest_divergences: Vec<FailingExample>,
    pub first_panic: Option<String>,
}

/// The inputs on which most of the strongest versions agree against the reference.
#[derive(Default)]
pub struct Doubts {
    pub count: usize,
    /// What is said of the first.
    pub first: Option<String>,
}

/// Each way in which the versions split, and the inputs that split them so.
#[derive(Default)]
pub struct Splits(IndexMap<Vec<SplitAnswer>, InputsOfSplit>);

/// One failing version's part in a split.
#[derive(PartialEq, Eq, Hash)]
struct SplitAnswer {
    version: u32,
    /// Equal numbers mean agreement. A call that didn't return has none.
    answer: Option<u32>,
    breaks_a_check: bool,
}

struct InputsOfSplit {
    first: usize,
    count: u32,
}

/// A failure on one input, with the index of its version.
struct IndexedFailure<'a> {
    version: usize,
    failure: InputFailure<'a>,
}

/// The values that the suspects of one input returned. Many versions give the same bytes, which are held once.
#[derive(Clone, Default)]
struct DistinctAnswers {
    encoded: IndexSet<Vec<u8>>,
    /// For each suspect, this is the position of its value. A call that didn't return has none.
    positions: Vec<Option<usize>>,
}

impl DistinctAnswers {
    /// Moves the value out of the suspect.
    fn take_from(&mut self, suspect: &mut Suspect) {
        let bytes = suspect.answer.as_mut().ok().map(std::mem::take);
        let position = bytes.map(|bytes| self.encoded.insert_full(bytes).0);
        self.positions.push(position);
    }
}

impl Splits {
    fn add(&mut self, split: Vec<SplitAnswer>, inputs: InputsOfSplit) {
        self.0.entry(split).or_insert(InputsOfSplit { first: inputs.first, count: 0 }).count += inputs.count;
    }

    pub fn merge(&mut self, later: Self) {
        for (split, inputs) in later.0 {
            self.add(split, inputs);
        }
    }

    /// A miss for each version in each split, with the version's index.
    pub fn into_misses(self) -> impl Iterator<Item = (usize, Miss)> {
        self.0.into_iter().flat_map(|(split, InputsOfSplit { first, count })| {
            split.into_iter().map(move |SplitAnswer { version, answer, breaks_a_check }| {
                (version as usize, Miss { input: first, inputs: count, answer, breaks_a_check })
            })
        })
    }
}

impl BatchRecord {
    pub fn new(range: Range<usize>, problem: &ProblemVersions) -> Result<Self> {
        let battery = problem.battery;
        let mut findings = Vec::new();
        let mut answers_by_input = vec![DistinctAnswers::default(); range.len()];
        for version in problem.versions {
            let mut found = version.result.facts.findings(range.start, problem.journal)?;
            for suspect in &mut found.suspects {
                answers_by_input[suspect.input - range.start].take_from(suspect);
            }
            findings.push(found);
        }

        let mut suspects_by_input = vec![Vec::new(); range.len()];
        let mut listed_inputs = BTreeSet::new();
        for (version, found) in findings.iter().enumerate() {
            for suspect in &found.suspects {
                suspects_by_input[suspect.input - range.start].push((version, suspect));
            }
            listed_inputs.extend(found.divergences.iter().map(|divergence| divergence.input));
        }

        let mut batch = Self::default();
        let mut failures_by_version = vec![Vec::new(); findings.len()];
        for (input, suspects, answers) in izip!(range, suspects_by_input, answers_by_input) {
            if suspects.is_empty() {
                continue;
            }
            let failures = failures_on_one_input(&suspects, answers, battery.problem)?;
            if battery.problem.reference().is_none() && is_unanimous(&failures) {
                continue;
            }
            listed_inputs.insert(input);
            batch.add_split(input, &failures, problem);
            for IndexedFailure { version, failure } in failures {
                failures_by_version[version].push(failure);
            }
        }

        let input_rows = listed_inputs.into_iter().map(|input| input_row(battery, input)).collect_vec();
        let inputs = InputIndex::new(&input_rows);
        for (index, failures) in failures_by_version.iter().enumerate() {
            batch.versions.push(VersionBatch::new(problem, index, failures, &findings[index], &inputs)?);
        }
        batch.input_rows = SpilledPart::write(&input_rows, problem.spill)?;
        Ok(batch)
    }

    fn add_split(&mut self, input: usize, failures: &[IndexedFailure], problem: &ProblemVersions) {
        let mut outputs = IndexSet::new();
        let mut split = Vec::with_capacity(failures.len());
        for IndexedFailure { version, failure } in failures {
            let answer = failure.output.as_ref().map(|output| outputs.insert_full(output).0 as u32);
            split.push(SplitAnswer { version: *version as u32, answer, breaks_a_check: !failure.broken.is_empty() });
        }
        let strong = split.iter().filter(|part| problem.is_strong[part.version as usize]);
        let commonest = strong.filter_map(|part| part.answer).sorted_unstable().dedup_with_count().max();
        if let Some((agreeing, answer)) = commonest
            && agreeing >= 2
            && 2 * agreeing > problem.strong_count
        {
            self.doubts.count += 1;
            if self.doubts.first.is_none() {
                self.doubts.first = describe_doubt(problem, input, agreeing, outputs[answer as usize]);
            }
        }
        self.splits.add(split, InputsOfSplit { first: input, count: 1 });
    }
}

impl VersionBatch {
    /// `index` is the version's place among the problem's.
    fn new(
        problem: &ProblemVersions,
        index: usize,
        failures: &[InputFailure],
        findings: &PartFindings,
        inputs: &InputIndex,
    ) -> Result<Self> {
        let version = &problem.versions[index];
        let name = &version.result.version;
        let problem_name = &problem.battery.problem.name;
        let has_reference = problem.battery.problem.reference().is_some();
        let failure_rows = failures.iter().map(|failure| FailureRow::new(name, failure, has_reference)).collect_vec();
        let divergence_rows = findings.divergences.iter().map(|found| DivergenceRow::new(name, found)).collect_vec();
        Ok(Self {
            failures: count_failures(failures, version),
            divergences: divergence_rows.len(),
            failure_rows: SpilledPart::write(&failure_rows, problem.spill)?,
            divergence_rows: SpilledPart::write(&divergence_rows, problem.spill)?,
            smallest_failures: ExampleTable::smallest_of_run(&failure_rows, problem_name, inputs),
            smallest_divergences: ExampleTable::smallest_of_run(&divergence_rows, problem_name, inputs),
            first_panic: findings.failures().find_map(|failure| failure.message()).map(str::to_owned),
        })
    }
}

/// Each suspect comes with its version's index. Answers that are equal get one text.
fn failures_on_one_input<'a>(
    suspects: &[(usize, &'a Suspect)],
    answers: DistinctAnswers,
    problem: &Problem,
) -> Result<Vec<IndexedFailure<'a>>> {
    let decode = |bytes| problem.read_answer(bytes).ok_or("an answer is of another type").doing("read the journal");
    let values: Vec<Value> = answers.encoded.iter().map(Vec::as_slice).map(decode).try_collect()?;
    let leaders = problem.equality.leaders(values.iter());
    let texts: Vec<Rc<str>> =
        values.iter().map(|value| output_text(leaders[value], &problem.signature).into()).collect();

    let mut failures = Vec::with_capacity(suspects.len());
    for (&(version, suspect), position) in suspects.iter().zip(answers.positions) {
        let failure = InputFailure {
            input: suspect.input,
            output: position.map(|position| texts[position].clone()),
            cause: suspect.answer.as_ref().err(),
            broken: &suspect.broken,
        };
        failures.push(IndexedFailure { version, failure });
    }
    Ok(failures)
}

/// Whether every version returned the same value, and it breaks no check.
fn is_unanimous(answers: &[IndexedFailure]) -> bool {
    let first_output = &answers[0].failure.output;
    let agrees = |answer: &IndexedFailure| answer.failure.output == *first_output && answer.failure.broken.is_empty();
    first_output.is_some() && answers.iter().all(agrees)
}

fn input_row(battery: &Battery, input: usize) -> InputRow {
    let signature = &battery.problem.signature;
    InputRow {
        problem: battery.problem.name.clone(),
        input: Count::Of(input),
        arguments: signature.input_json(&battery.input(input)).to_string(),
        expected: battery.expected(input).map(|answer| output_text(&answer, signature)).unwrap_or_default(),
    }
}

/// There is nothing to say without a reference.
fn describe_doubt(problem: &ProblemVersions, input: usize, agreeing: usize, output: &str) -> Option<String> {
    const MAX_CHARS: usize = 300;
    let expected = excerpt(&problem.battery.expected(input)?.to_string(), MAX_CHARS);
    let arguments = excerpt(&problem.battery.input(input).to_string(), MAX_CHARS);
    let output = excerpt(output, MAX_CHARS);
    Some(format!("On {arguments}, {agreeing} of {} give {output} and it gives {expected}.", problem.strong_count))
}

/// The failures are in order of input.
fn count_failures(failures: &[InputFailure], version: &TriedVersion) -> Failures {
    let battery = version.battery;
    let is_a_property = |check: &String| battery.checks.names().any(|name| name == check);
    let is_a_time_out = |failure: &&InputFailure| failure.kind() == FailureKind::Timeout;
    let causes = failures.iter().filter_map(|failure| failure.cause);
    let messages = causes.clone().filter_map(|cause| cause.message());
    let language = version.attempt.language;
    let early = failures.iter().take_while(|failure| failure.input < battery.problem.cases.len() + BATCH);
    Failures {
        count: failures.len(),
        time_outs: failures.iter().filter(is_a_time_out).count(),
        missing_packages: messages.filter(|message| language.tells_of_a_missing_package(message)).count(),
        breaking_a_check: failures.iter().filter(|failure| !failure.broken.is_empty()).count(),
        with_a_message: causes.clone().filter(|cause| cause.explanation().is_some()).count(),
        backstops: causes.filter(|cause| cause.is_backstop()).count(),
        fail_a_property_test: failures
            .iter()
            .any(|failure| failure.cause.is_some() || failure.broken.iter().any(is_a_property)),
        early: early.clone().map(|failure| failure.input).collect(),
        early_time_outs: early.filter(is_a_time_out).map(|failure| failure.input).collect(),
        misses: Vec::new(),
    }
}
