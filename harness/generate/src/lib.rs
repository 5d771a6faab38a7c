//! Prompts, providers and the reply store. Only [`Spending::ask`] calls a model.

mod calls;
mod cost;
mod download;
pub mod exchange;
mod generator;
mod prompt;
mod provider;
mod reply;
mod spending;
mod store;

pub use cost::{CostBudget, Money, Quote};
pub use download::download;
pub use generator::{Generator, Provider, Sampling};
pub use prompt::{Framing, Prompt, Slot, Template, prompt_hash};
pub use provider::ProviderClient;
pub use reply::{Finish, Reply};
pub use spending::Spending;
pub use store::{Lookup, Store};
