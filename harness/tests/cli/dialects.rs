//! Each example generator, against a mock that refuses what its service refuses and answers as that does.

use regex::Regex;
use serde_json::{Value, json};

use crate::generating::stored;
use crate::lab::{GENERATOR, Lab, RIGHT};
use crate::mock::{Answer, Mock, Request};

const KEY: &str = "sk-test-4f9a7c";
const BEARER: Option<(&str, &str)> = Some(("authorization", "Bearer sk-test-4f9a7c"));
/// Code in the reasoning must not be taken for the answer.
const THOUGHT: &str = "```rust\npub fn twice(x: i64) -> i64 { x * 3 }\n```";

/// Every mock's reply is right, reads 50 tokens, writes 125, and comes from the model `served`.
struct Dialect {
    example: &'static str,
    path: &'static str,
    key_header: Option<(&'static str, &'static str)>,
    /// A request with any field but these, `model`, `messages` and `stream` is refused.
    fields: &'static str,
    answer: fn() -> Answer,
    reasoning_tokens: Option<u64>,
}

pub fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/generators/examples/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Gives the example another server, and keeps the path of its address.
pub fn example_at(name: &str, address: &str) -> String {
    let own_address = Regex::new(r#"(?m)^url = "https?://[^/"]+"#).unwrap();
    let text = example(name);
    let keys = match name {
        _ if own_address.is_match(&text) => return own_address.replace(&text, format!("url = \"{address}")).into(),
        // These defaults hold only at the services' own addresses.
        "openai" => {
            format!("url = '{address}/v1'\napi_key_env = 'OPENAI_API_KEY'\nmax_tokens_name = 'max_completion_tokens'")
        }
        "anthropic" => format!("url = '{address}'\napi_key_env = 'ANTHROPIC_API_KEY'"),
        _ => format!("url = '{address}'"),
    };
    format!("{keys}\n{text}")
}

impl Dialect {
    fn check(self) {
        let Self { example, path, key_header, fields, answer, reasoning_tokens } = self;
        let mock = Mock::new(move |_, request: &Request| {
            let is_known =
                |field: &String| fields.split(' ').chain(["model", "messages", "stream"]).any(|known| known == field);
            match request.body.as_object().unwrap().keys().find(|field| !is_known(field)) {
                Some(field) => (422, json!({"detail": [{"type": "extra_forbidden", "loc": ["body", field]}]})).into(),
                None => answer(),
            }
        });
        let lab = Lab::new();
        let mut command =
            lab.write(GENERATOR, example_at(example, &mock.address())).command("run experiments/e --generate");
        for service in ["OPENAI", "ANTHROPIC", "GEMINI", "MISTRAL", "OPENROUTER", "AZURE_OPENAI"] {
            command.env(format!("{service}_API_KEY"), KEY);
        }
        assert_eq!(lab.finish(command.args(["--max-cost", "1"])).verdicts(), ["right"]);

        let request = mock.requests().pop().unwrap();
        assert_eq!((request.path.as_str(), &request.body["stream"]), (path, &json!(true)));
        let with_key = request.headers.iter().filter(|(_, value)| value.contains(KEY));
        assert_eq!(with_key.map(|(name, value)| (&**name, &**value)).collect::<Vec<_>>(), Vec::from_iter(key_header));
        let reply = &stored(&lab)[0];
        let facts = ["reply", "finish", "served_model", "input_tokens", "output_tokens", "reasoning_tokens"];
        assert_eq!(json!(facts.map(|key| &reply[key])), json!([RIGHT, "stop", "served", 50, 125, reasoning_tokens]));
    }
}

fn chunk(delta: Value, finish_reason: Option<&str>) -> Value {
    let choice = json!({"index": 0, "delta": delta, "finish_reason": finish_reason});
    json!({"object": "chat.completion.chunk", "model": "served", "choices": [choice], "usage": null})
}

fn with_usage(mut chunk: Value, usage: Value) -> Value {
    chunk["usage"] = usage;
    chunk
}

/// The chunks of the right reply, which follow `first`, and then a chunk of its own for the usage.
fn chunks_after(first: Value, reasoning_tokens: Option<u64>) -> Answer {
    let (start, end) = RIGHT.split_at(9);
    let details = reasoning_tokens.map(|tokens| json!({"reasoning_tokens": tokens}));
    let usage = json!({"prompt_tokens": 50, "completion_tokens": 125, "total_tokens": 175, "completion_tokens_details": details});
    Answer::stream([
        first,
        chunk(json!({"content": start}), None),
        chunk(json!({"content": end}), None),
        chunk(json!({}), Some("stop")),
        json!({"model": "served", "choices": [], "usage": usage}),
        json!("[DONE]"),
    ])
}

#[test]
fn openai() {
    Dialect {
        example: "openai",
        path: "/v1/chat/completions",
        key_header: BEARER,
        fields: "seed max_completion_tokens reasoning_effort stream_options",
        answer: || chunks_after(chunk(json!({"role": "assistant", "content": "", "refusal": null}), None), Some(100)),
        reasoning_tokens: Some(100),
    }
    .check();
}

#[test]
fn azure_wants_its_own_header_and_opens_with_its_filter() {
    Dialect {
        example: "azure",
        path: "/openai/v1/chat/completions",
        key_header: Some(("api-key", KEY)),
        fields: "seed max_completion_tokens reasoning_effort stream_options",
        answer: || {
            chunks_after(json!({"model": "", "choices": [], "prompt_filter_results": [{"prompt_index": 0}]}), Some(100))
        },
        reasoning_tokens: Some(100),
    }
    .check();
}

#[test]
fn openrouter_sends_the_reasoning_too() {
    Dialect {
        example: "openrouter",
        path: "/api/v1/chat/completions",
        key_header: BEARER,
        fields: "seed max_tokens reasoning provider stream_options",
        answer: || chunks_after(chunk(json!({"content": "", "reasoning": THOUGHT}), None), Some(100)),
        reasoning_tokens: Some(100),
    }
    .check();
}

#[test]
fn vllm_and_llama_cpp_send_the_reasoning_and_do_not_count_it() {
    let vllm: fn() -> Answer = || chunks_after(chunk(json!({"reasoning": THOUGHT}), None), None);
    let llama_cpp = || chunks_after(chunk(json!({"content": null, "reasoning_content": THOUGHT}), None), None);
    for (example, answer) in [("vllm", vllm), ("llama-cpp", llama_cpp)] {
        let fields = "seed max_tokens temperature top_p top_k chat_template_kwargs stream_options";
        Dialect { example, path: "/v1/chat/completions", key_header: None, fields, answer, reasoning_tokens: None }
            .check();
    }
}

#[test]
fn gemini_refuses_a_seed_repeats_its_usage_and_counts_thinking_only_in_the_total() {
    let answer = || {
        let (start, end) = RIGHT.split_at(9);
        let usage =
            |written: u64| json!({"prompt_tokens": 50, "completion_tokens": written, "total_tokens": 150 + written});
        Answer::stream([
            with_usage(chunk(json!({"role": "assistant", "content": start}), None), usage(5)),
            with_usage(chunk(json!({"role": "assistant", "content": end}), Some("stop")), usage(25)),
            json!("[DONE]"),
        ])
    };
    Dialect {
        example: "gemini",
        path: "/v1beta/openai/chat/completions",
        key_header: BEARER,
        fields: "max_tokens reasoning_effort stream_options",
        answer,
        reasoning_tokens: Some(100),
    }
    .check();
}

#[test]
fn mistral_refuses_a_seed_and_stream_options_and_answers_in_parts() {
    let answer = || {
        let (start, end) = RIGHT.split_at(9);
        let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]});
        let usage = json!({"prompt_tokens": 50, "completion_tokens": 125, "total_tokens": 175});
        Answer::stream([
            chunk(json!({"content": [thinking, {"type": "text", "text": start}]}), None),
            with_usage(chunk(json!({"content": end}), Some("stop")), usage),
            json!("[DONE]"),
        ])
    };
    Dialect {
        example: "mistral",
        path: "/v1/chat/completions",
        key_header: BEARER,
        fields: "max_tokens temperature reasoning_effort random_seed",
        answer,
        reasoning_tokens: None,
    }
    .check();
}

