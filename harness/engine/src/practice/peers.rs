//! Fuzzes a cell's versions against each other. The reference doesn't steer: it only says afterwards who was wrong.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use itertools::{Itertools, iproduct};
use nxlab_core::error::Result;
use nxlab_core::value::Value;
use nxlab_stats::Use;

use super::cell::Cell;
use crate::battery::Checks;
use crate::search::{
    BuiltVersion, Comparator, Comparison, CoverageFuzzer, Judging, Pace, VersionSource, random_batches, seeds,
};

const RANDOM_INPUTS: usize = 2000;
const STEERING: Duration = Duration::from_secs(3);
const BATCH: usize = 1024;

#[derive(Default)]
pub struct Search {
    pub witnesses: Vec<Value>,
    /// For one pair. `None` where there is none.
    pub seconds: Option<f64>,
}

/// What an input shows of a member and a peer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Split(usize, usize),
    /// They split, and the first is wrong there, as it is on the battery.
    Exposed(usize, usize),
}

struct Ring<'a> {
    cell: &'a Cell<'a>,
    /// The reference, and then each distinct source.
    contenders: Vec<BuiltVersion<'a>>,
    /// Each member's position among those.
    seats: Vec<usize>,
    unchecked: Checks<'a>,
}

/// Stops early once every pair has shown all that it can.
pub fn search(cell: &Cell) -> Result<Search> {
    if cell.members.len() < 2 {
        return Ok(Search::default());
    }
    let (ring, battery, seed) = (Ring::new(cell)?, cell.battery, cell.seed.wrapping_add(1));
    let could_be_exposed = |member: usize| !cell.members[member].version.failures.is_empty();
    let possible = ring.pairs().map(|(member, _)| 1 + usize::from(could_be_exposed(member))).sum::<usize>();
    let (start, mut seen, mut witnesses) = (Instant::now(), BTreeSet::new(), Vec::new());
    let mut is_settled_by = |inputs: Vec<Value>| -> Result<bool> {
        for round in ring.comparator().play(&battery.checks.normalized(inputs)?, Pace::Patient)? {
            let is_new = ring.signs(&round).iter().any(|sign| !seen.contains(sign));
            // Not every time-out of a batch has had the whole budget, and state leaks, so only an input alone counts.
            let signs = if is_new { ring.signs(&ring.comparator().play_alone(&round.input)?) } else { Vec::new() };
            if signs.into_iter().filter(|&sign| seen.insert(sign)).count() > 0 {
                witnesses.push(round.input);
            }
        }
        Ok(seen.len() == possible)
    };
    let mut is_settled = false;
    for batch in random_batches(battery.problem, seed, RANDOM_INPUTS) {
        is_settled = is_settled || is_settled_by(batch?)?;
    }
    let mut steered = Duration::ZERO;
    let entrants = ring.contenders[1..].iter().map(|contender| &contender.entrant).collect_vec();
    let steering =
        (!is_settled).then(|| CoverageFuzzer::new(&entrants, battery.problem, &battery.checks, cell.runtime, seed));
    if let Some(mut steering) = steering.transpose()?.flatten() {
        steering.sow(&seeds(battery.problem, seed)?)?;
        let harvest = steering.harvest(STEERING)?;
        drop(steering);
        steered = STEERING;
        for batch in [harvest.advances, harvest.others].concat().chunks(BATCH) {
            is_settled = is_settled || is_settled_by(batch.to_vec())?;
        }
    }
    let share_of_a_pair = 2.0 / ring.contenders.len() as f64;
    let seconds = steered.as_secs_f64() + (start.elapsed() - steered).as_secs_f64() * share_of_a_pair;
    Ok(Search { witnesses, seconds: Some(seconds) })
}

/// For each member. `None` where it has no peer.
pub fn replay(cell: &Cell, witnesses: &[Value]) -> Result<Vec<Option<Use>>> {
    let mut seen = BTreeSet::new();
    if !witnesses.is_empty() {
        let ring = Ring::new(cell)?;
        for input in witnesses {
            seen.extend(ring.signs(&ring.comparator().play_alone(input)?));
        }
    }
    let members = 0..cell.members.len();
    let used = |member: usize| {
        let count =
            |sign: fn(usize, usize) -> Sign| members.clone().filter(|&peer| seen.contains(&sign(member, peer))).count();
        let (pool, exposing, splitting) = (members.len() - 1, count(Sign::Exposed), count(Sign::Split));
        (pool > 0).then(|| Use { pool, drawn: 1, exposing, splitting, ..Use::default() })
    };
    Ok(members.clone().map(used).collect())
}

impl<'a> Ring<'a> {
    fn new(cell: &'a Cell) -> Result<Self> {
        let problem = cell.battery.problem;
        let distinct = cell.members.iter().unique_by(|member| member.source).collect_vec();
        let reference = problem.reference().map(|source| VersionSource::reference(source, problem));
        let entrants = reference.into_iter().chain(distinct.iter().map(|member| cell.entrant(member)));
        let seat = |source: &str| 1 + distinct.iter().take_while(|member| member.source != source).count();
        Ok(Self {
            cell,
            contenders: entrants.map(|entrant| BuiltVersion::new(entrant, problem, cell.runtime)).try_collect()?,
            seats: cell.members.iter().map(|member| seat(member.source)).collect(),
            unchecked: Checks::none(problem),
        })
    }

    fn comparator(&self) -> Comparator<'_> {
        let (battery, contenders) = (self.cell.battery, self.contenders.iter().collect());
        let (problem, limits) = (battery.problem, battery.limits);
        Comparator { problem, checks: &self.unchecked, contenders, limits, judging: Judging::AnyInput }
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        iproduct!(0..self.seats.len(), 0..self.seats.len()).filter(|(member, peer)| member != peer)
    }

    /// As in a vote, a crash or a time-out agrees with nothing.
    fn signs(&self, round: &Comparison) -> Vec<Sign> {
        let equality = self.cell.battery.problem.equality;
        let agree = |a: usize, b: usize| match (&round.said[a].measured, &round.said[b].measured) {
            (Ok(a), Ok(b)) => equality.equal(a, b),
            _ => false,
        };
        let is_exposed = |member: usize| {
            let is_defective = !self.cell.members[member].version.failures.is_empty();
            is_defective && round.said[0].measured.is_ok() && !agree(0, self.seats[member])
        };
        let split = self.pairs().filter(|&(member, peer)| !agree(self.seats[member], self.seats[peer]));
        let signs = |(member, peer)| {
            [Some(Sign::Split(member, peer)), is_exposed(member).then_some(Sign::Exposed(member, peer))]
        };
        split.flat_map(signs).flatten().collect()
    }
}
