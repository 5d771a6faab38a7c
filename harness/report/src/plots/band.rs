//! `capability-band`: λ, the dead rate, break-even and net hours against model rank, by tier.

use itertools::{Itertools, chain};
use nxlab_stats::analysis::{Analysis, Calibrated, Cell};
use nxlab_stats::{Estimate, Payoff, Version};
use plotters::style::{BLACK, RGBColor};

use super::axis::Axis;
use super::canvas::{BODY, Canvas, Frame, GREY, HEADING, INK, RULE, SMALL, WASH, text_width};
use super::{Plot, model_names, widest};
use crate::prose::{self, label};

const PANEL_HEIGHT: f64 = 112.0;
const LEGEND_HEIGHT: f64 = 42.0;
const AXIS_WIDTH: f64 = 76.0;
const SLOT_WIDTH: f64 = 11.0;
const MODEL_PADDING: f64 = 4.0;
const GAP: f64 = 10.0;
const PAYS: RGBColor = RGBColor(0x9c, 0xcf, 0xa4);
const HATCH: RGBColor = RGBColor(0xd0, 0x96, 0x88);
const STATES: [(Payoff, &str); 3] =
    [(Payoff::Pays, "pays"), (Payoff::DoesNotPay, "doesn't pay"), (Payoff::Undetermined, "undetermined")];

/// One row of panels.
struct PanelRow {
    title: [&'static str; 2],
    estimate: fn(&Calibrated) -> Option<Estimate>,
    axis: Axis,
    /// Where the practice just pays. Only the rows that have such a line are shaded.
    threshold: Option<f64>,
}

struct BandLayout<'a> {
    analysis: &'a Analysis<'a>,
    tiers: Vec<&'a str>,
    languages: Vec<&'a str>,
    names: Vec<String>,
}

/// The part of a panel that is for one model and language.
struct PanelSlot {
    frame: Frame,
    /// The index of the language, which chooses the marker.
    series: usize,
}

pub fn plot<'a>(analysis: &'a Analysis<'a>) -> Plot<'a> {
    let with_rank = |(name, cell): (String, &Cell)| match cell.first().rank {
        Some(rank) => format!("{name} ({rank})"),
        None => name,
    };
    let layout = BandLayout {
        analysis,
        tiers: analysis.bands.iter().map(|row| row.first.tier.as_str()).unique().collect(),
        languages: analysis.bands.iter().map(|row| row.first.language.as_str()).unique().collect(),
        names: model_names(analysis).into_iter().zip(&analysis.models).map(with_rank).collect(),
    };
    let model_width = layout.languages.len() as f64 * SLOT_WIDTH + 2.0 * MODEL_PADDING;
    let width = AXIS_WIDTH + layout.tiers.len() as f64 * (GAP + layout.names.len() as f64 * model_width);
    let method = format!(
        "Units of {}. Bars are 95% intervals, an arrow runs on past the axis, and a gap is undefined. The practice \
         pays where the interval of net hours lies above 0, and so break-even below the assumed cost (black lines). \
         It doesn't where that lies below 0, or the discards alone are shown to cost more than a fault. λ covers only \
         problems with a live version. The values are in band.csv.",
        analysis.choices.n
    );
    Plot {
        name: "capability-band",
        title: "Where N-version programming pays",
        caption: chain!(
            [prose::assumptions(analysis)],
            prose::bands(analysis),
            prose::hollow_gains(analysis),
            [method]
        )
        .collect(),
        body: (width, LEGEND_HEIGHT + 4.0 * PANEL_HEIGHT + widest(&layout.names, SMALL) + 26.0),
        draw: Box::new(move |canvas, frame| layout.draw(canvas, frame)),
    }
}

fn quantities(analysis: &Analysis) -> [PanelRow; 4] {
    let fault_hours = analysis.choices.constants.fault_hours;
    let values = |estimate: fn(&Calibrated) -> Option<Estimate>| {
        analysis.calibration.iter().filter_map(estimate).map(|estimate| estimate.value)
    };
    let lambda: fn(&Calibrated) -> _ = |row| row.cell.figures.lambda;
    let break_even: fn(&Calibrated) -> _ = |row| row.cost.break_even_hours();
    let net: fn(&Calibrated) -> _ = |row| row.cost.net_hours;
    let hours = values(break_even).chain([fault_hours, 1.0]).filter(|&hours| hours > 0.0).collect_vec();
    let gain = fault_hours.max(0.1);
    let loss = values(net).map(|net| 1.3 * net).fold(-gain / 3.0, f64::min);
    [
        PanelRow {
            title: ["λ among", "live versions"],
            estimate: lambda,
            axis: Axis::failure_shares(values(lambda)),
            threshold: None,
        },
        PanelRow {
            title: ["", "dead rate"],
            estimate: |row| Some(row.cell.figures.dead_rate),
            axis: Axis::zero_to_one(),
            threshold: None,
        },
        PanelRow {
            title: ["break-even", "hours a fault"],
            estimate: break_even,
            axis: Axis::logarithmic(&hours),
            threshold: Some(fault_hours),
        },
        PanelRow {
            title: ["net hours", "a function"],
            estimate: net,
            axis: Axis::linear(loss, gain, 5),
            threshold: Some(0.0),
        },
    ]
}

