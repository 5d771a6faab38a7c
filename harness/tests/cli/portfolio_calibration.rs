//! `nxlab portfolio --calibration`.

use serde_json::{Value, json};

use crate::diffing::{files, printed};
use crate::lab::{Lab, RIGHT, on_three};
use crate::portfolio::{assert_near, practice};

const COMMAND: &str = "portfolio p.toml --calibration run --model weak";
const LAMBDA: &str = "model,tier,language,live,defective_share,defective_share_lo,defective_share_hi,variance
weak,0,rust,9,0.2,0.1,0.3,0.01
weak,1,rust,9,0.6,0.5,0.7,0.03
weak,2,rust,0,,,,
weak,0,python,9,1,0.7,1,0
";
const C_RES: &str = "practice,model,tier,language,caught,c_res,generation_cost
n-version,weak,0,rust,0.2,0.1,8
n-version,weak,1,rust,0.3,0.3,8
n-version,weak,2,rust,,,
";

fn calibrated(tiers: &str) -> Lab {
    let project = format!("budget_hours = 0.2\nstakes = 1\nverifiability = 1\nlanguage = 'Rust'\ntiers = {tiers}\n");
    let project = project + "[exposure]\nconfig-contradiction = 0\nunaudited-decision = 0\n";
    files(&[("p.toml", &project), ("run/lambda.csv", LAMBDA), ("run/c_res.csv", C_RES)])
}

fn n_version(advice: &Value) -> &Value {
    practice(&advice["inputs"], "n-version")
}

#[test]
fn measurements_replace_guesses_by_the_mix_of_tiers() {
    let lab = calibrated("[0.5, 0.5]");
    let advice = printed(&lab, COMMAND, 0);
    let exposure = &advice["inputs"]["failure_modes"][0]["exposure"];
    assert_near(&exposure["value"], 0.4);
    assert_near(&exposure["interval"][0], 0.4 - 0.05 * 2_f64.sqrt());
    assert_near(&n_version(&advice)["coverage"][0]["value"], 0.25 / 0.4);
    assert_near(&practice(&advice, "n-version")["standalone_hours"], 0.75);
    assert_eq!(n_version(&advice)["c_res"], json!({"value": 0.2, "interval": null, "source": "measured"}));
    assert_eq!([&advice["chosen"], &advice["measured_share"]], [&json!(["n-version"]), &json!(1.0)]);
    lab.nxlab(&format!("{COMMAND} --details"))
        .expect(0, &["variance, which is 0.0200", "Give `rate`", "no `fault_coverage`"]);
    assert_near(
        &n_version(&printed(lab.edit("p.toml", "stakes", "rate = 80\nstakes"), COMMAND, 0))["c_ai"]["value"],
        0.1,
    );
}

#[test]
fn a_tier_with_no_live_version_is_beyond_the_model_and_is_assumed_defective() {
    let lab = calibrated("[0, 0.5, 0.5]");
    lab.nxlab(COMMAND).expect(0, &["50% of your work is beyond this model", "tier 2"]);
    let advice = printed(lab.edit("p.toml", "0.2", "0.3"), COMMAND, 0);
    let exposure = &advice["inputs"]["failure_modes"][0]["exposure"];
    assert_near(&exposure["value"], 0.8);
    assert_near(&exposure["interval"][1], 0.85);
    assert_eq!([&exposure["source"], &advice["chosen"]], [&json!("provisional"), &json!(["n-version"])]);
    assert_near(&advice["measured_share"], 0.3 / 0.8);
    let advice = printed(&calibrated("[0, 0, 1]"), COMMAND, 0);
    assert_eq!([&advice["not_measured"][0], &advice["calibration"]["exposure"]], [&json!("logic-error"), &Value::Null]);
}

#[test]
fn a_measured_practice_stands_alone_and_says_how_many_faults_it_met() {
    let lab = calibrated("[1]");
    lab.write("run/lambda.csv", "model,tier,language,live,defective_share,problems_measured\nweak,0,rust,9,0.5,4\n");
    let header = "practice,model,tier,language,caught,c_res,defective_share,fault_coverage,problems_measured";
    lab.write("run/c_res.csv", format!("{header}\nmutation-testing,weak,0,rust,0.4,0.1,0.5,0.8,1\n"));
    lab.edit("p.toml", "stakes", "functions = 2\nstakes").nxlab(COMMAND).expect(0, &["on 25% of the faults"]);
    let advice = printed(&lab, COMMAND, 0);
    assert_eq!(advice["chosen"], json!(["mutation-testing"]));
    assert_eq!(practice(&advice["inputs"], "mutation-testing")["c_res"]["source"], "measured");
}

#[test]
fn what_the_run_lacks_is_refused_by_name() {
    calibrated("[0, 0, 0, 1]").nxlab(COMMAND).expect(2, &["tier 3"]);
    let lab = calibrated("[1]");
    lab.nxlab("portfolio p.toml --calibration run --model week").expect(2, &["no model `week`", "weak"]);
    lab.nxlab("portfolio p.toml --calibration targets --model weak").expect(2, &["no lambda.csv"]);
    lab.nxlab("portfolio p.toml --calibration run").expect(2, &["--model"]);
    lab.edit("p.toml", "Rust", "go").nxlab(COMMAND).expect(2, &["no language `go`"]);
    lab.edit("run/lambda.csv", "0.6,", "60,").nxlab(COMMAND).expect(2, &["lambda.csv:3", "defective_share"]);
}

#[test]
fn a_runs_own_tables_calibrate() {
    let lab = Lab::with(&[RIGHT.to_owned(), RIGHT.to_owned(), RIGHT.to_owned(), on_three("return 7;")]);
    lab.run_with("--out run");
    let advice =
        printed(lab.write("p.toml", "budget_hours = 1"), "portfolio p.toml --calibration run --model model", 0);
    assert_eq!(advice["calibration"]["exposure"]["value"], 0.25);
    assert_eq!(advice["calibration"]["practices"]["n-version"]["coverage"]["value"], 1.0);
}
