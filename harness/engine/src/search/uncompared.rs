//! What a search leaves open: the inputs that it could not compare, and the arguments that it never varied.

use indexmap::IndexMap;
use itertools::Itertools;
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;

use crate::judge::{Observation, PeerVerdict};

use super::comparator::Comparison;
use super::size::size;

/// So many inputs are kept for each reason.
const MAX_KEPT: usize = 1000;

/// Why an input was not compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// Every version fails, in these ways.
    NobodyAnswers(Vec<&'static str>),
    /// There is one answer, and nothing to set it against.
    Unopposed,
    TooSlow,
    /// One version gives an iterator that goes on, and another runs into a limit.
    TooLong,
    /// The files are in several languages, and a huge integer overflows in one of them.
    Overflow,
    /// The lab could not find out, for this reason.
    Inconclusive(String),
}

/// The inputs that one obstacle kept from being compared.
pub struct UncomparedInputs {
    /// This is the obstacle as the smallest input met it.
    pub obstacle: Obstacle,
    pub count: usize,
    pub smallest: Comparison,
    pub first_inputs: Vec<Value>,
}

#[derive(Default)]
pub struct Uncompared(IndexMap<Obstacle, UncomparedInputs>);

impl Uncompared {
    pub(super) fn add(&mut self, obstacle: Obstacle, comparison: Comparison) {
        // What a message quotes may be the input itself, which would make a group of each.
        let key = match &obstacle {
            Obstacle::Inconclusive(reason) => Obstacle::Inconclusive(reason.split(['\'', '"']).take(1).join("")),
            other => other.clone(),
        };
        let group = self.0.entry(key).or_insert_with(|| UncomparedInputs {
            obstacle: obstacle.clone(),
            count: 0,
            smallest: comparison.clone(),
            first_inputs: Vec::new(),
        });
        group.count += 1;
        if group.first_inputs.len() < MAX_KEPT {
            group.first_inputs.push(comparison.input.clone());
        }
        if size(&comparison.input) < size(&group.smallest.input) {
            group.obstacle = obstacle;
            group.smallest = comparison;
        }
    }

    pub fn groups(&self) -> impl Iterator<Item = &UncomparedInputs> {
        self.0.values()
    }
}

/// Watches which arguments take more than one value.
#[derive(Default)]
pub struct Variety {
    /// Each argument's first value stands here until another is seen.
    only_values: Option<Vec<Option<Value>>>,
}

impl Variety {
    pub fn add(&mut self, input: &Value) {
        let arguments = input.as_sequence().unwrap_or_default();
        let only_values = self.only_values.get_or_insert_with(|| arguments.iter().cloned().map(Some).collect());
        for (only_value, argument) in only_values.iter_mut().zip(arguments) {
            only_value.take_if(|only_value| only_value != argument);
        }
    }

    /// Returns the position of each argument that never varied, with its one value.
    pub fn constants(&self) -> impl Iterator<Item = (usize, &Value)> {
        self.only_values.iter().flatten().enumerate().filter_map(|(position, only)| Some((position, only.as_ref()?)))
    }

    pub fn has_seen_all_vary(&self) -> bool {
        self.only_values.is_some() && self.constants().next().is_none()
    }
}

/// Whether the versions differ only since their languages hold different integers, on an input that random draws avoid.
///
/// Python's integers grow where Rust's overflow and JavaScript's round, so nearly any sum would be a finding.
pub(super) fn only_overflows(comparison: &Comparison, problem: &Problem) -> bool {
    let Some(whole) = problem.whole_range.as_ref().filter(|whole| whole.mixes_languages) else { return false };
    let is_wide = |part: &Value| matches!(part, Value::Int(number) if number.unsigned_abs() > u32::MAX.into());
    let is_too_wide = |part: &Value| match part {
        Value::Int(number) => !whole.ints.contains(number),
        Value::Float(number) => number.0.abs() > *whole.ints.end() as f64,
        other => matches!(other, Value::BigInt(_)),
    };
    let overflows = |observation: &Observation| match &observation.measured {
        Ok(answer) => answer.holds(&is_too_wide),
        Err(failure) => failure.message().is_some_and(|message| message.contains("overflow")),
    };
    let is_a_finding = matches!(comparison.verdict, PeerVerdict::Finding(_));
    is_a_finding && comparison.input.holds(&is_wide) && comparison.observations.iter().any(overflows)
}
