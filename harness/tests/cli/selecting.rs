//! `nxlab select`.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::evaluating::{RIGHT, doubling_after, json_lines};
use crate::lab::{Lab, Run};

const PROMPT: &str = "def f(x):\n    '''Doubles x.\n    >>> f(3)\n    6\n    '''\n";
const WRONG: &str = "def f(x):\n    return x * 3\n";

/// The problem has a prompt, and no reference or inputs.
fn lab_of(prompt: &str, solutions: &[impl AsRef<str>]) -> Lab {
    Lab::of_benchmark(&json!({"task_id": "T/0", "entry_point": "f", "prompt": prompt}), solutions)
}

fn select(lab: &Lab, flags: &str) -> Run {
    let mut run = lab.finish(&mut lab.command(&format!("select bench.jsonl model.jsonl {flags}")));
    run.folder.pop();
    run
}

fn picks(run: &Run) -> Vec<Value> {
    run.read("samples.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn agreement_picks_the_sample_and_the_smallest_split_is_shown() {
    let capped = doubling_after("if x > 6: return 12");
    let run = select(&lab_of(PROMPT, &[&capped, "def f(x): return x + x", RIGHT, "def f(:", RIGHT]), "");
    let pick = &picks(&run)[0];
    assert_eq!(
        [&pick["solution"], &pick["sample"], &pick["agreement"]],
        [&json!("def f(x): return x + x"), &json!(1), &json!(0.5)]
    );
    assert_eq!(run.rows("selection.csv", "split answer runner_up_answer runner_up"), ["f(7) 14 12 T/0/model/python/0"]);
    assert!(run.said().contains("T/0, agreement 0.500: f(7) 14 from T/0/model/python/1 12 from T/0/model/python/0"));
}

#[test]
fn a_split_is_shrunk_within_what_the_examples_allow() {
    let prompt = "'''Adds them up.\nassert f([5, 40, 7, 2, 9, 1]) == 64\n'''";
    let run = select(&lab_of(prompt, &["def f(xs): return sum(xs)", "def f(xs): return sum(set(xs))"]), "");
    assert_eq!(run.column("selection.csv", "split"), ["f([1,1])"]);
}

#[test]
fn the_prompt_s_example_outweighs_a_majority() {
    let run = select(&lab_of(PROMPT, &[WRONG, WRONG, WRONG, RIGHT]), "");
    assert_eq!(run.rows("selection.csv", "version agreement examples_passed"), ["T/0/model/python/3 0 1"]);
}

#[test]
fn it_abstains_on_weak_agreement_a_failed_example_and_no_evidence() {
    let crashing = "def f(x): raise ValueError";
    let cases: [(&str, &[&str], &str); 6] = [
        (PROMPT, &[RIGHT, RIGHT, WRONG], "picked 0.5"),
        (PROMPT, &[RIGHT, WRONG, WRONG], "abstained 0"),
        (PROMPT, &[WRONG, WRONG, WRONG], "abstained 1"),
        (PROMPT, &[RIGHT], "abstained -"),
        ("def f(x):\n", &[RIGHT, RIGHT], "abstained -"),
        ("def f(x: int):\n", &[crashing, crashing], "abstained 0"),
    ];
    for (prompt, solutions, expected) in cases {
        let lab = lab_of(prompt, solutions);
        let run = select(&lab, "--min-agreement 0.5");
        assert_eq!(run.rows("selection.csv", "status agreement"), [expected], "{solutions:?}");
        assert_eq!(picks(&run).len(), usize::from(expected.starts_with("picked")));
        assert_eq!(picks(&select(&lab, "")).len(), 1);
    }
}

#[test]
fn with_no_input_a_sample_that_loads_is_still_preferred() {
    let run = select(&lab_of("Double a number.", &["def f(x:", RIGHT]), "");
    assert_eq!(run.rows("selection.csv", "version inputs"), ["T/0/model/python/1 0"]);
    assert!(run.said().contains("no input to compare them on: 1 problem") && !run.said().contains("No sample loads"));
}

#[test]
fn neither_the_reference_nor_the_hidden_inputs_have_any_part() {
    let at = |input: u32| doubling_after(&format!("if x == {input}: return 0"));
    let solutions = [at(1000), at(2000), at(2000)];
    let problem = json!({
        "task_id": "T/0", "entry_point": "f", "prompt": PROMPT, "atol": 0,
        "canonical_solution": "    return 0 if x == 2000 else 2 * x\n", "base_input": [[1000]], "plus_input": [[2000]],
    });
    let lab = Lab::of_benchmark(&problem, &solutions);
    let run = select(&lab, "");
    assert_eq!(run.read("samples.jsonl"), select(&lab_of(PROMPT, &solutions), "").read("samples.jsonl"));
    assert_eq!(run.rows("selection.csv", "version agreement split"), ["T/0/model/python/0 1 -"]);

    let with_base = select(&lab, "--base-inputs --out picks");
    assert_eq!(with_base.rows("selection.csv", "version agreement split"), ["T/0/model/python/1 0.5 f(1000)"]);
    let evaluated = lab.finish(&mut lab.command("evaluate bench.jsonl picks/samples.jsonl"));
    assert_eq!(evaluated.verdicts(), ["right"]);
}

#[test]
fn hints_stand_in_for_examples_and_a_hang_loses() {
    let hangs = "def f(words, n):\n    while len(words) > 1: pass\n    return words[:n]";
    let lab = lab_of("def f(words: list[str], n: int):\n", &[hangs, "def f(words, n): return words[:n]"]);
    let run = select(&lab, "");
    assert_eq!(
        run.rows("selection.csv", "version inputs runner_up_answer"),
        ["T/0/model/python/1 203 runs out of time"]
    );
}

#[test]
fn the_samples_of_all_files_compete_and_a_reply_gives_its_code() {
    let lab = lab_of(PROMPT, &[WRONG]);
    lab.write(
        "other.jsonl",
        json_lines(&[json!({"task_id": "T/0", "reply": format!("Here:\n```python\n{RIGHT}```")})]),
    );
    let pick = &picks(&select(&lab, "other.jsonl"))[0];
    assert_eq!([pick["model"].as_str().unwrap(), pick["solution"].as_str().unwrap().trim()], ["other", RIGHT.trim()]);
    let printed = lab.nxlab("select bench.jsonl model.jsonl other.jsonl --json").json();
    assert_eq!(printed["selection"].as_array().unwrap().iter().map(|row| &row["samples"]).collect_vec(), [2]);
}

#[test]
fn bad_requests_are_refused_and_nothing_is_overwritten() {
    let lab = lab_of(PROMPT, &[RIGHT]);
    let refusals = [
        ("--out targets", "nothing is ever overwritten"),
        ("--out picks.jsonl", "takes a folder"),
        ("--min-agreement 50", "from 0 to 1"),
        ("--base-inputs", "no `base_input`"),
        ("model.jsonl", "also called `model`"),
    ];
    for (flags, words) in refusals {
        lab.nxlab(&format!("select bench.jsonl model.jsonl {flags}")).expect(2, &[words]);
    }
}
