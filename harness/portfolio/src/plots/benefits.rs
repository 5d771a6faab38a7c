//! `marginal-benefits`: a small bar chart for each chosen practice, since stacked shades can't be told apart in grey.

use itertools::Itertools;
use nxlab_core::text::word;
use nxlab_report::plots::canvas::{BAR, BODY, Canvas, Frame, GREY, HEADING, INK, SMALL};
use nxlab_report::prose::digits;

use super::{Plot, widest};
use crate::Portfolio;

const PANEL_WIDTH: f64 = 104.0;
const ROW_HEIGHT: f64 = 22.0;
const HEAD_HEIGHT: f64 = 44.0;
const FIGURE_WIDTH: f64 = 44.0;

pub fn plot(portfolio: &Portfolio) -> Plot<'_> {
    let known = portfolio
        .failure_modes
        .iter()
        .enumerate()
        .filter_map(|(at, mode)| Some((at, mode, mode.left_hours?)))
        .collect_vec();
    let names = known.iter().map(|(_, mode, _)| mode.id.as_str()).chain(["all"]).collect_vec();
    let column =
        |title: String, hours: Vec<f64>| (title, [&hours[..], &[hours.iter().fold(0.0, |sum, it| sum + it)]].concat());
    let ranks = portfolio.ranking.iter().zip(1..).map(|(rank, place)| {
        column(format!("{place}. {}", rank.id), known.iter().map(|(at, ..)| rank.by_failure_mode[*at]).collect())
    });
    let columns =
        ranks.chain([column("left at risk".to_owned(), known.iter().map(|(.., left)| *left).collect())]).collect_vec();
    let unknown =
        (!portfolio.not_measured.is_empty()).then(|| format!("Not measured: {}.", portfolio.not_measured.join(", ")));
    let caption = format!(
        "A bar is the hours that a chosen practice saves beyond those to its left. All bars have one scale. The figures are {}.",
        word(portfolio.best.source)
    );
    Plot {
        name: "marginal-benefits",
        title: "What each practice adds",
        caption: [caption].into_iter().chain(unknown).collect(),
        body: (
            widest(&names, BODY) + 10.0 + columns.len() as f64 * PANEL_WIDTH,
            HEAD_HEIGHT + ROW_HEIGHT * names.len() as f64,
        ),
        draw: Box::new(move |canvas, frame| draw(canvas, frame, &names, &columns)),
    }
}

fn draw(canvas: &Canvas, frame: Frame, names: &[&str], columns: &[(String, Vec<f64>)]) {
    let grid = frame.inset(widest(names, BODY) + 10.0, HEAD_HEIGHT, 0.0, 0.0);
    let most = columns.iter().flat_map(|(_, hours)| hours).fold(f64::MIN_POSITIVE, |most, &hours| most.max(hours));
    let is_the_sum = |row: usize| row + 1 == names.len();
    for (row, name) in names.iter().enumerate() {
        let pen = if is_the_sum(row) { HEADING } else { BODY };
        canvas.text((grid.left - 10.0, grid.row(row, names.len()).centre().1), name, pen.ending());
    }
    for (at, (title, all)) in columns.iter().enumerate() {
        let panel = grid.column(at, columns.len()).inset(0.0, 0.0, FIGURE_WIDTH, 0.0);
        for (line, text) in textwrap::wrap(title, 15).iter().take(3).rev().enumerate() {
            canvas.text((panel.left, panel.top - 10.0 - 12.0 * line as f64), text, BODY);
        }
        for (row, &hours) in all.iter().enumerate() {
            let (y, right) = (panel.row(row, names.len()).centre().1, panel.left + panel.width() * hours / most);
            let bar = Frame { left: panel.left, right, top: y - 6.0, bottom: y + 6.0 };
            match at + 1 == columns.len() {
                true => canvas.outline(bar, GREY),
                false => canvas.fill(bar, if is_the_sum(row) { INK } else { BAR }),
            }
            canvas.text((right + 4.0, y), &digits(hours, 2), SMALL);
        }
        canvas.line([(panel.left, panel.top), (panel.left, panel.bottom)], GREY);
    }
}
