//! Asks models for their missing replies, within what the user will spend.

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};

use crate::calls::PendingCalls;
use crate::{CostBudget, Generator, Money, Prompt};

/// Whether a command may ask models for replies, and how much it may spend on them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spending {
    /// Without this, no model is asked.
    pub generate: bool,
    /// This is in the currency of the generators' `prices`.
    pub max_cost: Option<f64>,
}

impl Spending {
    /// Allows calls, for a command whose flags already ask for replies.
    pub fn at_most(max_cost: Option<f64>) -> Self {
        Self { generate: true, max_cost }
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
        let mut pending = Vec::new();
        for (generator, prompts, store) in requests {
            pending.extend(PendingCalls::new(generator, prompts, store)?);
        }
        if pending.is_empty() {
            return Ok(());
        }
        let max_total = self.announce_quotes(&pending, listener)?;
        if max_total != Some(0.0) {
            preflight()?;
        }
        for calls in &pending {
            calls.send(seed, budget, listener)?;
        }
        if budget.spent > 0.0 {
            listener(Event::Notice(&format!("the calls that have prices cost at most {}", Money(budget.spent))));
        }
        Ok(())
    }

    /// Returns the most that all the calls can cost, if anything bounds it. Under `--max-cost`, something must.
    fn announce_quotes(&self, pending: &[PendingCalls], listener: Listener) -> Result<Option<f64>> {
        for PendingCalls { quote, .. } in pending {
            if self.max_cost.is_some() {
                quote.check_bounded()?;
            }
            listener(Event::Notice(&format!("{} needs {quote}", quote.generator.name)));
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
