//! Draws a problem's random inputs from the experiment's seed.
//!
//! A change to the order or the number of draws changes every battery, and so every published table.

#![deny(clippy::wildcard_enum_match_arm)]

use std::collections::BTreeSet;
use std::iter::repeat;
use std::mem::discriminant;

use nxlab_core::error::{Error, Result};
use nxlab_core::files::seed_from;
use nxlab_core::problem::{Argument, Domain, Problem};
use nxlab_core::value::{KeyOrder, Value};
use proptest::prelude::{Just, Rng, any, prop, prop_oneof};
use proptest::sample::{Index, select};
use proptest::strategy::{Strategy as ValueStrategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde::{Deserialize, Serialize};

use super::strategy::values;
use super::{Constants, InputSpace, ShapedDrawer};

/// Inputs come in blocks, each with a seed, so more inputs extend a battery and don't change it.
const BLOCK: usize = 4096;
/// An input that its block has already is drawn again, so that `[]` doesn't fill a tenth of the battery.
const REDRAWS: usize = 4;
/// Drawing one block may reject this many values.
const MAX_REJECTIONS: u32 = 10_000_000;
/// [`check_drawable`] draws this many values for each argument.
const TEST_DRAWS: u32 = 20;
const DRAWING_ADVICE: &str = "make `len` and `pattern` agree; a map or a set needs as many different keys as its `len`";

/// How a battery is drawn. Files give it as a number, and a released number draws the same inputs for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
pub enum Strategy {
    /// Each part of an input is drawn for itself, with a few copied over others.
    #[default]
    Independent = 1,
    /// Every second input has a shape instead, such as a long run.
    Shaped = 2,
}

impl Strategy {
    pub fn is_the_first(&self) -> bool {
        *self == Self::Independent
    }

    /// Draws the first `count` inputs of block number `block`. No version has a say in them.
    pub fn draw(self, problem: &Problem, seed: u64, block: usize, count: usize) -> Result<Vec<Value>> {
        let mut inputs = draw(problem, seed, block, count)?;
        if self == Self::Shaped {
            let generator = nxlab_stats::generator(seed, &format!("{} {block}", problem.name));
            let mut drawer = ShapedDrawer::new(InputSpace::of(problem), Constants::default(), generator);
            let mut seen = BTreeSet::new();
            for input in inputs.iter_mut().skip(1).step_by(2) {
                let mut shaped = (0..REDRAWS).filter_map(|_| drawer.input(&problem.domain));
                if let Some(unseen) = shaped.find(|shaped| seen.insert(shaped.clone())) {
                    *input = unseen;
                }
            }
        }
        Ok(inputs)
    }
}

impl From<Strategy> for u32 {
    fn from(strategy: Strategy) -> Self {
        strategy as Self
    }
}

impl TryFrom<u32> for Strategy {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        let known = [Self::Independent, Self::Shaped].into_iter().find(|&strategy| strategy as u32 == number);
        known.ok_or_else(|| format!("`strategy` can't be {number}: this nxlab has 1 and 2"))
    }
}

fn seeded_runner(seed: [u8; 32], max_rejections: u32) -> TestRunner {
    let config = Config { max_local_rejects: max_rejections, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &seed))
}

/// Refuses bounds that next to nothing meets, long before [`draw`] would give up.
pub fn check_drawable(problem: &Problem) -> Result<()> {
    let Domain::Tuple(domains) = &problem.domain else {
        unreachable!("an input is a tuple of the arguments");
    };
    let rejections_per_input = MAX_REJECTIONS / BLOCK as u32;
    for (Argument { name, .. }, domain) in problem.signature.arguments.iter().zip(domains) {
        let strategy = values(domain);
        let mut runner = seeded_runner([0; 32], rejections_per_input * TEST_DRAWS);
        for _ in 0..TEST_DRAWS {
            if strategy.new_tree(&mut runner).is_err() {
                let fault = format!("argument `{name}`: too few values meet its bounds to draw any");
                return Err(Error::input(&problem.origin, fault, DRAWING_ADVICE));
            }
        }
    }
    Ok(())
}

/// Returns how many of the first `count` inputs each block has.
pub fn block_sizes(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(BLOCK).map(move |start| BLOCK.min(count - start))
}

