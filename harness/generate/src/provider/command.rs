//! Any program that reads a prompt on stdin, and writes the reply on stdout. It is the user's, so it isn't confined.

use std::path::PathBuf;
use std::process::Stdio;

use futures_util::future::join3;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_exec::sandbox::ProcessGroup;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::Fault;
use crate::store::MAX_REPLY_BYTES;
use crate::{Generator, Prompt, Reply};

pub struct Program<'a> {
    generator: &'a Generator,
    path: PathBuf,
    arguments: &'a [String],
    lab: PathBuf,
}

impl<'a> Program<'a> {
    pub fn new(generator: &'a Generator) -> Result<Self> {
        let (name, arguments) = generator.command.as_deref().and_then(<[String]>::split_first).ok_or_else(|| {
            Error::input(&generator.origin, "`command` is missing or empty", r#"write it like ["my-model", "--quiet"]"#)
        })?;
        let lab = std::path::absolute(generator.lab_root.join(".")).on_file("open", &generator.lab_root)?;
        let path = which::which_in(name, std::env::var_os("PATH"), &lab).map_err(|_| {
            Error::input(
                &generator.origin,
                format!("there is no program `{}` that can be run", name.split(' ').next().unwrap_or(name)),
                "give the program and each argument as strings of their own; a relative path starts at the lab's folder",
            )
        })?;
        Ok(Self { generator, path, arguments, lab })
    }

    pub async fn ask(&self, prompt: &Prompt, seed: u32) -> Result<Reply, Fault> {
        let broken = |error: std::io::Error| Fault::lasting(format!("the command could not be run: {error}"));
        // Whatever it starts ends with this call.
        let group = ProcessGroup::new().map_err(|error| Fault::lasting(error.to_string()))?;
        let mut command = Command::new(&self.path);
        command
            .args(self.arguments)
            .current_dir(&self.lab)
            .envs(self.variables(prompt, seed))
            .process_group(group.id());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(broken)?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        // A program needn't read its input.
        let send = async move { stdin?.write_all(prompt.text.as_bytes()).await.ok() };
        let (_, reply, complaint) = join3(send, read(stdout), last_words(stderr)).await;
        let (reply, status) = (reply.map_err(broken)?, child.wait().await.map_err(broken)?);
        if reply.len() <= MAX_REPLY_BYTES && (!status.success() || reply.trim_ascii().is_empty()) {
            return Err(Fault::passing(format!(
                "the command gave no reply ({status}): {}",
                complaint.map_err(broken)?
            )));
        }
        let reply =
            String::from_utf8(reply).map_err(|_| Fault::lasting("the command's reply is not UTF-8".to_owned()))?;
        Ok(Reply { reply, ..Reply::default() })
    }

    fn variables(&self, prompt: &Prompt, seed: u32) -> impl Iterator<Item = (&'static str, String)> {
        let variables = [
            ("NXLAB_PROBLEM", Some(prompt.slot.problem.clone())),
            ("NXLAB_LANGUAGE", Some(prompt.slot.language.clone())),
            ("NXLAB_SAMPLE", Some(prompt.slot.sample.to_string())),
            ("NXLAB_SEED", Some(seed.to_string())),
            ("NXLAB_MODEL", self.generator.model.clone()),
            ("NXLAB_TEMPERATURE", self.generator.temperature.map(|temperature| temperature.to_string())),
            ("NXLAB_MAX_TOKENS", self.generator.max_tokens.map(|limit| limit.to_string())),
        ];
        variables.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }
}

/// Closes the pipe once the reply is too long to store.
async fn read(pipe: Option<impl AsyncRead + Unpin>) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.ok_or(std::io::ErrorKind::BrokenPipe)?.take(MAX_REPLY_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

/// The last line, since a program may log much before it fails.
async fn last_words(pipe: Option<impl AsyncRead + Unpin>) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    pipe.ok_or(std::io::ErrorKind::BrokenPipe)?.read_to_end(&mut bytes).await?;
    Ok(String::from_utf8_lossy(&bytes).trim_end().lines().last().unwrap_or("it wrote nothing").to_owned())
}
