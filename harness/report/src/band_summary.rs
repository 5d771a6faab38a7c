//! What the terminal, the page and the plots say of the capability band.

use itertools::Itertools;
use nxlab_core::text::word;
use nxlab_stats::Constants;
use nxlab_stats::capability::{Capability, CapabilityRange, Grouping, ShippingPolicy};

use crate::prose::{counted, rounded};

const DEFINITION: &str = "A capability band is where a vote (n-version) is the cheapest way to get a function. Below it \
                          one writes by hand, and above it one ships the first version.";

/// The definition, a verdict for each grouping, and the assumed costs.
pub fn sentences(capability: &Capability) -> Vec<String> {
    let mut sentences = vec![DEFINITION.to_owned()];
    sentences.extend(capability.groupings().into_iter().map(|grouping| verdict(capability, grouping)));
    sentences.push(assumptions(&capability.constants));
    sentences
}

pub fn verdict(capability: &Capability, grouping: Grouping) -> String {
    let (by, group, measure) = match grouping {
        Grouping::Model => ("model", "model", "pass@1"),
        Grouping::ExpectedPassRate => ("expected pass rate", "group", "mean rate"),
    };
    let band = capability.band(grouping);
    let verdict = format!("Is there a band by {by}? {}.", capitalised(&word(band.verdict)));
    if band.groups() == 0 {
        return format!("{verdict} That needs a reference.");
    }
    let policies = [Some(ShippingPolicy::ByHand), Some(ShippingPolicy::NVersion), Some(ShippingPolicy::ShipOne), None];
    let clause = |policy: Option<ShippingPolicy>| {
        let range = band.range_of(policy)?;
        let name = policy.map_or("undetermined", ShippingPolicy::name);
        Some(format!("{name} for {} ({measure} {})", counted(range.groups, group), span(range)))
    };
    format!("{verdict} The cheapest is {}.", policies.into_iter().filter_map(clause).join(", "))
}

pub fn assumptions(constants: &Constants) -> String {
    let Constants { ruling_minutes, discard_minutes, fault_hours, writing_hours, setup_minutes, .. } = constants;
    format!(
        "Assumed: a ruling takes {ruling_minutes} min, a discard {discard_minutes} min, and an escaped fault costs \
         {fault_hours} h. Writing by hand takes {writing_hours} h, and set-up {setup_minutes} min."
    )
}

fn span(CapabilityRange { from, to, .. }: CapabilityRange) -> String {
    [from, to].into_iter().map(rounded).dedup().join(" to ")
}

fn capitalised(words: &str) -> String {
    let (first, rest) = words.split_at(1);
    first.to_uppercase() + rest
}
