//! What a run prints and writes.

use serde_json::{Value, json};

use crate::lab::{Lab, REPLIES, RIGHT, five_attempts, on_three};

#[test]
fn the_tables_hold_figures_worked_out_by_hand() {
    let run = five_attempts().run_with("--details");
    let cells = run.read("cells.csv");
    assert!(cells.starts_with(
        "problem,tier,model,language,attempts,live,dead_rate,lambda,lambda_all,defective_share,variance,disagreement,n,\
         flagged,no_majority,majority_wrong,silent,catch_rate,false_alarm,coverage,caught,notes,"
    ));
    assert!(cells.contains("\ntwice,0,model,rust,5,4,0.2,0.1,0.28,1,0,0.05,3,0.075,0,0.1,0.025,0.75,0,0.75,0.75,,"));
    let columns =
        "version,problem,tier,model,rank,language,framing,sample,status,cause,inputs,failures,divergences,limits";
    assert!(run.read("versions.csv").starts_with(columns));
    assert!(run.read("versions.csv").contains("twice/model/rust/4,twice,0,model,1,rust,,4,dead,no_code,10,,,,"));
    assert!(run.read("failures.csv").starts_with("version,input,kind,output"));
    assert_eq!(run.read("divergences.csv"), "version,input,native,wasm\n");
    assert_eq!(run.read("inputs.csv"), "problem,input,arguments,expected\ntwice,3,[3],6\n");
    for row in ["λ all) model 0 4 1 28.0%", "catch rate model 5 0.200 0.100 1 of 1 0.280 0 0.750 0.0050–0.72 "] {
        assert!(run.said().contains(row), "{}", run.said());
    }
}

#[test]
fn undefined_is_empty_null_a_dash_or_a_gap() {
    let lab = Lab::with(&["No."]);
    let run = lab.run_with("--details");
    assert!(run.read("cells.csv").contains("rust,1,0,1,,1,,,,3,,,,,,,,,no live version,0.025,1,,,0.025,1,,"));
    assert!(run.said().contains("catch rate model 1 1 - 0 of 1 1 - - "));
    assert!(run.read("plots/capability-band.svg").contains("unknown: too few live versions"));
    assert_eq!(run.read("plots/capability-detail.svg").matches("<circle").count(), 0);
    let printed: Value = serde_json::from_str(&lab.nxlab("run experiments/e --json").stdout).unwrap();
    let model = &printed["models"][0];
    assert_eq!((model.get("lambda"), &model["dead_rate"]), (Some(&Value::Null), &json!(1.0)));
}

#[test]
fn tables_are_the_same_bytes_at_any_number_of_jobs() {
    let lab = five_attempts();
    let (one, many) = (lab.set("inputs", 5000).run_with("--jobs 1"), lab.run_with("--jobs 7"));
    assert_eq!(one.tables().len(), 22);
    assert_eq!(one.contents(), many.contents());
}

#[test]
fn nothing_is_ever_overwritten() {
    let lab = Lab::with(&[RIGHT]);
    assert_ne!(lab.run().folder, lab.run().folder);
    let manifest = lab.run_with("--out mine").manifest();
    lab.replies(&["No."]).nxlab("run experiments/e --out mine").expect(2, &["mine", "a finished run"]);
    assert_eq!(serde_json::from_str::<Value>(&lab.read("mine/manifest.json")).unwrap(), manifest);
    lab.nxlab("run experiments/e --out targets").expect(2, &["not empty"]);
    lab.nxlab(&format!("run experiments/e --out {REPLIES}")).expect(2, &["this is a file"]);
}

#[test]
fn the_manifest_names_what_the_run_was_made_from() {
    let lab = Lab::with(&[RIGHT]);
    let manifest = lab.run_with("--out results/e").manifest();
    assert_eq!([&manifest["format"], &manifest["experiment_path"]], [&json!(7), &json!("../../experiments/e")]);
    for file in ["experiment.toml", "replies/model.jsonl", "generators/model.toml", "targets/twice/reference.rs"] {
        assert_eq!(manifest["hashes"][file].as_str().unwrap().len(), 64);
    }
    let tools: Vec<&String> = manifest["toolchains"].as_object().unwrap().keys().collect();
    assert_eq!(tools, ["nxlab", "rust", "wasmtime"]);
}

#[test]
fn a_models_text_starts_no_formula_and_moves_no_cursor() {
    let lab = Lab::with(&[
        on_three("assert!(usize::BITS == 32, \"=cmd()\\u{1b}[2J\");"),
        crate::lab::body("compile_error!(\"=cmd()\")"),
    ]);
    let run = lab.run();
    let fields = run.tables().into_iter().flat_map(|table| run.table(&table)).flat_map(|row| row.into_values());
    let from_the_model: Vec<String> = fields.filter(|field| field.contains("cmd()")).collect();
    assert_eq!(from_the_model, ["error: =cmd()", "panic: =cmd() [2J"]);
}
