//! Costs, net hours, units of mixed origin and of each size, and disagreement as a stand-in.

use crate::lab::Lab;
use crate::matrix::{Sketch, versions};

#[test]
fn costs_are_as_worked_out_by_hand() {
    // The four triples split in 1, 1, 2 and 2 ways.
    let lab = Lab::of("problem,model", &[versions("p,m", "a. a. .. .x DD"), versions("p,dead", "DD DD DD")]);
    let analysis = lab.analyze("");
    assert_eq!(
        analysis.rows("c_res.csv", "practice caught rulings discards c_res break_even_hours"),
        ["n-version 0.75 1.5 0.75 0.275 0.3666666667", "n-version - - - - -"]
    );
    assert!(analysis.column("c_res.csv", "notes")[1].starts_with("infeasible"));
    assert_eq!(analysis.rows("band.csv", "net_hours no_fault_free_member lambda"), ["1.975 0.25 0.375", "- - -"]);
    assert_eq!(analysis.rows("lambda.csv", "live dead_rate defective_share"), ["4 0.2 0.75", "0 1 -"]);
    let dearer = lab.analyze("--ruling-minutes 60 --discard-minutes 20 --fault-hours 4");
    assert_eq!(dearer.rows("band.csv", "c_res net_hours")[0], "1.75 1.25");
    lab.nxlab("analyze m --fault-hours -1").expect(2, &["a number from 0"]);
}

#[test]
fn a_gain_from_units_with_no_version_to_keep_is_marked() {
    let analyze = |answers: &str| Lab::of("problem,model", &[versions("p,m", &answers.repeat(8))]).analyze("");
    let (hollow, sound) = (analyze("a.. .b. ..c "), analyze("a.. .b. ... "));
    assert_eq!([&hollow, &sound].map(|analysis| analysis.column("band.csv", "state").concat()), ["pays", "pays"]);
    assert!(hollow.column("c_res.csv", "notes")[0].contains("no fault-free version"));
    assert!(!sound.column("c_res.csv", "notes")[0].contains("fault-free"));
}

fn ladder(copies: usize) -> Lab {
    let model = |labels, answers: &str| versions(labels, &answers.repeat(copies));
    let models =
        [model("p,strong,3", ".. .. .. DD "), model("p,weak,1", "DD DD DD DD "), model("p,middling,2", "x. .. .x .. ")];
    Lab::of("problem,model,rank", &models)
}

#[test]
fn a_band_is_claimed_only_where_the_intervals_show_it() {
    let lab = ladder(100);
    let clear = lab.analyze("--fault-hours 1");
    assert_eq!(clear.rows("band.csv", "model state"), ["weak doesn't pay", "middling pays", "strong doesn't pay"]);
    let range = &clear.table("band_ranges.csv")[0];
    let hours = |column: &str| range[column].parse::<f64>().unwrap();
    assert!([hours("estimated_from_hours"), hours("shown_from_hours"), 1.0, hours("shown_to_hours")].is_sorted());
    assert_eq!([&range["verdict"], &range["estimated_to_hours"]], ["band", ""]);

    assert_eq!(lab.analyze("--fault-hours 0.1").column("band_ranges.csv", "verdict"), ["no band"]);
    let few = ladder(1).analyze("--fault-hours 1");
    assert_eq!(few.rows("band_ranges.csv", "verdict shown_from_hours"), ["too few to tell -"]);
}

#[test]
fn a_model_that_fills_no_unit_loses_only_once_its_discards_are_shown_to_cost_more_than_a_fault() {
    let state = |live: &str, dead: usize| {
        let lab = Lab::of("problem,model", &[versions("p,m", &format!("{live}{}", "D ".repeat(dead)))]);
        lab.analyze("").column("band.csv", "state").concat()
    };
    assert_eq!([state("", 3), state("", 112), state(". ", 110)], ["undetermined"; 3]);
    assert_eq!([state("", 113), state(". ", 300)], ["doesn't pay"; 2]);
}

#[test]
fn sources_that_differ_in_two_ways_are_marked_in_the_terminal() {
    let lab = Lab::of("problem,model,language", &[versions("p,a,r", "a a ."), versions("p,b,s", "b b .")]);
    let said = lab.analyze("--details").said().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(said.contains("but too few versions share a model, so that differs too"), "{said}");
}

#[test]
fn mixing_helps_only_where_sources_go_wrong_in_their_own_ways() {
    // Each model has a wrong answer of its own, whatever the language.
    let source =
        |(model, language)| versions(&format!("p,{model},{language}"), &format!("{model}. {model}. {model}. .. "));
    let sources: Vec<Sketch> =
        ["a", "b", "c"].into_iter().flat_map(|model| [(model, "r"), (model, "s")]).map(source).collect();
    let analysis = Lab::of("problem,model,language", &sources).analyze("--details");
    let rows = analysis.rows("mixed.csv", "across problem n figure single mixed verdict");
    for row in [
        "model - 3 silent 0.125 0 mixed is lower",
        "model - 3 all_wrong 0.125 0.2109375 no clear difference",
        "language - 2 silent 0.25 0.28125 no clear difference",
        "framing - - silent - - -",
    ] {
        assert!(rows.contains(&row.to_owned()), "no `{row}` in {rows:#?}");
    }
    assert!(analysis.said().contains("3 different models agrees on a wrong answer for 0% of inputs, against 12.5%"));
}

#[test]
fn each_size_of_unit_is_measured_wherever_it_forms_and_on_the_problems_that_all_share() {
    let analysis =
        Lab::of("problem,model", &[versions("p,m", "a a a a ."), versions("q,m", "a a")]).analyze("--by model");
    assert_eq!(
        analysis.rows("unit_size.csv", "n problems_measured flagged silent"),
        ["2 2 0.2 0.8", "3 1 0.6 0.4", "4 1 0.8 0.2", "5 1 1 0", "6 0 - -", "7 0 - -"]
    );
    assert_eq!(
        analysis.rows("unit_size.csv", "n problems_common flagged_common silent_common"),
        ["2 1 0.4 0.6", "3 1 0.6 0.4", "4 1 0.8 0.2", "5 1 1 0", "6 0 - -", "7 0 - -"]
    );
}

#[test]
fn disagreement_misses_a_fault_that_every_version_shares() {
    let cells = [
        versions("p", ".... .... ...."),
        versions("q", "a... a... ...."),
        versions("r", "aa.. bb.. ...."),
        versions("s", "aaaa aaaa aaaa"),
    ];
    let analysis = Lab::of("problem", &cells).analyze("--details");
    assert!(analysis.said().contains("exposes 4 of 7 wrong versions, or 57.1% (18–91%)"));
    assert_eq!(
        analysis.rows("stand_in.csv", "figure value sample"),
        [
            "rank_correlation 0.1054092553 4",
            "rank_correlation_if_faulty -0.5 3",
            "blind_cells 0.3333333333 3",
            "exposed_by_pair 0.4285714286 7",
            "exposed_by_unit 0.5714285714 7",
            "exposed_by_cell 0.5714285714 7",
        ]
    );
}
