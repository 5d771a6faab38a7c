//! The reply store: one append-only JSON Lines file for each generator.
//!
//! Stale replies stay in the file, and count again if their prompt comes back.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{open_as_sole_writer, open_for_appending, write_whole};
use nxlab_core::text::{Text, json_line, read_bytes, tidily};
use nxlab_exec::language::{Cause, Code, Death, Ending, Language};
use serde::{Deserialize, Serialize};

use super::{Generator, Prompt, Sampling, Slot};

const FORMAT: u32 = 1;
const MANUAL: &str = "docs/generators.md";
/// Several times what the longest replies of today's models take.
pub const MAX_REPLY_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
    #[serde(deserialize_with = "tidily")]
    pub language: String,
    #[serde(deserialize_with = "tidily")]
    pub sample: u32,
    pub reply: String,
    #[serde(default, deserialize_with = "tidily")]
    pub finish: Option<Finish>,
    pub framing: Option<String>,
    pub prompt_hash: Option<String>,
    /// Present where a line from `nxlab prompts` comes back with its reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    pub settings: Option<Sampling>,
    #[serde(default, deserialize_with = "tidily")]
    pub seed: Option<u32>,
    #[serde(default, deserialize_with = "tidily")]
    pub input_tokens: Option<u64>,
    #[serde(default, deserialize_with = "tidily")]
    pub output_tokens: Option<u64>,
    #[serde(default, deserialize_with = "tidily")]
    pub seconds: Option<f64>,
    #[serde(default, deserialize_with = "tidily")]
    pub cost: Option<f64>,
    /// Absent means 1.
    #[serde(default, deserialize_with = "tidily")]
    pub format: Option<u32>,
}

impl Reply {
    pub fn slot(&self) -> Slot {
        Slot { problem: self.problem.clone(), language: self.language.clone(), sample: self.sample }
    }

    /// The code of `function` in it, or why there is none.
    pub fn code(&self, language: Language, function: &str) -> Result<Code, Death> {
        let ending = match self.finish {
            Some(Finish::Refusal) => return Err(Death::new(Cause::NoCode, "the model refused")),
            Some(Finish::Stop) => Ending::Complete,
            Some(Finish::Length) => Ending::CutOff,
            None => Ending::Unknown,
        };
        language.extract(&self.reply, function, ending)
    }

    /// Binds the reply to the prompt that it answers.
    pub fn answering(self, prompt: &Prompt) -> Self {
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
        struct Stamp {
            #[serde(deserialize_with = "tidily")]
            format: u32,
        }
        if let Ok(Stamp { format: format @ 2.. }) = serde_json::from_str(line) {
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

    pub fn size_fault(&self) -> Option<String> {
        (self.reply.len() > MAX_REPLY_BYTES).then(|| format!("the reply is longer than {} MiB", MAX_REPLY_BYTES >> 20))
    }

    pub fn check_size(&self, place: &str) -> Result<()> {
        self.size_fault().map_or(Ok(()), |fault| Err(Error::input(place, fault, "check that this is one model reply")))
    }

    /// Why this reply is no answer to `prompt` from `generator`, if it isn't.
    pub fn staleness(&self, prompt: &Prompt, generator: &Generator) -> Option<&'static str> {
        let hash = self.prompt.as_deref().map(super::prompt_hash).or_else(|| self.prompt_hash.clone());
        if hash.is_some_and(|hash| hash != prompt.hash) {
            return Some("the spec, the signature, the template or the framing has changed since");
        }
        let changed = self.settings.as_ref().zip(generator.sampling()).is_some_and(|(then, now)| *then != now);
        changed.then_some("the generator's model, temperature or max_tokens has changed since")
    }
}

pub enum Lookup<'a> {
    Current(&'a Reply),
    Stale { place: &'a str, reason: &'static str },
    Missing,
}

pub struct Store {
    pub path: PathBuf,
    /// The whole lines of the file.
    pub text: Text,
    /// A last line that a kill cut short.
    pub torn: Option<String>,
    replies: BTreeMap<Slot, Vec<(String, Reply)>>,
}

impl Store {
    /// A missing file is an empty store.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path)?.unwrap_or_default();
        // A kill may cut a character in two, and a whole line ends in ASCII.
        let whole_characters = bytes.iter().rposition(u8::is_ascii).map_or(bytes.len(), |last| last + 1);
        let mut text = Text::new(path.display().to_string(), &bytes[..whole_characters])?;
        let last_line = text.content.rfind('\n').map_or(0, |end| end + 1);
        let last = &text.content[last_line..];
        let is_torn = last.starts_with('{')
            && serde_json::from_str::<serde::de::IgnoredAny>(last).is_err_and(|error| error.is_eof());
        let torn = is_torn.then(|| text.content.split_off(last_line));
        let mut replies: BTreeMap<Slot, Vec<_>> = BTreeMap::new();
        for (place, line) in text.filled_lines() {
            let reply = Reply::parse(&place, line)?;
            replies.entry(reply.slot()).or_default().push((place, reply));
        }
        Ok(Self { path: path.to_owned(), text, torn, replies })
    }

