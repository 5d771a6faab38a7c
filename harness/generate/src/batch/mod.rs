//! Sends calls through a batch API, and collects their replies on a later run.

mod collecting;
mod journal;

use std::path::Path;

use jiff::Timestamp;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::sha256;

pub use collecting::collect;
pub use journal::Journal;
use journal::SentBatch;

use crate::calls::{PendingCalls, out_of_budget, request_seed};
use crate::provider::{RequestError, with_retries};
use crate::{CostBudget, Prompt, Reply, Settings};

/// The services take 50,000 calls and 200 MB. This leaves 20 kB for each prompt.
const MAX_CALLS: usize = 10_000;

/// Whether a batch was sent for the store at this path, and is not yet collected.
pub fn is_awaited(store: &Path) -> bool {
    journal::path_for(store).exists()
}

/// Sends as many of the calls as the budget allows. Each counts for the most that it can cost.
pub(crate) async fn submit(
    calls: &mut PendingCalls<'_>,
    seed: u64,
    budget: &mut CostBudget,
    listener: Listener<'_>,
) -> Result<()> {
    let prompts = calls.prompts.clone();
    let costs: Vec<f64> = prompts.iter().map(|prompt| calls.quote.max_cost_of(prompt).unwrap_or(0.0)).collect();
    let mut sent = 0;
    while sent < prompts.len() {
        let count = costs[sent..].iter().take(MAX_CALLS).take_while(|&&cost| budget.reserve(cost)).count();
        if count == 0 {
            return Err(out_of_budget(calls.quote.generator, budget.spent, costs[sent], prompts.len() - sent));
        }
        let batches_before = calls.journal.batches.len();
        let max_cost = costs[sent..sent + count].iter().sum();
        let outcome = submit_one(calls, &prompts[sent..sent + count], max_cost, seed, listener).await;
        let may_have_started = calls.journal.batches.len() > batches_before;
        budget.settle(max_cost, (!may_have_started).then_some(0.0));
        outcome?;
        calls.awaited += count;
        sent += count;
    }
    Ok(())
}

async fn submit_one(
    calls: &mut PendingCalls<'_>,
    prompts: &[&Prompt],
    max_cost: f64,
    seed: u64,
    listener: Listener<'_>,
) -> Result<()> {
    let PendingCalls { quote, client, journal, .. } = calls;
    let generator = quote.generator;
    let service = client.batches().expect("only a provider with a batch API is batched");
    let now = Timestamp::now();
    let digest = sha256(format!("{now} {} {}", std::process::id(), journal.path.display()));
    let mut batch = SentBatch {
        tag: format!("nxlab-{}", &digest[..16]),
        id: None,
        sent_at: now.as_second(),
        max_cost,
        calls: Vec::new(),
    };
    let mut requests = Vec::new();
    for (index, prompt) in prompts.iter().enumerate() {
        let seed = client.seed_to_send(request_seed(seed, generator, prompt));
        requests.push((batch.call_id(index), service.request(prompt, seed)));
        batch.calls.push(Reply { settings: Settings::of(generator), seed, ..Reply::default() }.answering(prompt));
    }

    let failed = |error: RequestError, advice: &str| {
        Error::lab(format!("sending a batch for {}: {}", generator.name, error.message), advice)
    };
    let nothing_sent = "nothing was started. If the server has no batch API, leave --batch out";
    let prepare = async || service.prepare(&batch.tag, &requests).await;
    let order = with_retries(prepare, listener).await.map_err(|error| failed(error, nothing_sent))?;

    batch.sent_at = Timestamp::now().as_second();
    journal.record(&batch)?;
    // Only a refusal is tried again, since after any other failure the batch may have started.
    let start = async || service.start(&order).await.map_err(RequestError::final_unless_free);
    let id = match with_retries(start, listener).await {
        Ok(id) => id,
        Err(error) if error.is_free => {
            journal.forget(&batch)?;
            return Err(failed(error, nothing_sent));
        }
        Err(error) => return Err(failed(error, "run again: the batch is looked for, and sent only if it isn't there")),
    };
    listener(Event::Notice(&format!("sent batch {id} for {}", generator.name)));
    batch.id = Some(id);
    journal.record(&batch)
}
