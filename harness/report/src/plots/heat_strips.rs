//! `lambda-heat-map` for a study of many problems: a strip for each model, with the problems in order of λ.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::mean;
use plotters::style::WHITE;

use super::axis::Axis;
use super::canvas::{BODY, Canvas, Frame, GREY, SMALL};
use super::heat::{NAME, SCALE_WIDTH, TITLE, colour, draw_scale};
use super::{Plot, model_name, models_by_capability, widest};

const ROW_HEIGHT: f64 = 18.0;
const MIN_HEIGHT: f64 = 90.0;
const HEAD_HEIGHT: f64 = 18.0;
const FOOT_HEIGHT: f64 = 38.0;
/// Past this, neighbouring problems share a column, so that none is thinner than a line.
const MAX_COLUMNS: usize = 600;

struct Strips {
    names: Vec<String>,
    problems: usize,
    /// By model and column, the mean λ.
    lambdas: Vec<Vec<Option<f64>>>,
    scale: Axis,
}

pub(super) fn plot<'a>(analysis: &'a Analysis<'a>) -> Plot<'a> {
    let mut by_problem: IndexMap<&str, HashMap<&str, f64>> = IndexMap::new();
    for Cell { group, figures } in &analysis.heat {
        let by_model = by_problem.entry(&group.first.problem).or_default();
        by_model.extend(figures.lambda.map(|lambda| (group.first.model.as_str(), lambda.value)));
    }
    let mean_lambda = |by_model: &HashMap<&str, f64>| mean(by_model.values().copied().sorted_by(f64::total_cmp));
    let hardness = |by_model: &HashMap<&str, f64>| mean_lambda(by_model).unwrap_or(f64::INFINITY);
    let problems = by_problem.values().sorted_by(|a, b| hardness(b).total_cmp(&hardness(a))).collect_vec();
    let in_each_column = problems.len().div_ceil(MAX_COLUMNS);

    let models = models_by_capability(analysis);
    let strip = |model: &&Cell| {
        let lambda_on = |by_model: &&HashMap<&str, f64>| by_model.get(model.first().model.as_str()).copied();
        problems.chunks(in_each_column).map(|column| mean(column.iter().filter_map(lambda_on))).collect()
    };
    let strips = Strips {
        names: models.iter().map(|model| model_name(model)).collect(),
        problems: problems.len(),
        lambdas: models.iter().map(strip).collect(),
        scale: Axis::failure_shares(problems.iter().flat_map(|by_model| by_model.values().copied())),
    };

    let column =
        if in_each_column == 1 { "one problem".to_owned() } else { format!("the mean of {in_each_column} problems") };
    let flawless = problems.iter().filter(|by_model| mean_lambda(by_model) == Some(0.0)).count();
    let caption = format!(
        "λ is the mean share of inputs failed. Each column is {column}, and white has no λ. On {flawless} of the {} problems, \
         no live version fails. The values are in cells.csv.",
        problems.len()
    );
    let height = (ROW_HEIGHT * models.len() as f64).max(MIN_HEIGHT);
    Plot {
        name: NAME,
        title: TITLE,
        caption: vec![caption],
        body: (strips.names_width() + MAX_COLUMNS as f64 + SCALE_WIDTH, HEAD_HEIGHT + height + FOOT_HEIGHT),
        draw: Box::new(move |canvas, frame| strips.draw(canvas, frame)),
    }
}

impl Strips {
    fn names_width(&self) -> f64 {
        widest(&self.names, BODY) + 8.0
    }

    fn draw(&self, canvas: &Canvas, frame: Frame) {
        let grid = frame.inset(self.names_width(), HEAD_HEIGHT, SCALE_WIDTH, FOOT_HEIGHT);
        for (row, (name, lambdas)) in self.names.iter().zip(&self.lambdas).enumerate() {
            let strip = grid.row(row, self.names.len());
            canvas.text((grid.left - 8.0, strip.centre().1), name, BODY.ending());
            self.draw_strip(canvas, strip.inset(0.0, 1.0, 0.0, 1.0), lambdas);
        }
        canvas.outline(grid, GREY);
        let counts = Axis::linear(0.0, self.problems as f64, 8);
        for (tick, text) in counts.labelled_ticks() {
            canvas.text((counts.place(tick, (grid.left, grid.right)), grid.bottom + 11.0), &text, SMALL.centred());
        }
        canvas.text(
            (grid.centre().0, grid.bottom + 28.0),
            "problems, from the most failed to the least",
            BODY.centred(),
        );
        draw_scale(canvas, grid, &self.scale);
    }

    /// Neighbours of one colour are drawn as one, which keeps the file small.
    fn draw_strip(&self, canvas: &Canvas, strip: Frame, lambdas: &[Option<f64>]) {
        let colour_of =
            |lambda: &Option<f64>| lambda.map_or(WHITE, |lambda| colour(self.scale.place(lambda, (0.0, 1.0))));
        let mut start = 0;
        for (length, colour) in lambdas.iter().map(colour_of).dedup_with_count() {
            let right = strip.column(start + length - 1, lambdas.len()).right;
            canvas.fill(Frame { right, ..strip.column(start, lambdas.len()) }, colour);
            start += length;
        }
    }
}
