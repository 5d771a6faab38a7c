//! What `evaluate` writes and prints, and the other commands on its folder.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{RIGHT, doubling, doubling_after, json_lines};
use crate::interruption::wait_until;
use crate::lab::{Lab, Run};

const EVALUATE: &str = "evaluate bench.jsonl first.jsonl dir/llama-3.1.jsonl";

/// Two models on three problems. The second lacks `T/1`, and neither has `T/2`.
fn two_models() -> Lab {
    let lab = Lab::new();
    lab.write("bench.jsonl", json_lines(&["T/0", "T/1", "T/2"].map(doubling)));
    let first = [
        json!({"task_id": "T/1", "solution": doubling_after("if x == 3: return 7"), "passed": true}),
        json!({"task_id": "T/0", "completion": "    return x + x\n"}),
        json!({"task_id": "T/1", "solution": RIGHT, "completion": "ignored"}),
        json!({"task_id": "T/0", "reply": format!("Here it is:\n```python\n{RIGHT}assert False\n```")}),
        json!({"task_id": "T/0", "solution": format!("{RIGHT}assert f(1) == 3")}),
    ];
    let second = [json!({"task_id": "T/0", "solution": doubling_after("x = x or 1")})];
    lab.write("first.jsonl", json_lines(&first)).write("dir/llama-3.1.jsonl", json_lines(&second));
    lab
}

fn evaluate(lab: &Lab, flags: &str) -> Run {
    lab.finish(&mut lab.command(&format!("{EVALUATE} {flags}")))
}

#[test]
fn each_file_is_a_model_whose_samples_count_in_its_order() {
    let lab = two_models();
    let run = evaluate(&lab, "--k 1,2,3 --details");
    let names = ["0/first/python/0", "0/first/python/1", "0/first/python/2", "0/llama-3.1/python/0"];
    let names = names.iter().chain(&["1/first/python/0", "1/first/python/1"]).map(|name| format!("T/{name}"));
    assert_eq!(run.column("versions.csv", "version"), names.collect_vec());
    assert_eq!(run.verdicts(), ["right", "right", "compile_error", "0 wrong 2", "3 wrong 7", "right"]);
    assert_eq!(run.statuses(), ["pass pass", "pass pass", "fail fail", "fail pass", "pass fail", "pass pass"]);
    assert_eq!(run.column("versions.csv", "unstable"), [""; 6]);

    // The first model passes 2 of 3 samples on `T/0`. On `T/1` both pass the base input, and one passes all.
    assert_eq!(run.column("pass_at_k.csv", "pass_base"), ["0.8333333333", "1", "", "0", "", ""]);
    assert_eq!(run.column("pass_at_k.csv", "pass_all"), ["0.5833333333", "1", "", "0", "", ""]);
    let rows = run.exit.stdout.lines().filter(|line| line.starts_with("first"));
    let rows = rows.map(|row| row.split_whitespace().join(" ")).collect_vec();
    assert_eq!(rows, ["first 3 1 1 83.3% 58.3%", "first 2 0.833 0.583 1 1 0.192 -"]);
    run.exit
        .expect(0, &["pass@1 base", "pass@2 all", "λ (all)", "catch rate", "1 of the 3 problems, so left out: T/2."])
        .expect(
            0,
            &["llama-3.1 has no samples for 1 of the problems that other models have, so its figures leave out: T/1."],
        );
}

#[test]
fn extract_takes_the_code_out_of_solutions_and_completions_too() {
    let lab = Lab::of_benchmark(&doubling("T/0"), &[format!("{RIGHT}assert f(1) == 3"), format!("```\n{RIGHT}```")]);
    let completion = json!({"task_id": "T/0", "completion": "    return x * 2\nprint(f(undefined))"});
    lab.write("model.jsonl", lab.read("model.jsonl") + &json_lines(&[completion]));
    assert_eq!(lab.evaluate("").verdicts(), ["compile_error"; 3]);
    assert_eq!(lab.evaluate("--extract --out out").verdicts(), ["right"; 3]);
    lab.nxlab("verify out").expect(0, &["reproduces"]);
}

