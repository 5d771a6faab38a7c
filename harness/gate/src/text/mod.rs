//! What the gate, the corpus and the health report say, as text and as JSON.

pub mod corpus;
pub mod gate;
pub mod health;
pub mod proof;
mod verdict;

use verdict::VerdictReport;
