//! `nxlab show`, and what the report page holds. `browser/` has the page's tests in Chromium.

use std::process::Command;

use serde_json::{Value, json};

use crate::lab::{Exit, Lab, PROBLEM, REPLIES, RIGHT, Run, body, fenced, five_attempts, on_three};
use crate::matrix::versions;

const MARKUP: &str =
    "</script><script>window.attacked = 1</script><img src=x onerror='window.attacked = 1'><!--<script>";

fn shown(lab: &Lab, run: &Run, sample: usize, flags: &str) -> Exit {
    lab.nxlab(&format!("show {} twice/model/rust/{sample} {flags}", run.folder.display())).expect(0, &[])
}

fn embedded(run: &Run, id: &str) -> Value {
    let page = run.read("report.html");
    let data = page.split_once(&format!("id=\"{id}\">")).unwrap().1.split_once("</script>").unwrap().0;
    assert!(!data.contains('<'));
    serde_json::from_str(data).unwrap()
}

#[test]
fn a_version_is_shown_with_its_failures_its_code_and_its_reply() {
    let wrong = format!("Here it is:\n{}\nEnjoy.", on_three("return 7;"));
    let lab = Lab::with(&[wrong.clone(), on_three("panic!(\"three\");"), body("x * two"), "No.".into(), RIGHT.into()]);
    let run = lab.run();
    let words =
        ["It fails 1 of 10 inputs", "arguments [3]\n  expected  6\n  actual    7", "   2 | if x == 3", "| Enjoy."];
    shown(&lab, &run, 0, "").expect(0, &words);
    shown(&lab, &run, 1, "").expect(0, &["actual    a crash (panic)", "exception\n     | three"]);
    shown(&lab, &run, 2, "").expect(0, &["Dead", "Compiler's message\n     | line 2: cannot find value `two`"]);
    assert!(!shown(&lab, &run, 3, "").expect(0, &["no_code", "| No."]).stdout.contains("Extracted code"));
    shown(&lab, &run, 4, "").expect(0, &["It fails none of 10 inputs."]);

    let printed = shown(&lab, &run, 0, "--json").json();
    let failure = json!({"input": 3, "arguments": "[3]", "expected": "6", "kind": "wrong", "output": "7", "detail": null, "broken": null});
    assert_eq!((&printed["reply"], &printed["failures"]), (&json!(wrong), &json!([failure])));
    assert_eq!(printed["facts"]["failures"], 1);
    let misspelt = format!("show {} twice/modle/rust/3", run.folder.display());
    lab.nxlab(&misspelt).expect(2, &["did you mean `twice/model/rust/3`?"]);
}

#[test]
fn the_smallest_inputs_are_chosen_from_every_batch_and_each_once() {
    let lab = Lab::with(&[body("if x >= 10 { 0 } else { x * 2 }")]);
    lab.edit(PROBLEM, "\"[0]\"", "\"[100]\", \"[10]\"").edit(PROBLEM, "1000000", "3000").set("inputs", 9000);
    let run = lab.run();
    let mut failing: Vec<String> = run.column("inputs.csv", "arguments");
    failing.sort_by_key(|arguments| (arguments.len(), arguments.clone()));
    let rows = failing.len();
    failing.dedup();
    assert!(failing.len() < rows);

    let printed = shown(&lab, &run, 0, "--json --inputs 40").json();
    let arguments: Vec<&str> =
        printed["failures"].as_array().unwrap().iter().map(|it| it["arguments"].as_str().unwrap()).collect();
    assert_eq!(arguments, failing[..40]);
    let on_the_page = &embedded(&run, "account-data")[0]["parts"][0]["cases"];
    let on_the_page: Vec<&str> = on_the_page.as_array().unwrap().iter().map(|it| it[0][1].as_str().unwrap()).collect();
    assert_eq!(on_the_page, failing[..5]);
}

#[test]
fn a_reply_cannot_drive_the_terminal_or_pass_for_a_heading() {
    let lab = Lab::with(&[format!("\u{1b}]0;title\u{7}\u{9b}2J\rover\u{202e}\nRaw reply\n{}", fenced(RIGHT))]);
    let text = shown(&lab, &lab.run(), 0, "").expect(0, &[r"\u001b]0;title\u0007\u009b2J\u000dover\u202e"]).stdout;
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
    assert_eq!(text.matches("\nRaw reply\n").count(), 1);
}

#[test]
fn a_run_that_holds_no_replies_takes_them_from_its_experiment_while_that_is_unchanged() {
    let lab = Lab::with(&["First.", "Second."]);
    let run = lab.run_with("--out old");
    lab.write("old/code.jsonl", run.read("code.jsonl").replace(r#""reply":"First.","#, ""));
    assert!(!run.read("code.jsonl").contains("First."));
    lab.write(
        REPLIES,
        lab.read(REPLIES) + r#"{"problem": "twice", "language": "rust", "sample": 2, "reply": "Later."}"#,
    );
    shown(&lab, &run, 0, "").expect(0, &["| First."]);
    lab.edit(REPLIES, "First.", "Another.");
    shown(&lab, &run, 0, "").expect(0, &["It is not on record"]);
}

#[test]
fn anyones_matrix_is_shown_as_far_as_it_goes() {
    let lab = Lab::of("problem,model", &[versions("p,a", "..7x ....")]);
    lab.nxlab("show m v0")
        .expect(0, &["First failing inputs\n  input     2\n  actual    7", "a crash", "not on record"]);
}

#[test]
fn the_page_opens_with_findings_and_their_intervals() {
    let page = five_attempts().run().read("report.html");
    let findings = page.split_once("<h2>Plots").unwrap().0;
    // One of five is dead, by Clopper and Pearson; and three of four live versions agree on a wrong answer.
    for words in ["1 of 5 attempts died, or 20.0% (0.50–72%)", "fail 10.0% (", "disagreement in 75.0% (", "Assumed:"]
    {
        assert!(findings.contains(words), "{words}: {findings}");
    }
    assert_eq!(page.matches("<img").count(), 5);
}

#[test]
fn the_page_ranks_models_only_on_the_same_problems_and_says_how_surely() {
    let lead = |parts: &[_]| Lab::of("problem,model", parts).analyze("").read("report.html");
    let (right, wrong) = ("....  ".repeat(30), "xxxx ".repeat(30));
    let clear = lead(&[versions("p,a", &wrong), versions("p,b", &right)]);
    assert!(clear.contains("b fails least: 0% (0–12%)") && clear.contains("No other model"));
    assert!(lead(&[versions("p,a", "x... ...."), versions("p,b", ".... ....")]).contains("may be chance"));
    assert!(lead(&[versions("p,a", "x..."), versions("p,b", ".x..")]).contains("no model fails least"));
    assert!(lead(&[versions("p,a", &wrong), versions("q,b", &right)]).contains("they are not ranked"));
}

#[test]
fn undefined_is_null_on_the_page_and_a_long_reply_says_that_it_is_cut() {
    let run = Lab::with(&["No. ".repeat(10_000)]).run();
    let models = &embedded(&run, "table-data")[0];
    let column = |name| models["columns"].as_array().unwrap().iter().position(|it| it["name"] == name).unwrap();
    assert_eq!(models["rows"][0][column("lambda")], Value::Null);
    assert_eq!(models["rows"][0][column("dead_rate")], json!([1.0, "1", "0.025–1"]));
    let reply = &embedded(&run, "account-data")[0]["parts"][0];
    assert_eq!(reply["heading"], "Raw reply (the first 20000 of 40000 characters)");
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
    Exit::of(&mut node).expect(0, &["pass 6"]);
}
