//! Ollama's `/api/chat`.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::http::HttpApi;
use crate::{Finish, Generator, Reply};

const DEFAULT_CONTEXT: u32 = 8192;

pub static API: HttpApi = HttpApi {
    default_url: "http://127.0.0.1:11434",
    path: "/api/chat",
    default_key_variable: None,
    key_header: "authorization",
    key_prefix: "Bearer ",
    other_headers: &[],
    implied_limit: |generator| Some(generator.context.unwrap_or(DEFAULT_CONTEXT)),
    request,
    reply,
};

#[derive(Deserialize)]
struct OllamaResponse {
    message: OllamaMessage,
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: Option<u64>,
    eval_count: Option<u64>,
    error: Option<Json>,
}

#[derive(Deserialize)]
struct OllamaMessage {
    content: String,
}

fn request(generator: &Generator, prompt: &str, seed: u32) -> Json {
    json!({
        "model": generator.model,
        "messages": [{"role": "user", "content": prompt}],
        "stream": false,
        // Otherwise the server silently cuts a prompt that doesn't fit, and the model gets the blame.
        "truncate": false,
        "shift": false,
        "options": {
            "seed": seed,
            "num_ctx": generator.context.unwrap_or(DEFAULT_CONTEXT),
            "temperature": generator.temperature,
            "num_predict": generator.max_tokens,
        },
    })
}

fn reply(body: &str) -> Option<Reply> {
    let response: OllamaResponse = serde_json::from_str(body).ok()?;
    if !response.done || response.error.is_some() {
        return None;
    }
    let finish = match response.done_reason.as_deref() {
        Some("stop") => Some(Finish::Stop),
        Some("length") => Some(Finish::Length),
        Some(_) => return None,
        None => None,
    };
    Some(Reply {
        reply: response.message.content,
        finish,
        input_tokens: response.prompt_eval_count,
        output_tokens: response.eval_count,
        ..Reply::default()
    })
}
