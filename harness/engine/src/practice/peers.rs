//! Fuzzes a cell's versions against each other. The reference doesn't steer: it only says afterwards who was wrong.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use itertools::{Itertools, iproduct};
use nxlab_core::error::Result;
use nxlab_core::value::Value;
use nxlab_stats::Use;

use super::cell::PracticeCell;
use crate::battery::Checks;
use crate::judge::Oracle;
use crate::search::{BuiltVersion, CallBudget, Collector, Comparator, Comparison, InputSearch};

const RANDOM_INPUTS: usize = 2000;
const STEERING_TIME: Duration = Duration::from_secs(3);
const STEERED_BATCH: usize = 1024;

pub struct PeerSearch {
    /// Each of these inputs was the first to show something of a pair.
    pub witnesses: Vec<Value>,
    pub seconds_per_pair: f64,
}

/// What an input shows of a version and a peer. Both are positions in the cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PairFact {
    Split {
        version: usize,
        peer: usize,
    },
    /// They split, and the version is wrong there, as it is on the battery.
    Exposed {
        version: usize,
        peer: usize,
    },
}

/// A cell's versions, built.
struct BuiltPeers<'a> {
    cell: &'a PracticeCell<'a>,
    /// The reference comes first, and then each distinct source.
    built: Vec<BuiltVersion<'a>>,
    /// For each version of the cell, this is its position in `built`.
    positions: Vec<usize>,
    no_checks: Checks<'a>,
}

/// Keeps each input that shows a new fact.
struct WitnessCollector<'a> {
    peers: &'a BuiltPeers<'a>,
    facts: BTreeSet<PairFact>,
    possible_facts: usize,
    witnesses: Vec<Value>,
}

/// Stops early once every pair has shown all that it can. Returns `None` if the cell has no pair.
pub fn search(cell: &PracticeCell) -> Result<Option<PeerSearch>> {
    if cell.versions.len() < 2 {
        return Ok(None);
    }
    let peers = BuiltPeers::new(cell)?;
    let seed = cell.seed.wrapping_add(1);
    let mut collector = WitnessCollector {
        peers: &peers,
        facts: BTreeSet::new(),
        possible_facts: peers.possible_facts(),
        witnesses: Vec::new(),
    };
    let start = Instant::now();
    let mut search = InputSearch::new(cell.battery.problem, &cell.battery.checks, &mut collector);
    search.random(seed, RANDOM_INPUTS, None)?;
    let mut steering_time = Duration::ZERO;
    if !search.has_enough() {
        let sources = peers.built[1..].iter().map(|version| &version.source).collect_vec();
        if search.steered(&sources, cell.runtime, seed, STEERING_TIME, STEERED_BATCH)?.is_some() {
            steering_time = STEERING_TIME;
        }
    }
    // One pair alone would need all of the fuzzer's time, but only its share of the calls.
    let share_of_a_pair = 2.0 / peers.built.len() as f64;
    let calling_time = start.elapsed() - steering_time;
    let seconds_per_pair = steering_time.as_secs_f64() + calling_time.as_secs_f64() * share_of_a_pair;
    Ok(Some(PeerSearch { witnesses: collector.witnesses, seconds_per_pair }))
}

/// Says what the witnesses show of each version of the cell. A version with no peer gets `None`.
pub fn replay(cell: &PracticeCell, witnesses: &[Value]) -> Result<Vec<Option<Use>>> {
    let mut facts = BTreeSet::new();
    if !witnesses.is_empty() {
        let peers = BuiltPeers::new(cell)?;
        for input in witnesses {
            facts.extend(peers.facts_alone(input)?);
        }
    }
    let count = cell.versions.len();
    if count == 1 {
        return Ok(vec![None]);
    }
    let mut uses = Vec::new();
    for version in 0..count {
        let exposing = (0..count).filter(|&peer| facts.contains(&PairFact::Exposed { version, peer })).count();
        let splitting = (0..count).filter(|&peer| facts.contains(&PairFact::Split { version, peer })).count();
        uses.push(Some(Use { pool: count - 1, drawn: 1, exposing, splitting, ..Use::default() }));
    }
    Ok(uses)
}

impl Collector for WitnessCollector<'_> {
    fn add(&mut self, inputs: Vec<Value>) -> Result<Vec<usize>> {
        for comparison in self.peers.comparator().run(&inputs, CallBudget::Full)? {
            if self.peers.facts(&comparison).iter().all(|fact| self.facts.contains(fact)) {
                continue;
            }
            // Not every time-out of a batch has had the full budget, and state leaks, so only an input alone counts.
            let known = self.facts.len();
            self.facts.extend(self.peers.facts_alone(&comparison.input)?);
            if self.facts.len() > known {
                self.witnesses.push(comparison.input);
            }
        }
        Ok(Vec::new())
    }

    fn has_enough(&self) -> bool {
        self.facts.len() == self.possible_facts
    }
}

impl<'a> BuiltPeers<'a> {
    fn new(cell: &'a PracticeCell) -> Result<Self> {
        let problem = cell.battery.problem;
        let reference = BuiltVersion::reference(problem, cell.runtime)?;
        let mut built = vec![reference.expect("a cell's problem has a reference")];
        let mut positions: Vec<usize> = Vec::new();
        for (index, version) in cell.versions.iter().enumerate() {
            match cell.versions[..index].iter().position(|earlier| earlier.source == version.source) {
                Some(earlier) => positions.push(positions[earlier]),
                None => {
                    positions.push(built.len());
                    built.push(cell.build(version)?);
                }
            }
        }
        Ok(Self { cell, built, positions, no_checks: Checks::none(problem) })
    }

    fn comparator(&self) -> Comparator<'_> {
        Comparator {
            judge: self.cell.judge(),
            checks: &self.no_checks,
            versions: self.built.iter().collect(),
            limits: self.cell.battery.limits,
        }
    }

    /// Each version with each of its peers, in both orders.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let count = self.positions.len();
        iproduct!(0..count, 0..count).filter(|(version, peer)| version != peer)
    }

    /// Every pair can split, but only a defective version can be exposed.
    fn possible_facts(&self) -> usize {
        self.pairs().map(|(version, _)| 1 + usize::from(self.cell.versions[version].is_defective())).sum()
    }

    fn facts_alone(&self, input: &Value) -> Result<Vec<PairFact>> {
        Ok(self.facts(&self.comparator().run_alone(input)?))
    }

    fn facts(&self, comparison: &Comparison) -> Vec<PairFact> {
        let judge = self.cell.judge();
        let reference = &comparison.observations[0];
        let reference_judges = judge.expected(Oracle::Reference(reference)).is_some();
        let observation_of = |version: usize| &comparison.observations[self.positions[version]];
        let mut facts = Vec::new();
        for (version, peer) in self.pairs() {
            if judge.agree(observation_of(version), observation_of(peer)) {
                continue;
            }
            facts.push(PairFact::Split { version, peer });
            let is_wrong = reference_judges && !judge.agree(reference, observation_of(version));
            if is_wrong && self.cell.versions[version].is_defective() {
                facts.push(PairFact::Exposed { version, peer });
            }
        }
        facts
    }
}
