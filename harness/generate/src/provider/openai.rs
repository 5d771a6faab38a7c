//! OpenAI's chat completions, and the servers that copy them.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::http::{HttpApi, is_default_service};
use crate::generator::MaxTokensName;
use crate::{Finish, Generator, Reply};

pub static API: HttpApi = HttpApi {
    default_url: "https://api.openai.com/v1",
    path: "/chat/completions",
    default_key_variable: Some("OPENAI_API_KEY"),
    key_header: "authorization",
    key_prefix: "Bearer ",
    other_headers: &[],
    implied_limit: |_| None,
    request,
    reply,
};

#[derive(Deserialize)]
struct OpenaiResponse {
    choices: Vec<OpenaiChoice>,
    usage: Option<OpenaiUsage>,
    error: Option<Json>,
}

#[derive(Deserialize)]
struct OpenaiChoice {
    message: OpenaiMessage,
    finish_reason: Option<String>,
    error: Option<Json>,
}

#[derive(Deserialize)]
struct OpenaiMessage {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Default, Deserialize)]
struct OpenaiUsage {
    prompt_tokens: Option<u64>,
    /// Reasoning is included.
    completion_tokens: Option<u64>,
}

fn request(generator: &Generator, prompt: &str, seed: u32) -> Json {
    json!({
        "model": generator.model,
        "messages": [{"role": "user", "content": prompt}],
        "seed": seed,
        "temperature": generator.temperature,
        max_tokens_key(generator): generator.max_tokens,
    })
}

/// OpenAI's reasoning models refuse the old name, and some other servers silently ignore the new one.
fn max_tokens_key(generator: &Generator) -> &'static str {
    match generator.max_tokens_name {
        Some(MaxTokensName::MaxCompletionTokens) => "max_completion_tokens",
        None if is_default_service(generator, &API) => "max_completion_tokens",
        Some(MaxTokensName::MaxTokens) | None => "max_tokens",
    }
}

fn reply(body: &str) -> Option<Reply> {
    let response: OpenaiResponse = serde_json::from_str(body).ok()?;
    let OpenaiChoice { message, finish_reason, error } = response.choices.into_iter().next()?;
    if response.error.is_some() || error.is_some() {
        return None;
    }
    let refusal = message.refusal.filter(|refusal| !refusal.is_empty());
    let has_content = message.content.as_ref().is_some_and(|content| !content.is_empty());
    let finish = match finish_reason.as_deref() {
        _ if refusal.is_some() => Some(Finish::Refusal),
        Some("content_filter") => Some(Finish::Refusal),
        Some("stop" | "tool_calls" | "function_call") => Some(Finish::Stop),
        Some("length") => Some(Finish::Length),
        Some("error" | "abort") => return None,
        // Without a known reason, only some content shows that the model answered.
        _ if has_content => None,
        _ => return None,
    };
    let usage = response.usage.unwrap_or_default();
    Some(Reply {
        reply: refusal.or(message.content).unwrap_or_default(),
        finish,
        input_tokens: usage.prompt_tokens,
        output_tokens: usage.completion_tokens,
        ..Reply::default()
    })
}
