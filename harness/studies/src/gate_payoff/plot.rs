//! `gate-escapes`: the faults that have escaped each arm, change by change.

use nxlab_report::plots::Plot;
use nxlab_report::plots::axis::Axis;
use nxlab_report::plots::canvas::{Canvas, Frame};
use nxlab_report::prose::label;
use nxlab_stats::Escapes;

use crate::line_chart::{LEGEND_ROW, LineChart, legend_entry};

const LEGEND_COLUMNS: usize = 3;
const CAPTION: &str = "Summed over the problems. An escape is a version that was taken and \
    fails an input that no gate saw. Curves may coincide. The values are in changes.csv.";

pub fn plot<'a>(arms: &'a [Escapes]) -> Plot<'a> {
    let last_position = arms.iter().flat_map(|arm| &arm.changes).map(|change| change.position).max().unwrap_or(1);
    let max_escapes = arms.iter().map(|arm| arm.count(|change| change.escaped)).max().unwrap_or(0);
    let top = max_escapes.max(5) as f64;
    let legend_height = LEGEND_ROW * arms.len().div_ceil(LEGEND_COLUMNS) as f64;

    let draw = move |canvas: &Canvas, frame: Frame| {
        let positions = Axis::linear(0.0, last_position as f64 + 1.0, 8.min(last_position));
        let counts = Axis::linear(-0.03 * top, 1.05 * top, 6);
        let chart = LineChart::new(frame.inset(0.0, legend_height - 16.0, 0.0, 0.0), &positions, &counts);
        chart.draw_axes(canvas, "", "changes to each problem so far", "faults escaped so far");
        for (series, arm) in arms.iter().enumerate() {
            let left = frame.column(series % LEGEND_COLUMNS, LEGEND_COLUMNS).left + 6.0;
            let height = frame.top + 6.0 + LEGEND_ROW * (series / LEGEND_COLUMNS) as f64;
            legend_entry(canvas, (left, height), &label(arm.arm, 32), series);

            let so_far = |position: usize| arm.count(|change| change.escaped && change.position <= position);
            let points = (1..=last_position).map(|position| (position as f64, so_far(position) as f64));
            chart.draw_series(canvas, points, series);
        }
    };
    Plot {
        name: "gate-escapes",
        title: "Faults that escape",
        caption: vec![CAPTION.to_owned()],
        body: (0.0, legend_height + 340.0),
        draw: Box::new(draw),
    }
}
