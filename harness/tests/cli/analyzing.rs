//! `nxlab analyze`: grouping, optional columns, formats, and where it writes.

use polars_core::prelude::DataType;
use polars_io::prelude::{ParquetReader, SerReader};
use serde_json::{Value, json};

use crate::lab::{Lab, five_attempts};
use crate::matrix::versions;

fn two_problems() -> Lab {
    Lab::of(
        "problem,model,agent,shift",
        &[
            versions("p,m,=cli,day", "a. a. .."),
            versions("q,m,=cli,day", ".... x..."),
            versions("q,m,=cli,night", "DDDD"),
        ],
    )
}

#[test]
fn a_run_folder_gives_that_runs_tables_and_plots_again() {
    let lab = five_attempts();
    let run = lab.set("n", 2).run_with("--out m --fault-hours 7 --k 2");
    let again = lab.analyze("");
    for file in run.tables().iter().map(String::as_str).chain(["plots/capability-band.svg"]) {
        assert_eq!(run.read(file), again.read(file));
    }
    assert_eq!(again.rows("band.csv", "n fault_hours"), ["2 7"]);
    assert_eq!(lab.analyze("--n 4").rows("band.csv", "n fault_hours"), ["4 7"]);
    lab.nxlab("analyze m --out m").expect(2, &["holds a run"]);
}

#[test]
fn by_regroups_on_any_column_and_units_stay_within_a_problem() {
    let lab = two_problems();
    let pooled = lab.analyze("--by agent --n 2");
    let columns = "problems problems_measured attempts dead_rate lambda silent pass_at_1 pass_at_5";
    assert_eq!(pooled.rows("cells.csv", columns), ["2 2 6 0.1666666667 0.2291666667 0.08333333333 0.3333333333 -"]);
    assert_eq!(pooled.rows("independence.csv", "problem live units"), ["p 3 3", "q 2 1"]);
    assert_eq!(
        lab.analyze("--by shift,Problem").rows("cells.csv", "shift problem live"),
        ["day p 3", "day q 2", "night q 0"]
    );
    lab.nxlab("analyze m --by modle").expect(2, &["no column `modle`", "did you mean `model`"]);
    lab.nxlab("analyze m --n 1").expect(2, &["from 2 to 64"]);
    lab.edit("m/versions.csv", "shift", "lambda").nxlab("analyze m --by lambda").expect(2, &["also a figure"]);
}

#[test]
fn extra_columns_pass_through_as_text() {
    let analysis = two_problems().analyze("");
    assert_eq!(analysis.column("versions.csv", "shift")[5], "night");
    assert_eq!(analysis.column("cells.csv", "agent"), ["'=cli", "'=cli"]);
    assert!(!analysis.table("cells.csv")[0].contains_key("shift"), "it has two values in a cell");
}

#[test]
fn without_outputs_only_the_figures_that_need_them_are_empty() {
    let lab = Lab::of("problem", &[versions("p", "a. a. .b")]);
    let with = lab.analyze("");
    lab.write("m/failures.csv", "version,input\nv0,0\nv1,0\nv2,1\n");
    let without = lab.analyze("");
    let whole = &with.table("cells.csv")[0];
    let needing = "disagreement flagged no_majority silent catch_rate false_alarm coverage caught";
    for (column, field) in &without.table("cells.csv")[0] {
        let needs_outputs = needing.split(' ').any(|figure| column.starts_with(figure));
        match column.as_str() {
            "notes" => assert!(field.contains("outputs were not recorded")),
            _ => assert_eq!(field, if needs_outputs { "" } else { &whole[column] }, "{column}"),
        }
    }
    assert_eq!(without.read("independence.csv"), with.read("independence.csv"));
    assert_eq!(without.rows("c_res.csv", "discards rulings c_res"), ["0 - -"]);
}

#[test]
fn a_missing_output_is_not_taken_for_agreement() {
    let lab = Lab::of("problem", &[versions("p", "a. a. a."), versions("q", "a. a. a.")]);
    let analysis = lab.edit("m/failures.csv", "v1,0,wrong,a", "v1,0,wrong,").analyze("");
    assert_eq!(analysis.rows("cells.csv", "lambda silent"), ["0.5 -", "0.5 0.5"]);
    analysis.exit.expect(0, &["failures.csv:3: a wrong answer has no output"]);
}

