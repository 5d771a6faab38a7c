//! `capability-detail`: the intervals behind `capability-band`, and how the cheapest policy moves with a fault's cost.

use itertools::{Itertools, chain};
use nxlab_stats::Estimate;
use nxlab_stats::capability::{Capability, CapabilityGroup, GroupLabel, MemberOutcome, ShippingPolicy};
use plotters::style::BLACK;

use super::axis::Axis;
use super::band::{POLICIES, group_name, policy_names, shade, short_percent, what_intervals_are_for};
use super::canvas::{BODY, Canvas, FILLED, Frame, GREY, HEADING, HOLLOW, INK, RULE, SMALL};
use super::{Plot, widest};
use crate::band_summary;

const ROW_HEIGHT: f64 = 17.0;
const HEAD_HEIGHT: f64 = 36.0;
const FOOT_HEIGHT: f64 = 22.0;
const PANEL_WIDTH: f64 = 122.0;
const COST_WIDTH: f64 = 21.0;
const GAP: f64 = 16.0;
const DOT_RADIUS: f64 = 3.0;

/// One figure, with a row for each group.
struct FigureColumn {
    title: [&'static str; 2],
    estimate: fn(&CapabilityGroup) -> Option<Estimate>,
    /// A second value, which gets a hollow mark.
    baseline: fn(&CapabilityGroup) -> Option<f64>,
    axis: Axis,
}

struct DetailLayout<'a> {
    /// `None` is the blank row between the models and the expected pass rates.
    rows: Vec<Option<&'a CapabilityGroup<'a>>>,
    columns: Vec<FigureColumn>,
    fault_costs: &'a [f64],
}

pub fn plot<'a>(capability: &'a Capability<'a>) -> Plot<'a> {
    let mut rows = capability.by_model.iter().rev().map(Some).collect_vec();
    if !capability.by_pass_rate.is_empty() {
        rows.push(None);
        rows.extend(capability.by_pass_rate.iter().rev().map(Some));
    }
    let layout = DetailLayout { columns: columns(&rows), rows, fault_costs: &capability.fault_costs };

    let sample = what_intervals_are_for(capability);
    let letter = |policy| {
        let [name, _, letter] = policy_names(policy);
        format!("{letter} {name}")
    };
    let reading = format!(
        "Beside each model is its pass@1. Lines are 95% intervals for {sample}, and a gap is undefined. A hollow mark is \
         what equally hard problems would give. A vote saves hours where its line is right of 0. Policies: {}.",
        POLICIES.map(letter).join(", ")
    );
    let verdicts = capability.groupings().into_iter().map(|grouping| band_summary::verdict(capability, grouping));
    let figures_width = layout.columns.len() as f64 * (PANEL_WIDTH + GAP);
    Plot {
        name: "capability-detail",
        title: "Outcomes and hours, with their intervals",
        caption: chain!([reading], verdicts, [band_summary::assumptions(&capability.constants)]).collect(),
        body: (
            layout.names_width() + figures_width + layout.costs_width(),
            HEAD_HEIGHT + FOOT_HEIGHT + ROW_HEIGHT * layout.rows.len().max(3) as f64,
        ),
        draw: Box::new(move |canvas, frame| layout.draw(canvas, frame)),
    }
}

fn columns(rows: &[Option<&CapabilityGroup>]) -> Vec<FigureColumn> {
    let column = |title,
                  estimate: fn(&CapabilityGroup) -> Option<Estimate>,
                  baseline: fn(&CapabilityGroup) -> Option<f64>| {
        let groups = rows.iter().flatten();
        let ends = groups.clone().filter_map(|group| estimate(group)).flat_map(|estimate| [estimate.lo, estimate.hi]);
        let axis = Axis::around_zero(ends.chain(groups.filter_map(|group| baseline(group))), 4);
        FigureColumn { title, estimate, baseline, axis }
    };
    vec![
        column(
            ["share", "rescued"],
            |group| group.share(MemberOutcome::Rescued),
            |group| group.rescued_if_equally_hard,
        ),
        column(["share", "missed"], |group| group.share(MemberOutcome::Missed), |_| None),
        column(
            ["hours a vote saves", "over shipping one"],
            |group| saved_over(group, ShippingPolicy::ShipOne),
            |_| None,
        ),
        column(
            ["hours a vote saves", "over writing by hand"],
            |group| saved_over(group, ShippingPolicy::ByHand),
            |_| None,
        ),
    ]
}

