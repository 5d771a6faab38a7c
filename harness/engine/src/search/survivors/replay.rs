//! The versions of one problem that passed the battery, and how they do on a pool of inputs.

use std::collections::BTreeMap;
use std::slice;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Limits, Runtime};
use rayon::prelude::*;

use crate::battery::Checks;
use crate::judge::{Answer, Judge, Oracle, Policy};
use crate::record::{FuzzFailure, VersionRecord, output_text};
use crate::run::RunResults;
use crate::search::size::size;
use crate::search::{BuiltVersion, CallBudget, Comparator, VersionSource};

pub struct Survivors<'a> {
    pub judge: Judge<'a>,
    pub checks: Checks<'a>,
    /// The reference is the only oracle, so most comparators need no checks.
    no_checks: Checks<'a>,
    limits: Limits,
    pub reference: BuiltVersion<'a>,
    pub distinct: Vec<DistinctSurvivor<'a>>,
}

/// One source, which several versions may share.
pub struct DistinctSurvivor<'a> {
    pub version: BuiltVersion<'a>,
    /// These are the positions in the record of the versions that have this source.
    positions: Vec<usize>,
}

/// An input that the reference can judge.
struct JudgedInput {
    input: Value,
    expected: Value,
}

impl<'a> Survivors<'a> {
    /// Returns `None` if the problem has no reference or no survivor.
    pub fn new(problem: &'a Problem, results: &RunResults, runtime: &'a Runtime) -> Result<Option<Self>> {
        let Some(reference) = problem.reference() else {
            return Ok(None);
        };
        let mut by_source: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (position, (version, result)) in results.record.versions.iter().zip(&results.version_results).enumerate() {
            if version.problem == problem.name && version.is_live() && version.failures.is_empty() {
                by_source.entry((&version.language, &result.code)).or_default().push(position);
            }
        }
        if by_source.is_empty() {
            return Ok(None);
        }
        let distinct = by_source.into_par_iter().map(|((language, code), positions)| {
            let name = &results.version_results[positions[0]].version;
            let source = VersionSource {
                module: None,
                name: name.clone(),
                language: Language::named(language, name)?,
                source: code.clone().unwrap_or_default(),
                function: problem.signature.function.clone(),
            };
            Ok(DistinctSurvivor { version: BuiltVersion::build(source, problem, runtime)?, positions })
        });
        let plan = &results.folder.manifest.plan;
        let battery = &plan.batteries[&problem.name];
        let fuel = battery.fuel.unwrap_or(plan.settings.fuel);
        Ok(Some(Self {
            judge: Judge::new(problem, Policy::RUN_FUZZ),
            checks: Checks::new(problem, runtime)?,
            no_checks: Checks::none(problem),
            limits: Limits { answer_bytes: battery.answer_bytes, ..plan.settings.limits().with_fuel(fuel) },
            reference: BuiltVersion::build(VersionSource::reference(reference, problem), problem, runtime)?,
            distinct: distinct.collect::<Result<_>>()?,
        }))
    }

    /// A comparator that runs one version, with no checks.
    pub fn alone<'b>(&'b self, version: &'b BuiltVersion) -> Comparator<'b> {
        Comparator { judge: self.judge, checks: &self.no_checks, versions: vec![version], limits: self.limits }
    }

    /// A comparator of the reference and then one version. It has the checks, since shrinking needs `normalize`.
    pub fn beside_the_reference<'b>(&'b self, version: &'b BuiltVersion) -> Comparator<'b> {
        let versions = vec![&self.reference, version];
        let judge = Judge { policy: Policy::RUN_FUZZ_SHRINKING, ..self.judge };
        Comparator { judge, checks: &self.checks, versions, limits: self.limits }
    }

    /// The reference's answer to each input. There is none where it fails, diverges, or needs so much that the
    /// versions lose their margin.
    pub fn expected(&self, inputs: &[Value]) -> Result<Vec<Option<Value>>> {
        let mut answers = Vec::with_capacity(inputs.len());
        for mut comparison in self.alone(&self.reference).run(inputs, CallBudget::Reduced)? {
            let reference = comparison.observations.remove(0);
            let can_judge = self.judge.expected(Oracle::Reference(&reference)).is_some();
            answers.push(if can_judge { reference.measured.ok() } else { None });
        }
        Ok(answers)
    }

    /// Gives each survivor's position in the `record`, in order, with the smallest input of the pool that it fails
    /// alone.
    pub fn replay(&self, pool: Vec<Value>, record: &[VersionRecord]) -> Result<Vec<(usize, Option<FuzzFailure>)>> {
        let mut judged = Vec::new();
        for input in pool.into_iter().sorted_by_cached_key(|input| (size(input), input.clone())).dedup() {
            if let Some(expected) = self.expected(slice::from_ref(&input))?.remove(0) {
                judged.push(JudgedInput { input, expected });
            }
        }
        let failures = self.distinct.par_iter().map(|survivor| self.first_failure(&survivor.version, &judged));
        let failures: Vec<_> = failures.collect::<Result<_>>()?;

        let signature = &self.judge.problem.signature;
        let mut versions = Vec::new();
        for (survivor, failure) in self.distinct.iter().zip(&failures) {
            for &position in &survivor.positions {
                let failure = failure.as_ref().map(|(failed, answer)| FuzzFailure {
                    version: record[position].name.clone(),
                    problem: record[position].problem.clone(),
                    arguments: signature.input_json(&failed.input).to_string(),
                    expected: output_text(&failed.expected, signature),
                    answer: answer.clone().map(|answer| output_text(&answer, signature)),
                });
                versions.push((position, failure));
            }
        }
        versions.sort_by_key(|(position, _)| *position);
        Ok(versions)
    }

    fn first_failure<'j>(
        &self,
        version: &BuiltVersion,
        inputs: &'j [JudgedInput],
    ) -> Result<Option<(&'j JudgedInput, Answer)>> {
        for judged in inputs {
            let observation = self.alone(version).run_alone(&judged.input)?.observations.remove(0);
            if self.judge.fault(&observation, Oracle::Recorded(&judged.expected)).is_some() {
                return Ok(Some((judged, observation.measured)));
            }
        }
        Ok(None)
    }
}
