//! The corpus that only grows, the gate that selects by running, and the gate's own health.

mod clock;
pub mod evidence;
pub mod gate;
pub mod growth;
pub mod health;
mod proof;
mod risk;
mod seal;
mod settings;
pub mod state;
mod target;
pub mod text;

pub use clock::now;
pub use proof::{Grounds, Proof};
pub use risk::Assessment;
pub use seal::seal;
pub use settings::{Mode, Risk, Settings};
pub use target::Target;
