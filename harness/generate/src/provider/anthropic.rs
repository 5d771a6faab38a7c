//! Anthropic's Messages.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::http::HttpApi;
use crate::{Finish, Generator, Reply};

/// The API needs a limit.
const DEFAULT_MAX_TOKENS: u32 = 8192;

pub static API: HttpApi = HttpApi {
    default_url: "https://api.anthropic.com",
    path: "/v1/messages",
    default_key_variable: Some("ANTHROPIC_API_KEY"),
    key_header: "x-api-key",
    key_prefix: "",
    other_headers: &[("anthropic-version", "2023-06-01")],
    implied_limit: |_| Some(DEFAULT_MAX_TOKENS),
    request,
    reply,
};

#[derive(Deserialize)]
struct AnthropicResponse {
    content: Vec<AnthropicBlock>,
    stop_reason: String,
    usage: Option<AnthropicUsage>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum AnthropicBlock {
    Text {
        text: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct AnthropicUsage {
    input_tokens: u64,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: u64,
}

impl AnthropicUsage {
    /// The API counts cached tokens apart from the rest.
    fn all_input_tokens(&self) -> u64 {
        self.input_tokens
            .saturating_add(self.cache_creation_input_tokens.unwrap_or(0))
            .saturating_add(self.cache_read_input_tokens.unwrap_or(0))
    }
}

/// The API takes no seed.
fn request(generator: &Generator, prompt: &str, _: u32) -> Json {
    json!({
        "model": generator.model,
        "messages": [{"role": "user", "content": prompt}],
        "max_tokens": generator.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
        "temperature": generator.temperature,
    })
}

fn reply(body: &str) -> Option<Reply> {
    let AnthropicResponse { content, stop_reason, usage } = serde_json::from_str(body).ok()?;
    let finish = match stop_reason.as_str() {
        "end_turn" | "stop_sequence" | "tool_use" => Some(Finish::Stop),
        "max_tokens" | "model_context_window_exceeded" => Some(Finish::Length),
        "refusal" => Some(Finish::Refusal),
        "pause_turn" => return None,
        _ => None,
    };
    let mut reply = String::new();
    for block in content {
        if let AnthropicBlock::Text { text } = block {
            reply += &text;
        }
    }
    Some(Reply {
        reply,
        finish,
        input_tokens: usage.as_ref().map(AnthropicUsage::all_input_tokens),
        output_tokens: usage.map(|usage| usage.output_tokens),
        ..Reply::default()
    })
}
