//! Asks one generator for the replies that its store lacks, several at a time.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Instant;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::seed_from;

use super::cost::{cost_of, most_cost};
use super::provider::{Client, Fault, with_retries};
use super::{Appender, CostBudget, Generator, Money, Prompt, Provider, Quote, Reply, Store};

const DEFAULT_CONCURRENCY: usize = 4;

pub struct Order<'a> {
    pub quote: Quote<'a>,
    client: Client<'a>,
    prompts: &'a [Prompt],
    store: PathBuf,
}

impl<'a> Order<'a> {
    /// `None` if there is nothing to ask for. Nothing is sent yet.
    pub fn new(generator: &'a Generator, prompts: &'a [Prompt], store: PathBuf) -> Result<Option<Self>> {
        let wanted = Store::read(&store)?.unanswered(prompts, generator)?;
        if generator.provider == Provider::Recorded || wanted.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { quote: Quote::new(generator, &wanted), client: Client::new(generator)?, prompts, store }))
    }

    /// Saves each reply as it arrives.
    pub fn fill(&self, seed: u64, budget: &mut CostBudget, listener: Listener) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.doing("start the network runtime")?.block_on(self.ask_for_all(seed, budget, listener))
    }

    async fn ask_for_all(&self, seed: u64, budget: &mut CostBudget, listener: Listener<'_>) -> Result<()> {
        let generator = self.quote.generator;
        let mut appender = Appender::open(&self.store)?;
        let wanted = appender.store.unanswered(self.prompts, generator)?;
        listener(Event::Stage { name: &format!("asking {}", generator.name), steps: wanted.len() });
        let mut waiting =
            wanted.into_iter().map(|prompt| (prompt, most_cost(prompt, generator).unwrap_or(0.0))).peekable();
        let budget = RefCell::new(budget);
        let forfeit = |most| budget.borrow_mut().forfeit(most);
        let ask = async |prompt, most: f64| (self.ask(prompt, seed, || forfeit(most), listener).await, most);
        let (mut under_way, mut outcome) = (FuturesUnordered::new(), Ok(()));
        loop {
            // After a failure nothing more is asked, but replies already on their way are still saved.
            while outcome.is_ok()
                && under_way.len() < generator.concurrency.map_or(DEFAULT_CONCURRENCY, usize::from)
                && let Some((prompt, most)) = waiting.next_if(|&(_, most)| budget.borrow_mut().set_aside(most))
            {
                under_way.push(ask(prompt, most));
            }
            let Some((reply, most)) = under_way.next().await else {
                break;
            };
            budget.borrow_mut().settle(most, reply.as_ref().map_or(Some(0.0), |reply| reply.cost));
            outcome = outcome.and(reply.and_then(|reply| appender.append(&reply)).map(|()| listener(Event::Step)));
        }
        outcome?;
        waiting.next().map_or(Ok(()), |(_, most)| {
            let (spent, most, left) = (Money(budget.borrow().spent), Money(most), 1 + waiting.count());
            Err(Error::lab(
                format!("--max-cost stopped the run: {spent} is spent, and the next call could cost {most}. {} still lacks {left} of its replies", generator.name),
                "run again to go on with a new budget: the replies so far are saved",
            ))
        })
    }

    /// `forfeit` is told of each failed attempt that may be billed, and says whether another can be afforded.
    async fn ask(
        &self,
        prompt: &Prompt,
        seed: u64,
        forfeit: impl Fn() -> bool,
        listener: Listener<'_>,
    ) -> Result<Reply> {
        let generator = self.quote.generator;
        let [a, b, c, d, ..] = seed_from(&[&seed, &generator.name, &prompt.slot]);
        // Some servers take only 31 bits.
        let seed = u32::from_le_bytes([a, b, c, d]) >> 1;
        let request = async || {
            let start = Instant::now();
            let reply = self.client.ask(prompt, seed).await;
            let may_be_billed = reply.as_ref().is_err_and(|fault| !fault.is_free);
            let can_afford_another = if may_be_billed { forfeit() } else { true };
            match reply {
                Err(fault) if fault.passing && !can_afford_another => {
                    Err(Fault::lasting(format!("{}; --max-cost leaves no room to try again", fault.message)))
                }
                reply => Ok((reply?, start.elapsed())),
            }
        };
        let describe = |fault: &Fault| format!("asking {} for {}: {}", generator.name, prompt.slot, fault.message);
        let retrying = |fault: &Fault| listener(Event::Notice(&format!("{}; trying again", describe(fault))));
        let (reply, took) = with_retries(request, seed, retrying).await.map_err(|fault| {
            let advice =
                format!("check the provider and {}, then run again: the replies so far are saved", generator.origin);
            Error::lab(describe(&fault), advice)
        })?;
        Ok(Reply {
            settings: generator.sampling(),
            seed: (generator.provider != Provider::Anthropic).then_some(seed),
            seconds: Some(took.as_millis() as f64 / 1e3),
            cost: cost_of(&reply, generator),
            ..reply.answering(prompt)
        })
    }
}
