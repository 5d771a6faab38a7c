//! The plots' files, sizes, gaps and text.

use itertools::Itertools;
use resvg::tiny_skia::Pixmap;
use resvg::usvg::roxmltree::Document;

use crate::lab::Lab;
use crate::matrix::versions;

const PLOTS: [&str; 5] =
    ["capability-band", "capability-detail", "lambda-heat-map", "causes-of-death", "coincident-failures"];

fn texts(svg: &str) -> Vec<String> {
    let page = Document::parse(svg).unwrap();
    page.descendants()
        .filter(|node| node.has_tag_name("text"))
        .map(|node| node.text().unwrap().trim().to_owned())
        .collect()
}

#[test]
fn every_plot_comes_in_both_formats_at_the_size_asked_for() {
    let lab = Lab::of("problem", &[versions("p", "a... a..b .... DDDD")]);
    let analysis = lab.analyze("--plot-size 900x700");
    for plot in PLOTS {
        assert!(analysis.read(&format!("plots/{plot}.svg")).starts_with("<svg width=\"900\" height=\"700\""));
        let image = Pixmap::load_png(analysis.folder.join(format!("plots/{plot}.png"))).unwrap();
        assert_eq!((image.width(), image.height()), (900, 700));
        assert!(image.pixels()[..900 * 30].iter().any(|pixel| pixel.red() < 100), "{plot} has no title");
    }
    lab.nxlab("analyze m --plot-size 90000x700").expect(2, &["from 200 to 10000"]);
}

#[test]
fn undefined_is_a_gap_and_zero_is_drawn() {
    let [flawless, dead] =
        [".. .. ..", "DD DD DD"].map(|answers| Lab::of("problem", &[versions("p", answers)]).analyze(""));
    let markers = |svg: String| svg.matches("<circle").count();
    // Four figures, and the two circles of a hollow mark.
    assert_eq!([&flawless, &dead].map(|it| markers(it.read("plots/capability-detail.svg"))), [6, 0]);
    let tiles = |svg: String| svg.matches("<rect").count();
    assert_eq!(tiles(flawless.read("plots/lambda-heat-map.svg")), tiles(dead.read("plots/lambda-heat-map.svg")) + 1);
    assert!(texts(&flawless.read("plots/lambda-heat-map.svg")).contains(&"0–0.71".to_owned()));
}

#[test]
fn the_band_states_its_assumptions() {
    let analysis = Lab::of("problem", &[versions("p", "a. .. ..")]).analyze("--fault-hours 4.5 --ruling-minutes 7");
    let said = texts(&analysis.read("plots/capability-band.svg")).join(" ");
    assert!(said.contains("Assumed: a ruling takes 7 min, a discard 2 min, and an escaped fault costs 4.5 h."));
}

#[test]
fn no_plot_outgrows_a_page_at_500_problems_and_16_models() {
    let cell = |(problem, model): (usize, usize)| {
        let answers = if problem % 17 > model { "a. .b .. DD" } else { ".. .. .. .." };
        versions(&format!("problem-{problem},a-model-with-number-{model}"), answers)
    };
    let analysis = Lab::of("problem,model", &(0..500).cartesian_product(0..16).map(cell).collect_vec()).analyze("");
    for plot in PLOTS {
        let image = Pixmap::load_png(analysis.folder.join(format!("plots/{plot}.png"))).unwrap();
        assert!(image.width() <= 2000 && image.height() <= 1400, "{plot}: {} by {}", image.width(), image.height());
    }
    let band = texts(&analysis.read("plots/capability-band.svg"));
    let caption = &band[band.len() - 2..];
    assert!(caption[0].starts_with("A model writes") && caption[1].starts_with("Assumed:"), "{caption:?}");
}

#[test]
fn a_users_label_stays_text() {
    let name = "<script>&\u{1b}[2J\u{ffff}";
    let analysis = Lab::of("problem,model", &[versions(&format!("{name},{name}"), "a... a..b DDDD")]).analyze("");
    for plot in PLOTS {
        assert!(texts(&analysis.read(&format!("plots/{plot}.svg"))).concat().contains("<script>&"), "{plot}");
    }
    assert!(!analysis.exit.stdout.contains('\u{1b}'));
}
