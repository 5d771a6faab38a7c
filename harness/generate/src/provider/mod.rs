//! The ways to ask a model. A reply from here has only the fields that its provider knows.

mod address;
mod anthropic;
mod batch;
mod command;
mod connection;
mod failure;
mod http;
mod ollama;
mod openai;
mod retry;

use std::time::Duration;

use nxlab_core::error::{Error, Result};

pub use address::is_credential;
pub use batch::{BatchResult, BatchService, BatchStatus};
use command::CommandProvider;
pub use connection::client_builder;
pub use failure::root_cause;
use http::{HttpApi, HttpProvider};
use retry::redacted;
pub use retry::{Backoff, Fault, RequestError, with_retries};

use crate::generator::MaxTokensName;
use crate::{Generator, Prompt, Provider, Reply};

/// A model on a busy CPU writes a few tokens a second.
const DEFAULT_TIMEOUT_SECONDS: u64 = 3600;

/// Sends prompts to one generator's provider.
pub struct ProviderClient<'a> {
    pub(crate) generator: &'a Generator,
    transport: Transport<'a>,
    /// These are taken out of whatever the server says.
    credentials: Vec<String>,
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
    generator.max_tokens.or(implied_limit(generator))
}

/// Says what bounds a reply's tokens where `max_tokens` doesn't.
pub fn implied_limit(generator: &Generator) -> Option<u32> {
    (api_of(generator.provider)?.implied_limit)(generator)
}

/// xAI's models reason outside `max_tokens`, through whichever gateway they are reached.
pub fn is_known_to_reason_past_limit(generator: &Generator) -> bool {
    let model = generator.model.as_deref().unwrap_or_default().to_lowercase();
    let name = model.rsplit('/').next().unwrap_or_default();
    generator.provider == Provider::Openai && name.starts_with("grok-") && !name.contains("non-reasoning")
}

/// Whether the generator is a model in an Ollama on this machine, which charges nothing.
pub fn is_free(generator: &Generator) -> bool {
    if generator.provider != Provider::Ollama || generator.api_key_env.is_some() || ollama::is_cloud_model(generator) {
        return false;
    }
    address::base_url(generator, &ollama::API).is_ok_and(|url| address::is_loopback(&url))
}

/// Only Ollama is told the size of the context.
pub fn context_sent(generator: &Generator) -> Option<u32> {
    (generator.provider == Provider::Ollama).then(|| ollama::context(generator))
}

/// Returns the name that the limit is sent under, unless that is plain `max_tokens`.
pub fn unusual_max_tokens_name(generator: &Generator) -> Option<MaxTokensName> {
    let name = openai::max_tokens_name(generator);
    (generator.provider == Provider::Openai && name != MaxTokensName::MaxTokens).then_some(name)
}

pub fn url_to_record(generator: &Generator) -> Option<String> {
    address::url_to_record(generator, api_of(generator.provider)?)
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
        let in_headers = generator.headers.iter().filter(|(name, value)| is_credential(name, value));
        // A server quotes a token without its scheme, such as "Bearer".
        let tokens = in_headers.filter_map(|(_, value)| value.split_whitespace().last().map(str::to_owned));
        let credentials = key.into_iter().chain(tokens).chain(address::credentials_in_url(generator)).collect();
        Ok(Self { generator, transport, credentials, timeout })
    }

    pub(crate) fn seed_to_send(&self, seed: u32) -> Option<u32> {
        let takes_a_seed = self.generator.provider != Provider::Anthropic;
        (takes_a_seed && self.generator.send_seed != Some(false)).then_some(seed)
    }

    /// Returns the provider's batch API, if it has one.
    pub(crate) fn batches(&self) -> Option<BatchService<'_>> {
        match &self.transport {
            Transport::Http(provider) => BatchService::new(self, provider),
            Transport::Command(_) => None,
        }
    }

    /// Makes one attempt. What it returns is safe to show and to store.
    pub(crate) async fn ask(&self, prompt: &Prompt, seed: u32) -> Result<Reply, RequestError> {
        let seed = self.seed_to_send(seed);
        let request = async {
            match &self.transport {
                Transport::Http(provider) => provider.ask(&prompt.text, seed).await,
                Transport::Command(provider) => provider.ask(prompt, seed).await,
            }
        };
        let reply = self.within_limits(request).await?;
        if self.generator.provider == Provider::Ollama
            && let Some(fault) = ollama::cut_prompt_fault(self.generator, &prompt.text, &reply)
        {
            return Err(RequestError::new(Fault::Request, fault));
        }
        self.fit_to_store(reply).map_err(|fault| RequestError::new(Fault::Request, fault))
    }

    /// Gives a request the generator's `timeout`, and makes its error safe to show.
    async fn within_limits<T>(
        &self,
        request: impl Future<Output = Result<T, RequestError>>,
    ) -> Result<T, RequestError> {
        let Ok(answered) = tokio::time::timeout(self.timeout, request).await else {
            let seconds = self.timeout.as_secs();
            return Err(RequestError::new(Fault::Timeout, format!("no answer within {seconds} seconds (`timeout`)")));
        };
        answered.map_err(|error| RequestError { message: self.redacted(&error.message), ..error })
    }

    fn fit_to_store(&self, reply: Reply) -> Result<Reply, String> {
        match reply.size_fault() {
            Some(fault) => Err(fault),
            None => Ok(Reply { error: reply.error.as_deref().map(|error| self.redacted(error)), ..reply }),
        }
    }

    fn redacted(&self, message: &str) -> String {
        redacted(message, &self.credentials)
    }
}

/// Names the environment variable that holds the generator's key, if it needs one.
fn key_variable(generator: &Generator) -> Option<&str> {
    if let Some(variable) = &generator.api_key_env {
        return Some(variable);
    }
    let api = api_of(generator.provider)?;
    // A service's default key goes to that service alone.
    if address::is_default_service(generator, api) { api.default_key_variable } else { None }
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
