//! The human hours that one function takes under each policy, and which policy is shown to be the cheapest.

use super::cell::PerFunction;
use super::pool::CellPool;
use crate::Constants;
use crate::cost::expected_discards;
use crate::interval::Estimate;

/// A dead rate of 1 would need endless discards, which no table can hold.
const MAX_DEAD_RATE: f64 = 1.0 - 1e-9;

/// A way to get one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShippingPolicy {
    /// Ship the first live version.
    ShipOne,
    /// Fill a unit, rule on its splits, and write the function by hand if that shows every member to be defective.
    NVersion,
    ByHand,
}

/// What a policy costs for one function.
#[derive(Clone, Copy, Default)]
struct Price {
    fixed_hours: f64,
    /// The hours for each outcome, and for a ruling.
    hours: PerFunction,
    /// How many live versions it needs, each of which costs the discards before it.
    live_versions: f64,
}

/// The arrays are in the order of [`ShippingPolicy::ALL`].
pub struct PolicyHours {
    hours: [Option<Estimate>; 3],
    /// The hours of the first index's policy, less those of the second's.
    differences: [[Option<Estimate>; 3]; 3],
    /// No attempt is live, and they are enough to show that most would be dead. Only writing by hand can be done.
    is_beyond_the_model: bool,
}

impl ShippingPolicy {
    pub const ALL: [Self; 3] = [Self::ShipOne, Self::NVersion, Self::ByHand];

    /// Its name in the tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::ShipOne => "ship-one",
            Self::NVersion => "n-version",
            Self::ByHand => "by-hand",
        }
    }

    /// The hours that each outcome and each ruling costs under it.
    pub fn hours_per_function(self, constants: &Constants) -> PerFunction {
        let fault = constants.fault_hours;
        match self {
            Self::ShipOne => PerFunction { rescued: fault, warned: fault, missed: fault, ..PerFunction::default() },
            Self::NVersion => PerFunction {
                warned: constants.writing_hours,
                missed: fault,
                rulings: constants.ruling_minutes / 60.0,
                ..PerFunction::default()
            },
            Self::ByHand => PerFunction::default(),
        }
    }

    fn price(self, n: usize, constants: &Constants) -> Price {
        let (fixed_hours, live_versions) = match self {
            Self::ShipOne => (0.0, 1.0),
            Self::NVersion => (constants.setup_minutes / 60.0, n as f64),
            Self::ByHand => (constants.writing_hours, 0.0),
        };
        Price { fixed_hours, hours: self.hours_per_function(constants), live_versions }
    }

    fn others(self) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |&other| other != self)
    }
}

impl Price {
    fn minus(self, other: Self) -> Self {
        Self {
            fixed_hours: self.fixed_hours - other.fixed_hours,
            hours: self.hours.minus(other.hours),
            live_versions: self.live_versions - other.live_versions,
        }
    }

    /// `of_outcomes` is the pool's sum of this price's `hours`.
    fn total(self, of_outcomes: Estimate, discard_hours: Estimate) -> Estimate {
        let discards = discard_hours.map(|hours| hours * self.live_versions.abs());
        let varying = if self.live_versions < 0.0 { of_outcomes.minus(discards) } else { of_outcomes.plus(discards) };
        varying.map(|hours| hours + self.fixed_hours)
    }
}

impl PolicyHours {
    pub fn new(pool: &CellPool, constants: &Constants) -> Self {
        let dead_rate = pool.dead_rate();
        let discard_hours = dead_rate.map(|rate| discard_hours_per_version(rate, constants));
        let total = |price: Price| Some(price.total(pool.weighted_sum(price.hours)?, discard_hours?));
        let [ship_one, n_version, by_hand] = ShippingPolicy::ALL.map(|policy| policy.price(pool.n, constants));

        // Shipping one version needs no unit.
        let without_a_unit = || {
            let fault_hours = pool.defective_share()?.map(|share| share * constants.fault_hours);
            Some(ship_one.total(fault_hours, discard_hours?))
        };
        let ship_one_hours = total(ship_one).or_else(without_a_unit);
        let hours = [ship_one_hours, total(n_version), Some(Estimate::exactly(by_hand.fixed_hours))];

        let mut differences = [[None; 3]; 3];
        let mut record = |first: ShippingPolicy, second: ShippingPolicy, difference: Option<Estimate>| {
            differences[first as usize][second as usize] = difference;
            differences[second as usize][first as usize] = difference.map(Estimate::negated);
        };
        record(ShippingPolicy::ShipOne, ShippingPolicy::NVersion, total(ship_one.minus(n_version)));
        for policy in [ShippingPolicy::ShipOne, ShippingPolicy::NVersion] {
            let over_by_hand = hours[policy as usize].map(|hours| hours.map(|hours| hours - by_hand.fixed_hours));
            record(policy, ShippingPolicy::ByHand, over_by_hand);
        }
        let is_beyond_the_model = dead_rate.is_some_and(|rate| rate.value == 1.0 && rate.lo > 0.5);
        Self { hours, differences, is_beyond_the_model }
    }

    pub fn hours(&self, policy: ShippingPolicy) -> Option<Estimate> {
        self.hours[policy as usize]
    }

    /// The hours of `policy` less those of `other`, on the same versions.
    pub fn difference(&self, policy: ShippingPolicy, other: ShippingPolicy) -> Option<Estimate> {
        self.differences[policy as usize][other as usize]
    }

    /// Whether `policy` is shown to take fewer hours than `other`.
    pub fn beats(&self, policy: ShippingPolicy, other: ShippingPolicy) -> bool {
        if self.is_beyond_the_model {
            return policy == ShippingPolicy::ByHand && other != policy;
        }
        self.difference(policy, other).is_some_and(|difference| difference.hi < 0.0)
    }

    pub fn is_beaten(&self, policy: ShippingPolicy) -> bool {
        policy.others().any(|other| self.beats(other, policy))
    }

    /// The policy that is shown to beat both others, if one is.
    pub fn cheapest(&self) -> Option<ShippingPolicy> {
        ShippingPolicy::ALL.into_iter().find(|&policy| policy.others().all(|other| self.beats(policy, other)))
    }
}

/// The hours spent on discards until one version is live.
pub fn discard_hours_per_version(dead_rate: Estimate, constants: &Constants) -> Estimate {
    dead_rate.map(|rate| expected_discards(1, rate.min(MAX_DEAD_RATE)) * constants.discard_minutes / 60.0)
}
