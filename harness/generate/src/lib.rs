//! Prompts, providers and the reply store. Only [`Spending::ask`] calls a model.

mod batch;
mod calls;
mod cost;
mod download;
pub mod exchange;
mod generator;
mod prompt;
mod provider;
mod queue;
mod reply;
mod scheduler;
mod settings;
mod spending;
mod store;

pub use batch::is_awaited;
pub use cost::{CostBudget, Money, Quote};
pub use download::download;
pub use generator::{Generator, Provider};
pub use prompt::{Framing, Prompt, Slot, Template, prompt_hash};
pub use provider::ProviderClient;
pub use reply::{Finish, Reply};
pub use settings::Settings;
pub use spending::Spending;
pub use store::{Lookup, Store};
