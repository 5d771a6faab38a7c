//! What calls can cost before they are made, and what they did cost.

use std::fmt;

use nxlab_core::error::{Error, Result};

use super::{Generator, Prompt, Reply, provider};

/// No token is shorter than a byte. This many more allow for what a chat template adds.
const TEMPLATE_TOKENS: u64 = 128;
/// The relative error that sums of binary fractions are forgiven.
const NOISE: f64 = 1e-9;

/// The calls that one generator's missing replies need.
pub struct Quote<'a> {
    pub generator: &'a Generator,
    pub calls: usize,
    /// `None` where nothing bounds it.
    pub most_cost: Option<f64>,
}

/// Keeps a command's spending under `--max-cost`, by setting aside the most that a call can cost while it is under way.
pub struct CostBudget {
    limit: Option<f64>,
    pub spent: f64,
    set_aside: f64,
}

/// Rounded up, so that a bound stays one.
pub struct Money(pub f64);

impl fmt::Display for Money {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let decimals = if self.0 > 0.0 { (2.0 - self.0.log10().floor()).clamp(2.0, 12.0) } else { 0.0 };
        let scale = 10f64.powf(decimals);
        write!(out, "{:.*}", decimals as usize, (self.0 * (1.0 - NOISE) * scale).ceil() / scale)
    }
}

fn price(generator: &Generator, input_tokens: u64, output_tokens: u64) -> Option<f64> {
    generator.prices.map(|prices| (prices.input * input_tokens as f64 + prices.output * output_tokens as f64) / 1e6)
}

pub fn cost_of(reply: &Reply, generator: &Generator) -> Option<f64> {
    price(generator, reply.input_tokens?, reply.output_tokens?)
}

pub fn most_cost(prompt: &Prompt, generator: &Generator) -> Option<f64> {
    let Some(prices) = generator.prices else {
        return provider::is_free(generator).then_some(0.0);
    };
    let output_tokens = provider::most_output_tokens(generator).or((prices.output == 0.0).then_some(0))?;
    price(generator, prompt.text.len() as u64 + TEMPLATE_TOKENS, output_tokens.into())
}

impl<'a> Quote<'a> {
    pub fn new(generator: &'a Generator, wanted: &[&Prompt]) -> Self {
        let most_cost = wanted.iter().try_fold(0.0, |sum, prompt| Some(sum + most_cost(prompt, generator)?));
        Self { generator, calls: wanted.len(), most_cost }
    }

    fn lacking_key(&self) -> &'static str {
        if self.generator.prices.is_none() { "prices" } else { "max_tokens" }
    }

    pub fn insist_on_a_bound(&self) -> Result<()> {
        self.most_cost.map(drop).ok_or_else(|| {
            let fault = format!("--max-cost can't be kept, since the generator has no `{}`", self.lacking_key());
            Error::input(&self.generator.origin, fault, "add that key; see docs/generators.md")
        })
    }
}

impl fmt::Display for Quote<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} call{}, ", self.calls, if self.calls == 1 { "" } else { "s" })?;
        match self.most_cost {
            Some(most) => write!(out, "which can cost at most {}", Money(most)),
            None => write!(out, "at an unknown cost, since it has no `{}`", self.lacking_key()),
        }
    }
}

impl CostBudget {
    pub fn new(limit: Option<f64>) -> Self {
        Self { limit, spent: 0.0, set_aside: 0.0 }
    }

    /// Whether there was enough.
    pub fn set_aside(&mut self, most: f64) -> bool {
        let fits = most == 0.0 || self.has_room_for(most);
        self.set_aside += if fits { most } else { 0.0 };
        fits
    }

    /// Counts a failed attempt at its most, and says whether there is still enough for the next.
    pub fn forfeit(&mut self, most: f64) -> bool {
        self.spent += most;
        self.has_room_for(0.0) || most == 0.0
    }

    fn has_room_for(&self, more: f64) -> bool {
        self.limit.is_none_or(|limit| (self.spent + self.set_aside + more) * (1.0 - NOISE) <= limit)
    }

    /// A call whose cost isn't known counts for the most that it could have cost.
    pub fn settle(&mut self, most: f64, cost: Option<f64>) {
        self.set_aside -= most;
        self.spent += cost.unwrap_or(most);
    }
}
