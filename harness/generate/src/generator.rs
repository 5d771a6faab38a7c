//! A source of replies: a model with its settings, or a recording.

use std::collections::BTreeMap;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use nxlab_core::error::{Error, Result};
use nxlab_core::lab::Lab;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

const MANUAL: &str = "docs/generators.md";

/// Fields that `extra` may not set, each with what to do instead. Costs, seeds and staleness rest on them.
const RESERVED_FIELDS: [(&[&str], &str); 9] = [
    (&["model"], "use the key `model`"),
    (&["messages", "system"], "use the key `system` for a system prompt"),
    (&["stream"], "use the key `stream`"),
    (&["temperature", "options.temperature"], "use the key `temperature`"),
    (&["max_tokens", "max_completion_tokens", "n_predict", "options.num_predict"], "use the key `max_tokens`"),
    (&["options.num_ctx"], "use the key `context`"),
    (&["seed", "random_seed", "options.seed"], "leave it out: one seed would make every sample the same"),
    (&["api_key", "key"], "use the key `api_key_env`, since `extra` is stored with each reply"),
    (&["n"], "use the experiment's `samples`"),
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Ollama,
    Openai,
    Anthropic,
    Command,
    Recorded,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Generator {
    /// This is the file's name, and the `model` in every table.
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub origin: String,
    #[serde(skip)]
    pub lab_root: PathBuf,
    pub provider: Provider,
    pub model: Option<String>,
    pub rank: Option<f64>,
    pub url: Option<String>,
    pub api_key_env: Option<String>,
    pub command: Option<Vec<String>>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
    pub max_tokens_name: Option<MaxTokensName>,
    /// The prompt and the reply may have this many tokens together.
    pub context: Option<u32>,
    /// This many requests may be in flight at once.
    pub concurrency: Option<NonZeroUsize>,
    /// One attempt may take this many seconds.
    pub timeout: Option<NonZeroU64>,
    pub prices: Option<Prices>,
    pub system: Option<String>,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// This is merged into the body of each request.
    #[serde(default)]
    pub extra: Map<String, Json>,
    /// Without this, a seed is sent until the server refuses it.
    pub send_seed: Option<bool>,
    /// Without this, only long calls stream.
    pub stream: Option<bool>,
}

/// What an OpenAI-compatible server calls the limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MaxTokensName {
    MaxTokens,
    MaxCompletionTokens,
}

/// The prices of a million tokens.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
}

impl Generator {
    /// `named_at` is the place that asks for this generator.
    pub fn load(lab: &mut Lab, name: &str, named_at: &str) -> Result<Self> {
        let Some(text) = lab.find(&format!("generators/{name}.toml"))? else {
            return Err(lab.unknown(named_at, "generators", name, ".toml"));
        };
        let generator = Self {
            name: name.to_owned(),
            origin: text.origin.clone(),
            lab_root: lab.root.clone(),
            ..text.toml(MANUAL)?
        };
        generator.check()?;
        Ok(generator)
    }

    /// Counts the bytes that the model reads, with the system prompt.
    pub(crate) fn input_bytes(&self, prompt: &str) -> u64 {
        let system_bytes = self.system.as_ref().map_or(0, String::len);
        (system_bytes + prompt.len()) as u64
    }

    fn check(&self) -> Result<()> {
        if let Some(temperature) = self.temperature {
            self.check_amount("temperature", temperature)?;
        }
        if let Some(prices) = self.prices {
            self.check_amount("prices.input", prices.input)?;
            self.check_amount("prices.output", prices.output)?;
        }
        if self.rank.is_some_and(|rank| !rank.is_finite()) {
            let advice = "give the model's place on the capability axis";
            return Err(Error::input(&self.origin, "`rank` is not finite", advice));
        }
        if self.max_tokens == Some(0) {
            return Err(Error::input(&self.origin, "`max_tokens` is 0", "allow enough tokens for a whole function"));
        }
        if self.model.is_none() && !matches!(self.provider, Provider::Command | Provider::Recorded) {
            let advice = "add the name that the provider knows the model by";
            return Err(Error::input(&self.origin, "`model` is missing", advice));
        }
        self.check_keys_apply()?;
        self.check_extra()
    }

    /// A key that is silently ignored would misdescribe the replies.
    fn check_keys_apply(&self) -> Result<()> {
        let is_asked = self.provider != Provider::Recorded;
        let is_http = is_asked && self.provider != Provider::Command;
        let takes_a_seed = is_asked && self.provider != Provider::Anthropic;
        let misplaced = [
            ("system", self.system.is_some() && !is_asked),
            ("headers", !self.headers.is_empty() && !is_http),
            ("extra", !self.extra.is_empty() && !is_http),
            ("stream", self.stream == Some(true) && !is_http),
            ("send_seed", self.send_seed == Some(true) && !takes_a_seed),
        ];
        match misplaced.into_iter().find(|&(_, is_misplaced)| is_misplaced) {
            Some((key, _)) => Err(Error::input(&self.origin, format!("this provider takes no `{key}`"), "remove it")),
            None => Ok(()),
        }
    }

    fn check_extra(&self) -> Result<()> {
        let extra = Json::Object(self.extra.clone());
        for (fields, advice) in RESERVED_FIELDS {
            for field in fields {
                if extra.pointer(&format!("/{}", field.replace('.', "/"))).is_some() {
                    return Err(Error::input(&self.origin, format!("`extra` may not set `{field}`"), advice));
                }
            }
        }
        // TOML puts every key below `[extra]` or `[headers]` into that table.
        for key in ["rank", "url", "api_key_env", "prices", "concurrency", "timeout", "send_seed", "context", "system"]
        {
            let is_in_extra = self.extra.contains_key(key);
            if is_in_extra || self.headers.contains_key(key) {
                let table = if is_in_extra { "extra" } else { "headers" };
                let fault = format!("`{key}` is inside `{table}`");
                return Err(Error::input(&self.origin, fault, format!("move it above the line `[{table}]`")));
            }
        }
        Ok(())
    }

    fn check_amount(&self, key: &str, amount: f64) -> Result<()> {
        if !amount.is_finite() || amount < 0.0 {
            let fault = format!("`{key}` is negative or not finite");
            return Err(Error::input(&self.origin, fault, "give a number of at least 0"));
        }
        Ok(())
    }
}
