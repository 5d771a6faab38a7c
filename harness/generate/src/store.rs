//! The reply store: one append-only JSON Lines file for each generator.
//!
//! Stale replies stay in the file, and count again if their prompt comes back.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{open_as_sole_writer, open_for_appending, write_whole};
use nxlab_core::text::{Text, read_bytes};
use serde::de::IgnoredAny;

use crate::{Generator, Prompt, Reply, Slot};

/// What a store holds for one prompt.
pub enum Lookup<'a> {
    Current(&'a Reply),
    Stale { place: &'a str, reason: String },
    Missing,
}

pub struct Store {
    pub path: PathBuf,
    /// This holds the whole lines of the file.
    pub text: Text,
    /// This is the last line, if a kill cut it short.
    pub torn: Option<String>,
    /// Each slot's replies are in the order of the file.
    replies: BTreeMap<Slot, Vec<StoredReply>>,
}

/// A reply, with the `file:line` that it was read from.
struct StoredReply {
    place: String,
    reply: Reply,
}

impl Store {
    /// A missing file is an empty store.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path)?.unwrap_or_default();
        // A kill may cut a character in two, and a whole line ends in ASCII.
        let whole_characters = bytes.iter().rposition(u8::is_ascii).map_or(bytes.len(), |last| last + 1);
        let mut text = Text::new(path.display().to_string(), &bytes[..whole_characters])?;
        let last_line_start = text.content.rfind('\n').map_or(0, |newline| newline + 1);
        let mut torn = None;
        if is_torn(&text.content[last_line_start..]) {
            torn = Some(text.content.split_off(last_line_start));
        }
        let mut replies: BTreeMap<Slot, Vec<StoredReply>> = BTreeMap::new();
        for (place, line) in text.filled_lines() {
            let reply = Reply::parse(&place, line)?;
            replies.entry(reply.slot()).or_default().push(StoredReply { place, reply });
        }
        Ok(Self { path: path.to_owned(), text, torn, replies })
    }

    /// Finds the current reply to a prompt, or else the latest stale one.
    ///
    /// A reply outlives a rise of `max_tokens`, so several can be current. The first with the highest limit counts.
    pub fn lookup(&self, prompt: &Prompt, generator: &Generator) -> Result<Lookup<'_>> {
        let mut current: Vec<&StoredReply> = Vec::new();
        let mut otherwise = Lookup::Missing;
        for line in self.replies.get(&prompt.slot).into_iter().flatten() {
            if let Some(reason) = line.reply.staleness(prompt, generator) {
                otherwise = Lookup::Stale { place: &line.place, reason };
                continue;
            }
            if let Some(first) = current.iter().find(|earlier| earlier.reply.duplicates(&line.reply)) {
                return Err(Error::input(
                    &line.place,
                    format!("a second reply for {}; the first is at {}", prompt.slot, first.place),
                    "give each reply a `sample` number of its own",
                ));
            }
            current.push(line);
        }
        match current.into_iter().min_by_key(|line| Reverse(line.reply.token_limit(generator))) {
            Some(line) => Ok(Lookup::Current(&line.reply)),
            None => Ok(otherwise),
        }
    }

    pub(crate) fn has_duplicate_of(&self, reply: &Reply) -> bool {
        self.replies.get(&reply.slot()).into_iter().flatten().any(|line| line.reply.duplicates(reply))
    }

    /// Returns every reply, stale or not.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Reply> {
        self.replies.values().flatten().map(|line| &line.reply)
    }

    /// Returns the prompts that have no current reply.
    pub fn unanswered<'a>(&self, prompts: &'a [Prompt], generator: &Generator) -> Result<Vec<&'a Prompt>> {
        let mut unanswered = Vec::new();
        for prompt in prompts {
            if !matches!(self.lookup(prompt, generator)?, Lookup::Current(_)) {
                unanswered.push(prompt);
            }
        }
        Ok(unanswered)
    }

    /// Returns the latest reply in each slot, stale or not.
    pub fn latest(&self) -> impl Iterator<Item = &Reply> {
        self.replies.values().filter_map(|lines| lines.last()).map(|line| &line.reply)
    }

    /// Returns the first slot that `wanted` rejects, with the place of its first line.
    pub fn first_unwanted(&self, wanted: impl Fn(&Slot) -> bool) -> Option<(&Slot, &str)> {
        let (slot, lines) = self.replies.iter().find(|(slot, _)| !wanted(slot))?;
        Some((slot, &lines.first()?.place))
    }
}

/// Whether a line is the beginning of a JSON object.
fn is_torn(line: &str) -> bool {
    line.starts_with('{') && serde_json::from_str::<IgnoredAny>(line).is_err_and(|error| error.is_eof())
}

/// The only writer of a store, so that no two runs ask for the same reply.
pub struct Appender {
    /// This is the store as it was when the lock was taken.
    pub store: Store,
    file: File,
}

impl Appender {
    /// Takes the lock. It first brings the file to whole UTF-8 lines, and keeps a torn line in a file beside it.
    pub fn open(path: &Path) -> Result<Self> {
        let file = open_as_sole_writer(path)?;
        let store = Store::read(path)?;
        let mut whole_lines = store.text.content.clone();
        if !whole_lines.is_empty() && !whole_lines.ends_with('\n') {
            whole_lines.push('\n');
        }
        if read_bytes(path)?.unwrap_or_default() == whole_lines.as_bytes() {
            return Ok(Self { store, file });
        }
        if let Some(torn) = &store.torn {
            let torn_path = path.with_extension("torn");
            let mut torn_file = open_for_appending(&torn_path)?;
            writeln!(torn_file, "{torn}").on_file("write", &torn_path)?;
        }
        replace(path, whole_lines)?;
        // The lock is on the file that was replaced, so the new one is opened afresh.
        Self::open(path)
    }

    /// The reply is on disk when this returns.
    pub fn append(&mut self, reply: &Reply) -> Result<()> {
        let line = line_of(reply)?;
        self.file.write_all(line.as_bytes()).on_file("write", &self.store.path)?;
        self.file.sync_data().on_file("write", &self.store.path)
    }

    /// A kill or a full disk leaves the store with all of the replies or with none.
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
    let json = serde_json::to_string(reply).doing("encode a reply")?;
    Ok(json + "\n")
}

/// A store that is a link stays one.
fn replace(path: &Path, content: String) -> Result<()> {
    let real_path = path.canonicalize().on_file("open", path)?;
    write_whole(&real_path, content)
}
