//! `overlap`: the cosine of each pair of practices.

use itertools::Itertools;
use nxlab_core::text::word;
use nxlab_report::plots::canvas::{BODY, Canvas, Frame, SMALL};
use nxlab_report::plots::heat::colour;
use nxlab_report::prose::digits;
use plotters::style::{BLACK, WHITE};

use super::{Plot, widest};
use crate::Portfolio;

const CELL_WIDTH: f64 = 36.0;
const CELL_HEIGHT: f64 = 26.0;

pub fn plot(portfolio: &Portfolio) -> Plot<'_> {
    let overlap = &portfolio.overlap;
    let names = portfolio
        .practices
        .iter()
        .zip(1..)
        .map(|(it, number)| format!("{}{} ({number})", if it.chosen { "* " } else { "" }, it.id));
    let names = names.collect_vec();
    let rank = overlap.effective_rank.map(|rank| {
        let eigenvalues =
            overlap.eigenvalues.iter().filter(|&&value| value > 0.0).map(|&value| digits(value, 2)).join(", ");
        format!("The effective rank is {rank}, of the eigenvalues {eigenvalues}.")
    });
    let caption = format!(
        "Each tile is the cosine of two practices' coverage, weighted by risk: at 1 they cover the same, and at 0 nothing in \
         common. * is chosen. A gap is a practice that covers no known risk. The figures are {}.",
        word(portfolio.catalogue_source)
    );
    Plot {
        name: "overlap",
        title: "How the practices overlap",
        caption: [caption].into_iter().chain(rank).collect(),
        body: (widest(&names, BODY) + 8.0 + CELL_WIDTH * names.len() as f64, CELL_HEIGHT * (names.len() + 1) as f64),
        draw: Box::new(move |canvas, frame| draw(canvas, frame, &names, &overlap.cosines)),
    }
}

fn draw(canvas: &Canvas, frame: Frame, names: &[String], cosines: &[Vec<Option<f64>>]) {
    let (grid, count) = (frame.inset(widest(names, BODY) + 8.0, CELL_HEIGHT, 0.0, 0.0), names.len());
    for (at, name) in names.iter().enumerate() {
        canvas.text((grid.left - 8.0, grid.row(at, count).centre().1), name, BODY.ending());
        canvas.text((grid.column(at, count).centre().0, grid.top - 11.0), &(at + 1).to_string(), BODY.centred());
        for (other, cosine) in cosines[at].iter().enumerate().filter_map(|(other, &cosine)| Some((other, cosine?))) {
            let tile = grid.row(at, count).column(other, count).inset(1.0, 1.0, 1.0, 1.0);
            // Squared, it is the share of one that lies along the other.
            let darkness = cosine * cosine;
            canvas.fill(tile, colour(darkness));
            canvas.text(
                tile.centre(),
                &format!("{cosine:.2}"),
                SMALL.coloured(if darkness > 0.58 { WHITE } else { BLACK }).centred(),
            );
        }
    }
}
