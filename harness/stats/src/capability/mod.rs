//! What becomes of one function, and the cheapest way to get it, against measured capability. docs/metrics.md defines
//! the figures.

mod cell;
mod expected;
mod policies;
mod pool;
mod verdict;

use itertools::{Itertools, chain};
use rayon::prelude::*;

pub use cell::{CellOutcomes, MemberOutcome, PerFunction};
pub use policies::{PolicyHours, ShippingPolicy, discard_hours_per_version};
pub use pool::{CellPool, IntervalOver};
pub use verdict::{CapabilityBand, CapabilityRange, CapabilityVerdict};

use crate::counting::power;
use crate::{Choices, Constants, Estimate, Group, NO_OUTPUTS, NO_REFERENCE, mean};
use expected::expected_pass_rates;

/// The cells are divided at these expected pass rates.
const PASS_RATE_EDGES: [f64; 9] = [0.0, 0.1, 0.25, 0.45, 0.65, 0.85, 0.95, 0.99, 1.0];
/// The band is judged at these costs of a fault too, to show how its edges move.
const OTHER_FAULT_HOURS: [f64; 9] = [0.5, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0];

pub struct Capability<'a> {
    /// The weakest comes first. Models without a reference come last, and keep their order.
    pub by_model: Vec<CapabilityGroup<'a>>,
    /// The lowest comes first. A range with no cell is left out.
    pub by_pass_rate: Vec<CapabilityGroup<'a>>,
    /// The costs of a fault at which the policies are compared, in ascending order. The assumed one is among them.
    pub fault_costs: Vec<f64>,
    pub n: usize,
    pub constants: Constants,
    pub over: IntervalOver,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    Model,
    ExpectedPassRate,
}

#[derive(Clone, Copy, PartialEq)]
pub enum GroupLabel<'a> {
    Model(&'a str),
    /// The cells whose expected pass rate is above `from`, and at most `to`.
    PassRates {
        from: f64,
        to: f64,
    },
}

pub struct CapabilityGroup<'a> {
    pub label: GroupLabel<'a>,
    /// A model's pass@1, or the cells' mean expected pass rate.
    pub capability: Option<f64>,
    /// This and the next count only what has a reference.
    pub problems: usize,
    pub cells: usize,
    pub pass_at_1: Option<Estimate>,
    pub unfilled_share: Option<Estimate>,
    /// These are in the order of [`MemberOutcome::ALL`].
    outcomes: [Option<Estimate>; 4],
    /// The `rescued` that problems of equal difficulty would give, at the same share of right versions.
    pub rescued_if_equally_hard: Option<f64>,
    /// The hours at the assumed costs.
    pub policies: PolicyHours,
    /// The hours at each of [`Capability::fault_costs`].
    pub policies_by_fault_cost: Vec<PolicyHours>,
    pub notes: Vec<String>,
}

impl<'a> Capability<'a> {
    /// Each of `models` holds one model's attempts.
    pub fn new(models: &[&Group<'a>], choices: &Choices, over: IntervalOver) -> Self {
        let constants = choices.constants.clone();
        let fault_costs =
            chain!(OTHER_FAULT_HOURS, [constants.fault_hours]).sorted_by(f64::total_cmp).dedup().collect();
        let mut capability =
            Self { by_model: Vec::new(), by_pass_rate: Vec::new(), fault_costs, n: choices.n, constants, over };

        let cells: Vec<_> = models.par_iter().map(|model| CellOutcomes::all(model, choices.n, choices.seed)).collect();
        for (model, cells) in models.iter().zip(&cells) {
            let group = capability.measure(GroupLabel::Model(&model.first.model), cells.iter().collect());
            capability.by_model.push(group);
        }
        let order = |group: &CapabilityGroup| group.capability.unwrap_or(f64::INFINITY);
        capability.by_model.sort_by(|a, b| order(a).total_cmp(&order(b)));
        capability.by_pass_rate = capability.group_by_pass_rate(&cells.iter().flatten().collect_vec());
        capability
    }

    pub fn groups(&self, grouping: Grouping) -> &[CapabilityGroup<'a>] {
        match grouping {
            Grouping::Model => &self.by_model,
            Grouping::ExpectedPassRate => &self.by_pass_rate,
        }
    }

    /// The groupings that have any group. The first is by model.
    pub fn groupings(&self) -> Vec<Grouping> {
        let all = [Grouping::Model, Grouping::ExpectedPassRate];
        all.into_iter().filter(|&grouping| !self.groups(grouping).is_empty()).collect()
    }

    /// The band at the assumed costs.
    pub fn band(&self, grouping: Grouping) -> CapabilityBand {
        self.band_of(grouping, |group| &group.policies)
    }

    /// The band at one of the [`Self::fault_costs`], by its index.
    pub fn band_at(&self, grouping: Grouping, fault_cost: usize) -> CapabilityBand {
        self.band_of(grouping, |group| &group.policies_by_fault_cost[fault_cost])
    }

    fn band_of<'s>(
        &'s self,
        grouping: Grouping,
        policies: impl Fn(&'s CapabilityGroup<'a>) -> &'s PolicyHours,
    ) -> CapabilityBand {
        let measured = self.groups(grouping).iter().filter_map(|group| Some((group.capability?, policies(group))));
        CapabilityBand::new(&measured.collect_vec())
    }

