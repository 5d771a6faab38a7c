//! The `openai` and `anthropic` providers against mocks of their documented shapes, and `command` with real programs.

use std::process::Command;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::generating::{column, generate, stored, with_keys};
use crate::lab::{Exit, GENERATOR, Lab, REPLIES, RIGHT};
use crate::mock::{Answer, Mock, Request};

const KEY: &str = "sk-test-4f9a7c";

fn completion(message: Value, finish: Value) -> Answer {
    let usage =
        json!({"prompt_tokens": 50, "completion_tokens": 25, "completion_tokens_details": {"reasoning_tokens": 5}});
    (200, json!({"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage})).into()
}

fn message(content: Value, stop_reason: &str) -> Answer {
    let usage = json!({"input_tokens": 30, "cache_creation_input_tokens": null, "cache_read_input_tokens": 20, "output_tokens": 25});
    (200, json!({"type": "message", "content": content, "stop_reason": stop_reason, "usage": usage})).into()
}

pub fn right(provider: &str) -> Answer {
    match provider {
        "openai" => completion(json!({"content": RIGHT, "refusal": null}), json!("stop")),
        _ => message(json!([{"type": "text", "text": RIGHT}]), "end_turn"),
    }
}

fn error(status: u16, error: Value) -> Answer {
    (status, json!({"type": "error", "error": error})).into()
}

fn with_key(lab: &Lab) -> Command {
    lab.edit(GENERATOR, "model =", "api_key_env = 'MY_KEY'\nmodel =");
    let mut command = lab.command("run experiments/e --generate");
    command.env("MY_KEY", format!("{KEY}\n"));
    command
}

#[test]
fn openai_is_asked_and_read_as_documented() {
    let lab = Lab::new();
    let mock = Mock::serving(lab.set("samples", 6), "openai", |count| match count {
        0 => right("openai"),
        1 => completion(json!({"content": null, "reasoning_content": RIGHT}), json!("length")),
        2 => completion(json!({"content": null, "refusal": "I can't."}), json!("stop")),
        3 => completion(json!({"content": RIGHT}), json!("content_filter")),
        _ => (200, json!({"choices": [{"message": {"content": RIGHT}, "finish_reason": null}]})).into(),
    });
    let run = lab.finish(&mut with_key(&lab));
    assert_eq!(run.verdicts(), ["right", "truncated", "no_code", "no_code", "right", "right"]);
    assert_eq!(column(&lab, "finish"), json!(["stop", "length", "refusal", "refusal", null, null]));
    assert_eq!(column(&lab, "cost"), json!([0.1, 0.1, 0.1, 0.1, null, null]));
    let first = &mock.requests()[0];
    assert_eq!(
        (first.path.as_str(), &first.headers["authorization"]),
        ("/v1/chat/completions", &format!("Bearer {KEY}"))
    );
    assert_eq!(first.body.as_object().unwrap().keys().join(" "), "max_tokens messages model seed temperature");
    assert_eq!(mock.requests().iter().map(|request| request.body["seed"].clone()).unique().count(), 6);

    lab.edit(GENERATOR, "api_key_env = 'MY_KEY'", "max_tokens_name = 'max_completion_tokens'").set("samples", 7);
    lab.finish(lab.command("run experiments/e --generate").env("OPENAI_API_KEY", KEY));
    let last = &mock.requests()[6];
    assert_eq!((&last.body["max_completion_tokens"], last.body.get("max_tokens")), (&json!(99), None));
    assert!(!last.headers.contains_key("authorization"), "OpenAI's key went to another server");
}

#[test]
fn anthropic_is_asked_and_read_as_documented() {
    let lab = Lab::new();
    let (start, end) = RIGHT.split_at(9);
    let text = |text: &str| json!({"type": "text", "text": text});
    let mock = Mock::serving(lab.set("samples", 4), "anthropic", move |count| match count {
        0 => message(
            json!([{"type": "thinking", "thinking": "x * 3", "signature": ""}, text(start), text(end)]),
            "end_turn",
        ),
        1 => message(json!([]), "max_tokens"),
        2 => message(json!([text(start)]), "model_context_window_exceeded"),
        _ => message(json!([text(RIGHT)]), "refusal"),
    });
    lab.edit(GENERATOR, "temperature = 0.7\nmax_tokens = 99\n", "");
    assert_eq!(lab.finish(&mut with_key(&lab)).verdicts(), ["right", "truncated", "truncated", "no_code"]);
    let reply = &stored(&lab)[0];
    assert_eq!(
        json!([reply["reply"], reply["input_tokens"], reply["cost"], reply["seed"]]),
        json!([RIGHT, 50, 0.1, null])
    );
    let first = &mock.requests()[0];
    assert_eq!(
        [&first.path, &first.headers["x-api-key"], &first.headers["anthropic-version"]],
        ["/v1/messages", KEY, "2023-06-01"]
    );
    assert_eq!(first.body.as_object().unwrap().keys().join(" "), "max_tokens messages model");
}

#[test]
fn passing_faults_are_retried_and_never_become_versions() {
    for provider in ["openai", "anthropic"] {
        let lab = Lab::new();
        let mock = Mock::serving(&lab, provider, move |count| match count {
            0 => error(429, json!({"type": "rate_limit_error"})).with("retry-after-ms", "1.5"),
            1 => error(529, json!({"type": "overloaded_error"})).with("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"),
            2 => error(200, json!({"message": "upstream failed", "code": 502})),
            3 => (200, json!({"choices": []})).into(),
            4 => Answer { body: "<html>Bad gateway".to_owned(), ..error(200, json!({})) },
            6 => error(400, json!({})).with("x-should-retry", "true"),
            7 => completion(json!({"content": "pub fn"}), json!("error")),
            8 => completion(json!({"content": null}), json!(null)),
            9 => error(408, json!({})),
            _ => right(provider),
        });
        assert_eq!(lab.run_with("--generate").verdicts(), ["right"]);
        assert_eq!(lab.set("samples", 2).run_with("--generate").verdicts(), ["right"; 2]);
        assert_eq!((mock.requests().len(), stored(&lab).len()), (11, 2));
    }
}

#[test]
fn a_lasting_fault_is_asked_once() {
    type Fault = fn() -> Answer;
    let faults: [(&str, Fault); 8] = [
        ("openai", || error(429, json!({"type": "insufficient_quota", "code": null}))),
        ("openai", || error(400, json!({"type": "exceed_context_size_error", "code": 400}))),
        ("openai", || error(501, json!({}))),
        ("openai", || error(500, json!({})).with("x-should-retry", "false")),
        ("openai", || error(307, json!({})).with("location", "/elsewhere")),
        ("anthropic", || error(429, json!({"details": {"error_code": "enforced_spend_limit_reached"}}))),
        ("anthropic", || error(429, json!({"type": "rate_limit_error"})).with("retry-after", "3600")),
        ("anthropic", || error(404, json!({"type": "not_found_error"}))),
    ];
    for (provider, fault) in faults {
        let lab = Lab::new();
        let mock = Mock::serving(&lab, provider, move |_| fault());
        generate(&lab).expect(3, &[&format!("answered {}", fault().status), "twice.rust.0"]);
        assert_eq!((mock.requests().len(), stored(&lab).len()), (1, 0));
    }
}

#[test]
fn a_key_is_needed_before_any_call_and_is_written_nowhere() {
    let lab = Lab::new();
    let quoted = |padding| error(401, json!({"message": format!("{}Incorrect API key: {KEY}", "-".repeat(padding))}));
    let mock = Mock::serving(&lab, "openai", move |count| {
        [quoted(0), quoted(312), right("openai")].into_iter().nth(count).unwrap()
    });
    let mut command = with_key(&lab);
    generate(&lab).expect(2, &["MY_KEY is not set"]);
    assert_eq!(mock.requests().len(), 0);
    let said = [3, 3, 0].map(|code| Exit::of(&mut command).expect(code, &[])).map(|exit| exit.stdout + &exit.stderr);
    assert!(said[0].contains("Incorrect API key: [the key]") && !said.concat().contains(&KEY[..4]), "{said:?}");
    let search = Command::new("grep").args(["-r", KEY]).arg(lab.path("")).output().unwrap();
    assert_eq!(search.status.code(), Some(1));

    let pasted = generate(lab.edit(GENERATOR, "MY_KEY", KEY).set("samples", 2)).expect(2, &["`api_key_env`"]);
    assert!(!pasted.stderr.contains(KEY));
}

#[test]
fn a_key_in_the_url_is_neither_shown_nor_stored() {
    let lab = Lab::new();
    let answer = |count, request: &Request| match count {
        0 => error(404, json!({"message": format!("nothing at {}", request.path)})),
        _ => right("openai"),
    };
    let _mock = Mock::new(answer).generating_for(&lab, "openai");
    generate(lab.edit(GENERATOR, "/v1", &format!("/v1?code={KEY}&tenant=ours"))).expect(3, &["code=[the key]"]);
    generate(&lab).expect(0, &[]);
    assert!(!lab.read(REPLIES).contains(KEY) && !lab.read(REPLIES).contains("ours"));
}

fn commanding(script: &str) -> Lab {
    let lab = Lab::new();
    lab.write("model.sh", script)
        .write("right.rs", RIGHT)
        .write(GENERATOR, "provider = 'command'\ncommand = ['sh', 'model.sh']\n");
    lab
}

#[test]
fn a_command_gets_the_prompt_and_a_seed_and_runs_in_the_lab() {
    let lab = commanding("cat > prompt-$NXLAB_SAMPLE; echo noise >&2; echo \"// $NXLAB_SEED\"; cat right.rs");
    let mut elsewhere = lab.set("samples", 3).command("run e --generate");
    Exit::of(elsewhere.current_dir(lab.path("experiments"))).expect(0, &["3 calls, at an unknown cost"]);
    assert!(lab.read("prompt-2").starts_with("Double `x`.") && lab.read("prompt-2").contains("pub fn twice(x: i64)"));
    assert_eq!(lab.run().verdicts(), ["right"; 3]);
    for reply in stored(&lab) {
        assert_eq!(reply["reply"], format!("// {}\n{RIGHT}", reply["seed"]));
        assert_eq!(json!([reply["finish"], reply["output_tokens"], reply["cost"]]), json!([null, null, null]));
    }
}

#[test]
fn a_command_that_fails_says_nothing_or_hangs_is_tried_again() {
    let steps =
        "1) echo half; echo overloaded >&2; exit 1;; 2) ;; 3) sleep 1000 & echo $! > pid; wait;; *) cat right.rs;;";
    let lab = commanding(&format!("echo >> calls; case $(wc -l < calls) in {steps} esac"));
    let run = lab.edit(GENERATOR, "command =", "timeout = 2\ncommand =").run_with("--generate");
    assert_eq!(run.verdicts(), ["right"]);
    run.exit.expect(0, &["overloaded", "no answer within 2 seconds"]);
    let state = std::fs::read_to_string(format!("/proc/{}/stat", lab.read("pid").trim()));
    assert!(state.map_or(true, |state| state.contains(") Z ")));
}

#[test]
fn a_command_that_is_absent_or_never_stops_talking_stores_nothing() {
    let lab = commanding("yes");
    generate(&lab).expect(3, &["longer than 2 MiB"]);
    assert_eq!(lab.read(REPLIES), "");
    generate(lab.edit(GENERATOR, "'sh', 'model.sh'", "'sh model.sh'"))
        .expect(2, &["no program", "strings of their own"]);
    generate(lab.edit(GENERATOR, "'sh model.sh'", "")).expect(2, &["`command` is missing or empty"]);
}

#[test]
fn an_error_that_reports_what_the_model_did_is_an_attempt() {
    let said = |status, message: &str| error(status, json!({"message": message}));
    let lab = Lab::new();
    let mock = Mock::serving(lab.set("samples", 5), "openai", move |count| match count {
        0 => said(400, "Could not finish the message because max_tokens or model output limit was reached."),
        1 => said(500, "The model produced output that does not match the expected peg-native format"),
        2 => error(400, json!({"code": "content_filter", "innererror": {"code": "ResponsibleAIPolicyViolation"}})),
        3 => said(400, "Output blocked by content filtering policy"),
        _ => said(403, &format!("This model requires moderation. Your input was flagged for {KEY}")),
    });
    lab.finish(&mut with_key(&lab)).exit.expect(0, &["2 of the 5 replies", "raise `max_tokens`"]);
    assert_eq!(column(&lab, "finish"), json!(["length", "length", "refusal", "refusal", "refusal"]));
    assert_eq!((mock.requests().len(), column(&lab, "cost")), (5, json!([null, null, null, null, null])));
    assert!(stored(&lab)[4]["error"].as_str().unwrap().ends_with("flagged for [the key]"));
}

#[test]
fn a_stream_that_breaks_off_is_tried_again() {
    let chunk = json!({"choices": [{"delta": {"content": "pub fn tw"}}]});
    let block = json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": "pub fn tw"}});
    for (provider, part) in [("openai", chunk), ("anthropic", block)] {
        let lab = Lab::new();
        let mock = Mock::serving(&lab, provider, move |count| match count {
            0 => Answer::stream([part.clone()]),
            1 => Answer::stream([part.clone(), json!({"type": "error", "error": {"type": "overloaded_error"}})]),
            2 => Answer::stream([part.clone(), json!("{\"cho"), json!("[DONE]")]),
            3 => Answer::stream([part.clone(), json!("[DONE]")]),
            4 => {
                let stream = Answer::stream([part.clone()]);
                Answer { body: format!("{}event: error\ndata: upstream died\n\n", stream.body), ..stream }
            }
            _ => right(provider),
        });
        let run = with_keys(&lab, "stream = true").run_with("--generate");
        assert_eq!((run.verdicts(), mock.requests().len()), (vec!["right".to_owned()], 6));
        run.exit.expect(0, &["the stream broke off", "overloaded_error", "upstream died"]);
    }
}

#[test]
fn a_seed_is_sent_until_the_server_refuses_it_unless_the_generator_insists() {
    let lab = Lab::new();
    let answer = |_, request: &Request| match request.body.get("seed") {
        Some(_) => error(400, json!({"message": "Invalid JSON payload received. Unknown name \"seed\""})),
        None => right("openai"),
    };
    let mock = Mock::new(answer).generating_for(lab.set("samples", 2), "openai");
    generate(&lab).expect(0, &[]);
    assert_eq!((mock.requests().len(), column(&lab, "seed")), (3, json!([null, null])));
    assert_eq!(with_keys(&lab, "send_seed = false").run().verdicts(), ["right"; 2]);
    generate(lab.edit(GENERATOR, "= false", "= true").set("samples", 3)).expect(3, &["Unknown name"]);
}

#[test]
fn system_headers_and_extra_reach_the_server() {
    for provider in ["openai", "anthropic", "ollama"] {
        let lab = Lab::new();
        let mock = Mock::serving(&lab, provider, |_| error(401, json!({"message": "bad token t0ken-9"})));
        let keys =
            "system = 'Be brief.'\nheaders = {X-Team = 'a', X-Token = 'Bearer t0ken-9'}\n[extra]\noptions.top_p = 0.5";
        generate(with_keys(&lab, keys)).expect(3, &["bad token [the key]"]);
        let Request { headers, body, .. } = &mock.requests()[0];
        let system = if provider == "anthropic" { &body["system"] } else { &body["messages"][0]["content"] };
        assert_eq!(json!([system, headers["x-team"], body["options"]["top_p"]]), json!(["Be brief.", "a", 0.5]));
        assert_eq!(body["options"]["num_predict"] == 99, provider == "ollama");
    }
}

#[test]
fn keys_that_would_be_ignored_or_would_undo_another_are_refused() {
    let faults = [
        ("openai", "extra = {max_completion_tokens = 9}", "use the key `max_tokens`"),
        ("openai", "extra = {api_key = 'k'}", "stored with each reply"),
        ("ollama", "extra.options.seed = 1", "every sample the same"),
        ("openai", "[extra]\ntop_p = 1\nrank = 2", "move it above the line `[extra]`"),
        ("openai", "headers = {api-key = '{key}'}", "`api_key_env`"),
        ("openai", "headers = {'a b' = 'c'}", "no space"),
        ("anthropic", "send_seed = true", "takes no `send_seed`"),
        ("command", "extra = {top_p = 1}", "takes no `extra`"),
    ];
    for (provider, keys, said) in faults {
        let lab = Lab::new();
        let mock = Mock::serving(&lab, provider, |_| right("openai"));
        generate(with_keys(&lab, keys)).expect(2, &["model.toml", said]);
        assert_eq!(mock.requests().len(), 0);
    }
}
