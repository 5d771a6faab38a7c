//! The ways to ask a model. A reply from here has only the fields that its provider knows.

mod anthropic;
mod command;
mod http;
mod ollama;
mod openai;
mod retry;

pub(crate) use http::is_loopback;

use std::time::Duration;

use nxlab_core::error::{Error, Result};

use command::CommandProvider;
use http::{HttpApi, HttpProvider};
pub use retry::{RequestError, with_retries};

use crate::{Generator, Prompt, Provider, Reply};

/// A model on a busy CPU writes a few tokens a second.
const DEFAULT_TIMEOUT_SECONDS: u64 = 3600;

/// Sends prompts to one generator's provider.
pub struct ProviderClient<'a> {
    transport: Transport<'a>,
    key: Option<String>,
    timeout: Duration,
}

enum Transport<'a> {
    Http(HttpProvider<'a>),
    Command(CommandProvider<'a>),
}

fn api_of(provider: Provider) -> Option<&'static HttpApi> {
    match provider {
        Provider::Ollama => Some(&ollama::API),
        Provider::Openai => Some(&openai::API),
        Provider::Anthropic => Some(&anthropic::API),
        Provider::Command | Provider::Recorded => None,
    }
}

/// Returns the most tokens that a reply can have, if anything bounds them.
pub fn max_output_tokens(generator: &Generator) -> Option<u32> {
    if generator.max_tokens.is_some() {
        return generator.max_tokens;
    }
    let api = api_of(generator.provider)?;
    (api.implied_limit)(generator)
}

/// Whether the generator is an Ollama on this machine, which charges nothing.
pub fn is_free(generator: &Generator) -> bool {
    if generator.provider != Provider::Ollama || generator.api_key_env.is_some() {
        return false;
    }
    http::endpoint(generator, &ollama::API).is_ok_and(|url| http::is_loopback(&url))
}

impl<'a> ProviderClient<'a> {
    /// Finds every fault of the set-up that needs no request.
    pub fn new(generator: &'a Generator) -> Result<Self> {
        let key = match key_variable(generator) {
            Some(variable) => Some(read_key(variable, generator)?),
            None => None,
        };
        let transport = match api_of(generator.provider) {
            Some(api) => Transport::Http(HttpProvider::new(generator, api, key.as_deref())?),
            None => Transport::Command(CommandProvider::new(generator)?),
        };
        let timeout = Duration::from_secs(generator.timeout.map_or(DEFAULT_TIMEOUT_SECONDS, u64::from));
        Ok(Self { transport, key, timeout })
    }

    /// Makes one attempt. Its error is safe to show.
    pub(crate) async fn ask(&self, prompt: &Prompt, seed: u32) -> Result<Reply, RequestError> {
        self.ask_within_limits(prompt, seed).await.map_err(|error| error.redacted(self.key.as_deref()))
    }

    async fn ask_within_limits(&self, prompt: &Prompt, seed: u32) -> Result<Reply, RequestError> {
        let request = async {
            match &self.transport {
                Transport::Http(provider) => provider.ask(&prompt.text, seed).await,
                Transport::Command(provider) => provider.ask(prompt, seed).await,
            }
        };
        let Ok(answered) = tokio::time::timeout(self.timeout, request).await else {
            let seconds = self.timeout.as_secs();
            return Err(RequestError::transient(format!("no answer within {seconds} seconds (`timeout`)")));
        };
        let reply = answered?;
        match reply.size_fault() {
            Some(fault) => Err(RequestError::permanent(fault)),
            None => Ok(reply),
        }
    }
}

/// Names the environment variable that holds the generator's key, if it needs one.
fn key_variable(generator: &Generator) -> Option<&str> {
    if let Some(variable) = &generator.api_key_env {
        return Some(variable);
    }
    let api = api_of(generator.provider)?;
    // A service's default key goes to that service alone.
    if http::is_default_service(generator, api) { api.default_key_variable } else { None }
}

fn read_key(variable: &str, generator: &Generator) -> Result<String> {
    let value = std::env::var(variable).unwrap_or_default();
    let key = value.trim();
    if !key.is_empty() {
        return Ok(key.to_owned());
    }
    // What is no variable's name may be the key itself, and must not be shown.
    let is_a_name = variable.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let shown = if is_a_name { variable } else { "that `api_key_env` names" };
    Err(Error::input(
        &generator.origin,
        format!("the variable {shown} is not set"),
        "export it, with the key as its value",
    ))
}
