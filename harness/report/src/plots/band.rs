//! `capability-band`: what becomes of one function as capability rises, over the cheapest policy.

use itertools::{Itertools, chain};
use nxlab_stats::capability::{
    Capability, CapabilityGroup, GroupLabel, Grouping, IntervalOver, MemberOutcome, ShippingPolicy,
};
use plotters::style::RGBColor;

use super::axis::Axis;
use super::canvas::{BODY, Canvas, Frame, GREY, HEADING, RULE, SMALL, text_width};
use super::{Plot, widest};
use crate::band_summary::assumptions;
use crate::prose::label;

/// The caption then fits two lines.
const MIN_WIDTH: f64 = 760.0;
const PANEL_HEIGHT: f64 = 270.0;
const LEGEND_ROW: f64 = 16.0;
const POLICY_HEIGHT: f64 = 22.0;
const TICK_HEIGHT: f64 = 26.0;
const AXIS_NAME_HEIGHT: f64 = 18.0;
const AXIS_WIDTH: f64 = 54.0;
const MIN_SLOT_WIDTH: f64 = 28.0;
const MAX_BAR_WIDTH: f64 = 44.0;
const BAR_SHARE: f64 = 0.62;
const GAP: f64 = 22.0;
const MAX_NAME_CHARS: usize = 28;
/// The gravest lies at the bottom of a bar, where its height is easiest to compare, and is the darkest.
const OUTCOMES: [(MemberOutcome, RGBColor, &str); 4] = [
    (MemberOutcome::Missed, RGBColor(0x7a, 0x1f, 0x1f), "missed: all are wrong alike"),
    (MemberOutcome::Warned, RGBColor(0xd9, 0x6f, 0x1e), "warned: all are wrong, and they disagree"),
    (MemberOutcome::Rescued, RGBColor(0x6f, 0xb3, 0xe0), "rescued: it is wrong, and another is right"),
    (MemberOutcome::Right, RGBColor(0xec, 0xf2, 0xf7), "right: the first version is right"),
];
/// This part of a bar is the problems that fill no unit, and the outcomes that need missing outputs.
const UNKNOWN: (RGBColor, &str) = (RGBColor(0x8c, 0x8c, 0x8c), "unknown: too few live versions, or no outputs");
/// The policies from the weakest models' to the strongest's, and then none.
pub(super) const POLICIES: [Option<ShippingPolicy>; 4] =
    [Some(ShippingPolicy::ByHand), Some(ShippingPolicy::NVersion), Some(ShippingPolicy::ShipOne), None];

/// The bars of one grouping.
struct Panel<'a> {
    groups: &'a [CapabilityGroup<'a>],
    axis_name: &'static str,
}

/// The shares of all a group's problems, which add up to 1. Without the unfilled ones, a weak model would look better
/// than it is.
struct BarParts {
    /// These are in the order of [`MemberOutcome::ALL`].
    outcomes: [f64; 4],
    unknown: f64,
}

struct BandLayout<'a> {
    panels: Vec<Panel<'a>>,
    shares: Axis,
    /// The room for the models' names, which stand upright unless they fit under their bars.
    names_height: f64,
    are_names_upright: bool,
}

pub fn plot<'a>(capability: &'a Capability<'a>) -> Plot<'a> {
    let panel = |grouping| Panel {
        groups: capability.groups(grouping),
        axis_name: match grouping {
            Grouping::Model => "models, by measured pass@1 (%)",
            Grouping::ExpectedPassRate => "problems, by expected pass rate (%)",
        },
    };
    let panels = capability.groupings().into_iter().map(panel).collect_vec();
    let slots: f64 = panels.iter().map(Panel::slots).sum();
    let gaps = GAP * (panels.len() - 1) as f64;
    let width = MIN_WIDTH.max(AXIS_WIDTH + gaps + slots * MIN_SLOT_WIDTH);

    let longest_name = widest(capability.by_model.iter().map(group_name), SMALL);
    let are_names_upright = longest_name > (width - AXIS_WIDTH - gaps) / slots;
    let names_height = if are_names_upright { 0.9 * longest_name + 8.0 } else { 12.0 };
    let layout = BandLayout { shares: share_axis(&panels), panels, names_height, are_names_upright };
    let reading = format!(
        "A model writes a function {} times, and the versions vote. The cheapest policy is judged on 95% intervals for {}.",
        capability.n,
        what_intervals_are_for(capability)
    );
    Plot {
        name: "capability-band",
        title: "What becomes of one function",
        caption: vec![reading, assumptions(&capability.constants)],
        body: (width, layout.head_height() + PANEL_HEIGHT + layout.foot_height()),
        draw: Box::new(move |canvas, frame| layout.draw(canvas, frame)),
    }
}

pub(super) fn what_intervals_are_for(capability: &Capability) -> &'static str {
    match capability.over {
        IntervalOver::Versions => "these problems",
        IntervalOver::Problems => "other such problems",
    }
}

