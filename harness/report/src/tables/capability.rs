//! `outcomes.csv`, `policies.csv`, their twins by expected pass rate, and `capability_band.csv`.

use itertools::iproduct;
use nxlab_core::text::word;
use nxlab_stats::capability::{
    Capability, CapabilityBand, CapabilityGroup, GroupLabel, Grouping, MemberOutcome, ShippingPolicy,
};

use super::Estimates;
use crate::table::{Table, TableBuilder};

pub(crate) const NAMES: [&str; 5] =
    ["outcomes.csv", "policies.csv", "outcomes_by_pass_rate.csv", "policies_by_pass_rate.csv", "capability_band.csv"];

/// The figures of one set of versions. A study has several sets, and its tables name them in the column `samples`.
#[derive(Clone, Copy)]
pub struct NamedCapability<'a> {
    pub name: Option<&'a str>,
    pub capability: &'a Capability<'a>,
}

#[derive(Clone, Copy)]
struct GroupRow<'a> {
    set: NamedCapability<'a>,
    group: &'a CapabilityGroup<'a>,
}

struct BandRow<'a> {
    set: NamedCapability<'a>,
    grouping: Grouping,
    fault_hours: f64,
    band: CapabilityBand,
}

/// The outcomes and the policies, by model and then by expected pass rate.
pub fn of_groups(sets: &[NamedCapability]) -> Vec<Table> {
    let [by_model, policies_by_model, by_pass_rate, policies_by_pass_rate, _] = NAMES;
    vec![
        outcomes(by_model, sets, Grouping::Model),
        policies(policies_by_model, sets, Grouping::Model),
        outcomes(by_pass_rate, sets, Grouping::ExpectedPassRate),
        policies(policies_by_pass_rate, sets, Grouping::ExpectedPassRate),
    ]
}

pub fn band(sets: &[NamedCapability]) -> Table {
    let mut rows = Vec::new();
    for &set in sets {
        let capability = set.capability;
        for (grouping, (index, &fault_hours)) in
            iproduct!(capability.groupings(), capability.fault_costs.iter().enumerate())
        {
            rows.push(BandRow { set, grouping, fault_hours, band: capability.band_at(grouping, index) });
        }
    }
    let [.., name] = NAMES;
    let mut table = with_set_names(TableBuilder::new(name, &rows), sets, |row| row.set)
        .column("by", |row| word(row.grouping))
        .column("fault_hours", |row| row.fault_hours)
        .column("verdict", |row| word(row.band.verdict))
        .column("groups", |row| row.band.groups());
    for policy in [ShippingPolicy::ByHand, ShippingPolicy::NVersion, ShippingPolicy::ShipOne] {
        let prefix = policy.name().replace('-', "_");
        let range = |row: &BandRow| row.band.range_of(Some(policy));
        table = table
            .column(&format!("{prefix}_groups"), |row| range(row).map_or(0, |range| range.groups))
            .column(&format!("{prefix}_from"), |row| Some(range(row)?.from))
            .column(&format!("{prefix}_to"), |row| Some(range(row)?.to));
    }
    table.column("interval_over", |row| word(row.set.capability.over)).finish()
}

fn outcomes(name: &str, sets: &[NamedCapability], grouping: Grouping) -> Table {
    let rows = group_rows(sets, grouping);
    let mut table = with_labels(TableBuilder::new(name, &rows), sets, grouping, |row| *row)
        .column("problems", |row| row.group.problems)
        .estimate("pass_at_1", |row| row.group.pass_at_1);
    for outcome in MemberOutcome::ALL {
        table = table.estimate(outcome.name(), |row| row.group.share(outcome));
    }
    table
        .estimate("unfilled_share", |row| row.group.unfilled_share)
        .column("rescued_if_equally_hard", |row| row.group.rescued_if_equally_hard)
        .column("n", |row| row.set.capability.n)
        .column("interval_over", |row| word(row.set.capability.over))
        .notes(|row| &row.group.notes)
        .finish()
}

fn policies(name: &str, sets: &[NamedCapability], grouping: Grouping) -> Table {
    let rows: Vec<_> = iproduct!(group_rows(sets, grouping), ShippingPolicy::ALL).collect();
    with_labels(TableBuilder::new(name, &rows), sets, grouping, |(row, _)| *row)
        .column("policy", |(_, policy)| policy.name())
        .estimate("hours", |(row, policy)| row.group.policies.hours(*policy))
        .estimate("over_n_version", |(row, policy)| row.group.policies.difference(*policy, ShippingPolicy::NVersion))
        .column("cheapest", |(row, policy)| is_cheapest(row.group, *policy))
        .value("pass_at_1", |(row, _)| row.group.pass_at_1)
        .column("n", |(row, _)| row.set.capability.n)
        .column("fault_hours", |(row, _)| row.set.capability.constants.fault_hours)
        .column("writing_hours", |(row, _)| row.set.capability.constants.writing_hours)
        .column("setup_minutes", |(row, _)| row.set.capability.constants.setup_minutes)
        .column("ruling_minutes", |(row, _)| row.set.capability.constants.ruling_minutes)
        .column("discard_minutes", |(row, _)| row.set.capability.constants.discard_minutes)
        .column("interval_over", |(row, _)| word(row.set.capability.over))
        .notes(|(row, _)| &row.group.notes)
        .finish()
}

fn is_cheapest(group: &CapabilityGroup, policy: ShippingPolicy) -> &'static str {
    if group.policies.cheapest() == Some(policy) {
        "yes"
    } else if group.policies.is_beaten(policy) {
        "no"
    } else {
        "undetermined"
    }
}

fn group_rows<'a>(sets: &[NamedCapability<'a>], grouping: Grouping) -> Vec<GroupRow<'a>> {
    let rows_of =
        |&set: &NamedCapability<'a>| set.capability.groups(grouping).iter().map(move |group| GroupRow { set, group });
    sets.iter().flat_map(rows_of).collect()
}

fn with_set_names<'r, 'a, T>(
    table: TableBuilder<'r, T>,
    sets: &[NamedCapability],
    set_of: impl Fn(&T) -> NamedCapability<'a>,
) -> TableBuilder<'r, T> {
    if sets.iter().all(|set| set.name.is_none()) {
        return table;
    }
    table.column("samples", |row| set_of(row).name)
}

/// Adds the columns that say which group a row is about.
fn with_labels<'r, 'a, T>(
    table: TableBuilder<'r, T>,
    sets: &[NamedCapability],
    grouping: Grouping,
    group_of: impl Fn(&T) -> GroupRow<'a>,
) -> TableBuilder<'r, T> {
    let table = with_set_names(table, sets, |row| group_of(row).set);
    if grouping == Grouping::Model {
        return table.column("model", |row| match group_of(row).group.label {
            GroupLabel::Model(model) => Some(model),
            GroupLabel::PassRates { .. } => None,
        });
    }
    let edges = |row: &T| match group_of(row).group.label {
        GroupLabel::PassRates { from, to } => Some((from, to)),
        GroupLabel::Model(_) => None,
    };
    table
        .column("expected_from", |row| Some(edges(row)?.0))
        .column("expected_to", |row| Some(edges(row)?.1))
        .column("expected_pass_rate", |row| group_of(row).group.capability)
        .column("cells", |row| group_of(row).group.cells)
}
