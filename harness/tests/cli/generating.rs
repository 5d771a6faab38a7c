//! `run --generate` against a mock of Ollama on loopback.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::lab::{Exit, GENERATOR, Lab, REPLIES, RIGHT};
use crate::mock::Mock;

pub fn reply(text: &str, reason: &str) -> (u16, Value) {
    let message = json!({"role": "assistant", "content": text});
    (200, json!({"message": message, "done": true, "done_reason": reason, "prompt_eval_count": 50, "eval_count": 25}))
}

pub fn right(_: usize) -> (u16, Value) {
    reply(RIGHT, "stop")
}

pub fn stored(lab: &Lab) -> Vec<Value> {
    lab.read(REPLIES).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn generate(lab: &Lab) -> Exit {
    lab.nxlab("run experiments/e --generate")
}

#[test]
fn each_sample_is_a_request_with_its_own_seed_and_is_asked_for_once() {
    let lab = Lab::new();
    let mock = Mock::serving(lab.set("samples", 4), "ollama", right);
    lab.is_refused(&["4 of 4 prompts", "--generate"]);
    assert_eq!(mock.requests().len(), 0);

    let run = lab.run_with("--generate");
    assert_eq!(run.column("versions.csv", "framing"), ["plain", "careful", "concise", "plain"]);
    run.exit.expect(0, &["3 of the 4 replies from model are identical"]);
    assert_eq!(mock.requests()[0].path, "/api/chat");
    let requests = mock.requests().into_iter().map(|request| request.body).collect_vec();
    assert_eq!(requests.iter().map(|request| &request["options"]["seed"]).unique().count(), 4);
    assert_eq!(requests.iter().map(|request| &request["messages"]).unique().count(), 3);
    assert_eq!((&requests[0]["options"]["num_predict"], &requests[0]["truncate"]), (&json!(99), &json!(false)));
    let first = &stored(&lab)[0];
    assert_eq!([&first["reply"], &first["output_tokens"], &first["cost"]], [&json!(RIGHT), &json!(25), &json!(0.1)]);

    generate(lab.set("samples", 5)).expect(0, &[]);
    assert_eq!(mock.requests().len(), 5);
}

#[test]
fn a_reply_that_hit_the_token_limit_is_recorded_as_cut_off() {
    let lab = Lab::new();
    let _mock = Mock::serving(&lab, "ollama", |_| reply("To double a", "length"));
    assert_eq!(lab.run_with("--generate").verdicts(), ["truncated"]);
}

#[test]
fn passing_faults_get_more_than_five_attempts_and_are_never_versions() {
    let lab = Lab::new();
    let mock = Mock::serving(&lab, "ollama", |count| match count {
        0 => (429, json!({"error": "slow down"})),
        1 => (503, json!({"error": "busy"})),
        2 => (200, json!({"error": "the runner has stopped"})),
        3 => (200, json!({"message": {"content": "pub fn tw"}, "done": false})),
        4 => (200, json!({"message": {"content": ""}, "done": true, "done_reason": "load"})),
        _ => right(count),
    });
    assert_eq!(lab.run_with("--generate").verdicts(), ["right"]);
    assert_eq!((mock.requests().len(), stored(&lab).len()), (6, 1));
}

#[test]
fn a_lasting_fault_stops_the_run_and_keeps_what_was_paid_for() {
    for (status, error, attempts) in
        [(400, "the input length exceeds the context length", 1), (500, "out of memory", 6)]
    {
        let lab = Lab::new();
        let answer = move |count| if count == 0 { right(count) } else { (status, json!({"error": error})) };
        let mock = Mock::serving(lab.set("samples", 3), "ollama", answer);
        generate(&lab).expect(3, &[error, "twice.rust.1"]);
        assert_eq!((mock.requests().len(), stored(&lab).len()), (1 + attempts, 1));

        let mended = Mock::serving(&lab, "ollama", right);
        assert_eq!(lab.run_with("--generate").verdicts(), ["right"; 3]);
        assert_eq!(mended.requests().len(), 2);
    }
}

#[test]
fn an_edited_spec_or_setting_makes_replies_stale_and_loses_none() {
    let lab = Lab::new();
    let mock = Mock::serving(&lab, "ollama", |count| if count == 0 { right(count) } else { reply("No.", "stop") });
    generate(&lab).expect(0, &[]);
    lab.edit(GENERATOR, "0.7", "0.2").is_refused(&["model.jsonl:1", "stale", "temperature"]);
    lab.edit(GENERATOR, "0.2", "0.7").edit("targets/twice/spec.md", "Double", "Triple");
    lab.is_refused(&["model.jsonl:1", "stale", "spec"]);
    assert_eq!(lab.run_with("--generate").verdicts(), ["no_code"]);
    assert_eq!(lab.edit("targets/twice/spec.md", "Triple", "Double").run_with("--generate").verdicts(), ["right"]);
    assert_eq!(mock.requests().len(), 2);
}

#[test]
fn a_torn_last_line_loses_that_line_only() {
    let lab = Lab::new();
    let mock = Mock::serving(lab.set("samples", 2), "ollama", |_| reply(&format!("Voilà\n{RIGHT}"), "stop"));
    generate(&lab).expect(0, &[]);
    let whole = lab.read(REPLIES);
    let inside_a_character = whole.rfind('à').unwrap() + 1;
    lab.write(REPLIES, &whole.as_bytes()[..inside_a_character]).is_refused(&["1 of 2 prompts", "Line 2 is cut short"]);
    assert_eq!(lab.run_with("--generate").verdicts(), ["right"; 2]);
    assert_eq!(mock.requests().len(), 3);
    assert_eq!(lab.read(REPLIES).lines().next(), whole.lines().next());
    assert!(lab.read("experiments/e/replies/model.torn").contains("Voil"));
}
