//! The flags with which a command asks models for replies.

use nxlab_generate::Spending;

#[derive(clap::Args)]
pub struct SpendingFlags {
    /// First ask the models for any missing replies
    #[arg(long)]
    generate: bool,
    /// As --generate, but through OpenAI's and Anthropic's batch APIs at half the price. Run again later to collect
    #[arg(long)]
    batch: bool,
    /// Stop before this command's calls could cost more, in the currency of the generators' `prices`
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    max_cost: Option<f64>,
}

pub fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|amount| (0.0..f64::INFINITY).contains(amount));
    amount.ok_or("give a number of at least 0, such as 2.50, with no currency sign")
}

impl SpendingFlags {
    pub fn spending(&self) -> Spending {
        Spending { generate: self.generate || self.batch, batch: self.batch, max_cost: self.max_cost }
    }
}
