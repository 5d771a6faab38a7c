//! One problem's changes in a seeded order, and what its run knows of each version.
//!
//! The run's random inputs are split in two by their hash. One half finds faults for the corpus. The other judges
//! escapes, without any input that a gate sees in any arm.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use itertools::Itertools;
use nxlab_api::Version;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Event;
use nxlab_core::files::seed_from;
use nxlab_core::problem::{Case, Problem};
use nxlab_core::text::word;
use nxlab_core::value::Value;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::Runtime;
use nxlab_gate::corpus::{self, CorpusLog};
use nxlab_gate::evidence::{GateOutcome, GateRun};
use nxlab_gate::gate::{self, Candidate, CandidateTester, GatePlan};
use nxlab_gate::{Assessment, GateSettings, Mode};
use nxlab_stats::{Gated, generator};
use rand::seq::SliceRandom;

use super::PayoffArm;
use crate::recorded::open_target;
use crate::recorded::{RecordedRun, is_right};

/// A runtime for each mode that the study allows.
pub struct Runtimes<'a> {
    pub light: Runtime<'a>,
    pub standard: Runtime<'a>,
}

pub struct ChangeStream<'a> {
    recorded: &'a RecordedRun,
    problem: &'a Problem,
    settings: &'a GateSettings,
    runtimes: &'a Runtimes<'a>,
    /// The live versions of each change. A change with none keeps its place.
    changes: Vec<Vec<LiveVersion<'a>>>,
}

/// What one arm did with one change.
pub struct ReplayedChange {
    pub change: Gated,
    /// `None` in an arm without a gate.
    pub gate_run: Option<GateRun>,
}

struct LiveVersion<'a> {
    version: &'a Version,
    file: PathBuf,
    fails_held_out: bool,
    /// The shortest input of the finding half that it fails.
    found_by: Option<Value>,
}

/// The inputs that some version failed and no gate sees, by their number in the run's battery.
#[derive(Default)]
struct SplitInputs {
    finding: HashMap<usize, Value>,
    held_out: HashSet<usize>,
}

fn ignore_events(_: Event) {}

impl SplitInputs {
    fn new(recorded: &RecordedRun, problem: &Problem, seen_by_a_gate: &HashSet<Value>) -> Result<Self> {
        let Some(listed) = recorded.analysis.inputs(&problem.name) else {
            return Err(Error::input("the run", "it has no inputs.csv", "restore the file"));
        };
        let mut split = Self::default();
        for (number, arguments) in listed {
            let json = serde_json::from_str(&arguments).doing("read an input of inputs.csv")?;
            let input = problem.read_input("inputs.csv", &json)?;
            if seen_by_a_gate.contains(&input) {
                continue;
            }
            if seed_from(&[&input])[0].is_multiple_of(2) {
                split.finding.insert(number, input);
            } else {
                split.held_out.insert(number);
            }
        }
        Ok(split)
    }
}

impl<'a> LiveVersion<'a> {
    fn new(version: &'a Version, recorded: &RecordedRun, inputs: &SplitInputs) -> Result<Self> {
        let failed = version.failed_inputs.as_deref().unwrap_or_default();
        let found = failed.iter().filter_map(|number| inputs.finding.get(number));
        Ok(Self {
            version,
            file: recorded.save(version, None)?,
            fails_held_out: failed.iter().any(|number| inputs.held_out.contains(number)),
            found_by: found.min_by_key(|input| input.to_string().len()).cloned(),
        })
    }
}

impl<'a> ChangeStream<'a> {
    /// A change is `k` attempts in a row by one model in one language, so no version is used twice.
    pub fn new(
        recorded: &'a RecordedRun,
        problem: &'a Problem,
        k: usize,
        settings: &'a GateSettings,
        runtimes: &'a Runtimes<'a>,
    ) -> Result<Self> {
        let plan = GatePlan::new(Mode::Standard, settings);
        let battery = CandidateTester::new(problem, plan, &runtimes.standard, &ignore_events)?.battery;
        let seen_by_a_gate = (0..battery.len()).map(|index| battery.input(index)).collect();
        let inputs = SplitInputs::new(recorded, problem, &seen_by_a_gate)?;

        let versions =
            recorded.analysis.versions.iter().filter(|version| version.problem == problem.name).collect_vec();
        let mut changes = Vec::new();
        for cell in versions.chunk_by(|a, b| a.model == b.model && a.language == b.language) {
            for attempts in cell.chunks_exact(k) {
                let live = attempts.iter().filter(|version| version.is_live);
                changes.push(live.map(|version| LiveVersion::new(version, recorded, &inputs)).try_collect()?);
            }
        }
        changes.shuffle(&mut generator(settings.seed, &problem.name));
        Ok(Self { recorded, problem, settings, runtimes, changes })
    }

