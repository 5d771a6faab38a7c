//! What N-version programming costs in human hours on one function, and whether that pays.

use super::cohort::{Cohort, Group, all_have_outputs};
use super::counting::chance_all_from;
use super::figures::Figures;
use super::interval::Estimate;
use super::rulings::Rulings;
use super::{NO_OUTPUTS, NO_REFERENCE, mean};
use crate::Constants;

const NOTHING_TO_KEEP: &str = "most units hold no fault-free version, and the hours leave out getting one";
pub const NOTHING_CAUGHT: &str = "nothing is caught, so there is no break_even_hours";

#[derive(Clone, Debug, Default)]
pub struct Cost {
    pub rulings: Option<Estimate>,
    pub discards: Option<Estimate>,
    pub c_res: Option<Estimate>,
    pub net_hours: Option<Estimate>,
    /// The share of units whose every member is defective.
    pub no_fault_free_member: Option<f64>,
    /// What an escaped fault must cost, in hours, for the practice to pay. It is infinite where no cost is enough.
    pub break_even: Option<Estimate>,
    /// The lower end of what the discards cost. No cheaper fault can repay them, however much is caught.
    min_discard_hours: f64,
    pub notes: Vec<String>,
}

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
        let n = figures.voting.n;
        let min_discard_hours = expected_discards(n, figures.dead_rate.lo) * constants.discard_minutes / 60.0;
        if figures.live == 0 {
            return Self::infeasible(figures.attempts, n, min_discard_hours);
        }
        // Costs are set against `caught`, so where there is one they are for its problems.
        let judged = group.judged(n);
        let cohorts = if judged.is_empty() { group.with_live(n) } else { judged.clone() };
        let discards = figures.dead_rate.map(|rate| expected_discards(n, rate));
        let mut cost = Self {
            discards: Some(discards),
            no_fault_free_member: mean(judged.iter().map(|cohort| share_of_all_defective_units(cohort, n))),
            min_discard_hours,
            notes: scope_notes(&cohorts, !judged.is_empty(), figures),
            ..Self::default()
        };
        let mut sampling_note = None;
        if !cohorts.is_empty() && all_have_outputs(&cohorts) {
            let rulings = Rulings::new(&cohorts, n, seed);
            let ruling_hours = hours(rulings.per_unit, constants.ruling_minutes);
            cost.rulings = Some(rulings.per_unit);
            cost.c_res = Some(ruling_hours.plus(hours(discards, constants.discard_minutes)));
            sampling_note = rulings.sampling_note;
        }
        if let (Some(caught), Some(c_res)) = (figures.voting.caught, cost.c_res) {
            let saved_hours = caught.map(|caught| caught * constants.fault_hours);
            cost.net_hours = Some(saved_hours.minus(c_res));
            cost.break_even = Some(break_even(c_res, caught));
            if caught.value == 0.0 {
                cost.notes.push(NOTHING_CAUGHT.to_owned());
            } else if caught.value > 0.0 && caught.lo == 0.0 {
                cost.notes.push("the interval of break_even_hours has no upper end".to_owned());
            }
        }
        if cost.has_nothing_to_keep() {
            cost.notes.push(NOTHING_TO_KEEP.to_owned());
        }
        cost.notes.extend(sampling_note);
        cost
    }

    /// The cost of a group whose attempts are all dead.
    fn infeasible(attempts: usize, n: usize, min_discard_hours: f64) -> Self {
        let never = Estimate { value: f64::INFINITY, lo: min_discard_hours, hi: f64::INFINITY };
        Self {
            // Fewer attempts than a unit holds could never have filled one.
            break_even: (attempts >= n).then_some(never),
            min_discard_hours,
            notes: vec![format!("infeasible: all {attempts} attempts are dead, so no unit can be filled")],
            ..Self::default()
        }
    }

    /// Whether over half of the units hold no fault-free version.
    fn has_nothing_to_keep(&self) -> bool {
        self.no_fault_free_member.is_some_and(|share| share > 0.5)
    }

    /// The break-even cost of a fault, where it is finite. Its `hi` may still be infinite.
    pub fn break_even_hours(&self) -> Option<Estimate> {
        self.break_even.filter(|hours| hours.value.is_finite())
    }

    /// The fault cost above which the intervals show a gain.
    pub fn pays_above(&self) -> f64 {
        self.break_even.map_or(f64::INFINITY, |hours| hours.hi)
    }

    /// The fault cost below which the intervals show a loss.
    pub fn loses_below(&self) -> f64 {
        self.break_even.map_or(self.min_discard_hours, |hours| hours.lo)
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

/// The ratio `c_res` / `caught`, with Donner and Zou's MOVER interval for a ratio.
///
/// The ends are the fault costs at which an end of the net hours' interval is 0, so the two always agree.
pub fn break_even(c_res: Estimate, caught: Estimate) -> Estimate {
    // Each end solves a·x² − 2b·x + c = 0. Here a comes from an end of `caught`, and c from an end of `c_res`.
    let coefficient = |estimate: Estimate, end: f64| end * (2.0 * estimate.value - end);
    let b = c_res.value * caught.value;
    let b_plus_root = |c_res_end: f64, caught_end: f64| {
        let discriminant = b * b - coefficient(c_res, c_res_end) * coefficient(caught, caught_end);
        b + discriminant.max(0.0).sqrt()
    };
    Estimate {
        value: ratio_or_infinity(c_res.value, caught.value),
        lo: if c_res.lo > 0.0 { coefficient(c_res, c_res.lo) / b_plus_root(c_res.lo, caught.hi) } else { 0.0 },
        hi: ratio_or_infinity(b_plus_root(c_res.hi, caught.lo), coefficient(caught, caught.lo)),
    }
}

/// The attempts thrown away to get `n` live versions: the mean of a negative binomial distribution.
pub fn expected_discards(n: usize, dead_rate: f64) -> f64 {
    n as f64 * dead_rate / (1.0 - dead_rate)
}

fn ratio_or_infinity(numerator: f64, denominator: f64) -> f64 {
    if denominator > 0.0 { numerator / denominator } else { f64::INFINITY }
}

fn hours(count: Estimate, minutes_each: f64) -> Estimate {
    count.map(|count| count * minutes_each / 60.0)
}

fn share_of_all_defective_units(cohort: &Cohort, n: usize) -> f64 {
    chance_all_from(cohort.defective(), cohort.live.len(), n)
}

/// Says which problems the costs are for, and what those problems lack.
fn scope_notes(cohorts: &[&Cohort], has_reference: bool, figures: &Figures) -> Vec<String> {
    if cohorts.is_empty() {
        return vec![format!("a unit needs {} live versions of a problem", figures.voting.n)];
    }
    let mut notes = Vec::new();
    if cohorts.len() < figures.problems {
        notes.push(format!("caught and rulings are for {} of {} problems", cohorts.len(), figures.problems));
    }
    if !all_have_outputs(cohorts) {
        notes.push(NO_OUTPUTS.to_owned());
    }
    if !has_reference {
        notes.push(NO_REFERENCE.to_owned());
    }
    notes
}