#[test]
fn fixed_units_vote_among_their_live_members() {
    let parts =
        [versions("p,1", "a. a. a."), versions("p,2", "ab .. DD"), versions("p,3", "a. DD"), versions("p,", "..")];
    let analysis = Lab::of("problem,unit", &parts).analyze("");
    let rows = analysis.rows("units.csv", "unit attempts live flagged majority_wrong");
    assert_eq!(rows, ["1 3 3 0 0.5", "2 3 2 1 1", "3 2 1 - -"]);
    assert!(analysis.column("units.csv", "notes")[1].contains("no false alarms holds by construction"));
}

#[test]
fn sampled_units_are_noted_seeded_and_close_to_the_truth() {
    let lab = Lab::of("problem", &[versions("p", &"a. .. ".repeat(30))]);
    let [first, again, other] =
        ["", "", "--seed 2"].map(|seed| lab.analyze(&format!("--n 5 {seed}")).table("independence.csv"));
    assert!(first == again && first[0]["units_without_failure"] != other[0]["units_without_failure"]);
    assert!(first[0]["notes"].contains("100000 sampled units, with seed 1"));
    assert_eq!(first[0]["units"], "5461512");
    assert!((first[0]["units_without_failure"].parse::<f64>().unwrap() / 5_461_512.0 - 0.5).abs() < 0.01);
}

#[test]
fn parquet_and_json_hold_the_same_figures_with_null_for_undefined() {
    let lab = two_problems();
    let analysis = lab.analyze("--parquet");
    let tables = analysis.folder.read_dir().unwrap().map(|file| file.unwrap().path());
    for csv in tables.filter(|path| path.extension().is_some_and(|extension| extension == "csv")) {
        let frame = ParquetReader::new(std::fs::File::open(csv.with_extension("parquet")).unwrap()).finish().unwrap();
        let rows = analysis.table(csv.file_name().unwrap().to_str().unwrap());
        assert_eq!(frame.height(), rows.len());
        for column in frame.columns().iter().filter(|column| column.dtype() == &DataType::Float64) {
            let written = rows.iter().map(|row| row[column.name().as_str()].parse().ok());
            assert!(column.f64().unwrap().iter().eq(written), "{csv:?}, {}", column.name());
        }
        if csv.ends_with("cells.csv") {
            let types = ["problem", "live", "catch_rate"].map(|name| frame.column(name).unwrap().dtype().clone());
            assert_eq!(types, [DataType::String, DataType::Int64, DataType::Float64]);
            assert_eq!(frame.column("agent").unwrap().str().unwrap().get(0), Some("=cli"));
        }
    }
    let printed: Value = serde_json::from_str(&lab.nxlab("analyze m --json").stdout).unwrap();
    let cell = &printed["cells"][1];
    assert_eq!([&cell["lambda"], &cell["live"], cell.get("silent").unwrap()], [&json!(0.125), &json!(2), &Value::Null]);
}

#[test]
fn only_an_earlier_analysis_is_replaced() {
    let lab = two_problems();
    assert_ne!(lab.analyze("").folder, lab.analyze("").folder);
    lab.write("out/mine.txt", "mine").analyze("--out out --parquet");
    assert_eq!(lab.analyze("--out out --by model").table("cells.csv").len(), 1);
    assert!(!lab.path("out/cells.parquet").exists() && lab.read("out/mine.txt") == "mine");
    lab.write("theirs/cells.csv", "theirs")
        .nxlab("analyze m --out theirs")
        .expect(2, &["theirs/cells.csv", "not overwritten"]);
    assert_eq!(lab.path("theirs").read_dir().unwrap().count(), 1);

    let facts = lab.read("m/versions.csv");
    (0..2).for_each(|_| drop(lab.analyze("--out m")));
    assert_eq!(lab.read("m/versions.csv"), facts);
}
