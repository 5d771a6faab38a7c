//! `run --generate` against a mock of Ollama on loopback.

use std::sync::OnceLock;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::interruption::wait_until;
use crate::lab::{Exit, GENERATOR, Lab, REPLIES, RIGHT};
use crate::mock::{Answer, Mock, Request};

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

pub fn column(lab: &Lab, key: &str) -> Value {
    stored(lab).iter().map(|reply| reply[key].clone()).collect()
}

/// Adds lines to the generator.
pub fn with_keys<'a>(lab: &'a Lab, lines: &str) -> &'a Lab {
    lab.write(GENERATOR, format!("{}{lines}\n", lab.read(GENERATOR)))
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
fn a_call_that_keeps_failing_holds_up_no_other_and_is_asked_again_by_the_next_run() {
    for (status, error, attempts) in
        [(400, "the input length exceeds the context length", 1), (500, "out of memory", 6), (503, "busy", 6)]
    {
        let lab = Lab::new();
        let stuck_seed = OnceLock::new();
        let answer = move |count, request: &Request| {
            let seed = &request.body["options"]["seed"];
            let is_stuck = stuck_seed.get_or_init(|| seed.clone()) == seed && count < 2 + attempts;
            if is_stuck { (status, json!({"error": error})) } else { right(count) }
        };
        let mock = Mock::new(answer).generating_for(lab.set("samples", 3), "ollama");
        generate(&lab).expect(3, &[error, "twice.rust.0"]);
        assert_eq!((mock.requests().len(), column(&lab, "sample")), (2 + attempts, json!([1, 2])));
        assert_eq!(lab.run_with("--generate").verdicts(), ["right"; 3]);
        assert_eq!(mock.requests().len(), 3 + attempts);
    }
}

#[test]
fn a_server_that_fails_every_call_is_not_sent_them_all() {
    for (status, most_requests) in [(401, 1), (400, 9), (500, 14)] {
        let lab = Lab::new();
        let mock = Mock::serving(lab.set("samples", 50), "ollama", move |_| (status, json!({"error": "no"})));
        generate(&lab).expect(3, &[&format!("answered {status}")]);
        assert_eq!(mock.requests().len(), most_requests);
    }
}

#[test]
fn several_problems_that_always_fail_hold_up_no_other() {
    for status in [400, 500] {
        let lab = Lab::new();
        let answer = move |count, request: &Request| match request.text.contains("Double `x`") {
            true => right(count),
            false => (status, json!({"error": "too long"})),
        };
        let _mock = Mock::new(answer).generating_for(lab.set("samples", 2), "ollama");
        lab.set("targets", "['sum-array', 'leap-year', 'count-vowels', 'run-length', 'twice']");
        generate(lab.edit(GENERATOR, "prices", "# prices")).expect(3, &["too long"]);
        assert_eq!(column(&lab, "problem"), json!(["twice", "twice"]));
    }
}

#[test]
fn an_ollama_that_breaks_off_at_no_text_or_at_another_each_time_is_not_a_model_that_loops() {
    for step in [0, 1] {
        let lab = Lab::new();
        let _mock = Mock::serving(&lab, "ollama", move |count| {
            (200, json!({"message": {"content": "", "thinking": "So".repeat(step * count)}, "done": false}))
        });
        generate(&lab).expect(3, &[]);
        assert_eq!(stored(&lab).len(), 0);
    }
}

#[test]
fn a_generator_that_hangs_or_fails_holds_up_no_other() {
    let lab = Lab::new();
    let others_store = lab.path("experiments/e/replies/other.jsonl");
    // The first generator's only call ends once the second's reply is saved.
    let _stuck = Mock::serving(&lab, "openai", move |_| {
        wait_until("the other reply is saved", || others_store.metadata().is_ok_and(|file| file.len() > 0));
        (401, json!({"error": "no"}))
    });
    let other = Mock::new(|count, _| right(count));
    lab.write("generators/other.toml", format!("provider = 'ollama'\nmodel = 'm'\nurl = '{}'", other.address()));
    generate(lab.set("generators", "['model', 'other']")).expect(3, &["asking model", "401"]);
}

#[test]
fn a_reply_that_ollama_stops_for_looping_is_an_attempt() {
    let part = |text: &str| json!({"message": {"content": text}, "done": false});
    let lab = Lab::new();
    let mock = Mock::serving(lab.set("samples", 5), "ollama", move |count| match count {
        0 => (200, part(&format!("pub fn twice{}", " ==".repeat(31)))).into(),
        1 => (500, json!({"error": "prediction aborted, token repeat limit reached"})).into(),
        2 => Answer::lines([
            part("pub"),
            part(" fn"),
            json!({"error": "prediction aborted, token repeat limit reached"}),
        ]),
        3 => Answer::lines(std::iter::repeat_n(part("\n"), 31)),
        // Tokens that print as nothing leave no trace, but the same seed stops at the same place.
        _ => (200, part("pub fn tw")).into(),
    });
    assert_eq!(lab.run_with("--generate").verdicts(), ["truncated"; 5]);
    assert_eq!((mock.requests().len(), &stored(&lab)[2]["reply"]), (6, &json!("pub fn")));
}

#[test]
fn a_prompt_that_the_server_cut_is_not_counted_against_the_model() {
    for (context, spec_bytes) in [(50, 10), (100, 2000)] {
        let lab = Lab::new();
        let _mock = Mock::serving(lab.write("targets/twice/spec.md", "x".repeat(spec_bytes)), "ollama", right);
        generate(with_keys(&lab, &format!("context = {context}"))).expect(3, &["cut the prompt", "`context`"]);
        assert_eq!(stored(&lab).len(), 0);
    }
}

#[test]
fn ollama_host_is_the_default_address_and_plain_http_needs_no_certificates() {
    let lab = Lab::new();
    let mock = Mock::new(|count, _| right(count));
    let port = mock.address().rsplit(':').next().unwrap().to_owned();
    lab.write(GENERATOR, "provider = 'ollama'\nmodel = 'tiny'").write("no-certificates/.keep", "");
    for (samples, host) in [mock.address(), format!("localhost:{port}"), format!(":{port}")].into_iter().enumerate() {
        let mut command = lab.set("samples", samples + 1).command("run experiments/e --generate --max-cost 0");
        command.env("SSL_CERT_FILE", "/dev/null").env("SSL_CERT_DIR", lab.path("no-certificates"));
        lab.finish(command.env("OLLAMA_HOST", host));
        assert_eq!(mock.requests().len(), samples + 1);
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