    pub fn lookup(&self, prompt: &Prompt, generator: &Generator) -> Result<Lookup<'_>> {
        let lines = self.replies.get(&prompt.slot).map_or(&[][..], Vec::as_slice);
        let mut current = lines.iter().filter(|(_, reply)| reply.staleness(prompt, generator).is_none());
        match (current.next(), current.next()) {
            (Some((first, _)), Some((second, _))) => Err(Error::input(
                second,
                format!("a second reply for {}; the first is at {first}", prompt.slot),
                "give each reply a `sample` number of its own",
            )),
            (Some((_, reply)), None) => Ok(Lookup::Current(reply)),
            (None, _) => {
                let stale = lines.last().and_then(|(place, reply)| {
                    Some(Lookup::Stale { place, reason: reply.staleness(prompt, generator)? })
                });
                Ok(stale.unwrap_or(Lookup::Missing))
            }
        }
    }

    /// The prompts that have no current reply.
    pub fn unanswered<'a>(&self, prompts: &'a [Prompt], generator: &Generator) -> Result<Vec<&'a Prompt>> {
        let mut unanswered = Vec::new();
        for prompt in prompts {
            if !matches!(self.lookup(prompt, generator)?, Lookup::Current(_)) {
                unanswered.push(prompt);
            }
        }
        Ok(unanswered)
    }

    /// The latest in each slot, stale or not.
    pub fn latest(&self) -> impl Iterator<Item = &Reply> {
        self.replies.values().filter_map(|lines| lines.last().map(|(_, reply)| reply))
    }

    /// The first line whose slot `wanted` rejects.
    pub fn first_unwanted(&self, wanted: impl Fn(&Slot) -> bool) -> Option<(&Slot, &str)> {
        let (slot, lines) = self.replies.iter().find(|(slot, _)| !wanted(slot))?;
        Some((slot, &lines.first()?.0))
    }
}

/// The only writer of a store, so that no two runs ask for the same reply.
pub struct Appender {
    /// The store as it was when the lock was taken.
    pub store: Store,
    file: File,
}

impl Appender {
    /// First brings the file to whole UTF-8 lines, keeping a torn one beside it.
    pub fn open(path: &Path) -> Result<Self> {
        let file = open_as_sole_writer(path)?;
        let store = Store::read(path)?;
        let whole: String = store.text.content.split_terminator('\n').flat_map(|line| [line, "\n"]).collect();
        if read_bytes(path)?.unwrap_or_default() == whole.as_bytes() {
            return Ok(Self { store, file });
        }
        if let Some(torn) = &store.torn {
            let aside = path.with_extension("torn");
            writeln!(open_for_appending(&aside)?, "{torn}").on_file("write", &aside)?;
        }
        replace(path, whole)?;
        Self::open(path)
    }

    /// The reply is on disk when this returns.
    pub fn append(&mut self, reply: &Reply) -> Result<()> {
        let line = line_of(reply)?;
        self.file.write_all(line.as_bytes()).and_then(|()| self.file.sync_data()).on_file("write", &self.store.path)
    }

    /// A kill or a full disk leaves the store with all of them or with none.
    pub fn append_all<'a>(self, replies: impl Iterator<Item = &'a Reply>) -> Result<()> {
        let lines = replies.map(line_of).collect::<Result<String>>()?;
        if lines.is_empty() {
            return Ok(());
        }
        let earlier = std::fs::read_to_string(&self.store.path).on_file("read", &self.store.path)?;
        replace(&self.store.path, earlier + &lines)
    }
}

fn line_of(reply: &Reply) -> Result<String> {
    Ok(serde_json::to_string(reply).doing("encode a reply")? + "\n")
}

/// A store that is a link stays one.
fn replace(path: &Path, content: String) -> Result<()> {
    write_whole(&path.canonicalize().on_file("open", path)?, content)
}
