//! `gate-cost` and `gate-escapes`: the curves of the gate's two studies.

use itertools::Itertools;
use nxlab_core::text::excerpt;
use nxlab_report::plots::Plot;
use nxlab_report::plots::axis::Axis;
use nxlab_report::plots::canvas::{BODY, Canvas, Frame, GREY, HEADING, INK, Point, RULE, SMALL, text_width};
use nxlab_report::prose::label;
use nxlab_stats::Escapes;

use crate::gate_cost::tables::Curve;

const COLUMNS: usize = 2;
const PANEL_HEIGHT: f64 = 250.0;
const LEGEND_ROW: f64 = 20.0;
const LEGEND_COLUMNS: usize = 3;
const COST_CAPTION: &str = "Each mark is one run on K candidates, which are right and defective by turns. \
    Both axes are logarithmic. The values are in timings.csv.";
const ESCAPES_CAPTION: &str = "Summed over the problems. An escape is a version that was taken and \
    fails an input that no gate saw. Curves may coincide. The values are in changes.csv.";

pub fn cost<'a>(curves: &'a [Curve]) -> Plot<'a> {
    let arms = curves.chunk_by(|a, b| a.0[0].arm == b.0[0].arm).collect_vec();
    let rows = arms.len().div_ceil(COLUMNS);
    let runs = || curves.iter().flat_map(|curve| &curve.0);
    let sizes = Axis::logarithmic_at(runs().map(|run| run.corpus).unique().map(|size| size as f64).collect());
    let seconds = Axis::logarithmic(&runs().flat_map(|run| [run.seconds, run.mode.target_seconds()]).collect_vec());
    let draw = move |canvas: &Canvas, frame: Frame| {
        let mut left = frame.left + 6.0;
        for (series, name) in arms[0].iter().map(|curve| format!("K = {}", curve.0[0].k)).enumerate() {
            key(canvas, (left, frame.top + 6.0), &name, series);
            left += text_width(&name, BODY) + 26.0;
        }
        for (at, own) in arms.iter().enumerate() {
            let place = frame.inset(0.0, LEGEND_ROW, 0.0, 0.0).row(at / COLUMNS, rows).column(at % COLUMNS, COLUMNS);
            let point = panel(canvas, place, &own[0].0[0].arm, (&sizes, "checks in the corpus"), (&seconds, "seconds"));
            let target = own[0].0[0].mode.target_seconds();
            let (from, to) = (point(sizes.least, target), point(sizes.most, target));
            canvas.line([from, to], GREY);
            canvas.text((from.0 + 4.0, from.1 - 8.0), &format!("target, {target} s"), SMALL.faint());
            for (series, curve) in own.iter().enumerate() {
                trace(canvas, curve.0.iter().map(|run| point(run.corpus as f64, run.seconds)).collect(), series);
            }
        }
    };
    Plot {
        name: "gate-cost",
        title: "Time for one gate run",
        caption: vec![COST_CAPTION.to_owned()],
        body: (0.0, LEGEND_ROW + PANEL_HEIGHT * rows as f64),
        draw: Box::new(draw),
    }
}

pub fn escapes<'a>(arms: &'a [Escapes]) -> Plot<'a> {
    let last = arms.iter().flat_map(|arm| &arm.changes).map(|change| change.position).max().unwrap_or(1);
    let most = arms.iter().map(|arm| arm.count(|change| change.escaped)).max().unwrap_or(0).max(5) as f64;
    let legend = LEGEND_ROW * arms.len().div_ceil(LEGEND_COLUMNS) as f64;
    let draw = move |canvas: &Canvas, frame: Frame| {
        let (positions, counts) =
            (Axis::linear(0.0, last as f64 + 1.0, 8.min(last)), Axis::linear(-0.03 * most, 1.05 * most, 6));
        let (across, up) = ((&positions, "changes to each problem so far"), (&counts, "faults escaped so far"));
        let point = panel(canvas, frame.inset(0.0, legend - 16.0, 0.0, 0.0), "", across, up);
        for (series, arm) in arms.iter().enumerate() {
            let left = frame.column(series % LEGEND_COLUMNS, LEGEND_COLUMNS).left + 6.0;
            key(
                canvas,
                (left, frame.top + 6.0 + LEGEND_ROW * (series / LEGEND_COLUMNS) as f64),
                &label(arm.arm, 32),
                series,
            );
            let so_far = |position: usize| arm.count(|change| change.escaped && change.position <= position) as f64;
            trace(canvas, (1..=last).map(|position| point(position as f64, so_far(position))).collect(), series);
        }
    };
    Plot {
        name: "gate-escapes",
        title: "Faults that escape",
        caption: vec![ESCAPES_CAPTION.to_owned()],
        body: (0.0, legend + 340.0),
        draw: Box::new(draw),
    }
}

fn key(canvas: &Canvas, at: Point, name: &str, series: usize) {
    canvas.marker(at, series);
    canvas.text((at.0 + 9.0, at.1), name, BODY);
}

fn trace(canvas: &Canvas, points: Vec<Point>, series: usize) {
    canvas.line(points.iter().copied(), INK);
    points.into_iter().for_each(|point| canvas.marker(point, series));
}

/// Draws the axes, each with its name. Returns what places a pair of values.
fn panel<'a>(
    canvas: &Canvas,
    place: Frame,
    title: &str,
    x: (&'a Axis, &str),
    y: (&'a Axis, &str),
) -> impl Fn(f64, f64) -> Point + use<'a> {
    let (inner, across, up) = (place.inset(58.0, 26.0, 16.0, 40.0), x.0, y.0);
    let point =
        move |x: f64, y: f64| (across.place(x, (inner.left, inner.right)), up.place(y, (inner.bottom, inner.top)));
    canvas.text((inner.left, inner.top - 14.0), &excerpt(title, 36), HEADING);
    canvas.outline(inner, RULE);
    for (tick, text) in across.labelled_ticks() {
        canvas.text((point(tick, up.least).0, inner.bottom + 12.0), &text, SMALL.centred());
    }
    for (tick, text) in up.labelled_ticks() {
        canvas.line([point(across.least, tick), point(across.most, tick)], RULE);
        canvas.text((inner.left - 8.0, point(across.least, tick).1), &text, SMALL.ending());
    }
    canvas.text((inner.centre().0, inner.bottom + 26.0), x.1, BODY.centred());
    canvas.text((place.left + 8.0, inner.centre().1), y.1, BODY.centred().upright());
    point
}
