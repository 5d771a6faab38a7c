//! What differs between the languages that versions are written in.

mod build;
mod fences;
mod reply;
mod rust;

use serde::{Deserialize, Serialize};

pub use build::{Builder, Rejection};
pub use reply::Ending;
pub use rust::{PINNED_RELEASE, Toolchain};

use crate::error::{Error, Result};
use crate::problem::Signature;

/// The same on both substrates.
pub const STACK_BYTES: usize = 8 << 20;

/// What a version is built for, and so the substrate that runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Native,
    Wasm,
}

/// Why a version is dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    NoCode,
    Truncated,
    CompileError,
    MissingDependency,
    WrongSignature,
    RarelyReturns,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Death {
    pub cause: Cause,
    /// One line, for people.
    pub reason: String,
}

/// The code that a reply holds.
#[derive(Debug)]
pub struct Code {
    pub source: String,
    /// The function's own block, where `source` adds to it from others. If this builds, it needed none of that.
    pub alone: Option<String>,
    /// Whether the reply was cut off.
    cut_off: bool,
    /// Whether the cut went through something that the source needs.
    lacks_a_cut_item: bool,
}

impl Platform {
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Wasm => "wasm",
        }
    }
}

impl Death {
    pub fn new(cause: Cause, reason: impl Into<String>) -> Self {
        Self { cause, reason: reason.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
}

impl Language {
    /// `place` is where the name stands.
    pub fn named(name: &str, place: &str) -> Result<Self> {
        match name {
            "rust" => Ok(Self::Rust),
            _ => Err(Error::input(place, format!("nxlab can't run the language `{name}`"), "use \"rust\"")),
        }
    }

    /// As files and tables spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rust => "rust",
        }
    }

    /// As prompts spell it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Rust => "Rust",
        }
    }

    pub fn signature(self, signature: &Signature) -> String {
        match self {
            Self::Rust => rust::signature::declaration(signature),
        }
    }

    /// Pulls `function`, and what it needs, out of a reply. Logic is never repaired.
    pub fn extract(self, reply: &str, function: &str, ending: Ending) -> Result<Code, Death> {
        match self {
            Self::Rust => rust::extract::extract(&reply::passages(reply), function, ending),
        }
    }

    /// Readies a whole source file, such as a reference, for the driver. Its lines keep their numbers.
    pub fn adopt(self, file: &str) -> String {
        match self {
            Self::Rust => rust::items::without_crate_attributes(file),
        }
    }

    /// The one cause of death of code that didn't build.
    pub fn diagnose(self, code: &Code, rejection: &Rejection) -> Death {
        match self {
            Self::Rust => rust::diagnose::diagnose(code, rejection),
        }
    }

    /// Refuses a signature that no version in this language could have.
    pub fn check_signature(self, signature: &Signature) -> Result<(), String> {
        match self {
            Self::Rust => rust::signature::check(signature),
        }
    }
}
