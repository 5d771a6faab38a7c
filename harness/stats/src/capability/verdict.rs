//! Whether there is a capability band: a range of capability in which `n-version` is the cheapest policy, with `by-hand`
//! below it and `ship-one` above.

use itertools::Itertools;

use super::policies::PolicyHours;
use super::policies::ShippingPolicy::{self, ByHand, NVersion, ShipOne};

/// Fewer groups than this can't show a band, and so can't rule one out.
const MIN_GROUPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub enum CapabilityVerdict {
    #[serde(rename = "yes")]
    Yes,
    #[serde(rename = "no")]
    No,
    #[serde(rename = "too few to tell")]
    TooFew,
}

pub struct CapabilityBand {
    pub verdict: CapabilityVerdict,
    /// Each group's capability, and the policy that is shown to be its cheapest.
    cheapest: Vec<(f64, Option<ShippingPolicy>)>,
}

/// The groups that have the same cheapest policy.
#[derive(Clone, Copy)]
pub struct CapabilityRange {
    pub groups: usize,
    pub from: f64,
    pub to: f64,
}

impl CapabilityBand {
    /// `groups` holds each one's capability and hours.
    pub fn new(groups: &[(f64, &PolicyHours)]) -> Self {
        let has_both_edges = |inside: f64| {
            let has_lower = groups.iter().any(|(at, hours)| *at < inside && hours.beats(ByHand, NVersion));
            let has_upper = groups.iter().any(|(at, hours)| *at > inside && hours.beats(ShipOne, NVersion));
            has_lower && has_upper
        };
        let cheapest = groups.iter().map(|(capability, hours)| (*capability, hours.cheapest())).collect_vec();
        let verdict = if cheapest.iter().any(|&(at, policy)| policy == Some(NVersion) && has_both_edges(at)) {
            CapabilityVerdict::Yes
        } else if groups.len() >= MIN_GROUPS && groups.iter().all(|(_, hours)| hours.is_beaten(NVersion)) {
            CapabilityVerdict::No
        } else {
            CapabilityVerdict::TooFew
        };
        Self { verdict, cheapest }
    }

    pub fn groups(&self) -> usize {
        self.cheapest.len()
    }

    /// The groups for which this policy is the cheapest. With `None`, they are those for which none is shown to be.
    pub fn range_of(&self, policy: Option<ShippingPolicy>) -> Option<CapabilityRange> {
        let matching = self.cheapest.iter().filter(|(_, cheapest)| *cheapest == policy);
        let capabilities = matching.map(|(capability, _)| *capability).collect_vec();
        let (from, to) = capabilities.iter().copied().minmax().into_option()?;
        Some(CapabilityRange { groups: capabilities.len(), from, to })
    }
}
