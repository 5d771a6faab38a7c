//! Sets two framings against each other on one spec, to find the inputs that it leaves open.
//!
//! Each side first gives examples, and then predicts the answers for the other side's inputs. docs/targets.md has the
//! method.

mod asking;
mod examples;
mod pairing;
mod setup;

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_core::event::Listener;
use nxlab_core::problem::Signature;
use nxlab_generate::Spending;

pub use examples::Expectation;
pub use pairing::{Dispute, Pairing};

use setup::ContestSetup;

pub struct ContestRequest {
    /// A target's folder, or a built-in's name. It needs no reference.
    pub target: PathBuf,
    /// The generators, each of which takes both sides. If none is named, they are those that have replies.
    pub generators: Vec<String>,
    /// The folder of the reply stores. By default it is `contests/TARGET/replies` in the lab.
    pub replies: Option<PathBuf>,
    /// The folder through which recorded generators get their prompts and hand back their replies.
    pub exchange: Option<PathBuf>,
    pub spending: Spending,
}

pub struct ContestReport {
    /// The target's name.
    pub target: String,
    pub signature: Signature,
    /// Every generator meets every other, and itself, once on each side.
    pub pairings: Vec<Pairing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContestOutcome {
    Agreed,
    Disputed,
    /// Nothing is disputed, but in some pairing no input was answered by both sides.
    Inconclusive,
}

/// The framing under which a generator is asked.
#[derive(Clone, Copy)]
pub enum ContestSide {
    /// This side lists what should happen.
    Confirm,
    /// This side looks for what would break.
    Break,
}

impl ContestSide {
    const BOTH: [Self; 2] = [Self::Confirm, Self::Break];

    pub fn name(self) -> &'static str {
        match self {
            Self::Confirm => "confirm",
            Self::Break => "break",
        }
    }

    fn opposite(self) -> Self {
        match self {
            Self::Confirm => Self::Break,
            Self::Break => Self::Confirm,
        }
    }
}

impl ContestReport {
    pub fn outcome(&self) -> ContestOutcome {
        if self.pairings.iter().any(|pairing| !pairing.disputes.is_empty()) {
            ContestOutcome::Disputed
        } else if self.pairings.iter().any(|pairing| pairing.compared == 0) {
            ContestOutcome::Inconclusive
        } else {
            ContestOutcome::Agreed
        }
    }
}

/// Gathers the replies and compares the sides. It is an error if any prompt is left without a reply.
pub fn run(request: &ContestRequest, listener: Listener) -> Result<ContestReport> {
    let setup = ContestSetup::load(request)?;
    asking::gather_replies(&setup, request, listener)?;
    asking::require_all_replies(&setup, request)?;
    let mut pairings = Vec::new();
    for confirming in &setup.generators {
        for breaking in &setup.generators {
            pairings.push(Pairing::compare(&setup, confirming, breaking)?);
        }
    }
    Ok(ContestReport { target: setup.problem.name, signature: setup.problem.signature, pairings })
}
