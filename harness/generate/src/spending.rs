//! Asks models for their missing replies, within what the user will spend.

use std::path::PathBuf;

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::{Event, Listener};

use crate::calls::PendingCalls;
use crate::{CostBudget, Generator, Money, Prompt, batch, scheduler};

/// Whether a command may ask models for replies, and how much it may spend on them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spending {
    /// Without this, no model is asked.
    pub generate: bool,
    /// Whether calls go through a batch API, where the provider has one.
    pub batch: bool,
    /// This is in the currency of the generators' `prices`.
    pub max_cost: Option<f64>,
}

impl Spending {
    /// Allows calls, for a command whose flags already ask for replies.
    pub fn at_most(max_cost: Option<f64>) -> Self {
        Self { generate: true, batch: false, max_cost }
    }

    pub fn budget(&self) -> CostBudget {
        CostBudget::new(self.max_cost)
    }

    /// Gets the missing replies. Each of the `requests` is a generator, its prompts and the path of its store.
    ///
    /// All are checked and quoted before the first call. If a call may cost money, `preflight` then checks everything
    /// else, so that nothing is spent on a run that would fail.
    pub fn ask<'a>(
        &self,
        requests: impl Iterator<Item = (&'a Generator, &'a [Prompt], PathBuf)>,
        seed: u64,
        budget: &mut CostBudget,
        preflight: impl FnOnce() -> Result<()>,
        listener: Listener,
    ) -> Result<()> {
        if !self.generate {
            return Ok(());
        }
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().doing("start the network runtime")?;
        let mut pending = Vec::new();
        for (generator, prompts, store) in requests {
            pending.extend(runtime.block_on(PendingCalls::new(generator, prompts, &store, self.batch, listener))?);
        }
        if self.announce_quotes(&pending, listener)? != Some(0.0) {
            preflight()?;
        }

        // Otherwise each look at a running batch would send another, with the whole amount to spend.
        budget.spent += pending.iter().map(|calls| calls.journal.max_cost()).sum::<f64>();
        let mut errors = pending.iter_mut().filter_map(|calls| calls.collecting_error.take()).collect_vec();
        for calls in pending.iter_mut().filter(|calls| calls.is_batched) {
            errors.extend(runtime.block_on(batch::submit(calls, seed, budget, listener)).err());
        }
        let direct = pending.iter_mut().filter(|calls| !calls.is_batched);
        errors.extend(runtime.block_on(scheduler::make_calls(direct, seed, budget, listener)));
        errors.extend(awaited_batches(&pending));
        if budget.spent > 0.0 {
            listener(Event::Notice(&format!("the calls that have prices cost at most {}", Money(budget.spent))));
        }
        first_of(errors, listener)
    }

    /// Returns the most that all the calls can cost, if anything bounds it. Under `--max-cost`, something must.
    fn announce_quotes(&self, pending: &[PendingCalls], listener: Listener) -> Result<Option<f64>> {
        let pending = pending.iter().filter(|calls| !calls.prompts.is_empty()).collect_vec();
        for PendingCalls { quote, is_batched, .. } in &pending {
            if self.max_cost.is_some() {
                quote.check_bounded()?;
            }
            let manner = match (self.batch, is_batched) {
                (true, true) => ", in a batch",
                (true, false) => ". It has no batch API, and is asked directly",
                (false, _) => "",
            };
            listener(Event::Notice(&format!("{} needs {quote}{manner}", quote.generator.name)));
        }
        let max_total: Option<f64> = pending.iter().map(|calls| calls.quote.max_cost).sum();
        if let Some(max_total) = max_total
            && pending.len() > 1
        {
            let calls: usize = pending.iter().map(|calls| calls.quote.calls).sum();
            listener(Event::Notice(&format!("in all, {calls} calls can cost at most {}", Money(max_total))));
        }
        Ok(max_total)
    }
}

/// A run can't go on without its replies, so waiting for a batch is an error too.
fn awaited_batches(pending: &[PendingCalls]) -> Option<Error> {
    let awaiting = pending.iter().filter(|calls| calls.awaited > 0);
    let counts = awaiting.map(|calls| format!("{} from {}", calls.awaited, calls.quote.generator.name)).join(", ");
    if counts.is_empty() {
        return None;
    }
    Some(Error::lab(
        format!("replies are still awaited in batches: {counts}"),
        "run the same command later to collect them. A batch can take 24 hours, and nothing is sent twice",
    ))
}

/// Returns the first error, and shows the others as warnings.
fn first_of(errors: Vec<Error>, listener: Listener) -> Result<()> {
    let mut errors = errors.into_iter();
    let Some(first) = errors.next() else { return Ok(()) };
    for other in errors {
        listener(Event::Warning(&other.to_string()));
    }
    Err(first)
}
