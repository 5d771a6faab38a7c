//! The full tier, which sets the survivors against the fuzzer.

use std::collections::HashMap;
use std::slice;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::value::Value;
use nxlab_engine::judge::{Oracle, is_hindered};
use nxlab_engine::search::{
    BuiltVersion, CallBudget, Collector, Comparison, Effort, FindingCollector, FuzzCorpus, fuzz,
};

use super::{CandidateTester, Counterexample, value_text};
use crate::Mode;

pub(super) struct FuzzTier {
    /// There is one for each candidate that entered the tier, and it is `None` if the candidate passed.
    pub counterexamples: Vec<Option<Counterexample>>,
    /// This is the whole search that the survivors passed. It is `None` if no candidate survives.
    pub last_search: Option<FuzzCoverage>,
}

/// The inputs of one search.
pub(super) struct FuzzCoverage {
    /// This counts the inputs that every candidate was judged on, and that the battery lacks.
    pub inputs: usize,
    too_slow: usize,
    /// This counts the inputs that needed more than the sandbox gives.
    hindered: usize,
    /// This says, for each candidate that the sandbox hindered, what it lacked.
    pub hindrances: HashMap<String, String>,
    /// These inputs showed a finding that the reference, if there is one, could judge.
    pub undecided: Vec<Value>,
}

/// What one search showed.
struct FuzzRound {
    /// There is one for each candidate that was searched.
    counterexamples: Vec<Option<Counterexample>>,
    was_cut_short: bool,
    coverage: FuzzCoverage,
}

/// Starts afresh whenever a candidate fails, so that whoever survives has had a whole search.
pub(super) fn fuzz_survivors(
    tester: &CandidateTester,
    candidates: &[&BuiltVersion],
    listener: Listener,
) -> Result<FuzzTier> {
    let reference = tester.reference()?;
    let mut counterexamples: Vec<Option<Counterexample>> = vec![None; candidates.len()];
    let mut stops_at_first = true;
    loop {
        let left = counterexamples.iter().positions(Option::is_none).collect_vec();
        if left.is_empty() {
            return Ok(FuzzTier { counterexamples, last_search: None });
        }
        let searched = left.iter().map(|&position| candidates[position]).collect_vec();
        let round = search(tester, &searched, reference.as_ref(), stops_at_first, listener)?;
        let one_failed = round.counterexamples.iter().any(Option::is_some);
        if !one_failed && !round.was_cut_short {
            return Ok(FuzzTier { counterexamples, last_search: Some(round.coverage) });
        }
        // A finding that fails nobody would cut the next search short too.
        stops_at_first = one_failed;
        for (position, found) in left.into_iter().zip(round.counterexamples) {
            counterexamples[position] = found;
        }
    }
}

impl FuzzCoverage {
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.too_slow > 0 {
            notes.push(format!("Too slow to judge, and not counted: {} of the fuzzer's inputs.", self.too_slow));
        }
        if self.hindered > 0 {
            notes.push(format!(
                "Beyond what the sandbox allows, and not counted: {} of the fuzzer's inputs.",
                self.hindered
            ));
        }
        if self.inputs == 0 {
            notes.push("The fuzzer added no input to the battery's.".to_owned());
        }
        notes
    }
}

fn search(
    tester: &CandidateTester,
    candidates: &[&BuiltVersion],
    reference: Option<&BuiltVersion>,
    stops_at_first: bool,
    listener: Listener,
) -> Result<FuzzRound> {
    let comparator = tester.comparator(candidates.iter().copied().chain(reference).collect());
    let mut collector = FindingCollector::new(&comparator, stops_at_first);
    collector.skip(tester.inputs());
    let corpus = FuzzCorpus::open(None, tester.battery.problem, listener)?;
    let effort = Effort { seed: tester.plan.seed, seconds: tester.plan.fuzz_seconds };
    fuzz(&mut collector, tester.runtime, corpus, effort, listener)?;

    let tally = &collector.tally;
    let mut coverage = FuzzCoverage {
        // Where answers differ, the checks were asked only of the smallest such inputs.
        inputs: tally.compared - collector.inputs_behind_findings() + tally.unopposed,
        too_slow: tally.too_slow,
        hindered: tally.inconclusive,
        hindrances: HashMap::new(),
        undecided: Vec::new(),
    };
    for Comparison { input, observations, .. } in collector.uncompared.groups().map(|group| &group.smallest) {
        for (candidate, observation) in candidates.iter().zip(observations) {
            if is_hindered(&observation.measured) {
                coverage
                    .hindrances
                    .insert(candidate.name().to_owned(), tester.hindrance_text(input, &observation.measured));
            }
        }
    }
    let mut counterexamples: Vec<Option<Counterexample>> = vec![None; candidates.len()];
    for finding in collector.findings()? {
        if let Some(reference) = reference
            && !reference_can_judge(tester, reference, &finding.comparison)?
        {
            coverage.too_slow += finding.inputs;
            continue;
        }
        for (position, first_found) in counterexamples.iter_mut().enumerate() {
            if let Some(found) = Counterexample::in_comparison(comparator.judge, &finding.comparison, position) {
                first_found.get_or_insert(Counterexample { depends_on_order: finding.depends_on_order, ..found });
            }
        }
        coverage.undecided.push(finding.comparison.input);
    }
    Ok(FuzzRound { counterexamples, was_cut_short: collector.has_enough(), coverage })
}

/// A reference that fails, diverges or breaks a check is an error. One that needs so much that candidates lose their
/// margin is only no judge of this input.
fn reference_can_judge(tester: &CandidateTester, reference: &BuiltVersion, comparison: &Comparison) -> Result<bool> {
    let judge = tester.judge(Mode::Full);
    let input = &comparison.input;
    let observation = comparison.observations.last().expect("the reference is compared last");
    if let Some(fault) = judge.fatal_fault_of_reference(observation) {
        let how = Counterexample::new(judge.problem, input, fault, observation, None).how(judge.problem);
        let cause = format!("on the fuzzer's input {} the reference {how}", value_text(input));
        return Err(Error::input(reference.name(), cause, "correct it, or narrow the bounds in problem.toml"));
    }
    if judge.expected(Oracle::Reference(observation)).is_none() {
        return Ok(false);
    }
    if !comparison.has_a_time_out() {
        return Ok(true);
    }
    let with_less_time = tester.comparator(vec![reference]).run(slice::from_ref(input), CallBudget::Reduced)?;
    Ok(!with_less_time[0].has_a_time_out())
}
