//! Shrinks an input as a value, so it makes no difference where the input came from.

use std::collections::BTreeSet;
use std::slice;
use std::time::{Duration, Instant};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::value::{Type, Value};

use super::comparator::{CallBudget, Comparator, Comparison};
use super::joint::jointly_simpler;
use super::simpler::simpler;
use super::size::size;

/// Starting a process costs as much as hundreds of calls, so this many simpler inputs are tried together.
const SHRINK_BATCH: usize = 256;
/// A slow call may take seconds, so only this many are tried between two looks at the clock.
const SLOW_SHRINK_BATCH: usize = 8;
const MAX_SHRINK_TIME: Duration = Duration::from_secs(20);

/// An input that has shown something alone, with the full budget.
pub struct Shrunk {
    pub comparison: Comparison,
    /// Whether shrinking went on until no simpler input showed it.
    pub is_minimal: bool,
}

/// Says whether a comparison shows what the shrinker is to preserve.
type Symptom<'a> = &'a (dyn Fn(&Comparison) -> bool + Sync);

struct Shrinker<'a> {
    comparator: &'a Comparator<'a>,
    shows: Symptom<'a>,
}

/// How simpler inputs are tried.
#[derive(Clone, Copy)]
enum ShrinkMode {
    JointCoverage(CallBudget),
    Alone,
}

/// Where a descent ended.
struct Descent {
    input: Value,
    is_minimal: bool,
}

/// Shrinks `input` for as long as it `shows` something. Returns `None` if `input` itself doesn't show it alone.
pub fn smallest(comparator: &Comparator, input: &Value, shows: Symptom) -> Result<Option<Shrunk>> {
    let shrinker = Shrinker { comparator, shows };
    let Some(original) = shrinker.showing_alone(input)? else {
        return Ok(None);
    };
    let is_quick = comparator.run(slice::from_ref(input), CallBudget::Reduced)?.iter().all(shows);
    let budget = if is_quick { CallBudget::Reduced } else { CallBudget::Full };
    if let Some(shrunk) = shrinker.shrink(input, ShrinkMode::JointCoverage(budget))? {
        return Ok(Some(shrunk));
    }
    // The result doesn't show it alone. Code that is only slow times out on smaller inputs with the reduced budget, and
    // trying each with the full budget costs too much. Without a time-out, state leaked between the calls.
    if !original.has_a_time_out()
        && let Some(shrunk) = shrinker.shrink(input, ShrinkMode::Alone)?
    {
        return Ok(Some(shrunk));
    }
    Ok(Some(Shrunk { comparison: original, is_minimal: false }))
}

impl ShrinkMode {
    fn batch_size(self) -> usize {
        match self {
            Self::JointCoverage(CallBudget::Reduced) => SHRINK_BATCH,
            Self::JointCoverage(CallBudget::Full) => SLOW_SHRINK_BATCH,
            Self::Alone => 1,
        }
    }
}

impl Shrinker<'_> {
    /// Returns `None` if the input at which it ends shows nothing alone.
    fn shrink(&self, input: &Value, mode: ShrinkMode) -> Result<Option<Shrunk>> {
        let Descent { input, is_minimal } = self.descend(input, mode)?;
        Ok(self.showing_alone(&input)?.map(|comparison| Shrunk { comparison, is_minimal }))
    }

    /// Takes simpler valid inputs for as long as one of them shows the symptom, and there is time.
    fn descend(&self, input: &Value, mode: ShrinkMode) -> Result<Descent> {
        let problem = self.comparator.problem();
        let input_type = problem.signature.input_type();
        let constants = constants_of(&input_type);
        let start = Instant::now();
        let mut best = input.clone();
        let mut tried = BTreeSet::new();
        'descent: loop {
            let current = best.clone();
            let current_size = size(&current);
            let of_its_type =
                simpler(&current, &constants).chain(jointly_simpler(&current)).filter(|input| input.is_of(&input_type));
            let within_bounds = of_its_type
                .filter_map(|input| reread(input.tidy(problem.key_order), &input_type))
                .filter(|input| problem.bounds().check(input).is_ok());
            for chunk in &within_bounds.chunks(SHRINK_BATCH) {
                // `normalize` may undo a step, or take a larger one.
                let mut inputs = self.comparator.checks.normalized(chunk.collect())?;
                inputs.retain(|input| size(input) < current_size && tried.insert(input.clone()));
                inputs.sort_by_cached_key(size);
                for batch in inputs.chunks(mode.batch_size()) {
                    if start.elapsed() > MAX_SHRINK_TIME {
                        return Ok(Descent { input: best, is_minimal: false });
                    }
                    if let Some(position) = self.first_showing(batch, mode)? {
                        best = batch[position].clone();
                        continue 'descent;
                    }
                }
            }
            return Ok(Descent { input: best, is_minimal: true });
        }
    }

    fn first_showing(&self, batch: &[Value], mode: ShrinkMode) -> Result<Option<usize>> {
        let comparisons = match mode {
            ShrinkMode::JointCoverage(budget) => self.comparator.run(batch, budget)?,
            ShrinkMode::Alone => vec![self.comparator.run_alone(&batch[0])?],
        };
        Ok(comparisons.iter().position(self.shows))
    }

    fn showing_alone(&self, input: &Value) -> Result<Option<Comparison>> {
        let comparison = self.comparator.run_alone(input)?;
        Ok(if (self.shows)(&comparison) { Some(comparison) } else { None })
    }
}

/// Returns the input as it would be read from its JSON, so that what is run is what a replay will run.
fn reread(input: Value, input_type: &Type) -> Option<Value> {
    if input_type.is_basic() {
        return Some(input);
    }
    Value::from_json(&input.to_json(input_type), input_type).ok()
}

fn constants_of(input_type: &Type) -> Vec<Value> {
    let of_one_type = |of: &Type| match of {
        Type::Literal(values) => values.clone(),
        Type::Enum(of) => of.members.iter().cloned().map(Value::Member).collect(),
        _ => Vec::new(),
    };
    input_type.all_parts().into_iter().flat_map(of_one_type).unique().collect()
}

#[cfg(test)]
#[path = "shrink_tests.rs"]
mod tests;
