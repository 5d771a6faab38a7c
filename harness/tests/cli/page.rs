//! What the report page holds. `browser/` has its tests in Chromium.

use std::collections::BTreeSet;
use std::io::Read;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::lab::{Exit, Lab, PROBLEM, RIGHT, Run, body, fenced, five_attempts};
use crate::matrix::versions;

const MARKUP: &str =
    "</script><script>window.attacked = 1</script><img src=x onerror='window.attacked = 1'><!--<script>";

fn embedded<'a>(page: &'a str, id: &str) -> &'a str {
    let data = page.split_once(&format!("id=\"{id}\">")).unwrap().1.split_once("</script>").unwrap().0;
    assert!(!data.contains('<'));
    data
}

fn unpacked(packed: &str) -> String {
    let mut text = String::new();
    flate2::read::GzDecoder::new(&BASE64_STANDARD.decode(packed).unwrap()[..]).read_to_string(&mut text).unwrap();
    text
}

fn tables(page: &str) -> Vec<Value> {
    serde_json::from_str(embedded(page, "table-data")).unwrap()
}

pub fn problems(run: &Run) -> Vec<Value> {
    let page = run.read("report.html");
    embedded(&page, "problem-data").split(',').map(|packed| serde_json::from_str(&unpacked(packed)).unwrap()).collect()
}

#[track_caller]
fn assert_explains_each_column(page: &str) {
    for table in tables(page) {
        assert_ne!(table["about"], "", "{}", table["name"]);
        for column in table["columns"].as_array().unwrap() {
            assert_ne!(column["about"], "", "{} of {}", column["name"], table["name"]);
        }
    }
}

#[test]
fn the_page_has_findings_with_their_intervals() {
    let page = five_attempts().run().read("report.html");
    let findings = page.split_once("<h2>Plots").unwrap().0;
    // One of five is dead, by Clopper and Pearson; and three of four live versions agree on a wrong answer.
    for words in ["1 of 5 versions died, or 20.0% (0.50–72%)", "fail 10.0% (", "disagreement in 75.0% (", "Assumed:"]
    {
        assert!(findings.contains(words), "{words}: {findings}");
    }
    assert_eq!(page.matches("<img").count(), 5);
}

#[test]
fn each_table_is_its_file_and_a_long_reply_says_that_it_is_cut() {
    let run = Lab::with(&["No. ".repeat(10_000)]).run();
    for table in tables(&run.read("report.html")) {
        let file = format!("{}.csv", table["name"].as_str().unwrap());
        assert_eq!(unpacked(table["csv"].as_str().unwrap()), run.read(&file));
    }
    let reply = &problems(&run)[0]["versions"][0]["parts"][0];
    assert_eq!(reply["heading"], "Raw reply (the first 20000 of 40000 characters)");
}

#[test]
fn every_column_explains_itself() {
    let lab = Lab::of("problem,model,unit,mine", &[versions("p,a,u,1", "..7x .... ...."), versions("p,b,w,2", "D")]);
    assert_explains_each_column(&lab.analyze("--by mine").read("report.html"));
    for result in ["nx", "ladder", "revival", "gate-cost", "gate-payoff", "public-samples"] {
        assert_explains_each_column(&std::fs::read_to_string(format!("results/{result}/report.html")).unwrap());
    }
}

