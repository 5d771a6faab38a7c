//! Makes the calls of all the generators side by side, within one budget, and saves each reply as it arrives.

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use itertools::Itertools;
use nxlab_core::error::Error;
use nxlab_core::event::{Event, Listener};
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::calls::PendingCalls;
use crate::cost::{cost_of, is_past_limit, is_past_quote};
use crate::provider::{ProviderClient, RequestError};
use crate::queue::{Call, Queue};
use crate::reply::time_text;
use crate::store::Appender;
use crate::{CostBudget, Money, Provider, Reply, Settings};

/// One generator's part of the work.
struct Worker<'a, 'b> {
    queue: Queue<'a>,
    client: &'b ProviderClient<'a>,
    appender: &'b mut Appender,
    /// Whether the quote rests on `max_tokens`, rather than on `context`.
    trusts_limit: bool,
    has_broken_quote: bool,
}

/// Returns an error for each generator that is left without some reply.
pub async fn make_calls<'a: 'b, 'b>(
    pending: impl Iterator<Item = &'b mut PendingCalls<'a>>,
    seed: u64,
    budget: &mut CostBudget,
    listener: Listener<'_>,
) -> Vec<Error> {
    let pending = pending.filter(|calls| !calls.prompts.is_empty()).collect_vec();
    if pending.is_empty() {
        return Vec::new();
    }
    let names = pending.iter().map(|calls| &calls.quote.generator.name).join(", ");
    let steps = pending.iter().map(|calls| calls.prompts.len()).sum();
    listener(Event::Stage { name: &format!("asking {names}"), steps });

    let mut workers = pending.into_iter().map(|calls| Worker::new(calls, seed)).collect_vec();
    let mut under_way = FuturesUnordered::new();
    loop {
        let now = Instant::now();
        for (index, call) in start_calls(&mut workers, now, budget) {
            let client = workers[index].client;
            under_way.push(async move {
                let answer = client.ask(call.prompt, call.seed).await;
                (index, call, answer, now.elapsed())
            });
        }
        let next_ready = workers.iter().filter_map(|worker| worker.queue.next_ready(now)).min();
        let ended = match next_ready {
            None if under_way.is_empty() => break,
            None => under_way.next().await,
            Some(moment) if under_way.is_empty() => {
                sleep_until(moment).await;
                None
            }
            Some(moment) => timeout_at(moment, under_way.next()).await.ok().flatten(),
        };
        if let Some((index, call, answer, duration)) = ended {
            let seconds = duration.as_millis() as f64 / 1e3;
            workers[index].settle(call, answer, seconds, budget, listener);
        }
    }
    workers.into_iter().filter_map(|worker| worker.queue.into_error(budget.spent)).collect()
}

/// Takes every call that can start, each with the index of its worker.
fn start_calls<'a>(workers: &mut [Worker<'a, '_>], now: Instant, budget: &mut CostBudget) -> Vec<(usize, Call<'a>)> {
    let mut started = Vec::new();
    let mut is_machine_taken = false;
    for (index, Worker { queue, .. }) in workers.iter_mut().enumerate() {
        // Local models take turns, since they would push each other out of memory.
        let is_local = matches!(queue.generator.provider, Provider::Ollama | Provider::Command);
        if is_local && is_machine_taken {
            continue;
        }
        let mut is_affordable = true;
        while let Some(call) = queue.start_next(now, |cost| {
            is_affordable = budget.reserve(cost);
            is_affordable
        }) {
            started.push((index, call));
        }
        is_machine_taken |= is_local && is_affordable && queue.has_ready_call(now);
    }
    started
}

impl<'a, 'b> Worker<'a, 'b> {
    fn new(calls: &'b mut PendingCalls<'a>, seed: u64) -> Self {
        Self {
            queue: Queue::new(&calls.quote, &calls.prompts, seed),
            client: &calls.client,
            appender: &mut calls.appender,
            trusts_limit: !calls.quote.bills_past_limit,
            has_broken_quote: false,
        }
    }

    /// Charges an attempt that has ended, and saves its reply or deals with its failure.
    fn settle(
        &mut self,
        call: Call<'a>,
        answer: Result<Reply, RequestError>,
        seconds: f64,
        budget: &mut CostBudget,
        listener: Listener,
    ) {
        let generator = self.queue.generator;
        let reply = match answer.or_else(|error| call.confirmed_loop(&error).ok_or(error)) {
            Ok(reply) => reply,
            Err(error) => {
                budget.settle(call.max_cost, error.is_free.then_some(0.0));
                if let Some(notice) = self.queue.failed(call, error) {
                    listener(Event::Notice(&notice));
                }
                return;
            }
        };
        let reply = Reply {
            settings: Settings::of(generator),
            cost: cost_of(&reply, generator),
            seconds: Some(seconds),
            time: Some(time_text(jiff::Timestamp::now())),
            ..reply.answering(call.prompt)
        };
        budget.settle(call.max_cost, reply.cost);
        self.queue.answered();
        match self.appender.append(&reply) {
            Ok(()) => listener(Event::Step),
            Err(error) => self.queue.stop(error),
        }
        let breaks_quote =
            is_past_quote(&reply, call.max_cost) || (self.trusts_limit && is_past_limit(&reply, generator));
        if call.max_cost > 0.0 && breaks_quote && !self.has_broken_quote {
            self.report_broken_quote(budget, listener);
        }
    }

    fn report_broken_quote(&mut self, budget: &CostBudget, listener: Listener) {
        self.has_broken_quote = true;
        let generator = self.queue.generator;
        let fault = format!("{} was billed for more tokens than its limit allows", generator.name);
        if !budget.has_limit() {
            listener(Event::Warning(&format!("{fault}, so its calls can cost more than was said.")));
            return;
        }
        self.queue.stop(Error::lab(
            format!("--max-cost can't be kept: {fault}. {} was spent by then", Money(budget.spent)),
            format!(
                "set `context` in {} to the model's own, and run again: the replies so far are saved",
                generator.origin
            ),
        ));
    }
}
