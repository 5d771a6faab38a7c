//! OpenAI's chat completions, and the servers that copy them.

use serde_json::{Value as Json, json};

use super::address::is_default_service;
use super::http::{Completeness, HttpApi, Request, filled_string, messages, text_of};
use crate::generator::MaxTokensName;
use crate::{Finish, Generator, Reply};

pub static API: HttpApi = HttpApi {
    default_url: "https://api.openai.com/v1",
    path: "/chat/completions",
    default_key_variable: Some("OPENAI_API_KEY"),
    key_header: ("authorization", "Bearer {key}"),
    other_headers: &[],
    implied_limit: |_| None,
    request,
    join,
    read,
};

fn request(generator: &Generator, request: &Request) -> Json {
    let limit_field = match max_tokens_name(generator) {
        MaxTokensName::MaxTokens => "max_tokens",
        MaxTokensName::MaxCompletionTokens => "max_completion_tokens",
    };
    json!({
        "model": generator.model,
        "messages": messages(generator, request.prompt),
        "seed": request.seed,
        "temperature": generator.temperature,
        limit_field: generator.max_tokens,
        "stream": request.stream.then_some(true),
        "stream_options": request.stream.then(|| json!({"include_usage": true})),
    })
}

/// OpenAI's reasoning models refuse the old name, and some other servers silently ignore the new one.
pub fn max_tokens_name(generator: &Generator) -> MaxTokensName {
    let is_openai = is_default_service(generator, &API);
    generator.max_tokens_name.unwrap_or(if is_openai {
        MaxTokensName::MaxCompletionTokens
    } else {
        MaxTokensName::MaxTokens
    })
}

fn join(events: &[Json]) -> Json {
    // Gemini repeats the usage so far in every event, so the last one counts.
    let last = |pointer: &str| {
        let mut values = events.iter().rev().filter_map(|event| event.pointer(pointer));
        values.find(|value| !value.is_null() && *value != "").cloned()
    };
    let text =
        |field: &str| events.iter().map(|event| text_of(&event["choices"][0]["delta"][field])).collect::<String>();
    // A gateway may end a stream in good order after losing the server behind it, so only a reason shows that it is whole.
    let finish_reason = last("/choices/0/finish_reason").unwrap_or(json!("abort"));
    json!({
        "model": last("/model"),
        "system_fingerprint": last("/system_fingerprint"),
        "usage": last("/usage"),
        "choices": [{"message": {"content": text("content"), "refusal": text("refusal")}, "finish_reason": finish_reason}],
    })
}

fn read(response: &Json) -> (Reply, Completeness) {
    let choice = &response["choices"][0];
    let content = text_of(&choice["message"]["content"]);
    let refusal = filled_string(&choice["message"]["refusal"]);
    let reason = choice["finish_reason"].as_str().unwrap_or_default();
    let is_aborted = reason.contains("error") || matches!(reason, "abort" | "insufficient_system_resource");
    let finish = match reason {
        _ if refusal.is_some() => Some(Finish::Refusal),
        // Gemini adds its grounds after a colon.
        _ if reason.starts_with("content_filter") => Some(Finish::Refusal),
        "stop" | "tool_calls" | "function_call" => Some(Finish::Stop),
        "length" | "model_length" => Some(Finish::Length),
        _ => None,
    };
    // Without a known reason, only some content shows that the model answered.
    let is_whole = !is_aborted && (finish.is_some() || !content.is_empty());
    let reply = Reply {
        reply: refusal.unwrap_or(content),
        finish,
        served_model: filled_string(&response["model"]),
        fingerprint: filled_string(&response["system_fingerprint"]),
        ..tokens_in(&response["usage"])
    };
    (reply, if is_whole { Completeness::Whole } else { Completeness::Broken })
}

/// OpenAI counts reasoning inside `completion_tokens`. Gemini and xAI leave it out, but bill it, and it shows in the total.
fn tokens_in(usage: &Json) -> Reply {
    let input_tokens = usage["prompt_tokens"].as_u64();
    let reasoning_tokens = usage["completion_tokens_details"]["reasoning_tokens"].as_u64();
    let Some(completion_tokens) = usage["completion_tokens"].as_u64() else {
        let output_tokens =
            usage["total_tokens"].as_u64().zip(input_tokens).map(|(all, input)| all.saturating_sub(input));
        return Reply { input_tokens, output_tokens, reasoning_tokens, ..Reply::default() };
    };
    let mut apart = match (usage["total_tokens"].as_u64(), input_tokens) {
        (Some(total), Some(input)) => total.saturating_sub(input).saturating_sub(completion_tokens),
        _ => 0,
    };
    if let Some(reasoning) = reasoning_tokens
        && reasoning > completion_tokens
    {
        apart = apart.max(reasoning);
    }
    Reply {
        input_tokens,
        output_tokens: Some(completion_tokens.saturating_add(apart)),
        reasoning_tokens: reasoning_tokens.max((apart > 0).then_some(apart)),
        ..Reply::default()
    }
}