#[test]
fn versions_have_their_answers_to_each_others_smallest_inputs_and_an_analysis_has_the_same() {
    let lab = Lab::with(&[
        body("if x < 6 { 99 } else if x == 9 { panic!(\"nine\") } else { 2 * x }"),
        body("if x == 9 { 0 } else { 2 * x }"),
        RIGHT.into(),
    ]);
    let run = lab.run();
    let problem = &problems(&run)[0];
    assert_eq!(problem["spec"], lab.read("targets/twice/spec.md").trim());
    assert_eq!(problem["inputs"][1], json!({"arguments": "[9]", "expected": "18"}));
    let answers = |row: usize| {
        let version = problem["versions"].as_array().unwrap().iter().find(|it| it["row"] == row).unwrap();
        version["answers"].as_array().unwrap().clone()
    };
    // Nine is not among the first version's own five smallest failures.
    assert_eq!(answers(0)[..2], [json!([0, "99"]), json!([1, "a crash (panic): nine"])]);
    assert_eq!([answers(1), answers(2)], [vec![json!([1, "0"])], vec![]]);

    let analysis = lab.finish(&mut lab.command(&format!("analyze {}", run.folder.display())));
    assert_eq!(problems(&analysis)[0], *problem);
    let specs = run.folder.join("specs.jsonl");
    std::fs::write(&specs, run.read("specs.jsonl").replace("\"format\":1", "\"format\":2")).unwrap();
    lab.nxlab(&format!("analyze {}", run.folder.display())).expect(2, &["format 2", "newer nxlab"]);
}

#[test]
fn the_largest_problems_are_cut_down_until_the_page_is_under_10_mb() {
    let mut versions = "version,problem,status,inputs\nsmall,small,live,5\n".to_owned();
    let mut failures = "version,input,output\nsmall,0,a\nsmall,1,b\nsmall,2,c\nsmall,3,d\nsmall,4,e\n".to_owned();
    for version in 0..400 {
        versions += &format!("v{version},p{},live,5\n", version / 4);
        for input in 0..5 {
            // Hashes don't compress.
            let noise = (0..200).map(|part| hex::encode(Sha256::digest(format!("{version} {input} {part}"))));
            failures += &format!("v{version},{input},{}\n", noise.collect::<String>());
        }
    }
    let lab = Lab::new();
    let run = lab.write("m/versions.csv", versions).write("m/failures.csv", failures).analyze("");
    assert!((9_000_000..10_000_000).contains(&run.read("report.html").len()));
    let length =
        |problem: &Value| problem["versions"][0]["parts"][0]["cases"][0][1][1].as_str().unwrap().chars().count();
    let lengths: BTreeSet<usize> = problems(&run).iter().map(length).collect();
    assert_eq!(lengths, BTreeSet::from([1, 4001, 12_800]));
}

#[test]
fn another_programs_page_is_kept() {
    let lab = Lab::of("problem,model", &[versions("p,a", "..7x ....")]);
    lab.write("m/report.html", "mine");
    for _ in 0..2 {
        lab.analyze("--out m").exit.expect(0, &["warning: m/report.html is not nxlab's"]);
        assert_eq!(lab.read("m/report.html"), "mine");
    }
}

#[test]
#[ignore = "needs Chromium on PATH, and playwright-core in NODE_PATH"]
fn the_page_works_in_a_browser() {
    let text = |code: &str| {
        format!("{MARKUP}\u{2028}\0\n{}", fenced(&format!("// {MARKUP}\npub fn twice(x: i64) -> String {{ {code} }}")))
    };
    let lab = Lab::with(&[text(&format!("{MARKUP:?}.into()")), text(&format!("compile_error!({MARKUP:?})"))]);
    lab.edit(PROBLEM, "returns = \"int\"", "returns = \"string\"");
    lab.write(crate::lab::REFERENCE, "pub fn twice(x: i64) -> String { (2 * x).to_string() }");
    lab.run_with("--out replies");
    let label = format!("p{MARKUP},m{MARKUP},__proto__");
    lab.matrix("m", &format!("problem,model,{MARKUP}"), &[versions(&label, "..<x .... ....")]).analyze("--out labels");
    lab.nxlab(concat!("analyze --out ladder ", env!("CARGO_MANIFEST_DIR"), "/results/ladder")).expect(0, &[]);
    let mut node = Command::new("node");
    node.args(["--test", "harness/tests/browser/page.js"]).env("PAGES", lab.path("")).env("MARKUP", MARKUP);
    Exit::of(&mut node).expect(0, &["pass 12"]);
}
