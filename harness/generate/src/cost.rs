//! What calls can cost before they are made, and what they did cost.

use std::fmt;

use nxlab_core::error::{Error, Result};

use super::{Generator, Prompt, Reply, Store, provider};

/// No token is shorter than a byte. This many more allow for what a chat template adds.
const TEMPLATE_TOKENS: u64 = 128;
/// Sums of binary fractions are forgiven this much relative error.
const ROUNDING_ERROR: f64 = 1e-9;
/// OpenAI and Anthropic both charge half for a call in a batch.
pub const BATCH_PRICE_SHARE: f64 = 0.5;

/// The calls that one generator's missing replies need.
pub struct Quote<'a> {
    pub generator: &'a Generator,
    /// Whether the model is known to be billed for more than `max_tokens`, as where its reasoning is outside that.
    pub(crate) bills_past_limit: bool,
    /// The calls cost this share of the generator's prices.
    price_share: f64,
    pub calls: usize,
    /// This is `None` if nothing bounds the cost.
    pub max_cost: Option<f64>,
}

/// Keeps a command's spending under `--max-cost`, by reserving the most that a call can cost while it is in flight.
pub struct CostBudget {
    limit: Option<f64>,
    pub spent: f64,
    reserved: f64,
}

/// An amount that is shown rounded up, so that a bound stays one.
pub struct Money(pub f64);

impl fmt::Display for Money {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let amount = self.0;
        // Small amounts keep three significant digits.
        let decimals = if amount > 0.0 { (2.0 - amount.log10().floor()).clamp(2.0, 12.0) } else { 0.0 };
        let scale = 10f64.powf(decimals);
        let rounded = (amount * (1.0 - ROUNDING_ERROR) * scale).ceil() / scale;
        write!(out, "{rounded:.*}", decimals as usize)
    }
}

fn price(generator: &Generator, input_tokens: u64, output_tokens: u64) -> Option<f64> {
    let prices = generator.prices?;
    Some((prices.input * input_tokens as f64 + prices.output * output_tokens as f64) / 1e6)
}

/// Returns what a reply did cost, if its tokens and their prices are known.
pub fn cost_of(reply: &Reply, generator: &Generator) -> Option<f64> {
    price(generator, reply.input_tokens?, reply.output_tokens?)
}

/// Whether a reply was billed for more tokens than it was allowed. Servers overshoot by a token or two anyway.
pub fn is_past_limit(reply: &Reply, generator: &Generator) -> bool {
    let (Some(tokens), Some(limit)) = (reply.output_tokens, reply.token_limit(generator)) else { return false };
    tokens > u64::from(limit) + 2
}

/// Whether a reply cost more than the most that was reckoned for it.
pub fn is_past_quote(reply: &Reply, max_cost: f64) -> bool {
    reply.cost.is_some_and(|cost| cost * (1.0 - ROUNDING_ERROR) > max_cost)
}

impl<'a> Quote<'a> {
    /// The replies in `store` show whether `max_tokens` has bounded this model so far.
    pub fn new(generator: &'a Generator, store: &Store, prompts: &[&Prompt]) -> Self {
        let is_from_this_model =
            |reply: &&Reply| reply.settings.as_ref().is_some_and(|settings| settings.is_for_model_of(generator));
        let has_passed_limit = store.all().filter(is_from_this_model).any(|reply| is_past_limit(reply, generator));
        let bills_past_limit = has_passed_limit || provider::is_known_to_reason_past_limit(generator);
        let mut quote = Self { generator, bills_past_limit, price_share: 1.0, calls: prompts.len(), max_cost: None };
        quote.max_cost = prompts.iter().try_fold(0.0, |sum, prompt| Some(sum + quote.max_cost_of(prompt)?));
        quote
    }

    pub(crate) fn in_batches(self) -> Self {
        Self { price_share: BATCH_PRICE_SHARE, max_cost: self.max_cost.map(|cost| cost * BATCH_PRICE_SHARE), ..self }
    }

    /// Returns the most that one attempt at a prompt can cost, if anything bounds it.
    pub(crate) fn max_cost_of(&self, prompt: &Prompt) -> Option<f64> {
        let generator = self.generator;
        let Some(prices) = generator.prices else {
            return provider::is_free(generator).then_some(0.0);
        };
        let input_tokens = generator.input_bytes(&prompt.text) + TEMPLATE_TOKENS;
        let limit = if self.bills_past_limit { generator.context } else { provider::max_output_tokens(generator) };
        let output_tokens = match limit {
            Some(limit) => u64::from(limit),
            None if prices.output == 0.0 => 0,
            None => return None,
        };
        Some(price(generator, input_tokens, output_tokens)? * self.price_share)
    }

    /// Says what the generator lacks that would bound the cost.
    fn missing_bound(&self) -> &'static str {
        if self.generator.prices.is_none() {
            "has no `prices`"
        } else if self.bills_past_limit {
            "is billed for reasoning or output beyond `max_tokens`, and has no `context`"
        } else {
            "has no `max_tokens`"
        }
    }

    pub(crate) fn check_bounded(&self) -> Result<()> {
        if self.max_cost.is_none() {
            let fault = format!("--max-cost can't be kept, since the generator {}", self.missing_bound());
            return Err(Error::input(&self.generator.origin, fault, "add that key; see docs/generators.md"));
        }
        Ok(())
    }
}

impl fmt::Display for Quote<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let plural = if self.calls == 1 { "" } else { "s" };
        write!(out, "{} call{plural}, ", self.calls)?;
        match self.max_cost {
            Some(max_cost) => write!(out, "which can cost at most {}", Money(max_cost)),
            None => write!(out, "at an unknown cost, since it {}", self.missing_bound()),
        }
    }
}

impl CostBudget {
    pub fn new(limit: Option<f64>) -> Self {
        Self { limit, spent: 0.0, reserved: 0.0 }
    }

    /// Reserves the cost of a call if there is room for it, and says whether there was. A free call always fits.
    pub(crate) fn reserve(&mut self, max_cost: f64) -> bool {
        let fits = max_cost == 0.0 || self.has_room_for(max_cost);
        if fits {
            self.reserved += max_cost;
        }
        fits
    }

    pub(crate) fn has_limit(&self) -> bool {
        self.limit.is_some()
    }

    /// Ends a reservation. A call whose `cost` isn't known counts for the most that it could have cost.
    pub(crate) fn settle(&mut self, max_cost: f64, cost: Option<f64>) {
        self.reserved -= max_cost;
        self.spent += cost.unwrap_or(max_cost);
    }

    fn has_room_for(&self, more: f64) -> bool {
        let total = self.spent + self.reserved + more;
        self.limit.is_none_or(|limit| total * (1.0 - ROUNDING_ERROR) <= limit)
    }
}