#[test]
fn anthropic() {
    let answer = || {
        let (start, end) = RIGHT.split_at(9);
        let usage = json!({"input_tokens": 30, "cache_read_input_tokens": 20, "output_tokens": 1});
        let last_usage =
            json!({"input_tokens": null, "output_tokens": 125, "output_tokens_details": {"thinking_tokens": 100}});
        let delta = |index: u8, delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
        Answer::stream([
            json!({"type": "message_start", "message": {"model": "served", "content": [], "usage": usage}}),
            json!({"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}}),
            delta(0, json!({"type": "thinking_delta", "thinking": THOUGHT})),
            json!({"type": "ping"}),
            json!({"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}}),
            delta(1, json!({"type": "text_delta", "text": start})),
            delta(1, json!({"type": "text_delta", "text": end})),
            json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": last_usage}),
            json!({"type": "message_stop"}),
        ])
    };
    Dialect {
        example: "anthropic",
        path: "/v1/messages",
        key_header: Some(("x-api-key", KEY)),
        fields: "max_tokens thinking output_config",
        answer,
        reasoning_tokens: Some(100),
    }
    .check();
}

#[test]
fn ollama() {
    let answer = || {
        let part = |message: Value| json!({"model": "served", "message": message, "done": false});
        Answer::lines([
            part(json!({"content": "", "thinking": THOUGHT})),
            part(json!({"content": RIGHT})),
            json!({"model": "served", "message": {"content": ""}, "done": true, "done_reason": "stop",
                "prompt_eval_count": 50, "eval_count": 125}),
        ])
    };
    let fields = "truncate shift options think";
    Dialect { example: "ollama", path: "/api/chat", key_header: None, fields, answer, reasoning_tokens: None }.check();
}

#[test]
fn the_other_examples_load() {
    for name in ["openai-compatible", "command"] {
        Lab::new().write(GENERATOR, example(name)).nxlab("prompts experiments/e").expect(0, &["Double `x`."]);
    }
}
