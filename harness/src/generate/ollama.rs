//! Ollama's `/api/chat`.

use std::error::Error as _;
use std::time::Duration;

use reqwest::{Client, StatusCode, Url};
use serde::Deserialize;
use serde_json::json;

use super::{Finish, Generator, Reply, retry::Fault};
use crate::error::{Doing, Error, Result};
use crate::text::excerpt;

const USUAL_URL: &str = "http://127.0.0.1:11434";
const USUAL_CONTEXT: u32 = 8192;
/// A model on a busy CPU writes a few tokens a second.
const PATIENCE: Duration = Duration::from_secs(3600);

pub struct Ollama<'a> {
    generator: &'a Generator,
    client: Client,
    endpoint: Url,
    key: Option<String>,
}

#[derive(Deserialize)]
struct Response {
    message: Option<Message>,
    #[serde(default)]
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: Option<u64>,
    eval_count: Option<u64>,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: String,
}

impl<'a> Ollama<'a> {
    pub fn new(generator: &'a Generator) -> Result<Self> {
        let base = generator.url.as_deref().unwrap_or(USUAL_URL).trim_end_matches('/');
        let endpoint =
            Url::parse(&format!("{base}/api/chat")).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let endpoint = endpoint.ok_or_else(|| {
            Error::input(&generator.origin, "`url` is not an HTTP address", format!("write it like {USUAL_URL}"))
        })?;
        let key = generator.api_key_env.as_ref().map(|name| {
            std::env::var(name).map_err(|_| {
                Error::input(
                    &generator.origin,
                    "the variable that `api_key_env` names is not set",
                    "export it, with the key as its value",
                )
            })
        });
        let mut client = Client::builder().timeout(PATIENCE).connect_timeout(Duration::from_secs(30));
        if matches!(endpoint.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")) {
            client = client.no_proxy();
        }
        Ok(Self { generator, client: client.build().doing("start an HTTP client")?, endpoint, key: key.transpose()? })
    }

    /// One request. The reply has only the fields that the server knows.
    pub async fn ask(&self, prompt: &str, seed: u32) -> Result<Reply, Fault> {
        let mut options = json!({"seed": seed, "num_ctx": self.generator.context.unwrap_or(USUAL_CONTEXT)});
        if let Some(temperature) = self.generator.temperature {
            options["temperature"] = temperature.into();
        }
        if let Some(limit) = self.generator.max_tokens {
            options["num_predict"] = limit.into();
        }
        let mut request = self.client.post(self.endpoint.clone()).json(&json!({
            "model": self.generator.model,
            "messages": [{"role": "user", "content": prompt}],
            "stream": false,
            // Otherwise the server silently cuts a prompt that doesn't fit, and the model gets the blame.
            "truncate": false,
            "shift": false,
            "options": options,
        }));
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let response = request.send().await.map_err(transport)?;
        let status = response.status();
        let header = response.headers().get("retry-after").and_then(|value| value.to_str().ok());
        let wait = header.and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok());
        let body = response.text().await.map_err(transport)?;
        interpret(status, &body).map_err(|fault| Fault { wait, ..fault })
    }
}

fn transport(error: reqwest::Error) -> Fault {
    let error = error.without_url();
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    Fault::passing(format!("no answer from the server: {}", root.unwrap_or(&error)))
}

fn interpret(status: StatusCode, body: &str) -> Result<Reply, Fault> {
    let described = || format!("the server answered {status}: {}", excerpt(body.trim(), 300));
    if !status.is_success() {
        let passing = status.is_server_error() || matches!(status.as_u16(), 408 | 409 | 429);
        return Err(Fault { passing, ..Fault::passing(described()) });
    }
    let response: Response = serde_json::from_str(body).map_err(|_| Fault::passing(described()))?;
    let finish = match response.done_reason.as_deref() {
        Some("stop") => Some(Finish::Stop),
        Some("length") => Some(Finish::Length),
        None => None,
        Some(_) => return Err(Fault::passing(described())),
    };
    match response {
        Response { message: Some(message), done: true, error: None, .. } => Ok(Reply {
            reply: message.content,
            finish,
            input_tokens: response.prompt_eval_count,
            output_tokens: response.eval_count,
            ..Reply::default()
        }),
        _ => Err(Fault::passing(described())),
    }
}
