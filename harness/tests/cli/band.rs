//! `outcomes.csv`, `policies.csv` and the verdict on the capability band.

use itertools::Itertools;

use crate::lab::Lab;
use crate::matrix::{Sketch, versions};

const OUTCOMES: &str = "right rescued warned missed";

/// A model that gives the same answers to each of some problems.
fn model(name: &str, problems: usize, answers: &str) -> Sketch {
    (0..problems).flat_map(|problem| versions(&format!("p{problem},{name}"), answers)).collect()
}

#[test]
fn outcomes_and_hours_are_as_worked_out_by_hand() {
    // On p, each of the three defective members is warned in one of its three units. On q, all are missed.
    let sketch =
        [versions("p,m", "a. a. .. .x DD"), versions("q,m", "a. a. a. DD DD"), versions("r,m", ".. DD DD DD DD")];
    let lab = Lab::of("problem,model", &sketch);
    let analysis = lab.analyze("");
    assert_eq!(analysis.rows("outcomes.csv", &format!("model problems {OUTCOMES}")), ["m 3 0.125 0.25 0.125 0.5"]);
    assert_eq!(analysis.rows("outcomes.csv", "pass_at_1 unfilled_share"), ["0.1333333333 0.3333333333"]);
    assert_eq!(analysis.column("models.csv", "caught"), ["0.375"]);
    // There are 7 discards for 8 live versions, and 0.75 rulings for a unit.
    assert_eq!(
        analysis.rows("policies.csv", "policy hours over_n_version"),
        ["ship-one 2.654166667 0.7833333333", "n-version 1.870833333 -", "by-hand 1 -0.8708333333"]
    );
    let dearer = lab.analyze("--details --writing-hours 9 --setup-minutes 62");
    assert_eq!(dearer.rows("policies.csv", "hours writing_hours")[1..], ["3.870833333 9", "9 9"]);
    assert!(dearer.said().contains("Writing by hand takes 9 h, and set-up 62 min."));
    lab.nxlab("analyze m --setup-minutes -1").expect(2, &["a number from 0"]);
}

#[test]
fn a_vote_is_not_the_cheapest_for_a_model_that_writes_nothing_right_or_nothing_wrong() {
    let sketch = [
        model("flawless", 60, &"... ".repeat(10)),
        model("middling", 60, "a.. .b. ... ... ... ... ... ..."),
        model("hopeless", 60, "a.. .b. ..c ab. .bc"),
        model("dead", 60, "DDD DDD DDD"),
    ];
    let lab = Lab::of("problem,model", &sketch);
    let analysis = lab.analyze("--details");
    let rows = analysis.rows("policies.csv", "cheapest model policy");
    let cheapest = rows.iter().filter_map(|row| row.strip_prefix("yes ")).collect_vec();
    assert_eq!(cheapest, ["hopeless by-hand", "dead by-hand", "middling n-version", "flawless ship-one"]);
    assert_eq!(analysis.rows("policies.csv", "model hours")[3..6], ["dead -", "dead -", "dead 1"]);
    assert!(analysis.said().contains("Is there a band by model? Yes. The cheapest is by-hand for 2 models (pass@1 0), n-version for 1 model (pass@1 0.750)"));

    // Where a fault costs less than a ruling, nobody should vote.
    let bands = analysis.rows("capability_band.csv", "by fault_hours verdict n_version_from");
    assert!(bands.contains(&"model 3 yes 0.75".to_owned()), "{bands:?}");
    let cheap = lab.analyze("--fault-hours 0.1");
    assert_eq!(cheap.rows("capability_band.csv", "by fault_hours verdict")[0], "model 0.1 no");
}

#[test]
fn a_few_versions_tell_nothing() {
    let sketch =
        [model("flawless", 1, "... ... ..."), model("middling", 1, "a.. ... ..."), model("dead", 1, "DDD DDD DDD")];
    let analysis = Lab::of("problem,model", &sketch).analyze("--details");
    assert_eq!(analysis.column("policies.csv", "cheapest"), ["undetermined"; 9]);
    assert!(analysis.said().contains("Is there a band by model? Too few to tell."));
    // An expected pass rate needs the model's other problems.
    assert!(analysis.table("outcomes_by_pass_rate.csv").is_empty());
}

#[test]
fn what_needs_the_wrong_outputs_or_a_unit_is_empty_without_them() {
    let lab = Lab::of("problem,model", &[versions("p,m", "a. a. .. .b")]);
    assert_eq!(lab.analyze("--n 5").rows("outcomes.csv", &format!("{OUTCOMES} unfilled_share")), ["- - - - 1"]);
    assert_eq!(lab.analyze("--n 5").rows("policies.csv", "hours"), ["2.25", "-", "1"]);
    let analysis = lab.write("m/failures.csv", "version,input\nv0,0\nv1,0\nv3,1\n").analyze("");
    assert_eq!(analysis.rows("outcomes.csv", OUTCOMES), ["0.25 0.5 - -"]);
    assert_eq!(analysis.rows("policies.csv", "hours"), ["2.25", "-", "1"]);
    assert!(!analysis.column("policies.csv", "cheapest").contains(&"yes".to_owned()));
}
