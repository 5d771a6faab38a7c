//! OpenAI's chat completions, and the servers that copy them.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::http::{Api, is_the_usual_service};
use crate::generator::LimitName;
use crate::{Finish, Generator, Reply};

pub static API: Api = Api {
    usual_url: "https://api.openai.com/v1",
    path: "/chat/completions",
    usual_key_variable: Some("OPENAI_API_KEY"),
    key_header: ("authorization", "Bearer "),
    other_headers: &[],
    implied_limit: |_| None,
    request,
    reply,
};

#[derive(Deserialize)]
struct Response {
    choices: Vec<Choice>,
    usage: Option<Usage>,
    error: Option<Json>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
    error: Option<Json>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Default, Deserialize)]
struct Usage {
    prompt_tokens: Option<u64>,
    /// Reasoning is included.
    completion_tokens: Option<u64>,
}

fn request(generator: &Generator, prompt: &str, seed: u32) -> Json {
    // OpenAI's reasoning models refuse the old name, and some other servers silently ignore the new one.
    let is_new = generator
        .max_tokens_name
        .map_or_else(|| is_the_usual_service(generator, &API), |name| name == LimitName::MaxCompletionTokens);
    json!({
        "model": generator.model,
        "messages": [{"role": "user", "content": prompt}],
        "seed": seed,
        "temperature": generator.temperature,
        "max_completion_tokens": generator.max_tokens.filter(|_| is_new),
        "max_tokens": generator.max_tokens.filter(|_| !is_new),
    })
}

fn reply(body: &str) -> Option<Reply> {
    let response: Response = serde_json::from_str(body).ok()?;
    let Choice { message, finish_reason, error } = response.choices.into_iter().next()?;
    let refusal = message.refusal.filter(|refusal| !refusal.is_empty());
    let finish = match finish_reason.as_deref() {
        _ if response.error.is_some() || error.is_some() => return None,
        _ if refusal.is_some() => Some(Finish::Refusal),
        Some("content_filter") => Some(Finish::Refusal),
        Some("stop" | "tool_calls" | "function_call") => Some(Finish::Stop),
        Some("length") => Some(Finish::Length),
        Some("error" | "abort") => return None,
        _ => message.content.as_ref().filter(|content| !content.is_empty()).map(|_| None)?,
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
