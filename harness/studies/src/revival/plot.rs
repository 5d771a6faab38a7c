//! `predicted-and-measured`: a scatter for each practice, on the held-out problems.

use itertools::Itertools;
use nxlab_report::plots::Plot;
use nxlab_report::plots::axis::Axis;
use nxlab_report::plots::canvas::{BODY, Canvas, Frame, GREY, HEADING, RULE, SMALL, text_width};
use nxlab_report::prose::{label, with_interval};
use nxlab_stats::{Benefit, Practice, Prediction, Validation};

use crate::line_chart::legend_entry;

const COLUMNS: usize = 3;
const PANEL_HEIGHT: f64 = 210.0;
const LEGEND_HEIGHT: f64 = 22.0;

pub fn plot<'a>(validation: &'a Validation) -> Plot<'a> {
    let cells = validation.predictions.iter().filter(|cell| cell.benefit == Benefit::Alone).collect_vec();
    let caption = format!(
        "Each mark is a model on a held-out problem, and marks may coincide. Benefit is the share of live versions that a \
         practice exposes as defective. Spearman's ρ is {}, against {} from the exposure alone. The values are in predictions.csv.",
        with_interval(validation.statistic("rho")),
        with_interval(validation.statistic("rho_exposure_only"))
    );
    Plot {
        name: "predicted-and-measured",
        title: "Benefit, predicted and measured",
        caption: vec![caption],
        body: (0.0, LEGEND_HEIGHT + PANEL_HEIGHT * Practice::ALL.len().div_ceil(COLUMNS) as f64),
        draw: Box::new(move |canvas, frame| draw(canvas, frame, &cells)),
    }
}

fn draw(canvas: &Canvas, frame: Frame, cells: &[&Prediction]) {
    let models = cells.iter().map(|cell| cell.model).unique().collect_vec();
    let mut left = frame.left + 6.0;
    for (series, model) in models.iter().enumerate() {
        let name = label(model, 24);
        legend_entry(canvas, (left, frame.top + 6.0), &name, series);
        left += text_width(&name, BODY) + 26.0;
    }

    let grid = frame.inset(0.0, LEGEND_HEIGHT, 0.0, 0.0);
    let rows = Practice::ALL.len().div_ceil(COLUMNS);
    for (index, practice) in Practice::ALL.into_iter().enumerate() {
        let place = grid.row(index / COLUMNS, rows).column(index % COLUMNS, COLUMNS);
        draw_practice(canvas, place, practice, cells, &models);
    }
}

/// A model's position among `models` chooses its marker.
fn draw_practice(canvas: &Canvas, place: Frame, practice: Practice, cells: &[&Prediction], models: &[&str]) {
    let axis = Axis::zero_to_one();
    let panel = place.inset(46.0, 26.0, 14.0, 40.0);
    let point = |x: f64, y: f64| (axis.place(x, (panel.left, panel.right)), axis.place(y, (panel.bottom, panel.top)));
    canvas.text((panel.left, panel.top - 14.0), &practice.name(), HEADING);
    canvas.outline(panel, RULE);
    canvas.line([point(0.0, 0.0), point(1.0, 1.0)], GREY);
    for (tick, text) in axis.labelled_ticks() {
        canvas.text((point(tick, 0.0).0, panel.bottom + 12.0), &text, SMALL.centred());
        canvas.text((panel.left - 8.0, point(0.0, tick).1), &text, SMALL.ending());
    }
    canvas.text((panel.centre().0, panel.bottom + 26.0), "predicted", BODY.centred());
    canvas.text((place.left + 8.0, panel.centre().1), "measured", BODY.centred().upright());

    for cell in cells.iter().filter(|cell| cell.practice == practice) {
        let series = models.iter().position(|model| *model == cell.model).expect("every cell's model is listed");
        canvas.marker(point(cell.predicted, cell.measured), series);
    }
}
