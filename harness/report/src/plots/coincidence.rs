//! `coincident-failures`: how often versions fail together, against what independence would give.

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, IndependenceRow};
use nxlab_stats::{Column, LEVEL};
use statrs::distribution::{DiscreteCDF, Poisson};

use super::axis::Axis;
use super::canvas::{BODY, Canvas, FILLED, Frame, GREY, HOLLOW, MARKER_RADIUS, Point, RULE, SMALL, WASH};
use super::{Plot, widest};
use crate::prose::{counted, digits, label};

const SIDE: f64 = 360.0;
const AXIS_ROOM: f64 = 66.0;
const KEY_LINE: f64 = 14.0;
const MAX_NAMED: usize = 16;
/// More dots than this are drawn small, or they would hide each other.
const MAX_LARGE_DOTS: usize = 200;
const BAND_STEPS: u32 = 240;
/// Past this, the range of chance is thinner than a line.
const MAX_SPREAD_MEAN: f64 = 1e4;

struct Dot {
    name: String,
    expected: f64,
    observed: f64,
    is_rejected: bool,
}

pub fn plot<'a>(analysis: &'a Analysis<'a>) -> Plot<'a> {
    let naming = naming_columns(analysis);
    let dots = analysis.independence.iter().filter_map(|row| Dot::new(row, &naming)).collect_vec();
    let caption = format!(
        "Inputs on which two or more live versions fail. Of {}, {} can be tested: a test needs two \
         faulty versions, and room for chance. Rejection is expected wherever some inputs are harder than others, and \
         doesn't show copying. The grey range is too wide where most inputs fail, so a dot inside it may still be \
         rejected. The values are in independence.csv.",
        counted(analysis.independence.len(), "group"),
        dots.len()
    );
    let key_width = widest(dots.iter().take(MAX_NAMED).map(|dot| &dot.name), SMALL).max(200.0) + 44.0;
    Plot {
        name: "coincident-failures",
        title: "Observed and expected coincident failures",
        caption: vec![caption],
        body: (AXIS_ROOM + SIDE + key_width, SIDE + 46.0),
        draw: Box::new(move |canvas, frame| draw(canvas, frame.inset(AXIS_ROOM, 6.0, key_width, 40.0), &dots)),
    }
}

/// The columns that tell the groups apart. The tier is left out, since it follows from the problem.
fn naming_columns(analysis: &Analysis) -> Vec<Column> {
    let rows = &analysis.independence;
    let varies = |column: Column| !rows.iter().map(|row| row.first.field(column)).all_equal();
    let columns = analysis.within_problem.iter().copied();
    columns.filter(|&column| column != Column::Tier && (rows.len() == 1 || varies(column))).collect()
}

impl Dot {
    /// A group that can't be tested has no dot.
    fn new(row: &IndependenceRow, naming: &[Column]) -> Option<Self> {
        let expected = row.test.expected?;
        let observed = row.test.coincident?;
        let group = naming.iter().map(|&column| row.first.label(column)).filter(|name| !name.is_empty()).join(", ");
        Some(Self {
            name: format!("{}: {observed} against {}", label(&group, 48), digits(expected, 3)),
            expected,
            observed: observed as f64,
            is_rejected: row.test.is_rejected()?,
        })
    }
}

