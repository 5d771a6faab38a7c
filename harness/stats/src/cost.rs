//! What N-version programming costs in human hours on one function, and whether that pays.

use itertools::Itertools;

use super::cohort::{Cohort, Group};
use super::counting::all_from;
use super::figures::Figures;
use super::interval::{Estimate, MAX_VARIANCE, jackknife, least_variance, step, unseen_share, variance_of_mean};
use super::joint::Units;
use super::{NO_OUTPUTS, NO_REFERENCE, applying, mean};
use crate::Constants;

pub const NOTHING_TO_KEEP: &str = "most units hold no fault-free version, and the hours leave out getting one";

#[derive(Clone, Debug, Default)]
pub struct Cost {
    pub rulings: Option<Estimate>,
    pub discards: Option<Estimate>,
    pub c_res: Option<Estimate>,
    pub net_hours: Option<Estimate>,
    /// The share of units whose every member is defective.
    pub no_fault_free_member: Option<f64>,
    pub break_even: Option<BreakEven>,
    /// The lower end of what the discards cost. No cheaper fault can repay them, however much is caught.
    least_discard_hours: f64,
    pub notes: Vec<String>,
}

/// What an escaped fault must cost, in hours, for the practice to pay. Infinite where no cost is enough.
#[derive(Clone, Copy, Debug)]
pub struct BreakEven(pub Estimate);

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Payoff {
    Pays,
    #[serde(rename = "doesn't pay")]
    DoesNotPay,
    Undetermined,
}

impl Cost {
    pub fn new(group: &Group, figures: &Figures, constants: &Constants, seed: u64) -> Self {
        let (n, voting) = (figures.voting.n, &figures.voting);
        let least_discard_hours = discards_at(n, figures.dead_rate.lo) * constants.discard_minutes / 60.0;
        if figures.live == 0 {
            let never = Estimate { value: f64::INFINITY, lo: least_discard_hours, hi: f64::INFINITY };
            let note = format!("infeasible: all {} attempts are dead, so no unit can be filled", figures.attempts);
            // Fewer attempts than a unit holds could never have filled one.
            let break_even = (figures.attempts >= n).then_some(BreakEven(never));
            return Self { break_even, least_discard_hours, notes: vec![note], ..Self::default() };
        }
        // Costs are set against `caught`, so where there is one they are for its problems.
        let judged = group.judged(n);
        let cohorts = if judged.is_empty() { group.with_live(n) } else { judged.clone() };
        let has_outputs = !cohorts.is_empty() && cohorts.iter().all(|cohort| cohort.has_outputs());
        let (rulings, sampling) = has_outputs.then(|| rulings(&cohorts, n, seed)).unzip();
        let discards = figures.dead_rate.map(|rate| discards_at(n, rate));
        let hours = |count: Estimate, minutes: f64| count.map(|count| count * minutes / 60.0);
        let c_res = rulings
            .map(|rulings| hours(rulings, constants.ruling_minutes).plus(hours(discards, constants.discard_minutes)));
        let both = voting.caught.zip(c_res);
        let (problems, all) = (cohorts.len(), figures.problems);
        let no_fault_free_member = mean(judged.iter().map(|it| all_from(it.defective(), it.live.len(), n)));
        let notes = applying([
            (problems == 0).then(|| format!("a unit needs {n} live versions of a problem")),
            (1..all).contains(&problems).then(|| format!("caught and rulings are for {problems} of {all} problems")),
            (problems > 0 && !has_outputs).then(|| NO_OUTPUTS.to_owned()),
            (problems > 0 && judged.is_empty()).then(|| NO_REFERENCE.to_owned()),
            both.filter(|(caught, _)| caught.value == 0.0)
                .map(|_| "nothing is caught, so there is no break_even_hours".to_owned()),
            both.filter(|(caught, _)| caught.value > 0.0 && caught.lo == 0.0)
                .map(|_| "the interval of break_even_hours has no upper end".to_owned()),
            is_most(no_fault_free_member).then(|| NOTHING_TO_KEEP.to_owned()),
            sampling.flatten(),
        ]);
        Self {
            rulings,
            discards: Some(discards),
            c_res,
            net_hours: both.map(|(caught, c_res)| caught.map(|caught| caught * constants.fault_hours).minus(c_res)),
            no_fault_free_member,
            break_even: both.map(|(caught, c_res)| BreakEven::new(c_res, caught)),
            least_discard_hours,
            notes,
        }
    }

    pub fn has_nothing_to_keep(&self) -> bool {
        is_most(self.no_fault_free_member)
    }

