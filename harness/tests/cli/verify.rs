//! `nxlab verify`.

use std::path::Path;

use serde_json::Value;

use crate::lab::{Lab, REPLIES, RIGHT, five_attempts, on_three};

const VERIFY: &str = "verify results/e";

fn published() -> Lab {
    let lab = Lab::with(&[RIGHT.to_owned(), on_three("return 7;")]);
    lab.run_with("--out results/e");
    lab
}

#[test]
fn an_untouched_result_reproduces() {
    published().nxlab(VERIFY).expect(0, &["reproduces"]);
}

#[test]
fn the_first_differing_cell_is_named() {
    let lab = published();
    lab.edit("results/e/cells.csv", ",0.05,0.05,", ",0.04,0.03,");
    let cell = "cells.csv, line 2 (problem twice, model model, language rust), column lambda: published `0.04`, but the run gives `0.05`";
    lab.nxlab(VERIFY).expect(1, &[cell]);
    let printed: Value = serde_json::from_str(&lab.nxlab("verify results/e --json").stdout).unwrap();
    assert_eq!((printed["verdict"].as_str(), printed["differences"][0].as_str()), (Some("differs"), Some(cell)));
}

#[test]
fn a_missing_row_or_table_is_a_difference() {
    let lab = published();
    lab.edit("results/e/failures.csv", "twice/model/rust/1,3,wrong,7,,\n", "");
    std::fs::remove_file(lab.path("results/e/models.csv")).unwrap();
    lab.nxlab(VERIFY).expect(1, &["failures.csv, line 2", "the published table lacks it", "models.csv is missing"]);
}

#[test]
fn the_experiment_is_really_run_again() {
    let lab = published();
    lab.edit(REPLIES, "return 7", "return 8")
        .nxlab(VERIFY)
        .expect(1, &["column output", "Changed since it was published: replies/model.jsonl"]);
}

#[test]
fn a_difference_on_another_toolchain_is_inconclusive() {
    let lab = published();
    lab.edit("results/e/manifest.json", "\"rust\": \"1.", "\"rust\": \"0.");
    lab.nxlab("verify results/e --no-install").expect(0, &["whose verdicts may differ"]);
    lab.edit("results/e/failures.csv", ",7,", ",8,")
        .nxlab("verify results/e --no-install")
        .expect(3, &["could not be checked"]);
}

#[test]
fn what_is_no_finished_run_of_a_known_format_is_refused() {
    let lab = published();
    lab.nxlab("verify targets").expect(2, &["no manifest.json"]);
    lab.edit("results/e/manifest.json", "\"rust\": \"1.", "\"rustc\": \"1.")
        .nxlab(VERIFY)
        .expect(2, &["names no release of rust"]);
    lab.edit("results/e/manifest.json", "\"finished\": true", "\"finished\": false")
        .nxlab(VERIFY)
        .expect(2, &["not finished"]);
    lab.edit("results/e/manifest.json", "\"format\": 7", "\"format\": 8")
        .nxlab(VERIFY)
        .expect(2, &["format 8", "format 7"]);
}

#[test]
fn intervals_and_calibration_are_checked_under_the_runs_own_assumptions() {
    let lab = five_attempts();
    lab.run_with("--out results/e --ruling-minutes 30 --k 2");
    lab.nxlab(VERIFY).expect(0, &["all 22 tables"]);
    lab.edit("results/e/manifest.json", "\"ruling_minutes\": 30", "\"ruling_minutes\": 20")
        .edit("results/e/lambda.csv", ",0.2,0.005", ",0.2,0.105")
        .nxlab(VERIFY)
        .expect(1, &["column c_res", "column dead_rate_lo"]);
}

#[test]
fn a_run_folder_of_each_older_format_still_verifies_analyzes_and_compares() {
    opens_whole(1, "all 6 tables");
    opens_whole(2, "all 16 tables");
    opens_whole(3, "all 17 tables");
    opens_whole(4, "all 17 tables");
}

/// Commit 0698563 ran its replies: one for each corrected rule, and a last that is simply wrong.
fn judged_by_the_former_rules() -> Lab {
    let lab = Lab::speaking("python");
    let fixture = Path::new("harness/tests/fixtures/former-rules");
    for file in ignore::Walk::new(fixture).flatten().filter(|entry| entry.path().is_file()) {
        lab.write(file.path().strip_prefix(fixture).unwrap().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    lab
}

#[test]
fn each_corrected_rule_that_changes_an_older_run_is_named() {
    let lab = judged_by_the_former_rules();
    let rules = lab.nxlab("verify results/e --json").expect(1, &[]).json()["rules"].take();
    let named =
        rules.as_array().unwrap().iter().map(|it| format!("{} {}", it["rule"], it["versions"]).replace('"', ""));
    let expected = [
        "crash_isolation [twice/model/python/0]",
        "slow_is_not_wrong [twice/model/python/1]",
        "extraction [twice/model/python/2]",
    ];
    assert_eq!(named.collect::<Vec<_>>(), expected);
    lab.edit("results/e/failures.csv", "python/3,3,wrong,7", "python/3,3,wrong,8")
        .nxlab(VERIFY)
        .expect(1, &["Slow is not wrong", "No corrected rule accounts for the change in twice/model/python/3"]);
}

#[test]
fn an_older_shard_is_run_again_only_where_a_corrected_rule_could_matter() {
    let lab = judged_by_the_former_rules();
    let merged = lab.finish(&mut lab.command("merge shard"));
    assert_eq!(merged.verdicts(), ["3 crash panic", "right", "right", "3 wrong 7"]);
    merged.exit.expect(0, &["running 3 of them again"]);
}

fn opens_whole(format: u32, tables: &str) {
    let lab = five_attempts();
    for file in std::fs::read_dir(format!("harness/tests/fixtures/run-format-{format}")).unwrap().map(Result::unwrap) {
        lab.write(&format!("results/e/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
    }
    lab.nxlab(VERIFY).expect(0, &[tables]);
    let (old, new) = (lab.finish(&mut lab.command("analyze results/e")), lab.run_with("--out new"));
    for table in new.tables() {
        let is_of_facts = table == "versions.csv" || table == "failures.csv";
        let expected = if is_of_facts { lab.read(&format!("results/e/{table}")) } else { new.read(&table) };
        assert_eq!(old.read(&table), expected);
    }
    lab.nxlab("compare results/e new").expect(0, &[]);
    let edited = lab.edit("results/e/cells.csv", ",0.28,", ",0.29,").nxlab(VERIFY).expect(1, &["column lambda_all"]);
    assert!(!edited.stdout.contains("rule"), "{}", edited.stdout);
}
