//! The ways to ask a model. A reply from here has only the fields that its provider knows.

mod anthropic;
mod command;
mod http;
mod ollama;
mod openai;
mod retry;

use std::time::Duration;

use command::Program;
use http::Server;

pub use retry::{Fault, with_retries};

use super::{Generator, Prompt, Provider, Reply};
use nxlab_core::error::{Error, Result};

/// A model on a busy CPU writes a few tokens a second.
const DEFAULT_TIMEOUT_SECONDS: u64 = 3600;

pub struct Client<'a> {
    route: Route<'a>,
    key: Option<String>,
    timeout: Duration,
}

enum Route<'a> {
    Http(Server<'a>),
    Command(Program<'a>),
}

fn api_of(provider: Provider) -> Option<&'static http::Api> {
    match provider {
        Provider::Ollama => Some(&ollama::API),
        Provider::Openai => Some(&openai::API),
        Provider::Anthropic => Some(&anthropic::API),
        Provider::Command | Provider::Recorded => None,
    }
}

/// The most tokens that a reply can have, where anything bounds them.
pub fn most_output_tokens(generator: &Generator) -> Option<u32> {
    generator.max_tokens.or_else(|| (api_of(generator.provider)?.implied_limit)(generator))
}

/// Whether it is an Ollama on this machine, which charges nothing.
pub fn is_free(generator: &Generator) -> bool {
    let is_local = || http::endpoint(generator, &ollama::API).is_ok_and(|url| http::is_loopback(&url));
    generator.provider == Provider::Ollama && generator.api_key_env.is_none() && is_local()
}

impl<'a> Client<'a> {
    /// Finds every fault of the set-up that needs no request.
    pub fn new(generator: &'a Generator) -> Result<Self> {
        let api = api_of(generator.provider);
        // A service's usual key goes to that service alone.
        let usual = api.and_then(|api| api.usual_key_variable.filter(|_| http::is_the_usual_service(generator, api)));
        let key = generator.api_key_env.as_deref().or(usual).map(|name| read_key(name, generator)).transpose()?;
        let route = match api {
            Some(api) => Route::Http(Server::new(generator, api, key.as_deref())?),
            None => Route::Command(Program::new(generator)?),
        };
        Ok(Self {
            route,
            key,
            timeout: Duration::from_secs(generator.timeout.map_or(DEFAULT_TIMEOUT_SECONDS, u64::from)),
        })
    }

    /// One attempt.
    pub async fn ask(&self, prompt: &Prompt, seed: u32) -> Result<Reply, Fault> {
        let asking = async {
            match &self.route {
                Route::Http(server) => server.ask(&prompt.text, seed).await,
                Route::Command(program) => program.ask(prompt, seed).await,
            }
        };
        let late = |_| Fault::passing(format!("no answer within {} seconds (`timeout`)", self.timeout.as_secs()));
        let reply = tokio::time::timeout(self.timeout, asking).await.map_err(late).flatten();
        let reply = reply.and_then(|reply| reply.size_fault().map_or(Ok(reply), |fault| Err(Fault::lasting(fault))));
        reply.map_err(|fault| fault.for_showing(self.key.as_deref()))
    }
}

fn read_key(name: &str, generator: &Generator) -> Result<String> {
    let key = std::env::var(name).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
    key.ok_or_else(|| {
        // What is no variable's name may be the key itself.
        let is_a_name = name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let variable = if is_a_name { name } else { "that `api_key_env` names" };
        Error::input(
            &generator.origin,
            format!("the variable {variable} is not set"),
            "export it, with the key as its value",
        )
    })
}
