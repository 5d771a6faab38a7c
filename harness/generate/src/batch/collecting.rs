//! Saves the replies of the batches that have ended.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};

use super::journal::{Journal, SentBatch};
use crate::cost::{BATCH_PRICE_SHARE, cost_of};
use crate::provider::{BatchResult, BatchService, BatchStatus, ProviderClient, RequestError, with_retries};
use crate::reply::time_text;
use crate::store::Appender;
use crate::{Generator, Money, Reply};

/// A server may go on with a request after its sender was killed. A batch that it doesn't list after this many seconds
/// is taken never to have started.
const SECONDS_TO_APPEAR: i64 = 30;

/// What has become of a batch that was sent.
enum Progress {
    Running,
    NeverStarted,
    Ended { status: BatchStatus, results: Vec<BatchResult> },
}

/// Looks at each batch in the journal. Those that are still running stay there.
pub async fn collect(
    journal: &mut Journal,
    appender: &mut Appender,
    client: &ProviderClient<'_>,
    listener: Listener<'_>,
) -> Result<()> {
    let generator = client.generator;
    for batch in journal.batches.clone() {
        let give_up = format!("To give the batch up and pay for its calls again, delete {}", journal.path.display());
        let settings = batch.calls.first().and_then(|call| call.settings.as_ref());
        let is_same_server = settings.is_some_and(|settings| settings.is_for_server_of(generator));
        let (true, Some(service)) = (is_same_server, client.batches()) else {
            let fault = "`provider` or `url` has changed since a batch was sent";
            return Err(Error::input(&generator.origin, fault, format!("undo that to collect it. {give_up}")));
        };
        let progress = match &batch.id {
            Some(id) => progress_of(id, &service, listener).await,
            None => look_for(&batch, &service, listener).await,
        };
        let progress = progress.map_err(|error| {
            let cause = format!("collecting a batch for {}: {}", generator.name, error.message);
            Error::lab(cause, format!("run again later, with the key that sent it. {give_up}"))
        })?;
        match progress {
            Progress::Running => {}
            Progress::NeverStarted => journal.forget(&batch)?,
            Progress::Ended { status, results } => {
                let tally = save(&batch, &status, results, appender, generator)?;
                journal.forget(&batch)?;
                tally.report(&batch, &status, generator, listener)?;
            }
        }
    }
    Ok(())
}

async fn progress_of(id: &str, service: &BatchService<'_>, listener: Listener<'_>) -> Result<Progress, RequestError> {
    let status = with_retries(async || service.status(id).await, listener).await?;
    if !status.has_ended {
        return Ok(Progress::Running);
    }
    let results = with_retries(async || service.results(&status).await, listener).await?;
    Ok(Progress::Ended { status, results })
}

/// Finds a batch whose id we never heard, among the account's recent ones.
async fn look_for(
    batch: &SentBatch,
    service: &BatchService<'_>,
    listener: Listener<'_>,
) -> Result<Progress, RequestError> {
    let seconds_left = (batch.sent_at + SECONDS_TO_APPEAR - Timestamp::now().as_second()).min(SECONDS_TO_APPEAR);
    let progress = search_listing(batch, service, listener).await?;
    if !matches!(progress, Progress::NeverStarted) || seconds_left <= 0 {
        return Ok(progress);
    }
    listener(Event::Notice(&format!("waiting {seconds_left} seconds, in case the last run's batch is only late")));
    tokio::time::sleep(Duration::from_secs(seconds_left.unsigned_abs())).await;
    search_listing(batch, service, listener).await
}

async fn search_listing(
    batch: &SentBatch,
    service: &BatchService<'_>,
    listener: Listener<'_>,
) -> Result<Progress, RequestError> {
    let listed = with_retries(async || service.listed_since(batch.sent_at).await, listener).await?;
    let mut otherwise = Progress::NeverStarted;
    for status in listed {
        if status.tag.as_ref() == Some(&batch.tag) {
            return progress_of(&status.id, service, listener).await;
        }
        // Anthropic keeps no tag, so only its results can show whose a batch of the same size is.
        if status.untagged_size != Some(batch.calls.len()) {
            continue;
        }
        match progress_of(&status.id, service, listener).await? {
            Progress::Ended { status, results } => {
                if results.iter().any(|result| batch.call(&result.call_id).is_some()) {
                    return Ok(Progress::Ended { status, results });
                }
            }
            running => otherwise = running,
        }
    }
    Ok(otherwise)
}

/// What an ended batch held.
struct Tally {
    replies: usize,
    cost: f64,
    first_error: Option<String>,
}

fn save(
    batch: &SentBatch,
    status: &BatchStatus,
    results: Vec<BatchResult>,
    appender: &mut Appender,
    generator: &Generator,
) -> Result<Tally> {
    let mut answered = BTreeSet::new();
    let mut cost = 0.0;
    let mut first_error = status.error.clone();
    for BatchResult { call_id, answer } in results {
        let Some(call) = batch.call(&call_id) else { continue };
        let reply = match answer {
            Ok(reply) => reply,
            Err(message) => {
                first_error.get_or_insert(message);
                continue;
            }
        };
        let reply = Reply {
            problem: call.problem.clone(),
            language: call.language.clone(),
            sample: call.sample,
            framing: call.framing.clone(),
            prompt_hash: call.prompt_hash.clone(),
            settings: call.settings.clone(),
            seed: call.seed,
            format: call.format,
            cost: cost_of(&reply, generator).map(|cost| cost * BATCH_PRICE_SHARE),
            time: status.ended_at.map(time_text),
            batch: Some(status.id.clone()),
            ..reply
        };
        cost += reply.cost.unwrap_or(0.0);
        // A run that was killed while collecting has saved some of these already.
        if answered.insert(call_id) && !appender.store.has_duplicate_of(&reply) {
            appender.append(&reply)?;
        }
    }
    Ok(Tally { replies: answered.len(), cost, first_error })
}

impl Tally {
    /// A batch with no reply at all is an error, since sending it again would most likely fail alike.
    fn report(self, batch: &SentBatch, status: &BatchStatus, generator: &Generator, listener: Listener) -> Result<()> {
        let calls = batch.calls.len();
        let summary = format!("batch {} for {} answered {} of {calls} calls", status.id, generator.name, self.replies);
        if batch.max_cost > 0.0 && self.cost > batch.max_cost {
            let (cost, quoted) = (Money(self.cost), Money(batch.max_cost));
            listener(Event::Warning(&format!("batch {} cost {cost}, though it was quoted at {quoted}.", status.id)));
        }
        if self.replies == calls {
            listener(Event::Notice(&summary));
            return Ok(());
        }
        let reason = self.first_error.as_deref().unwrap_or("the server gave no reason");
        if self.replies == 0 {
            let advice = format!("check {}, then run again to send them anew", generator.origin);
            return Err(Error::lab(format!("{summary}: {reason}"), advice));
        }
        listener(Event::Warning(&format!("{summary}. The others are asked for again. The first failed so: {reason}")));
        Ok(())
    }
}
