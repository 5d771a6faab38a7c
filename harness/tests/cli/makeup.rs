//! The summary says where a figure owes much to a limit that the study set.

use serde_json::json;

use crate::lab::{Lab, RIGHT, on_three};

fn notes(lab: &Lab, command: &str) -> Vec<String> {
    serde_json::from_value(lab.nxlab(&format!("{command} --json")).json()["notes"].take()).unwrap()
}

#[test]
fn replies_that_were_cut_off_before_any_answer_measure_the_limit() {
    let lab = Lab::new();
    let run = lab.lines(vec![json!({"reply": "", "finish": "length"}); 6]).run_with("--details");
    assert!(lab.run().said().contains("Some failures come from the study's limits: --details says which."));
    assert!(!run.exit.stderr.contains("identical"), "{}", run.exit.stderr);
    assert!(run.read("report.html").contains("make up 6 of its 6 deaths and 100% of its λ (all)"));
    run.exit.expect(0, &["measures that limit", "`max_tokens` in generators/model.toml", "6 of its 6 deaths"]);
}

#[test]
fn each_share_is_of_the_figure_that_it_names_and_analyze_agrees() {
    // λ (live) is (1 + 1 + 0) / 30, and λ (all) is (1 + 1 + 0 + 10) / 40.
    let sleeps = on_three("std::thread::sleep(std::time::Duration::from_secs(99));");
    let lab = Lab::with(&[sleeps, on_three("return 7;"), RIGHT.to_owned(), format!("use rand::Rng;\n{RIGHT}")]);
    let said = notes(&lab, "run experiments/e --out out");
    assert_eq!(said.len(), 2);
    assert!(
        said[0].starts_with("model: time-outs make up 50.0% of its λ (live) and 8.33% of its λ (all)."),
        "{said:?}"
    );
    assert!(said[0].contains("`fuel`"));
    assert!(
        said[1].starts_with("model: missing packages make up 1 of its 1 death and 83.3% of its λ (all)."),
        "{said:?}"
    );
    assert_eq!(notes(&lab, "analyze out"), said);
}

#[test]
fn a_package_that_only_some_inputs_need_counts_towards_lambda() {
    let lab = Lab::speaking("python");
    lab.replies(&["def twice(x):\n    if x == 3:\n        import numpy\n    return x * 2"]);
    assert!(notes(&lab, "run experiments/e --out out")[0].contains("missing packages make up 100% of its λ (live)"));
    assert_eq!(notes(&lab, "analyze out").len(), 1);
}

#[test]
fn figures_that_owe_little_to_a_limit_get_no_note() {
    let lab = Lab::new();
    let mut lines = vec![json!({"reply": "No."}); 11];
    lines.push(json!({"reply": "pub fn twice(", "finish": "length"}));
    assert_eq!(notes(lab.lines(lines), "run experiments/e"), [""; 0]);
}
