//! Ollama's `/api/chat`.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::http::Api;
use crate::{Finish, Generator, Reply};

const DEFAULT_CONTEXT: u32 = 8192;

pub static API: Api = Api {
    usual_url: "http://127.0.0.1:11434",
    path: "/api/chat",
    usual_key_variable: None,
    key_header: ("authorization", "Bearer "),
    other_headers: &[],
    implied_limit: |generator| Some(generator.context.unwrap_or(DEFAULT_CONTEXT)),
    request,
    reply,
};

#[derive(Deserialize)]
struct Response {
    message: Message,
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: Option<u64>,
    eval_count: Option<u64>,
    error: Option<Json>,
}

#[derive(Deserialize)]
struct Message {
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
    let response: Response = serde_json::from_str(body).ok()?;
    let finish = match response.done_reason.as_deref() {
        _ if !response.done || response.error.is_some() => return None,
        Some("stop") => Some(Finish::Stop),
        Some("length") => Some(Finish::Length),
        Some(_) => return None,
        None => None,
    };
    let (input_tokens, output_tokens) = (response.prompt_eval_count, response.eval_count);
    Some(Reply { reply: response.message.content, finish, input_tokens, output_tokens, ..Reply::default() })
}