fn saved_over(group: &CapabilityGroup, policy: ShippingPolicy) -> Option<Estimate> {
    group.policies.difference(policy, ShippingPolicy::NVersion)
}

fn row_name(group: &CapabilityGroup) -> String {
    match (group.label, group.capability) {
        (GroupLabel::PassRates { .. }, _) => format!("expected to pass {}%", group_name(group)),
        (GroupLabel::Model(_), Some(share)) => format!("{} ({}%)", group_name(group), short_percent(share)),
        (GroupLabel::Model(_), None) => group_name(group),
    }
}

impl DetailLayout<'_> {
    fn names_width(&self) -> f64 {
        widest(self.rows.iter().flatten().map(|group| row_name(group)), SMALL)
    }

    fn costs_width(&self) -> f64 {
        GAP + COST_WIDTH * self.fault_costs.len() as f64
    }

    /// Each group, with its part of `frame`.
    fn rows_in(&self, frame: Frame) -> impl Iterator<Item = (&CapabilityGroup<'_>, Frame)> {
        let numbered = self.rows.iter().enumerate();
        numbered.filter_map(move |(row, group)| Some(((*group)?, frame.row(row, self.rows.len()))))
    }

    fn draw(&self, canvas: &Canvas, frame: Frame) {
        let grid = frame.inset(self.names_width(), HEAD_HEIGHT, 0.0, FOOT_HEIGHT);
        for (group, row) in self.rows_in(grid) {
            canvas.text((grid.left + GAP - 8.0, row.centre().1), &row_name(group), SMALL.ending());
        }
        let figures = grid.inset(0.0, 0.0, self.costs_width(), 0.0);
        for (index, column) in self.columns.iter().enumerate() {
            self.draw_figure(canvas, figures.column(index, self.columns.len()).inset(GAP, 0.0, 0.0, 0.0), column);
        }
        self.draw_policies(canvas, Frame { left: figures.right + GAP, ..grid });
    }

    fn draw_figure(&self, canvas: &Canvas, panel: Frame, column: &FigureColumn) {
        draw_title(canvas, panel, column.title);
        let x = |value: f64| column.axis.place(value, (panel.left + 6.0, panel.right - 6.0));
        for (tick, text) in column.axis.labelled_ticks() {
            canvas.line([(x(tick), panel.top), (x(tick), panel.bottom)], if tick == 0.0 { BLACK } else { RULE });
            canvas.text((x(tick), panel.bottom + 11.0), &text, SMALL.centred());
        }
        canvas.outline(panel, RULE);
        for (group, row) in self.rows_in(panel) {
            let y = row.centre().1;
            if let Some(baseline) = (column.baseline)(group) {
                canvas.marker_of_radius((x(baseline), y), HOLLOW, DOT_RADIUS);
            }
            if let Some(estimate) = (column.estimate)(group) {
                canvas.line([(x(estimate.lo), y), (x(estimate.hi), y)], INK);
                canvas.marker_of_radius((x(estimate.value), y), FILLED, DOT_RADIUS);
            }
        }
    }

    fn draw_policies(&self, canvas: &Canvas, panel: Frame) {
        draw_title(canvas, panel, ["the cheapest policy, by the", "hours that a fault costs"]);
        for (index, cost) in self.fault_costs.iter().enumerate() {
            let column = panel.column(index, self.fault_costs.len());
            canvas.text((column.centre().0, panel.bottom + 11.0), &cost.to_string(), SMALL.centred());
            for (group, tile) in self.rows_in(column) {
                let policy = group.policies_by_fault_cost[index].cheapest();
                let [.., letter] = policy_names(policy);
                let pen = if policy.is_some() { HEADING } else { SMALL.coloured(GREY) };
                shade(canvas, tile, policy);
                canvas.text(tile.centre(), letter, pen.centred());
            }
        }
        canvas.outline(panel, RULE);
    }
}

fn draw_title(canvas: &Canvas, panel: Frame, lines: [&str; 2]) {
    for (line, text) in lines.into_iter().rev().enumerate() {
        canvas.text((panel.centre().0, panel.top - 10.0 - 13.0 * line as f64), text, BODY.centred());
    }
}
