//! A target's invariants and relations, and targets with no reference.

use serde_json::json;

use crate::diffing::{files, inputs_of, printed};
use crate::lab::{Lab, REFERENCE, RIGHT, five_attempts, on_three};

const CHECKS: &str = "targets/twice/checks.rs";
const EVEN: &str = "pub fn invariant_even(_x: i64, result: i64) -> bool { result % 2 == 0 }";
const NEXT: &str = "pub fn vary_next(x: i64) -> i64 { x + 1 }
    pub fn relate_next(_x: i64, result: i64, varied: i64) -> bool { varied == result + 2 }";

fn without_a_reference(lab: Lab) -> Lab {
    std::fs::remove_file(lab.path(REFERENCE)).unwrap();
    lab
}

#[test]
fn an_invariant_catches_a_unit_that_is_unanimous_and_wrong() {
    let lab = without_a_reference(Lab::with(&["return 7;", "return 3 + 4;", "return 8 - 1;"].map(on_three)));
    let run = lab.write(CHECKS, EVEN).run();
    assert_eq!(run.column("versions.csv", "checks_broken"), ["1", "1", "1"]);
    assert_eq!(run.column("answers.csv", "broken"), ["invariant_even"; 3]);
    assert_eq!(
        [run.column("checks.csv", "unanimous_broken"), run.column("cells.csv", "disagreement")],
        [["0.1"], ["0"]]
    );
}

#[test]
fn without_a_reference_the_figures_of_outputs_stay_and_the_others_are_empty() {
    let (judged, lab) = (five_attempts().run(), without_a_reference(five_attempts()));
    let run = lab.run_with("--out results/e");
    for column in ["dead_rate", "disagreement", "flagged", "no_majority"] {
        assert_eq!(run.column("cells.csv", column), judged.column("cells.csv", column), "{column}");
    }
    for column in ["lambda", "lambda_all", "variance", "catch_rate", "silent"] {
        assert_eq!(run.column("cells.csv", column), [""], "{column}");
    }
    assert_eq!(run.column("versions.csv", "failures"), [""; 5]);
    let analysis = lab.finish(&mut lab.command("analyze results/e"));
    run.tables().iter().for_each(|table| assert_eq!(analysis.read(table), run.read(table)));
    lab.nxlab("verify results/e").expect(0, &[]);
}

#[test]
fn a_relation_judges_two_answers() {
    let lab = Lab::with(&[RIGHT.to_owned(), on_three("return 8;")]);
    let run = lab.write(CHECKS, format!("{EVEN}\n{NEXT}")).run();
    assert_eq!(run.column("versions.csv", "checks_broken"), ["0", "1"]);
    assert_eq!(run.column("failures.csv", "broken"), ["vary_next"]);
}

#[test]
fn checks_work_in_every_language() {
    for (file, check) in [
        ("checks.py", "def invariant_even(x, result):\n    assert result % 2 == 0\n    return True\n"),
        ("checks.js", "const invariant_even = (x, result) => result % 2 === 0;"),
    ] {
        let lab = Lab::with(&[RIGHT.to_owned(), on_three("return 7;")]);
        let run = lab.write(&format!("targets/twice/{file}"), check).run();
        assert_eq!(run.column("versions.csv", "checks_broken"), ["0", "1"], "{file}");
    }
}

#[test]
fn a_faulty_check_or_reference_stops_the_run() {
    for (checks, words) in [
        (&*EVEN.replace("% 2", "% 4"), &["the reference breaks `invariant_even`", "[1]"][..]),
        (&NEXT.replace("x + 1", "x - 1"), &["`vary_next` gave [-1]"]),
        (&NEXT.replace("vary_next", "vary_nxt"), &["`relate_next` would never be called"]),
        (&EVEN.replace("invariant", "invarient"), &["did you mean `invariant_even`"]),
    ] {
        Lab::with(&[RIGHT]).write(CHECKS, checks).is_refused(words);
    }
}

#[test]
fn diff_holds_files_that_agree_to_a_built_in_targets_checks() {
    let lab = files(&[
        ("a.py", "def money_split(total, parts):\n    return [total // parts] * parts\n"),
        ("b.js", "const money_split = (total, parts) => Array(parts).fill(Math.floor(total / parts));"),
    ]);
    let found = printed(&lab, "diff a.py b.js --target money-split --inputs 100", 1);
    assert_eq!(inputs_of(&found), json!([[1, 2]]));
    assert_eq!(found["findings"][0]["answers"][0]["broken"][0]["check"], "invariant_parts_sum_to_the_total");
}

#[test]
fn every_built_in_target_has_a_check_that_can_fail() {
    for folder in std::fs::read_dir("targets").unwrap().map(|entry| entry.unwrap().path()) {
        let problem: toml::Table = std::fs::read_to_string(folder.join("problem.toml")).unwrap().parse().unwrap();
        let constant = match problem["returns"].as_str().unwrap() {
            "int" | "option<int>" => "99",
            "bool" => "True",
            "string" => "'x'",
            "list<int>" => "[99]",
            "list<string>" | "option<list<string>>" => "['x']",
            "list<tuple<int, int>>" => "[(9, 1)]",
            _ => "[('x', 99)]",
        };
        let lab =
            files(&[("a.py", &format!("def {}(*_):\n    return {constant}\n", problem["function"].as_str().unwrap()))]);
        let first_case = problem["edge_cases"].as_array().unwrap().iter().filter_map(|case| case.as_str()).next_back();
        let input = if constant == "True" { "[1]" } else { first_case.unwrap() };
        let mut command = lab.command(&format!("diff a.py --target {} --substrates native", folder.display()));
        crate::lab::Exit::of(command.args(["--input", input])).expect(1, &["; breaks "]);
    }
}
