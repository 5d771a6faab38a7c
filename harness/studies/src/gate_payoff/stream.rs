//! One problem's changes in a seeded order, and what its run knows of each version.
//!
//! The run's random inputs are split in two by their hash. One half finds faults for the corpus. The other judges
//! escapes, without any input that a gate sees in any arm.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Event;
use nxlab_core::files::seed_from;
use nxlab_core::problem::{Case, Problem};
use nxlab_core::text::word;
use nxlab_core::value::Value;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::Runtime;
use nxlab_gate::evidence::{Outcome, Run};
use nxlab_gate::gate::{self, Candidate, Judge, Plan};
use nxlab_gate::growth::{self, Log};
use nxlab_gate::{Assessment, Mode, Settings, Target};
use nxlab_stats::Version;
use nxlab_stats::{Gated, generator};
use rand::seq::SliceRandom;

use super::Arm;
use crate::recorded::Recorded;

pub struct Stream<'a> {
    recorded: &'a Recorded,
    problem: &'a Problem,
    settings: &'a Settings,
    /// For light mode, and for standard.
    runtimes: &'a [Runtime<'a>; 2],
    /// The live versions of each. A change with none keeps its place.
    changes: Vec<Vec<LiveVersion<'a>>>,
}

struct LiveVersion<'a> {
    entry: &'a Version,
    file: PathBuf,
    fails_held_out: bool,
    /// The shortest input of the finding half that it fails.
    found_by: Option<Value>,
}

fn quiet(_: Event) {}

/// By position in the run's battery: those that some version failed.
fn failed_inputs(recorded: &Recorded, problem: &Problem) -> Result<HashMap<usize, Value>> {
    let listed = recorded.dataset.listed_inputs(&problem.name);
    let listed = listed.ok_or_else(|| Error::input("the run", "it has no inputs.csv", "restore the file"))?;
    let mut inputs = HashMap::new();
    for (position, arguments) in listed {
        let json = serde_json::from_str(&arguments).doing("read an input of inputs.csv")?;
        inputs.insert(position, problem.read_input("inputs.csv", &json)?);
    }
    Ok(inputs)
}

impl<'a> Stream<'a> {
    /// A change is `k` attempts in a row by one model in one language, so no version is used twice.
    pub fn new(
        recorded: &'a Recorded,
        problem: &'a Problem,
        k: usize,
        settings: &'a Settings,
        runtimes: &'a [Runtime<'a>; 2],
    ) -> Result<Self> {
        let battery = Judge::new(problem, Plan::new(Mode::Standard, settings), &runtimes[1], &quiet)?.battery;
        let seen: HashSet<Value> = (0..battery.len()).map(|index| battery.input(index)).collect();
        let inputs = failed_inputs(recorded, problem)?.into_iter().filter(|(_, input)| !seen.contains(input));
        let (finding, held_out): (HashMap<_, _>, HashMap<_, _>) =
            inputs.partition(|(_, input)| seed_from(&[input])[0].is_multiple_of(2));
        let version = |entry: &'a Version| {
            let found = entry.misses.iter().filter_map(|miss| finding.get(&miss.input));
            Ok(LiveVersion {
                entry,
                file: recorded.save(entry, None)?,
                fails_held_out: entry.misses.iter().any(|miss| held_out.contains_key(&miss.input)),
                found_by: found.min_by_key(|input| input.to_string().len()).cloned(),
            })
        };
        let own = recorded.dataset.matrix.versions.iter().filter(|entry| entry.problem == problem.name).collect_vec();
        let cells = own.chunk_by(|a, b| a.model == b.model && a.language == b.language);
        let live =
            |attempts: &[&'a Version]| attempts.iter().copied().filter(|entry| entry.is_live).map(version).collect();
        let mut changes: Vec<Vec<LiveVersion>> =
            cells.flat_map(|cell| cell.chunks_exact(k)).map(live).collect::<Result<_>>()?;
        changes.shuffle(&mut generator(settings.seed, &problem.name));
        Ok(Self { recorded, problem, settings, runtimes, changes })
    }

    pub fn play(&self, arm: &Arm) -> Result<Vec<(Gated, Option<Run>)>> {
        let folder = self.recorded.copy_target(&format!("arm-{}", arm.name), &self.problem.name, arm.edge_cases)?;
        let mut played = Vec::new();
        for (position, live) in (1..).zip(&self.changes).filter(|(_, live)| !live.is_empty()) {
            let offered = if arm.first_only { &live[..1] } else { &live[..] };
            let gated = arm.mode.map(|mode| self.gate(&folder, offered, mode)).transpose()?;
            let (run, taken) =
                gated.map_or((None, Some(&live[0])), |(run, survivor)| (Some(run), survivor.map(|at| &offered[at])));
            let found = taken.and_then(|version| Some((version, version.found_by.as_ref()?))).filter(|_| arm.grows);
            let is_right = |version: &LiveVersion| version.entry.misses.is_empty();
            let change = Gated {
                arm: arm.name.clone(),
                problem: self.problem.name.clone(),
                position,
                model: live[0].entry.model.clone(),
                language: live[0].entry.language.clone(),
                candidates: offered.len(),
                outcome: run.as_ref().map(|run| word(run.outcome)),
                taken: taken.map(|version| version.entry.name.clone()),
                is_right: taken.is_some_and(is_right),
                escaped: taken.is_some_and(|version| version.fails_held_out),
                is_a_false_positive: run.as_ref().is_some_and(|run| run.outcome == Outcome::Fail)
                    && offered.iter().any(is_right),
                added_a_check: found.map_or(Ok(false), |(version, input)| self.add(&folder, &version.file, input))?,
            };
            played.push((change, run));
        }
        Ok(played)
    }

    /// With the position of the first survivor.
    fn gate(&self, folder: &Path, offered: &[LiveVersion], mode: Mode) -> Result<(Run, Option<usize>)> {
        let (start, target) = (Instant::now(), Target::open(folder)?);
        let candidates: Vec<_> =
            offered.iter().map(|it| Candidate::read(&it.file, None, &target.problem)).try_collect()?;
        let assessment = Assessment::new(target.problem.tier, None, self.settings);
        let mut run = Run::starting(&target.problem.name, mode, &assessment, None)?;
        let selection =
            gate::select(&target, &candidates, Plan::new(mode, self.settings), &self.runtimes[mode as usize], &quiet);
        selection.obstacle.clone().map_or(Ok(()), |obstacle| Err(Error::lab_without_advice(obstacle)))?;
        run.end(&selection, start.elapsed());
        Ok((run, selection.fates.iter().position(|fate| fate.survives())))
    }

    /// As `corpus add` does. False where the check is refused.
    fn add(&self, folder: &Path, file: &Path, input: &Value) -> Result<bool> {
        let mut problem = Problem::at(folder, &Language::extensions())?;
        let candidates = [Candidate::read(file, None, &problem)?];
        let case = Case { place: "a found fault".to_owned(), input: input.clone(), expect: None };
        growth::prepare_to_try(&mut problem, &case);
        let Some(showing) = growth::first_showing(&problem, &candidates, &self.runtimes[1], &quiet)? else {
            return Ok(false);
        };
        Ok(Log::open(folder)?.add(&case, "it escaped the gate", &showing, &problem)?.1)
    }
}
