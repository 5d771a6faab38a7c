//! `run --practices`, and the study that validates the portfolio's model on them.

use serde_json::json;

use crate::diffing::files;
use crate::lab::{Lab, RIGHT, Run, body, on_three};

fn of_practice(run: &Run, practice: &str, columns: &str) -> String {
    let row = run.table("c_res.csv").into_iter().find(|row| row["practice"] == practice).unwrap();
    columns.split(' ').map(|column| row[column].as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_practice_catches_its_own_faults_at_its_own_cost() {
    let lab = Lab::with(&[
        // Only an input of 3 kills some of its mutants, and nothing kills three of them.
        body("if x == 3 { 6 } else if x >= 0 { x + x } else { 0 }"),
        on_three("return 7;"),
        on_three("return 3 + 4;"),
        body("if x == 9 { 2 * usize::BITS as i64 } else { x * 2 }"),
    ]);
    lab.write("targets/twice/checks.rs", "pub fn invariant_even(_x: i64, result: i64) -> bool { result % 2 == 0 }");
    let run = lab.run_with("--practices --test-minutes 6 --ruling-minutes 60 --out results/e");
    for (practice, expected) in [
        ("example-tests", "0.375 0.5 0.5"),
        ("invariants", "0.5 0.6666666667 0.25"),
        ("second-substrate", "0.25 0.3333333333 0.25"),
        ("peer-fuzzing", "0.5833333333 0.7777777778 0.8333333333"),
        ("mutation-testing", "0.5 0.6666666667 0.45"),
    ] {
        assert_eq!(of_practice(&run, practice, "caught fault_coverage c_res"), expected, "{practice}");
    }
    assert_eq!(of_practice(&run, "mutation-testing", "tests survivors"), "3 3");
    assert_eq!(run.table("practice_timings.csv").len(), 6);
    assert_eq!(lab.run().read("band.csv").lines().count(), run.read("band.csv").lines().count());

    let analysis = lab.finish(&mut lab.command("analyze results/e"));
    run.tables().iter().for_each(|table| assert_eq!(analysis.read(table), run.read(table)));
    lab.nxlab("verify results/e").expect(0, &[]);
    lab.write("results/e/practice_inputs.csv", "problem,model,language,arguments\n");
    lab.nxlab("verify results/e").expect(1, &["practices.csv", "splitting"]);
}

#[test]
fn a_practice_that_could_not_be_used_is_empty_and_a_recorded_cost_is_kept() {
    let lab = Lab::speaking("python");
    let reply = |code: &str| json!({"reply": code, "cost": 0.5});
    let run = lab
        .lines(vec![reply("def twice(x):\n    return x * 2"), reply("No.")])
        .run_with("--practices --substrates native");
    for practice in ["invariants", "second-substrate", "peer-fuzzing"] {
        assert_eq!(of_practice(&run, practice, "caught fault_coverage c_res"), "  ", "{practice}");
    }
    assert_eq!(of_practice(&run, "mutation-testing", "caught fault_coverage survivors"), "0  0");
    assert_eq!(of_practice(&run, "n-version", "generation_cost"), "2");
    assert_eq!(Lab::with(&[RIGHT]).run().column("c_res.csv", "generation_cost"), [""]);
}

const STUDY: &str = "experiments/s/experiment.toml";

/// Each problem has two defective versions. Invariants expose the first, and these practices both or neither.
fn study(exposing_both: [&str; 2]) -> Lab {
    let (mut versions, mut failures) =
        ("version,problem,tier,model,status,inputs\n".to_owned(), "version,input\n".to_owned());
    let mut uses = "version,practice,pool,drawn,exposing,splitting,tests,checks,mutants,survivors\n".to_owned();
    for (problem, strong) in ["a", "b"].into_iter().zip(exposing_both) {
        for sample in 0..2 {
            versions += &format!("{problem}{sample},{problem},0,m,live,1\n");
            failures += &format!("{problem}{sample},0\n");
            for practice in ["example-tests", "invariants", "second-substrate", "mutation-testing"] {
                let exposes =
                    practice == strong || (sample == 0 && matches!(practice, "invariants" | "second-substrate"));
                uses += &format!("{problem}{sample},{practice},1,1,{},0,0,0,0,0\n", u8::from(exposes));
            }
        }
    }
    let plan = "study = 'revival'\nrun = '../../run'\nresamples = 100\ncalibrate_on = ['a']\ntest_on = ['b']\n";
    files(&[
        ("run/versions.csv", &versions),
        ("run/failures.csv", &failures),
        ("run/practices.csv", &uses),
        (STUDY, plan),
    ])
}

#[test]
fn the_validation_falls_either_way_and_verifies() {
    for (held_out, rho, verdict) in [("example-tests", "1", "holds"), ("mutation-testing", "-1", "is not shown")] {
        let lab = study(["example-tests", held_out]);
        let run = lab.finish(&mut lab.command("run experiments/s --out results/s"));
        assert_eq!(run.column("validation.csv", "value")[..4], [rho, "", "", rho]);
        let pair =
            run.table("overlap.csv").into_iter().find(|row| row["practices"] == "invariants second-substrate").unwrap();
        assert_eq!([&pair["exposed"], &pair["if_independent"]], ["0.5", "0.75"]);
        let page = run.read("report.html");
        let against_the_bar = if rho == "1" { "meets" } else { "misses" };
        assert!(page.contains(&format!("For a practice on its own, the prediction {against_the_bar} its bar")));
        assert!(page.contains("For what a second practice adds"));
        run.exit.expect(0, &[&format!("It ranks practices: {verdict}")]);
        lab.nxlab("verify results/s").expect(0, &["all 3 tables"]);
        lab.nxlab("run experiments/s --out results/s").expect(2, &["overwritten"]);
        lab.edit("run/practices.csv", "b0,invariants,1,1,1", "b0,invariants,1,1,0")
            .nxlab("verify results/s")
            .expect(1, &[]);
    }
}

#[test]
fn a_leaking_split_or_a_contradictory_table_is_refused() {
    for (file, from, to, words) in [
        (STUDY, "['b']", "['b', 'a']", "`a` is listed twice"),
        (STUDY, "['b']", "['c']", "no problem `c`"),
        ("run/practices.csv", "a0,invariants,1,1,1", "a0,invariants,1,1,2", "don't fit the pool"),
        ("run/practices.csv", "a1,invariants", "a0,invariants", "two rows"),
        ("run/failures.csv", "a0,0\n", "", "is exposed, but has no failure"),
    ] {
        study(["example-tests"; 2]).edit(file, from, to).nxlab("run experiments/s").expect(2, &[words]);
    }
}
