//! Prompts, providers and the reply store. Only [`Order::fill`] calls a model.

mod cost;
pub mod exchange;
mod generator;
mod order;
mod prompt;
mod provider;
mod spending;
mod store;

pub use cost::{CostBudget, Money, Quote};
pub use generator::{Generator, Provider, Sampling};
pub use order::Order;
pub use prompt::{Prompt, Slot, Template, prompt_hash};
pub use provider::Client;
pub use spending::Spending;
pub use store::{Appender, Finish, Lookup, Reply, Store};
