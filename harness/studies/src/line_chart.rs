//! The kind of chart that both of the gate's studies draw: marked lines on two axes.

use nxlab_core::text::excerpt;
use nxlab_report::plots::axis::Axis;
use nxlab_report::plots::canvas::{BODY, Canvas, Frame, HEADING, INK, Point, RULE, SMALL};

pub const LEGEND_ROW: f64 = 20.0;

pub struct LineChart<'a> {
    /// The whole chart, with its title and the names of its axes.
    outer: Frame,
    /// The part that the data fills.
    inner: Frame,
    x_axis: &'a Axis,
    y_axis: &'a Axis,
}

impl<'a> LineChart<'a> {
    pub fn new(outer: Frame, x_axis: &'a Axis, y_axis: &'a Axis) -> Self {
        Self { outer, inner: outer.inset(58.0, 26.0, 16.0, 40.0), x_axis, y_axis }
    }

    /// The two ends of a horizontal line at this value.
    pub fn level(&self, y: f64) -> [Point; 2] {
        [self.point(self.x_axis.min, y), self.point(self.x_axis.max, y)]
    }

    pub fn draw_axes(&self, canvas: &Canvas, title: &str, x_name: &str, y_name: &str) {
        let inner = self.inner;
        canvas.text((inner.left, inner.top - 14.0), &excerpt(title, 36), HEADING);
        canvas.outline(inner, RULE);
        for (tick, text) in self.x_axis.labelled_ticks() {
            let (x, _) = self.point(tick, self.y_axis.min);
            canvas.text((x, inner.bottom + 12.0), &text, SMALL.centred());
        }
        for (tick, text) in self.y_axis.labelled_ticks() {
            let [left, right] = self.level(tick);
            canvas.line([left, right], RULE);
            canvas.text((inner.left - 8.0, left.1), &text, SMALL.ending());
        }
        canvas.text((inner.centre().0, inner.bottom + 26.0), x_name, BODY.centred());
        canvas.text((self.outer.left + 8.0, inner.centre().1), y_name, BODY.centred().upright());
    }

    /// `series` chooses the marker's shape.
    pub fn draw_series(&self, canvas: &Canvas, values: impl Iterator<Item = (f64, f64)>, series: usize) {
        let points: Vec<Point> = values.map(|(x, y)| self.point(x, y)).collect();
        canvas.line(points.iter().copied(), INK);
        for point in points {
            canvas.marker(point, series);
        }
    }

    fn point(&self, x: f64, y: f64) -> Point {
        let Frame { left, right, top, bottom } = self.inner;
        (self.x_axis.place(x, (left, right)), self.y_axis.place(y, (bottom, top)))
    }
}

pub fn legend_entry(canvas: &Canvas, at: Point, name: &str, series: usize) {
    canvas.marker(at, series);
    canvas.text((at.0 + 9.0, at.1), name, BODY);
}
