//! Searches for inputs that the battery lacks, guided by the survivors' own code. Full mode then fuzzes them too.

use std::collections::HashMap;
use std::slice;
use std::time::Duration;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::value::Value;
use nxlab_engine::judge::{Oracle, is_hindered};
use nxlab_engine::search::{
    BuiltVersion, CallBudget, Collector, Comparison, Coverage, Effort, FindingCollector, FuzzCorpus, Guide,
    InputCounts, coverage_of_a_battery, fuzz, search_inputs,
};

use super::{CandidateTester, Counterexample, value_text};
use crate::Mode;

/// The search of standard mode stops after this long, even if it has inputs left.
const STANDARD_SECONDS: u64 = 30;
const BATTERY_TRACING_TIME: Duration = Duration::from_secs(5);

pub(super) struct SearchOutcome {
    /// There is one for each candidate that entered the search: its failure, and the mode whose inputs showed that.
    pub failures: Vec<Option<(Mode, Counterexample)>>,
    /// This is the whole search that the survivors passed. It is `None` if no candidate survives.
    pub last_search: Option<SearchRecord>,
}

/// The inputs of one search. Each count is of those that every candidate was judged on, and that the battery lacks.
pub(super) struct SearchRecord {
    pub suggested_inputs: usize,
    pub fuzzed_inputs: usize,
    too_slow: usize,
    /// This counts the inputs that needed more than the sandbox gives.
    hindered: usize,
    /// This says, for each candidate that the sandbox hindered, what it lacked.
    pub hindrances: HashMap<String, String>,
    /// These inputs showed a finding that the reference, if there is one, could judge.
    pub undecided: Vec<Value>,
    pub coverage: Vec<Coverage>,
}

/// What one search showed.
struct SearchRound {
    /// There is one for each candidate that was searched.
    failures: Vec<Option<(Mode, Counterexample)>>,
    was_cut_short: bool,
    record: SearchRecord,
}

/// Starts afresh whenever a candidate fails, so that whoever survives has had a whole search.
pub(super) fn search_survivors(
    tester: &CandidateTester,
    candidates: &[&BuiltVersion],
    listener: Listener,
) -> Result<SearchOutcome> {
    let reference = tester.reference()?;
    let mut failures = vec![None; candidates.len()];
    let mut stops_at_first = true;
    loop {
        let left = failures.iter().positions(Option::is_none).collect_vec();
        if left.is_empty() {
            return Ok(SearchOutcome { failures, last_search: None });
        }
        let searched = left.iter().map(|&position| candidates[position]).collect_vec();
        let round = search(tester, &searched, reference.as_ref(), stops_at_first, listener)?;
        let one_failed = round.failures.iter().any(Option::is_some);
        if !one_failed && !round.was_cut_short {
            return Ok(SearchOutcome { failures, last_search: Some(round.record) });
        }
        // A finding that fails nobody would cut the next search short too.
        stops_at_first = one_failed;
        for (position, found) in left.into_iter().zip(round.failures) {
            failures[position] = found;
        }
    }
}

/// Returns what the battery alone runs of each candidate.
pub(super) fn coverage_of_the_battery(tester: &CandidateTester, candidates: &[&BuiltVersion]) -> Result<Vec<Coverage>> {
    let sources = candidates.iter().map(|candidate| &candidate.source).collect_vec();
    coverage_of_a_battery(&sources, &tester.battery, tester.runtime, BATTERY_TRACING_TIME)
}

