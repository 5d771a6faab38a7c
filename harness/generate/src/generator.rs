//! A source of replies: a model with its settings, or a recording.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use nxlab_core::error::{Error, Result};
use nxlab_core::lab::Lab;
use serde::{Deserialize, Serialize};

const MANUAL: &str = "docs/generators.md";

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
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
}

/// What an OpenAI-compatible server calls the limit.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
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

/// What shapes a reply besides its prompt. Replies asked for with other settings are stale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sampling {
    pub model: Option<String>,
    pub temperature: Option<f64>,
    #[serde(default, deserialize_with = "nxlab_core::text::deserialize_normalized")]
    pub max_tokens: Option<u32>,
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
        Ok(())
    }

    fn check_amount(&self, key: &str, amount: f64) -> Result<()> {
        if !amount.is_finite() || amount < 0.0 {
            let fault = format!("`{key}` is negative or not finite");
            return Err(Error::input(&self.origin, fault, "give a number of at least 0"));
        }
        Ok(())
    }

    /// Returns `None` for a recording, whose settings are not ours to know.
    pub fn sampling(&self) -> Option<Sampling> {
        if self.provider == Provider::Recorded {
            return None;
        }
        Some(Sampling { model: self.model.clone(), temperature: self.temperature, max_tokens: self.max_tokens })
    }
}
