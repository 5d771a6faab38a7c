//! Sets the findings of one problem's versions on one batch side by side.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use nxlab_core::error::{Doing, Result};
use nxlab_core::problem::Problem;
use nxlab_core::spill::Extent;
use nxlab_core::text::excerpt;
use nxlab_core::value::Value;
use nxlab_exec::language::Language;
use nxlab_stats::Miss;
use nxlab_table::Table;

use super::Jury;
use crate::battery::BATCH;
use crate::record::{
    self, DEFAULT_EXAMPLES, FailingExample, Failure, FailureKind, Failures, Inputs, NotedInput, output_text,
};
use crate::run::facts::{Findings, Suspect};

/// What a batch adds to the record.
pub struct Batch {
    /// For each version.
    pub members: Vec<Member>,
    pub noted_inputs: Option<Extent>,
    pub splits: Splits,
    /// The inputs on which most of the strongest versions agree against the reference, and what is said of the first.
    pub doubts: usize,
    pub first_doubt: Option<String>,
}

pub struct Member {
    pub failures: Failures,
    pub divergences: usize,
    pub failure_rows: Option<Extent>,
    pub divergence_rows: Option<Extent>,
    pub smallest_failures: Vec<FailingExample>,
    pub smallest_divergences: Vec<FailingExample>,
    pub first_panic: Option<String>,
}

/// Each way in which the versions split, with the first input that splits them so, and how many do.
pub type Splits = IndexMap<Vec<Seat>, (usize, u32)>;

/// One version's part in a split.
#[derive(PartialEq, Eq, Hash)]
pub struct Seat {
    pub member: u32,
    answer: Option<u32>,
    breaks_a_check: bool,
}

impl Seat {
    pub fn miss(&self, input: usize, inputs: u32) -> Miss {
        Miss { input, inputs, answer: self.answer, breaks_a_check: self.breaks_a_check }
    }
}

impl Batch {
    pub fn new(range: Range<usize>, jury: &Jury) -> Result<Self> {
        let Jury { battery, trials, journal, tables, .. } = *jury;
        let findings: Vec<Findings> =
            trials.iter().map(|(_, trial)| trial.facts.findings(range.start, journal)).try_collect()?;
        let mut by_input = vec![Vec::new(); range.len()];
        for (member, own) in findings.iter().enumerate() {
            own.suspects.iter().for_each(|suspect| by_input[suspect.input - range.start].push((member, suspect)));
        }
        let mut noted: BTreeSet<usize> = findings.iter().flat_map(|own| &own.divergences).map(|it| it.input).collect();
        let mut rows = vec![Vec::new(); trials.len()];
        let mut batch =
            Self { members: Vec::new(), noted_inputs: None, splits: Splits::new(), doubts: 0, first_doubt: None };
        for (input, suspects) in range.zip(by_input).filter(|(_, suspects)| !suspects.is_empty()) {
            let failures = failures(&suspects, battery.problem)?;
            let is_plain = |(_, it): &(usize, Failure)| it.output.is_some() && it.broken.is_empty();
            let is_unanimous = failures.iter().all(is_plain) && failures.iter().map(|(_, it)| &it.output).all_equal();
            if battery.problem.reference().is_some() || !is_unanimous {
                noted.insert(input);
                batch.add(input, &failures, jury);
                failures.into_iter().for_each(|(member, failure)| rows[member].push(failure));
            }
        }
        let noted = noted.into_iter().map(|input| NotedInput {
            input,
            arguments: battery.input(input).to_string(),
            expected: battery.expected(input).as_ref().map(output_text),
        });
        let noted = record::input_rows(&battery.problem.name, &noted.collect_vec());
        let inputs = Inputs::of(&noted);
        let smallest = |table: &Table| inputs.smallest(&battery.problem.name, table, 0..table.rows(), DEFAULT_EXAMPLES);
        for (((attempt, trial), own), rows) in trials.iter().zip(&findings).zip(rows) {
            let failures = record::failure_rows(&trial.version, &rows, battery.problem.reference().is_some());
            let divergences = record::divergence_rows(&trial.version, &own.divergences);
            batch.members.push(Member {
                failures: summary(&rows, attempt.language, jury),
                divergences: own.divergences.len(),
                failure_rows: failures.put_away(tables)?,
                divergence_rows: divergences.put_away(tables)?,
                smallest_failures: smallest(&failures),
                smallest_divergences: smallest(&divergences),
                first_panic: own.failures().find_map(|failure| failure.message()).map(str::to_owned),
            });
        }
        batch.noted_inputs = noted.put_away(tables)?;
        Ok(batch)
    }

