//! Hands prompts out as files, and takes in replies that were obtained elsewhere.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::write_whole;
use nxlab_core::text::{Text, decode, read_bytes};

use super::{Appender, Generator, Lookup, Prompt, Reply, Slot, prompt_hash};

const PROMPT_SUFFIX: &str = ".prompt.md";
const REPLY_SUFFIX: &str = ".reply.md";

pub struct Imported {
    pub added: usize,
    pub already_there: usize,
}

/// Writes `<slot>.prompt.md` for each prompt.
pub fn export(prompts: &[&Prompt], folder: &Path) -> Result<()> {
    let path_of = |prompt: &Prompt| folder.join(format!("{}{PROMPT_SUFFIX}", prompt.slot));
    for prompt in prompts {
        // The old prompt is the only evidence of what a reply beside it answers.
        let path = path_of(prompt);
        if Text::read(&path)?.is_some_and(|old| prompt_hash(&old.content) != prompt.hash) {
            return Err(Error::input(path.display(), "the file holds a different prompt", "export to a new folder"));
        }
    }
    prompts.iter().try_for_each(|prompt| write_whole(&path_of(prompt), format!("{}\n", prompt.text)))
}

pub fn reply_path(folder: &Path, prompt: &Prompt) -> PathBuf {
    folder.join(format!("{}{REPLY_SUFFIX}", prompt.slot))
}

/// Reads a folder of `<slot>.reply.md` files, one such file, or a JSON Lines file. Each reply comes with its place.
pub fn read_replies(path: &Path) -> Result<Vec<(String, Reply)>> {
    let is_reply_file = |path: &Path| path.to_string_lossy().ends_with(REPLY_SUFFIX);
    let replies = if path.is_dir() {
        let entries = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<_> = entries.on_file("list", path)?;
        files.sort();
        files.iter().filter(|file| is_reply_file(file)).map(|file| read_reply_file(file)).collect::<Result<_>>()?
    } else if is_reply_file(path) {
        vec![read_reply_file(path)?]
    } else {
        let text = Text::read(path)?.ok_or_else(|| no_such_file(path))?;
        text.filled_lines()
            .map(|(place, line)| Reply::parse(&place, line).map(|reply| (place, reply)))
            .collect::<Result<Vec<_>>>()?
    };
    if replies.is_empty() {
        return Err(Error::input(
            path.display(),
            "there are no replies here",
            format!("save each reply as NAME{REPLY_SUFFIX} beside its NAME{PROMPT_SUFFIX}, or give a JSON Lines file"),
        ));
    }
    Ok(replies)
}

fn no_such_file(path: &Path) -> Error {
    Error::input(path.display(), "there is no such file or folder", "check the path")
}

fn read_reply_file(path: &Path) -> Result<(String, Reply)> {
    let place = path.display().to_string();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.trim_end_matches(REPLY_SUFFIX);
    let slot = stem.rsplit_once('.').and_then(|(rest, sample)| Some((rest.rsplit_once('.')?, sample.parse().ok()?)));
    let ((problem, language), sample) = slot.ok_or_else(|| {
        Error::input(
            &place,
            "the name doesn't say which prompt this answers",
            format!("name it PROBLEM.LANGUAGE.SAMPLE{REPLY_SUFFIX}"),
        )
    })?;
    let reply = Reply {
        problem: problem.to_owned(),
        language: language.to_lowercase(),
        sample,
        reply: decode(&place, &read_bytes(path)?.ok_or_else(|| no_such_file(path))?)?,
        prompt: Text::read(&path.with_file_name(format!("{stem}{PROMPT_SUFFIX}")))?.map(|text| text.content),
        ..Reply::default()
    };
    reply.check_size(&place)?;
    Ok((place, reply))
}

/// Adds the replies to the store at `path`: all of them, or none if one is refused.
pub fn import(
    replies: Vec<(String, Reply)>,
    prompts: &[Prompt],
    generator: &Generator,
    path: &Path,
) -> Result<Imported> {
    let prompts: BTreeMap<&Slot, &Prompt> = prompts.iter().map(|prompt| (&prompt.slot, prompt)).collect();
    let appender = Appender::open(path)?;
    let mut new: BTreeMap<Slot, Reply> = BTreeMap::new();
    let offered = replies.len();
    for (place, reply) in replies {
        let slot = reply.slot();
        let refuse =
            |fault: String, advice: &str| Error::input(&place, fault, format!("{advice}; nothing was imported"));
        let prompt = prompts.get(&slot).ok_or_else(|| {
            refuse(
                format!("the experiment has no prompt {slot}"),
                "check the problem, the language and the sample, which counts from 0",
            )
        })?;
        if let Some(reason) = reply.staleness(prompt, generator) {
            return Err(refuse(format!("the reply is stale: {reason}"), "export the prompts and ask again"));
        }
        let earlier = match appender.store.lookup(prompt, generator)? {
            Lookup::Current(stored) => Some(stored),
            _ => new.get(&slot),
        };
        match earlier {
            Some(earlier) if earlier.reply == reply.reply => {}
            Some(_) => {
                return Err(refuse(
                    format!("{} has a different reply for {slot} already", generator.name),
                    "a reply is never replaced, so use another sample number or generator",
                ));
            }
            None => drop(new.insert(slot, reply.answering(prompt))),
        }
    }
    appender.append_all(new.values())?;
    Ok(Imported { added: new.len(), already_there: offered - new.len() })
}
