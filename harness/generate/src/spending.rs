//! Asks models for their missing replies, within what the user will spend.

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};

use crate::{CostBudget, Generator, Money, Order, Prompt};

#[derive(Clone, Copy, Debug, Default)]
pub struct Spending {
    /// Without this, no model is asked.
    pub generate: bool,
    /// In the currency of the generators' `prices`.
    pub max_cost: Option<f64>,
}

impl Spending {
    /// For a command whose own flags ask for replies.
    pub fn at_most(max_cost: Option<f64>) -> Self {
        Self { generate: true, max_cost }
    }

    pub fn budget(&self) -> CostBudget {
        CostBudget::new(self.max_cost)
    }

    /// Each wish is a generator, its prompts and its store. All are checked and quoted before the first call. So is all
    /// else, by `rehearse`, if a call may cost money.
    pub fn ask<'a>(
        &self,
        wishes: impl Iterator<Item = (&'a Generator, &'a [Prompt], PathBuf)>,
        seed: u64,
        budget: &mut CostBudget,
        rehearse: impl FnOnce() -> Result<()>,
        listener: Listener,
    ) -> Result<()> {
        let orders =
            wishes.filter(|_| self.generate).map(|(generator, prompts, store)| Order::new(generator, prompts, store));
        let orders: Vec<Order> = orders.filter_map(Result::transpose).collect::<Result<_>>()?;
        for Order { quote, .. } in &orders {
            self.max_cost.map(|_| quote.insist_on_a_bound()).transpose()?;
            listener(Event::Notice(&format!("{} needs {quote}", quote.generator.name)));
        }
        let most_cost: Option<f64> = orders.iter().map(|order| order.quote.most_cost).sum();
        if let Some(most) = most_cost.filter(|_| orders.len() > 1) {
            let calls: usize = orders.iter().map(|order| order.quote.calls).sum();
            listener(Event::Notice(&format!("in all, {calls} calls can cost at most {}", Money(most))));
        }
        if most_cost != Some(0.0) {
            rehearse()?;
        }
        orders.iter().try_for_each(|order| order.fill(seed, budget, listener))?;
        if budget.spent > 0.0 && !orders.is_empty() {
            listener(Event::Notice(&format!("the calls that have prices cost at most {}", Money(budget.spent))));
        }
        Ok(())
    }
}
