//! Anthropic's Messages.

use serde_json::{Map, Value as Json, json};

use super::http::{Completeness, HttpApi, Request, filled_string, text_of};
use crate::{Finish, Generator, Reply};

/// The API needs a limit.
const DEFAULT_MAX_TOKENS: u32 = 8192;

pub static API: HttpApi = HttpApi {
    default_url: "https://api.anthropic.com",
    path: "/v1/messages",
    default_key_variable: Some("ANTHROPIC_API_KEY"),
    key_header: ("x-api-key", "{key}"),
    other_headers: &[("anthropic-version", "2023-06-01")],
    implied_limit: |_| Some(DEFAULT_MAX_TOKENS),
    request,
    join,
    read,
};

/// The API takes no seed.
fn request(generator: &Generator, request: &Request) -> Json {
    json!({
        "model": generator.model,
        "system": generator.system,
        "messages": [{"role": "user", "content": request.prompt}],
        "max_tokens": generator.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
        "temperature": generator.temperature,
        "stream": request.stream.then_some(true),
    })
}

fn join(events: &[Json]) -> Json {
    let mut response = json!({});
    let mut text = String::new();
    let mut usage = Map::new();
    for event in events {
        match event["type"].as_str() {
            Some("message_start") => response["model"] = event["message"]["model"].clone(),
            Some("content_block_start") => text += event["content_block"]["text"].as_str().unwrap_or_default(),
            Some("content_block_delta") => text += event["delta"]["text"].as_str().unwrap_or_default(),
            Some("message_delta") => response["stop_reason"] = event["delta"]["stop_reason"].clone(),
            _ => {}
        }
        // The counts are running totals, and a later event may leave some out.
        let counts = event["usage"].as_object().or(event["message"]["usage"].as_object());
        usage.extend(counts.cloned().into_iter().flatten().filter(|(_, count)| !count.is_null()));
    }
    response["content"] = json!(text);
    // The first event counts a token or so, which says nothing of a stream that broke off.
    if !response["stop_reason"].is_null() {
        response["usage"] = Json::Object(usage);
    }
    response
}

fn read(response: &Json) -> (Reply, Completeness) {
    let stop_reason = response["stop_reason"].as_str();
    let finish = match stop_reason {
        Some("end_turn" | "stop_sequence" | "tool_use") => Some(Finish::Stop),
        Some("max_tokens" | "model_context_window_exceeded") => Some(Finish::Length),
        Some("refusal") => Some(Finish::Refusal),
        _ => None,
    };
    let usage = &response["usage"];
    let reply = Reply {
        reply: text_of(&response["content"]),
        finish,
        served_model: filled_string(&response["model"]),
        input_tokens: all_input_tokens(usage),
        output_tokens: usage["output_tokens"].as_u64(),
        reasoning_tokens: usage["output_tokens_details"]["thinking_tokens"].as_u64(),
        ..Reply::default()
    };
    let is_whole = !response["content"].is_null() && !matches!(stop_reason, None | Some("pause_turn"));
    (reply, if is_whole { Completeness::Whole } else { Completeness::Broken })
}

/// The API counts cached tokens apart from the rest.
fn all_input_tokens(usage: &Json) -> Option<u64> {
    let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"].map(|field| usage[field].as_u64());
    Some(cached.into_iter().flatten().fold(usage["input_tokens"].as_u64()?, u64::saturating_add))
}
