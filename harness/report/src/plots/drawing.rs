//! A plot that has been drawn as SVG, and its PNG.

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use resvg::{tiny_skia, usvg};

/// A text takes kilobytes once it is laid out, and a heat map may have tens of thousands.
const TEXTS_AT_ONCE: usize = 1000;

pub(crate) struct Drawing {
    pub name: &'static str,
    /// The root's opening tag is the first line. The marks follow it, and none is within another.
    pub svg: String,
}

impl Drawing {
    pub fn svg_name(&self) -> String {
        format!("plots/{}.svg", self.name)
    }

    pub fn png_name(&self) -> String {
        format!("plots/{}.png", self.name)
    }

    /// It is drawn with an embedded font, so that it is the same on any machine.
    pub fn png(&self) -> Result<Vec<u8>> {
        let fonts = usvg::FontdbResolver::new(|| {
            let mut fonts = usvg::fontdb::Database::new();
            fonts.load_font_data(dejavu::sans::regular().to_vec());
            fonts.load_font_data(dejavu::sans::bold().to_vec());
            fonts
        });
        let resolvers = usvg::Resolvers { font: &fonts, ..usvg::Resolvers::default() };
        let read = |svg: String| usvg::Tree::from_str(&svg, &usvg::Options::default(), &resolvers);
        let mut trees = self.layers().map(|layer| read(layer).doing("read a plot back"));
        let first = trees.next().expect("a drawing has a layer")?;
        let size = first.size().to_int_size();
        let mut image = tiny_skia::Pixmap::new(size.width(), size.height())
            .ok_or_else(|| Error::lab("a plot is too large to draw", "give a smaller --plot-size"))?;
        image.fill(tiny_skia::Color::WHITE);
        for tree in std::iter::once(Ok(first)).chain(trees) {
            resvg::render(&tree?, tiny_skia::Transform::identity(), &mut image.as_mut());
        }
        encode_opaque(&image).doing("encode a plot as PNG")
    }

    /// Divides the marks among documents, which give the same picture when each is drawn over the last.
    fn layers(&self) -> impl Iterator<Item = String> {
        let (root, rest) = self.svg.split_once('\n').expect("the root's tag has a line of its own");
        let marks = rest.trim_end().trim_end_matches("</svg>");
        let texts = marks.match_indices("<text ").map(|(start, _)| start);
        let cuts = texts.step_by(TEXTS_AT_ONCE).skip(1);
        let bounds = std::iter::once(0).chain(cuts).chain([marks.len()]);
        bounds.tuple_windows().map(move |(start, end)| format!("{root}\n{}</svg>", &marks[start..end]))
    }
}

/// tiny-skia's own encoder copies the image first, which only one with transparent pixels needs.
fn encode_opaque(image: &tiny_skia::Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(image.data())?;
    Ok(bytes)
}
