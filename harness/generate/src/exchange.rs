//! Hands prompts out as files, and takes in replies that were obtained elsewhere.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::write_whole;
use nxlab_core::text::{Text, decode, read_bytes};

use crate::store::Appender;
use crate::{Generator, Lookup, Prompt, Reply, Slot, prompt_hash};

const PROMPT_SUFFIX: &str = ".prompt.md";
const REPLY_SUFFIX: &str = ".reply.md";
/// In a file's name this stands for the slash of a benchmark's task. No name holds it.
const SLASH: &str = "@";

pub struct Imported {
    pub added: usize,
    pub already_there: usize,
}

/// Writes `<slot>.prompt.md` for each prompt.
pub fn export(prompts: &[&Prompt], folder: &Path) -> Result<()> {
    for prompt in prompts {
        // The old prompt is the only evidence of what a reply beside it answers.
        let path = prompt_path(folder, prompt);
        if Text::read(&path)?.is_some_and(|old| prompt_hash(&old.content) != prompt.hash) {
            return Err(Error::input(path.display(), "the file holds a different prompt", "export to a new folder"));
        }
    }
    for prompt in prompts {
        write_whole(&prompt_path(folder, prompt), format!("{}\n", prompt.text))?;
    }
    Ok(())
}

fn prompt_path(folder: &Path, prompt: &Prompt) -> PathBuf {
    folder.join(format!("{}{PROMPT_SUFFIX}", file_stem(prompt)))
}

pub fn reply_path(folder: &Path, prompt: &Prompt) -> PathBuf {
    folder.join(format!("{}{REPLY_SUFFIX}", file_stem(prompt)))
}

fn file_stem(prompt: &Prompt) -> String {
    prompt.slot.to_string().replace('/', SLASH)
}

/// Reads a folder of `<slot>.reply.md` files, one such file, or a JSON Lines file. Each reply comes with its place.
pub fn read_replies(path: &Path) -> Result<Vec<(String, Reply)>> {
    let replies = if path.is_dir() {
        read_reply_folder(path)?
    } else if is_reply_file(path) {
        vec![read_reply_file(path)?]
    } else {
        read_json_lines(path)?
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

fn is_reply_file(path: &Path) -> bool {
    path.to_string_lossy().ends_with(REPLY_SUFFIX)
}

fn read_reply_folder(folder: &Path) -> Result<Vec<(String, Reply)>> {
    let mut files = Vec::new();
    for entry in folder.read_dir().on_file("list", folder)? {
        let path = entry.on_file("list", folder)?.path();
        if is_reply_file(&path) {
            files.push(path);
        }
    }
    files.sort();
    files.iter().map(|file| read_reply_file(file)).collect()
}

fn read_json_lines(path: &Path) -> Result<Vec<(String, Reply)>> {
    let text = Text::read(path)?.ok_or_else(|| no_such_file(path))?;
    let mut replies = Vec::new();
    for (place, line) in text.filled_lines() {
        let reply = Reply::parse(&place, line)?;
        replies.push((place, reply));
    }
    Ok(replies)
}

/// The prompt beside the reply is read too, if there is one, to show what the reply answers.
fn read_reply_file(path: &Path) -> Result<(String, Reply)> {
    let place = path.display().to_string();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.trim_end_matches(REPLY_SUFFIX);
    let Some(Slot { problem, language, sample }) = parse_slot(stem) else {
        return Err(Error::input(
            &place,
            "the name doesn't say which prompt this answers",
            format!("name it PROBLEM.LANGUAGE.SAMPLE{REPLY_SUFFIX}"),
        ));
    };
    let bytes = read_bytes(path)?.ok_or_else(|| no_such_file(path))?;
    let text = decode(&place, &bytes)?;
    let prompt = Text::read(&path.with_file_name(format!("{stem}{PROMPT_SUFFIX}")))?;
    let reply = Reply {
        problem,
        language,
        sample,
        reply: text,
        prompt: prompt.map(|prompt| prompt.content),
        ..Reply::default()
    };
    reply.check_size(&place)?;
    Ok((place, reply))
}

/// Reads `PROBLEM.LANGUAGE.SAMPLE` from the right, since a problem's name may hold a dot.
fn parse_slot(stem: &str) -> Option<Slot> {
    let (rest, sample) = stem.rsplit_once('.')?;
    let (problem, language) = rest.rsplit_once('.')?;
    Some(Slot { problem: problem.replace(SLASH, "/"), language: language.to_lowercase(), sample: sample.parse().ok()? })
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
        let Some(prompt) = prompts.get(&slot) else {
            return Err(refuse(
                format!("the experiment has no prompt {slot}"),
                "check the problem, the language and the sample, which counts from 0",
            ));
        };
        if let Some(reason) = reply.staleness(prompt, generator) {
            return Err(refuse(format!("the reply is stale: {reason}"), "export the prompts and ask again"));
        }
        let earlier = match appender.store.lookup(prompt, generator)? {
            Lookup::Current(stored) => Some(stored),
            Lookup::Stale { .. } | Lookup::Missing => new.get(&slot),
        };
        match earlier {
            Some(earlier) if earlier.reply == reply.reply => {}
            Some(_) => {
                return Err(refuse(
                    format!("{} has a different reply for {slot} already", generator.name),
                    "a reply is never replaced, so use another sample number or generator",
                ));
            }
            None => {
                new.insert(slot, reply.answering(prompt));
            }
        }
    }
    appender.append_all(new.values())?;
    Ok(Imported { added: new.len(), already_there: offered - new.len() })
}
