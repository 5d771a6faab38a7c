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
    /// The file's name, which is the `model` in every table.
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
    pub max_tokens_name: Option<LimitName>,
    /// Tokens of prompt and reply together.
    pub context: Option<u32>,
    /// Requests in flight at once.
    pub concurrency: Option<NonZeroUsize>,
    /// Seconds for one attempt.
    pub timeout: Option<NonZeroU64>,
    pub prices: Option<Prices>,
}

/// What an OpenAI-compatible server calls the limit.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LimitName {
    MaxTokens,
    MaxCompletionTokens,
}

/// For a million tokens.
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
    #[serde(default, deserialize_with = "nxlab_core::text::tidily")]
    pub max_tokens: Option<u32>,
}

impl Generator {
    /// `named_at` is the place that asks for this generator.
    pub fn load(lab: &mut Lab, name: &str, named_at: &str) -> Result<Self> {
        let text = lab.find(&format!("generators/{name}.toml"))?;
        let text = text.ok_or_else(|| lab.unknown(named_at, "generators", name, ".toml"))?;
        let generator = Self {
            name: name.to_owned(),
            origin: text.origin.clone(),
            lab_root: lab.root.clone(),
            ..text.toml(MANUAL)?
        };
        let amounts = [
            ("temperature", generator.temperature),
            ("prices.input", generator.prices.map(|prices| prices.input)),
            ("prices.output", generator.prices.map(|prices| prices.output)),
        ];
        let refuse = |fault: String, advice: &str| Err(Error::input(&text.origin, fault, advice));
        if let Some((key, _)) =
            amounts.iter().find(|(_, amount)| amount.is_some_and(|x| !(0.0..f64::INFINITY).contains(&x)))
        {
            return refuse(format!("`{key}` is negative or not finite"), "give a number of at least 0");
        }
        if generator.rank.is_some_and(|rank| !rank.is_finite()) {
            return refuse("`rank` is not finite".to_owned(), "give the model's place on the capability axis");
        }
        if generator.max_tokens == Some(0) {
            return refuse("`max_tokens` is 0".to_owned(), "allow enough tokens for a whole function");
        }
        if generator.model.is_none() && !matches!(generator.provider, Provider::Command | Provider::Recorded) {
            return refuse("`model` is missing".to_owned(), "add the name that the provider knows the model by");
        }
        Ok(generator)
    }

    /// `None` for a recording, whose settings are not ours to know.
    pub fn sampling(&self) -> Option<Sampling> {
        (self.provider != Provider::Recorded).then(|| Sampling {
            model: self.model.clone(),
            temperature: self.temperature,
            max_tokens: self.max_tokens,
        })
    }
}
