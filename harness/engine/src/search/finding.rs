//! One way of splitting, on the smallest input that shows it.

use std::slice;

use nxlab_core::error::Result;
use nxlab_core::value::Value;

use super::comparator::{Comparator, Comparison, Pace};
use super::shrink::shrink;
use super::way::{FindingSignature, Verdict};

/// A slow call may take seconds, so only this many candidates are tried between two looks at the clock.
const SLOW_CANDIDATES: usize = 8;

pub struct Finding {
    pub way: FindingSignature,
    pub round: Comparison,
    /// How many of the inputs tried went this way.
    pub inputs: usize,
    /// It showed after other calls, and doesn't alone.
    pub depends_on_order: bool,
    /// Whether no simpler input that was tried shows it, and none was left untried.
    pub is_minimal: bool,
}

impl Finding {
    /// `examples` are the smallest first, and there is at least one.
    pub fn new(
        comparator: &Comparator,
        way: &FindingSignature,
        inputs: usize,
        examples: &[Comparison],
    ) -> Result<Self> {
        let verdict = Verdict::Finding(way.clone());
        let finding = |round, depends_on_order, is_minimal| Self {
            way: way.clone(),
            round,
            inputs,
            depends_on_order,
            is_minimal,
        };
        for example in examples {
            if let Some((round, is_minimal)) = smallest(comparator, &example.input, &|round| round.verdict == verdict)?
            {
                return Ok(finding(round, false, is_minimal));
            }
        }
        Ok(finding(examples[0].clone(), true, false))
    }

    /// Of an input that is to stay as it is.
    pub fn of(round: Comparison) -> Option<Self> {
        let Verdict::Finding(way) = round.verdict.clone() else { return None };
        Some(Self { way, round, inputs: 1, depends_on_order: false, is_minimal: false })
    }
}

/// Shrinks `input` while it `shows` something, and says whether the result is minimal. What it returns has shown that
/// alone, with the whole budget. `None` where `input` itself doesn't.
pub fn smallest(
    comparator: &Comparator,
    input: &Value,
    shows: &(dyn Fn(&Comparison) -> bool + Sync),
) -> Result<Option<(Comparison, bool)>> {
    let alone = |input: &Value| Ok(Some(comparator.play_alone(input)?).filter(shows));
    let Some(original) = alone(input)? else {
        return Ok(None);
    };
    let is_quick = comparator.play(slice::from_ref(input), Pace::Hasty)?.iter().all(shows);
    let (pace, together) = if is_quick { (Pace::Hasty, usize::MAX) } else { (Pace::Patient, SLOW_CANDIDATES) };
    let in_a_batch = |candidates: &[Value]| Ok(comparator.play(candidates, pace)?.iter().position(shows));
    let (shrunk, is_minimal) = shrink(comparator, input, together, in_a_batch)?;
    if let Some(round) = alone(&shrunk)? {
        return Ok(Some((round, is_minimal)));
    }
    // Code that is only slow times out on smaller inputs in haste, and trying each with the whole budget costs too much.
    if original.has_a_time_out() {
        return Ok(Some((original, false)));
    }
    // State leaked between the candidates.
    let (shrunk, is_minimal) = shrink(comparator, input, 1, |candidates| Ok(alone(&candidates[0])?.map(|_| 0)))?;
    Ok(Some(alone(&shrunk)?.map_or((original, false), |round| (round, is_minimal))))
}
