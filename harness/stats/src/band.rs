//! The capability band: the practice pays for a middling model, and for neither the weakest nor the strongest.

use itertools::Itertools;

use super::cost::{Cost, Payoff};

/// A range of fault costs. `to` is infinite where it has no upper end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hours {
    pub from: f64,
    pub to: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Verdict {
    #[serde(rename = "band")]
    Band,
    #[serde(rename = "no band")]
    NoBand,
    #[serde(rename = "too few to tell")]
    TooFew,
}

pub struct Band {
    pub ranks: usize,
    /// At the assumed cost of a fault.
    pub verdict: Verdict,
    /// Where the intervals show a band.
    pub shown: Option<Hours>,
    /// Where the point estimates have one.
    pub estimated: Option<Hours>,
    /// Why a range is missing.
    pub note: Option<&'static str>,
}

impl Band {
    /// `models` have their ranks.
    pub fn new(models: &[(f64, &Cost)], fault_hours: f64) -> Self {
        let ranks = models.iter().map(|(rank, _)| *rank).sorted_by(f64::total_cmp).dedup().collect_vec();
        let [weakest, _, .., strongest] = ranks[..] else {
            let note = Some("a band needs models of 3 ranks");
            return Self { ranks: ranks.len(), verdict: Verdict::TooFew, shown: None, estimated: None, note };
        };
        let (ends, middle): (Vec<&Cost>, Vec<&Cost>) = models.iter().partition_map(|&(rank, cost)| {
            if rank == weakest || rank == strongest {
                itertools::Either::Left(cost)
            } else {
                itertools::Either::Right(cost)
            }
        });
        let least = |costs: &[&Cost], hours: fn(&Cost) -> f64| {
            costs.iter().map(|cost| hours(cost)).fold(f64::INFINITY, f64::min)
        };
        let range = |pays_above, loses_below| {
            let hours = Hours { from: least(&middle, pays_above), to: least(&ends, loses_below) };
            (hours.from < hours.to).then_some(hours)
        };
        let shown = range(Cost::pays_above, Cost::loses_below);
        let estimated = range(
            |cost| cost.break_even.map_or(f64::INFINITY, |it| it.0.value),
            |cost| cost.break_even.map_or(0.0, |it| it.0.value),
        );
        let count = |costs: &[&Cost], payoff| costs.iter().filter(|cost| cost.payoff(fault_hours) == payoff).count();
        let verdict = if count(&ends, Payoff::Pays) > 0 || count(&middle, Payoff::DoesNotPay) == middle.len() {
            Verdict::NoBand
        } else if count(&middle, Payoff::Pays) > 0 && count(&ends, Payoff::DoesNotPay) == ends.len() {
            Verdict::Band
        } else {
            Verdict::TooFew
        };
        let is_unknown = |cost: &&Cost| cost.break_even.is_none();
        let note = match (shown, estimated) {
            (Some(_), _) => None,
            (_, Some(_)) => Some("the intervals don't confirm it"),
            _ if ends.iter().any(is_unknown) => Some("the weakest or strongest model has no c_res"),
            _ if middle.iter().any(is_unknown) => Some("no band at any fault cost, but a middling model has no c_res"),
            _ => Some("the estimates have none at any fault cost"),
        };
        Self { ranks: ranks.len(), verdict, shown, estimated, note }
    }
}
