//! Any program that reads a prompt on stdin, and writes the reply on stdout. It is the user's, so it isn't confined.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;

use futures_util::future::join3;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_exec::sandbox::ProcessGroup;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::{Fault, RequestError};
use crate::reply::MAX_REPLY_BYTES;
use crate::{Generator, Prompt, Reply};

pub struct CommandProvider<'a> {
    generator: &'a Generator,
    path: PathBuf,
    arguments: &'a [String],
    lab: PathBuf,
}

impl<'a> CommandProvider<'a> {
    pub fn new(generator: &'a Generator) -> Result<Self> {
        let Some([name, arguments @ ..]) = generator.command.as_deref() else {
            let advice = r#"write it like ["my-model", "--quiet"]"#;
            return Err(Error::input(&generator.origin, "`command` is missing or empty", advice));
        };
        let lab = std::path::absolute(generator.lab_root.join(".")).on_file("open", &generator.lab_root)?;
        let Ok(path) = which::which_in(name, std::env::var_os("PATH"), &lab) else {
            let first_word = name.split(' ').next().unwrap_or(name);
            return Err(Error::input(
                &generator.origin,
                format!("there is no program `{first_word}` that can be run"),
                "give the program and each argument as strings of their own; a relative path starts at the lab's folder",
            ));
        };
        Ok(Self { generator, path, arguments, lab })
    }

    pub async fn ask(&self, prompt: &Prompt, seed: Option<u32>) -> Result<Reply, RequestError> {
        // Whatever the program starts ends with this call.
        let group = ProcessGroup::new().map_err(|error| RequestError::new(Fault::Account, error.to_string()))?;
        let mut command = self.command(prompt, seed);
        command.process_group(group.id());
        let mut child = command.spawn().map_err(could_not_run)?;
        let mut stdin = child.stdin.take().expect("stdin is piped");
        let stdout = child.stdout.take().expect("stdout is piped");
        let stderr = child.stderr.take().expect("stderr is piped");
        let send = async move { stdin.write_all(prompt.text.as_bytes()).await };
        // A program needn't read its input, so a failure to send it is ignored.
        let (_, reply, last_error_line) = join3(send, read_reply(stdout), read_last_line(stderr)).await;
        let reply = reply.map_err(could_not_run)?;
        let status = child.wait().await.map_err(could_not_run)?;

        // A reply that is too long is refused as such later, though closing its pipe may have killed the program.
        let is_too_long = reply.len() > MAX_REPLY_BYTES;
        if !is_too_long && (!status.success() || reply.trim_ascii().is_empty()) {
            let last_error_line = last_error_line.map_err(could_not_run)?;
            let message = format!("the command gave no reply ({status}): {last_error_line}");
            return Err(RequestError::new(Fault::Passing, message));
        }
        match String::from_utf8(reply) {
            Ok(reply) => Ok(Reply { reply, seed, ..Reply::default() }),
            Err(_) => Err(RequestError::new(Fault::Request, "the command's reply is not UTF-8".to_owned())),
        }
    }

    fn command(&self, prompt: &Prompt, seed: Option<u32>) -> Command {
        let mut command = Command::new(&self.path);
        command.args(self.arguments).current_dir(&self.lab);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env("NXLAB_PROBLEM", &prompt.slot.problem);
        command.env("NXLAB_LANGUAGE", &prompt.slot.language);
        command.env("NXLAB_SAMPLE", prompt.slot.sample.to_string());
        if let Some(seed) = seed {
            command.env("NXLAB_SEED", seed.to_string());
        }
        if let Some(system) = &self.generator.system {
            command.env("NXLAB_SYSTEM", system);
        }
        if let Some(model) = &self.generator.model {
            command.env("NXLAB_MODEL", model);
        }
        if let Some(temperature) = self.generator.temperature {
            command.env("NXLAB_TEMPERATURE", temperature.to_string());
        }
        if let Some(max_tokens) = self.generator.max_tokens {
            command.env("NXLAB_MAX_TOKENS", max_tokens.to_string());
        }
        command
    }
}

fn could_not_run(error: io::Error) -> RequestError {
    RequestError::new(Fault::Account, format!("the command could not be run: {error}"))
}

/// Closes the pipe once the reply is too long to store.
async fn read_reply(pipe: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(MAX_REPLY_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

/// Only the last line is kept, since a program may log much before it fails.
async fn read_last_line(mut pipe: impl AsyncRead + Unpin) -> io::Result<String> {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes).await?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_end().lines().last().unwrap_or("it wrote nothing").to_owned())
}
