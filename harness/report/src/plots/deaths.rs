//! `causes-of-death`: a small bar chart for each cause, since stacked shades can't be told apart in grey.

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell, Deaths};

use super::axis::Axis;
use super::canvas::{BAR, BODY, Canvas, Frame, GREY, INK, RULE, SMALL};
use super::{Plot, model_name, models_by_capability, widest};
use crate::prose::label;

const PANEL_WIDTH: f64 = 110.0;
const ROW_HEIGHT: f64 = 24.0;
const HEAD_HEIGHT: f64 = 36.0;
const FOOT_HEIGHT: f64 = 38.0;
const COUNT_WIDTH: f64 = 34.0;

pub fn plot<'a>(analysis: &'a Analysis<'a>) -> Plot<'a> {
    let with_deaths = |cell: &&Cell| {
        format!("{} ({} of {})", model_name(cell), cell.figures.attempts - cell.figures.live, cell.figures.attempts)
    };
    let models = models_by_capability(analysis);
    let names = models.iter().map(with_deaths).collect_vec();
    let deaths_of = |model: &&'a Cell| {
        let model = &model.first().model;
        analysis.deaths.iter().filter(move |row| row.first.model == *model)
    };
    let deaths = models.iter().flat_map(deaths_of).collect_vec();
    let causes = analysis.deaths.len() / names.len();
    let caption = "Each model has its dead attempts beside its name. A bar is the share of its attempts that died of one \
                   cause, with a 95% interval and the count. The values are in deaths.csv.";
    let rows = if causes == 0 { 1 } else { names.len() };
    Plot {
        name: "causes-of-death",
        title: "Causes of death",
        caption: vec![caption.to_owned()],
        body: (
            widest(&names, BODY) + causes as f64 * PANEL_WIDTH,
            HEAD_HEIGHT + FOOT_HEIGHT + ROW_HEIGHT * rows as f64 + 24.0,
        ),
        draw: Box::new(move |canvas, frame| match causes {
            0 => canvas.text(
                frame.centre(),
                &format!("None of the {} attempts is dead.", analysis.matrix.versions.len()),
                BODY.centred(),
            ),
            _ => draw(canvas, frame, &names, &deaths),
        }),
    }
}

fn draw(canvas: &Canvas, frame: Frame, names: &[String], deaths: &[&Deaths]) {
    let causes = deaths.len() / names.len();
    let grid = frame.inset(widest(names, BODY) + 10.0, HEAD_HEIGHT, 0.0, FOOT_HEIGHT);
    let axis = Axis::shares_up_to(deaths.iter().map(|row| row.share.hi).fold(0.0, f64::max), 3);
    for (row, name) in names.iter().enumerate() {
        canvas.text((grid.left - 10.0, grid.row(row, names.len()).centre().1), name, BODY.ending());
    }
    canvas.text((grid.centre().0, frame.bottom - 6.0), "share of attempts", BODY.centred());
    for column in 0..causes {
        let panel = grid.column(column, causes).inset(0.0, 0.0, COUNT_WIDTH, 0.0);
        let x = |share: f64| axis.place(share, (panel.left, panel.right));
        let cause = deaths[column].cause;
        let cause = if cause.is_empty() { "not recorded".to_owned() } else { label(&cause.replace('_', " "), 28) };
        for (line, text) in textwrap::wrap(&cause, 12).iter().rev().enumerate() {
            canvas.text((panel.left, panel.top - 10.0 - 12.0 * line as f64), text, BODY);
        }
        for (tick, text) in axis.labelled_ticks() {
            canvas.line([(x(tick), panel.top), (x(tick), panel.bottom)], if tick == 0.0 { GREY } else { RULE });
            canvas.text((x(tick), panel.bottom + 10.0), &text, SMALL.centred());
        }
        for (row, Deaths { dead, share, .. }) in deaths.iter().skip(column).step_by(causes).enumerate() {
            let y = panel.row(row, names.len()).centre().1;
            canvas.fill(Frame { left: panel.left, right: x(share.value), top: y - 6.0, bottom: y + 6.0 }, BAR);
            canvas.line([(x(share.lo), y), (x(share.hi), y)], INK);
            for end in [share.lo, share.hi] {
                canvas.line([(x(end), y - 3.0), (x(end), y + 3.0)], INK);
            }
            canvas.text((x(share.hi) + 5.0, y), &dead.to_string(), SMALL);
        }
    }
}
