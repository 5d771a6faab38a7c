//! `nxlab check`

use serde_json::{Value, json};

use crate::lab::{Lab, PROBLEM, REFERENCE, RIGHT};

fn findings(lab: &Lab, path: &str) -> Value {
    serde_json::from_str(&lab.nxlab(&format!("check {path} --json")).expect(0, &[]).stdout).unwrap()
}

#[test]
fn a_sound_target_passes_wherever_its_folder_is() {
    let lab = Lab::new();
    std::fs::rename(lab.path("targets/twice"), lab.path("twice")).unwrap();
    lab.edit("twice/problem.toml", "1000000", "9").edit("twice/reference.rs", "x * 2", "x / 5");
    for path in ["twice", "./twice/", "twice/problem.toml"] {
        let target = &findings(&lab, path)["targets"][0];
        assert_eq!(
            json!([target["target"], target["inputs"], target["distinct_inputs"], target["distinct_answers"]]),
            json!(["twice", 2010, 10, 2])
        );
    }
    lab.edit("twice/reference.rs", "x / 5", "x / 10")
        .nxlab("check twice")
        .expect(0, &["a constant passes", "twice passes."]);
    assert!(!lab.path("results").exists());
}

#[test]
fn a_faulty_reference_fails_the_check_and_a_malformed_target_is_bad_input() {
    let lab = Lab::new();
    lab.edit(REFERENCE, "x * 2", "assert!(x != 1000000); x * 2");
    lab.nxlab("check targets/twice").expect(1, &["reference.rs", "input [1000000]", "twice fails"]);
    lab.write(REFERENCE, RIGHT).write("targets/twice/reference.py", "def twice(x):\n    return 7 if x == 3 else x * 2");
    lab.nxlab("check targets/twice").expect(1, &["input [3]", "7 comes from targets/twice/reference.py"]);
    lab.edit(PROBLEM, "\"int\"", "'integer'").nxlab("check targets/twice").expect(2, &["problem.toml:2"]);
    lab.nxlab("check targets").expect(2, &["no problem.toml or experiment.toml"]);
}

#[test]
fn a_language_that_cannot_hold_the_target_is_named() {
    let lab = Lab::new();
    lab.edit(PROBLEM, "name = \"x\"", "name = 'lambda'").edit(REFERENCE, "x * 2", "x << 40");
    lab.nxlab("check targets/twice")
        .expect(0, &["not for python", "`lambda` is a keyword", "not for javascript", "2^53"]);
}

#[test]
fn an_experiment_shows_its_replies_and_the_width_of_its_intervals() {
    let lab = Lab::new();
    lab.lines(vec![json!({"reply": RIGHT}), json!({"reply": RIGHT, "prompt_hash": "old"})]).set("samples", 8);
    let found = findings(&lab, "experiments/e");
    let supply = json!({"generator": "model", "current": 1, "stale": 1, "missing": 6, "calls": null, "most_cost": null, "fault": null});
    assert_eq!(found["generators"], json!([supply]));

    let run = lab.replies(&[RIGHT; 8]).run();
    let measured: f64 = run.column("cells.csv", "lambda_all_hi")[0].parse().unwrap();
    assert!((found["intervals"][0]["none_fail_hi"].as_f64().unwrap() - measured).abs() < 1e-9);
    lab.set("samples", 2).nxlab("check experiments/e").expect(0, &["0–0.85", "no model can fill a unit of 3"]);
}
