//! Asks one generator for the replies that its store lacks, several at a time.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::seed_from;

use crate::cost::{cost_of, max_cost_of};
use crate::provider::{ProviderClient, RequestError, with_retries};
use crate::store::Appender;
use crate::{CostBudget, Generator, Money, Prompt, Provider, Quote, Reply, Store};

const DEFAULT_CONCURRENCY: usize = 4;

/// The calls that one generator's missing replies need. They are checked and quoted, but not yet made.
pub struct PendingCalls<'a> {
    pub quote: Quote<'a>,
    client: ProviderClient<'a>,
    prompts: &'a [Prompt],
    store: PathBuf,
}

/// One prompt to send, with what is reserved for it while it is in flight.
#[derive(Clone, Copy)]
struct PricedPrompt<'a> {
    prompt: &'a Prompt,
    max_cost: f64,
}

/// The calls in flight all run on one thread, and draw on one budget.
type SharedBudget<'a> = RefCell<&'a mut CostBudget>;

impl<'a> PendingCalls<'a> {
    /// Returns `None` if there is nothing to ask for.
    pub fn new(generator: &'a Generator, prompts: &'a [Prompt], store: PathBuf) -> Result<Option<Self>> {
        let unanswered = Store::read(&store)?.unanswered(prompts, generator)?;
        if generator.provider == Provider::Recorded || unanswered.is_empty() {
            return Ok(None);
        }
        let quote = Quote::new(generator, &unanswered);
        let client = ProviderClient::new(generator)?;
        Ok(Some(Self { quote, client, prompts, store }))
    }

    /// Makes the calls, and saves each reply as it arrives.
    pub fn send(&self, seed: u64, budget: &mut CostBudget, listener: Listener) -> Result<()> {
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().doing("start the network runtime")?;
        runtime.block_on(self.ask_for_all(seed, &RefCell::new(budget), listener))
    }

    async fn ask_for_all(&self, seed: u64, budget: &SharedBudget<'_>, listener: Listener<'_>) -> Result<()> {
        let generator = self.quote.generator;
        let concurrency = generator.concurrency.map_or(DEFAULT_CONCURRENCY, usize::from);
        let mut appender = Appender::open(&self.store)?;
        let mut waiting = VecDeque::new();
        for prompt in appender.store.unanswered(self.prompts, generator)? {
            waiting.push_back(PricedPrompt { prompt, max_cost: max_cost_of(prompt, generator).unwrap_or(0.0) });
        }
        listener(Event::Stage { name: &format!("asking {}", generator.name), steps: waiting.len() });

        let mut in_flight = FuturesUnordered::new();
        let mut first_error = None;
        loop {
            // After a failure nothing more is asked, but replies already on their way are still saved.
            while first_error.is_none() && in_flight.len() < concurrency {
                let Some(&call) = waiting.front() else { break };
                if !budget.borrow_mut().reserve(call.max_cost) {
                    break;
                }
                waiting.pop_front();
                in_flight.push(async move { (call, self.ask(call, seed, budget, listener).await) });
            }
            let Some((call, answered)) = in_flight.next().await else { break };
            let cost = match &answered {
                Ok(reply) => reply.cost,
                // Its failed attempts have been charged already.
                Err(_) => Some(0.0),
            };
            budget.borrow_mut().settle(call.max_cost, cost);
            match answered.and_then(|reply| appender.append(&reply)) {
                Ok(()) => listener(Event::Step),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }

        if let Some(error) = first_error {
            return Err(error);
        }
        match waiting.front() {
            Some(next) => Err(self.out_of_budget(budget.borrow().spent, next.max_cost, waiting.len())),
            None => Ok(()),
        }
    }

    fn out_of_budget(&self, spent: f64, next_cost: f64, missing: usize) -> Error {
        let cause = format!(
            "--max-cost stopped the run: {} is spent, and the next call could cost {}. \
             {} still lacks {missing} of its replies",
            Money(spent),
            Money(next_cost),
            self.quote.generator.name
        );
        Error::lab(cause, "run again to go on with a new budget: the replies so far are saved")
    }

    /// Gets one reply, in as many attempts as that takes and the budget allows.
    async fn ask(
        &self,
        call: PricedPrompt<'_>,
        run_seed: u64,
        budget: &SharedBudget<'_>,
        listener: Listener<'_>,
    ) -> Result<Reply> {
        let generator = self.quote.generator;
        let prompt = call.prompt;
        let seed = request_seed(run_seed, generator, prompt);
        let describe =
            |error: &RequestError| format!("asking {} for {}: {}", generator.name, prompt.slot, error.message);
        let on_retry = |error: &RequestError| listener(Event::Notice(&format!("{}; trying again", describe(error))));
        let attempt = async || self.attempt(call, seed, budget).await;
        let reply = with_retries(attempt, seed, on_retry).await.map_err(|error| {
            let advice =
                format!("check the provider and {}, then run again: the replies so far are saved", generator.origin);
            Error::lab(describe(&error), advice)
        })?;
        let takes_a_seed = generator.provider != Provider::Anthropic;
        Ok(Reply {
            settings: generator.sampling(),
            seed: takes_a_seed.then_some(seed),
            cost: cost_of(&reply, generator),
            ..reply.answering(prompt)
        })
    }

    /// Sends one request, and times it. A failure that may be billed is charged to the budget.
    async fn attempt(
        &self,
        call: PricedPrompt<'_>,
        seed: u32,
        budget: &SharedBudget<'_>,
    ) -> Result<Reply, RequestError> {
        let start = Instant::now();
        let error = match self.client.ask(call.prompt, seed).await {
            Ok(reply) => return Ok(Reply { seconds: Some(start.elapsed().as_millis() as f64 / 1e3), ..reply }),
            Err(error) => error,
        };
        if error.is_free {
            return Err(error);
        }
        let can_afford_another = budget.borrow_mut().charge_failed_attempt(call.max_cost);
        if error.is_transient && !can_afford_another {
            return Err(RequestError::permanent(format!("{}; --max-cost leaves no room to try again", error.message)));
        }
        Err(error)
    }
}

fn request_seed(run_seed: u64, generator: &Generator, prompt: &Prompt) -> u32 {
    let [a, b, c, d, ..] = seed_from(&[&run_seed, &generator.name, &prompt.slot]);
    // Some servers take only 31 bits.
    u32::from_le_bytes([a, b, c, d]) >> 1
}
