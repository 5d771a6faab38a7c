//! The calls that one generator's missing replies need.

use std::path::Path;

use nxlab_core::error::{Error, ErrorKind, Result};
use nxlab_core::event::Listener;
use nxlab_core::files::seed_from;

use crate::batch::{self, Journal};
use crate::provider::ProviderClient;
use crate::store::Appender;
use crate::{Generator, Money, Prompt, Provider, Quote, Store};

/// These calls are checked and quoted, but not yet made. They hold the store's lock, so no other run makes them too.
pub struct PendingCalls<'a> {
    pub quote: Quote<'a>,
    pub client: ProviderClient<'a>,
    /// These have no current reply, and are in no batch.
    pub prompts: Vec<&'a Prompt>,
    pub appender: Appender,
    pub journal: Journal,
    /// Whether the calls go through the batch API.
    pub is_batched: bool,
    /// This many of the missing replies are in batches that have not ended.
    pub awaited: usize,
    /// With this, the generator is asked nothing, and the others go on.
    pub collecting_error: Option<Error>,
}

impl<'a> PendingCalls<'a> {
    /// Collects the batches that have ended, and finds what is still missing. Returns `None` if nothing was.
    pub async fn new(
        generator: &'a Generator,
        prompts: &'a [Prompt],
        store: &Path,
        wants_batches: bool,
        listener: Listener<'_>,
    ) -> Result<Option<Self>> {
        let is_complete = Store::read(store)?.unanswered(prompts, generator)?.is_empty();
        if generator.provider == Provider::Recorded || (is_complete && !batch::is_awaited(store)) {
            return Ok(None);
        }
        let client = ProviderClient::new(generator)?;
        let mut appender = Appender::open(store)?;
        let mut journal = Journal::read(store)?;
        let collecting_error = match batch::collect(&mut journal, &mut appender, &client, listener).await {
            Err(error) if error.kind == ErrorKind::Input => return Err(error),
            outcome => outcome.err(),
        };

        // Collecting may have added replies.
        let store = Store::read(store)?;
        let awaited_replies = journal.awaited_replies();
        let (awaited, mut prompts): (Vec<_>, Vec<_>) =
            store.unanswered(prompts, generator)?.into_iter().partition(|prompt| {
                let mut in_slot = awaited_replies.get(&prompt.slot).into_iter().flatten();
                in_slot.any(|reply| reply.staleness(prompt, generator).is_none())
            });
        if collecting_error.is_some() {
            prompts.clear();
        }
        let mut quote = Quote::new(generator, &store, &prompts);
        // A server that charges nothing is the user's own, and has no batch API.
        let is_batched = wants_batches && client.batches().is_some() && quote.max_cost != Some(0.0);
        if is_batched {
            quote = quote.in_batches();
        }
        Ok(Some(Self {
            quote,
            client,
            prompts,
            appender,
            journal,
            is_batched,
            awaited: awaited.len(),
            collecting_error,
        }))
    }
}

pub fn request_seed(run_seed: u64, generator: &Generator, prompt: &Prompt) -> u32 {
    let [a, b, c, d, ..] = seed_from(&[&run_seed, &generator.name, &prompt.slot]);
    // Some servers take only 31 bits.
    u32::from_le_bytes([a, b, c, d]) >> 1
}

pub fn out_of_budget(generator: &Generator, spent: f64, next_cost: f64, missing: usize) -> Error {
    let cause = format!(
        "--max-cost stopped the run: {} is spent, and the next call could cost {}. \
         {} still lacks {missing} of its replies",
        Money(spent),
        Money(next_cost),
        generator.name
    );
    Error::lab(cause, "run again to go on with a new budget: the replies so far are saved")
}
