//! A model's reply as the store keeps it, and when it no longer answers its prompt.

use nxlab_core::error::{Error, Result};
use nxlab_core::text::{deserialize_normalized, json_line};
use nxlab_exec::language::{Cause, Code, Death, Language, ReplyEnding};
use serde::{Deserialize, Serialize};

use crate::{Generator, Prompt, Settings, Slot, prompt_hash};

const FORMAT: u32 = 2;
const MANUAL: &str = "docs/generators.md";
/// This is several times what the longest replies of today's models take.
pub const MAX_REPLY_BYTES: usize = 2 << 20;

/// Why the model stopped writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Finish {
    Stop,
    Length,
    Refusal,
}

/// One line of the store. Whatever is unknown is null.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    pub problem: String,
    #[serde(deserialize_with = "deserialize_normalized")]
    pub language: String,
    #[serde(deserialize_with = "deserialize_normalized")]
    pub sample: u32,
    pub reply: String,
    #[serde(default, deserialize_with = "deserialize_normalized")]
    pub finish: Option<Finish>,
    pub framing: Option<String>,
    pub prompt_hash: Option<String>,
    /// This is present where a line from `nxlab prompts` comes back with its reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    pub settings: Option<Settings>,
    #[serde(default, deserialize_with = "deserialize_normalized")]
    pub seed: Option<u32>,
    #[serde(default, deserialize_with = "deserialize_normalized")]
    pub input_tokens: Option<u64>,
    /// Reasoning is included, even where the server counts it apart.
    #[serde(default, deserialize_with = "deserialize_normalized")]
    pub output_tokens: Option<u64>,
    #[serde(default, deserialize_with = "deserialize_normalized")]
    pub reasoning_tokens: Option<u64>,
    #[serde(default, deserialize_with = "deserialize_normalized")]
    pub seconds: Option<f64>,
    #[serde(default, deserialize_with = "deserialize_normalized")]
    pub cost: Option<f64>,
    /// This is the server's own name for the model that answered, which an alias hides.
    pub served_model: Option<String>,
    /// Some servers name their build and configuration.
    pub fingerprint: Option<String>,
    /// This is when the reply arrived, or its batch ended, in RFC 3339.
    pub time: Option<String>,
    /// These are the server's words, where it reported what the model did as an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// This is the server's id for the batch that the reply came in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<String>,
    /// A line without this has format 1.
    #[serde(default, deserialize_with = "deserialize_normalized")]
    pub format: Option<u32>,
}

impl Reply {
    pub fn slot(&self) -> Slot {
        Slot { problem: self.problem.clone(), language: self.language.clone(), sample: self.sample }
    }

    /// Extracts the code of `function`, or says why there is none.
    pub fn code(&self, language: Language, function: &str) -> Result<Code, Death> {
        let ending = match self.finish {
            Some(Finish::Refusal) => return Err(Death::new(Cause::NoCode, "the model refused")),
            Some(Finish::Stop) => ReplyEnding::Complete,
            Some(Finish::Length) => ReplyEnding::CutOff,
            None => ReplyEnding::Unknown,
        };
        language.extract(&self.reply, function, ending)
    }

    /// Binds the reply to the prompt that it answers.
    pub(crate) fn answering(self, prompt: &Prompt) -> Self {
        Self {
            problem: prompt.slot.problem.clone(),
            language: prompt.slot.language.clone(),
            sample: prompt.slot.sample,
            framing: Some(prompt.framing.clone()),
            prompt_hash: Some(prompt.hash.clone()),
            prompt: None,
            format: Some(FORMAT),
            ..self
        }
    }

    pub fn parse(place: &str, line: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct ReplyFormat {
            #[serde(deserialize_with = "deserialize_normalized")]
            format: u32,
        }
        if let Ok(ReplyFormat { format }) = serde_json::from_str(line)
            && format > FORMAT
        {
            return Err(Error::input(
                place,
                format!("the reply has format {format}, and this nxlab reads up to {FORMAT}"),
                "use a newer nxlab",
            ));
        }
        let reply: Self = json_line(place, line, MANUAL)?;
        reply.check_size(place)?;
        Ok(reply)
    }

    /// Says that the reply is too long to store, if it is.
    pub(crate) fn size_fault(&self) -> Option<String> {
        if self.reply.len() <= MAX_REPLY_BYTES {
            return None;
        }
        Some(format!("the reply is longer than {} MiB", MAX_REPLY_BYTES >> 20))
    }

    pub fn check_size(&self, place: &str) -> Result<()> {
        match self.size_fault() {
            Some(fault) => Err(Error::input(place, fault, "check that this is one model reply")),
            None => Ok(()),
        }
    }

    /// Says why this reply is no answer to `prompt` from `generator`, if it isn't. What is unknown is taken to match.
    pub(crate) fn staleness(&self, prompt: &Prompt, generator: &Generator) -> Option<String> {
        let answered_hash = match &self.prompt {
            Some(text) => Some(prompt_hash(text)),
            None => self.prompt_hash.clone(),
        };
        if answered_hash.is_some_and(|hash| hash != prompt.hash) {
            return Some("the spec, the signature, the template or the framing has changed since".to_owned());
        }
        let key = self.settings.as_ref()?.changed_key(self, generator)?;
        Some(format!("the generator's `{key}` has changed since"))
    }

    /// Whether no change to the experiment or the generator could tell two replies in one slot apart.
    pub(crate) fn duplicates(&self, other: &Self) -> bool {
        fn may_be_equal<T: PartialEq>(first: Option<T>, second: Option<T>) -> bool {
            first.is_none() || second.is_none() || first == second
        }
        may_be_equal(self.prompt_hash.as_ref(), other.prompt_hash.as_ref())
            && may_be_equal(self.settings.as_ref(), other.settings.as_ref())
    }

    /// Returns the most tokens that this reply was allowed, if its settings are known.
    pub(crate) fn token_limit(&self, generator: &Generator) -> Option<u32> {
        Some(self.settings.as_ref()?.token_limit(generator))
    }
}

/// Writes a moment as a reply's `time`, to the second.
pub(crate) fn time_text(moment: jiff::Timestamp) -> String {
    format!("{moment:.0}")
}