#[test]
fn each_model_s_results_are_written_as_evalplus_writes_them() {
    let run = evaluate(&two_models(), "");
    let results: Value = serde_json::from_str(&run.read("evalplus/first_eval_results.json")).unwrap();
    assert_eq!(results["hash"].as_str().unwrap().len(), 32);
    assert_eq!(results["eval"]["T/0"][0]["solution"], "def f(x):\n    return x + x\n");
    assert_eq!(results["eval"]["T/0"][1]["solution"].as_str().unwrap().trim(), RIGHT.trim());
    let failing = json!({
        "task_id": "T/1",
        "solution": doubling_after("if x == 3: return 7"),
        "base_status": "pass",
        "plus_status": "fail",
        "base_fail_tests": [],
        "plus_fail_tests": [[3]],
    });
    assert_eq!(results["eval"]["T/1"][0], failing);
    assert!(run.read("evalplus/llama-3.1_eval_results.json").contains(r#""base_fail_tests": [[0]]"#));
}

#[test]
fn the_other_commands_take_its_folder() {
    let lab = two_models();
    let run = evaluate(&lab, "--out out");
    lab.nxlab("show out T/1/first/python/0").expect(0, &["if x == 3: return 7", "[3]"]);
    assert!(run.read("report.html").contains("pass_base"));
    lab.nxlab("analyze out --out again").expect(0, &["pass@1 base"]);
    assert_eq!(run.tables().iter().map(|name| lab.read(&format!("again/{name}"))).collect_vec(), run.contents());
    lab.nxlab("verify out").expect(0, &["reproduces"]);

    lab.edit("first.jsonl", "return 7", "return 8");
    lab.nxlab("verify out").expect(1, &["failures.csv", "samples/first.jsonl"]);
    evaluate(&lab, "--out later");
    // So few samples can't show a change.
    lab.nxlab("compare out later").expect(3, &["first", "Inconclusive"]);
}

#[test]
fn verify_finds_files_that_have_moved() {
    let lab = two_models();
    evaluate(&lab, "--out out");
    for file in ["bench.jsonl", "first.jsonl", "dir/llama-3.1.jsonl"] {
        lab.write(&format!("moved/{}", file.trim_start_matches("dir/")), lab.read(file));
        std::fs::remove_file(lab.path(file)).unwrap();
    }
    lab.nxlab("verify out").expect(2, &["bench.jsonl", "--experiment"]);
    lab.nxlab("verify out --experiment moved").expect(0, &["reproduces"]);
}

#[test]
fn merged_shards_give_the_tables_of_one_run() {
    let lab = two_models();
    for shard in 1..=3 {
        lab.nxlab(&format!("{EVALUATE} --n 2 --shard {shard}/3 --out s{shard}")).expect(0, &["Versions tried: 2"]);
    }
    lab.nxlab("merge s1 s2").expect(2, &["nxlab evaluate PROBLEMS SAMPLES --shard 3/3"]);
    let merged = lab.finish(&mut lab.command("merge s1 s2 s3"));
    assert_eq!(merged.contents(), evaluate(&lab, "--n 2").contents());
    assert!(merged.read("evalplus/first_eval_results.json").contains("plus_fail_tests"));
}

#[test]
fn a_killed_evaluation_resumes() {
    let solutions = [doubling_after("if x == 3: return 7"), doubling_after("while x == 0: pass")];
    let lab = Lab::of_benchmark(&doubling("T/0"), &solutions);
    let mut command = lab.command("evaluate bench.jsonl model.jsonl --jobs 1 --out out");
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    let journal = || std::fs::read_to_string(lab.path("out/journal.jsonl")).unwrap_or_default();
    wait_until("the first sample is done", || journal().contains("line_crc32"));
    child.kill().and_then(|()| child.wait()).unwrap();

    lab.nxlab("verify out").expect(2, &["nxlab evaluate PROBLEMS SAMPLES --out"]);
    let run = lab.evaluate("--out out");
    assert_eq!(run.statuses(), ["pass fail", "fail pass"]);
    run.exit.expect(0, &["1 of 2 versions are done"]);
}

#[test]
fn identical_code_runs_once_for_all_the_models_that_wrote_it() {
    let slow = doubling_after("sum(range(200_000)); x += x == 3");
    let lab = Lab::of_benchmark(&doubling("T/0"), &[&slow, &slow]);
    lab.write("other.jsonl", lab.read("model.jsonl"));
    let run = lab.evaluate("other.jsonl");
    assert_eq!(run.verdicts(), ["3 wrong 8"; 4]);
    let has_run = run.column("timings.csv", "seconds").iter().map(|seconds| seconds != "0").collect_vec();
    assert_eq!(has_run, [true, false, false, false]);
    run.exit.expect(0, &["2 of the 4 samples are identical to an earlier one of the same model"]);
}

#[test]
fn code_that_differs_in_its_comments_runs_once_if_it_loads() {
    let slow = doubling_after("sum(range(200_000))");
    let solutions =
        ["# A comment.\n", "", "'A docstring.'\n", "'A faulty \\N escape.'\n"].map(|top| top.to_owned() + &slow);
    let run = Lab::of_benchmark(&doubling("T/0"), &solutions).evaluate("");
    assert_eq!(run.verdicts(), ["right", "right", "right", "compile_error"]);
    assert_eq!(run.column("timings.csv", "seconds")[1..3], ["0"; 2]);
}

#[test]
fn a_divergence_on_wasm_is_listed_and_changes_no_verdict() {
    let lab = Lab::of_benchmark(&doubling("T/0"), &[doubling_after("import sys; x += x == 3 and sys.maxsize < 2**32")]);
    let run = lab.evaluate("--substrates native,wasm");
    assert_eq!(run.statuses(), ["pass pass"]);
    assert_eq!(run.column("divergences.csv", "wasm"), ["8"]);
    lab.nxlab("evaluate bench.jsonl model.jsonl --substrates wasm").expect(2, &["native,wasm"]);
}
