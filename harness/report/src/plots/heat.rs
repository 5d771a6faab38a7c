//! `lambda-heat-map`: λ for each problem and model.

use itertools::Itertools;
use nxlab_stats::Estimate;
use nxlab_stats::analysis::{Analysis, tier_order};
use plotters::style::{BLACK, RGBColor, WHITE};

use super::axis::Axis;
use super::canvas::{BODY, Canvas, Frame, GREY, HEADING, INK, SMALL};
use super::{Plot, heat_strips, model_name, models_by_capability, widest};
use crate::prose::{interval, label, rounded};

pub(super) const NAME: &str = "lambda-heat-map";
pub(super) const TITLE: &str = "λ among live versions";
/// With more tiles than this, or more rows, their text would be too small to read.
const MAX_TILES: usize = 120;
const MAX_ROWS: usize = 24;
const CELL_WIDTH: f64 = 118.0;
const MAX_CELL_WIDTH: f64 = 220.0;
const CELL_HEIGHT: f64 = 50.0;
pub(super) const SCALE_WIDTH: f64 = 64.0;
const SCALE_STEPS: usize = 25;
const MAX_COLUMNS: usize = 5;
/// It is not white, so that λ = 0 doesn't look like a gap.
const LIGHTEST: RGBColor = RGBColor(0xe4, 0xed, 0xf6);

struct HeatMap {
    rows: Vec<String>,
    columns: Vec<String>,
    tiles: Vec<Tile>,
    scale: Axis,
}

struct Tile {
    row: usize,
    column: usize,
    lambda: Option<Estimate>,
    support: String,
}

pub(super) fn plot<'a>(analysis: &'a Analysis<'a>) -> Plot<'a> {
    let problems = analysis.matrix.versions.iter().unique_by(|version| &version.problem);
    let problems = problems.sorted_by(|a, b| tier_order(a, b)).collect_vec();
    let models = models_by_capability(analysis);
    if problems.len() > MAX_ROWS || problems.len() * models.len() > MAX_TILES {
        return heat_strips::plot(analysis);
    }
    let rows = problems.iter().map(|version| match version.tier.as_str() {
        "" => label(&version.problem, 48),
        tier => format!("{} (tier {})", label(&version.problem, 48), label(tier, 16)),
    });
    let tiles = analysis.heat.iter().filter_map(|cell| {
        Some(Tile {
            row: problems.iter().position(|version| version.problem == cell.first().problem)?,
            column: models.iter().position(|model| model.first().model == cell.first().model)?,
            lambda: cell.figures.lambda,
            support: format!("{} of {} live", cell.figures.live, cell.figures.attempts),
        })
    });
    let scale = Axis::failure_shares(analysis.heat.iter().filter_map(|cell| Some(cell.figures.lambda?.value)));
    let columns = models.iter().map(|model| model_name(model)).collect();
    let mut grid = HeatMap { rows: rows.collect(), columns, tiles: tiles.collect(), scale };
    // A page has more room down than across.
    if grid.columns.len() > MAX_COLUMNS.max(grid.rows.len()) {
        grid.transpose();
    }
    let caption = "Each tile gives λ, the mean share of inputs failed, with its 95% interval and the versions behind it. \
                   A gap has no λ.";
    let width = widest(&grid.rows, BODY) + 8.0 + grid.columns.len() as f64 * CELL_WIDTH + SCALE_WIDTH;
    Plot {
        name: NAME,
        title: TITLE,
        caption: vec![caption.to_owned()],
        body: (width, grid.head_height() + CELL_HEIGHT * grid.rows.len().max(2) as f64),
        draw: Box::new(move |canvas, frame| grid.draw(canvas, frame)),
    }
}

impl HeatMap {
    fn transpose(&mut self) {
        std::mem::swap(&mut self.rows, &mut self.columns);
        for tile in &mut self.tiles {
            std::mem::swap(&mut tile.row, &mut tile.column);
        }
    }

    fn heading_lines(name: &str) -> Vec<String> {
        textwrap::wrap(name, 16).into_iter().map(Into::into).collect()
    }

    fn head_height(&self) -> f64 {
        6.0 + 14.0 * self.columns.iter().map(|name| Self::heading_lines(name).len()).max().unwrap_or(1) as f64
    }

    fn draw(&self, canvas: &Canvas, frame: Frame) {
        let mut grid = frame.inset(widest(&self.rows, BODY) + 8.0, self.head_height(), SCALE_WIDTH, 0.0);
        grid.right = grid.right.min(grid.left + MAX_CELL_WIDTH * self.columns.len() as f64);
        for (row, name) in self.rows.iter().enumerate() {
            canvas.text((grid.left - 8.0, grid.row(row, self.rows.len()).centre().1), name, BODY.ending());
        }
        for (column, name) in self.columns.iter().enumerate() {
            let x = grid.column(column, self.columns.len()).centre().0;
            for (line, text) in Self::heading_lines(name).iter().rev().enumerate() {
                canvas.text((x, grid.top - 11.0 - 14.0 * line as f64), text, BODY.centred());
            }
        }
        for tile in &self.tiles {
            let place = grid.row(tile.row, self.rows.len()).column(tile.column, self.columns.len());
            self.draw_tile(canvas, place.inset(1.0, 1.0, 1.0, 1.0), tile);
        }
        draw_scale(canvas, grid, &self.scale);
    }

    fn draw_tile(&self, canvas: &Canvas, place: Frame, tile: &Tile) {
        let (x, y) = place.centre();
        let Some(lambda) = tile.lambda else {
            return canvas.text((x, y), &tile.support, SMALL.faint().centred());
        };
        let darkness = self.scale.place(lambda.value, (0.0, 1.0));
        let ink = if darkness > 0.58 { WHITE } else { BLACK };
        canvas.fill(place, colour(darkness));
        canvas.text((x, y - 12.0), &rounded(lambda.value), HEADING.coloured(ink).centred());
        canvas.text((x, y), &interval(lambda), SMALL.coloured(ink).centred());
        canvas.text((x, y + 12.0), &tile.support, SMALL.coloured(ink).centred());
    }
}

/// Draws the key to the colours, to the right of `grid`.
pub(super) fn draw_scale(canvas: &Canvas, grid: Frame, scale: &Axis) {
    let bottom = grid.bottom.min(grid.top + 200.0) - 4.0;
    let bar = Frame { left: grid.right + 12.0, right: grid.right + 24.0, top: grid.top + 4.0, bottom };
    for step in 0..SCALE_STEPS {
        canvas.fill(bar.row(step, SCALE_STEPS), colour(1.0 - step as f64 / (SCALE_STEPS - 1) as f64));
    }
    canvas.outline(bar, GREY);
    canvas.text((bar.centre().0, grid.top - 11.0), "λ", BODY.centred());
    for (tick, text) in scale.labelled_ticks() {
        canvas.text((bar.right + 4.0, scale.place(tick, (bar.bottom, bar.top))), &text, SMALL);
    }
}

pub fn colour(darkness: f64) -> RGBColor {
    let blend =
        |light: u8, dark: u8| (f64::from(light) + darkness * (f64::from(dark) - f64::from(light))).round() as u8;
    RGBColor(blend(LIGHTEST.0, INK.0), blend(LIGHTEST.1, INK.1), blend(LIGHTEST.2, INK.2))
}
