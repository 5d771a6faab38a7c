//! `gate-cost`: the time for one gate run against the size of the corpus, in a panel for each arm.

use itertools::Itertools;
use nxlab_report::plots::Plot;
use nxlab_report::plots::axis::Axis;
use nxlab_report::plots::canvas::{BODY, Canvas, Frame, GREY, SMALL, text_width};

use super::tables::Curve;
use crate::line_chart::{LEGEND_ROW, LineChart, legend_entry};

const COLUMNS: usize = 2;
const PANEL_HEIGHT: f64 = 250.0;
const CAPTION: &str = "Each mark is one run on K candidates, which are right and defective by turns. \
    Both axes are logarithmic. The values are in timings.csv.";

pub fn plot<'a>(curves: &'a [Curve]) -> Plot<'a> {
    let arms = curves.chunk_by(|a, b| a.0[0].arm == b.0[0].arm).collect_vec();
    let rows = arms.len().div_ceil(COLUMNS);
    let timings = curves.iter().flat_map(|curve| &curve.0).collect_vec();
    let corpus_sizes = timings.iter().map(|timing| timing.corpus).unique();
    let sizes = Axis::logarithmic_at(corpus_sizes.map(|size| size as f64).collect());
    let times = timings.iter().flat_map(|timing| [timing.seconds, timing.mode.target_seconds()]);
    let seconds = Axis::logarithmic(&times.collect_vec());

    let draw = move |canvas: &Canvas, frame: Frame| {
        draw_legend(canvas, frame, arms[0]);
        let panels = frame.inset(0.0, LEGEND_ROW, 0.0, 0.0);
        for (index, arm) in arms.iter().enumerate() {
            let panel = panels.row(index / COLUMNS, rows).column(index % COLUMNS, COLUMNS);
            draw_arm(canvas, &LineChart::new(panel, &sizes, &seconds), arm);
        }
    };
    Plot {
        name: "gate-cost",
        title: "Time for one gate run",
        caption: vec![CAPTION.to_owned()],
        body: (0.0, LEGEND_ROW + PANEL_HEIGHT * rows as f64),
        draw: Box::new(draw),
    }
}

fn draw_legend(canvas: &Canvas, frame: Frame, curves: &[Curve]) {
    let mut left = frame.left + 6.0;
    for (series, curve) in curves.iter().enumerate() {
        let name = format!("K = {}", curve.0[0].k);
        legend_entry(canvas, (left, frame.top + 6.0), &name, series);
        left += text_width(&name, BODY) + 26.0;
    }
}

fn draw_arm(canvas: &Canvas, chart: &LineChart, curves: &[Curve]) {
    let first = &curves[0].0[0];
    chart.draw_axes(canvas, &first.arm, "checks in the corpus", "seconds");

    let target = first.mode.target_seconds();
    let [from, to] = chart.level(target);
    canvas.line([from, to], GREY);
    canvas.text((from.0 + 4.0, from.1 - 8.0), &format!("target, {target} s"), SMALL.faint());

    for (series, curve) in curves.iter().enumerate() {
        chart.draw_series(canvas, curve.0.iter().map(|timing| (timing.corpus as f64, timing.seconds)), series);
    }
}
