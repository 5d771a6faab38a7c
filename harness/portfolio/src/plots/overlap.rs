//! `overlap`: the cosine of each pair of practices.

use nxlab_core::text::word;
use nxlab_report::plots::canvas::{BODY, Canvas, Frame, SMALL};
use nxlab_report::plots::heat::colour;
use plotters::style::{BLACK, WHITE};

use super::{Plot, widest};
use crate::advice::wording::eigenvalues;
use crate::portfolio::SolvedPortfolio;

const CELL_WIDTH: f64 = 36.0;
const CELL_HEIGHT: f64 = 26.0;
const LABEL_GAP: f64 = 8.0;

pub fn plot(portfolio: &SolvedPortfolio) -> Plot<'_> {
    let overlap = &portfolio.overlap;
    let mut names = Vec::new();
    for (number, verdict) in (1..).zip(&portfolio.practices) {
        let star = if verdict.chosen { "* " } else { "" };
        names.push(format!("{star}{} ({number})", verdict.id));
    }
    let mut caption = vec![format!(
        "Each tile is the cosine of two practices' coverage, weighted by risk: at 1 they cover the same, and at 0 nothing in \
         common. * is chosen. A gap is a practice that covers no known risk. The figures are {}.",
        word(portfolio.catalogue_source)
    )];
    if let Some(rank) = overlap.effective_rank {
        caption.push(format!("The effective rank is {rank}, of the eigenvalues {}.", eigenvalues(overlap)));
    }
    let width = widest(&names, BODY) + LABEL_GAP + CELL_WIDTH * names.len() as f64;
    let height = CELL_HEIGHT * (names.len() + 1) as f64;
    Plot {
        name: "overlap",
        title: "How the practices overlap",
        caption,
        body: (width, height),
        draw: Box::new(move |canvas, frame| draw(canvas, frame, &names, &overlap.cosines)),
    }
}

fn draw(canvas: &Canvas, frame: Frame, names: &[String], cosines: &[Vec<Option<f64>>]) {
    let grid = frame.inset(widest(names, BODY) + LABEL_GAP, CELL_HEIGHT, 0.0, 0.0);
    let count = names.len();
    for (practice, name) in names.iter().enumerate() {
        let row = grid.row(practice, count);
        let (_, y) = row.centre();
        let (x, _) = grid.column(practice, count).centre();
        canvas.text((grid.left - LABEL_GAP, y), name, BODY.ending());
        canvas.text((x, grid.top - 11.0), &(practice + 1).to_string(), BODY.centred());
        for (other, &cosine) in cosines[practice].iter().enumerate() {
            if let Some(cosine) = cosine {
                draw_tile(canvas, row.column(other, count).inset(1.0, 1.0, 1.0, 1.0), cosine);
            }
        }
    }
}

fn draw_tile(canvas: &Canvas, tile: Frame, cosine: f64) {
    // The squared cosine is the share of one practice that lies along the other.
    let darkness = cosine * cosine;
    let text_colour = if darkness > 0.58 { WHITE } else { BLACK };
    canvas.fill(tile, colour(darkness));
    canvas.text(tile.centre(), &format!("{cosine:.2}"), SMALL.coloured(text_colour).centred());
}
