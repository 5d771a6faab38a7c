//! What the gate, the corpus and the health report say, as text and as JSON.

pub mod corpus;
pub mod health;
mod verdict;

pub use verdict::Verdict;
