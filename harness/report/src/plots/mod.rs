//! The plots, as SVG and PNG. Shape, words and lightness carry all meaning, so they read the same in grey.

pub mod axis;
pub mod band;
pub mod band_detail;
pub mod canvas;
mod coincidence;
mod deaths;
mod drawing;
pub mod heat;
mod heat_strips;

use std::ops::RangeInclusive;
use std::str::FromStr;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::capability::GroupLabel;
use rayon::prelude::*;

use super::File;
use super::prose::label;
use canvas::{Canvas, Frame, Pen, Point, SMALL, TITLE, text_width};
pub(crate) use drawing::Drawing;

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
pub(crate) fn all(analysis: &Analysis, study_name: &str, size: Option<PlotSize>) -> Vec<Drawing> {
    type MakePlot = for<'a> fn(&'a Analysis<'a>) -> Plot<'a>;
    let draw = |plot: MakePlot| plot(analysis).drawing(study_name, size);
    let plots: [MakePlot; 5] = [
        |analysis| band::plot(&analysis.capability),
        |analysis| band_detail::plot(&analysis.capability),
        heat::plot,
        deaths::plot,
        coincidence::plot,
    ];
    plots.into_par_iter().map(draw).collect()
}

impl Plot<'_> {
    pub fn files(&self, study_name: &str, size: Option<PlotSize>) -> Result<[File; 2]> {
        let drawing = self.drawing(study_name, size);
        Ok([(drawing.png_name(), drawing.png()?), (drawing.svg_name(), drawing.svg.into_bytes())])
    }

    fn drawing(&self, study_name: &str, size: Option<PlotSize>) -> Drawing {
        Drawing { name: self.name, svg: self.svg(study_name, size) }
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

/// The room that the longest of these needs.
pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>, pen: Pen) -> f64 {
    texts.into_iter().map(|text| text_width(text.as_ref(), pen)).fold(0.0, f64::max)
}

/// The weakest comes first, as in the band's plot.
fn models_by_capability<'a>(analysis: &'a Analysis<'a>) -> Vec<&'a Cell<'a>> {
    let place = |cell: &&Cell| {
        let label = GroupLabel::Model(&cell.first().model);
        analysis.capability.by_model.iter().position(|group| group.label == label)
    };
    analysis.models.iter().sorted_by_cached_key(place).collect()
}

fn model_name(model: &Cell) -> String {
    label(&model.first().model, 48)
}
