//! Sets the survivors against each other, where no reference can say which is right.

use std::time::{Duration, Instant};

use nxlab_core::error::Result;
use nxlab_core::value::Value;
use nxlab_engine::battery::BATCH;
use nxlab_engine::judge::Answer;
use nxlab_engine::search::{BuiltVersion, FindingCollector, InputSearch};

use super::CandidateTester;

const MAX_DISAGREEMENTS: usize = 5;

/// An input on which the survivors give different answers.
pub struct Disagreement {
    pub input: Value,
    /// Each answer follows its candidate's name.
    pub answers: Vec<(String, Answer)>,
}

/// Searches the battery and the `further` inputs, and shrinks each disagreement.
pub(super) fn disagreements(
    tester: &CandidateTester,
    survivors: Vec<&BuiltVersion>,
    further: Vec<Value>,
) -> Result<Vec<Disagreement>> {
    if survivors.len() < 2 {
        return Ok(Vec::new());
    }
    let comparator = tester.comparator(survivors);
    let mut collector = FindingCollector::new(&comparator, false);
    let mut search = InputSearch::new(comparator.problem(), comparator.checks, &mut collector);
    search.given(tester.inputs().chain(further), BATCH)?;
    collector.run_slow_inputs(Instant::now() + Duration::from_secs(tester.plan.fuzz_seconds))?;

    let mut disagreements = Vec::new();
    for finding in collector.findings()?.into_iter().take(MAX_DISAGREEMENTS) {
        let names = comparator.versions.iter().map(|version| version.name().to_owned());
        let answers = finding.comparison.observations.into_iter().map(|observation| observation.measured);
        disagreements.push(Disagreement { input: finding.comparison.input, answers: names.zip(answers).collect() });
    }
    Ok(disagreements)
}
