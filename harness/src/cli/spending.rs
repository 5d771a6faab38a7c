//! The flags with which a command asks models for replies.

use std::path::PathBuf;

use crate::error::Result;
use crate::event::{Event, Listener};
use crate::generate::{Generator, Money, Order, Prompt, Purse};

#[derive(clap::Args)]
pub struct Spending {
    /// First ask the models for any missing replies
    #[arg(long)]
    generate: bool,
    /// Stop before this command's calls could cost more, in the currency of the generators' `prices`
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    max_cost: Option<f64>,
}

pub fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|amount| (0.0..f64::INFINITY).contains(amount));
    amount.ok_or("give a number of at least 0, such as 2.50, with no currency sign")
}

impl Spending {
    /// For a command whose own flags ask for replies.
    pub fn at_most(max_cost: Option<f64>) -> Self {
        Self { generate: true, max_cost }
    }

    pub fn purse(&self) -> Purse {
        Purse::new(self.max_cost)
    }

    /// Each wish is a generator, its prompts and its store. All are checked and quoted before the first call. So is all
    /// else, by `rehearse`, if a call may cost money.
    pub fn ask<'a>(
        &self,
        wishes: impl Iterator<Item = (&'a Generator, &'a [Prompt], PathBuf)>,
        seed: u64,
        purse: &mut Purse,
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
        orders.iter().try_for_each(|order| order.fill(seed, purse, listener))?;
        if purse.spent > 0.0 && !orders.is_empty() {
            listener(Event::Notice(&format!("the calls that have prices cost at most {}", Money(purse.spent))));
        }
        Ok(())
    }
}
