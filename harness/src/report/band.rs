//! `plots/capability-band.svg`: λ, dead rate and catch rate against model rank.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::summary::rounded;
use crate::error::{Doing, Result};
use crate::measure::{Cell, Figures};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

const INK: RGBColor = RGBColor(0x1f, 0x4e, 0x79);
const GREY: RGBColor = RGBColor(0x60, 0x60, 0x60);
const RULE: RGBColor = RGBColor(0xe2, 0xe2, 0xe2);
const PANEL_HEIGHT: u32 = 210;
const REMARK_HEIGHT: u32 = 22;
const HEAD_HEIGHT: u32 = 44;
const FOOT_HEIGHT: u32 = 130;
const MARGIN: u32 = 20;
const AXIS_WIDTH: u32 = 40;
/// A little under 0, so that a point at 0 is drawn whole.
const FLOOR: f64 = -0.06;

struct Panel {
    title: String,
    value: fn(&Figures) -> Option<f64>,
    /// What the value rests on, or why there is none.
    remark: fn(&Figures) -> String,
}

fn font(size: u32, colour: &RGBColor, align: HPos) -> TextStyle<'_> {
    ("sans-serif", size).into_font().color(colour).pos(Pos::new(align, VPos::Center))
}

/// `models` are in order of rank.
pub fn capability_band(experiment: &str, models: &[Cell]) -> Result<String> {
    let longest_name = models.iter().map(|cell| cell.first.model.chars().count()).max().unwrap_or(0) as u32;
    let width = (2 * MARGIN + AXIS_WIDTH + models.len() as u32 * (8 * longest_name).max(150)).max(720);
    let mut svg = String::new();
    let page =
        SVGBackend::with_string(&mut svg, (width, HEAD_HEIGHT + 3 * PANEL_HEIGHT + FOOT_HEIGHT)).into_drawing_area();
    draw_page(&page, experiment, models).doing("draw the capability band")?;
    drop(page);
    Ok(svg)
}

fn panels(n: usize) -> [Panel; 3] {
    [
        Panel {
            title: "λ among live versions: share of inputs failed".to_owned(),
            value: |figures| figures.lambda,
            remark: |figures| match figures.live {
                0 => "no live version".to_owned(),
                live => format!("{live} live, {} of {} problems", figures.problems_measured, figures.problems),
            },
        },
        Panel {
            title: "Dead rate: share of attempts that don't build, or rarely return a value".to_owned(),
            value: |figures| Some(figures.dead_rate),
            remark: |figures| format!("{} of {}", figures.attempts - figures.live, figures.attempts),
        },
        Panel {
            title: format!("Catch rate: share of lost votes that a unit of {n} flags"),
            value: |figures| figures.catch_rate,
            remark: |figures| {
                match (figures.flagged, figures.catch_rate) {
                    (None, _) => "too few live for a unit",
                    (_, None) => "no vote lost",
                    _ if figures.never_silent_by_construction => "by construction",
                    _ => "",
                }
                .to_owned()
            },
        },
    ]
}

fn draw_page(page: &Area, experiment: &str, models: &[Cell]) -> Drawn {
    page.fill(&WHITE)?;
    page.draw_text(
        &format!("Failure, death and detection against model rank: {experiment}"),
        &font(22, &BLACK, HPos::Left),
        (MARGIN as i32, 26),
    )?;
    let (body, foot) = page.margin(HEAD_HEIGHT, 0, MARGIN, MARGIN).split_vertically(3 * PANEL_HEIGHT);
    for (area, panel) in body.split_evenly((3, 1)).iter().zip(panels(models[0].figures.n)) {
        draw_panel(area, &panel, models)?;
    }
    let names = foot.margin(0, 0, AXIS_WIDTH, 0);
    for (area, cell) in names.split_evenly((1, models.len())).iter().zip(models) {
        let centre = area.dim_in_pixel().0 as i32 / 2;
        area.draw_text(&cell.first.model, &font(16, &BLACK, HPos::Center), (centre, 16))?;
        area.draw_text(
            &cell.first.rank.map_or("no rank".to_owned(), |rank| format!("rank {rank}")),
            &font(14, &GREY, HPos::Center),
            (centre, 34),
        )?;
    }
    let captions = [
        "Point estimates without intervals: they don't show whether a band exists. A gap is an undefined figure.",
        "Problems have equal weight. λ covers only problems with a live version, which flatters a weak model.",
        "The values are in models.csv.",
    ];
    (0..)
        .zip(captions)
        .try_for_each(|(line, caption)| foot.draw_text(caption, &font(15, &GREY, HPos::Left), (0, 72 + 18 * line)))
}

fn draw_panel(area: &Area, panel: &Panel, models: &[Cell]) -> Drawn {
    area.draw_text(&panel.title, &font(17, &BLACK, HPos::Left), (0, 20))?;
    let right = models.len() as f64 - 0.5;
    let mut chart = ChartBuilder::on(area)
        .margin_top(42)
        .margin_bottom(REMARK_HEIGHT)
        .y_label_area_size(AXIS_WIDTH)
        .build_cartesian_2d(-0.5..right, FLOOR..1.14)?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .y_labels(6)
        .max_light_lines(0)
        .bold_line_style(RULE)
        .axis_style(GREY)
        .label_style(("sans-serif", 14))
        .draw()?;
    let points: Vec<Option<(f64, f64)>> =
        (0..).zip(models).map(|(x, cell)| Some((f64::from(x), (panel.value)(&cell.figures)?))).collect();
    for ((x, cell), point) in (0..).zip(models).zip(&points) {
        let x = f64::from(x);
        let value = match *point {
            Some((_, y)) => EmptyElement::at((x, y)) + Text::new(rounded(y), (10, -9), font(15, &BLACK, HPos::Left)),
            None => {
                EmptyElement::at((x, 0.5)) + Text::new("undefined".to_owned(), (0, 0), font(15, &GREY, HPos::Center))
            }
        };
        chart.plotting_area().draw(&value)?;
        let (centre, bottom) = chart.backend_coord(&(x, FLOOR));
        let (left, top) = area.get_base_pixel();
        let below = (centre - left, bottom - top + REMARK_HEIGHT as i32 / 2);
        area.draw_text(&(panel.remark)(&cell.figures), &font(13, &GREY, HPos::Center), below)?;
    }
    chart.draw_series(points.iter().flatten().map(|&point| Circle::new(point, 5, INK.filled())))?;
    Ok(())
}
