//! Anthropic's Messages.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::http::Api;
use crate::{Finish, Generator, Reply};

/// The API needs a limit.
const DEFAULT_MAX_TOKENS: u32 = 8192;

pub static API: Api = Api {
    usual_url: "https://api.anthropic.com",
    path: "/v1/messages",
    usual_key_variable: Some("ANTHROPIC_API_KEY"),
    key_header: ("x-api-key", ""),
    other_headers: &[("anthropic-version", "2023-06-01")],
    implied_limit: |_| Some(DEFAULT_MAX_TOKENS),
    request,
    reply,
};

#[derive(Deserialize)]
struct Response {
    content: Vec<Block>,
    stop_reason: String,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: u64,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: u64,
}

/// There is no seed.
fn request(generator: &Generator, prompt: &str, _: u32) -> Json {
    json!({
        "model": generator.model,
        "messages": [{"role": "user", "content": prompt}],
        "max_tokens": generator.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
        "temperature": generator.temperature,
    })
}

fn reply(body: &str) -> Option<Reply> {
    let Response { content, stop_reason, usage } = serde_json::from_str(body).ok()?;
    let finish = match stop_reason.as_str() {
        "end_turn" | "stop_sequence" | "tool_use" => Some(Finish::Stop),
        "max_tokens" | "model_context_window_exceeded" => Some(Finish::Length),
        "refusal" => Some(Finish::Refusal),
        "pause_turn" => return None,
        _ => None,
    };
    let all_input = |usage: &Usage| {
        let cached = [usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
        cached.into_iter().flatten().fold(usage.input_tokens, u64::saturating_add)
    };
    let text_of = |block| if let Block::Text { text } = block { Some(text) } else { None };
    Some(Reply {
        reply: content.into_iter().filter_map(text_of).collect(),
        finish,
        input_tokens: usage.as_ref().map(all_input),
        output_tokens: usage.map(|usage| usage.output_tokens),
        ..Reply::default()
    })
}