/// A model's name, or a range of expected pass rates in percent.
pub(super) fn group_name(group: &CapabilityGroup) -> String {
    match group.label {
        GroupLabel::Model(model) => label(model, MAX_NAME_CHARS),
        GroupLabel::PassRates { from, to } => format!("{:.0}–{:.0}", 100.0 * from, 100.0 * to),
    }
}

/// A share in percent. Only a share of exactly 0 or 1 is shown as that.
pub(super) fn short_percent(share: f64) -> String {
    match format!("{:.0}", 100.0 * share).as_str() {
        "0" if share > 0.0 => "<1".to_owned(),
        "100" if share < 1.0 => ">99".to_owned(),
        percent => percent.to_owned(),
    }
}

/// Where few versions are defective, the axis ends early and the right ones run on above it.
fn share_axis(panels: &[Panel]) -> Axis {
    let groups = panels.iter().flat_map(|panel| panel.groups);
    let not_right = groups.filter_map(BarParts::of).map(|parts| 1.0 - parts.outcomes[MemberOutcome::Right as usize]);
    Axis::shares_up_to(not_right.fold(0.0, f64::max), 6)
}

pub(super) fn shade(canvas: &Canvas, frame: Frame, policy: Option<ShippingPolicy>) {
    match policy {
        Some(ShippingPolicy::ByHand) => canvas.fill(frame, RGBColor(0xf3, 0xe3, 0xc3)),
        Some(ShippingPolicy::NVersion) => canvas.fill(frame, RGBColor(0xa5, 0xd6, 0xa7)),
        Some(ShippingPolicy::ShipOne) => canvas.fill(frame, RGBColor(0xd5, 0xcf, 0xea)),
        None => {}
    }
}

/// The names of a policy, from the longest to the shortest. One always stands on its shade, so that it reads in grey.
pub(super) fn policy_names(policy: Option<ShippingPolicy>) -> [&'static str; 3] {
    match policy {
        Some(ShippingPolicy::ByHand) => ["write by hand", "hand", "H"],
        Some(ShippingPolicy::NVersion) => ["vote (n-version)", "vote", "V"],
        Some(ShippingPolicy::ShipOne) => ["ship the first version", "ship", "S"],
        None => ["undetermined", "?", "?"],
    }
}

impl BarParts {
    /// Returns `None` without a reference.
    fn of(group: &CapabilityGroup) -> Option<Self> {
        let unfilled = group.unfilled_share?.value;
        let shares = MemberOutcome::ALL.map(|outcome| group.share(outcome));
        let outcomes = shares.map(|share| share.map_or(0.0, |share| share.value * (1.0 - unfilled)));
        let unknown = if shares.contains(&None) { 1.0 - outcomes.iter().sum::<f64>() } else { unfilled };
        Some(Self { outcomes, unknown })
    }
}

impl Panel<'_> {
    /// Its width, in bars. A panel of few bars is widened, so that the name of its axis fits.
    fn slots(&self) -> f64 {
        (self.groups.len() as f64).max(text_width(self.axis_name, BODY) / MIN_SLOT_WIDTH)
    }
}

