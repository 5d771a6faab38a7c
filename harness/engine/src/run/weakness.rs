//! Ways in which a battery may be too weak to tell versions apart. They are seen on the reference, and on no version.

use std::collections::HashSet;
use std::time::Duration;

use itertools::Itertools;
use nxlab_core::error::{ErrorKind, Result};
use nxlab_core::value::Value;
use nxlab_exec::substrate::Runtime;

use crate::battery::{Battery, BatterySettings, Strategy};
use crate::search::{Coverage, UnreachedLines, VersionSource, coverage_of_a_battery, size};

/// A battery has few answers if it has at least this many inputs for each.
const INPUTS_PER_ANSWER: usize = 50;
/// It is then set beside so many further inputs.
const FURTHER_INPUTS: usize = 2000;
/// It is weak if at least one in so many of those has an answer that it lacks.
const NEW_ANSWER_ONE_IN: usize = 100;
const TRACING_TIME: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct BatteryWeakness {
    /// No input of the battery runs these lines of the reference.
    pub unreached: Vec<UnreachedLines>,
    /// This is a call, and the reference's answer to it, which no input of the battery has.
    pub missing_answer: Option<(String, String)>,
}

impl BatteryWeakness {
    pub(super) fn of(battery: &Battery, seed: u64, runtime: &Runtime) -> Result<Self> {
        let problem = battery.problem;
        // A benchmark's inputs are its authors' affair.
        let Some(reference) = problem.reference().filter(|_| problem.benchmark.is_none()) else {
            return Ok(Self::default());
        };
        let source = VersionSource::reference(reference, problem);
        let coverage = coverage_of_a_battery(&[&source], battery, runtime, TRACING_TIME)?;
        let unreached = coverage.iter().filter(|it| it.untraced_inputs == 0).flat_map(Coverage::unreached).collect();
        Ok(Self { unreached, missing_answer: missing_answer(battery, seed, runtime)? })
    }
}

/// Where inputs of other shapes soon give other answers, a version that never gives those would pass.
fn missing_answer(battery: &Battery, seed: u64, runtime: &Runtime) -> Result<Option<(String, String)>> {
    let known: HashSet<Value> = (0..battery.len()).filter_map(|index| battery.expected(index)).collect();
    if known.len() * INPUTS_PER_ANSWER > battery.len() {
        return Ok(None);
    }
    let settings = BatterySettings {
        seed: seed.wrapping_add(1),
        strategy: Strategy::Shaped,
        random_inputs: FURTHER_INPUTS,
        min_limits: battery.limits,
    };
    let further = match Battery::new(battery.problem, settings, runtime, &|_| ()) {
        // The reference fails on one of these, which is no input of the experiment's.
        Err(error) if error.kind == ErrorKind::Input => return Ok(None),
        further => further?,
    };
    let answered = (0..further.len()).filter_map(|index| Some((further.input(index), further.expected(index)?)));
    let new = answered.filter(|(_, answer)| answer.exception().is_none() && !known.contains(answer)).collect_vec();
    if new.len() * NEW_ANSWER_ONE_IN < further.len() {
        return Ok(None);
    }
    let smallest = new.into_iter().min_by_key(|(input, _)| size(input));
    Ok(smallest.map(|(input, answer)| (battery.problem.signature.call_text(&input), answer.to_string())))
}
