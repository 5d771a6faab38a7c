//! How one call ended.

use std::fmt;

use bytes::Bytes;
use nxlab_core::problem::{Problem, Signature};
use nxlab_core::text::excerpt;
use nxlab_core::value::Value;
use serde::{Deserialize, Serialize};

/// The answer in the wire encoding, or why there is none. The answers of a batch share one allocation.
pub type Outcome = Result<Bytes, Failure>;

/// Why a call gave no answer. Journals store the names and the order of the variants.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// A panic or an uncaught exception, with its message.
    Panic(String),
    Abort,
    Exit,
    /// The bytes are not a value of the declared type.
    WrongType,
    /// The stack ran out, or unsafe code touched memory that isn't there.
    Stack,
    Memory,
    /// The answer is too long.
    Output,
    /// The substrate lacks a facility, such as a clock.
    Unsupported,
    /// The call used up its fuel on Wasm.
    Fuel,
    /// The call used up its CPU time natively.
    CpuBackstop,
    /// The call slept for longer than its time.
    WallBackstop,
    /// The call was not made, since the version's slow calls had used up their time. It says nothing of the answer.
    TooSlow,
    /// The result is of another type, which this describes.
    Mistyped(String),
    /// The answer can't be sent to the lab. This goes on from the words "its answer".
    Incomparable(String),
    /// A user's own code asked for something that the sandbox doesn't give, with this message. It says nothing of the
    /// answer.
    Hindered(String),
    /// A benchmark's sample had failed already, or used up its minute, and this call got less than its time or none.
    CutShort,
    /// Like `WrongType`, with the result as its language prints it. That may hold an address, so no table has it.
    PrintedWrongType(String),
}

/// The canonical value, or why there is none.
pub fn read_outcome(outcome: &Outcome, problem: &Problem) -> Result<Value, Failure> {
    match outcome {
        Ok(bytes) => problem.read_answer(bytes).ok_or(Failure::WrongType),
        Err(failure) => Err(failure.clone()),
    }
}

/// Bytes that are no answer to the signature become a failure.
pub fn typed(outcome: Outcome, signature: &Signature) -> Outcome {
    let bytes = outcome?;
    if signature.is_an_answer(&bytes) { Ok(bytes) } else { Err(Failure::WrongType) }
}

impl Failure {
    pub fn panic(message: &[u8]) -> Self {
        Self::Panic(excerpt(&String::from_utf8_lossy(message), 200))
    }

    pub fn message(&self) -> Option<&str> {
        match self {
            Self::Panic(message) => Some(message),
            _ => None,
        }
    }

    /// What a person needs beyond its [`Self::name`]: the message of a crash, or the result of a wrong type.
    pub fn explanation(&self) -> Option<String> {
        match self {
            Self::Panic(text) | Self::Hindered(text) | Self::PrintedWrongType(text) | Self::Mistyped(text) => {
                Some(text.clone())
            }
            Self::Incomparable(_) => Some(self.to_string()),
            _ => None,
        }
    }

    /// The `detail` column of failures.csv.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Panic(_) => "panic",
            Self::Abort => "abort",
            Self::Exit => "exit",
            Self::WrongType | Self::PrintedWrongType(_) | Self::Mistyped(_) | Self::Incomparable(_) => "wrong_type",
            Self::Stack => "stack",
            Self::Memory => "memory",
            Self::Output => "output",
            Self::Unsupported | Self::Hindered(_) => "unsupported",
            Self::Fuel => "fuel",
            Self::CpuBackstop => "cpu_backstop",
            Self::WallBackstop => "wall_backstop",
            Self::TooSlow => "too_slow",
            Self::CutShort => "cut_short",
        }
    }

    pub fn is_backstop(&self) -> bool {
        matches!(self, Self::CpuBackstop | Self::WallBackstop)
    }

    pub fn is_timeout(&self) -> bool {
        self.is_backstop() || matches!(self, Self::Fuel | Self::CutShort)
    }

    /// Whether the call ran out of time or memory, as one that would never end does.
    pub fn is_exhaustion(&self) -> bool {
        self.is_timeout() || *self == Self::Memory
    }

    /// Whether the substrate ended the call, rather than the version's logic.
    pub fn is_limit(&self) -> bool {
        !matches!(self, Self::Panic(_) | Self::Abort | Self::Exit) && !self.is_a_wrong_type()
    }

    /// Whether the call returned, with something that is no answer.
    pub fn is_a_wrong_type(&self) -> bool {
        matches!(self, Self::WrongType | Self::PrintedWrongType(_) | Self::Mistyped(_) | Self::Incomparable(_))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Panic(message) => write!(out, "panic: {message}"),
            Self::Mistyped(description) => write!(out, "it returns {description}"),
            Self::Incomparable(reason) => write!(out, "its answer {reason}"),
            Self::Hindered(message) => write!(out, "the sandbox lacks what it needs: {message}"),
            other => write!(out, "{}", other.name()),
        }
    }
}
