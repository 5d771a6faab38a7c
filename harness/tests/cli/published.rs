//! Two outside studies' figures, from their own data. docs/measurements.md says where that comes from.

use std::path::PathBuf;

use crate::lab::{Lab, Row, Run};

fn analyze(study: &str, by: &str) -> Run {
    let studies =
        PathBuf::from(std::env::var_os("NXLAB_PUBLISHED").expect("NXLAB_PUBLISHED names the studies' folder"));
    let lab = Lab::new();
    let study = studies.join(study).canonicalize().expect("the study is in NXLAB_PUBLISHED");
    lab.finish(lab.command(&format!("analyze --by {by}")).arg(study))
}

/// The figures are published to seven decimals or ten digits.
#[track_caller]
fn reproduces(row: &Row, published: &[(&str, f64)]) {
    for &(column, figure) in published {
        let found: f64 = row[column].parse().unwrap();
        assert!((found - figure).abs() <= 5.1e-8 + 5e-10 * figure, "{column} is {found}, and not {figure}");
    }
}

fn row(run: &Run, table: &str, column: &str, label: &str) -> Row {
    run.table(table).into_iter().find(|row| row[column] == label).unwrap()
}

#[test]
#[ignore = "needs the study's data"]
fn knight_leveson_redux() {
    let whole = analyze("knight-leveson-redux", "problem");
    let (test, cell) = (&whole.table("independence.csv")[0], &whole.table("cells.csv")[0]);
    reproduces(
        test,
        &[("live", 48.0), ("inputs", 1e6), ("coincident", 429.0), ("expected", 115.359_399_5), ("z", 29.203_226_4)],
    );
    reproduces(test, &[("mean_failures", 387.4375), ("units", 17296.0), ("units_without_failure", 11844.0)]);
    reproduces(test, &[("mean_unit_failures", 130.988_321_1)]);
    reproduces(cell, &[("attempts", 69.0), ("dead_rate", 0.304_347_8), ("defective_share", 0.4375)]);
    assert_eq!(cell["lambda"], "0.0003874375");
    assert_eq!(whole.table("models.csv").len(), 23);
    let needing_outputs = "disagreement flagged no_majority silent catch_rate false_alarm coverage caught";
    assert_eq!(whole.rows("cells.csv", needing_outputs), ["- - - - - - - -"]);

    let by_language = analyze("knight-leveson-redux", "language");
    for (language, live, expected, z) in [
        ("rust", 17.0, 4.907_475_7, 186.925_854_6),
        ("python", 18.0, 23.969_006_7, 80.688_447_1),
        ("pascal", 13.0, 2.701_177_5, 253.296_509_1),
    ] {
        let published = [("live", live), ("coincident", 419.0), ("expected", expected), ("z", z)];
        reproduces(&row(&by_language, "independence.csv", "language", language), &published);
    }
}

#[test]
#[ignore = "needs the study's data"]
fn nx_qwen7b() {
    reproduces(
        &row(&analyze("nx-qwen7b", "condition"), "cells.csv", "condition", "baseline"),
        &[("lambda", 0.087_146_0)],
    );
    let whole = analyze("nx-qwen7b", "problem");
    let cell = &whole.table("cells.csv")[0];
    reproduces(cell, &[("attempts", 16.0), ("dead_rate", 0.4375), ("false_alarm", 0.857_142_9), ("catch_rate", 1.0)]);
    assert!(cell["notes"].contains("catch_rate and coverage are 1 by construction"));
    let percent = |column: &str| (100.0 * cell[column].parse::<f64>().unwrap()).round();
    assert_eq!([percent("dead_rate_lo"), percent("dead_rate_hi")], [20.0, 70.0]);
    assert_eq!(whole.rows("independence.csv", "live inputs units"), ["9 306 84"]);
    assert_eq!(row(&whole, "deaths.csv", "cause", "missing_dependency")["dead"], "6");

    assert_eq!(whole.column("units.csv", "live"), ["1", "2", "2", "1"]);
    let usable: Vec<Row> = whole.table("units.csv").into_iter().filter(|unit| !unit["flagged"].is_empty()).collect();
    let mean = usable.iter().map(|unit| unit["flagged"].parse::<f64>().unwrap()).sum::<f64>() / usable.len() as f64;
    assert!((mean - 0.130_719_0).abs() < 5e-8, "{mean}");
    for unit in usable {
        assert_eq!(unit["flagged"], unit["majority_wrong"]);
        assert!(unit["notes"].contains("no false alarms holds by construction"));
    }
}