    fn group_by_pass_rate(&self, cells: &[&CellOutcomes]) -> Vec<CapabilityGroup<'a>> {
        let rates = expected_pass_rates(cells);
        let mut groups = Vec::new();
        for (from, to) in PASS_RATE_EDGES.into_iter().tuple_windows() {
            let rated = cells.iter().zip(&rates).filter_map(|(&cell, &rate)| Some((cell, rate?)));
            let (members, rates): (Vec<_>, Vec<f64>) = rated.filter(|&(_, rate)| from < rate && rate <= to).unzip();
            if !members.is_empty() {
                let group = self.measure(GroupLabel::PassRates { from, to }, members);
                groups.push(CapabilityGroup { capability: mean(rates), ..group });
            }
        }
        groups
    }

    fn measure<'c>(&self, label: GroupLabel<'a>, cells: Vec<&'c CellOutcomes<'c>>) -> CapabilityGroup<'a> {
        let pool = CellPool::new(cells, self.n, self.over);
        let pass_at_1 = pool.pass_at_1();
        let outcomes = MemberOutcome::ALL.map(|outcome| pool.weighted_sum(PerFunction::only(outcome)));
        let right = outcomes[MemberOutcome::Right as usize].map(|right| right.value);
        let at_fault_cost =
            |&fault_hours: &f64| PolicyHours::new(&pool, &Constants { fault_hours, ..self.constants.clone() });
        CapabilityGroup {
            label,
            capability: pass_at_1.map(|share| share.value),
            problems: pool.cells.iter().map(|cell| cell.problem).unique().count(),
            cells: pool.cells.len(),
            pass_at_1,
            unfilled_share: pool.unfilled_share(),
            outcomes,
            rescued_if_equally_hard: right.map(|right| (1.0 - right) * (1.0 - power(1.0 - right, self.n - 1))),
            policies: PolicyHours::new(&pool, &self.constants),
            policies_by_fault_cost: self.fault_costs.iter().map(at_fault_cost).collect(),
            notes: notes(&pool),
        }
    }
}

impl CapabilityGroup<'_> {
    /// The share of the units and members that end so, on the problems where a unit could be filled.
    pub fn share(&self, outcome: MemberOutcome) -> Option<Estimate> {
        self.outcomes[outcome as usize]
    }
}

/// Why figures are undefined, or cover only some cells.
fn notes(pool: &CellPool) -> Vec<String> {
    let cells = pool.cells.len();
    let mut notes = Vec::new();
    if cells == 0 {
        notes.push(NO_REFERENCE.to_owned());
    } else if pool.cells.iter().all(|cell| cell.live == 0) {
        notes.push("no attempt is live, so only writing by hand can be done".to_owned());
    } else if pool.filled() == 0 {
        notes.push(format!("a unit needs {} live versions of a problem", pool.n));
    } else if pool.filled() < cells {
        notes.push(format!("outcomes and hours are for the {} of {cells} cells that fill a unit", pool.filled()));
    }
    if !pool.has_outputs() {
        notes.push(NO_OUTPUTS.to_owned());
    }
    notes
}
