//! What both substrates do alike for an interpreted version.

use std::sync::LazyLock;

use bytes::Bytes;
use nxlab_core::error::Error;
use nxlab_core::problem::Signature;
use regex::Regex;

use super::channel::{self, tag};
use super::limits::MIN_CALL_TIME;
use super::{Failure, Outcome};
use crate::language::Rejection;

/// What differs between machines in an error's message: the path of a module, and the address of an object.
static LOCAL_DETAIL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" \(/[^)]*\)| from '/[^']*'| at 0x[0-9a-f]+").expect("a valid expression"));

pub fn job(source: &str, signature: &Signature) -> Vec<u8> {
    crate::language::job(source, signature, MIN_CALL_TIME)
}

/// An exception's frame holds its line in the version, if known, then a colon and its message.
fn exception(frame: &[u8]) -> (Option<usize>, String) {
    let text = String::from_utf8_lossy(frame);
    let (line, message) = text.split_once(':').unwrap_or_default();
    (line.parse().ok(), LOCAL_DETAIL.replace_all(message.trim_end_matches([':', ' ']), "").into_owned())
}

pub fn outcome(kind: u8, frame: Bytes) -> Outcome {
    match kind {
        tag::PANIC => Err(Failure::panic(exception(&frame).1.as_bytes())),
        _ => channel::outcome(kind, frame),
    }
}

/// From the frame that running a version's top level gave, or the failure that left none.
pub fn rejection(loading: Result<(u8, Bytes), Failure>) -> Option<Rejection> {
    let failure = match loading {
        Ok((tag::PANIC | tag::UNSUPPORTED, frame)) => {
            let (line, message) = exception(&frame);
            return Some(Rejection::of_script(line, message));
        }
        Ok((kind, frame)) => outcome(kind, frame).err()?,
        Err(failure) => failure,
    };
    Some(match failure {
        Failure::WrongType => Rejection::of_the_call(),
        _ if failure.is_timeout() => Rejection::of_script(None, "its top level takes too long to run".to_owned()),
        _ => Rejection::of_script(None, format!("its top level ends in a failure: {failure}")),
    })
}

/// Its top level ran once already, so this is not the version's doing.
pub fn failed_to_load_again() -> Error {
    let fault = "a version that had loaded could not be loaded again";
    Error::lab(fault, "check that the machine has memory to spare, then run again to resume")
}
