//! `marginal-benefits`: a small bar chart for each chosen practice, since stacked shades can't be told apart in grey.

use itertools::Itertools;
use nxlab_core::text::word;
use nxlab_report::plots::canvas::{BAR, BODY, Canvas, Frame, GREY, HEADING, INK, SMALL};
use nxlab_report::prose::digits;

use super::{Plot, widest};
use crate::model::total;
use crate::portfolio::SolvedPortfolio;

const PANEL_WIDTH: f64 = 104.0;
const ROW_HEIGHT: f64 = 22.0;
const HEAD_HEIGHT: f64 = 44.0;
const FIGURE_WIDTH: f64 = 44.0;
const LABEL_GAP: f64 = 10.0;

/// One bar chart, with a bar for each failure mode and a last one for their sum.
struct BarPanel {
    title: String,
    hours: Vec<f64>,
}

impl BarPanel {
    fn new(title: String, by_mode: impl Iterator<Item = f64>) -> Self {
        let mut hours = by_mode.collect_vec();
        hours.push(total(hours.iter().copied()));
        Self { title, hours }
    }
}

pub fn plot(portfolio: &SolvedPortfolio) -> Plot<'_> {
    let modes = &portfolio.failure_modes;
    let measured = modes.iter().positions(|mode| mode.left_hours.is_some()).collect_vec();
    let mut names = measured.iter().map(|&mode| modes[mode].id.as_str()).collect_vec();
    names.push("all");

    let mut panels = Vec::new();
    for (place, ranked) in (1..).zip(&portfolio.ranking) {
        let by_mode = measured.iter().map(|&mode| ranked.by_failure_mode[mode]);
        panels.push(BarPanel::new(format!("{place}. {}", ranked.id), by_mode));
    }
    panels.push(BarPanel::new("left at risk".to_owned(), modes.iter().filter_map(|mode| mode.left_hours)));

    let mut caption = vec![format!(
        "A bar is the hours that a chosen practice saves beyond those to its left. All bars have one scale. The figures \
         are {}.",
        word(portfolio.after_human_hours.source)
    )];
    if !portfolio.not_measured.is_empty() {
        caption.push(format!("Not measured: {}.", portfolio.not_measured.join(", ")));
    }
    let width = widest(&names, BODY) + LABEL_GAP + panels.len() as f64 * PANEL_WIDTH;
    let height = HEAD_HEIGHT + ROW_HEIGHT * names.len() as f64;
    Plot {
        name: "marginal-benefits",
        title: "What each practice adds",
        caption,
        body: (width, height),
        draw: Box::new(move |canvas, frame| draw(canvas, frame, &names, &panels)),
    }
}

fn draw(canvas: &Canvas, frame: Frame, names: &[&str], panels: &[BarPanel]) {
    let grid = frame.inset(widest(names, BODY) + LABEL_GAP, HEAD_HEIGHT, 0.0, 0.0);
    let max_hours = panels.iter().flat_map(|panel| &panel.hours).copied().fold(f64::MIN_POSITIVE, f64::max);
    let is_sum = |row: usize| row + 1 == names.len();
    for (row, name) in names.iter().enumerate() {
        let pen = if is_sum(row) { HEADING } else { BODY };
        let (_, y) = grid.row(row, names.len()).centre();
        canvas.text((grid.left - LABEL_GAP, y), name, pen.ending());
    }
    for (column, panel) in panels.iter().enumerate() {
        let area = grid.column(column, panels.len()).inset(0.0, 0.0, FIGURE_WIDTH, 0.0);
        let is_left_at_risk = column + 1 == panels.len();
        for (line, text) in textwrap::wrap(&panel.title, 15).iter().take(3).rev().enumerate() {
            canvas.text((area.left, area.top - 10.0 - 12.0 * line as f64), text, BODY);
        }
        for (row, &hours) in panel.hours.iter().enumerate() {
            let (_, y) = area.row(row, names.len()).centre();
            let right = area.left + area.width() * hours / max_hours;
            let bar = Frame { left: area.left, right, top: y - 6.0, bottom: y + 6.0 };
            if is_left_at_risk {
                canvas.outline(bar, GREY);
            } else {
                canvas.fill(bar, if is_sum(row) { INK } else { BAR });
            }
            canvas.text((right + 4.0, y), &digits(hours, 2), SMALL);
        }
        canvas.line([(area.left, area.top), (area.left, area.bottom)], GREY);
    }
}