    /// Its `hi` may be infinite.
    pub fn break_even_hours(&self) -> Option<Estimate> {
        self.break_even.map(|BreakEven(hours)| hours).filter(|hours| hours.value.is_finite())
    }

    /// The fault cost above which the intervals show a gain.
    pub fn pays_above(&self) -> f64 {
        self.break_even.map_or(f64::INFINITY, |BreakEven(hours)| hours.hi)
    }

    /// The fault cost below which the intervals show a loss.
    pub fn loses_below(&self) -> f64 {
        self.break_even.map_or(self.least_discard_hours, |BreakEven(hours)| hours.lo)
    }

    /// Whether the interval of the net hours lies above 0, below it, or across it.
    pub fn payoff(&self, fault_hours: f64) -> Payoff {
        if fault_hours > self.pays_above() {
            Payoff::Pays
        } else if fault_hours < self.loses_below() {
            Payoff::DoesNotPay
        } else {
            Payoff::Undetermined
        }
    }
}

impl BreakEven {
    /// The ends are the fault costs at which an end of the net hours' interval is 0, so the two always agree.
    pub fn new(c_res: Estimate, caught: Estimate) -> Self {
        let reach = |of: Estimate, end: f64| end * (2.0 * of.value - end);
        let product = c_res.value * caught.value;
        let root =
            |cost, gain| product + (product * product - reach(c_res, cost) * reach(caught, gain)).max(0.0).sqrt();
        let or_never = |top: f64, bottom: f64| if bottom > 0.0 { top / bottom } else { f64::INFINITY };
        Self(Estimate {
            value: or_never(c_res.value, caught.value),
            lo: if c_res.lo > 0.0 { reach(c_res, c_res.lo) / root(c_res.lo, caught.hi) } else { 0.0 },
            hi: or_never(root(c_res.hi, caught.lo), reach(caught, caught.lo)),
        })
    }
}

/// The attempts thrown away to get `n` live versions.
pub fn discards_at(n: usize, dead_rate: f64) -> f64 {
    n as f64 * dead_rate / (1.0 - dead_rate)
}

fn is_most(share: Option<f64>) -> bool {
    share.is_some_and(|share| share > 0.5)
}

/// With a note, if any problem's units were sampled. There is at least one cohort.
fn rulings(cohorts: &[&Cohort], n: usize, seed: u64) -> (Estimate, Option<String>) {
    let (mut problems, mut sampling) = (Vec::new(), None);
    for cohort in cohorts {
        let units = Units::new(&cohort.answers, n, seed);
        let rulings = units.rulings();
        let (total, mut seats) = (rulings.iter().sum::<usize>(), vec![(0, 0); cohort.live.len()]);
        for (unit, own) in units.members.iter().zip(&rulings) {
            unit.iter().for_each(|&member| seats[member] = (seats[member].0 + own, seats[member].1 + 1));
        }
        let without = |&(own, count): &(usize, usize)| (total - own) as f64 / (rulings.len() - count) as f64;
        let variance = (rulings.len() > 1).then(|| jackknife(&seats.iter().map(without).collect_vec()));
        problems.push((total as f64 / rulings.len() as f64, variance, cohort.live.len()));
        sampling = sampling.or(units.sampling_note("rulings", seed));
    }
    let value = mean(problems.iter().map(|(own, ..)| *own)).expect("there is a cohort");
    let step = step(cohorts.iter().map(|cohort| cohort.live.len()));
    // A member with a fault of its own can split each of a unit's partitions, unanimity too, in two.
    let ceiling = value + n as f64 * (value + 1.0);
    let with_unseen = (value + 1.0) * (1.0 + unseen_share(step)).powi(n as i32) - 1.0;
    let scaled = problems.iter().map(|&(own, variance, live)| {
        variance.map_or(MAX_VARIANCE, |it| least_variance(own / ceiling, n, live).max(it / ceiling.powi(2)))
    });
    let ends = Estimate::of_share(value / ceiling, variance_of_mean(scaled), step, n).map(|share| share * ceiling);
    (Estimate { value, ..ends }.including(with_unseen).at_most(bell(n) - 1.0), sampling)
}

/// The number of partitions of `n` things.
fn bell(n: usize) -> f64 {
    let next = |row: Vec<f64>, _| {
        let last = row[row.len() - 1];
        let sums = row.iter().scan(last, |sum, above| {
            *sum += above;
            Some(*sum)
        });
        [last].into_iter().chain(sums).collect()
    };
    (0..n).fold(vec![1.0], next)[0]
}
