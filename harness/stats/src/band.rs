//! `band_ranges.csv`: whether the net hours are above 0 for a model of middle rank, and for neither extreme.
//!
//! Only that released table uses this rule. [`crate::capability`] judges the band for the plots, the page and the summary.

use itertools::Itertools;

use super::cost::{Cost, Payoff};

/// A range of fault costs. `to` is infinite where it has no upper end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hours {
    pub from: f64,
    pub to: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum BandVerdict {
    #[serde(rename = "band")]
    Band,
    #[serde(rename = "no band")]
    NoBand,
    #[serde(rename = "too few to tell")]
    TooFew,
}

pub struct Band {
    /// How many different ranks the models have.
    pub ranks: usize,
    /// Whether there is a band at the assumed cost of a fault.
    pub verdict: BandVerdict,
    /// The fault costs at which the intervals show a band.
    pub shown: Option<Hours>,
    /// The fault costs at which the point estimates have a band.
    pub estimated: Option<Hours>,
    /// Why a range is missing.
    pub note: Option<&'static str>,
}

impl Band {
    /// `models` holds each model's rank and cost.
    pub fn new(models: &[(f64, &Cost)], fault_hours: f64) -> Self {
        let ranks = models.iter().map(|(rank, _)| *rank).sorted_by(f64::total_cmp).dedup().collect_vec();
        let [weakest, _, .., strongest] = ranks[..] else {
            let note = Some("a band needs models of 3 ranks");
            return Self { ranks: ranks.len(), verdict: BandVerdict::TooFew, shown: None, estimated: None, note };
        };
        let mut costs = CostsByRank::default();
        for &(rank, cost) in models {
            if rank == weakest || rank == strongest {
                costs.extremes.push(cost);
            } else {
                costs.middle.push(cost);
            }
        }
        let shown = costs.range(Cost::pays_above, Cost::loses_below);
        let estimated = costs.range(
            |cost| cost.break_even.map_or(f64::INFINITY, |hours| hours.value),
            |cost| cost.break_even.map_or(0.0, |hours| hours.value),
        );
        let note = match (shown, estimated) {
            (Some(_), _) => None,
            (None, Some(_)) => Some("the intervals don't confirm it"),
            (None, None) => Some(costs.why_no_range()),
        };
        Self { ranks: ranks.len(), verdict: costs.verdict(fault_hours), shown, estimated, note }
    }
}

#[derive(Default)]
struct CostsByRank<'a> {
    /// The costs of the weakest and the strongest models.
    extremes: Vec<&'a Cost>,
    middle: Vec<&'a Cost>,
}

impl CostsByRank<'_> {
    /// The fault costs at which the practice pays for some middling model, and loses for every extreme one.
    fn range(&self, pays_above: fn(&Cost) -> f64, loses_below: fn(&Cost) -> f64) -> Option<Hours> {
        let from = self.middle.iter().copied().map(pays_above).fold(f64::INFINITY, f64::min);
        let to = self.extremes.iter().copied().map(loses_below).fold(f64::INFINITY, f64::min);
        (from < to).then_some(Hours { from, to })
    }

    fn verdict(&self, fault_hours: f64) -> BandVerdict {
        let pays = |cost: &&Cost| cost.payoff(fault_hours) == Payoff::Pays;
        let loses = |cost: &&Cost| cost.payoff(fault_hours) == Payoff::DoesNotPay;
        if self.extremes.iter().any(pays) || self.middle.iter().all(loses) {
            BandVerdict::NoBand
        } else if self.middle.iter().any(pays) && self.extremes.iter().all(loses) {
            BandVerdict::Band
        } else {
            BandVerdict::TooFew
        }
    }

    fn why_no_range(&self) -> &'static str {
        let is_unknown = |cost: &&Cost| cost.break_even.is_none();
        if self.extremes.iter().any(is_unknown) {
            "the weakest or strongest model has no c_res"
        } else if self.middle.iter().any(is_unknown) {
            "no band at any fault cost, but a middling model has no c_res"
        } else {
            "the estimates have none at any fault cost"
        }
    }
}
