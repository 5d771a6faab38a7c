//! Marks on a page, drawn with plotters. Coordinates run right and down.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub type Point = (f64, f64);

pub const INK: RGBColor = RGBColor(0x12, 0x3a, 0x63);
pub const BAR: RGBColor = RGBColor(0x9d, 0xb9, 0xd6);
pub const GREY: RGBColor = RGBColor(0x58, 0x58, 0x58);
pub const RULE: RGBColor = RGBColor(0xd4, 0xd4, 0xd4);
pub const WASH: RGBColor = RGBColor(0xf0, 0xf0, 0xf0);

pub const BODY: Pen = Pen { size: 11.0, colour: BLACK, align: HPos::Left, is_bold: false, is_upright: false };
pub const SMALL: Pen = Pen { size: 10.0, ..BODY };
pub const HEADING: Pen = Pen { is_bold: true, ..BODY };
pub const TITLE: Pen = Pen { size: 14.0, ..HEADING };

const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
/// plotters divides a font's size by this.
const PLOTTERS_FONT_SCALE: f64 = 1.24;
pub const MARKER_RADIUS: f64 = 4.0;
/// The series whose markers are a filled and a hollow circle.
pub const FILLED: usize = 0;
pub const HOLLOW: usize = 4;

#[derive(Clone, Copy)]
pub struct Pen {
    pub size: f64,
    pub colour: RGBColor,
    align: HPos,
    is_bold: bool,
    /// Whether the text reads from bottom to top.
    is_upright: bool,
}

impl Pen {
    pub fn faint(self) -> Self {
        self.coloured(GREY)
    }

    pub fn coloured(self, colour: RGBColor) -> Self {
        Self { colour, ..self }
    }

    pub fn centred(self) -> Self {
        Self { align: HPos::Center, ..self }
    }

    pub fn ending(self) -> Self {
        Self { align: HPos::Right, ..self }
    }

    pub fn upright(self) -> Self {
        Self { is_upright: true, ..self }
    }
}

/// This is a generous guess, since a viewer may use another font.
pub fn text_width(text: &str, pen: Pen) -> f64 {
    text.chars().count() as f64 * pen.size * if pen.is_bold { 0.66 } else { 0.62 }
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Frame {
    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Point {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub fn column(self, index: usize, of: usize) -> Self {
        let edge = |index: usize| self.left + self.width() * index as f64 / of as f64;
        Self { left: edge(index), right: edge(index + 1), ..self }
    }

    pub fn row(self, index: usize, of: usize) -> Self {
        let edge = |index: usize| self.top + self.height() * index as f64 / of as f64;
        Self { top: edge(index), bottom: edge(index + 1), ..self }
    }

    pub fn inset(self, left: f64, top: f64, right: f64, bottom: f64) -> Self {
        Self { left: self.left + left, right: self.right - right, top: self.top + top, bottom: self.bottom - bottom }
    }
}

pub struct Canvas<'a>(DrawingArea<SVGBackend<'a>, Shift>);

/// Draws a page of `size` that is shown at `pixels`.
pub fn svg(size: Point, pixels: Point, draw: impl Fn(&Canvas)) -> String {
    let mut svg = String::new();
    let canvas = Canvas(SVGBackend::with_string(&mut svg, (size.0 as u32, size.1 as u32)).into_drawing_area());
    canvas.fill(Frame { left: 0.0, right: size.0, top: 0.0, bottom: size.1 }, WHITE);
    draw(&canvas);
    drop(canvas);
    let sides = |(width, height): Point| format!("width=\"{width}\" height=\"{height}\"");
    svg.replacen(&sides(size), &sides(pixels), 1)
}

fn pixel((x, y): Point) -> (i32, i32) {
    (x.round() as i32, y.round() as i32)
}

impl Canvas<'_> {
    fn draw<E>(&self, element: &E)
    where
        for<'b> &'b E: plotters::element::PointCollection<'b, (i32, i32)>,
        E: for<'b> plotters::element::Drawable<SVGBackend<'b>>,
    {
        self.0.draw(element).expect("drawing into a string can't fail");
    }

    pub fn text(&self, at: Point, text: &str, pen: Pen) {
        let weight = if pen.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        let turn = if pen.is_upright { FontTransform::Rotate270 } else { FontTransform::None };
        let font = FontDesc::new(FontFamily::Name(FONT), pen.size * PLOTTERS_FONT_SCALE, weight).transform(turn);
        let style = font.color(&pen.colour).pos(Pos::new(pen.align, VPos::Center));
        // XML has no way to write these two.
        self.draw(&Text::new(text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"), pixel(at), style));
    }

    pub fn line(&self, points: impl IntoIterator<Item = Point>, colour: RGBColor) {
        self.draw(&PathElement::new(points.into_iter().map(pixel).collect::<Vec<_>>(), colour));
    }

    pub fn polygon(&self, points: impl IntoIterator<Item = Point>, colour: RGBColor) {
        self.draw(&Polygon::new(points.into_iter().map(pixel).collect::<Vec<_>>(), colour));
    }

    pub fn fill(&self, frame: Frame, colour: RGBColor) {
        self.draw(&Rectangle::new([(frame.left, frame.top), (frame.right, frame.bottom)].map(pixel), colour.filled()));
    }

    pub fn outline(&self, frame: Frame, colour: RGBColor) {
        self.draw(&Rectangle::new([(frame.left, frame.top), (frame.right, frame.bottom)].map(pixel), colour));
    }

    /// The first four series get a circle, a square, a triangle and a diamond, and the next four the same, hollow.
    pub fn marker(&self, at: Point, series: usize) {
        self.marker_of_radius(at, series, MARKER_RADIUS);
    }

    pub fn marker_of_radius(&self, (x, y): Point, series: usize, radius: f64) {
        let shape = |radius: f64, colour: RGBColor| {
            let corners: &[Point] = match series % 4 {
                0 => return self.draw(&Circle::new(pixel((x, y)), radius as u32, colour.filled())),
                1 => &[(-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8)],
                2 => &[(0.0, -1.3), (1.2, 0.8), (-1.2, 0.8)],
                _ => &[(0.0, -1.2), (1.2, 0.0), (0.0, 1.2), (-1.2, 0.0)],
            };
            self.polygon(corners.iter().map(|(dx, dy)| (x.round() + dx * radius, y.round() + dy * radius)), colour);
        };
        shape(radius, INK);
        if series % 8 >= 4 {
            shape(radius - 1.0, WHITE);
        }
    }
}
