//! Prompts, providers and the reply store. Only [`generate`] calls a model.

pub mod exchange;
mod generator;
mod ollama;
mod prompt;
mod retry;
mod store;

use std::cell::Cell;
use std::future::ready;
use std::path::Path;
use std::time::Instant;

use futures_util::{StreamExt, stream};

pub use generator::{Generator, Provider, Sampling};
pub use prompt::{Prompt, Slot, Template, prompt_hash};
pub use store::{Appender, Finish, Lookup, Reply, Store};

use crate::error::{Doing, Error, Result};
use crate::event::{Event, Listener};
use crate::files::seed_from;
use ollama::Ollama;
use retry::{Fault, with_retries};

const USUAL_CONCURRENCY: usize = 4;

/// Asks for the replies that the store at `path` lacks, and saves each as it arrives.
pub fn generate(generator: &Generator, prompts: &[Prompt], path: &Path, seed: u64, listener: Listener) -> Result<()> {
    if generator.provider == Provider::Recorded || Store::read(path)?.unanswered(prompts, generator)?.is_empty() {
        return Ok(());
    }
    if generator.provider != Provider::Ollama {
        return Err(Error::input(
            &generator.origin,
            "nxlab can call only the `ollama` provider",
            "get the replies elsewhere, with `nxlab prompts` and `nxlab import`",
        ));
    }
    let server = Ollama::new(generator)?;
    let mut appender = Appender::open(path)?;
    let wanted = appender.store.unanswered(prompts, generator)?;
    listener(Event::Stage { name: &format!("asking {}", generator.name), steps: wanted.len() });
    let failed = Cell::new(false);
    // After a failure nothing more is asked, but replies already on their way are still saved.
    let mut replies = stream::iter(wanted)
        .take_while(|_| ready(!failed.get()))
        .map(|prompt| ask(&server, generator, prompt, seed, listener))
        .buffer_unordered(generator.concurrency.map_or(USUAL_CONCURRENCY, usize::from));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.doing("start the network runtime")?.block_on(async {
        let mut outcome = Ok(());
        while let Some(reply) = replies.next().await {
            outcome = outcome.and(reply.and_then(|reply| appender.append(&reply)).map(|()| listener(Event::Step)));
            failed.set(outcome.is_err());
        }
        outcome
    })
}

async fn ask(
    server: &Ollama<'_>,
    generator: &Generator,
    prompt: &Prompt,
    seed: u64,
    listener: Listener<'_>,
) -> Result<Reply> {
    let [a, b, c, d, ..] = seed_from(&[&seed, &generator.name, &prompt.slot]);
    // Some servers take only 31 bits.
    let seed = u32::from_le_bytes([a, b, c, d]) >> 1;
    let request = async || {
        let start = Instant::now();
        Ok((server.ask(&prompt.text, seed).await?, start.elapsed()))
    };
    let describe = |fault: &Fault| format!("asking {} for {}: {}", generator.name, prompt.slot, fault.message);
    let retrying = |fault: &Fault| listener(Event::Notice(&format!("{}; trying again", describe(fault))));
    let (reply, took) = with_retries(request, retrying).await.map_err(|fault| {
        Error::lab(
            describe(&fault),
            format!("check the server and {}, then run again: the replies so far are saved", generator.origin),
        )
    })?;
    let tokens = reply.input_tokens.zip(reply.output_tokens);
    let cost = generator
        .prices
        .zip(tokens)
        .map(|(prices, (input, output))| (prices.input * input as f64 + prices.output * output as f64) / 1e6);
    Ok(Reply {
        settings: generator.sampling(),
        seed: Some(seed),
        seconds: Some(took.as_millis() as f64 / 1e3),
        cost,
        ..reply.answering(prompt)
    })
}
