//! The versions of one problem that passed the battery, and the reference that judges them.

use std::collections::BTreeMap;
use std::slice;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Failure, Limits, Runtime};
use rayon::prelude::*;

use crate::battery::Checks;
use crate::record::{FailureKind, FuzzFailure};
use crate::run::RunResults;
use crate::search::comparator::Pace;
use crate::search::simpler::size;
use crate::search::{Answer, BuiltVersion, Comparator, Judging, VersionSource};

pub struct Field<'a> {
    pub problem: &'a Problem,
    pub checks: Checks<'a>,
    /// No checks, for the arenas: the reference is the only judge.
    pub unchecked: Checks<'a>,
    limits: Limits,
    pub reference: BuiltVersion<'a>,
    /// Each distinct source, with the positions in the record of the versions that have it.
    pub survivors: Vec<(BuiltVersion<'a>, Vec<usize>)>,
}

pub fn kind_of_failure(answer: &Answer, expected: &Value, problem: &Problem) -> Option<FailureKind> {
    match answer {
        Ok(value) => (!problem.equality.equal(value, expected)).then_some(FailureKind::Wrong),
        Err(Failure::TooSlow) => None,
        Err(failure) => Some(FailureKind::of(failure)),
    }
}

impl<'a> Field<'a> {
    /// `None` without a reference or a survivor.
    pub fn new(problem: &'a Problem, campaign: &RunResults, runtime: &'a Runtime) -> Result<Option<Self>> {
        let versions = campaign.record.versions.iter().zip(&campaign.trials).enumerate();
        let passed =
            versions.filter(|(_, (it, _))| it.problem == problem.name && it.is_live() && it.failures.is_empty());
        let mut by_source: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (position, (version, trial)) in passed {
            by_source.entry((&version.language, &trial.code)).or_default().push(position);
        }
        let Some(reference) = problem.reference().filter(|_| !by_source.is_empty()) else {
            return Ok(None);
        };
        let survivors = by_source.into_par_iter().map(|((language, code), positions)| {
            let (name, function) = (campaign.trials[positions[0]].version.clone(), problem.signature.function.clone());
            let (language, source) = (Language::named(language, &name)?, code.clone().unwrap_or_default());
            Ok((BuiltVersion::new(VersionSource { name, language, source, function }, problem, runtime)?, positions))
        });
        let plan = &campaign.folder.manifest.plan;
        let battery = &plan.batteries[&problem.name];
        Ok(Some(Self {
            problem,
            checks: Checks::new(problem, runtime)?,
            unchecked: Checks::none(problem),
            limits: Limits {
                answer_bytes: battery.answer_bytes,
                ..plan.settings.limits().with_fuel(battery.fuel.unwrap_or(plan.settings.fuel))
            },
            reference: BuiltVersion::new(VersionSource::reference(reference, problem), problem, runtime)?,
            survivors: survivors.collect::<Result<_>>()?,
        }))
    }

    pub fn comparator<'b>(&'b self, checks: &'b Checks, contenders: &[&'b BuiltVersion]) -> Comparator<'b> {
        Comparator {
            problem: self.problem,
            checks,
            contenders: contenders.into(),
            limits: self.limits,
            judging: Judging::AnyInput,
        }
    }

    /// `None` where the reference is no judge: it fails, diverges, or needs so much that versions lose their margin.
    pub fn expected(&self, inputs: &[Value]) -> Result<Vec<Option<Value>>> {
        let rounds = self.comparator(&self.unchecked, &[&self.reference]).play(inputs, Pace::Hasty)?;
        Ok(rounds
            .into_iter()
            .flat_map(|round| round.said)
            .map(|said| said.measured.ok().filter(|_| !said.diverges))
            .collect())
    }

    /// Each survivor falls to the smallest input of the pool that it fails alone.
    pub fn replay(&self, pool: Vec<Value>, campaign: &mut RunResults) -> Result<Vec<FuzzFailure>> {
        let mut judged = Vec::new();
        for input in pool.into_iter().sorted_by_cached_key(|input| (size(input), input.clone())).dedup() {
            judged.extend(self.expected(slice::from_ref(&input))?.remove(0).map(|expected| (input, expected)));
        }
        let first_failure = |survivor: &BuiltVersion| -> Result<Option<(&(Value, Value), Answer)>> {
            for case @ (input, expected) in &judged {
                let answer = self.comparator(&self.unchecked, &[survivor]).play_alone(input)?.said.remove(0).measured;
                if kind_of_failure(&answer, expected, self.problem).is_some() {
                    return Ok(Some((case, answer)));
                }
            }
            Ok(None)
        };
        let failures =
            self.survivors.par_iter().map(|(survivor, _)| first_failure(survivor)).collect::<Result<Vec<_>>>()?;
        let by_version = self
            .survivors
            .iter()
            .zip(&failures)
            .flat_map(|((_, positions), own)| positions.iter().map(move |&at| (at, own)));
        let mut fuzz_failures = Vec::new();
        for (position, failure) in by_version.sorted_by_key(|(position, _)| *position) {
            let version = &mut campaign.record.versions[position];
            version.failed_under_fuzzing = Some(failure.is_some());
            fuzz_failures.extend(failure.iter().map(|((input, expected), answer)| FuzzFailure {
                version: version.name.clone(),
                problem: version.problem.clone(),
                input: input.clone(),
                expected: expected.clone(),
                answer: answer.clone(),
            }));
        }
        Ok(fuzz_failures)
    }
}