/// Draws the first `count` inputs, a block at a time.
pub fn blocks(problem: &Problem, seed: u64, count: usize) -> impl Iterator<Item = Result<Vec<Value>>> {
    block_sizes(count).enumerate().map(move |(block, size)| draw(problem, seed, block, size))
}

/// Draws the first `count` inputs of block number `block`, by strategy 1.
pub fn draw(problem: &Problem, seed: u64, block: usize, count: usize) -> Result<Vec<Value>> {
    let mut drawer = BlockDrawer {
        problem,
        runner: seeded_runner(seed_from(&[&seed, &problem.name, &block]), MAX_REJECTIONS),
        strategy: with_repeats(problem.domain.clone()),
        seen: BTreeSet::new(),
    };
    (0..count).map(|_| drawer.draw_unseen()).collect()
}

/// The state of the drawing of one block.
struct BlockDrawer<'a, S> {
    problem: &'a Problem,
    runner: TestRunner,
    strategy: S,
    seen: BTreeSet<Value>,
}

impl<S: ValueStrategy<Value = Value>> BlockDrawer<'_, S> {
    /// After [`REDRAWS`] repeats, the next draw is taken whatever it is.
    fn draw_unseen(&mut self) -> Result<Value> {
        for _ in 0..REDRAWS {
            let input = self.draw_one()?;
            if self.seen.insert(input.clone()) {
                return Ok(input);
            }
        }
        self.draw_one()
    }

    fn draw_one(&mut self) -> Result<Value> {
        let tree = self.strategy.new_tree(&mut self.runner).map_err(|reason| undrawable(self.problem, reason))?;
        let mut input = tree.current();
        if self.problem.key_order == KeyOrder::AsGiven {
            shuffle_keys(&mut input, self.runner.rng());
        }
        self.problem.domain.check(&input).map_err(|reason| undrawable(self.problem, reason))?;
        Ok(input)
    }
}

/// Keys are drawn in ascending order, which would hide a function that sorts them.
fn shuffle_keys(value: &mut Value, rng: &mut TestRng) {
    if let Value::Map(entries) = value {
        entries.sort_by_cached_key(|_| rng.next_u32());
    }
    for part in value.parts_mut() {
        shuffle_keys(part, rng);
    }
}

fn undrawable(problem: &Problem, reason: impl std::fmt::Display) -> Error {
    Error::input(&problem.origin, format!("no input can be drawn within the bounds: {reason}"), DRAWING_ADVICE)
}

/// In half the inputs, copies some parts over others, exactly or off by one. Independent draws almost
/// never give equal keys, touching intervals or a value that is in the list.
fn with_repeats(domain: Domain) -> impl ValueStrategy<Value = Value> {
    let nudges = select(vec![0, 0, 0, 0, 1, -1]);
    let copy = (any::<Index>(), any::<Index>(), nudges).prop_map(|(from, to, nudge)| PartCopy { from, to, nudge });
    let copies = prop_oneof![Just(Vec::new()), prop::collection::vec(copy, 1..=4)];
    let of = domain.type_of();
    let is_basic = of.is_basic();
    (values(&domain), copies).prop_map(move |(mut input, copies)| {
        for copy in copies {
            let Some(changed) = copy.apply(&input, &domain) else { continue };
            // In the other types a copy may repeat a key, or be a member of another enum.
            let changed = if is_basic { changed } else { changed.tidy(KeyOrder::Sorted) };
            if (is_basic || changed.is_of(&of)) && domain.check(&changed).is_ok() {
                input = changed;
            }
        }
        input
    })
}

/// A choice of one part of an input to copy over another.
#[derive(Clone, Copy, Debug)]
struct PartCopy {
    /// This picks among all the parts.
    from: Index,
    /// This picks among the parts that the first can replace.
    to: Index,
    /// An integer changes by this much as it is copied.
    nudge: i64,
}

impl PartCopy {
    /// Returns the changed input, or `None` if the chosen part has nowhere to go.
    fn apply(self, input: &Value, domain: &Domain) -> Option<Value> {
        let parts = PartCollector::parts_of(input, domain);
        let source = pick(&parts, self.from)?;
        let targets: Vec<&InputPart> = parts.iter().filter(|part| source.can_replace(part)).collect();
        let target = pick(&targets, self.to)?;
        let mut changed = input.clone();
        let place = follow_path(&mut changed, &target.path)?;
        if let Value::Int(number) = source.value {
            *place = Value::Int(number.saturating_add(self.nudge));
        } else {
            *place = source.value.clone();
        }
        Some(changed)
    }
}