impl BandLayout<'_> {
    fn has_unknown_parts(&self) -> bool {
        self.panels.iter().flat_map(|panel| panel.groups).filter_map(BarParts::of).any(|parts| parts.unknown > 0.0)
    }

    fn head_height(&self) -> f64 {
        let legend_rows = OUTCOMES.len() + usize::from(self.has_unknown_parts());
        LEGEND_ROW * legend_rows as f64 + 12.0 + POLICY_HEIGHT
    }

    fn foot_height(&self) -> f64 {
        TICK_HEIGHT + AXIS_NAME_HEIGHT + self.names_height
    }

    fn draw(&self, canvas: &Canvas, frame: Frame) {
        draw_legend(canvas, frame.inset(AXIS_WIDTH, 0.0, 0.0, 0.0), self.has_unknown_parts());
        let grid = frame.inset(AXIS_WIDTH, self.head_height(), 0.0, self.foot_height());
        for &tick in &self.shares.ticks {
            let percent = format!("{}", (1e4 * tick).round() / 100.0);
            canvas.text((grid.left - 6.0, self.height(tick, grid)), &percent, SMALL.ending());
        }
        canvas.text((frame.left + 8.0, grid.centre().1), "share of functions (%)", BODY.centred().upright());
        canvas.text((grid.left - 6.0, grid.top - POLICY_HEIGHT / 2.0 - 2.0), "cheapest", SMALL.faint().ending());
        canvas.text((grid.left - 6.0, grid.bottom + 13.0), "pass@1", SMALL.faint().ending());

        let slots: f64 = self.panels.iter().map(Panel::slots).sum();
        let slot_width = (grid.width() - GAP * (self.panels.len() - 1) as f64) / slots;
        let mut left = grid.left;
        for panel in &self.panels {
            let right = left + slot_width * panel.slots();
            self.draw_panel(canvas, Frame { left, right, ..grid }, panel);
            left = right + GAP;
        }
    }

    fn draw_panel(&self, canvas: &Canvas, frame: Frame, panel: &Panel) {
        let slot = |index: usize| frame.column(index, panel.groups.len());
        let mut start = 0;
        for (length, policy) in panel.groups.iter().map(|group| group.policies.cheapest()).dedup_with_count() {
            let right = slot(start + length - 1).right;
            draw_policy(canvas, Frame { right, top: frame.top - POLICY_HEIGHT, ..slot(start) }, policy);
            start += length;
        }
        for (index, group) in panel.groups.iter().enumerate() {
            self.draw_bar(canvas, slot(index), group);
            self.draw_labels(canvas, slot(index), group);
        }
        canvas.line([(frame.left, frame.bottom), (frame.right, frame.bottom)], GREY);
        let has_names = panel.groups.iter().any(|group| matches!(group.label, GroupLabel::Model(_)));
        let above_the_name = TICK_HEIGHT + if has_names { self.names_height } else { 0.0 };
        let name_at = (frame.centre().0, frame.bottom + above_the_name + AXIS_NAME_HEIGHT / 2.0);
        canvas.text(name_at, panel.axis_name, BODY.centred());
    }

    fn draw_bar(&self, canvas: &Canvas, slot: Frame, group: &CapabilityGroup) {
        let margin = (slot.width() - (BAR_SHARE * slot.width()).min(MAX_BAR_WIDTH)) / 2.0;
        let bar = slot.inset(margin, 0.0, margin, 0.0);
        let Some(parts) = BarParts::of(group) else {
            return canvas.text(bar.centre(), "no reference", SMALL.faint().centred().upright());
        };
        let outcomes = OUTCOMES.map(|(outcome, colour, _)| (parts.outcomes[outcome as usize], colour));
        let mut below = 0.0;
        for (share, colour) in chain!([(parts.unknown, UNKNOWN.0)], outcomes) {
            canvas.fill(Frame { bottom: self.height(below, bar), top: self.height(below + share, bar), ..bar }, colour);
            below += share;
        }
        canvas.outline(bar, GREY);
    }

    fn draw_labels(&self, canvas: &Canvas, slot: Frame, group: &CapabilityGroup) {
        let x = slot.centre().0;
        canvas.text(
            (x, slot.bottom + 13.0),
            &group.capability.map_or("-".to_owned(), short_percent),
            HEADING.centred(),
        );
        if !matches!(group.label, GroupLabel::Model(_)) {
            return;
        }
        if self.are_names_upright {
            canvas.text((x, slot.bottom + TICK_HEIGHT - 3.0), &group_name(group), SMALL.ending().upright());
        } else {
            canvas.text((x, slot.bottom + TICK_HEIGHT + 2.0), &group_name(group), SMALL.centred());
        }
    }

    fn height(&self, share: f64, frame: Frame) -> f64 {
        self.shares.place(share, (frame.bottom, frame.top))
    }
}

/// Shades the groups that have the same cheapest policy, and names it above them.
fn draw_policy(canvas: &Canvas, frame: Frame, policy: Option<ShippingPolicy>) {
    shade(canvas, frame, policy);
    canvas.outline(frame, RULE);
    let pen = if policy.is_some() { HEADING } else { BODY.faint() };
    let [.., shortest] = policy_names(policy);
    let name = policy_names(policy).into_iter().find(|name| text_width(name, pen) <= frame.width() + 2.0);
    canvas.text((frame.centre().0, frame.top + POLICY_HEIGHT / 2.0), name.unwrap_or(shortest), pen.centred());
}

/// The outcomes stand in the order of a bar, and the policies beside them.
fn draw_legend(canvas: &Canvas, frame: Frame, has_unknown_parts: bool) {
    let entry = |left: f64, row: usize, text: &str, paint: &dyn Fn(Frame)| {
        let top = frame.top + LEGEND_ROW * row as f64;
        let swatch = Frame { left, right: left + 18.0, top, bottom: top + 12.0 };
        paint(swatch);
        canvas.outline(swatch, GREY);
        canvas.text((left + 24.0, swatch.centre().1), text, BODY);
    };
    for (row, (_, colour, text)) in OUTCOMES.into_iter().rev().enumerate() {
        entry(frame.left, row, text, &|swatch| canvas.fill(swatch, colour));
    }
    if has_unknown_parts {
        let (colour, text) = UNKNOWN;
        entry(frame.left, OUTCOMES.len(), text, &|swatch| canvas.fill(swatch, colour));
    }
    let left = frame.left + 0.55 * frame.width();
    canvas.text((left, frame.top + 6.0), "The cheapest policy:", BODY);
    for (row, policy) in POLICIES.into_iter().enumerate() {
        let [name, ..] = policy_names(policy);
        entry(left + 124.0, row, name, &|swatch| shade(canvas, swatch, policy));
    }
}