    /// Puts each change that has a live version through this arm, in order.
    pub fn replay(&self, arm: &PayoffArm) -> Result<Vec<ReplayedChange>> {
        let target = self.recorded.copy_target(&arm.lab_name(), &self.problem.name, arm.edge_cases)?;
        let mut replayed = Vec::new();
        for (position, live) in (1..).zip(&self.changes) {
            if !live.is_empty() {
                replayed.push(self.replay_change(&target, arm, position, live)?);
            }
        }
        Ok(replayed)
    }

    fn replay_change(
        &self,
        target: &Path,
        arm: &PayoffArm,
        position: usize,
        live: &[LiveVersion],
    ) -> Result<ReplayedChange> {
        let offered = if arm.first_only { &live[..1] } else { live };
        let (gate_run, taken) = match arm.mode {
            Some(mode) => {
                let (gate_run, survivor) = self.run_gate(target, offered, mode)?;
                (Some(gate_run), survivor.map(|index| &offered[index]))
            }
            None => (None, Some(&live[0])),
        };

        let mut added_a_check = false;
        if arm.grows
            && let Some(taken) = taken
            && let Some(input) = &taken.found_by
        {
            added_a_check = self.add_check(target, &taken.file, input)?;
        }

        let outcome = gate_run.as_ref().map(|run| run.outcome);
        let offered_a_right_one = offered.iter().any(|live| is_right(live.version));
        let change = Gated {
            arm: arm.name.clone(),
            problem: self.problem.name.clone(),
            position,
            model: live[0].version.model.clone(),
            language: live[0].version.language.clone(),
            candidates: offered.len(),
            outcome: outcome.map(word),
            taken: taken.map(|taken| taken.version.name.clone()),
            is_right: taken.is_some_and(|taken| is_right(taken.version)),
            escaped: taken.is_some_and(|taken| taken.fails_held_out),
            is_a_false_positive: outcome == Some(GateOutcome::Fail) && offered_a_right_one,
            added_a_check,
        };
        Ok(ReplayedChange { change, gate_run })
    }

    /// Returns the gate's run, and the position of the first survivor.
    fn run_gate(&self, target: &Path, offered: &[LiveVersion], mode: Mode) -> Result<(GateRun, Option<usize>)> {
        let start = Instant::now();
        let target = open_target(target)?;
        let candidates: Vec<_> =
            offered.iter().map(|live| Candidate::read_alone(&live.file, &target.problem)).try_collect()?;
        let assessment = Assessment::new(target.problem.tier, None, self.settings);
        let mut run = GateRun::starting(&target.problem.name, mode, &assessment, None)?;

        let runtime = if mode == Mode::Light { &self.runtimes.light } else { &self.runtimes.standard };
        // A suggested input could be one of those that count an escape.
        let plan = GatePlan { is_guided: false, ..GatePlan::new(mode, self.settings) };
        let selection = gate::select(&target, &candidates, plan, runtime, &ignore_events);
        if let Some(obstacle) = &selection.obstacle {
            return Err(Error::lab_without_advice(obstacle));
        }
        run.end(&selection, start.elapsed());
        Ok((run, selection.candidates.iter().position(|result| result.survives())))
    }

    /// Adds the input to the corpus as `corpus add` does. Returns false where the check is refused.
    fn add_check(&self, target: &Path, file: &Path, input: &Value) -> Result<bool> {
        let mut problem = Problem::at(target, &Language::extensions())?;
        let candidates = [Candidate::read_alone(file, &problem)?];
        let case = Case { place: "a found fault".to_owned(), input: input.clone(), expect: None };
        corpus::isolate_case(&mut problem, &case);
        let Some(failure) = corpus::first_failure(&problem, &candidates, &self.runtimes.standard, &ignore_events)?
        else {
            return Ok(false);
        };
        let added = CorpusLog::open(target)?.add_check(&case, "it escaped the gate", &failure, &problem)?;
        Ok(added.is_new)
    }
}
