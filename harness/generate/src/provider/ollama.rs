//! Ollama's `/api/chat`.

use serde_json::{Value as Json, json};

use super::http::{Completeness, HttpApi, Request, filled_string, messages, text_of};
use crate::{Finish, Generator, Reply};

const DEFAULT_CONTEXT: u32 = 8192;
/// Ollama stops a reply once a token has come this many times in a row, not counting the white space around it.
const MAX_REPEATS: usize = 30;
const MAX_TOKEN_BYTES: usize = 64;
/// Prose and code take three to five bytes for a token.
const MAX_BYTES_PER_TOKEN: u64 = 6;

pub static API: HttpApi = HttpApi {
    default_url: "http://127.0.0.1:11434",
    path: "/api/chat",
    default_key_variable: None,
    key_header: ("authorization", "Bearer {key}"),
    other_headers: &[],
    implied_limit: |generator| Some(context(generator)),
    request,
    join,
    read,
};

pub fn context(generator: &Generator) -> u32 {
    generator.context.unwrap_or(DEFAULT_CONTEXT)
}

/// Reads `OLLAMA_HOST` as Ollama does: the scheme, the host and the port can each be left out.
pub fn address_from_environment() -> Option<String> {
    let value = std::env::var("OLLAMA_HOST").ok()?;
    let written = value.trim().trim_matches(['"', '\'']);
    if written.is_empty() {
        return None;
    }
    if written.contains("://") {
        return Some(written.to_owned());
    }
    let (authority, path) = written.split_once('/').unwrap_or((written, ""));
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, port)) if !port.contains(']') => (host, port),
        _ => (authority, "11434"),
    };
    let host = if host.is_empty() { "127.0.0.1" } else { host };
    Some(format!("http://{host}:{port}/{path}"))
}

/// A local server passes these models on to Ollama's paid service.
pub fn is_cloud_model(generator: &Generator) -> bool {
    let model = generator.model.as_deref().unwrap_or_default();
    model.ends_with("-cloud") || model.ends_with(":cloud")
}

fn request(generator: &Generator, request: &Request) -> Json {
    json!({
        "model": generator.model,
        "messages": messages(generator, request.prompt),
        "stream": request.stream,
        // Otherwise the server silently cuts a prompt that doesn't fit, and the model gets the blame.
        "truncate": false,
        "shift": false,
        "options": {
            "seed": request.seed,
            "num_ctx": context(generator),
            "temperature": generator.temperature,
            "num_predict": generator.max_tokens,
        },
    })
}

fn join(events: &[Json]) -> Json {
    let text = |field: &str| events.iter().map(|event| text_of(&event["message"][field])).collect::<String>();
    let mut response = events.iter().rfind(|event| event["done"].is_boolean()).cloned().unwrap_or(json!({}));
    response["message"] = json!({"content": text("content"), "thinking": text("thinking")});
    response
}

fn read(response: &Json) -> (Reply, Completeness) {
    let message = &response["message"];
    let content = text_of(&message["content"]);
    let written = text_of(&message["thinking"]) + &content;
    let (finish, completeness) = match (response["done"].as_bool(), response["done_reason"].as_str()) {
        _ if !message["content"].is_string() => (None, Completeness::Broken),
        (Some(true), Some("stop")) => (Some(Finish::Stop), Completeness::Whole),
        (Some(true), Some("length")) => (Some(Finish::Length), Completeness::Whole),
        (Some(true), None) => (None, Completeness::Whole),
        (Some(false), _) if ends_in_a_loop(&written) => (Some(Finish::Length), Completeness::Whole),
        (Some(false), _) if !written.is_empty() => (Some(Finish::Length), Completeness::SuspectedLoop(written)),
        _ => (None, Completeness::Broken),
    };
    let reply = Reply {
        reply: content,
        finish,
        error: (response["done"] == false).then(|| "done: false".to_owned()),
        served_model: filled_string(&response["model"]),
        input_tokens: response["prompt_eval_count"].as_u64(),
        output_tokens: response["eval_count"].as_u64(),
        ..Reply::default()
    };
    (reply, completeness)
}

fn ends_in_a_loop(text: &str) -> bool {
    if text.len() - text.trim_end().len() >= MAX_REPEATS {
        return true;
    }
    let bytes: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    (1..=MAX_TOKEN_BYTES).any(|length| {
        let token = &bytes[bytes.len().saturating_sub(length)..];
        bytes.rchunks_exact(length).take_while(|chunk| *chunk == token).count() >= MAX_REPEATS
    })
}

/// Says that the server cut the prompt, if its count of tokens shows that. Older servers ignore `truncate`.
pub fn cut_prompt_fault(generator: &Generator, prompt: &str, reply: &Reply) -> Option<String> {
    let tokens_read = reply.input_tokens?;
    let context = u64::from(context(generator));
    let bytes = generator.input_bytes(prompt);
    // Some cut to the whole context, and others to a part of it.
    let fills_the_context = tokens_read.saturating_add(1) >= context;
    let is_too_few = bytes > 2 * context && bytes / MAX_BYTES_PER_TOKEN > tokens_read;
    (fills_the_context || is_too_few).then(|| {
        format!(
            "the server cut the prompt: it read {tokens_read} tokens of {bytes} bytes. Raise `context` from {context}"
        )
    })
}
