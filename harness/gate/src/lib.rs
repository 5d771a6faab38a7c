//! The gate that selects among candidates by running them, the corpus that only grows, and the gate's own health.
//!
//! Each command is a function from a request to a typed result, which [`text`] puts into words. Nothing here prints:
//! progress and warnings go to the caller's listener.
//!
//! | command | function |
//! |---|---|
//! | `gate` | [`run_gate`], [`record_bypass`], [`check_proof`] |
//! | `corpus` | [`corpus::add_check`], [`corpus::CorpusLog`] |
//! | `health` | [`health::review`], [`health::mark_run`] |

mod clock;
pub mod corpus;
pub mod evidence;
pub mod gate;
pub mod health;
mod proof;
mod risk;
mod settings;
mod state;
mod target;
pub mod text;
mod workflow;

pub use proof::{FileChange, ProofFault};
pub use risk::Assessment;
pub use settings::{GateSettings, Mode, Risk};
pub use target::GateTarget;
pub use workflow::{
    BypassReport, BypassRequest, CandidateSource, GateReport, GateRequest, GeneratorRequest, ProofReport, ProofRequest,
    ProofStatus, ProofSummary, check_proof, record_bypass, run_gate,
};
