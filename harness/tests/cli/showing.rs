//! `nxlab show`.

use serde_json::json;

use crate::lab::{Exit, Lab, PROBLEM, REPLIES, RIGHT, Run, body, fenced, on_three};
use crate::matrix::versions;
use crate::page::problems;

fn shown(lab: &Lab, run: &Run, sample: usize, flags: &str) -> Exit {
    lab.nxlab(&format!("show {} twice/model/rust/{sample} {flags}", run.folder.display())).expect(0, &[])
}

#[test]
fn a_version_is_shown_with_its_failures_its_code_and_its_reply() {
    let wrong = format!("Here it is:\n{}\nEnjoy.", on_three("return 7;"));
    let lab = Lab::with(&[wrong.clone(), on_three("panic!(\"three\");"), body("x * two"), "No.".into(), RIGHT.into()]);
    let run = lab.run();
    let words =
        ["It fails 1 of 10 inputs", "arguments [3]\n  expected  6\n  actual    7", "   2 | if x == 3", "| Enjoy."];
    shown(&lab, &run, 0, "").expect(0, &words);
    shown(&lab, &run, 1, "").expect(0, &["actual    a crash (panic): three"]);
    shown(&lab, &run, 2, "").expect(0, &["Dead", "Compiler's message\n     | error[E0425]: cannot find value `two`"]);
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
    let on_the_page = &problems(&run)[0]["versions"][0]["parts"][0]["cases"];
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
fn a_run_is_listed_with_a_line_for_each_version() {
    let lab = Lab::of("problem,model", &[versions("p,a", "..7x .... D")]);
    let listed = lab.nxlab("show m").expect(0, &[]).stdout;
    assert_eq!(
        listed,
        "3 versions: 1 right, 1 wrong, 1 dead.\n\nwrong    v0  fails 2 of 4 inputs\nright    v1\ndead     v2\n"
    );
    assert_eq!(lab.nxlab("show m --json").json()["versions"][2]["status"], "dead");
}

#[test]
fn each_crash_has_its_own_message_and_a_wrong_type_its_value() {
    let python = [
        "def twice(x):\n    if x in (1, 2): raise ValueError(f'no {x}')\n    return str(x) if x == 3 else 2 * x",
        "def twice(x):\n    return [x]",
    ];
    let javascript = [
        "function twice(x) { if (x === 1 || x === 2) throw Error(`no ${x}`); return x === 3 ? undefined : 2 * x; }",
        "function twice(x) { return {x: [NaN]}; }",
    ];
    for (language, codes, on_three, on_all) in
        [("python", python, "'3'", "[0]"), ("javascript", javascript, "undefined", r#"{"x": [NaN]}"#)]
    {
        let lab = Lab::speaking(language);
        let run = lab.replies(&codes).run();
        let show = |sample| lab.nxlab(&format!("show {} twice/model/{language}/{sample}", run.folder.display()));
        show(0).expect(0, &["Error: no 1\n", "Error: no 2\n", &format!("a value of another type: {on_three}\n")]);
        show(1).expect(0, &[&format!("arguments [0]\n  actual    a value of another type: {on_all}\n")]);
        // A printed value may hold an address, which would keep a table from reproducing.
        assert!(run.column("versions.csv", "notes")[1].ends_with("its first failure: wrong_type"));
    }
}

#[test]
fn a_compilers_error_is_whole_but_for_the_folders_of_this_machine() {
    let lab = Lab::with(&[body("let y: i32 = x; 0"), body("[x].iter().map(|y| y, 1).count() as i64")]);
    let run = lab.run();
    shown(&lab, &run, 0, "").expect(0, &["error[E0308]: mismatched types", "expected `i32`, found `i64`", "help: "]);
    shown(&lab, &run, 1, "").expect(0, &["--> core/src/iter/"]);
}