fn draw(canvas: &Canvas, panel: Frame, dots: &[Dot]) {
    let axis = Axis::counts(dots.iter().map(|dot| dot.expected.max(dot.observed)).fold(0.0, f64::max));
    let inner = panel.inset(10.0, 0.0, 0.0, 10.0);
    let at = |expected: f64, observed: f64| {
        (axis.place(expected, (inner.left, inner.right)), axis.place(observed, (inner.bottom, inner.top)))
    };
    let means = (1..=BAND_STEPS).map(|step| (axis.max.ln_1p() * f64::from(step) / f64::from(BAND_STEPS)).exp_m1());
    let edge = |chance: f64| means.clone().map(move |mean| at(mean, poisson_quantile(mean, chance)));
    canvas.polygon(edge(LEVEL).chain(edge(1.0 - LEVEL).rev()), RULE);
    for (tick, text) in axis.labelled_ticks() {
        let (x, y) = at(tick, tick);
        canvas.line([(x, panel.top), (x, panel.bottom)], WASH);
        canvas.line([(panel.left, y), (panel.right, y)], WASH);
        canvas.text((x, panel.bottom + 11.0), &text, SMALL.centred());
        canvas.text((panel.left - 5.0, y), &text, SMALL.ending());
    }
    canvas.line([at(0.0, 0.0), at(axis.max, axis.max)], GREY);
    canvas.outline(panel, GREY);
    canvas.text((panel.centre().0, panel.bottom + 32.0), "expected if versions failed independently", BODY.centred());
    canvas.text((panel.left - AXIS_ROOM + 8.0, panel.centre().1), "observed", BODY.centred().upright());
    let radius = if dots.len() > MAX_LARGE_DOTS { MARKER_RADIUS / 2.0 } else { MARKER_RADIUS };
    for dot in dots.iter().sorted_by_key(|dot| dot.is_rejected) {
        canvas.marker_of_radius(at(dot.expected, dot.observed), if dot.is_rejected { FILLED } else { HOLLOW }, radius);
    }
    if dots.is_empty() {
        canvas.text((panel.left + 20.0, panel.top + 20.0), "No group can be tested.", BODY);
    }
    draw_key(canvas, panel);
    if dots.len() <= MAX_NAMED {
        number_dots(canvas, panel, dots, |dot| at(dot.expected, dot.observed));
    }
}

/// Where the symbol of a line of the key goes.
fn key_place(panel: Frame, line: usize) -> Point {
    (panel.right + 22.0, panel.top + KEY_LINE * (line as f64 + 0.5))
}

fn key_text(canvas: &Canvas, panel: Frame, line: usize, text: &str) {
    let (x, y) = key_place(panel, line);
    canvas.text((x + 14.0, y), text, SMALL);
}

fn draw_key(canvas: &Canvas, panel: Frame) {
    let (x, y) = key_place(panel, 2);
    canvas.marker(key_place(panel, 0), FILLED);
    canvas.marker(key_place(panel, 1), HOLLOW);
    canvas.fill(Frame { left: x - 6.0, right: x + 6.0, top: y - 4.0, bottom: y + 4.0 }, RULE);
    key_text(canvas, panel, 0, &format!("independence rejected, p ≤ {LEVEL}"));
    key_text(canvas, panel, 1, "not rejected");
    key_text(canvas, panel, 2, &format!("{:.0}% range of chance (Poisson)", 100.0 * (1.0 - 2.0 * LEVEL)));
}

/// Numbers each dot, and names it under the key.
fn number_dots(canvas: &Canvas, panel: Frame, dots: &[Dot], place: impl Fn(&Dot) -> Point) {
    // Dots that lie together share one label.
    let mut labels: Vec<(Point, String)> = Vec::new();
    for (number, dot) in (1..).zip(dots) {
        canvas.text(key_place(panel, number + 3), &number.to_string(), SMALL.centred());
        key_text(canvas, panel, number + 3, &dot.name);
        let (x, y) = place(dot);
        match labels.iter_mut().find(|((near_x, near_y), _)| (near_x - x).abs() < 16.0 && (near_y - y).abs() < 12.0) {
            Some((_, text)) => text.push_str(&format!(",{number}")),
            None => labels.push(((x, y), number.to_string())),
        }
    }
    for ((x, y), text) in labels {
        canvas.text((x, y - 12.0), &text, SMALL.centred());
    }
}

/// A binomial count never spreads more than this.
fn poisson_quantile(mean: f64, chance: f64) -> f64 {
    match Poisson::new(mean) {
        Ok(counts) if mean <= MAX_SPREAD_MEAN => {
            let candidates = (0..2 * mean as u64 + 10).collect_vec();
            candidates.partition_point(|&count| counts.cdf(count) < chance) as f64
        }
        _ => mean,
    }
}