impl BandLayout<'_> {
    fn draw(&self, canvas: &Canvas, frame: Frame) {
        self.legend(canvas, frame);
        let grid = frame.inset(AXIS_WIDTH, LEGEND_HEIGHT, 0.0, widest(&self.names, SMALL) + 26.0);
        let quantities = quantities(self.analysis);
        for (column, tier) in self.tiers.iter().enumerate() {
            let panels = grid.column(column, self.tiers.len()).inset(GAP, 0.0, 0.0, 0.0);
            let heading = if tier.is_empty() { "no tier".to_owned() } else { format!("tier {}", label(tier, 16)) };
            canvas.text((panels.centre().0, panels.top - 6.0), &heading, HEADING.centred());
            for (row, quantity) in quantities.iter().enumerate() {
                let panel = panels.row(row, quantities.len()).inset(0.0, 4.0, 0.0, 4.0);
                self.panel(canvas, panel, quantity, tier);
                if column == 0 {
                    quantity.draw_axis(canvas, panel, frame.left);
                }
            }
            for (slot, name) in self.names.iter().enumerate() {
                let x = panels.column(slot, self.names.len()).centre().0;
                canvas.text((x, panels.bottom + 2.0), name, SMALL.ending().upright());
            }
        }
        let is_ranked = self.analysis.models.iter().any(|cell| cell.first().rank.is_some());
        let order = if is_ranked { "model (rank)" } else { "model (no ranks are given)" };
        canvas.text((grid.centre().0, frame.bottom - 6.0), order, BODY.centred());
    }

    fn legend(&self, canvas: &Canvas, frame: Frame) {
        let mut x = frame.left + AXIS_WIDTH + GAP;
        let y = frame.top + 6.0;
        for (state, name) in STATES {
            let swatch = Frame { left: x, right: x + 20.0, top: y - 6.0, bottom: y + 6.0 };
            shade(canvas, swatch, state);
            canvas.outline(swatch, GREY);
            canvas.text((x + 25.0, y), name, SMALL);
            x += 38.0 + text_width(name, SMALL);
        }
        for (series, language) in self.languages.iter().enumerate().filter(|(_, language)| !language.is_empty()) {
            let name = label(language, 16);
            canvas.marker((x + 5.0, y), series);
            canvas.text((x + 14.0, y), &name, SMALL);
            x += 22.0 + text_width(&name, SMALL);
        }
    }

    fn panel(&self, canvas: &Canvas, panel: Frame, quantity: &PanelRow, tier: &str) {
        let of_tier = self.analysis.calibration.iter().filter(|row| row.cell.first().tier == tier);
        let placed = of_tier.filter_map(|row| Some((row, self.slot(panel, row.cell.first())?))).collect_vec();
        if quantity.threshold.is_some() {
            for (row, slot) in &placed {
                shade(canvas, slot.frame, row.cost.payoff(self.analysis.choices.constants.fault_hours));
            }
        }
        let across = |value: f64| [panel.left, panel.right].map(|x| (x, quantity.height(value, panel)));
        for &tick in &quantity.axis.ticks {
            canvas.line(across(tick), RULE);
        }
        if let Some(threshold) = quantity.threshold {
            canvas.line(across(threshold), BLACK);
        }
        canvas.outline(panel, GREY);
        for (row, slot) in &placed {
            if let Some(estimate) = (quantity.estimate)(row) {
                quantity.draw_estimate(canvas, panel, slot, estimate);
            }
        }
    }

    fn slot(&self, panel: Frame, version: &Version) -> Option<PanelSlot> {
        let model = self.analysis.model_index(version)?;
        let series = self.languages.iter().position(|language| *language == version.language)?;
        let of_model = panel.column(model, self.names.len()).inset(MODEL_PADDING, 0.0, MODEL_PADDING, 0.0);
        Some(PanelSlot { frame: of_model.column(series, self.languages.len()), series })
    }
}

impl PanelRow {
    /// An end of the interval that lies past the axis gets an arrow.
    fn draw_estimate(&self, canvas: &Canvas, panel: Frame, slot: &PanelSlot, estimate: Estimate) {
        let x = slot.frame.centre().0.round();
        let at = |value: f64| (x, self.height(value, panel));
        canvas.line([at(estimate.lo), at(estimate.hi)], INK);
        for (end, outwards) in [(estimate.lo, 1.0), (estimate.hi, -1.0)] {
            let y = self.height(end, panel);
            if (self.axis.min..=self.axis.max).contains(&end) {
                canvas.line([(x - 3.0, y), (x + 3.0, y)], INK);
            } else {
                canvas.polygon([(x - 3.0, y), (x + 3.0, y), (x, y + 6.0 * outwards)], INK);
            }
        }
        canvas.marker(at(estimate.value), slot.series);
    }

    fn height(&self, value: f64, panel: Frame) -> f64 {
        self.axis.place(value, (panel.bottom - 8.0, panel.top + 8.0))
    }

    fn draw_axis(&self, canvas: &Canvas, panel: Frame, left: f64) {
        for (tick, text) in self.axis.labelled_ticks() {
            canvas.text((panel.left - 5.0, self.height(tick, panel)), &text, SMALL.ending());
        }
        for (line, text) in self.title.iter().enumerate() {
            canvas.text((left + 12.0 + 13.0 * line as f64, panel.centre().1), text, BODY.centred().upright());
        }
    }
}

fn shade(canvas: &Canvas, frame: Frame, state: Payoff) {
    match state {
        Payoff::Pays => canvas.fill(frame, PAYS),
        Payoff::DoesNotPay => canvas.hatch(frame, HATCH),
        Payoff::Undetermined => canvas.fill(frame, WASH),
    }
}
