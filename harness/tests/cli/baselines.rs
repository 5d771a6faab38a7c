//! `nxlab compare`.

use serde_json::Value;

use crate::lab::{Lab, REFERENCE, RIGHT};
use crate::matrix::{Sketch, versions};

const COMPARE: &str = "compare old new";

/// Twelve attempts, of which `count` answer so and the rest are right.
fn twelve(labels: &str, count: usize, answers: &str) -> Sketch {
    versions(labels, &(format!("{answers} ").repeat(count) + &".. ".repeat(12 - count)))
}

fn runs(old: &[Sketch], new: &[Sketch]) -> Lab {
    let lab = Lab::new();
    lab.matrix("old", "problem,model", old).matrix("new", "problem,model", new);
    lab
}

#[test]
fn only_a_rise_beyond_noise_fails() {
    let against = |count, answers| runs(&[twelve("p,m", 0, "")], &[twelve("p,m", count, answers)]);
    against(4, "DD").nxlab(COMPARE).expect(0, &["No model is worse", "+0.417"]);
    against(5, "DD").nxlab(COMPARE).expect(1, &["noise: dead rate of m."]);
    against(5, "a.").nxlab(COMPARE).expect(1, &["noise: λ (live) of m."]);
    against(12, "DD").nxlab(COMPARE).expect(1, &["dead rate of m.", "no problem has a live version in both runs"]);
    against(8, "a.").nxlab("compare new old").expect(0, &[]);

    let printed: Value = serde_json::from_str(&against(5, "DD").nxlab("compare old new --json").stdout).unwrap();
    let test = &printed["tests"][1];
    assert_eq!([&printed["verdict"], &test["figure"], &test["verdict"]], ["worse", "dead_rate", "worse"]);
    assert!((test["p_value"].as_f64().unwrap() - 792.0 / 42504.0).abs() < 0.003);
}

#[test]
fn more_models_need_more_evidence() {
    let others = ["p,a", "p,b", "p,c"].map(|labels| twelve(labels, 1, "a.")).concat();
    let lab = runs(&[twelve("p,m", 0, ""), others.clone()], &[twelve("p,m", 5, "DD"), others]);
    lab.nxlab(COMPARE).expect(0, &["among 8 "]);
    lab.nxlab("compare old new --model m").expect(1, &["among 2 "]);
    lab.nxlab("compare old new --model z").expect(2, &["no model `z`"]);
}

#[test]
fn more_attempts_at_the_hard_problem_are_no_regression() {
    let [easy, hard] =
        [("easy,m", ".. "), ("hard,m", "aa ")].map(|(labels, one)| move |count| versions(labels, &one.repeat(count)));
    runs(&[easy(20), hard(4)], &[easy(4), hard(20)]).nxlab(COMPARE).expect(0, &[]);
}

#[test]
fn what_cannot_be_compared_or_could_not_have_failed_is_no_pass() {
    let old = [twelve("p,m", 0, "")];
    runs(&old, &[twelve("q,m", 0, "")]).nxlab(COMPARE).expect(3, &["only the baseline has m on p"]);
    runs(&old, &[twelve("p,other", 0, "")]).nxlab(COMPARE).expect(3, &["lacks the model m"]);
    runs(&old, &[versions("p,m", "... ...")]).nxlab(COMPARE).expect(3, &["2 inputs in the baseline, and 3"]);
    runs(&[versions("p,m", ".. ..")], &[versions("p,m", "DD DD")]).nxlab(COMPARE).expect(3, &["too few versions"]);
    runs(&old, &[old[0].clone(), twelve("p,new", 12, "DD")]).nxlab(COMPARE).expect(0, &["new is not in the baseline"]);
}

#[test]
fn runs_are_comparable_only_on_the_same_task() {
    let lab = Lab::with(&[RIGHT; 4]);
    lab.set("inputs", 5).run_with("--out old");
    lab.replies(&["No."; 5]).edit(REFERENCE, "x * 2", "x + x").run_with("--out new");
    lab.nxlab(COMPARE).expect(1, &["dead rate of model"]);
    lab.set("seed", 2).run_with("--out reseeded");
    lab.nxlab("compare old reseeded").expect(3, &["the battery of twice"]);
    lab.set("seed", 1).write("targets/twice/spec.md", "Add `x` to itself.\n").run_with("--out reworded");
    lab.nxlab("compare old reworded").expect(3, &["targets/twice/spec.md"]);
}

#[test]
fn a_model_too_small_to_test_is_not_covered_by_the_others_pass() {
    let with = |small| [twelve("p,m", 0, ""), versions("p,small", small)];
    let lab = runs(&with(".. .. .."), &with("DD DD DD"));
    lab.nxlab(COMPARE).expect(3, &["no change could have been detected in small."]);
    lab.nxlab("compare old new --model m").expect(0, &[]);
    runs(&with("DD DD DD"), &with("DD DD DD")).nxlab(COMPARE).expect(0, &["already the worst"]);
}

#[test]
fn what_can_be_detected_and_missed_depends_on_the_sizes_of_cells_and_not_on_their_names() {
    let bounds = |small: &str| {
        let cells = [twelve("p,m", 0, ""), twelve("q,m", 0, ""), versions(&format!("{small},m"), ".. ..")];
        let printed: Value =
            serde_json::from_str(&runs(&cells, &cells).nxlab("compare old new --json").stdout).unwrap();
        ["detectable", "missable"].map(|key| printed["tests"][1][key].as_f64().unwrap())
    };
    // Five of one large cell fail the test. Both of the small cell and two more pass it.
    let [detectable, missable] = bounds("a");
    assert!(
        (detectable - 5.0 / 36.0).abs() < 1e-9 && missable >= 1.0 / 3.0 + 2.0 / 36.0 - 1e-9,
        "{detectable} {missable}"
    );
    assert_eq!(bounds("z"), [detectable, missable]);
}