fn pick<T>(items: &[T], index: Index) -> Option<&T> {
    if items.is_empty() { None } else { Some(index.get(items)) }
}

fn follow_path<'a>(mut value: &'a mut Value, path: &[usize]) -> Option<&'a mut Value> {
    for &index in path {
        value = value.parts_mut().into_iter().nth(index)?;
    }
    Some(value)
}

/// A value at some depth inside an input.
struct InputPart<'a> {
    /// This holds the part's position in [`Value::parts`] at each depth.
    path: Vec<usize>,
    value: &'a Value,
    domain: &'a Domain,
}

impl InputPart<'_> {
    /// Scalars go wherever their type does, and larger parts only among their siblings.
    fn can_replace(&self, other: &Self) -> bool {
        if self.path == other.path {
            return false;
        }
        let is_a_scalar = matches!(
            self.value,
            Value::Bool(_) | Value::Int(_) | Value::BigInt(_) | Value::Float(_) | Value::String(_) | Value::Bytes(_)
        );
        if is_a_scalar {
            discriminant(self.value) == discriminant(other.value)
        } else {
            std::ptr::eq(self.domain, other.domain)
        }
    }
}

/// Walks an input depth first, and lists each part before those inside it.
#[derive(Default)]
struct PartCollector<'a> {
    path: Vec<usize>,
    parts: Vec<InputPart<'a>>,
}

impl<'a> PartCollector<'a> {
    fn parts_of(input: &'a Value, domain: &'a Domain) -> Vec<InputPart<'a>> {
        let mut collector = Self::default();
        collector.visit_inside(input, domain);
        collector.parts
    }

    /// An empty option is not of its content's type, and has no parts.
    fn visit_inside(&mut self, value: &'a Value, domain: &'a Domain) {
        match domain {
            Domain::Bool | Domain::Int(_) | Domain::BigInt(_) | Domain::Float(_) | Domain::Complex(_) => {}
            Domain::String(..) | Domain::Bytes(_) | Domain::Literal(_) | Domain::Enum(_) => {}
            Domain::Option(inner) | Domain::Omissible(inner) | Domain::Contained(_, inner) => {
                self.visit_inside(value, inner);
            }
            Domain::List(item_domain, _) | Domain::Set(item_domain, _) => {
                self.visit_each(value, repeat(&**item_domain))
            }
            Domain::Any => self.visit_each(value, repeat(domain)),
            Domain::Tuple(fields) => self.visit_each(value, fields.iter()),
            Domain::Map { key, item, .. } if matches!(**key, Domain::String(..)) => {
                let Value::Map(entries) = value else { return };
                // The batteries of released seeds copy no string keys.
                for (index, (_, entry)) in entries.iter().enumerate() {
                    self.visit(2 * index + 1, entry, item);
                }
            }
            Domain::Map { key, item, .. } => self.visit_each(value, [&**key, &**item].into_iter().cycle()),
            Domain::Record(declared) => {
                let Value::Record(record) = value else { return };
                let domain_of =
                    |name| declared.fields.iter().find(|(field, _)| field == name).map(|(_, domain)| domain);
                self.visit_each(value, record.fields.keys().filter_map(domain_of));
            }
            Domain::Union(choices) if !value.parts().is_empty() => {
                if let Some(choice) = Domain::choice_of(choices, value) {
                    self.visit_inside(value, &choices[choice]);
                }
            }
            Domain::Union(_) => {}
        }
    }

    fn visit_each(&mut self, value: &'a Value, domains: impl Iterator<Item = &'a Domain>) {
        for (index, (part, domain)) in value.parts().into_iter().zip(domains).enumerate() {
            self.visit(index, part, domain);
        }
    }

    fn visit(&mut self, index: usize, value: &'a Value, domain: &'a Domain) {
        self.path.push(index);
        self.parts.push(InputPart { path: self.path.clone(), value, domain });
        self.visit_inside(value, domain);
        self.path.pop();
    }
}