impl SearchRecord {
    pub fn notes(&self, mode: Mode) -> Vec<String> {
        let mut notes = Vec::new();
        if self.too_slow > 0 {
            notes.push(format!("Too slow to judge, and not counted: {} of the search's inputs.", self.too_slow));
        }
        if self.hindered > 0 {
            notes.push(format!(
                "Beyond what the sandbox allows, and not counted: {} of the search's inputs.",
                self.hindered
            ));
        }
        if mode == Mode::Full && self.fuzzed_inputs == 0 {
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
) -> Result<SearchRound> {
    let CandidateTester { battery, runtime, plan } = tester;
    let comparator = tester.comparator(candidates.iter().copied().chain(reference).collect());
    let mut collector = FindingCollector::new(&comparator, stops_at_first);
    collector.skip(tester.inputs());
    let sources = comparator.versions.iter().map(|version| &version.source).collect_vec();
    let mut guide = Guide::new(&sources, battery.problem, runtime, plan.seed)?;
    guide.start_from(battery, BATTERY_TRACING_TIME)?;

    let counts = InputCounts { random: 0, suggested: plan.inputs };
    search_inputs(&mut collector, &mut guide, counts, Effort { seed: plan.seed, seconds: STANDARD_SECONDS }, listener)?;
    let suggested_inputs = judged_inputs(&collector);
    let findings_before_fuzzing = collector.distinct_findings();
    if plan.mode == Mode::Full && !collector.has_enough() {
        let corpus = FuzzCorpus::open(None, battery.problem, listener)?;
        let effort = Effort { seed: plan.seed, seconds: plan.fuzz_seconds };
        fuzz(&mut collector, &mut guide, runtime, corpus, effort, listener)?;
    }
    let finding_mode =
        if collector.distinct_findings() > findings_before_fuzzing { Mode::Full } else { Mode::Standard };

    let mut coverage = guide.coverage();
    coverage.retain(|coverage| candidates.iter().any(|candidate| candidate.name() == coverage.version));
    let mut record = SearchRecord {
        suggested_inputs,
        fuzzed_inputs: judged_inputs(&collector) - suggested_inputs,
        too_slow: collector.tally.too_slow,
        hindered: collector.tally.inconclusive,
        hindrances: hindrances(tester, candidates, &collector),
        undecided: Vec::new(),
        coverage: coverage.into_iter().unique_by(|coverage| coverage.version.clone()).collect(),
    };
    let mut failures = vec![None; candidates.len()];
    for finding in collector.findings()? {
        if let Some(reference) = reference
            && !reference_can_judge(tester, reference, &finding.comparison)?
        {
            record.too_slow += finding.inputs;
            continue;
        }
        for (position, first_found) in failures.iter_mut().enumerate() {
            if let Some(found) = Counterexample::in_comparison(comparator.judge, &finding.comparison, position) {
                let found = Counterexample { depends_on_order: finding.depends_on_order, ..found };
                first_found.get_or_insert((finding_mode, found));
            }
        }
        record.undecided.push(finding.comparison.input);
    }
    Ok(SearchRound { failures, was_cut_short: collector.has_enough(), record })
}

/// Where answers differ, the checks were asked only of the smallest such inputs.
fn judged_inputs(collector: &FindingCollector) -> usize {
    collector.tally.compared - collector.inputs_behind_findings() + collector.tally.unopposed
}

fn hindrances(
    tester: &CandidateTester,
    candidates: &[&BuiltVersion],
    collector: &FindingCollector,
) -> HashMap<String, String> {
    let mut hindrances = HashMap::new();
    for Comparison { input, observations, .. } in collector.uncompared.groups().map(|group| &group.smallest) {
        for (candidate, observation) in candidates.iter().zip(observations) {
            if is_hindered(&observation.measured) {
                hindrances.insert(candidate.name().to_owned(), tester.hindrance_text(input, &observation.measured));
            }
        }
    }
    hindrances
}

/// A reference that fails, diverges or breaks a check is an error. One that needs so much that candidates lose their
/// margin is only no judge of this input.
fn reference_can_judge(tester: &CandidateTester, reference: &BuiltVersion, comparison: &Comparison) -> Result<bool> {
    let judge = tester.judge(Mode::Full);
    let input = &comparison.input;
    let observation = comparison.observations.last().expect("the reference is compared last");
    if let Some(fault) = judge.fatal_fault_of_reference(observation) {
        let how = Counterexample::new(judge.problem, input, fault, observation, None).how(judge.problem);
        let cause = format!("on the search's input {} the reference {how}", value_text(input));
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
