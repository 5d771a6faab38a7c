//! Matrices that contradict themselves, and matrices as people save them.

use crate::lab::Lab;
use crate::matrix::versions;

const VERSIONS: &str = "m/versions.csv";
const FAILURES: &str = "m/failures.csv";

fn clean() -> Lab {
    Lab::of("problem,tier,model,rank", &[versions("p,1,m,2", "a... a..x .... DDDD")])
}

#[test]
fn a_contradiction_is_refused_with_its_file_and_line_and_nothing_is_written() {
    for (file, from, to, words) in [
        (FAILURES, "v1,3", "v9,3", ["failures.csv:4", "`v9` is not in versions.csv"]),
        (FAILURES, "v1,3", "v1,4", ["failures.csv:4", "out of range"]),
        (FAILURES, "v1,3", "v1,-1", ["failures.csv:4", "whole number"]),
        (FAILURES, "v1,3", "\n\nv1,0", ["failures.csv:6", "repeated from line 3"]),
        (FAILURES, "v1,3", "v3,3", ["failures.csv:4", "`v3` is dead"]),
        (FAILURES, "crash", "crush", ["failures.csv:4", "one of `wrong`"]),
        (FAILURES, "crash,", "crash,,more", ["failures.csv:4", "5 fields"]),
        (FAILURES, "v0,0,wrong,", "v0,0,wrong,\"", ["failures.csv:2", "never closes"]),
        (FAILURES, "version,", "v2,1,crash,\nversion,", ["failures.csv:1", "above the header on line 2"]),
        (VERSIONS, "version,", "v7,p,1,m,2,dead,\nversion,", ["versions.csv:1", "above the header"]),
        (VERSIONS, "v2,", "v0,", ["versions.csv:4", "repeated from line 2"]),
        (VERSIONS, "v1,p,1,m,2,live,4", "v1,p,1,m,2,live,5", ["versions.csv:3", "inputs is `5` here"]),
        (VERSIONS, "v1,p,1", "v1,p,2", ["versions.csv:3", "tier is `2` here"]),
        (VERSIONS, "v1,p,1,m,2", "v1,p,1,m,3", ["versions.csv:3", "rank is `3` here"]),
        (VERSIONS, "live,4", "live,0", ["versions.csv:2", "no inputs"]),
        (VERSIONS, "live,4", "live,4.000", ["versions.csv:2", "thousands separator"]),
        (VERSIONS, "dead", "gone", ["versions.csv:5", "one of `live`"]),
        (VERSIONS, "status", "state", ["versions.csv:1", "no column `status`"]),
        (VERSIONS, "tier", "failures", ["versions.csv:3", "failures.csv lists 2"]),
    ] {
        let lab = clean();
        lab.edit(file, from, to).nxlab("analyze m --out out").expect(2, &words).expect(2, &["help: "]);
        assert!(!lab.path("out").exists());
    }
}

#[test]
fn a_missing_file_is_named() {
    let lab = clean();
    lab.nxlab("analyze nowhere").expect(2, &["nowhere", "not a folder"]);
    std::fs::remove_file(lab.path(FAILURES)).unwrap();
    lab.nxlab("analyze m").expect(2, &["no failures.csv"]);
}

#[test]
fn files_as_spreadsheets_r_and_pandas_save_them_give_the_same_figures() {
    let expected = clean().analyze("").read("cells.csv");
    let saves: [fn(&str) -> String; 7] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| format!("My study;;\n\n{};;;\n", text.replace(',', ";")),
        |text| text.replace(',', "\t"),
        |text| text.replacen("wrong", "NA", 1),
        |text| text.replace("version,", "Version ,").replace("live", "LIVE").replace(",4\n", ",4.0\n"),
        |text| text.replace("\nv", "\n7,v").replacen("version", ",version", 1).replace(",\n", ",NA\n"),
        |text| {
            text.lines().take(1).chain(text.lines().rev().take(text.lines().count() - 1)).collect::<Vec<_>>().join("\n")
        },
    ];
    for save in saves {
        let lab = clean();
        lab.write(VERSIONS, save(&lab.read(VERSIONS))).write(FAILURES, save(&lab.read(FAILURES)));
        assert_eq!(lab.analyze("").read("cells.csv"), expected);
    }
}

#[test]
fn another_programs_manifest_is_not_taken_for_a_run() {
    assert_eq!(
        clean().write("m/manifest.json", "{\"name\": \"study\"}").analyze("").column("cells.csv", "live"),
        ["3"]
    );
}

#[test]
fn labels_and_columns_that_are_nearly_right_are_warned_of() {
    let lab = Lab::of("problem,model,tiers", &[versions("p,caf\u{e9},1", ".."), versions("p,cafe\u{301},1", "..")]);
    let analysis = lab.analyze("");
    assert_eq!(analysis.column("cells.csv", "attempts"), ["2"]);
    analysis.exit.expect(0, &["versions.csv:1: the column `tiers` only passes through; rename it if `tier` is meant"]);
    lab.edit(VERSIONS, "v1,p", "v1,P")
        .nxlab("analyze m")
        .expect(0, &["versions.csv:3: the problem `P` counts as different"]);
}
