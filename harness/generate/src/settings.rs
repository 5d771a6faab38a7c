//! What shapes a reply besides its prompt, and which changes to that make a stored reply stale.

use nxlab_core::files::sha256;
use nxlab_core::text::deserialize_normalized;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use crate::generator::MaxTokensName;
use crate::provider::{self, is_credential};
use crate::{Finish, Generator, Provider, Reply};

/// A generator's settings, as they are stored with each of its replies. They hold no credential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    model: Option<String>,
    temperature: Option<f64>,
    #[serde(default, deserialize_with = "deserialize_normalized")]
    max_tokens: Option<u32>,
    /// Format 1 lacks this. The next four are then unknown, rather than unset.
    #[serde(skip_serializing_if = "Option::is_none")]
    provider: Option<Provider>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(default, deserialize_with = "deserialize_normalized", skip_serializing_if = "Option::is_none")]
    context: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens_name: Option<MaxTokensName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    headers_hash: Option<String>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    extra: Map<String, Json>,
    /// This is only ever `false`.
    #[serde(skip_serializing_if = "Option::is_none")]
    send_seed: Option<bool>,
}

impl Settings {
    /// Returns `None` for a recording, whose settings are not ours to know.
    pub(crate) fn of(generator: &Generator) -> Option<Self> {
        if generator.provider == Provider::Recorded {
            return None;
        }
        let withholds_seed = generator.send_seed == Some(false) && generator.provider != Provider::Anthropic;
        Some(Self {
            model: generator.model.clone(),
            temperature: generator.temperature,
            max_tokens: generator.max_tokens,
            provider: Some(generator.provider),
            url: provider::url_to_record(generator),
            context: provider::context_sent(generator),
            command_hash: command_hash(generator),
            max_tokens_name: provider::unusual_max_tokens_name(generator),
            system: generator.system.clone(),
            headers_hash: headers_hash(generator),
            extra: generator.extra.clone(),
            send_seed: withholds_seed.then_some(false),
        })
    }

    /// Names a key of the generator whose change makes the reply stale. These are the settings of `reply`.
    pub(crate) fn changed_key(&self, reply: &Reply, generator: &Generator) -> Option<&'static str> {
        let now = Self::of(generator)?;
        let knows_the_server = self.provider.is_some();
        let seed_has_changed = match now.send_seed {
            Some(_) => reply.seed.is_some(),
            None => self.send_seed.is_some(),
        };
        let changes = [
            ("provider", knows_the_server && self.provider != now.provider),
            ("model", self.model != now.model),
            ("url", knows_the_server && self.url != now.url),
            ("command", knows_the_server && self.command_hash != now.command_hash),
            ("context", knows_the_server && self.context != now.context),
            ("max_tokens_name", knows_the_server && self.max_tokens_name != now.max_tokens_name),
            ("temperature", self.temperature != now.temperature),
            ("system", self.system != now.system),
            ("headers", self.headers_hash != now.headers_hash),
            ("extra", !is_same_table(&self.extra, &now.extra)),
            ("send_seed", seed_has_changed),
            ("max_tokens", !self.suits_limit(reply.finish, &now, generator)),
        ];
        changes.into_iter().find(|&(_, has_changed)| has_changed).map(|(key, _)| key)
    }

    /// A higher limit would not have changed a reply that ended of its own accord.
    fn suits_limit(&self, finish: Option<Finish>, now: &Self, generator: &Generator) -> bool {
        let limit_then = self.token_limit(generator);
        let limit_now = now.token_limit(generator);
        match finish {
            Some(Finish::Stop | Finish::Refusal) => limit_then <= limit_now,
            Some(Finish::Length) | None => limit_then == limit_now,
        }
    }

    /// Returns the most tokens that a reply was allowed, which is the highest number if nothing bounded them.
    pub(crate) fn token_limit(&self, generator: &Generator) -> u32 {
        self.max_tokens.or(provider::implied_limit(generator)).unwrap_or(u32::MAX)
    }

    pub(crate) fn is_for_server_of(&self, generator: &Generator) -> bool {
        self.provider == Some(generator.provider) && self.url == provider::url_to_record(generator)
    }

    pub(crate) fn is_for_model_of(&self, generator: &Generator) -> bool {
        self.model == generator.model && (self.provider.is_none() || self.is_for_server_of(generator))
    }
}

/// A command may hold a credential, so only its hash is stored.
fn command_hash(generator: &Generator) -> Option<String> {
    if generator.provider != Provider::Command {
        return None;
    }
    Some(sha256(json!(generator.command).to_string()))
}

/// Credentials are left out, so that a new key makes nothing stale.
fn headers_hash(generator: &Generator) -> Option<String> {
    let shaping = generator.headers.iter().filter(|(name, value)| !is_credential(name, value));
    let mut lines: Vec<String> = shaping.map(|(name, value)| format!("{}: {value}", name.to_lowercase())).collect();
    if lines.is_empty() {
        return None;
    }
    lines.sort();
    Some(sha256(lines.join("\n")))
}

fn is_same_table(first: &Map<String, Json>, second: &Map<String, Json>) -> bool {
    first.len() == second.len()
        && first.iter().all(|(name, value)| second.get(name).is_some_and(|other| is_same_value(value, other)))
}

/// Tools that rewrite a store turn 1.0 into 1, so numbers are compared by value.
fn is_same_value(first: &Json, second: &Json) -> bool {
    match (first, second) {
        (Json::Number(first), Json::Number(second)) => first.as_f64() == second.as_f64(),
        (Json::Object(first), Json::Object(second)) => is_same_table(first, second),
        (Json::Array(first), Json::Array(second)) => {
            first.len() == second.len() && first.iter().zip(second).all(|(item, other)| is_same_value(item, other))
        }
        _ => first == second,
    }
}
