//! What is said before a model is called, how many calls are under way, and `--max-cost`.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use serde_json::json;

use crate::generating::{column, generate, right, stored, with_keys};
use crate::lab::{GENERATOR, Lab, REFERENCE};
use crate::mock::Mock;

/// A call can cost 0.99, and does cost 0.25.
fn priced(lab: &Lab) -> Mock {
    let mock = Mock::serving(lab, "ollama", right);
    lab.edit(GENERATOR, "input = 1000, output = 2000", "input = 0, output = 10000");
    mock
}

#[test]
fn the_calls_and_their_most_cost_are_shown_first() {
    let lab = Lab::new();
    let mock = priced(lab.set("samples", 3));
    let said = generate(&lab).expect(0, &["cost at most 0.750"]).stderr;
    assert!(said.starts_with("model needs 3 calls, which can cost at most 2.97\n"), "{said}");
    lab.set("samples", 4).nxlab("check experiments/e --json").expect(0, &[r#""calls":1"#, r#""most_cost":0.99"#]);
    assert_eq!(mock.requests().len(), 3);
}

#[test]
fn max_cost_is_never_passed_at_any_concurrency_and_the_run_resumes() {
    for concurrency in [1, 8] {
        let lab = Lab::new();
        let mock = priced(lab.set("samples", 8));
        lab.edit(GENERATOR, "concurrency = 1", &format!("concurrency = {concurrency}"));
        let spend = |most: f64| lab.nxlab(&format!("run experiments/e --generate --max-cost {most}"));
        spend(0.9).expect(3, &["--max-cost stopped the run: 0 is spent", "lacks 8"]);
        spend(2.0).expect(3, &["1.25 is spent", "could cost 0.990", "lacks 3"]);
        assert_eq!((mock.requests().len(), stored(&lab).len()), (5, 5));
        spend(2.0).expect(0, &[]);
        assert_eq!(mock.requests().len(), 8);
    }
}

#[test]
fn a_failed_attempt_that_may_be_billed_counts_against_max_cost() {
    for (status, said, requests) in
        [(200, "no room to try again", 2), (504, "no room to try again", 2), (503, "503", 6)]
    {
        let lab = Lab::new();
        let mock = Mock::serving(lab.set("samples", 1), "ollama", move |_| (status, json!({"error": "broke off"})));
        lab.edit(GENERATOR, "input = 1000, output = 2000", "input = 0, output = 10000");
        lab.nxlab("run experiments/e --generate --max-cost 2").expect(3, &[said]);
        assert_eq!(mock.requests().len(), requests);
    }
}

#[test]
fn the_most_cost_that_is_shown_is_enough() {
    let lab = Lab::new();
    let _mock = priced(lab.set("samples", 1));
    lab.edit(GENERATOR, "output = 10000", "output = 1243").nxlab("check experiments/e").expect(0, &["0.124"]);
    lab.nxlab("run experiments/e --generate --max-cost 0.124").expect(0, &[]);
}

#[test]
fn max_cost_is_refused_where_nothing_bounds_a_call() {
    let lab = Lab::new();
    let mock = Mock::serving(&lab, "openai", right);
    let spend = |most: &str| lab.nxlab(&format!("run experiments/e --generate --max-cost={most}"));
    lab.edit(GENERATOR, "max_tokens = 99", "");
    spend("5").expect(2, &["no `max_tokens`"]);
    lab.edit(GENERATOR, "prices", "# prices");
    spend("5").expect(2, &["no `prices`"]);
    for amount in ["-1", "NaN", "$5"] {
        spend(amount).expect(2, &["at least 0"]);
    }
    assert_eq!(mock.requests().len(), 0);
    lab.edit(GENERATOR, "openai", "ollama");
    spend("0").expect(0, &["can cost at most 0\n"]);
    lab.edit(GENERATOR, "'tiny'", "'tiny:120b-cloud'");
    spend("5").expect(2, &["no `prices`"]);
}

/// Its reply has 25 tokens, and it bills 475 more for reasoning, as xAI does.
fn reasoning_apart(lab: &Lab) -> Mock {
    let usage = json!({"prompt_tokens": 50, "completion_tokens": 25, "total_tokens": 550,
        "completion_tokens_details": {"reasoning_tokens": 475}});
    let answer = json!({"choices": [{"message": {"content": "No."}, "finish_reason": "stop"}], "usage": usage});
    let mock = Mock::serving(lab.set("samples", 4), "openai", move |_| (200, answer.clone()));
    lab.edit(GENERATOR, "input = 1000, output = 2000", "input = 0, output = 1000");
    mock
}

#[test]
fn max_cost_says_that_it_cannot_hold_once_reasoning_passes_the_limit_and_holds_with_a_context() {
    let lab = Lab::new();
    let mock = reasoning_apart(&lab);
    let spend = || lab.nxlab("run experiments/e --generate --max-cost 1.2");
    spend().expect(3, &["--max-cost can't be kept", "0.500 was spent"]);
    assert_eq!((column(&lab, "output_tokens"), column(&lab, "cost")), (json!([500]), json!([0.5])));
    spend().expect(2, &["beyond `max_tokens`", "`context`"]);
    with_keys(&lab, "context = 600");
    spend().expect(3, &["1.00 is spent", "could cost 0.600"]);
    assert_eq!(mock.requests().len(), 3);
    lab.edit(GENERATOR, "context = 600", "context = 300");
    spend().expect(3, &["--max-cost can't be kept"]);
}

#[test]
fn max_cost_says_that_it_cannot_hold_where_a_server_ignores_the_limit() {
    let lab = Lab::new();
    let mock = priced(lab.set("samples", 3));
    lab.edit(GENERATOR, "max_tokens = 99", "max_tokens = 5");
    lab.nxlab("run experiments/e --generate --max-cost 9").expect(3, &["--max-cost can't be kept"]);
    assert_eq!(mock.requests().len(), 1);
}

#[test]
fn max_cost_is_refused_beforehand_for_a_model_that_is_known_to_reason_past_the_limit() {
    let lab = Lab::new();
    let mock = reasoning_apart(&lab);
    lab.edit(GENERATOR, "'tiny'", "'x-ai/grok-4.7'");
    lab.nxlab("run experiments/e --generate --max-cost 9").expect(2, &["beyond `max_tokens`"]);
    assert_eq!(mock.requests().len(), 0);
}

#[test]
fn nothing_is_spent_on_an_experiment_that_cannot_run() {
    let lab = Lab::new();
    let mock = priced(&lab);
    generate(lab.edit(REFERENCE, "x * 2", "10 / x")).expect(2, &["input [0]"]);
    lab.edit(REFERENCE, "10 / x", "x * 2").set("generators", "['model', 'other']");
    generate(lab.write("generators/other.toml", "provider = 'command'")).expect(2, &["other.toml"]);
    lab.nxlab("check experiments/e").expect(1, &["other.toml", "`command` is missing"]);
    assert_eq!(mock.requests().len(), 0);
}

#[test]
fn as_many_calls_are_under_way_as_concurrency_allows() {
    let (lab, together) = (Lab::new(), Barrier::new(3));
    let [now, most] = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let _mock = Mock::serving(lab.set("samples", 6), "ollama", move |count| {
        seen.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        together.wait();
        now.fetch_sub(1, SeqCst);
        right(count)
    });
    generate(lab.edit(GENERATOR, "concurrency = 1", "concurrency = 3\ntimeout = 20")).expect(0, &[]);
    assert_eq!((most.load(SeqCst), stored(&lab).len()), (3, 6));
}