    fn add(&mut self, input: usize, failures: &[(usize, Failure)], jury: &Jury) {
        let mut answers = IndexSet::new();
        let seats = failures.iter().map(|(member, failure)| Seat {
            member: *member as u32,
            answer: failure.output.as_ref().map(|output| answers.insert_full(output).0 as u32),
            breaks_a_check: !failure.broken.is_empty(),
        });
        let seats = seats.collect_vec();
        let strong = seats.iter().filter(|seat| jury.is_strong[seat.member as usize]).filter_map(|seat| seat.answer);
        let commonest = strong.sorted_unstable().dedup_with_count().max();
        if let Some((count, answer)) = commonest.filter(|(count, _)| *count >= 2 && 2 * count > jury.strong) {
            self.doubts += 1;
            self.first_doubt = self.first_doubt.take().or_else(|| {
                let [input, output, expected] = [
                    jury.battery.input(input).to_string(),
                    answers[answer as usize].to_string(),
                    jury.battery.expected(input)?.to_string(),
                ]
                .map(|text| excerpt(&text, 300));
                Some(format!("On {input}, {count} of {} give {output} and it gives {expected}.", jury.strong))
            });
        }
        self.splits.entry(seats).or_insert((input, 0)).1 += 1;
    }
}

/// Of one input. Answers that are equal get one text.
fn failures<'a>(suspects: &[(usize, &'a Suspect)], problem: &Problem) -> Result<Vec<(usize, Failure<'a>)>> {
    let distinct = suspects.iter().filter_map(|(_, suspect)| suspect.answer.as_deref().ok()).unique();
    let values: Option<Vec<(&[u8], Value)>> = distinct.map(|it| Some((it, problem.read_answer(it)?))).collect();
    let values = values.ok_or("an answer is of another type").doing("read the journal")?;
    let leaders = problem.equality.leaders(values.iter().map(|(_, value)| value));
    let texts: HashMap<&[u8], Rc<str>> =
        values.iter().map(|(bytes, value)| (*bytes, output_text(leaders[value]).into())).collect();
    let failure = |&(member, Suspect { input, answer, broken }): &(usize, &'a Suspect)| {
        let output = answer.as_deref().ok().map(|bytes| texts[bytes].clone());
        (member, Failure { input: *input, output, cause: answer.as_ref().err(), broken })
    };
    Ok(suspects.iter().map(failure).collect())
}

fn summary(rows: &[Failure], language: Language, jury: &Jury) -> Failures {
    let battery = jury.battery;
    let early = || rows.iter().take_while(|failure| failure.input < battery.problem.cases.len() + BATCH);
    let is_a_property = |check: &String| battery.checks.names().any(|name| name == check);
    let messages = rows.iter().filter_map(|failure| failure.cause?.message());
    Failures {
        count: rows.len(),
        time_outs: rows.iter().filter(|failure| failure.kind() == FailureKind::Timeout).count(),
        missing_packages: messages.filter(|message| language.tells_of_a_missing_package(message)).count(),
        breaking_a_check: rows.iter().filter(|failure| !failure.broken.is_empty()).count(),
        backstops: rows.iter().filter(|failure| failure.cause.is_some_and(|cause| cause.is_backstop())).count(),
        fail_a_property_test: rows.iter().any(|it| it.cause.is_some() || it.broken.iter().any(is_a_property)),
        early: early().map(|failure| failure.input).collect(),
        early_time_outs: early().filter(|it| it.kind() == FailureKind::Timeout).map(|it| it.input).collect(),
        misses: Vec::new(),
    }
}
