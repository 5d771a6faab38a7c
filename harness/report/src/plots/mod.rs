//! The plots, as SVG and PNG. Shape, hatching and lightness carry all meaning, so they read the same in grey.

pub mod axis;
mod band;
pub mod canvas;
mod coincidence;
mod deaths;
pub mod heat;

use std::ops::RangeInclusive;
use std::str::FromStr;

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_stats::analysis::Analysis;
use rayon::prelude::*;
use resvg::{tiny_skia, usvg};

use super::File;
use super::prose::label;
use canvas::{Canvas, Frame, Pen, Point, SMALL, TITLE, text_width};

const PIXELS: RangeInclusive<u32> = 200..=10_000;
/// The width at which the type suits a page.
const DEFAULT_WIDTH: f64 = 720.0;
const DEFAULT_SCALE: f64 = 2.0;
/// How far a plot's body is flattened to fit a size, before all of it shrinks instead.
const MIN_HEIGHT_SHARE: f64 = 0.8;
const MARGIN: f64 = 14.0;
const HEAD: f64 = 40.0;
const CAPTION_LINE: f64 = 14.0;

#[derive(Clone, Copy, Debug)]
pub struct PlotSize {
    width: u32,
    height: u32,
}

impl FromStr for PlotSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |side: &str| side.trim().parse().ok().filter(|pixels| PIXELS.contains(pixels));
        match text.split(['x', 'X', '×']).map(side).collect_tuple() {
            Some((Some(width), Some(height))) => Ok(Self { width, height }),
            _ => Err(format!(
                "give a size such as 1600x1200, with each side from {} to {}",
                PIXELS.start(),
                PIXELS.end()
            )),
        }
    }
}

pub struct Plot<'a> {
    pub name: &'static str,
    pub title: &'static str,
    /// The paragraphs under the plot.
    pub caption: Vec<String>,
    /// The least width and the best height for `draw`.
    pub body: (f64, f64),
    pub draw: Draw<'a>,
}

pub type Draw<'a> = Box<dyn Fn(&Canvas, Frame) + 'a>;

/// `study_name` follows each title.
pub(crate) fn all(analysis: &Analysis, study_name: &str, size: Option<PlotSize>) -> Result<Vec<File>> {
    let both_formats = |plot: for<'a> fn(&'a Analysis<'a>) -> Plot<'a>| plot(analysis).files(study_name, size);
    let plots = [band::plot, heat::plot, deaths::plot, coincidence::plot];
    Ok(plots.into_par_iter().map(both_formats).collect::<Result<Vec<_>>>()?.concat())
}

impl Plot<'_> {
    pub fn files(&self, study_name: &str, size: Option<PlotSize>) -> Result<[File; 2]> {
        let svg = self.svg(study_name, size);
        Ok([(format!("plots/{}.png", self.name), png(&svg)?), (format!("plots/{}.svg", self.name), svg.into_bytes())])
    }

    fn caption_lines(&self, width: f64) -> Vec<String> {
        let columns = ((width - 2.0 * MARGIN) / (0.54 * SMALL.size)) as usize;
        self.caption.iter().flat_map(|paragraph| textwrap::wrap(paragraph, columns)).map(Into::into).collect()
    }

    /// The image's size in pixels, and how many of them make one unit of the page. `trim` is the height of the title
    /// and the caption.
    fn fit(&self, least_width: f64, trim: f64, size: Option<PlotSize>) -> (Point, f64) {
        let (_, body_height) = self.body;
        if let Some(size) = size {
            let width = f64::from(size.width);
            let height = f64::from(size.height);
            let least_height = trim + MIN_HEIGHT_SHARE * body_height;
            return ((width, height), (width / least_width).min(height / least_height));
        }
        let height = trim + body_height;
        let scale = DEFAULT_SCALE.min(f64::from(*PIXELS.end()) / least_width.max(height));
        (((least_width * scale).ceil(), (height * scale).ceil()), scale)
    }

    fn svg(&self, study_name: &str, size: Option<PlotSize>) -> String {
        let title = format!("{}: {}", self.title, label(study_name, 40));
        let least_width = DEFAULT_WIDTH.max(self.body.0.max(text_width(&title, TITLE)) + 2.0 * MARGIN);
        let foot = |lines: &[String]| CAPTION_LINE * lines.len() as f64 + 2.0 * MARGIN;
        let trim = HEAD + foot(&self.caption_lines(least_width));
        let (pixels, scale) = self.fit(least_width, trim, size);
        let width = (pixels.0 / scale).round();
        let height = (pixels.1 / scale).round();
        let caption = self.caption_lines(width);
        canvas::svg((width, height), pixels, |canvas| {
            canvas.text((MARGIN, HEAD / 2.0), &title, TITLE);
            let bottom = height - foot(&caption);
            (self.draw)(canvas, Frame { left: MARGIN, right: width - MARGIN, top: HEAD, bottom });
            for (line, text) in caption.iter().enumerate() {
                canvas.text((MARGIN, bottom + MARGIN + CAPTION_LINE * (line as f64 + 0.5)), text, SMALL.faint());
            }
        })
    }
}

/// It is drawn with an embedded font, so that it is the same on any machine.
fn png(svg: &str) -> Result<Vec<u8>> {
    let fonts = usvg::FontdbResolver::new(|| {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_font_data(dejavu::sans::regular().to_vec());
        fonts.load_font_data(dejavu::sans::bold().to_vec());
        fonts
    });
    let resolvers = usvg::Resolvers { font: &fonts, ..usvg::Resolvers::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).doing("read a plot back")?;
    let size = tree.size().to_int_size();
    let mut image = tiny_skia::Pixmap::new(size.width(), size.height())
        .ok_or_else(|| Error::lab("a plot is too large to draw", "give a smaller --plot-size"))?;
    image.fill(tiny_skia::Color::WHITE);
    resvg::render(&tree, tiny_skia::Transform::identity(), &mut image.as_mut());
    image.encode_png().doing("encode a plot as PNG")
}

/// The room that the longest of these needs.
pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>, pen: Pen) -> f64 {
    texts.into_iter().map(|text| text_width(text.as_ref(), pen)).fold(0.0, f64::max)
}

/// The models' names, in order of rank.
fn model_names(analysis: &Analysis) -> Vec<String> {
    analysis.models.iter().map(|cell| label(&cell.first().model, 48)).collect()
}
